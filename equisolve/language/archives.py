"""Text archives in the format of Noever and Burdick (2021), which `write_archive` shows."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from equisolve.errors import InputError
from equisolve.language.alphabets import PuzzleName, alphabet_of
from equisolve.records import Layout, Record, read_records
from equisolve.records.record import Lines
from equisolve.runtime.paths import PathLike
from equisolve.storage.files import write_atomically

START, PROMPT, RESPONSE, END = "<|startoftext|>", "[WP]", "[RESPONSE]", "<|endoftext|>"
MAX_EXAMPLE = 2_000_000  # characters

_START, _END = (re.compile(re.escape(marker), re.IGNORECASE) for marker in (START, END))
_BODY = re.compile(rf"\s*{re.escape(PROMPT)}(.*?){re.escape(RESPONSE)}(.*)", re.IGNORECASE | re.DOTALL)


class Example(NamedTuple):
    """A puzzle and its answer, as text for a language model.

    Attributes:
        problem: The puzzle in standard form, which is 54 facelets for a cube, 81 digits with 0 for a blank
            for a Sudoku, or a maze's drawing with ``/`` between its rows.
        answer: The moves, the full grid or the path that solves it.
        error: Why an archive's example could not be read, with its line number. The other fields are then
            empty.
    """

    problem: str
    answer: str
    error: str | None = None


def write_archive(path: PathLike, examples: Iterable[tuple[str, str] | Example]) -> None:
    """Write examples, or pairs (problem, answer), to a text archive, atomically.

    Each example is a line of the form ``<|startoftext|>[WP] problem [RESPONSE] answer<|endoftext|>``. Line
    breaks within one, as in a maze, become ``/``.
    """
    lines = (f"{START}{PROMPT} {example[0]} {RESPONSE} {example[1]}{END}" for example in examples)
    write_atomically(path, "".join("/".join(line.splitlines()) + "\n" for line in lines))


def read_archive(path: PathLike, puzzle: PuzzleName) -> list[Example]:
    """Read every `Example` of a "cube", "sudoku" or "maze" archive, in order. One may span several lines."""
    alphabet, examples = alphabet_of(puzzle), []
    for record in read_records(path, ArchiveLayout()):
        try:
            if not (parts := _BODY.fullmatch(record.text)):
                raise InputError(f"expected {START}{PROMPT} problem {RESPONSE} answer{END}")
            problem, answer = (part.strip() for part in parts.groups())
            problem = alphabet.standard("".join(problem.split()) if puzzle == "sudoku" else problem)
            symbols = alphabet.split(answer.replace("\n", "/") if "+" in answer else answer)
            if odd := next((symbol for symbol in symbols if symbol not in alphabet.vocabulary), None):
                raise InputError(f"the answer has {odd[:20]!r}, which is no {puzzle} symbol")
            examples.append(Example(problem, alphabet.join(symbols)))
        except InputError as error:
            examples.append(Example("", "", record.located(str(error))))
    return examples


class ArchiveLayout(Layout):
    """A record is the text between an example's markers. It is empty if one of those is missing."""

    json = None
    missing = f"no examples: expected lines that begin with {START}"

    def scan(self, lines: Lines) -> Iterator[Record]:
        first, body = 0, None
        for number, line in lines:
            for index, piece in enumerate(_START.split(line)):
                if index:
                    if body is not None:
                        yield Record(f"line {first}")
                    first, body = number, ""
                text, *after = _END.split(piece)
                if body is not None and len(body) < MAX_EXAMPLE:
                    body += text + "\n"
                if after:
                    yield Record(f"line {number}") if body is None else Record(f"line {first}", body)
                    body = None
        if body is not None:
            yield Record(f"line {first}")

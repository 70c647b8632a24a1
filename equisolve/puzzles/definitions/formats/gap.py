"""Generators in GAP's syntax. The file is parsed, and never run.

It may assign cycles, which count from 1, and products of earlier names. One ``Group``, or else one list,
chooses the generators. A list of lists named ``ip``, as PuzzleGeometry writes it, gives the sets of identical
pieces. Questions such as ``Size(G)`` are passed over, and so are a pasted session's prompts and output.
"""

import re
from collections.abc import Iterator

import numpy as np

from equisolve.errors import InputError, errors_in
from equisolve.puzzles.definitions.formats.definition import (
    Definition,
    FormatNotation,
    check_size,
    expand,
    on_line,
)
from equisolve.puzzles.notation.grammar import Effect
from equisolve.symmetry.pieces import piece_families, placement_colours

SIGN = re.compile(r"^[ \t]*(gap>|\w+[ \t]*:=|Group\s*\()", re.MULTILINE)

_CYCLES = re.compile(r"(?:\((?:[0-9]+(?:,[0-9]+)*)?\))+")
_LIST = re.compile(r"(?:Group|GroupWithGenerators|GroupByGenerators)\(\[?(.*?)\]?\)|\[(.*)\]")
_SETS = re.compile(r"\[(?:\[[0-9]+(?:,[0-9]+)*\],?)*\]")
_QUESTION = re.compile(  # other calls, such as Add and Read, may change the generators
    r"(?:Size|Order|Length|Print|Display|View|StructureDescription|Orbits?|OrbitLengths|(?:Nr)?MovedPoints"
    r"|Factors|Factorization|Collected|Elements|GeneratorsOfGroup|GrowthFunctionOfGroup|Cent(?:re|er)"
    r"|Transitivity|SignPerm|LoadPackage|Is[A-Z]\w*)\((.*)\)|.*\bin \w+"
)
_PROMPT = re.compile(r"\s*(gap)?>")


def read_gap(text: str) -> Definition:
    """Read a definition. A generator without a name is called f1, f2 and so on, by its place in the list."""
    cycles, products = dict[str, tuple[int, str]](), dict[str, tuple[int, str]]()
    lists, groups, identical = dict[str, tuple[int, list[str]]](), list[tuple[int, list[str]]](), ""

    def assign(line: int, name: str, value: str) -> None:
        if name in cycles or name in products:
            raise InputError(f"line {line}: {name[:30]} is defined twice")
        if _CYCLES.fullmatch(value):
            cycles[name] = line, value
        elif re.fullmatch(r"[\w*^()-]+", value) and not re.search(r"\w\(|\^[^-0-9]", value):
            products[name] = line, value
        else:
            raise InputError(f"line {line}: {value[:30]!r} is not supported; give cycles, products or a list")

    for line, name, value in _statements(text):
        if question := _QUESTION.fullmatch(value):
            if not re.search(r"\bGroup\w*\(", value):
                continue
            name, value = "", question[1] or value  # Size(Group(a, b)) names generators too
        if name == "ip" and _SETS.fullmatch(value):
            identical = value
        elif name != "ip" and (listed := _LIST.fullmatch(value)):
            items = re.findall(r"(?:\([^()]*\)|[^,])+", listed[1] or listed[2] or "")
            if len(items) == 1 and items[0] in lists:
                _, items = lists[items[0]]
            lists[name] = line, items
            if value.startswith("Group"):
                groups.append((line, items))
        elif name:
            assign(line, name, value)
        elif not re.fullmatch(r"\w+", value):  # a name alone shows its value, or is quit
            raise InputError(f"line {line}: the statement {value[:30]!r} is not supported")

    line, items = _only(groups or list(lists.values()))
    chosen = [item if re.fullmatch(r"\w+", item) else f"f{i}" for i, item in enumerate(items, start=1)]
    for name, item in zip(chosen, items, strict=True):
        if name != item:
            assign(line, name, item)
        elif name not in cycles and name not in products:
            raise InputError(f"line {line}: {name[:30]!r} is not a permutation from above")

    numbers = re.findall("[0-9]+", " ".join([identical, *(value for _, value in cycles.values())]))
    check_size(size := max((int(number.lstrip("0")[:9] or 0) for number in numbers), default=1), len(cycles))
    moves = {}
    for name, (line, value) in cycles.items():
        with on_line(line), errors_in(name[:30]):
            moves[name] = _permutation(value, size)
    moves = expand(moves, products)
    chosen = chosen or list(moves)
    return Definition(
        moves={name: moves[name] for name in (*chosen, *moves)},
        goal=_colours(np.array([moves[name] for name in chosen]), identical),
        inverse="{}^-1",
        extras=moves.keys() - set(chosen),
        notation=CycleNotation,
    )


class CycleNotation(FormatNotation):
    """A state may also be a permutation in cycles."""

    def colours(self, text: str) -> list[str] | None:
        return None if _CYCLES.fullmatch(_packed(text).rstrip(";")) else super().colours(text)

    def effect(self, text: str) -> Effect:
        if _CYCLES.fullmatch(cycles := _packed(text).rstrip(";")):
            return Effect(_permutation(cycles, self.puzzle.size))
        return super().effect(text)


def _only(candidates: list[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """The line and the items of the one set of generators. Without any, there are no items."""
    for line, items in candidates:
        if items != candidates[0][1]:
            raise InputError(f"line {line}: a second set of generators is not supported")
    return candidates[0] if candidates else (1, [])


def _typed(session: str) -> Iterator[str]:
    """Each line of a session without its prompt. GAP's own lines, between statements, become blank."""
    finished = True
    for line in session.split("\n"):
        if prompt := _PROMPT.match(line):
            line = line[prompt.end() :]
        elif finished and ":=" not in line and ";" not in line:
            line = ""
        if line.strip():
            finished = line.rstrip().endswith(";")
        yield line


def _statements(text: str) -> Iterator[tuple[int, str, str]]:
    """Each statement's line, the name that it assigns to or "", and its value without spaces."""
    text = re.sub(r'"(?:[^"\\\n]|\\.)*"|#.*', lambda found: "" if found[0][0] == "#" else '""', text)
    if "gap>" in text:
        text = "\n".join(_typed(text))
    line = 1
    for statement in text.split(";"):
        start, line = line + statement[: -len(statement.lstrip())].count("\n"), line + statement.count("\n")
        if statement := statement.replace("\\\n", "").strip():
            name, value = re.fullmatch(r"(?:(\w+)\s*:=)?(.*)", statement, re.DOTALL).groups("")  # type: ignore[union-attr]
            yield start, name, _packed(value)


def _packed(text: str) -> str:
    """Without spaces, except one between two words, which must not run together."""
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(text.split()))


def _permutation(text: str, size: int) -> np.ndarray:
    cycles, images = [_points(cycle, size) for cycle in text.split(")")], np.arange(size)
    if len(points := [point for cycle in cycles for point in cycle]) > len(set(points)):
        raise InputError("its cycles must be disjoint")
    images[points] = [point for cycle in cycles for point in cycle[1:] + cycle[:1]]
    return images


def _points(text: str, size: int) -> list[int]:
    points = [int(number.lstrip("0")[:9] or 0) - 1 for number in re.findall("[0-9]+", text)]
    if points and not 0 <= min(points) <= max(points) < size:
        raise InputError(f"points are from 1 to {size}")
    return points


def _colours(moves: np.ndarray, identical: str) -> list[str]:
    """``ip`` lists one sticker of each piece, and the others follow. A colour is named by its first point."""
    size = moves.shape[1]
    colours = np.arange(size)
    if identical:
        marks = np.zeros(size, int)
        for number, alike in enumerate(identical.split("]"), start=1):
            marks[_points(alike, size)] = number
        looks: dict[tuple[int, int, int], list[int]] = {}
        for number, family in enumerate(piece_families(moves)):
            listed = marks[family].any(axis=1)
            for row, look in zip(family[listed], placement_colours(family, marks)[listed], strict=True):
                for column, point in enumerate(row):
                    looks.setdefault((number, look, column), []).append(point)
        for points in looks.values():
            colours[points] = min(points)
    return [str(colour + 1) for colour in colours]

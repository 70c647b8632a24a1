"""What a file says about a puzzle's rules. A shape is honoured, and any other rule is refused."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any

from equisolve.errors import InputError
from equisolve.records.record import flatten
from equisolve.sudoku.board.choice import ShapeChoice
from equisolve.sudoku.board.shapes import Shape
from equisolve.sudoku.reading.shapes import choose_shape

_OTHER_RULES = re.compile(
    r"cages?\b|killer|thermo|kropki|sandwich|whisper|renban|palindrom|inequalit|futoshiki|kenken|calcudoku"
    r"|anti.?(knight|king|diagonal)|(knight|king).{0,3}move|non.?consecutive|greater.?than|odd.?even|even.?odd"
    r"|\bxv\b|sum.?doku|\b(arrow|clone|consecutive|difference|dot|even|knight|line|maximum|minimum|miracle|odd"
    r"|overlay|parity|quadruple|ratio|skyscraper|sum|underlay|visual element)s?(?=.?sudoku)"
    r"|(outside|edge|border|top|left) sudoku (clue|hint)"
    r"|^[\d\W]*+(r\d+c\d[\d\W]*+){2,}$"  # cells and numbers alone, as a cage is written
)
_MORE_REGIONS = re.compile(r"windoku|\bhyper(\b|sudoku)|disjoint.?(group|sudoku)|extra.?region|girandola")
_SHAPES = {
    "x": re.compile(r"\b(x|diagonal).?sudoku|sudoku.?x\b(?! ?\d)|^[\d\W]*diagonal[\d\W]*$|\bdiagonals\b"),
    "jigsaw": re.compile(r"jigsaw|irregular|squiggly|nonomino"),
    "latin": re.compile(r"latin.?(square|sudoku)"),
}
_VARIANTS = re.compile("|".join(words.pattern for words in (_OTHER_RULES, _MORE_REGIONS, *_SHAPES.values())))
_PLAIN_WORDS = frozenset(
    """a all and any appear appears applies apply are basic be block blocks board both box boxes can cell
    cells classic classical column columns complete contain contains digit digits do does duplicates each easy
    empty every exactly expert fill from grid hard in into is it main may medium must no none normal not
    number numbers of once one only or ordinary original outlined place plain puzzle region regions regular
    repeat repeated repeating repeats repetition row rows rule rules same so square standard subgrid subgrids
    such sudoku that the through to traditional unique usual vanilla with within without x""".split()  # noqa: SIM905
)

# Keys, by what their values are.
_STATEMENTS = re.compile(r"(sudoku_?)?(variant|variation|rule|ruleset|constraint|shape)s?(_?(name|type))?")
_KINDS = re.compile(r"(\w+_)?(type|kind|category|mode|game)")
_NOTES = re.compile(r"(\w+_)?(title|name|tags?|description|notes?|comments?)")
_ANSWERS = re.compile(
    r"solution|answer|steps|^moves|hint|history|trace|candidate|clue|given|empty|blank|symmetr"
)
_BOXES = re.compile(r"(?:box|block|subgrid)(?:es|s)?_?(?:(h|height|rows)|(w|width|cols|columns)|size|shape|)")
_REGIONS = ("regions", "region", "layout")

_PLACES = re.compile(r"\[\[\d\d?, \d\d?\]|\br\d\d?c\d\d?\W+r\d\d?c\d|'cells':")


def names_variant(note: str) -> bool:
    """Whether a line of text says which rules hold."""
    text = _plain(note)
    if "symmetr" in text or not re.search(r"[a-z]{2}|r\d+c", text):
        return False
    return bool(_VARIANTS.search(text) or re.search(r"\b(classic|vanilla)\b", text))


def states_other_rules(note: str) -> bool:
    return bool(_OTHER_RULES.search(_plain(note)))


def stated_choice(fields: Mapping[str, Any], choice: ShapeChoice) -> ShapeChoice:
    """The user's choice of a shape, with whatever a record's other fields add to it."""
    sides = ["", ""]
    for key, value in _filled(fields).items():
        boxes = _BOXES.fullmatch(key)
        if boxes and boxes.lastindex:
            sides[boxes.lastindex - 1] = flatten(value)
        elif boxes and re.fullmatch(r"\d\d?[x×, ]+\d\d?", flatten(value)):
            sides = re.findall(r"\d+", flatten(value))
        elif isinstance(value, dict) and not _STATEMENTS.fullmatch(key) and not _PLACES.search(str(value)):
            choice = stated_choice(value, _with(choice, _shape_in_words(_as_title(key), choice), key))
        else:
            choice = _with(choice, _shape_in_field(key, value, choice), key)
    if all(re.fullmatch(r"\d\d?", side) for side in sides):
        height, width = map(int, sides)
        choice = _with(choice, f"{height * width}x{height * width}:{height}x{width}", "boxes")
    if not stated_regions(fields, choice):
        return choice
    if choice.custom:
        raise InputError(
            f"the puzzle has its own regions, which conflicts with the shape {choice.custom.name}"
        )
    return _with(choice, "jigsaw", "regions")


def stated_regions(fields: Mapping[str, Any], choice: ShapeChoice) -> str | None:
    """The field that holds a jigsaw's regions, known by its name or by its looks."""
    for key, value in _filled(fields).items():
        text, is_named = flatten(value), key == "regions" or (key in _REGIONS and choice.kind == "jigsaw")
        if (is_named and len(text) > 3) or is_region_map(text):  # a short one is their number
            return text
    return None


def check_sides(fields: Mapping[str, Any], shape: Shape) -> None:
    for key, axis in (("rows", 0), ("cols", 1), ("columns", 1)):
        stated = str(fields.get(key, ""))[:9]
        if stated.isdecimal() and int(stated) != shape.cells[:, axis].max() + 1:
            raise InputError(f"{key} is {stated}, but the cells make a puzzle of the shape {shape.name}")


def is_region_map(text: str) -> bool:
    """Whether n labels fill a square n times each, and neighbours often agree, as they never do in a grid."""
    if len(text) < 16 or "." in text:
        return False
    words = re.findall(r"[^\W_]+", text)
    labels = words if max(map(len, words), default=0) <= 2 else list("".join(words))
    size = math.isqrt(len(labels))
    if size < 4 or len(labels) != size * size or set(Counter(labels).values()) != {size}:
        return False
    return sum(a == b for a, b in pairwise(labels)) >= len(labels) / 5


def _filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that could state a rule."""
    unset = ("", "0", "-", "false", "no", "none", "null", "[]", "{}")
    return {
        key.lower(): value
        for key, value in fields.items()
        if value and not _is_answer(key) and str(value).strip().lower() not in unset
    }


@lru_cache(maxsize=1024)
def _is_answer(key: str) -> bool:
    return bool(_ANSWERS.search(key) and not _OTHER_RULES.search(_as_title(key)))


def _as_title(key: str) -> str:
    """A key as the title of its variant: odd_cells becomes "odd sudoku cells"."""
    return re.sub(r"(?= (cells|clues|hints|pairs|constraints?|rules?)$)|$", " sudoku", _plain(key), count=1)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:2000]).lower().replace("_", " ")


def _shape_in_field(key: str, value: Any, choice: ShapeChoice) -> str | None:
    """The name of the shape that a field states, if any. Any other rule raises `InputError`."""
    text = _plain(flatten(value))
    if re.fullmatch(r"(is_?|has_?|use_?)?(x|diagonals?)", key) and text in ("1", "true", "yes", "both"):
        return "x"
    if _STATEMENTS.fullmatch(key):
        return _shape_in_statement(key, value, choice)
    if _KINDS.fullmatch(key):
        return _shape_in_words(f"{text} sudoku", choice)
    if _NOTES.fullmatch(key):
        return _shape_in_words(text, choice) if names_variant(text) else None
    is_number = not isinstance(value, list) and re.fullmatch(r"-?\d+([.,]\d+)?", text)
    name = _shape_in_words(key if is_number else _as_title(key), choice)
    has_places = key not in _REGIONS and not choice.custom and _PLACES.search(str(value).lower())
    if has_places or name == "x" or (key.startswith("diagonal") and not is_number):
        raise _unsupported(key)
    return name


def _shape_in_statement(key: str, value: Any, choice: ShapeChoice) -> str | None:
    """A field that exists to state the rules must be understood in full."""
    if isinstance(value, dict):
        value = list(_filled(value))
    text = _plain(flatten(value))
    if re.fullmatch(r"(x|jigsaw|latin|diagonal|samurai)?-?(\d+[x×]\d+(:\d+x\d+)?)?", text):
        return text
    name = _shape_in_words(f"{text} sudoku" if text.isalpha() else text, choice)
    if "{" in text or set(re.findall(r"[^\W\d]+", _VARIANTS.sub(" ", text))) - _PLAIN_WORDS:
        raise _unsupported(f"{key}: {value}")
    return name


def _shape_in_words(words: str, choice: ShapeChoice) -> str | None:
    """The name of the shape that some words speak of. Any other variant raises `InputError`."""
    text = _plain(words)
    rule, more = _OTHER_RULES.search(text), _MORE_REGIONS.search(text)
    if rule:
        raise _unsupported(rule[0])
    names = [name for name, pattern in _SHAPES.items() if pattern.search(text)]
    if (more or len(names) > 1) and not choice.custom:
        variant = more[0] if more else " and ".join(names)
        raise InputError(f"{variant!r} has other regions; list them all in a file, and give it as --shape")
    return names[0] if names else None


def _with(choice: ShapeChoice, name: str | None, key: str) -> ShapeChoice:
    """A choice and a named shape at once. A user's own file of regions is taken to be what the name means."""
    if not name or choice.custom:
        return choice
    stated = choose_shape(name)
    if any(mine and theirs and mine != theirs for mine, theirs in zip(choice, stated, strict=True)):
        chosen = choice.shape.name if choice.shape else choice.kind
        raise InputError(f"by its {key} the puzzle is {name}, which conflicts with the shape {chosen}")
    return stated._replace(**{part: value for part, value in choice._asdict().items() if value})


def _unsupported(rule: str) -> InputError:
    return InputError(
        f"{rule[:80]!r} is not supported: the only rule is that each region holds each digit once"
    )

"""What a file says about a puzzle's rules. A shape is honoured, and any other rule is refused."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from equisolve.errors import InputError
from equisolve.records.record import flatten
from equisolve.sudoku.naming import Family, family

_RULES = re.compile(
    r"cages?\b|killer|thermo|knight|anti.?king|kings?.?move|kropki|consecutive|sandwich|whisper|renban"
    r"|palindrom|inequalit|futoshiki|skyscraper|quadruple|greater.?than|odd.?even|even.?odd|\bxv\b"
    r"|arrow.?sudoku|miracle.?sudoku|sum.?doku|kenken|calcudoku|anti.?diagonal"
)
_MORE_REGIONS = re.compile(r"windoku|\bhyper(\b|sudoku)|disjoint|extra.?regions?|asterisk.?sudoku|girandola")
_SHAPES = {
    "x": re.compile(r"\b(x|diagonal).?sudoku|sudoku.?x\b(?! ?[0-9])|^\W*diagonal\W*$|\bdiagonals\b"),
    "jigsaw": re.compile(r"jigsaw|irregular|squiggly|nonomino"),
    "latin": re.compile(r"latin.?square"),
}
_RULE_KEYS = re.compile(  # words that are common in other senses, and so count only as a whole key
    r"(arrow|sum|odd|even|dot|clone|ratio|difference|minimum|maximum|overlay|underlay|visual_element)s?"
    r"|parity|lines|\w+lines?|diagonal\W?_?"
)
_STATEMENTS = re.compile(r"(sudoku_?)?(variant|variation|rule|ruleset|constraint|shape)s?(_?(name|type))?")
_LABELS = re.compile(r"(\w+_)?(type|kind|category|mode|game|title|name|tags?|description|notes?|comments?)")
_ANSWERS = re.compile(r"solution|answer|step|move|hint|history|trace|candidate|mask|clue|given|empty|blank")
_PLACES = re.compile(r"\[\[\d\d?, \d\d?\]|\br\d\d?c\d\d?\W+r\d\d?c\d|'cells':")
_REGIONS = ("regions", "region", "layout")
_PLAIN_WORDS = frozenset(
    """1 a all and any appear appears applies apply are basic be block blocks board box boxes can cell cells
    classic classical column columns complete contain contains digit digits do does duplicates each easy empty
    every exactly expert fill from grid hard in into is it may medium must no none normal not number numbers
    of once one only or ordinary original outlined place plain puzzle region regions regular repeat repeated
    repeating repeats repetition row rows rule rules same so square standard subgrid subgrids such sudoku that
    the through to traditional unique usual vanilla with within without x""".split()  # noqa: SIM905
)
_BOX_SIDES = re.compile(r"(?:box|block|subgrid)_?(?:(h|height|rows)|(w|width|cols|columns))")


def stated_choice(fields: Mapping[str, Any], chosen: Family) -> Family:
    """The user's choice of a shape, with whatever a record's other fields add to it."""
    sides = {}
    for key, value in fields.items():
        key = key.lower()
        if _is_unset(value):
            continue
        if isinstance(value, dict) and not _RULES.search(key):
            chosen = stated_choice(value, chosen)
        if side := _BOX_SIDES.fullmatch(key):
            sides["height" if side[1] else "width"] = flatten(value)
        elif name := _shape_named(key, value, chosen):
            chosen = _narrowed(chosen, name, key)
    if len(sides) == 2:
        chosen = _narrowed(chosen, _with_boxes(f"{sides['height']}x{sides['width']}"), "boxes")
    return _narrowed(chosen, "jigsaw", "regions") if stated_regions(fields, chosen) else chosen


def stated_regions(fields: Mapping[str, Any], chosen: Family) -> str | None:
    """The field that holds a jigsaw's regions, known by its name or by its looks."""
    for key, value in fields.items():
        named = key == "regions" or (key in _REGIONS and chosen.kind == "jigsaw")
        if not _is_unset(value) and (named or (not _ANSWERS.search(key) and is_region_map(flatten(value)))):
            return flatten(value)
    return None


def check_sides(fields: Mapping[str, Any], rows: int, columns: int) -> None:
    for key, side in (("rows", rows), ("cols", columns), ("columns", columns)):
        stated = str(fields.get(key, ""))
        if stated.isdecimal() and int(stated[:9]) != side:
            raise InputError(f"{key} is {stated[:9]}, but the cells make a grid of {rows}×{columns}")


def is_region_map(text: str) -> bool:
    """Whether n labels fill a square n times each, and neighbours often agree, as they never do in a grid."""
    words = re.findall(r"[^\W_]+", text)
    labels = words if max(map(len, words), default=0) <= 2 else list("".join(words))
    size = math.isqrt(len(labels))
    if size < 4 or set(Counter(labels).values()) != {size} or len(labels) != size * size:
        return False
    return sum(a == b for a, b in pairwise(labels)) >= len(labels) / 5


def _is_unset(value: Any) -> bool:
    return not value or str(value).strip().lower() in ("0", "-", "false", "no", "none", "null", "[]", "{}")


def _shape_named(key: str, value: Any, chosen: Family) -> str | None:
    """The name of the shape that a field states, if any. It raises `InputError` for any other rule."""
    text = flatten(value).lower()[:2000].replace("_", " ")
    if re.fullmatch(r"(is_?|has_?|use_?)?(x|diagonals?)", key) and text in ("1", "true", "yes", "both"):
        return "x"
    if re.fullmatch(r"(box|block)(es|s)?(_?(size|shape))?", key):
        return _with_boxes(text) if re.fullmatch(r"\d\d?\W*[x× ]\W*\d\d?", text) else None
    is_number = isinstance(value, int | float | str) and re.fullmatch(r"[\d\s.,:-]+", text)
    if _RULE_KEYS.fullmatch(key) and not is_number and not key.endswith(("deadline", "headline", "baseline")):
        raise _unsupported(key)
    if name := shape_in_words(key.replace("_", " "), chosen):
        return name
    if _STATEMENTS.fullmatch(key):
        return _shape_in_statement(key, text, value, chosen)
    if _LABELS.fullmatch(key):
        return "x" if text == "x" and key == "type" else shape_in_words(text, chosen)
    known = _ANSWERS.search(key) or key in _REGIONS or _MORE_REGIONS.search(key)
    if not known and _PLACES.search(str(value).lower()):
        raise _unsupported(key)
    return None


def _shape_in_statement(key: str, text: str, value: Any, chosen: Family) -> str | None:
    """A field that exists to state the rules must be understood in full."""
    if re.fullmatch(r"(x|jigsaw|latin|diagonal|samurai)?-?(\d+[x×]\d+(:\d+x\d+)?)?", text):
        return text
    rest = re.sub("|".join(p.pattern for p in (_MORE_REGIONS, *_SHAPES.values())) + r"|both|main", " ", text)
    name = shape_in_words(text, chosen)
    if "{…}" in text or set(re.findall(r"[^\W\d]+", rest)) - _PLAIN_WORDS:
        raise _unsupported(f"{key} {str(value)[:60]}")
    return name


def shape_in_words(text: str, chosen: Family) -> str | None:
    """The name of the shape that a title or a note speaks of. Any other variant raises `InputError`."""
    text = text.lower()
    if rule := _RULES.search(text):
        raise _unsupported(rule[0])
    if (more := _MORE_REGIONS.search(text)) and not chosen.is_custom:
        raise InputError(f"{more[0]!r} adds regions; list them all in a file, and give it as --shape")
    names = [name for name, words in _SHAPES.items() if words.search(text)]
    if len(names) > 1 and not chosen.is_custom:
        raise InputError(f"a puzzle that is {' and '.join(names)} needs a file of its regions as --shape")
    return names[0] if names else None


def _with_boxes(sides: str) -> str:
    numbers = re.findall(r"\d{1,2}", sides)
    if len(numbers) != 2:
        raise InputError(f"a box has a height and a width, not {sides[:20]!r}")
    height, width = map(int, numbers)
    return f"{height * width}x{height * width}:{height}x{width}"


def _narrowed(chosen: Family, name: str, key: str) -> Family:
    """Both choices at once. A user's own file of regions is taken to be the shape that the words mean."""
    stated = family(name)
    if chosen.is_custom and key != "regions":
        return chosen
    kind, size, height = (
        chosen.kind or stated.kind,
        chosen.size or stated.size,
        chosen.height or stated.height,
    )
    agree = stated.kind in ("", kind) and stated.size in (None, size) and stated.height in (None, height)
    if not agree or chosen.is_custom or (stated.is_custom and chosen.kind):
        raise InputError(f"by its {key} the puzzle is {name}, which conflicts with the shape {chosen.name}")
    return stated if stated.is_custom else Family(kind, size, height)


def _unsupported(what: str) -> InputError:
    return InputError(
        f"{what[:80]!r} is not supported: the only rule is that each region holds each digit once"
    )

"""One line of a file as tokens, whatever puzzle it may be a part of."""

import re
import unicodedata
from functools import cached_property

from equisolve.records.record import COMMENT
from equisolve.records.tables import splits

MAX_LINE = 10_000

_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("·•∙□", ".")
    | dict.fromkeys("–—−", "-")
    | dict.fromkeys(map(chr, range(0x2500, 0x2580)), "+")
    | dict.fromkeys("│┃║┆┊╎¦", "|")
)
_WORD = re.compile(r"[^\s,;|:/\"'`=()\[\]{}+!#]+")
_SYMBOL = re.compile(r"[0-9]{1,2}|[A-Za-z._*?-]|--|\.\.|__")
_MISSING = re.compile(r"nan|n/?a|none|null", re.IGNORECASE)
_FLOAT = re.compile(r"[0-9]{1,2}[.,]0*|[0-9]([.,]0+)?e00|[0-9]([.,][0-9]0*)?e01", re.IGNORECASE)
_PLACED = re.compile(r"(?<![^:\s])(\+[1-9]|[0-9.]){81}(?![^:\s])")  # HoDoKu's + marks a digit that is no clue
_NO_COMMENT = re.compile(r"#\w+[\s,;:]+\S{81}|#([A-Z/0]+[!?]|N/A)[,;\t]")  # an id, or a spreadsheet's error


class Line:
    """A numbered line. Its tokens are worked out only when they are wanted."""

    def __init__(self, number: int, text: str) -> None:
        self.number, self.text = number, text

    @property
    def place(self) -> str:
        return f"line {self.number}"

    @property
    def is_gap(self) -> bool:
        """Whether it is empty or a comment."""
        return not self.text.strip(" ") or bool(COMMENT.match(self.text) and not _NO_COMMENT.match(self.text))

    @cached_property
    def plain(self) -> str:
        """The text without a final comment, and with ASCII for typographic dots, dashes and ruling."""
        text = self.text[:MAX_LINE]
        if not text.isascii():
            text = unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)
        if "+" in text:
            text = _PLACED.sub(lambda found: found[0].replace("+", ""), text)
            text = re.sub(r"(?<=[0-9][eE])\+", "", text)
        return re.split(r"\s(?:#|//)", text, maxsplit=1)[0]

    @cached_property
    def is_rule(self) -> bool:
        """Whether it has only lines or empty fields. It may then still be a row of blanks."""
        if any(map(str.isalnum, self.plain)):
            return False
        marks = re.sub(r"[\s|,;\"\[\]]", "", self.plain)
        return bool(re.search(r"[-+=~]|___", marks)) or not re.search(r"[.?*]", marks)

    @cached_property
    def fields(self) -> list[str] | None:
        """One token for each field, if it has a field for each cell. A blank one is empty."""
        if len(self.plain) == 81 and re.fullmatch(r"[1-9 ]+", self.plain):
            return [symbol.strip() for symbol in self.plain]
        text = re.sub(r"[\[\](){}\"']", "", re.sub(r"\]\s*,?\s*$", "", self.plain))
        if "|" in text and not re.search(r"[,;\t]", text):
            text = re.sub(r"^\s*\||\|\s*$", "", text.replace("||", "|"))
            if cells := _spaced_boxes(text.split("|")):
                return cells
        for _, cells in splits(text):
            fields = ["" if _MISSING.fullmatch(cell) else _whole(cell) for cell in cells]
            symbols = sum(bool(_SYMBOL.fullmatch(field)) for field in fields)
            empty = fields.count("")
            if symbols + empty >= max(4, len(fields) / 2) and (symbols or empty == len(fields)):
                return fields
        return None

    @cached_property
    def words(self) -> list[str]:
        words = ["." if _MISSING.fullmatch(word) else word for word in _WORD.findall(self.plain)]
        floats = sum(word == "." or bool(_FLOAT.fullmatch(word)) for word in words)
        is_array = floats >= max(4, len(words) - 1)  # as numpy and pandas print one, perhaps with an index
        return list(map(_whole, words)) if is_array else words

    @property
    def tokens(self) -> list[str]:
        return self.fields or self.words

    @cached_property
    def parts(self) -> list[list[str]]:
        """The tokens of each long word or field, which may be a whole puzzle beside an id or a solution."""
        _, cells = next(splits(self.plain), ("", []))
        spaced = [words for words in map(_WORD.findall, cells) if len(words) >= 16]
        return [[word] for word in self.words if len(word) >= 16] + spaced


def _whole(token: str) -> str:
    """A number such as 5.0 as a whole one, and any other token as it is."""
    return str(round(float(token.replace(",", ".")))) if _FLOAT.fullmatch(token) else token


def _spaced_boxes(boxes: list[str]) -> list[str] | None:
    """The cells of three boxes of equal width, in which a space may be a blank."""
    step = {3: 1, 7: 2, 9: 3}.get(len(boxes[0]))
    if len(boxes) != 3 or not step or len(set(map(len, boxes))) > 1:
        return None
    cells = [symbol.strip() for box in boxes for symbol in box[step // 2 :: step]]
    return cells if "".join(cells) == "".join(boxes).replace(" ", "") else None

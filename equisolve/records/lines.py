"""Records from lines with no header, where a puzzle's own rules say which cell is the input."""

import csv
import re
from collections.abc import Callable, Iterator

from equisolve.errors import InputError
from equisolve.records.record import HASH_ID, Lines, Record, Title, is_skipped
from equisolve.records.tables import split_row, splits

_ANSWER = re.compile("solution|answer", re.IGNORECASE)

Pick = Callable[[list[str]], str | None]
"""Given the cells of a row without a header: its record, or None. Raises `InputError` if it is ambiguous."""


def plain_records(lines: Lines, pick: Pick, remark: re.Pattern[str] | None = None) -> Iterator[Record]:
    """A line without a record is a `Title` above the first record, or if it matches ``remark``."""
    started, titles = False, ""
    for number, line in lines:
        place = f"line {number}"
        if is_skipped(line):
            record = plain_record(line, place, pick, titles) if HASH_ID.match(line) else None
            if record and not record.error:
                started = True
                yield record
        elif remark and remark.fullmatch(line):
            yield Title(place, line.strip())
        else:
            record = plain_record(line, place, pick, titles)
            if started := started or record is not None:
                yield record or Record(place, line.strip())
            else:
                titles = line if _ANSWER.search(line) else titles
                yield Title(place, line.strip())


def plain_record(line: str, place: str, pick: Pick, titles: str = "") -> Record | None:
    """``titles`` may be a header without a known column. What it calls a solution is not the record."""
    if not line.lstrip().startswith('"'):
        line = re.split(r"//|\s#", line, maxsplit=1)[0]
    # A comma in square brackets, in a cycle, or in a solver's lengths such as (4q, 3f), is in the record.
    line = re.sub(r"\([0-9, ]+\)", lambda cycle: cycle[0].replace(",", "\x1f"), line)
    line = re.sub(r",(?= ?[0-9]+[fqhs]\*?[,)])(?=[^()]{1,30}\))", "\x1f", line)
    line = re.sub(r",(?=[^\[\]]*(\[[^\[\]]*\][^\[\]]*)*\])", "\x1f", line) if len(line) < 2000 else line
    try:
        delimiter, cells = next(splits(line), None) or ("\t", split_row(line, "\t"))
        names = split_row(titles, delimiter)
        if len(cells) == len(names) > 1:
            cells = [cell for cell, name in zip(cells, names, strict=True) if not _ANSWER.search(name)]
        cells = [cell.replace("\x1f", ",") for cell in cells if cell]
        text = pick(cells)
    except (InputError, csv.Error) as error:
        return Record(place, error=str(error))
    return None if text is None else Record(place, text, labels=tuple(c for c in cells if c != text))

"""Puzzles that are written as nine rows."""

from collections.abc import Iterator

from equisolve.records.record import Record
from equisolve.sudoku.lines import Line, choose

Row = tuple[int, Line]  # with its line number
RULERS = {"123456789", "012345678"}
LONGEST_RUN = 900
STRAY = "stray"  # the column of a record that is only a few symbols on their own


class RowCollector:
    """Gathers rows into grids. Blank lines may divide grids, bands or rows, or nothing may."""

    def __init__(self) -> None:
        self.held: list[Row] = []  # rows from before the last blank line, which make no whole grid yet
        self.run: list[Row] = []

    def add(self, number: int, line: Line) -> Iterator[Record]:
        used = _blanks(self.run)
        if line.kind == "vague" and used and not line.blanks <= used:
            if " " in line.blanks:
                yield from self.gap()
            return
        self.run.append((number, line))
        if len(self.run) >= LONGEST_RUN and (len(self.run) > 1.1 * LONGEST_RUN or _grids(self.run)):
            yield from self.end()

    def gap(self) -> Iterator[Record]:
        if self.run and len(_definite(self.held + self.run)) > 9 and not _grids(self.held + self.run):
            yield from _faults(self.held)
            self.held = []
        self.held, self.run = self.held + self.run, []
        if grids := _grids(self.held):
            self.held = []
            yield from map(_record, grids)
        elif not _definite(self.held):
            self.held = self.held[-8:]

    def end(self) -> Iterator[Record]:
        yield from self.gap()
        held, self.held = self.held, []
        yield from _faults(held)


def _definite(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row[1].kind == "row"]


def _blanks(rows: list[Row]) -> set[str]:
    return {blank for _, line in _definite(rows[-20:]) for blank in line.blanks}


def _grids(rows: list[Row]) -> list[list[Row]]:
    """The rows in nines, if some reading of the vague lines and of a first line of titles allows it."""
    used = _blanks(rows)
    rows = [row for row in rows if row[1].kind == "row" or row[1].blanks <= used]
    titled = rows and (rows[0][1].error or RULERS.intersection(rows[0][1].readings))
    for body in (rows, rows[1:]) if titled else (rows,):
        vague = [i for i, (_, line) in enumerate(body) if line.kind == "vague"]
        tenths = range(9, len(body), 10)
        readings = [[row for i, row in enumerate(body) if i % 10 != 9]] if set(tenths) <= set(vague) else []
        if all((at - before) % 3 == 0 for before, at in enumerate(vague)):  # only between bands
            readings.append(_definite(body))
        for kept in (*readings, body):
            if kept and len(kept) % 9 == 0 and any(line.readings for _, line in _definite(kept)):
                return [kept[first : first + 9] for first in range(0, len(kept), 9)]
    return []


def _record(rows: list[Row]) -> Record:
    place = f"line {rows[0][0]}"
    for number, line in rows:
        if line.error:
            return Record(f"line {number}", error=line.error)
    doubtful = [number for number, line in rows if line.spare or len(set(line.readings)) > 1]
    readings = tuple("".join(line.readings[side] for _, line in rows) for side in (0, -1))
    if 0 < len(doubtful) < len(_definite(rows)) and all(line.padded for _, line in _definite(rows)):
        return Record(place, readings[0])  # a row that fills the first column shows which one is padding
    if len(doubtful) in (0, len(_definite(rows))) and (cells := choose(readings)):
        return Record(place, cells)
    return Record(
        f"line {doubtful[0]}", error="more than 9 cells, and no telling which is a label or a rating"
    )


def _faults(rows: list[Row]) -> Iterator[Record]:
    definite = _definite(rows)
    if not any(line.readings for _, line in definite):
        for number, line in definite:
            yield Record(
                f"line {number}", error=line.error and line.error.replace("not 9", "not 81"), column=STRAY
            )
        return
    problem = f"a grid has 9 rows, and this has {len(definite)}, up to line {definite[-1][0]}"
    if any(line.kind == "vague" for _, line in rows):
        problem += "; if an empty line is a row of blanks, write them as dots"
    yield Record(f"line {definite[0][0]}", error=problem)

"""A Kaggle competition from end to end: from its folder to a submission file that only ever improves."""

import csv
import io
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from equisolve.errors import InputError, one_line
from equisolve.puzzles.checker import Checker
from equisolve.puzzles.solver import Solver
from equisolve.records import Layout, Record, read_records
from equisolve.records.record import flatten
from equisolve.records.text import read_text
from equisolve.runtime.budgets import check_seconds
from equisolve.runtime.paths import PathLike
from equisolve.runtime.progress import notice, progress_bar
from equisolve.storage.files import write_atomically

_LAYOUTS = {
    "puzzles.csv": ("puzzle_info.csv*", "id", "moves"),
    "test.csv": ("puzzle_info.json*", "initial_state_id", "path"),
}
_LEAST_WEIGHT = 100  # a row's share of the time goes by this and its stickers
_RESERVE = 0.03  # of the time, for loading and checking


@dataclass(frozen=True, kw_only=True)
class SubmittedRow:
    """One row of a competition, after `submit`.

    Attributes:
        id: The row's id.
        puzzle: Its puzzle's type.
        moves: The length of its solution in the file, or None if it has none.
        method: What found that, as in `Result`, or "kept" if the file had it already.
        error: Why it has none.
    """

    id: str
    puzzle: str
    moves: int | None
    method: str | None
    error: str | None = None


def submit(
    folder: PathLike,
    out: PathLike = "submission.csv",
    *,
    minutes: float | None = None,
    method: str = "auto",
    seed: int | None = None,
    progress: bool = False,
) -> list[SubmittedRow]:
    """Solve a competition's puzzles, and write Kaggle's submission file.

    The file is rewritten after each row that improves, and a checker that shares no code with the solver
    replays every row in it. If the file lacks some rows, only those are solved. If not, all are tried again.

    Args:
        folder: It holds Santa 2023's ``puzzle_info.csv`` and ``puzzles.csv``, or the ``puzzle_info.json`` and
            ``test.csv`` of one of CayleyPy's competitions, such as the megaminx.
        out: The submission file. Its solutions may come from any tool.
        minutes: The time for the whole run, which rows share by size. By default each gets one quick attempt.
        method: "auto", "network" or "formulas", as for `Solver`.
        seed: Picks among equally good formulas. By default it changes with the file's content.
        progress: Show progress on standard error.

    Returns:
        Every row, in the competition's order.

    Raises:
        InputError: If the folder or the file cannot be read, or the file is for another competition.
    """
    began, (info, states, columns) = time.perf_counter(), _locate(Path(folder))
    check_seconds(minutes, "minutes")
    try:
        checker = Checker(info, states)
    except (ValueError, KeyError, OSError, EOFError, zlib.error, csv.Error) as error:
        raise InputError(
            f"cannot check solutions against {states} and {info.name}: {one_line(error)}"
        ) from None
    file = _Submission(Path(out), columns, checker)
    seed = zlib.crc32(repr(file.best).encode()) if seed is None else seed
    solver = Solver(info, seconds=minutes and 1.0, method=method, seed=seed)
    records = {flatten(r.fields.get(columns[0], "")).strip(): r for r in solver.domain.records(states)}
    waiting = [name for name in checker.rows if name not in file.best] or list(checker.rows)
    weights = {
        name: _LEAST_WEIGHT + sum(map(checker.rows[name]["initial_state"].count, ";,")) for name in waiting
    }
    methods, errors = dict.fromkeys(file.best, "kept"), dict[str, str]()
    file.save()
    with progress_bar(
        "solving",
        sum(weights.values()),
        show=progress,
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
    ) as bar:
        for name in waiting:
            if minutes:
                left = began + 60 * minutes * (1 - _RESERVE) - time.perf_counter()
                if left <= 0 and name in file.best:
                    break
                solver.seconds = max(1e-3, left * weights[name] / sum(weights.values()))
            [result] = solver.solve_many(
                [records.get(name, Record(f"row {name}", error="it cannot be read"))]
            )
            if result.solution is None:
                errors[name] = str(result.error)
            elif not file.accepts(name, solution := ".".join(result.solution.split())):
                errors[name] = "the checker rejected the solver's answer"
            elif name not in file.best or _length(solution) < _length(file.best[name]):
                file.best[name], methods[name] = solution, str(result.method)
                file.save()
            total = sum(map(_length, file.best.values()))
            bar.set_postfix_str(
                f"{len(file.best)} of {len(checker.rows)} rows, {total:,} moves", refresh=False
            )
            bar.update(weights.pop(name))
    return [
        SubmittedRow(
            id=name,
            puzzle=row.get("puzzle_type", solver.puzzle.name),
            moves=_length(file.best[name]) if name in file.best else None,
            method=methods.get(name),
            error=None if name in file.best else errors.get(name),
        )
        for name, row in checker.rows.items()
    ]


def totals_text(rows: list[SubmittedRow]) -> str:
    """The rows without a solution, and then the moves of each puzzle type."""
    lines = [f"// id {row.id} is unsolved: {row.error}" for row in rows if row.moves is None]
    groups = {kind: [row for row in rows if row.puzzle == kind] for kind in (row.puzzle for row in rows)}
    for kind, group in [*groups.items(), ("total", rows)]:
        lengths = [row.moves for row in group if row.moves is not None]
        lines.append(f"{kind:<18}{len(lengths):>5} of {len(group):<5}{sum(lengths):>10,} moves")
    return "\n".join(lines)


def _locate(folder: Path) -> tuple[Path, Path, tuple[str, str]]:
    for states, (pattern, name, solution) in _LAYOUTS.items():
        if (folder / states).is_file() and (found := sorted(folder.glob(pattern))):
            return found[0], folder / states, (name, solution)
    raise InputError(f"{folder} must hold puzzle_info.csv and puzzles.csv, or puzzle_info.json and test.csv")


def _length(solution: str) -> int:
    return solution.count(".") + bool(solution)


class _SubmissionLayout(Layout):
    columns = ("moves", "path")
    missing = "no columns of a submission"

    def pick(self, cells: list[str]) -> str | None:
        return cells[-1] if cells[0].strip().isdigit() else None


class _Submission:
    """The best solution of each row, as the file has it."""

    def __init__(self, path: Path, columns: tuple[str, str], checker: Checker) -> None:
        self._path, self._columns, self._checker, self.best = path, columns, checker, dict[str, str]()
        rejected = []
        for name, solution in self._read() if path.exists() and read_text(path).strip() else ():
            if not self.accepts(name, solution):
                rejected.append(name)
            else:
                self.best[name] = min(self.best.get(name, solution), solution, key=_length)
        if rejected:
            copy = path.with_name(f"{path.name}.{zlib.crc32(content := path.read_bytes()):08x}.bak")
            write_atomically(copy, content)
            some = ", ".join(rejected[:5]) + ", …" * (len(rejected) > 5)
            notice(f"note: ids {some} of {path} are wrong, and left out; the old file is now {copy}")

    def _read(self) -> Iterator[tuple[str, str]]:
        name, solution = self._columns
        if read_text(self._path).split() == [",".join(self._columns)]:
            return
        for record in read_records(self._path, _SubmissionLayout()):
            if name not in record.fields or solution not in record.fields:
                problem = record.error or f"a submission has the columns {name} and {solution}"
                raise InputError(f"{self._path}: {record.located(problem)}")
            if (given := flatten(record.fields[name]).strip()) not in self._checker.rows:
                raise InputError(
                    f"{self._path}: {record.located(f'the competition has no id {given[:30]!r}')}"
                )
            yield given, ".".join(flatten(record.fields[solution]).replace(".", " ").split())

    def accepts(self, name: str, solution: str) -> bool:
        try:
            return self._checker.accepts(name, solution)
        except (ValueError, SyntaxError, IndexError, AttributeError):  # the row or its moves are malformed
            return False

    def save(self) -> None:
        rows = [(name, self.best[name]) for name in self._checker.rows if name in self.best]
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows([self._columns, *rows])
        write_atomically(self._path, text.getvalue())

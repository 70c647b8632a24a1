"""Language models as benchmark solvers, and archives as test sets."""

from collections.abc import Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from equisolve.benchmark.protocols import Answer, Case, CaseSet
from equisolve.benchmark.results import Results
from equisolve.cayley.networks import device_of
from equisolve.cube.benchmark.sets import CubeSet
from equisolve.language import LanguageModel, read_archive
from equisolve.language.alphabets import PuzzleName
from equisolve.maze.benchmark import MazeSet
from equisolve.solving.domain import Verdict
from equisolve.storage.tensors import weights_checksum
from equisolve.sudoku import count_many
from equisolve.sudoku.benchmark.sets import SudokuSet


class LanguageSolver:
    """A trained language model as a benchmark solver, with greedy decoding. Each token counts as a node.

    A problem longer than the context is an "error", and an answer that runs out of tokens is "malformed".

    Args:
        model: A model file or a run folder.
        max_tokens: The most tokens in an answer. By default, three times as many as in the prompt.
        device: The device to run on: "cpu", "cuda", "cuda:N" or "auto".
        batch_size: The number of problems answered together. Each is charged an equal share of the time.
    """

    def __init__(
        self, model: str, *, max_tokens: int | None = None, device: str = "cpu", batch_size: int = 32
    ) -> None:
        self._model = LanguageModel.load(model, device=device)
        self.max_tokens, self.batch_size = max_tokens, batch_size
        self.device = device_of(self._model)
        self.fingerprint = f"{weights_checksum(self._model)} {max_tokens}"

    def solve(self, problem: str) -> Answer:
        """Generate an answer to one ``problem``."""
        return self.solve_batch([problem])[0]

    def solve_batch(self, problems: list[str]) -> list[Answer]:
        """Generate an answer to each of ``problems``, in order."""
        replies = self._model.generate(problems, max_tokens=self.max_tokens)
        return [Answer(reply.answer, len(reply.tokens)) for reply in replies]


class ArchiveSet(CaseSet):
    """A test set of the problems in a text archive. The archive's own answers are not used.

    Answers are checked, measured and plotted as in the puzzle's other test sets.

    Args:
        path: The archive file.
        puzzle: The kind of puzzle that it holds: "cube", "sudoku" or "maze".
    """

    def __init__(self, path: str, puzzle: PuzzleName) -> None:
        examples, self.name = read_archive(path, puzzle), str(path)
        cases = [Case(str(i), e.problem, error=e.error) for i, e in enumerate(examples, start=1)]
        self._inner: CaseSet
        if puzzle == "sudoku":
            counts = zip(count_many((e.problem for e in examples), limit=2), examples, strict=True)
            self._inner = SudokuSet(self.name, (replace(c, error=e.error or c.error) for c, e in counts))
        else:
            self._inner = (CubeSet if puzzle == "cube" else MazeSet)(self.name, cases)

    def cases(self) -> list[Case]:
        return self._inner.cases()

    def check(self, case: Case, solution: str) -> Verdict:
        return self._inner.check(case, solution)

    def unanswered(self, case: Case) -> Mapping[str, float | bool]:
        return self._inner.unanswered(case)

    def plots(self, results: Results) -> dict[str, Figure]:
        return self._inner.plots(results)

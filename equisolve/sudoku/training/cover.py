"""Training the network for any shape, on the states that its own search meets."""

from collections import defaultdict, deque
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.cayley import seeded_generator
from equisolve.errors import InputError
from equisolve.models import load_model
from equisolve.models.files import describe_network
from equisolve.sudoku.board.cover import covers_exactly
from equisolve.sudoku.networks import SUDOKU, CoverNetwork, EquivariantSudoku
from equisolve.sudoku.networks.graph import joined_graph
from equisolve.sudoku.search.guided import GuidedSearch, SearchSettings
from equisolve.sudoku.search.guides import NetworkGuide
from equisolve.sudoku.training.collection import SolvedPuzzle
from equisolve.sudoku.training.episodes import Episode
from equisolve.sudoku.training.puzzles import SudokuPuzzles, draw_seed
from equisolve.training.task import Task

_REMEMBERED = 1000  # puzzles of each source, from which its copies are drawn
_LARGEST_LOGIT = 40


class CoverTask(Task):
    """Trains a `CoverNetwork` on puzzles of mixed shapes, by truncated backpropagation through time.

    A puzzle stays in the batch with its memory until it is solved. At first the network works on it alone.
    Then it guesses after each update, as in its search, and so meets dead ends. It learns which states those
    are, and in the others which candidate each constraint takes. One puzzle in one update counts as a
    sample. A resumed run starts with new puzzles.

    Args:
        network: The network. By default, a new `equisolve.sudoku.networks.CoverNetwork`.
        puzzles: The sources of puzzles, which share the batch's places in turn, so one that is listed twice
            gets twice as many. With ``copies``, a source's recent puzzles are drawn again.
        init_from: An equivariant Sudoku model of the same sizes, whose weights start the run.
        steps: The number of recurrent steps in each update. Gradients flow through these alone.
        lifetime: The mean number of steps for which the network works alone.
        dead_end_weight: The weight of the loss on telling dead ends.
        noise: The largest standard deviation of the Gaussian noise added to a memory between updates.
        validation_puzzles: The number of validation puzzles from each source.
        validation_steps: The most steps of each one's search.
        batch_size: The number of puzzles in a batch, on each device.
        **kwargs: Any other arguments of `equisolve.training.Task`.
    """

    network: CoverNetwork

    def __init__(
        self,
        network: CoverNetwork | None = None,
        *,
        puzzles: list[SudokuPuzzles] | None = None,
        init_from: str | None = None,
        steps: int = 8,
        lifetime: int = 96,
        dead_end_weight: float = 0.3,
        noise: float = 0.1,
        validation_puzzles: int = 16,
        validation_steps: int = 1024,
        batch_size: int = 16,
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_size=batch_size, **kwargs)
        if not 1 <= steps <= lifetime or min(noise, dead_end_weight) < 0:
            raise InputError("need 1 ≤ steps ≤ lifetime, and no negative noise or weight")
        if min(validation_puzzles, validation_steps) < 1:
            raise InputError("validation_puzzles and validation_steps must be at least 1")
        self.network, self.puzzles = network or CoverNetwork(), puzzles or [SudokuPuzzles()]
        self.init_from, self.steps, self.lifetime, self.noise = init_from, steps, lifetime, noise
        self.dead_end_weight = dead_end_weight
        self.validation_puzzles, self.validation_steps = validation_puzzles, validation_steps
        self._episodes: dict[int, Episode] = {}
        self._recent: dict[str, deque[SolvedPuzzle]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._cases: list[SolvedPuzzle] = []

    def setup(self, stage: str) -> None:
        """Load the weights of ``init_from``, unless the run is being resumed.

        Args:
            stage: Lightning's name for the stage, which is not used.
        """
        if self.init_from and not self.trainer.ckpt_path:
            model = load_model(self.init_from, puzzle=SUDOKU)
            sizes = self.network.settings
            if not isinstance(model.network, EquivariantSudoku) or model.network.settings != sizes:
                raise InputError(f"{self.init_from} is not an equivariant network with {sizes}")
            self.network.load_state_dict(model.network.state_dict(), strict=False)
            self.start_from(model.record)

    def loss_on(self, generator: torch.Generator) -> Tensor:
        """Advance the batch, and return its loss.

        Args:
            generator: The source of randomness for new puzzles, noise and the course of each search.
        """
        random = np.random.default_rng(draw_seed(generator))
        episodes = [self._episode(place, generator, random) for place in range(self.batch_size)]
        graph = joined_graph([episode.graph.links for episode in episodes], self.device)
        sizes = [len(episode.vectors) for episode in episodes]

        def each_option(arrays: list[Any]) -> Tensor:
            parts = [np.broadcast_to(array, size) for array, size in zip(arrays, sizes, strict=True)]
            return torch.from_numpy(np.concatenate(parts)).to(self.device, torch.float32)[:, None]

        h = torch.from_numpy(np.concatenate([episode.vectors for episode in episodes])).to(self.device)
        noise = torch.randn(max(sizes), h.shape[1], generator=generator, device=self.device)
        scales = each_option([self.noise * random.random() * (episode.age > 0) for episode in episodes])
        h = h.addcmul(scales, torch.cat([noise[:size] for size in sizes]))
        outputs, h = self.network._unrolled(graph, h, self.steps)
        logits, doubts = outputs.float().unbind(2)
        # Each open constraint of a state that is no dead end has exactly one right candidate.
        right = each_option([episode.right & episode.alive for episode in episodes])
        bounded = logits.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        surprise = graph.spread(graph.pool(bounded.exp()).log()) - graph.spread(graph.pool(right)) * bounded
        choice = (right * surprise).sum() / (self.steps * graph.pool(right).sum().clamp_min(1))
        odds = torch.stack([part[:, self.steps // 2 :].logsumexp(0) for part in doubts.split(sizes)])
        dead = odds.new_tensor([not episode.alive for episode in episodes])[:, None].expand_as(odds)
        lasts = logits[:, -1].detach().cpu().contiguous().split(sizes)
        memories, impatience = h.detach().float().cpu().split(sizes), self.steps / self.lifetime
        for place, episode in enumerate(episodes):
            if not episode.advance(lasts[place].numpy(), memories[place].numpy(), impatience, random):
                del self._episodes[place]
        return choice + self.dead_end_weight * nn.functional.binary_cross_entropy_with_logits(odds, dead)

    def _episode(self, place: int, generator: torch.Generator, random: np.random.Generator) -> Episode:
        turn = self.batches if len(self.puzzles) > self.batch_size else 0
        source = self.puzzles[(place + turn) % len(self.puzzles)]
        recent = self._recent[repr(source)]
        for _ in range(_REMEMBERED):
            if place in self._episodes and len(self._episodes[place].vectors):
                return self._episodes[place]
            if fresh := not recent or random.random() * source.copies < 1:
                recent.extend(source._boards(1, generator))
            example = recent[-1 if fresh else random.integers(len(recent))]
            self._episodes[place] = Episode(*example, self.network.channels)
        raise InputError(f"the puzzles of {source} have no blank cell to learn from")

    def evaluate(self) -> dict[str, float]:
        """Return the share of fixed puzzles that is solved, the share with no guess, and the mean guesses."""
        if not self._cases:  # from a stream that training never uses, so every run meets the same cases
            sources = {repr(source): source.for_validation() for source in self.puzzles}.values()
            for source in sources:
                self._cases += source._boards(self.validation_puzzles, seeded_generator(0))
        guide, settings, rows = NetworkGuide(self.network), SearchSettings(self.validation_steps), []
        for puzzle, _ in self._cases:
            search = GuidedSearch(puzzle.shape._links, puzzle.options, guide, settings)
            found = search.run(alone=max(1, self.validation_steps // 8))
            solved = found is not None and covers_exactly(puzzle.shape._links, found)
            rows.append((solved, solved and not search.searching, search.guesses))
        solve_rate, no_guess_rate, guesses = np.mean(rows, 0).tolist()
        return {"val/solve_rate": solve_rate, "val/no_guess_rate": no_guess_rate, "val/guesses": guesses}

    def describe(self) -> dict[str, Any]:
        """Return the description of the network that a model file stores."""
        return self.with_configured_arguments(describe_network(self.network, SUDOKU))

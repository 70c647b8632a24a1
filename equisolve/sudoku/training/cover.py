"""Training the network for any shape, on the states that its own search meets."""

import math
from collections import defaultdict, deque
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.cayley import seeded_generator
from equisolve.errors import InputError
from equisolve.models import load_model
from equisolve.models.files import describe_network
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.cover import covers_exactly
from equisolve.sudoku.networks import SUDOKU, CoverNetwork, EquivariantSudoku
from equisolve.sudoku.search.guided import GuidedSearch, SearchSettings
from equisolve.sudoku.search.guides import NetworkGuide
from equisolve.sudoku.training.collection import SolvedPuzzle
from equisolve.sudoku.training.episodes import Episode, EpisodeBatch
from equisolve.sudoku.training.puzzles import SudokuPuzzles, draw_seed
from equisolve.training.task import Task

_REMEMBERED = 1000  # puzzles of each source, from which its copies are drawn
_LARGEST_LOGIT = 40
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly between whole numbers


class CoverTask(Task):
    """Trains a `CoverNetwork` on puzzles of mixed shapes, by truncated backpropagation through time.

    A puzzle stays in the batch with its memory until it is solved. At first the network works on it alone.
    Then it guesses after each update, as in its search, and so meets dead ends. It learns which states those
    are, and in the others which candidate each constraint takes. One puzzle in one update counts as a
    sample. A resumed run starts with new puzzles.

    A noisy network also gets *hinted* puzzles, on which it never guesses. Its noise leans towards the
    solution, not at all at first and then ever more. So it learns to follow the noise wherever the rules
    allow, and to give up what has led to a contradiction.

    Args:
        network: The network. By default, a new `equisolve.sudoku.networks.CoverNetwork`.
        puzzles: The sources of puzzles, which share the batch's places in turn, so one that is listed twice
            gets twice as many. With ``copies``, a source's recent puzzles are drawn again.
        init_from: An equivariant Sudoku model of the same sizes, whose weights start the run.
        steps: The number of recurrent steps in each update. Gradients flow through these alone.
        lifetime: The mean number of steps for which the network works alone before it guesses.
        hint_steps: The mean number of steps over which a hint grows.
        hint: The size to which a hint grows, in standard deviations of the noise. A network that has had
            strong or quickly growing hints follows its noise blindly.
        hinted: The share of a noisy network's samples that are hinted.
        turns: The number of batches that take turns, so that successive updates see different puzzles.
        dead_end_weight: The weight of the loss on telling dead ends.
        noise: The largest standard deviation of the Gaussian noise added to a memory between updates.
        validation_puzzles: The number of validation puzzles from each source.
        validation_steps: The most steps of each one's search, and of its attempt with no guess.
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
        hint_steps: int = 480,
        hint: float = 0.6,
        hinted: float = 0.85,
        turns: int = 1,
        dead_end_weight: float = 0.3,
        noise: float = 0.1,
        validation_puzzles: int = 16,
        validation_steps: int = 1024,
        batch_size: int = 16,
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_size=batch_size, **kwargs)
        if not 1 <= steps <= lifetime or min(noise, hint, dead_end_weight) < 0:
            raise InputError("need 1 ≤ steps ≤ lifetime, and no negative noise, hint or weight")
        if min(turns, hint_steps, validation_puzzles, validation_steps) < 1 or not 0 <= hinted <= 1:
            raise InputError("need turns, hint_steps and the validation sizes ≥ 1, and 0 ≤ hinted ≤ 1")
        self.network, self.puzzles = network or CoverNetwork(), puzzles or [SudokuPuzzles()]
        self.init_from, self.steps, self.lifetime, self.noise = init_from, steps, lifetime, noise
        self.dead_end_weight, self.turns, self.hint = dead_end_weight, turns, hint
        self.hinted, self.hint_steps = hinted if self.network.noisy else 0, hint_steps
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
            sizes = {name: self.network.settings[name] for name in ("channels", "hidden", "contests")}
            theirs = model.network.settings if isinstance(model.network, EquivariantSudoku) else {}
            if not sizes.items() <= theirs.items():
                raise InputError(f"{self.init_from} is not an equivariant network with {sizes}")
            self.network.load_state_dict(model.network.state_dict(), strict=False)
            self.start_from(model.record)

    def loss_on(self, generator: torch.Generator) -> Tensor:
        """Advance the batch, and return its loss.

        Args:
            generator: The source of randomness for new puzzles, noise and the course of each search.
        """
        random = np.random.default_rng(draw_seed(generator))
        first = self.batches % self.turns * self.batch_size
        places = range(first, first + self.batch_size)
        episodes = [self._episode(place, generator, random) for place in places]
        batch = EpisodeBatch(episodes, self.device)
        graph, h = batch.graph, batch.rows([episode.vectors for episode in episodes])
        if self.noise:
            noise = torch.randn(h.shape, generator=generator, device=self.device)
            scales = batch.column([self.noise * random.random() * (episode.age > 0) for episode in episodes])
            h = h.addcmul(scales, noise)
        hints = None
        if self.network.noisy:
            hints = batch.rows([episode.noisy_hints(self.steps, self.hint, random) for episode in episodes]).T
        outputs, h = self.network._unrolled(graph, h, self.steps, hints)
        logits, doubts = outputs.float().unbind(2)
        # Each open constraint of a state that is no dead end has exactly one right candidate.
        right = batch.column([episode.right & episode.alive for episode in episodes])
        bounded = logits.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        surprise = graph.spread(graph.pool(bounded.exp()).log()) - graph.spread(graph.pool(right)) * bounded
        choice = (right * surprise).sum() / (self.steps * graph.pool(right).sum().clamp_min(1))
        odds = torch.stack([part[:, self.steps // 2 :].logsumexp(0) for part in batch.split(doubts)])
        dead = odds.new_tensor([not episode.alive for episode in episodes])[:, None].expand_as(odds)
        lasts = batch.split(logits[:, -1].detach().cpu().contiguous())
        memories, impatience = batch.split(h.detach().float().cpu()), self.steps / self.lifetime
        for place, episode, last, memory in zip(places, episodes, lasts, memories, strict=True):
            if not episode.advance(last.numpy(), memory.numpy(), impatience, random):
                del self._episodes[place]
        return choice + self.dead_end_weight * nn.functional.binary_cross_entropy_with_logits(odds, dead)

    def _episode(self, place: int, generator: torch.Generator, random: np.random.Generator) -> Episode:
        turn = self.batches if len(self.puzzles) > self.turns * self.batch_size else 0
        source = self.puzzles[(place + turn) % len(self.puzzles)]
        recent = self._recent[repr(source)]
        for _ in range(_REMEMBERED):
            if place in self._episodes and len(self._episodes[place].vectors):
                return self._episodes[place]
            if fresh := not recent or random.random() * source.copies < 1:
                recent.extend(source._boards(1, generator))
            example = recent[-1 if fresh else random.integers(len(recent))]
            hinted = place * _GOLDEN % 1 < self.hinted  # by place, since searches last longer
            span = math.ceil(random.uniform(0.25, 1.75) * self.hint_steps / self.steps) if hinted else 0
            self._episodes[place] = Episode(*example, self.network.channels, span)
        raise InputError(f"the puzzles of {source} have no blank cell to learn from")

    def evaluate(self) -> dict[str, float]:
        """Return the share of fixed puzzles that is solved, the share with no guess, and the mean guesses."""
        if not self._cases:  # from a stream that training never uses, so every run meets the same cases
            sources = {repr(source): source.for_validation() for source in self.puzzles}.values()
            for source in sources:
                self._cases += source._boards(self.validation_puzzles, seeded_generator(0))
        guide, rows = NetworkGuide(self.network), []

        def attempt(puzzle: Board, attempts: int | None) -> tuple[bool, int]:
            links, settings = puzzle.shape._links, SearchSettings(self.validation_steps, attempts)
            found = (search := GuidedSearch(links, puzzle.options, guide, settings)).run()
            return found is not None and covers_exactly(links, found), search.guesses

        for puzzle, _ in self._cases:
            solved, guesses = attempt(puzzle, None)
            rows.append((solved, attempt(puzzle, 1)[0], guesses))
        names = "val/solve_rate", "val/no_guess_rate", "val/guesses"
        return dict(zip(names, np.mean(rows, 0).tolist(), strict=True))

    def describe(self) -> dict[str, Any]:
        """Return the description of the network that a model file stores."""
        return self.with_configured_arguments(describe_network(self.network, SUDOKU))

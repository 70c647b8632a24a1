"""Learning a Block Sudoku board's risk from self-play."""

from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.blocks import BoardEvaluator, NetworkPlayer, play
from equisolve.blocks.network import BLOCKS, risks
from equisolve.blocks.rules import Words
from equisolve.blocks.selfplay import look_ahead
from equisolve.cayley.networks import CPU_CHUNK, GPU_CHUNK, evaluating
from equisolve.errors import InputError
from equisolve.models.files import describe_network
from equisolve.training.task import Task

VALIDATION_SEED = 1 << 64


class BlocksTask(Task):
    """Trains a board evaluator by temporal-difference learning from self-play.

    It plays a simplified game, in which each piece is placed before the next is seen. That game ends often,
    so it gives much more training signal than the real one. A board's target risk is the share of pieces that
    do not fit, plus the discounted risk of the best board after a piece that does. Each update advances every
    game by one piece, and trains on a replay buffer of recent boards. Checkpoints hold only the first
    process's games and buffer.

    Args:
        network: Any module that maps features [batch, 460] to log-odds [batch]. By default, an
            `equisolve.blocks.BoardEvaluator`.
        games: The number of games played side by side, on each device.
        memory: The number of boards in the replay buffer.
        discount: The discount factor for each piece placed.
        validation_games: The number of games that validation plays, with the network and no search.
        batch_size: The number of boards in a batch, on each device.
        **kwargs: Any other arguments of `equisolve.training.Task`.
    """

    def __init__(
        self,
        network: nn.Module | None = None,
        *,
        games: int = 96,
        memory: int = 16_384,
        discount: float = 0.9,
        validation_games: int = 32,
        batch_size: int = 528,
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_size=batch_size, **kwargs)
        if not (1 <= games <= memory and 0 <= discount < 1 and validation_games >= 1):
            raise InputError("need 1 ≤ games ≤ memory, 0 ≤ discount < 1 and validation_games ≥ 1")
        self.network = BoardEvaluator() if network is None else network
        self.memory, self.discount, self.validation_games = memory, discount, validation_games
        self._boards = np.zeros((2, games), np.int64)
        self._seen, self._targets = np.zeros((2, 0), np.int64), np.zeros(0, np.float32)

    def loss_on(self, generator: torch.Generator) -> Tensor:
        """Advance every game, and return the binary cross-entropy on boards that ``generator`` picks."""
        random = np.random.default_rng(generator.initial_seed())
        with evaluating(self.network):
            targets, following = look_ahead(self._boards, self._chances, self.discount, random)
        self._seen = np.concatenate([self._seen, self._boards], axis=1)[:, -self.memory :]
        self._targets, self._boards = np.concatenate([self._targets, targets])[-self.memory :], following
        drawn = random.integers(len(self._targets), size=self.batch_size)
        logits = risks(self.network, self._seen[0, drawn], self._seen[1, drawn])
        return nn.functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(self._targets[drawn]))

    def _chances(self, lows: Words, highs: Words) -> np.ndarray:
        size = CPU_CHUNK if self.device.type == "cpu" else GPU_CHUNK
        parts = (slice(first, first + size) for first in range(0, len(lows), size))
        return torch.cat([risks(self.network, lows[i], highs[i]) for i in parts]).sigmoid().cpu().numpy()

    def evaluate(self) -> dict[str, float]:
        """Play the fixed validation games, and return their mean score and number of rounds."""
        with evaluating(self.network):
            player, games = NetworkPlayer(self.network), range(self.validation_games)
            outcomes = [play(player, seed=VALIDATION_SEED, game=game, max_rounds=1000) for game in games]
        return {f"val/{key}": fmean(getattr(o, key) for o in outcomes) for key in ("score", "rounds")}

    def describe(self) -> dict[str, Any]:
        """Return the description of the network that a model file stores."""
        return self.with_configured_arguments(describe_network(self.network, BLOCKS))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Add the games in progress and the replay buffer to Lightning's ``checkpoint``."""
        super().on_save_checkpoint(checkpoint)
        checkpoint["equisolve"]["carried"] = [*map(torch.tensor, (self._boards, self._seen, self._targets))]

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Restore the games and the replay buffer from ``checkpoint``, in the first process."""
        super().on_load_checkpoint(checkpoint)
        if self.global_rank == 0:
            carried = checkpoint["equisolve"]["carried"]
            self._boards, self._seen, self._targets = (tensor.cpu().numpy() for tensor in carried)

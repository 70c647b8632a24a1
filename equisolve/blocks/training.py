"""Learning a Block Sudoku board's risk from self-play."""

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
    """Temporal differences on a game in which each piece is placed before the next is seen.

    That game ends often, so it teaches much more than the real one. A board's risk is the share of pieces
    that do not fit, plus the discounted risk of the best board after one that does. Each update moves every
    game on by a piece, and trains on recent boards. Checkpoints hold the first process's games and boards.

    Args:
        network: Maps features [batch, 460] to log-odds [batch]. By default `BoardEvaluator`.
        games: Games played side by side, on each device.
        memory: How many recent boards a batch is drawn from.
        discount: For each piece.
        validation_games: Validation plays this many games with the network alone.
        batch_size: Boards in a batch, on each device.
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
        self.games, self.memory, self.discount, self.validation_games = (
            games,
            memory,
            discount,
            validation_games,
        )
        self._boards = np.zeros((2, games), np.int64)
        self._seen, self._targets = np.zeros((2, 0), np.int64), np.zeros(0, np.float32)

    def loss_on(self, generator: torch.Generator) -> Tensor:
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
        with evaluating(self.network):
            player, games = NetworkPlayer(self.network), range(self.validation_games)
            outcomes = [play(player, seed=VALIDATION_SEED, game=game, max_rounds=1000) for game in games]
        return {
            f"val/{key}": float(np.mean([getattr(o, key) for o in outcomes])) for key in ("score", "rounds")
        }

    def describe(self) -> dict[str, Any]:
        return self.with_configured_arguments(describe_network(self.network, BLOCKS))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["equisolve"]["carried"] = [
            torch.tensor(a) for a in (self._boards, self._seen, self._targets)
        ]

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        if self.global_rank == 0:
            self._boards, self._seen, self._targets = (
                t.cpu().numpy() for t in checkpoint["equisolve"]["carried"]
            )

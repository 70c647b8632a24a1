"""Learning the move that undoes a random walk's last step."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from equisolve.cayley import LeavingWalks, NonCancellingWalks, Puzzle, Walks, seeded_generator
from equisolve.cayley.engine import engine_for
from equisolve.cayley.greedy import rollout
from equisolve.cayley.networks import evaluating, predict
from equisolve.errors import InputError
from equisolve.models import PuzzlePolicy, load_model
from equisolve.models.files import describe_network, load_hidden_layers, read_model
from equisolve.nn import PolicyNetwork
from equisolve.runtime.progress import notice
from equisolve.training.losses import PolicyLoss
from equisolve.training.task import Task


class PolicyTask(Task):
    """Trains a policy to predict the move that undoes the last step of a random walk from the goal.

    The network maps states [batch, pieces] to move logits [batch, moves]. It may also return a value [batch],
    which learns the walk's depth as an estimate of the distance to the goal.

    Args:
        puzzle: The puzzle to train on.
        network: A class or function that builds the network from the puzzle. By default,
            `equisolve.models.PuzzlePolicy`.
        walks: The source of labelled states. By default, `equisolve.cayley.NonCancellingWalks`.
        loss: A module that is called as ``loss(logits, values, batch)``. By default, `PolicyLoss`.
        lookahead_weight: The weight of the cross-entropy on each later move, for a network that predicts
            several moves ahead.
        init_from: A model file or shipped model whose weights start the run. It must fit ``network``.
        new_heads: Take only the hidden layers from ``init_from``, which may then have other moves, as a model
            of another metric does. Both networks must be a ``PuzzlePolicy`` with the same inputs.
        cpu_chunk: On a CPU, run each batch in chunks of this many states, to make better use of the cache.
        validation_depth: The length of the validation walks, in which all depths are equally frequent. They
            are `equisolve.cayley.LeavingWalks` if the training walks are, and otherwise non-cancelling.
        validation_walks: The number of walks on which the validation loss is computed.
        validation_rollouts: How many of those walks also give the greedy solve rate at each depth.
        **kwargs: Any other arguments of `Task`.
    """

    def __init__(
        self,
        puzzle: Puzzle,
        network: Callable[[Puzzle], nn.Module] | None = None,
        *,
        walks: Walks | None = None,
        loss: nn.Module | None = None,
        lookahead_weight: float = 0.5,
        init_from: str | None = None,
        new_heads: bool = False,
        cpu_chunk: int | None = None,
        validation_depth: int = 26,
        validation_walks: int = 256,
        validation_rollouts: int = 32,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not 0 <= validation_rollouts <= validation_walks or min(validation_walks, cpu_chunk or 1) < 1:
            raise InputError(
                "need 0 ≤ validation_rollouts ≤ validation_walks, and positive walks and cpu_chunk"
            )
        if new_heads and not init_from:
            raise InputError("new_heads needs a model to start from: set init_from")
        # Not defaults in the signature: the CLI would carry their arguments over to a user's class.
        self._build = network or PuzzlePolicy
        self.network = self._build(puzzle)
        self.walks = NonCancellingWalks() if walks is None else walks
        self.loss = PolicyLoss() if loss is None else loss
        self.puzzle, self.cpu_chunk = puzzle, cpu_chunk
        self.init_from, self.new_heads, self.lookahead_weight = init_from, new_heads, lookahead_weight
        self.validation = (LeavingWalks if isinstance(walks, LeavingWalks) else NonCancellingWalks)(
            validation_depth
        )
        self.validation_walks, self.validation_rollouts = validation_walks, validation_rollouts

    def setup(self, stage: str) -> None:
        """Load the weights of ``init_from``, unless the run is being resumed.

        Args:
            stage: Lightning's name for the stage, which is not used.
        """
        if self.init_from and not self.trainer.ckpt_path:  # a resumed run no longer needs the file
            self._stay_dense(read_model(self.init_from)[0])
            if self.new_heads:
                self.start_from(load_hidden_layers(self.init_from, self.network))
            else:
                self.start_from(load_model(self.init_from, network=self.network, puzzle=self.puzzle).record)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Prepare the network for a checkpoint's weights.

        Args:
            checkpoint: Lightning's checkpoint.
        """
        super().on_load_checkpoint(checkpoint)
        self._stay_dense({name.removeprefix("network."): t for name, t in checkpoint["state_dict"].items()})

    def on_train_start(self) -> None:
        """Say which group the network uses, if the puzzle's symmetries were derived."""
        if (
            self.puzzle.derives_symmetry
            and isinstance(self.network, PolicyNetwork)
            and self.trainer.is_global_zero
        ):
            order = len(self.network.get_buffer("group_table"))
            notice(f"the network shares its weights over {order} of the symmetries of {self.puzzle.name}")

    def _stay_dense(self, stored: Mapping[str, Tensor]) -> None:
        """Stored dense weights keep the network dense, even though the puzzle's symmetries can be derived."""
        if self.puzzle.derives_symmetry and len(stored.get("group_table", ())) == 1:
            shapes = {name: tensor.shape for name, tensor in self.network.state_dict().items()}
            if any(shapes.get(name, tensor.shape) != tensor.shape for name, tensor in stored.items()):
                plain = copy.copy(self.puzzle)
                plain.symmetries = {1: self.puzzle.symmetries[1]}
                self.network = self._build(plain)

    def loss_on(self, generator: torch.Generator) -> Tensor:
        """Draw a batch of states from random walks, and return the loss on it.

        Args:
            generator: The source of randomness for this batch.
        """
        batch = self.walks(self.puzzle, self.batch_size, generator)
        chunk = (self.cpu_chunk if self.device.type == "cpu" else None) or self.batch_size
        if not (isinstance(self.network, PolicyNetwork) and self.network.lookahead):
            return self.loss(*predict(self.network, batch.states, len(self.puzzle.moves), chunk), batch)
        ahead = self.network.lookahead
        if batch.later is None or batch.later.shape[1] < ahead:
            given = 0 if batch.later is None else batch.later.shape[1]
            raise InputError(
                f"the network looks {ahead} moves ahead, but the walks label {given} later moves"
            )
        parts = map(self.network.look_ahead, batch.states.split(chunk))
        logits, values = (torch.cat(outputs).float() for outputs in zip(*parts, strict=True))
        later = nn.functional.cross_entropy(
            logits[:, 1:].flatten(0, 1), batch.later[:, :ahead].flatten(), ignore_index=-1, reduction="sum"
        )
        return self.loss(logits[:, 0], values, batch) + self.lookahead_weight * later / len(logits)

    def evaluate(self) -> dict[str, float]:
        """Return the cross-entropy, move accuracy, value error and greedy solve rates on fixed walks."""
        depth, engine = self.validation.length, engine_for(self.puzzle, self.device)
        # Drawn on the CPU from a stream that training never uses, so every run meets the same cases.
        batch = self.validation(self.puzzle, depth * self.validation_walks, seeded_generator(0))
        states, moves, depths = (tensor.to(self.device) for tensor in batch[:3])
        with evaluating(self.network):
            with self.trainer.precision_plugin.forward_context():
                logits, values = predict(self.network, states, engine.move_count)
            # Without autocast, as a solver runs. A rollout's batch shrinks at each step, and in bfloat16
            # a CPU would compile and keep a kernel for every size: 100 MB more at each validation.
            _, solved = rollout(engine, self.network, states[: depth * self.validation_rollouts], depth + 4)
        metrics = {
            "val/loss": nn.functional.cross_entropy(logits, moves).item(),
            "val/accuracy": (logits.argmax(1) == moves).float().mean().item(),
        }
        if values is not None:
            metrics["val/value_error"] = (values - depths).abs().mean().item()
        if len(solved):
            rates = solved.view(-1, depth).float().mean(0)
            metrics["val/solve_rate"] = rates.mean().item()
            metrics |= {f"solve_rate/depth_{d:02}": rate for d, rate in enumerate(rates.tolist(), start=1)}
        return metrics

    def describe(self) -> dict[str, Any]:
        """Return the description of the network and its puzzle that a model file stores."""
        return self.with_configured_arguments(describe_network(self.network, self.puzzle))

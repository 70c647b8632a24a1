"""A network as the guide of a search: compiled on a CPU, and in torch anywhere else."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.cayley.engine import upload
from equisolve.cayley.networks import device_of, evaluating
from equisolve.kernels import available
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.cover import linked
from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.sudoku.exact.partial import Graph
from equisolve.sudoku.networks.cover import CoverNetwork
from equisolve.sudoku.networks.equivariant import LOGIT_SCALE, EquivariantSudoku
from equisolve.sudoku.networks.graph import joined_graph
from equisolve.sudoku.search import compiled
from equisolve.sudoku.search.decoding import advance
from equisolve.sudoku.search.guesses import read_solution
from equisolve.sudoku.search.guided import (
    QUIET,
    Evaluation,
    Guide,
    GuidedSearch,
    Memory,
    Noise,
    SearchSettings,
)
from equisolve.sudoku.search.noise import draw_noise


class NetworkGuide(Guide):
    """A `Guide` that runs an `EquivariantSudoku`. A `CoverNetwork` also says when to give up on a state.

    With "auto", a network of exactly those classes that is on a CPU and has no hooks is compiled, from a
    snapshot of its weights. Hooks get each option's vector at its place in a dense array, if ``dense`` marks
    those places, and otherwise just the vectors of the open options.
    """

    def __init__(
        self, network: EquivariantSudoku, backend: str = "auto", dense: np.ndarray | None = None
    ) -> None:
        self.network, self._dense, self.noisy = network, dense, network.noisy
        hooked = any(part._forward_hooks or part._forward_pre_hooks for part in network.modules())
        plain = type(network) in (EquivariantSudoku, CoverNetwork) and not hooked
        self.compiled = backend == "auto" and plain and device_of(network).type == "cpu" and available()
        self._weights = _weights(network) if self.compiled else None

    def load(self) -> None:
        """Compile or load the kernels, so that no problem's time includes that."""
        ring = linked(np.full(3, 2), np.array([0, 1, 1, 2, 2, 0]), 3)  # it takes a guess to refute
        guide, alone = (self, 1) if self.compiled else (Guide(), 0)  # no hook should see this problem
        GuidedSearch(ring, np.zeros(0, np.int64), guide, SearchSettings()).run(alone)

    def predict(self, graph: Graph, memory: Memory | None, steps: int, noise: Noise = QUIET) -> Evaluation:
        if memory is None:
            vectors = np.zeros((len(graph.options), self.network.channels), np.float32)
        else:
            vectors = memory.vectors[np.searchsorted(memory.options, graph.options)]
        chosen = np.empty(len(vectors), bool)
        if self._weights:
            steps, solved, outputs = compiled.run(graph.links, self._weights, vectors, steps, chosen, *noise)
        else:
            steps, solved, outputs = self._run_in_torch(graph, vectors, steps, chosen, noise)
        doubt = (
            float(np.logaddexp.reduce(outputs[:, 1])) if isinstance(self.network, CoverNetwork) else -math.inf
        )
        logits = np.ascontiguousarray(outputs[:, 0])
        return Evaluation(steps, chosen if solved else None, logits, doubt, Memory(graph.options, vectors))

    @torch.inference_mode()
    def _run_in_torch(
        self, graph: Graph, vectors: np.ndarray, steps: int, chosen: np.ndarray, noise: Noise
    ) -> tuple[int, bool, np.ndarray]:
        network, step, solved = self.network, 0, False
        joined = joined_graph([graph.links], device_of(network))
        if self._dense is not None:
            places = upload(np.flatnonzero(self._dense)[graph.options], joined.places.device)
            joined = joined._replace(places=places, axes=(1, *self._dense.shape))
        h = torch.from_numpy(vectors).to(network.head.weight)
        while step < steps and not solved:
            drawn = None
            if noise != QUIET:
                drawn = upload(draw_noise(noise.seed, noise.age + step, len(h)), h.device).to(h)[None]
            readings, h = network._unrolled(joined, h, 1, drawn)
            outputs = readings[:, 0].float().cpu().numpy()
            step, solved = step + 1, read_solution(graph.links, outputs[:, 0].copy(), chosen)
        vectors[:] = h.float().cpu().numpy()
        return step, solved, outputs


class GridGuide(Guide):
    """A `Guide` for the plain 9×9, which runs any recurrent network through its method ``advance``."""

    def __init__(self, network: nn.Module) -> None:
        self.network = network

    def predict(self, graph: Graph, memory: Memory | None, steps: int, noise: Noise = QUIET) -> Evaluation:
        device, chosen = device_of(self.network), np.empty(len(graph.options), bool)
        puzzle = torch.from_numpy(Board.of_options(CLASSIC, graph.taken).numbers).to(device)
        with evaluating(self.network):
            logits, state = advance(self.network, puzzle[None], memory.vectors if memory else None, steps)
        for step, scores in enumerate(logits.flatten(1).cpu().numpy(), start=1):
            if read_solution(graph.links, scores[graph.options], chosen):
                return Evaluation(step, chosen, scores[graph.options])
        return Evaluation(steps, None, scores[graph.options], memory=Memory(graph.options, state))


def _weights(network: EquivariantSudoku) -> compiled.Matrices:
    def layer(matrices: list[Tensor], bias: Tensor, scale: float = 1) -> np.ndarray:
        *arrays, last = (scale * tensor.detach().float().numpy() for tensor in (*matrices, bias))
        return compiled.stacked(arrays, last)

    hear = [network.from_candidates.weight, 0.5 * network.from_totals.weight]
    hidden = [network.from_self.weight, network.message.weight, network.from_shares.weight]
    heads = [torch.cat([head.weight for head in network._heads()])]
    from_noise = network.from_noise if network.noisy else torch.zeros(network.channels)
    return compiled.Matrices(
        layer([network.bid.weight], network.bid.bias, 2),
        layer(hear, network.from_candidates.bias),
        layer(hidden, network.from_self.bias),
        layer([network.update.weight], network.update.bias),
        layer(heads, torch.cat([head.bias for head in network._heads()]), LOGIT_SCALE),
        from_noise.detach().float().numpy().copy(),
        network.bid.out_features,
    )

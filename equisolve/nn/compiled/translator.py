"""The layers after the first, as a `Program`.

Between activations everything is linear, so the hidden state stays a spectrum [row, channel]. It goes back
to the group's elements only to pass an activation, a few channels at a time, within the first-level cache.
These layers are float32, with one state in each vector lane. Where that is faster, the factors of their
products are rounded to 16-bit integers.
"""

from typing import cast

import numpy as np

from equisolve.kernels import TARGET
from equisolve.nn.compiled.embedding import Embedding
from equisolve.nn.compiled.program import ONE, Program
from equisolve.nn.compiled.spectrum import as_array, factorise, irreps_of
from equisolve.nn.layers import GroupLinear, Readout
from equisolve.nn.policy import VALUE_SCALE, PolicyNetwork, Residual

SCRATCH_BYTES = 16_000


class Translator:
    """Translates the layers into a `Program`. ``outputs`` lists the cells of the logits and the value."""

    def __init__(self, network: PolicyNetwork, embedding: Embedding) -> None:
        first, *layers = cast(list[GroupLinear], list(network.layers))
        blocks = cast(list[Residual], list(network.blocks))
        self.program, self._silu = Program(), first.activation == "silu"
        self._transform = factorise(first, network.get_buffer("group_table").numpy())
        self._order, shape = self._transform.rows.size, self._transform.cosets.shape
        columns = max(4, SCRATCH_BYTES // (self._order * 4 * TARGET.lanes) // 4 * 4)
        self._scratch = self.program.allocate(*shape, columns)  # [coset, character, channel]

        h = self._first(embedding, first.out_channels)
        for layer in layers:
            h = self._activate(self._linear(layer, h, self.program.allocate(self._order, layer.out_channels)))
        heads, biases = self._heads(network)
        terms, inner = [(heads, h)], self.program.allocate(*h.shape)
        for block in blocks:
            self._activate(self._linear(block.inner, h, inner))
            if self._silu and block is blocks[-1]:  # only the heads read this sum, so they absorb its layer
                terms.append((_through(heads, block.outer), inner))
                biases += heads[:, 0] @ as_array(block.outer.bias) * self._order**0.5
            else:
                self._linear(block.outer, inner, h, adding=True)
                if not self._silu:
                    self._activate(h)
        matrix = np.concatenate([*(part.reshape(len(part), -1) for part, _ in terms), biases[:, None]], 1)
        cells = np.concatenate([*(cells.ravel() for _, cells in terms), [ONE]])
        used = (np.abs(matrix).max(0) > 1e-12) | (cells == ONE)  # the moves do not contain every irrep
        self.outputs = self.program.allocate(len(matrix))
        self.program.multiply(matrix[:, used], cells[used, None], self.outputs[:, None])

    def _first(self, embedding: Embedding, channels: int) -> np.ndarray:
        """From the integer sums to the spectrum of the first activations."""
        cosets, span = self._transform.cosets, 2 * TARGET.lanes
        spectrum = self.program.allocate(self._order, channels)
        units, parts = (
            self.program.allocate(cosets.shape[1], span),
            self.program.allocate(*cosets.shape, span),
        )
        for first in range(0, channels, span):
            some, count = slice(first, first + span), min(span, channels - first)
            for coset, part in zip(cosets, parts, strict=True):
                for g, cells in zip(coset, units, strict=True):
                    start = g * len(embedding.scales) + first
                    self.program.unpack(start, embedding.scales[some], embedding.biases[some], cells)
                self.program.activate(units[:, :count], part[:, :count], mixed=False, silu=self._silu)
            self._to_spectrum(parts[..., :count], spectrum[:, some])
        return spectrum

    def _linear(
        self, layer: GroupLinear, h: np.ndarray, out: np.ndarray, *, adding: bool = False
    ) -> np.ndarray:
        for rows, matrix in irreps_of(layer):
            inputs, outputs = (cells[rows].reshape(len(rows), -1).T for cells in (h, out))
            matrix = matrix.reshape(len(outputs), len(inputs))
            if rows[0, 0] == 0:  # a constant lives in the trivial irrep alone
                matrix = np.column_stack([matrix, as_array(layer.bias) * self._order**0.5])
                inputs = np.vstack([inputs, [ONE]])
            self.program.multiply(matrix, inputs, outputs, adding=adding, paired=TARGET.pairs_products)
        return out

    def _activate(self, spectrum: np.ndarray) -> np.ndarray:
        """Apply the activation function to a spectrum in place, by transforming it back and forth."""
        _, rows, matrices = self._transform
        if self._order == 1:
            self.program.activate(spectrum, spectrum, mixed=False, silu=self._silu)
            return spectrum
        for first in range(0, spectrum.shape[1], self._scratch.shape[2]):
            some = spectrum[:, first : first + self._scratch.shape[2]]
            parts = self._scratch[..., : some.shape[1]]
            for character, matrix in enumerate(matrices):
                self.program.multiply(matrix.T, some[rows[character]], parts[:, character])
            for part in parts:
                self.program.activate(part, part, mixed=True, silu=self._silu)
            self._to_spectrum(parts, some)
        return spectrum

    def _to_spectrum(self, parts: np.ndarray, spectrum: np.ndarray) -> None:
        _, rows, matrices = self._transform
        for character, matrix in enumerate(matrices):
            self.program.multiply(matrix, parts[:, character], spectrum[rows[character]])

    def _heads(self, network: PolicyNetwork) -> tuple[np.ndarray, np.ndarray]:
        """The weights [output, row of the spectrum, channel], and the biases."""
        policy, value = _readout(network.policy, 1), _readout(network.value, VALUE_SCALE)
        weights, biases = (np.concatenate(parts) for parts in zip(policy, value, strict=True))
        return self._transform.matrix() @ weights, biases


def _readout(head: Readout, scale: float) -> tuple[np.ndarray, np.ndarray]:
    weights = as_array(head.weight)[head.index.numpy()]  # [output, g, channel]
    return scale * weights / weights.shape[1] ** 0.5, scale * as_array(head.bias)[head.orbits.numpy()]


def _through(heads: np.ndarray, layer: GroupLinear) -> np.ndarray:
    """Compose the heads with a linear layer, and return their weights on that layer's inputs."""
    weights = np.zeros_like(heads)
    for rows, matrix in irreps_of(layer):
        weights[:, rows] = np.tensordot(heads[:, rows], matrix, 2)
    return weights

"""Symmetry classes of states, and a 64-bit key for each.

Conjugating a state by a symmetry, holding the puzzle another way or inverting the state changes no distance.
Each of them permutes the *looks*: the ways that a piece can lie. So a sum over a state's pieces gives a hash
of every image at once. A 16-bit hash of a few pieces *ranks* the images, and the key is the least `Engine`
key among those that rank first. Without symmetry it is the engine's own key.
"""

import hashlib
from contextlib import suppress
from functools import cache, cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.engine import inverse_positions, look_numbers, piece_owners, upload
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.symmetry import Symmetry
from equisolve.errors import InputError
from equisolve.kernels import aligned
from equisolve.kernels.arguments import Hashing
from equisolve.kernels.threads import RowKernel

MAX_ORDER = 128  # of the symmetry group that is used, since a key's cost grows with it
MAX_LOOKS = 2**16
_MAX_ROTATIONS = 60  # ways to hold the puzzle that a beam multiplies by that group
_RANKED_BITS = 32  # rank by enough pieces to have this many arrangements, so that ties are rare
_VECTOR = 32  # the most 16-bit numbers in any processor's vector
_SHARED = 4096  # keys that are worth another thread
_CPU_TERMS, _GPU_TERMS = 2**21, 2**27  # pieces × images × states, whose keys torch makes at once
_TIES_EACH, _TIES_SPARE = 2, 4096


class Ties:
    """Lists the images that share the first rank with an earlier one, since they need keys too.

    To count them, the host would wait for a GPU. So unless it is ``exact``, it lists a fixed number for each
    state, and sets ``missed`` if that left any out. A state then has the key of one of its images, which may
    not be its class's.
    """

    def __init__(self, device: torch.device, *, exact: bool) -> None:
        self.exact, self.missed = exact, torch.zeros((), dtype=torch.bool, device=device)

    def listed(self, tied: Tensor) -> Tensor:
        """Return flat indices that include those at which ``tied`` [states, images] is true."""
        if self.exact:
            return tied.flatten().nonzero()[:, 0]
        room = min(tied.numel() - len(tied), _TIES_EACH * len(tied) + _TIES_SPARE)
        self.missed |= tied.sum() > room
        return tied.flatten().view(torch.uint8).topk(room, sorted=False).indices


class Classes:
    """A partition of a puzzle's states into symmetry classes, with one hash key for each class.

    Args:
        puzzle: The puzzle.
        images: The group that defines the classes, as permutations of the looks, of shape [element, look].
        inverts: Whether the group includes the inversion of states.
    """

    def __init__(self, puzzle: Puzzle, images: np.ndarray, *, inverts: bool = False) -> None:
        if images.shape[1] > MAX_LOOKS:
            raise InputError(
                f"the pieces of {puzzle.name} can lie in {images.shape[1]:,} ways; a beam takes {MAX_LOOKS:,}"
            )
        distinct = {row.tobytes(): row for row in images.astype(np.uint16)}
        self.puzzle, self.inverts, self.images = puzzle, inverts, np.array(list(distinct.values()))
        self.order, self._numbers = len(self.images), look_numbers(puzzle)
        ranked = _ranked_pieces(puzzle, self.images)
        self._pieces, self._ranked = np.argsort(~ranked, kind="stable"), int(ranked.sum())
        self._looks = puzzle.looks[self._pieces].clip(min=0)
        columns = np.minimum(np.arange(-(-self.order // _VECTOR) * _VECTOR), self.order - 1)
        self._ranks = aligned(len(columns) * len(self._numbers), np.int16).reshape(-1, len(columns))
        noise = hashlib.shake_128(b"equisolve ranks").digest(2 * len(self._numbers))
        self._ranks[:] = np.frombuffer(noise, "<i2")[self.images[columns].T]
        self._tensors, self._kernels = cache(self._on_device), dict[tuple[bytes, bool], RowKernel]()

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the group. On one puzzle, equal fingerprints mean equal keys."""
        return hashlib.sha256(b"".join(sorted(map(np.ndarray.tobytes, self.images)))).hexdigest()[:8]

    def keys(self, states: Tensor, ties: Ties | None = None) -> Tensor:
        """Return the class keys [...] of states [..., pieces], computed in torch on the states' device."""
        size, ties = self._at_once(states.device), ties or Ties(states.device, exact=True)
        # Allocated once: small results kept between the parts' large sums would fragment the heap.
        keys = states.new_empty(states.shape[:-1].numel(), dtype=torch.long)
        for part, target in zip(
            states.reshape(-1, states.shape[-1]).split(size), keys.split(size), strict=True
        ):
            target.copy_(self._keys(part, ties)[0])
        return keys.view(states.shape[:-1])

    def after_moves(
        self, states: np.ndarray, moves: np.ndarray, *, compiled: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each child's class key and the size of its stabiliser, both of shape [states, moves]."""
        if compiled:
            keys, copies = np.hsplit(self.kernel(moves, stabilisers=True)(states), 2)
            return keys, copies.astype(np.uint16)
        keys, copies = (np.empty((len(states), len(moves)), kind) for kind in (np.int64, np.uint16))
        cpu = torch.device("cpu")
        size, ties = max(1, self._at_once(cpu) // len(moves)), Ties(cpu, exact=True)
        for part in (slice(first, first + size) for first in range(0, len(states), size)):
            found = self._keys(torch.from_numpy(moves[:, states[part]]).transpose(0, 1).flatten(0, 1), ties)
            keys[part], copies[part] = (tensor.view(-1, len(moves)).numpy() for tensor in found)
        return keys, copies

    def kernel(self, moves: np.ndarray, *, stabilisers: bool = False) -> RowKernel:
        """Return the compiled form of `after_moves` for some moves."""
        if (key := (moves.tobytes(), stabilisers)) not in self._kernels:
            states, outputs = self.puzzle.goals[:0], np.empty((0, len(moves) * (1 + stabilisers)), np.int64)
            least = max(1, _SHARED // len(moves))
            self._kernels[key] = RowKernel(
                "keys.after_moves", states, outputs, lambda: (moves, self._hashing()), least
            )
        return self._kernels[key]

    def _hashing(self) -> Hashing:
        pieces, looks = self._pieces.astype(np.uint16), self._looks.astype(np.uint16)
        scratch = np.empty(len(pieces), np.uint16), np.empty(self._ranks.shape[1], np.int16)
        return Hashing(pieces, looks, self._ranked, self._ranks, self.images, self._numbers, *scratch)

    def _at_once(self, device: torch.device) -> int:
        terms = _CPU_TERMS if device.type == "cpu" else _GPU_TERMS
        return max(1, terms // (len(self._pieces) * self.order))

    def _on_device(self, device: torch.device) -> list[Tensor]:
        arrays = (self._pieces, self._looks, self._ranks[:, : self.order], self._numbers[self.images.T])
        with torch.inference_mode(False):
            return [upload(array, device) for array in arrays]

    def _keys(self, states: Tensor, ties: Ties) -> tuple[Tensor, Tensor]:
        """The key of each of the states [n, pieces], and the size of its stabiliser."""
        pieces, look_of, rank_terms, key_terms = self._tensors(states.device)
        looks = look_of.gather(1, states.T.index_select(0, pieces).long())  # [piece, n]
        ranked = looks[: self._ranked]
        terms = rank_terms.index_select(0, ranked.flatten()).view(*ranked.shape, self.order)
        ranks = terms.sum(0, dtype=terms.dtype)  # [n, image]; they wrap round, as the compiled ones do

        def keys_of(looks: Tensor, images: Tensor) -> Tensor:
            return key_terms.take(images.add(looks, alpha=self.order)).sum(0)

        least, images = ranks.min(1, keepdim=True)
        tied = (ranks == least).scatter_(1, images, False)
        places = ties.listed(tied)
        rows = places // self.order
        first, others = keys_of(looks, images[:, 0]), keys_of(looks[:, rows], places % self.order)
        others.masked_fill_(~tied.take(places), torch.iinfo(torch.long).max)
        keys = first.scatter_reduce(0, rows, others, "amin")
        return keys, (first == keys).long().index_add_(0, rows, (others == keys[rows]).long())


@lru_cache(maxsize=16)
def plain_classes(puzzle: Puzzle) -> Classes:
    """Return the classes without symmetry, in which each state is its own class."""
    return Classes(puzzle, np.arange(puzzle.looks.max() + 1)[None])


@lru_cache(maxsize=16)
def table_classes(puzzle: Puzzle) -> Classes:
    """Return the endgame table's classes, which join a state with its conjugates and their inverses.

    Whole-puzzle rotations are left out, because they would make each look-up too slow.
    """
    images, inverse = _conjugations(puzzle), _inversion(puzzle)
    if inverse is None:
        return Classes(puzzle, images)
    return Classes(puzzle, np.concatenate([images, images[:, inverse]]), inverts=True)


@lru_cache(maxsize=16)
def beam_classes(puzzle: Puzzle, *, symmetric: bool = True) -> Classes:
    """Return the classes by which a beam removes duplicates: whole-puzzle rotations and conjugates.

    A state and its inverse stay apart, because the network may score one better than the other.
    """
    symmetric &= len(puzzle.rotations) <= _MAX_ROTATIONS
    images = _conjugations(puzzle) if symmetric else plain_classes(puzzle).images
    pieces, positions = _examples(puzzle)
    held = puzzle.looks[pieces, puzzle.rotations[:, positions]]
    return Classes(puzzle, held[:, images].reshape(-1, images.shape[1]))


def _examples(puzzle: Puzzle) -> tuple[np.ndarray, ...]:
    """Return one (piece, position) that shows each look, as two arrays."""
    looks, first = np.unique(puzzle.looks, return_index=True)
    return np.unravel_index(first[looks >= 0], puzzle.looks.shape)


def _conjugations(puzzle: Puzzle) -> np.ndarray:
    return table_symmetry(puzzle)[1]


@lru_cache(maxsize=16)
def table_symmetry(puzzle: Puzzle) -> tuple[Symmetry | None, np.ndarray]:
    """Return the largest group whose conjugates share a class, if any, and its permutations of the looks."""
    for order in sorted((order for order in puzzle.symmetries if 1 < order <= MAX_ORDER), reverse=True):
        with suppress(InputError):  # a false symmetry must not stop a network that does not use it
            symmetry = Symmetry(puzzle, order)
            if np.isin(symmetry.moves.permutations[:, puzzle.listed], puzzle.listed).all():
                return symmetry, symmetry.encoding("pieces")[1].permutations
    return None, plain_classes(puzzle).images


def _inversion(puzzle: Puzzle) -> np.ndarray | None:
    """Return the permutation of the looks that inverts a state, or None if states have no inverse.

    If piece p is in the home position of q, then in the inverse state q is in the home position of p.
    """
    if puzzle.directed or not puzzle.invertible:
        return None
    pieces, positions = _examples(puzzle)
    covered, others = puzzle.placements[pieces, positions], piece_owners(puzzle)[positions]
    if any(set(places) != set(puzzle.pieces[q]) for places, q in zip(covered.tolist(), others, strict=True)):
        return None  # the pieces are only a part of what moves
    inverse = puzzle.looks[others, inverse_positions(puzzle)[pieces, positions]]
    return inverse if inverse.min() >= 0 else None


def _ranked_pieces(puzzle: Puzzle, images: np.ndarray) -> np.ndarray:
    """Choose the pieces whose hash ranks a state's images, as a mask of shape [pieces].

    The group must map the set to itself. Pieces that carry the most information are taken first.
    """
    pieces, positions = np.nonzero(puzzle.looks >= 0)
    looks = puzzle.looks[pieces, positions]
    family, before = np.arange(len(puzzle.pieces)), np.zeros(0, int)
    while not np.array_equal(family, before):  # pieces are one family if any of their looks share an orbit
        before, least = family.copy(), np.full(images.shape[1], len(family))
        np.minimum.at(least, looks, family[pieces])
        np.minimum.at(family, pieces, least[images].min(0)[looks])
    members = [family == name for name in np.unique(family)]
    bits = [np.log2(len(np.unique(looks[chosen[pieces]])) / chosen.sum()) for chosen in members]
    ranked, total = np.zeros(len(family), bool), 0.0
    for i in sorted(range(len(members)), key=lambda i: (-round(bits[i]), members[i].sum())):
        if total < _RANKED_BITS and len(images) > 1:
            ranked, total = ranked | members[i], total + bits[i] * members[i].sum()
    return ranked

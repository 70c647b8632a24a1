"""A stage that searches in a variant's moves, each of which is a word of the stage's own.

The stage's network knows only its own moves. It rates a word by the mean of the moves in it,
and the next step's value corrects that guess.
"""

from functools import cached_property
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley import Prediction, Puzzle, as_predictor
from equisolve.cayley.predictors import CheckedPredictor
from equisolve.puzzles.stages.coset_puzzle import Words
from equisolve.puzzles.variants.spelling import Spelling, Twist
from equisolve.symmetry.orbits import order_of

_SHARPNESS = 1.5  # of the mean logit, which is flatter than those in it


class CompoundPuzzle(Puzzle):
    """A puzzle with the same states, whose moves are words of its old ones.

    Attributes:
        words: The old moves in each move.
        costs: What each move costs.
    """

    def __init__(self, base: Puzzle, costs: dict[tuple[int, ...], int]) -> None:
        effects: dict[bytes, tuple[int, ...]] = {base.no_move.tobytes(): ()}
        for word in sorted(costs, key=lambda word: (costs[word], len(word))):
            effects.setdefault(base.play(base.no_move[0], word).tobytes(), word)
        self._base, self.words = base, sorted(effects.values(), key=lambda word: (len(word), word))[1:]
        self.costs = np.array([costs[word] for word in self.words])
        names = ("·".join(base.move_names[move] for move in word) for word in self.words)
        super().__init__(
            f"{base.name} in other moves",
            {name: base.play(base.no_move[0], word) for name, word in zip(names, self.words, strict=True)},
            pieces=base.pieces,
            colours=base.colours.tolist(),
            goals=list(base.permutation(base.goals[1:])),
        )
        self.derives_symmetry = base.derives_symmetry
        for order, action in base.symmetries.items():
            if all(map(self.is_symmetry, action.permutations)):
                self.symmetries[order] = action

    @cached_property
    def invertible(self) -> bool:
        return self._base.invertible

    def permutation(self, states: np.ndarray) -> np.ndarray:
        return self._base.permutation(states)

    def predictor(self, base: CheckedPredictor) -> CheckedPredictor:
        """Return a predictor of these moves, from one of the old ones."""
        shares = torch.zeros(len(self._base.moves), len(self.words), device=base.device)
        for number, word in enumerate(self.words):
            for move in set(word):
                is_half_turn = 2 * word.count(move) == order_of(self._base.moves[move])  # either way will do
                ways = {move, int(self._base.inverse_moves[move])} if is_half_turn else {move}
                shares[list(ways), number] += _SHARPNESS / len(ways) / len(set(word))

        def rated(states: Tensor) -> Prediction:
            logits, values = base(states)
            if logits is None or logits.shape[1] == 1:
                return Prediction(logits, values)
            return Prediction(logits @ shares, values)

        vars(rated)["device"] = base.device
        return as_predictor(rated, "auto" if base.compiles else "torch")


def compound_puzzle(stage: Puzzle, words: Words, spelling: Spelling) -> CompoundPuzzle | None:
    """Return a stage with the moves that are cheapest to spell, or None unless each of its own is a twist.

    Args:
        stage: The stage.
        words: The whole puzzle's moves in each of the stage's.
        spelling: Spells those in the variant's.
    """
    by_axis: dict[int, dict[int, np.ndarray]] = {}
    for move, name in enumerate(stage.move_names):
        axis, *others = set(spelling.axes.of_move[list(words[name])].tolist())
        if others:
            return None
        by_axis.setdefault(axis, {})[move] = np.sum([spelling.own[part] for part in words[name]], axis=0)
    costs: dict[tuple[int, ...], int] = {}
    for axis, moves in by_axis.items():
        costs |= _cheapest_words(moves, spelling.costs[axis])
    return CompoundPuzzle(stage, costs)


def _cheapest_words(moves: dict[int, np.ndarray], costs: np.ndarray) -> dict[tuple[int, ...], int]:
    """Some moves about one axis, and those of their words that cost less than any which make them up.

    Twists that differ by a rotation cost the same, and only the shortest words for them are kept.
    """
    order, layers = len(costs), range(costs.ndim)
    prices = np.min([np.roll(costs, amount, layers) for amount in range(order)], axis=0).round().clip(1)
    words: dict[Twist, tuple[int, ...]] = {(0,) * costs.ndim: ()}
    queue = list(words)
    for twist in queue:
        for move, step in moves.items():
            if (further := tuple(((twist + step) % order).tolist())) not in words:
                words[further] = (*words[twist], move)
                queue.append(further)

    def is_shortest(twist: Twist) -> bool:
        rotated = (tuple((part + amount) % order for part in twist) for amount in range(order))
        return len(words[twist]) == min(len(words[other]) for other in rotated if other in words)

    known, chosen = np.full(costs.shape, np.inf), dict[Twist, int]()
    known.flat[0] = 0
    by_price = sorted(filter(is_shortest, queue[1:]), key=prices.__getitem__)
    for price, alike in groupby(by_price, prices.__getitem__):
        chosen |= {twist: int(price) for twist in alike if price < known[twist]}
        for twist, cost in list(chosen.items()) * (order - 1):
            known = np.minimum(known, np.roll(known, twist, layers) + cost)
    chosen |= {twist: int(prices[twist]) for twist in queue if len(words[twist]) == 1}
    return {words[twist]: cost for twist, cost in chosen.items()}

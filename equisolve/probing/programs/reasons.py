"""One move in the terms of a look-ahead program: the pairs that it keeps, and those that it joins."""

from dataclasses import dataclass

import numpy as np
import torch

from equisolve.probing.anatomy import anatomy_of
from equisolve.probing.programs.lookahead import Program

SHOWN = 4  # moves of a sequence


@dataclass(frozen=True)
class Reason:
    """A program's account of one move. A pair is named by the slots that hold it before the move.

    Attributes:
        sequence: Up to four moves of the program's best sequence that starts with this move.
        preferred: The move that the program would play.
        kept: The joined pairs that the move keeps.
        parted: Those that it parts.
        joins: The other pairs that the sequence joins, each with the number of moves from which it stays so.
    """

    sequence: list[str]
    preferred: str
    kept: list[tuple[str, str]]
    parted: list[tuple[str, str]]
    joins: list[tuple[str, str, int]]


def reason_for(program: Program, state: np.ndarray, move: int) -> Reason:
    puzzle = program.look_ahead.puzzle
    anatomy, states, sequence = anatomy_of(puzzle), [state], []
    for played in program.best_sequence(state, move)[:SHOWN]:
        states.append(puzzle.moves[played][states[-1]])
        sequence.append(puzzle.move_names[played])
        if puzzle.is_solved(states[-1]):
            break
    looks = anatomy.looks(np.array(states))
    joined = np.triu(anatomy.bonded[looks[:, :, None], looks[:, None]], 1)  # [states, piece, piece]
    lasting = joined[::-1].cumprod(0).sum(0)
    names = [anatomy.names[slot] for slot in anatomy.slot_at[state]]
    joins = [
        (names[a], names[b], len(states) - int(lasting[a, b])) for a, b in np.argwhere(joined[-1] > joined[0])
    ]
    return Reason(
        sequence,
        puzzle.move_names[int(program(torch.tensor(state[None])).argmax())],
        kept=[(names[a], names[b]) for a, b in np.argwhere(joined[0] & joined[1])],
        parted=[(names[a], names[b]) for a, b in np.argwhere(joined[0] & ~joined[1])],
        joins=sorted(joins, key=lambda pair: pair[2]),
    )

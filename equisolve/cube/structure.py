"""What a human solver sees in a state: pieces at home, joined pairs, blocks and oriented edges.

Every function takes states [..., 20]. A slot has the number and name of the piece that is at home there.
"""

from collections.abc import Callable, Mapping

import numpy as np

from equisolve.cube.geometry import EDGES, NORMALS, PIECES, SOLVED, facelet_permutation

NAMES = tuple("".join(SOLVED[facelet] for facelet in piece) for piece in PIECES)
_HOMES = np.array([piece[0] for piece in PIECES])
_SLOT = np.array([next((i for i, piece in enumerate(PIECES) if at in piece), -1) for at in range(54)])
_AXIS = np.array([np.abs(NORMALS[face]).argmax() for face in SOLVED])

PAIRS = np.array([(c, e) for c in range(8) for e in range(8, 20) if set(NAMES[e]) < set(NAMES[c])])
"""The 24 corners and edges that touch when the cube is solved, three for each corner in turn."""
# For each pair and each of the edge's two colours: the corner's sticker and the edge's.
_MATCHING = np.array(
    [[(PIECES[c][NAMES[c].index(SOLVED[at])], at) for at in PIECES[e]] for c, e in PAIRS.tolist()]
)
_FACE = np.arange(54) // 9


def slots(states: np.ndarray) -> np.ndarray:
    """Return the index of the slot that each piece is in, with shape [..., 20]."""
    return _SLOT[states]


def at_home(states: np.ndarray) -> np.ndarray:
    """Return whether each piece of states [..., 20] is in its own slot, and correctly oriented.

    Returns:
        Booleans of shape [..., 20], for the 8 corners and then the 12 edges.

    Example:
        >>> from equisolve.cube import parse_cube
        >>> int(at_home(parse_cube("R")).sum())
        12
    """
    return np.asarray(states == _HOMES)


def joined_pairs(states: np.ndarray) -> np.ndarray:
    """Return which corner–edge pairs are joined in states [..., 20], anywhere on the cube.

    There are 24 pairs of a corner and an edge that touch on the solved cube. A pair is joined when its pieces
    touch with both colours matching.

    Returns:
        Booleans of shape [..., 24], with three pairs for each corner in turn.

    Example:
        >>> from equisolve.cube import parse_cube
        >>> int(joined_pairs(parse_cube("R")).sum())
        20
    """
    faces = _FACE[facelet_permutation(states)][..., _MATCHING]
    return np.asarray((faces[..., 0] == faces[..., 1]).all(-1))


def blocks(states: np.ndarray) -> np.ndarray:
    """Return which 2×2×2 blocks are solved in states [..., 20]. A block is a corner with its three edges.

    Returns:
        Booleans of shape [..., 8], one for each corner.

    Example:
        >>> from equisolve.cube import parse_cube
        >>> int(blocks(parse_cube("R")).sum())
        4
    """
    home = at_home(states)
    return home[..., :8] & home[..., PAIRS[:, 1].reshape(8, 3)].all(-1)


def oriented_edges(states: np.ndarray) -> np.ndarray:
    """Return which edges of states [..., 20] are oriented with respect to each axis.

    An edge is oriented for an axis if it can be solved without quarter turns of that axis's two faces.

    Returns:
        Booleans of shape [..., 3, 12], for the axes R–L, U–D and F–B.

    Example:
        >>> from equisolve.cube import parse_cube
        >>> oriented_edges(parse_cube("F")).sum(-1).tolist()
        [12, 12, 8]
    """
    views = []
    for axis in range(3):
        # An edge's reference side is the one facing along the next axis, or else along this one.
        rank = np.array([1, 2, 0])[(_AXIS - axis) % 3]
        reference = np.isin(np.arange(54), [max(edge, key=lambda at: rank[at]) for edge in EDGES])
        views.append(reference[states[..., 8:]] == reference[[edge[0] for edge in EDGES]])
    return np.stack(views, -2)


def in_domino_group(states: np.ndarray) -> np.ndarray:
    """Return, for each axis, whether half turns and quarter turns about that axis can solve the state.

    The result has shape [..., 3]. Kociemba's subgroup is the one for the U–D axis.
    """
    facing = _AXIS[facelet_permutation(states)]
    kept = np.stack([(facing[..., np.equal(_AXIS, axis)] == axis).all(-1) for axis in range(3)], -1)
    return kept & oriented_edges(states)[..., [1, 2, 0], :].all(-1)


QUANTITIES: Mapping[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "solved pieces": lambda states, _: at_home(states).sum(1),
    "oriented edges": lambda states, _: oriented_edges(states)[:, 2].sum(1),
    "joined pairs": lambda states, _: joined_pairs(states).sum(1),
    "2×2×2 blocks": lambda states, _: blocks(states).sum(1),
}

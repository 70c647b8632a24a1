"""The 3×3×3 Rubik's cube: reading it, solving it and drawing it.

Start with `solve` for one cube, or `Solver` for many. A cube has three representations:

- A scramble is a sequence of moves in standard notation, such as ``"R U R' U'"``.
- Facelets are the 54 sticker colours, face by face in the order U, R, F, D, L, B.
- A state is a uint8 array of shape [20], with the position of each of the 8 corners and 12 edges.

`parse_cube` converts either kind of text to a state, and `to_facelets` converts a state to facelets. Lengths
are counted in the quarter-turn metric ("qtm"), where a half turn is two moves, or in the half-turn metric
("htm"), where it is one.
"""

from equisolve.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)

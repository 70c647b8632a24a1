"""The width of a beam's next step. Python and the compiled beam both run this code.

In a *sharing* pass, what is left of the budget is divided among all remaining steps. The first steps take
less than their share, because a shortest path has few rivals there, and is lost mostly in the middle. Any
other pass is expected to finish early, and keeps enough for only two more steps. A step is taken to cost
an overhead, plus a fixed amount for each state.
"""

import math
from typing import NamedTuple

import numpy as np

LAST_SHARE = 0.6  # the relative width of the last evaluated step
GROWTH = 2.5  # the factor by which a sharing pass may widen in one step
FREE_SHARE = 0.1  # of its full width, up to which it widens freely
GRAIN = 32  # states that fill a vector on each of two cores, and so take as long as any fewer
_LEAST_AHEAD = 4  # steps that must remain to spend what slow growth saves

BEGAN, LATEST, CHEAPEST, STATES, PREDICTING, DROPPED = TALLY = range(6)
"""A pass's tally: its first and latest readings, its cheapest step, the states evaluated, the seconds that
this took, and whether a child was dropped."""


class Schedule(NamedTuple):
    """What one pass may spend. A *reading* is a value of `time.perf_counter`, or a count of nodes."""

    width: int  # the largest
    steps: int
    deadline: float = math.inf  # the reading at which it gives up
    paced: int = 0  # whether it narrows so as to finish by then, and
    sharing: int = 0  # also widens so as to spend all until then
    timed: int = 1
    overhead: float = 0.0
    look_from: int = 0  # the first step at which a solution is expected, and so the table is asked
    taper_start: float = math.inf  # between these readings the width falls to the least
    taper_end: float = math.inf
    least: int = 0


def next_width(
    schedule: Schedule, tally: np.ndarray, moves: int, step: int, count: int, seconds: float, reading: float
) -> int:
    """Return the next width or 0, after a step that evaluated ``count`` states in so many seconds."""
    tally[CHEAPEST], tally[LATEST] = min(tally[CHEAPEST], reading - tally[LATEST]), reading
    tally[STATES] += count
    tally[PREDICTING] += seconds
    width, coming, left = float(schedule.width), schedule.steps - step - 1, schedule.deadline - reading
    if schedule.paced:
        spent = max(reading - tally[BEGAN], 1e-9)
        cost = max(spent - schedule.overhead * (step + 1), spent / 5) / max(1.0, tally[STATES])
        ahead = coming if schedule.sharing else min(coming, 2)
        shares = ahead - 1 + LAST_SHARE if schedule.sharing and ahead else float(ahead)
        # The last states are chosen and looked up, but never evaluated. No later step can make up for
        # a delay there, so their share of a step counts twice.
        unevaluated = 2 * max(0.1, 1 - tally[PREDICTING] / spent) * schedule.timed
        affordable = (
            (left - ahead * schedule.overhead) / cost * min(1.0, shares) / (shares + unevaluated + 1e-9)
        )
        if not coming:  # all the work so far is for this step, so it may be a little late
            affordable = (left + 0.015 * spent) / cost / unevaluated if schedule.timed else count * moves
        fills = math.log(max(1.0, affordable / max(1, count))) < coming * math.log(moves)
        if schedule.sharing and coming >= _LEAST_AHEAD and fills:
            affordable = min(affordable, max(FREE_SHARE * affordable, GROWTH * count))
        if schedule.timed and GRAIN < affordable < width:
            affordable = int(affordable) // GRAIN * GRAIN
        width = max(0.0, min(affordable, width))
    elif left <= 0:
        width = 0.0
    elif reading > schedule.taper_start:
        late = (schedule.taper_end - reading) / (schedule.taper_end - schedule.taper_start)
        width = min(width, max(float(schedule.least), late * width))
    tally[DROPPED] += int(width) < count * moves
    return int(width)

"""Find where a tracer stepped over a puncture or wrote one twice, as after a restart.

One such break would make a perfect surface look chaotic and spoil its rotation number.
"""

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.geometry.flattening import Flattened
from fluxmark.science.orbits.kernels import kernel

MOST_BREAKS = 3
COMPARED = 2  # points on each side, in order round the curve
# A break is a step this many times further from its neighbours' steps than any ordinary one.
STANDS_OUT = 4.0
# A missed puncture doubles a step and a repeated one cancels it; the rarer branch of a separatrix
# changes it by less than this share.
LEAST_CHANGE = 0.4
LEAST_ODD = 0.01  # turns


def unbroken_stretch(flat: Flattened) -> slice:
    """The longest stretch of the orbit without a break."""
    return slice(*_longest_stretch(flat.turns, flat.order))


def part_of(flat: Flattened, stretch: slice) -> Flattened:
    ring, turns, rise, offset = (values[stretch] for values in flat[:4])
    return flat._replace(ring=ring, turns=turns, rise=rise, offset=offset, order=turns.argsort())


@kernel
def _longest_stretch(turns: Floats, order: Ints) -> tuple[int, int]:
    count = len(turns)
    oddness, sizes = np.zeros(count), np.zeros(count)
    for place in range(count):
        point = order[place]
        if point == count - 1:
            continue
        oddness[point] = 1.0
        for shift in range(-COMPARED, COMPARED + 1):
            other = order[(place + shift) % count]
            if shift != 0 and other != count - 1:
                step = turns[other + 1] - turns[other]
                apart = turns[point + 1] - turns[point] - step
                odd = abs(apart - np.floor(apart + 0.5))
                if odd < oddness[point]:
                    oddness[point], sizes[point] = odd, abs(step - np.floor(step + 0.5))

    ordinary = 1.0  # lowered in turn to the oddest step that is not one of the few breaks
    for _ in range(MOST_BREAKS + 1):
        below = 0.0
        for odd in oddness:
            if below < odd < ordinary:
                below = odd
        ordinary = below
    start = best_start = best_stop = 0
    for point in range(count):
        broken = oddness[point] > max(STANDS_OUT * ordinary, LEAST_CHANGE * sizes[point], LEAST_ODD)
        if broken or point == count - 1:
            if point + 1 - start > best_stop - best_start:
                best_start, best_stop = start, point + 1
            start = point + 1
    return best_start, best_stop

"""Tell whether points are in tracing order, which every feature of the dynamics relies on."""

import math
from typing import Literal

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.features.neighbours import Neighbours
from fluxmark.science.orbits.geometry.flattening import Flattened
from fluxmark.science.orbits.kernels import SMALLEST, kernel

# A map keeps neighbours together for one puncture, even in chaos. In a shuffled orbit they land
# as far apart as any two points; this share of that is the dividing line.
SHUFFLED = 0.8
BLOCKS = 10
# A sort key varies this little within a tenth of the orbit, as a share of its whole variance.
SORTED = 0.12
# A slow line also sweeps once across the plot, but smoothly: it changes step by less than this.
SMOOTH = 0.1
# Sorted about another centre, an angle steps back by up to this share of a turn.
BACKLASH = 0.12


def find_order(
    points: Floats, theta: Floats, flat: Flattened, neighbours: Neighbours
) -> Literal["traced", "sorted", "shuffled"]:
    spread, unevenness = _spread_and_unevenness(flat.ring)
    if _is_sorted(points, theta, flat.turns, unevenness <= SMOOTH):
        return "sorted"
    return "shuffled" if neighbours.separations[0][0] > SHUFFLED * spread else "traced"


@kernel
def _spread_and_unevenness(ring: Floats) -> tuple[float, float]:
    """About the mean distance between two points, and the change of step over the step."""
    count = len(ring)
    sum_x = sum_y = squares = changes = 0.0
    steps = SMALLEST
    for i in range(count):
        x, y = ring[i, 0], ring[i, 1]
        sum_x, sum_y, squares = sum_x + x, sum_y + y, squares + x * x + y * y
        if i >= 2:
            dx, dy = x - ring[i - 1, 0], y - ring[i - 1, 1]
            steps += abs(dx) + abs(dy)
            changes += abs(dx - ring[i - 1, 0] + ring[i - 2, 0])
            changes += abs(dy - ring[i - 1, 1] + ring[i - 2, 1])
    variance = squares / count - (sum_x / count) ** 2 - (sum_y / count) ** 2
    return math.sqrt(max(variance, SMALLEST**2)), changes / steps


@kernel
def _is_sorted(points: Floats, theta: Floats, turns: Floats, is_smooth: bool) -> bool:
    """Whether either coordinate or either angle sweeps once through its range, up or down.

    A slow line may do that smoothly too, but it does not stop just as it closes the turn.
    """
    count = len(points)
    key = np.empty(count)
    for sign in (1.0, -1.0):
        for coordinate in range(3):
            for i in range(count):
                value = (
                    points[i, coordinate] - points[0, coordinate] if coordinate < 2 else theta[i]
                )
                key[i] = sign * value
            if not is_smooth and _sweeps_up(key):
                return True
        for angle, turn in ((theta, math.tau), (turns, 1.0)):
            key[0] = longest = 0.0
            for i in range(1, count):
                step = sign * (angle[i] - angle[i - 1]) / turn
                key[i] = key[i - 1] + step - math.floor(step + BACKLASH)
                longest = max(longest, key[i] - key[i - 1])
            closes = 0 <= 1 - key[-1] < 2 * longest
            if (closes or not is_smooth) and key[-1] < 1 + 2 * BACKLASH and _sweeps_up(key):
                return True
    return False


@kernel
def _sweeps_up(key: Floats) -> bool:
    falls = 0
    for i in range(1, len(key)):
        falls += key[i] < key[i - 1]
    if not falls:
        return bool(key[-1] > key[0])
    within = means = squared_means = 0.0
    previous = -1e300
    for block in range(BLOCKS):
        start, stop = block * len(key) // BLOCKS, (block + 1) * len(key) // BLOCKS
        mean = square = 0.0
        for i in range(start, stop):
            mean, square = mean + key[i] / (stop - start), square + key[i] ** 2 / (stop - start)
        if mean < previous:
            return False
        within += square - mean * mean
        means, squared_means, previous = means + mean, squared_means + mean * mean, mean
    return within < SORTED * (within + squared_means - means**2 / BLOCKS)

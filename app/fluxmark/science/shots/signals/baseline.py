"""Where a signal rests before and after the plasma, although its amplifier may drift."""

from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.signals.resampling import quantiles, scatter

SHORTEST_REST = 4  # values
STRAIGHT = 0.025  # of the signal's range, within which a rest keeps to its line
FITTED_SHARE = 0.7  # of a rest: its last part may already belong to the ramp


@dataclass(frozen=True)
class Rest:
    """The straight part with which a series begins."""

    length: int
    level: float  # at its inner end
    slope: float  # for each value, going inwards


def opening_rest(values: Floats) -> Rest | None:
    """Reverse the values for the closing one. None if they have no straight start."""
    if len(values) < 3 * SHORTEST_REST:
        return None
    low, high = quantiles(values, 0.0, 0.99)
    tolerance = max(STRAIGHT * (high - low), 5 * scatter(values))
    places = np.arange(len(values), dtype=float)
    # The least-squares line through the first n values, for every n.
    means = np.cumsum(values) / (places + 1)
    moments = np.cumsum(values * places) / (places + 1) - means * places / 2
    slopes = 12 * moments / np.maximum(places * (places + 2), 1)
    fitted = np.maximum((FITTED_SHARE * places).astype(np.intp), SHORTEST_REST - 1)
    line = means[fitted] + slopes[fitted] * (places - fitted / 2)
    length = int(np.argmax(np.append(np.abs(values - line) > tolerance, True)))
    if length < SHORTEST_REST:
        return None
    return Rest(length, float(line[length - 1]), float(slopes[fitted[length - 1]]))


def drifting_zero(length: int, head: Rest | None, tail: Rest | None) -> Floats:
    """Along each rest, and straight from one to the other."""
    knots = [(0, head.level - head.slope * head.length), (head.length, head.level)] if head else []
    if tail:
        knots = [
            *(knots or [(0, 0.0)]),
            (length - tail.length, tail.level),
            (length, tail.level - tail.slope * tail.length),
        ]
    places, levels = zip(*sorted(knots or [(0, 0.0)]), strict=True)
    return np.interp(np.arange(length), places, levels)

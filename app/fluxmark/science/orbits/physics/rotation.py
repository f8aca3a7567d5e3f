"""The rotation number of an orbit, and how well a steady rotation describes it."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.flattening import Flattened
from fluxmark.science.orbits.geometry.splines import evaluate_periodic, fit_periodic, knot_limit
from fluxmark.science.orbits.kernels import SMALLEST, decades, kernel

STEP_BINS = 32
PIECES = 6  # of the orbit, each with a rotation number of its own


class Rotation(NamedTuple):
    winding: Floats  # turns made since the first puncture
    number: float  # turns per puncture, anticlockwise
    disagreement: float  # between the two halves
    wandering: float  # the range over the pieces


def find_rotation(turns: Floats) -> Rotation:
    winding = _unwrap(turns)
    return Rotation(winding, *_rotation_numbers(winding))


def rotation_features(
    flat: Flattened, rotation: Rotation, period: int, noise: float
) -> dict[str, float]:
    """`noise` is in ring radii, and `period` is that of the nearest resonance."""
    misfit_size, misfit_memory, thickness, rise_memory, creep = _misfits(
        rotation.winding, rotation.number, flat.rise, period, knot_limit(len(flat.rise))
    )
    return {
        "rotation_disagreement": decades(rotation.disagreement * len(flat.turns)),
        "rotation_wandering": decades(rotation.wandering),
        "phase_misfit": decades(misfit_size),
        "misfit_over_noise": decades(misfit_size * math.tau, noise),
        "misfit_over_thickness": decades(misfit_size * math.tau, thickness),
        "misfit_memory": misfit_memory,
        "thickness_over_noise": decades(thickness, noise),
        "radial_memory": rise_memory,
        "creep": creep,
    }


@kernel
def _unwrap(turns: Floats) -> Floats:
    """Add up the steps, cutting the circle of their sizes where none falls."""
    members = np.zeros(STEP_BINS, np.int64)
    for i in range(1, len(turns)):
        members[math.floor((turns[i] - turns[i - 1]) * STEP_BINS) % STEP_BINS] += 1
    cut, least = 0.0, 1e300
    for candidate in range(STEP_BINS):
        crowding = 0.0
        for other in range(STEP_BINS):
            apart = min(abs(candidate - other), STEP_BINS - abs(candidate - other))
            crowding += members[other] / (1.0 + apart) ** 4
        if crowding < least:
            cut, least = (candidate + 0.5) / STEP_BINS, crowding
    winding = np.empty(len(turns))
    winding[0] = whole_turns = 0.0
    for i in range(1, len(turns)):
        whole_turns -= math.floor(turns[i] - turns[i - 1] - cut) + 1
        winding[i] = turns[i] - turns[0] + whole_turns
    return winding


@kernel
def _rotation_numbers(winding: Floats) -> tuple[float, float, float]:
    count = len(winding)
    lowest, highest = 1e300, -1e300
    for piece in range(PIECES):
        number = _birkhoff_average(winding[piece * count // PIECES : (piece + 1) * count // PIECES])
        lowest, highest = min(lowest, number), max(highest, number)
    halves = _birkhoff_average(winding[: count // 2]) - _birkhoff_average(winding[count // 2 :])
    return _birkhoff_average(winding), abs(halves), highest - lowest


@kernel
def _birkhoff_average(winding: Floats) -> float:
    """The mean step under the weight exp(−1 / (t (1 − t))), for t from 0 to 1.

    On a regular orbit this converges faster than any power of the length.
    """
    total = weights = 0.0
    for i in range(1, len(winding)):
        t = i / len(winding)
        weight = math.exp(-1 / (t * (1 - t)))
        total, weights = total + weight * (winding[i] - winding[i - 1]), weights + weight
    return total / weights


@kernel
def _misfits(
    winding: Floats, number: float, rise: Floats, lag: int, most_knots: int
) -> tuple[float, ...]:
    """The size and memory of what a steady rotation leaves unexplained: along, then across.

    Last comes the trend across.
    """
    phases, leads = np.empty(len(winding)), np.empty(len(winding))
    for i in range(len(winding)):
        phases[i], leads[i] = i * number, winding[i] - i * number
    # On a surface, how far a point is ahead of the steady phase depends on that phase alone.
    expected, _ = evaluate_periodic(fit_periodic(phases, leads, most_knots), phases)
    for i in range(len(winding)):
        leads[i] -= expected[i]
    return (*_size_and_memory(leads, lag), *_size_and_memory(rise, lag), abs(trend(rise)))


@kernel
def trend(series: Floats) -> float:
    """The correlation with time, of a series whose mean is 0."""
    squares, products = len(series) * SMALLEST**2, 0.0
    for i, value in enumerate(series):
        squares, products = squares + value * value, products + value * (i / len(series) - 0.5)
    return products / math.sqrt(squares * len(series) / 12)


@kernel
def _size_and_memory(series: Floats, lag: int) -> tuple[float, float]:
    """The root mean square, and the correlation with itself `lag` steps on."""
    squares, products = len(series) * SMALLEST**2, 0.0
    for value in series:
        squares += value * value
    for i in range(lag, len(series)):
        products += series[i] * series[i - lag]
    return math.sqrt(squares / len(series)), products / (len(series) - lag) * len(series) / squares

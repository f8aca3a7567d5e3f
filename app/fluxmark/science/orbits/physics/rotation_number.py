"""The rotation number that is reported, with a bound on its error."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.physics.fourier import harmonics, least_squares
from fluxmark.science.orbits.physics.resonance import Resonance
from fluxmark.science.orbits.physics.rotation import Rotation

# In turns per puncture.
LEAST_ERROR = 1e-8  # no tracer does better
CONVERGED, LARGEST_ERROR = 1e-6, 5e-3
MOST_HARMONICS, POINTS_PER_HARMONIC = 12, 6
MOST_POINTS = 2000  # of a fit
# A rotation that drifts steadily leaves a parabola, whose height is a quarter of the error at the
# start times the length.
PER_STRAYING = 4.0
# In island spacings.
TRAPPED_SWING, CROSSING_BACKTRACK = 1.2, 0.5
NEAR_RESONANCE = 0.25  # per return
TURNED_BACK, CLEAR_OF_NOISE = 0.5, 10.0  # of the swing; standard deviations


class RotationNumber(NamedTuple):
    value: float  # anticlockwise turns per puncture, from -0.5 to 0.5
    error: float  # 0 for a line that swings in an island, and so has the chain's fraction


def in_chain(resonance: Resonance, rotation: Rotation) -> bool:
    """Whether the orbit stays within one island of the resonance, or crosses it."""
    near = abs(resonance.period * rotation.number - resonance.turns) < NEAR_RESONANCE
    return resonance.swing < TRAPPED_SWING or (near and resonance.backtrack > CROSSING_BACKTRACK)


def rotation_number(
    rotation: Rotation, resonance: Resonance, noise: float
) -> RotationNumber | None:
    """`noise` is in ring radii. None if the rotation is too unsteady to have a number."""
    turns, period, _, swing, backtrack = resonance
    fraction, count = turns / period, len(rotation.winding)
    phase_noise = noise / math.tau * math.sqrt(period)
    if swing < 1 and backtrack > max(TURNED_BACK * swing, CLEAR_OF_NOISE * phase_noise):
        return RotationNumber(math.remainder(fraction, 1.0), 0.0)

    # The halves of a trace can agree by chance, but then its shorter pieces do not.
    value, error = rotation.number, 2 * rotation.disagreement + rotation.wandering / 4
    if error > CONVERGED:
        value, error = min(
            (value, error), _fitted(rotation.winding[:MOST_POINTS]), key=lambda each: each[1]
        )
    if in_chain(resonance, rotation):
        # Until it has passed an island, the line may yet speed up or turn back.
        error = max(error + abs(value - fraction), 0.5 * min(swing, 1) ** 0.25 / (period * count))
    if error > LARGEST_ERROR:
        return None
    return RotationNumber(math.remainder(value, 1.0), max(error, LEAST_ERROR))


def _fitted(winding: Floats) -> tuple[float, float]:
    """On a surface, the angle leads a steady rotation by a periodic function of itself."""
    count = len(winding)
    periodic = harmonics(winding, min(MOST_HARMONICS, count // POINTS_PER_HARMONIC))
    time = np.arange(count) / count - 0.5
    # Whatever part of the time the harmonics can mimic says nothing about the rate.
    free_time, free_winding = least_squares(periodic, np.column_stack([time, winding]))[1].T
    share = free_time @ free_time / (time @ time)
    rate = free_time @ free_winding / (free_time @ free_time + 1e-300)
    straying = np.ptp(free_winding - rate * free_time) * count / (count - periodic.shape[1])
    if share < 0.1:
        return 0.0, math.inf
    return float(rate / count), float(PER_STRAYING * straying / (count * share))

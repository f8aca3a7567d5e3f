"""Tell a tracer's drift from chaos.

A line that only drifts is at each moment on a good surface. Its points are then a Fourier series in
a smoothly changing angle, with slowly changing coefficients. A chaotic line fits no such series.
"""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.straightening import GOLDEN
from fluxmark.science.orbits.kernels import SMALLEST, decades, kernel
from fluxmark.science.orbits.physics.fourier import Fit, harmonics, least_squares

LEAST_CREEP = 0.2  # a line whose radius follows the time less closely than this does not drift
FEWEST_POINTS, MOST_POINTS = 40, 400
MOST_HARMONICS, POINTS_PER_HARMONIC = 12, 14
ANGLE_DEGREE = 5  # of the polynomial in time


class Drift(NamedTuple):
    """In ring radii."""

    outwards: float = 0.0  # over the whole trace
    misfit: float = 1.0  # of the drifting surface, across it
    steady_misfit: float = 1.0  # of a surface that stays


def find_drift(ring: Floats, winding: Floats, creep: float) -> Drift:
    total = len(ring)
    if creep < LEAST_CREEP or total < FEWEST_POINTS:
        return Drift()
    chosen = np.arange(total)
    if total > MOST_POINTS:
        chosen = (np.arange(MOST_POINTS) * GOLDEN % 1 * total).astype(int)
    ring, winding, time = ring[chosen], winding[chosen], 2 * chosen / total - 1
    count = min(MOST_HARMONICS, len(ring) // POINTS_PER_HARMONIC)

    powers = _legendre(time)
    lead = least_squares(np.hstack([powers, harmonics(winding, count)]), winding[:, None])
    basis = harmonics(powers @ lead.coefficients[:ANGLE_DEGREE, 0], count)
    steady = least_squares(basis, ring)
    drifting = least_squares(
        np.hstack([basis, time[:, None] * basis, powers[:, 1:2] * basis]), ring
    )
    middle, slope, _ = drifting.coefficients.reshape(3, -1, 2)
    first, last = (math.sqrt(_area(middle + end * slope) / math.pi) for end in (-1, 1))

    outwards = ring / np.maximum(np.hypot(*ring.T), SMALLEST)[:, None]
    return Drift(last - first, _misfit(drifting, outwards), _misfit(steady, outwards))


def drift_features(drift: Drift) -> dict[str, float]:
    return {
        "drift_misfit": decades(drift.misfit),
        "drift_gain": decades(drift.steady_misfit, drift.misfit),
        "drift_over_misfit": decades(abs(drift.outwards), drift.misfit),
    }


@kernel
def _legendre(time: Floats) -> Floats:
    """A column for each of Legendre's polynomials, from degree 1."""
    powers = np.empty((len(time), ANGLE_DEGREE))
    for i, t in enumerate(time):
        lower, value = 1.0, t
        for degree in range(1, ANGLE_DEGREE + 1):
            powers[i, degree - 1] = value
            lower, value = value, ((2 * degree + 1) * t * value - degree * lower) / (degree + 1)
    return powers


def _misfit(fit: Fit, outwards: Floats) -> float:
    across = np.sum(fit.residuals * outwards, axis=1)
    return math.sqrt(across @ across / (len(across) - len(fit.coefficients)))


def _area(coefficients: Floats) -> float:
    """Inside the closed curve with these coefficients of x and y."""
    cosines, sines = coefficients[1::2], coefficients[2::2]
    crossed = cosines[:, 0] * sines[:, 1] - cosines[:, 1] * sines[:, 0]
    return abs(math.pi * float(np.arange(1, len(crossed) + 1) @ crossed))

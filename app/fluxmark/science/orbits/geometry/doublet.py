"""Tell a doublet's second core from an island: it is as round as the first, and about as large."""

from collections.abc import Sequence

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.axis import Ring, crosses_of, seen_from
from fluxmark.science.orbits.geometry.straightening import mean_radius, straighten

ALIKE = 0.87  # the roundness of an ellipse of 1.7 to 1; a pendulum's island is at least 2 to 1
FEWEST_SURFACES = 2  # in each core
# Of the distance between the two axes.
LEAST_CORE, LARGEST_CORE = 0.15, 0.7


def second_axis(rings: Sequence[Ring]) -> tuple[float, float] | None:
    """The rings are seen about the first axis."""
    rings = sorted(rings, key=lambda ring: mean_radius(ring.shape))
    first = [ring for ring in rings if ring.is_surface_round_origin]
    beside = [ring for ring in rings if ring.is_surface and ring.off_centre > 1]
    if not first or not beside:
        return None
    centre = np.array([beside[0].centre])
    second = [ring for ring in beside if _remoteness(centre, ring) < 1]
    # Where a ring is the unit circle, the other axis is this far away.
    first_sizes = [1 / far for ring in first if (far := _remoteness(centre, ring)) > 1]
    second_sizes = [1 / ring.off_centre for ring in second]
    if min(len(first_sizes), len(second_sizes)) < FEWEST_SURFACES:
        return None
    is_alike = seen_from(first[0], crosses_of(beside[:1]))[1][0] > ALIKE
    are_cores = max(second_sizes) > LEAST_CORE and max(first_sizes + second_sizes) < LARGEST_CORE
    return beside[0].centre if is_alike and are_cores else None


def _remoteness(point: Floats, ring: Ring) -> float:
    return float(np.hypot(*straighten(point, ring.shape)[0]))

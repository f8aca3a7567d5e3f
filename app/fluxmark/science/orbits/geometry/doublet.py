"""Tell a doublet's second core from an island: it is as round as the first, and about as large."""

from collections.abc import Sequence

import numpy as np

from fluxmark.science.orbits.geometry.axis import Ring, crosses_of, seen_from
from fluxmark.science.orbits.geometry.straightening import mean_radius

ALIKE = 0.87  # the roundness of an ellipse of 1.7 to 1; a pendulum's island is at least 2 to 1
FEWEST_SURFACES = 2  # in each core
THIN = 0.2  # a thicker ring may be chaos that strays from one core into the other
# Of the distance between the two axes.
LEAST_CORE, LARGEST_CORE = 0.15, 0.7


def second_axis(rings: Sequence[Ring]) -> tuple[float, float] | None:
    """The rings are seen about the first axis."""
    rings = sorted(rings, key=lambda ring: mean_radius(ring.shape))
    first = [ring for ring in rings if ring.is_surface_round_origin]
    beside = [ring for ring in rings if ring.is_surface and ring.off_centre > 1]
    if not first or not beside:
        return None
    centre = np.array(beside[0].centre)
    # How far each thin line reaches from its own axis towards the other.
    thin = [ring for ring in first + beside if ring.thickness < THIN]
    spans = [((along := r.sample @ centre / (centre @ centre)).min(), along.max()) for r in thin]
    first_sizes = [high for low, high in spans if low < 0 < high < 1]
    second_sizes = [1 - low for low, high in spans if 0 < low < 1 < high]
    if min(len(first_sizes), len(second_sizes)) < FEWEST_SURFACES:
        return None
    is_alike = seen_from(first[0], crosses_of(beside[:1]))[1][0] > ALIKE
    are_cores = max(second_sizes) > LEAST_CORE and max(first_sizes + second_sizes) < LARGEST_CORE
    return beside[0].centre if is_alike and are_cores else None

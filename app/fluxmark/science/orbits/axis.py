"""Find the magnetic axis from the orbits alone, whatever the order of their points.

Every orbit votes for the centres that it surrounds, the more the larger it is and the more
central they lie. That outvotes islands and a second centre below an X-point. From the winner the
search descends through the nested orbits to the innermost.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.flattening import OUTLINE_TURNS, flatten
from fluxmark.science.orbits.straightening import (
    LARGEST_EMPTY_SHARE,
    WELL_INSIDE,
    mean_radius,
    own_shape,
    ring_quality,
    straighten,
    unstraighten,
)

CENTRAL = 0.35  # of a ring's radius: an orbit centred within this is the next surface inwards
THICK = 0.5  # a ring that is thicker fills its inside, and its centre is vague
WHOLE = 0.2  # a ring with no larger gap, as a share of the turn, shows the section's shape
LEAST_VOTE = 1e-3  # so that a plot of two islands still has a winner


@dataclass(frozen=True)
class Ring:
    """One orbit, seen about its own centre."""

    sample: Floats
    shape: Floats
    thickness: float
    empty: float  # the largest share of the turn without a point

    @classmethod
    def through(cls, sample: Floats) -> "Ring":
        # A midline passes through the islands of a short chain, so the ellipse competes with it.
        shapes = (own_shape(sample, may_bend=False), own_shape(sample))
        rings = [cls(sample, shape, *ring_quality(straighten(sample, shape))) for shape in shapes]
        return min(rings, key=lambda ring: ring.thickness)

    @property
    def centre(self) -> tuple[float, float]:
        return unstraighten(0.0, 0.0, self.shape)

    @property
    def closed(self) -> bool:
        return self.empty < LARGEST_EMPTY_SHARE

    def remoteness(self, places: Floats | tuple[float, float]) -> Floats:
        """How far from the centre the places lie, where the ring itself is at 1."""
        return np.hypot(*straighten(np.atleast_2d(places), self.shape).T)

    def is_surface_round(self, place: Floats) -> bool:
        return (
            self.empty < WHOLE
            and self.thickness < THICK
            and self.remoteness(place)[0] < WELL_INSIDE
        )


def estimate_axis(rings: Sequence[Ring]) -> tuple[float, float]:
    rings = sorted(rings, key=lambda ring: -mean_radius(ring.shape))
    centres = np.array([ring.centre for ring in rings])
    votes = sum(
        mean_radius(ring.shape)
        * max(1 - 2 * ring.empty, LEAST_VOTE)
        * (1 - ring.remoteness(centres).clip(max=1) ** 2)
        for ring in rings
    )
    winner = int(np.argmax(votes))
    innermost = rings[winner]
    for ring in rings[winner + 1 :]:
        nested = (
            ring.remoteness(innermost.centre)[0] < WELL_INSIDE
            or innermost.remoteness(ring.centre)[0] < CENTRAL
        )
        if nested and ring.closed and ring.thickness < max(THICK, innermost.thickness):
            innermost = ring
    return _centroid(innermost) if innermost.closed else innermost.centre


def _centroid(ring: Ring) -> tuple[float, float]:
    """The middle of the straightened area, which lies inside even a deep bean."""
    outline = flatten(ring.sample, ring.shape).outline
    moment = outline**3 @ np.exp(1j * math.tau * OUTLINE_TURNS)
    middle = 2 / 3 * moment / max(outline @ outline, np.finfo(float).tiny)
    return unstraighten(middle.real, middle.imag, ring.shape)

"""Find the magnetic axis from the orbits alone, whatever the order of their points.

Every orbit votes for the centres that it surrounds: the more the larger and thinner it is, and the
more their orbits share its shape. That outvotes islands and a second centre below an X-point. The
orbits nested in the winner then vote again, until the innermost is left.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.flattening import OUTLINE_TURNS, flatten
from fluxmark.science.orbits.geometry.straightening import (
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
LOBE = 0.5  # so is one of this share of the radius, such as the plasma inside a figure of eight
ALIKE = 0.7  # islands are less round than this when seen from a surface
THICK_VOTE = 0.05
CROSS = ((0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0))
LEAST_VOTE = 1e-3  # so that a plot of two islands still has a winner


@dataclass(frozen=True)
class Ring:
    """One orbit, seen about its own centre."""

    sample: Floats
    shape: Floats
    thickness: float
    empty: float  # the largest share of the turn without a point
    off_centre: float  # how far from its centre the origin lies, where the ring itself is at 1

    @classmethod
    def through(cls, sample: Floats) -> "Ring":
        # A midline passes through the islands of a short chain, so the ellipse competes with it.
        shapes = (own_shape(sample, may_bend=False), own_shape(sample))
        rings = [cls(sample, shape, *ring_quality(sample, shape)) for shape in shapes]
        return min(rings, key=lambda ring: ring.thickness)

    @property
    def centre(self) -> tuple[float, float]:
        return unstraighten(0.0, 0.0, self.shape)

    @property
    def closed(self) -> bool:
        return self.empty < LARGEST_EMPTY_SHARE

    @property
    def is_surface(self) -> bool:
        return self.empty < WHOLE and self.thickness < THICK

    @property
    def is_surface_round_origin(self) -> bool:
        return self.is_surface and self.off_centre < WELL_INSIDE


def estimate_axis(rings: Sequence[Ring]) -> tuple[float, float]:
    rings = sorted(rings, key=lambda ring: -mean_radius(ring.shape))
    crosses = crosses_of(rings)
    # Each table says how the ring of its row sees the ring of its column.
    remoteness, roundness = np.stack([seen_from(ring, crosses) for ring in rings], axis=1)
    radii = np.array([mean_radius(ring.shape) for ring in rings])
    thickness = np.array([ring.thickness for ring in rings])
    empty = np.array([ring.empty for ring in rings])
    weights = (
        np.sqrt(radii)
        * np.maximum(1 - 2 * empty, LEAST_VOTE)
        * np.maximum(1 - thickness / THICK, THICK_VOTE)
    )
    votes = weights[:, None] * (1 - remoteness.clip(max=1) ** 4) * roundness
    inner = int(votes.sum(axis=0).argmax())
    while True:
        inside = remoteness[inner] < WELL_INSIDE
        nested = (
            (remoteness[:, inner] < WELL_INSIDE)
            | (remoteness[inner] < CENTRAL)
            | inside & (radii > LOBE * radii[inner])
        )
        nested &= (np.arange(len(rings)) > inner) & (roundness[inner] > ALIKE)
        nested &= (empty < LARGEST_EMPTY_SHARE) & (thickness < max(THICK, thickness[inner]))
        if not nested.any():
            break
        inner = int(np.where(nested, votes[inner + 1 :].sum(axis=0), -1).argmax())
    return _centroid(rings[inner]) if rings[inner].closed else rings[inner].centre


def crosses_of(rings: Sequence[Ring]) -> Floats:
    """Each ring's centre, and the ends of its two diameters."""
    return np.array([[unstraighten(u, v, ring.shape) for u, v in CROSS] for ring in rings])


def seen_from(ring: Ring, crosses: Floats) -> tuple[Floats, Floats]:
    """Where this ring is the unit circle: how far out others are centred, and how round they are.

    Roundness is 1 for a circle and 0.8 for an ellipse of 2 to 1.
    """
    seen = straighten(crosses.reshape(-1, 2), ring.shape).view(complex).reshape(-1, len(CROSS))
    along, across = seen[:, 1] - seen[:, 2], seen[:, 3] - seen[:, 4]
    squares = np.abs(along) ** 2 + np.abs(across) ** 2 + np.finfo(float).tiny
    return np.abs(seen[:, 0]), 2 * np.abs((along.conj() * across).imag) / squares


def _centroid(ring: Ring) -> tuple[float, float]:
    """The middle of the straightened area, which lies inside even a deep bean."""
    outline = flatten(ring.sample, ring.shape).outline
    moment = outline**3 @ np.exp(1j * math.tau * OUTLINE_TURNS)
    middle = 2 / 3 * moment / max(outline @ outline, np.finfo(float).tiny)
    return unstraighten(middle.real, middle.imag, ring.shape)

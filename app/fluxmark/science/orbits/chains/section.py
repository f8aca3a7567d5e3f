"""All that this package is told about a plot, and the plane in which it works."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.frame import SLAB_HOLE, Frame
from fluxmark.science.orbits.geometry.straightening import (
    CENTRE_X,
    CENTRE_Y,
    COSINE,
    LENGTH,
    MIDLINE,
    SINE,
    WIDTH,
    mean_radius,
    straighten,
)
from fluxmark.science.orbits.kernels import vector_kernel

ROUND_POINTS = 400  # on a curve once round the section; chords then hide no width
SAME_ROTATION = 2e-3  # turns per puncture; a rotation number is rounded to no less
MIXED = 0.1  # with more of the surfaces traced backwards, any other line may have been too
PROBES = 48
# x + iy about the axis, with the section's elongation and bend undone, and about 1 at its edge.
Places = NDArray[np.complex128]
Points = list[list[float]]  # pairs in the plot's own coordinates


@dataclass(frozen=True)
class Line:
    points: Floats
    kind: str  # the reviewer's label, or else the predicted class
    name: str = ""
    reviewed: bool = False
    undecided: bool = False  # no label, and the points cannot decide the class
    lost: bool = False
    rotation_number: float | None = None  # anticlockwise turns per puncture, modulo 1
    turns: float | None = None  # the same on one continuous profile, whichever way the line ran
    iota: float | None = None  # only where the winding is determined
    island_count: int | None = None  # that it visits
    m: int | None = None  # the islands of its chain, where the machine's symmetry tells more


@dataclass(frozen=True)
class Section:
    lines: tuple[Line, ...]
    frame: Frame

    @property
    def slab(self) -> bool:
        return self.frame.geometry == "slab"

    @cached_property
    def directions(self) -> list[int]:
        """1 for a line that runs with most others, −1 against them, and 0 if that is unknown."""
        signs = np.array([_direction(line) for line in self.lines])
        signs *= 1 if signs.sum() >= 0 else -1
        surfaces = np.array([line.kind == "quasiperiodic" for line in self.lines], bool)
        backwards = surfaces & (signs < 0)
        if backwards.sum() > MIXED * surfaces.sum():
            return signs.tolist()
        return np.where(backwards, -1, 1).tolist()

    @cached_property
    def _shape(self) -> Floats:
        return np.array(self.frame.shape)

    @cached_property
    def scale(self) -> float:
        """The plot's units in a unit of `Places`, on average over directions."""
        return self.frame.size * mean_radius(self._shape)

    def places(self, points: Floats) -> Places:
        """A slab is rolled into a ring."""
        return straighten(self.frame.centred(points), self._shape).view(complex)[:, 0]

    @cached_property
    def lowest_angle(self) -> float:
        """A slab's angles start at 0 or at −π."""
        negative = any((line.points[:100, 0] < 0).any() for line in self.lines)
        return -math.pi if negative else 0.0

    def curve(self, places: Places) -> Floats:
        """As `points`, but a slab's angle is continuous along the last axis."""
        points = self.points(places)
        if self.slab:
            points[..., 0] = np.unwrap(points[..., 0])
        return points

    def islands(self, outlines: Places, centres: Places) -> tuple[Floats, float, list[float]]:
        """The outlines as points, their area together, and each one's width across its centre.

        An outline runs along the inner side and back along the outer.
        """
        points = self.curve(np.hstack([outlines, centres[:, None]]))
        if self.slab:  # the centre goes to the same turn as its outline
            points[:, -1, 0] += math.tau * np.round(
                (points[..., 0].mean(axis=1) - points[:, -1, 0]) / math.tau
            )
        side = outlines.shape[1] // 2
        widths = [
            _width_between(each[:side], each[-1:]) + _width_between(each[side:-1], each[-1:])
            for each in points
        ]
        return points[:, :-1], float(polygon_area(points[:, :-1]).sum()), widths

    def points(self, places: Places) -> Floats:
        """Back in the plot's coordinates."""
        if self.slab:
            angles = (np.angle(places) - self.lowest_angle) % math.tau + self.lowest_angle
            return np.stack([angles, self.radius(np.abs(places))], axis=-1)
        shape = self._shape
        across = places.imag * shape[WIDTH] + np.polyval(shape[MIDLINE:][::-1], places.real)
        bent = (places.real * shape[LENGTH] + 1j * across) * complex(shape[COSINE], shape[SINE])
        bent += complex(shape[CENTRE_X], shape[CENTRE_Y])
        return (complex(*self.frame.axis) + self.frame.size * bent)[..., None].view(float)

    def radius(self, radius: Any) -> Any:
        """In the plot's units: of the circle with the same area, or a slab's radial coordinate."""
        if self.slab:
            return self.frame.axis[1] + (radius - SLAB_HOLE) * self.scale
        return radius * self.scale

    def plane_radius(self, radius: float) -> float:
        """The inverse of `radius`."""
        return (radius - self.radius(0.0)) / self.scale

    def thickness(self, area: float, radius: float) -> float:
        """Of the ring at a radius that has this area in the plot's units."""
        return area / (math.tau * self.scale * (1.0 if self.slab else radius * self.scale))

    def half_width(self, area: float, radius: float) -> float:
        """Of a pendulum's islands, which are π/2 as wide as the ring that has their area."""
        return math.pi / 4 * self.thickness(area, radius)

    def enclosed_area(self, radius: Any) -> Any:
        """In the plot's units; in a slab, from its lowest line."""
        if self.slab:
            return math.tau * (radius - SLAB_HOLE) * self.scale
        return math.pi * (radius * self.scale) ** 2


def _direction(line: Line) -> int:
    if line.turns is None or line.rotation_number is None:
        return 0
    onwards, backwards = (
        abs(math.remainder(line.turns - sign * line.rotation_number, 1.0)) for sign in (1, -1)
    )
    return int(np.sign(backwards - onwards)) if abs(backwards - onwards) > SAME_ROTATION else 0


def turns_of(places: Places) -> Floats:
    return np.angle(places) / math.tau


def wrapped(turns: Floats) -> Floats:
    """From −0.5 to 0.5."""
    return turns - np.round(turns)


def polygon_area(points: Floats) -> Floats:
    """Of closed curves of shape (..., corners, 2)."""
    x, y = np.moveaxis(points - points[..., :1, :], -1, 0)
    return np.abs((x[..., :-1] * y[..., 1:] - x[..., 1:] * y[..., :-1]).sum(axis=-1)) / 2


def width_between(inner: Floats, outer: Floats) -> float:
    """The furthest that the outer of two curves gets from the inner."""
    return _width_between(inner.copy(), outer[:: len(outer) // PROBES + 1].copy())


@vector_kernel
def _width_between(inner: Floats, outer: Floats) -> float:
    furthest = 0.0
    for probe in range(len(outer)):
        nearest = 1e300
        for i in range(len(inner) - 1):
            edge_x, edge_y = inner[i + 1, 0] - inner[i, 0], inner[i + 1, 1] - inner[i, 1]
            x, y = outer[probe, 0] - inner[i, 0], outer[probe, 1] - inner[i, 1]
            share = (x * edge_x + y * edge_y) / max(edge_x**2 + edge_y**2, 1e-300)
            share = min(max(share, 0.0), 1.0)
            nearest = min(nearest, (x - share * edge_x) ** 2 + (y - share * edge_y) ** 2)
        furthest = max(furthest, nearest)
    return math.sqrt(furthest)

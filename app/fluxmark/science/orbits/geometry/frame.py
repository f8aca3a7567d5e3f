"""What the whole plot tells about each of its orbits: the axis, size, shape and noise level."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.features.band import find_band
from fluxmark.science.orbits.geometry.axis import Ring, estimate_axis
from fluxmark.science.orbits.geometry.flattening import Flattened, flatten
from fluxmark.science.orbits.geometry.straightening import (
    ROUND,
    SAMPLE,
    about_origin,
    best_shape,
    mean_radius,
    sample_of,
)
from fluxmark.science.orbits.kernels import SMALLEST, kernel, kernel_array
from fluxmark.science.orbits.plot import FEWEST_POINTS, Geometry, Plot

MOST_ORBITS = 400  # of a larger plot, this many evenly spread orbits are looked at
NOISE_POINTS = 2000  # from the start of each orbit
QUIET_SHARE = 0.25  # the noise level is the scatter that this share of the orbits stays below
SLAB_HOLE = 0.5  # a slab is rolled into a ring round a hole of this radius, in units of its depth
# An orbit this small and this near the axis, in units of the plot's size, circles the true axis
# even if it misses the given one: users type an axis with two or three digits.
AT_THE_AXIS = 0.03
FAR = 1e6  # in units of the plot's size; a point beyond it is a tracer's overflow


@dataclass(frozen=True)
class Frame:
    axis: tuple[float, float]  # (R, Z); in a slab (0, the lowest radial coordinate)
    geometry: Geometry = "toroidal"
    size: float = 1.0  # how far the plot reaches from the axis, in its own units
    noise: float = 0.0  # the scatter of its quieter orbits, in its own units
    shape: tuple[float, ...] = ROUND  # see straightening.py; about the axis, in units of `size`

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Frame":
        return cls(**{**fields, "axis": tuple(fields["axis"]), "shape": tuple(fields["shape"])})

    def polar(self, points: Floats) -> tuple[Floats, Floats]:
        """θ in [-π, π] and r about the axis; in a slab, its own angle and radial coordinate."""
        points = kernel_array(points)
        if self.geometry == "slab":
            return (points[:, 0] + math.pi) % math.tau - math.pi, points[:, 1].copy()
        x, y, r = _about_axis(points, *map(float, self.axis))
        return np.arctan2(y, x), r

    def centred(self, points: Floats) -> Floats:
        """The points about the axis in units of `size`. A slab is rolled into a ring."""
        return self._centred(points, near=0.0)[0]

    def flattened(self, points: Floats, for_display: bool = False) -> Flattened:
        """One or more points laid flat, with lengths in units of `size`."""
        if self.geometry == "slab":
            return flatten(self.centred(points), np.array(ROUND), False, for_display)
        centred, at_axis = self._centred(points, near=AT_THE_AXIS)
        return flatten(centred, best_shape(centred, np.array(self.shape)), at_axis, for_display)

    def _centred(self, points: Floats, near: float) -> tuple[Floats, bool]:
        points = kernel_array(points)
        axis_r, axis_z = map(float, self.axis)
        centred, at_axis = _scaled(points, axis_r, axis_z, float(self.size), near)
        if self.geometry == "slab":
            radius = np.maximum(centred[:, 1:] + SLAB_HOLE, SMALLEST)
            centred = radius * np.hstack([np.cos(points[:, :1]), np.sin(points[:, :1])])
        return centred, at_axis


@kernel
def _about_axis(points: Floats, axis_r: float, axis_z: float) -> tuple[Floats, Floats, Floats]:
    x, y, r = np.empty(len(points)), np.empty(len(points)), np.empty(len(points))
    for i in range(len(points)):
        x[i], y[i] = points[i, 0] - axis_r, points[i, 1] - axis_z
        r[i] = math.sqrt(x[i] ** 2 + y[i] ** 2)
    return x, y, r


@kernel
def _scaled(
    points: Floats, axis_r: float, axis_z: float, size: float, near: float
) -> tuple[Floats, bool]:
    """Points that are all `near` the axis are centred on their own mean, and that is reported."""
    scaled = np.empty((len(points), 2))
    farthest = sum_x = sum_y = 0.0
    for i in range(len(points)):
        x = scaled[i, 0] = min(max((points[i, 0] - axis_r) / size, -FAR), FAR)
        y = scaled[i, 1] = min(max((points[i, 1] - axis_z) / size, -FAR), FAR)
        farthest, sum_x, sum_y = max(farthest, abs(x), abs(y)), sum_x + x, sum_y + y
    if farthest < near:
        for i in range(len(points)):
            scaled[i, 0] -= sum_x / len(points)
            scaled[i, 1] -= sum_y / len(points)
    return scaled, farthest < near


def find_frame(plot: Plot) -> Frame:
    """Honours `plot.axis`, and otherwise estimates it."""
    orbits = [orbit.points for orbit in plot.orbits if len(orbit.points)]
    if not orbits:
        return Frame(plot.axis or (0.0, 0.0), plot.geometry)
    orbits = [points for points in orbits if len(points) >= FEWEST_POINTS] or orbits
    orbits = orbits[:: math.ceil(len(orbits) / MOST_ORBITS)]
    samples = [sample_of(kernel_array(points), SAMPLE) for points in orbits]
    if plot.geometry == "slab":
        radial = np.concatenate(samples)[:, 1]
        frame = Frame((0.0, float(radial.min())), "slab", float(np.ptp(radial)) or 1.0)
    else:
        frame = _toroidal_frame(samples, plot.axis)
    scatters = [find_band(frame.flattened(points[:NOISE_POINTS])).scatter for points in orbits]
    noise = np.quantile(scatters, QUIET_SHARE, method="lower")
    return replace(frame, noise=float(noise) * frame.size)


def _toroidal_frame(samples: list[Floats], axis: tuple[float, float] | None) -> Frame:
    if axis is None:
        provisional = _sized(np.median(np.concatenate(samples), axis=0), samples)
        estimate = estimate_axis([Ring.through(provisional.centred(each)) for each in samples])
        frame = _sized(provisional.axis + provisional.size * np.array(estimate), samples)
    else:
        frame = _sized(np.array(axis), samples)
    rings = [Ring.through(frame.centred(sample)) for sample in samples]
    # The shape of the largest thin surface round the axis holds for everything inside it.
    surfaces = [ring for ring in rings if ring.is_surface_round_origin]
    if not surfaces:
        return frame
    outermost = max(surfaces, key=lambda ring: mean_radius(ring.shape))
    return replace(frame, shape=tuple(about_origin(outermost.shape).tolist()))


def _sized(axis: Floats, samples: list[Floats]) -> Frame:
    """The size is the widest orbit's median distance, which escaping points do not inflate."""
    size = max(float(np.median(np.hypot(*(sample - axis).T))) for sample in samples)
    return Frame((float(axis[0]), float(axis[1])), size=size or 1.0)

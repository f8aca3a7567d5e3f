"""What the whole plot tells about each of its orbits: the axis, size, shape and noise level."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.features.band import scatter_of
from fluxmark.science.orbits.geometry.axis import Ring, estimate_axis
from fluxmark.science.orbits.geometry.cutout import (
    Box,
    centre_of_curvature,
    find_window,
    is_cut,
    opened_out,
)
from fluxmark.science.orbits.geometry.doublet import second_axis
from fluxmark.science.orbits.geometry.flattening import Flattened, flatten
from fluxmark.science.orbits.geometry.straightening import (
    ROUND,
    SAMPLE,
    about_origin,
    best_shape,
    mean_radius,
    sample_of,
    straighten,
)
from fluxmark.science.orbits.kernels import SMALLEST, kernel, kernel_array
from fluxmark.science.orbits.physics.rotation import trend
from fluxmark.science.orbits.plot import FEWEST_POINTS, Geometry, Plot

MOST_ORBITS = 400  # of a larger plot, this many evenly spread orbits are looked at
NOISE_POINTS = 2000  # from the start of each orbit
QUIET_SHARE = 0.25  # the noise level is the scatter that this share of the orbits stays below
SLAB_HOLE = 0.5  # a slab is rolled into a ring round a hole of this radius, in units of its depth
# An orbit this small and this near the axis, in units of the plot's size, circles the true axis
# even if it misses the given one: users type an axis with two or three digits.
AT_THE_AXIS = 0.03
CENTRAL_TO_ARCS = 0.4  # of their radius
HARMLESS_CREEP = 1e-4  # of an orbit's radius, as a standard deviation
FAR = 1e6  # in units of the plot's size; a point beyond it is a tracer's overflow


@dataclass(frozen=True)
class Frame:
    axis: tuple[float, float]  # (R, Z); in a slab (0, the lowest radial coordinate)
    geometry: Geometry = "toroidal"
    size: float = 1.0  # how far the plot reaches from the axis, in its own units
    noise: float = 0.0  # the scatter of its quieter orbits, in its own units
    shape: tuple[float, ...] = ROUND  # see straightening.py; about the axis, in units of `size`
    second_axis: tuple[float, float] | None = None  # of a doublet
    creep: float = 0.0  # how closely the radii of its orbits follow the time, all one way
    window: Box | None = None  # outside which no punctures were saved

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Frame":
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in fields.items()
        }
        return cls(**values)

    def core_of(self, points: Floats) -> int | None:
        """0 or 1 for the axis that a line circles, or None if it circles both of a doublet's."""
        if self.second_axis is None or not len(points):
            return 0
        between = np.subtract(self.second_axis, self.axis)
        along = (points - self.axis) @ between / (between @ between)
        if along.min() < 0 and along.max() > 1:
            return None
        return int(along.mean() > 0.5)

    def about_own_axis(self, points: Floats) -> "Frame":
        """The frame in which this line is measured."""
        core = self.core_of(points)
        if self.second_axis is None or core == 0:
            return self
        r, z = self.second_axis if core else np.add(self.axis, self.second_axis) / 2
        return replace(self, axis=(float(r), float(z)), shape=ROUND, second_axis=None)

    def radius_at(self, points: Floats) -> float:
        """Of the surface of the plot's shape through these points, which need not go all round."""
        frame = self.about_own_axis(points)
        shape = np.array(frame.shape)
        distances = np.hypot(*straighten(frame.centred(points), shape).T)
        return float(distances.mean()) * mean_radius(shape) * self.size

    def shows_part(self, points: Floats) -> bool:
        """Whether the line spends some of its time outside the window."""
        if self.window is None or not len(points):
            return False
        low_r, low_z, high_r, high_z = self.window
        has_axis = low_r < self.axis[0] < high_r and low_z < self.axis[1] < high_z
        return not has_axis or is_cut(points, self.window)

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
        if self.shows_part(points):
            return flatten(opened_out(self.centred(points)), np.array(ROUND), False, for_display)
        frame = self.about_own_axis(points)
        centred, at_axis = frame._centred(points, near=AT_THE_AXIS)
        return flatten(centred, best_shape(centred, np.array(frame.shape)), at_axis, for_display)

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
    elif window := find_window([points[:NOISE_POINTS] for points in orbits]):
        frame = _frame_of_window(samples, plot.axis, window)
    else:
        frame = _toroidal_frame(samples, plot.axis)
    flats = (frame.flattened(points[:NOISE_POINTS]) for points in orbits)
    scatters, trends = zip(*((scatter_of(f), _creep(f)) for f in flats), strict=True)
    noise = np.quantile(scatters, QUIET_SHARE, method="lower")
    return replace(frame, noise=float(noise) * frame.size, creep=_common_trend(trends))


def _creep(flat: Flattened) -> float:
    """Even the best tracers creep a little, which shows on a surface that is thin enough."""
    correlation = trend(flat.rise)
    spread = math.sqrt(flat.rise @ flat.rise / len(flat.rise))
    return correlation if abs(correlation) * spread > HARMLESS_CREEP else 0.0


def _common_trend(trends: Sequence[float]) -> float:
    """Islands and chaos show no drift, so it is enough that a third of the lines agree."""
    low, high = np.quantile(trends, [1 / 3, 2 / 3])
    return float(max(-low, high, 0.0))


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
    frame = replace(frame, shape=tuple(about_origin(outermost.shape).tolist()))
    if (second := second_axis(rings)) is None:
        return frame
    r, z = np.add(frame.axis, frame.size * np.array(second))
    return replace(frame, shape=ROUND, second_axis=(float(r), float(z)))


def _frame_of_window(samples: list[Floats], axis: tuple[float, float] | None, box: Box) -> Frame:
    """Without an axis, the arcs' centre stands in for it, unless whole rings lie about there."""
    whole = [sample for sample in samples if not is_cut(sample, box)]
    if axis is None:
        arcs = [sample for sample in samples if is_cut(sample, box)]
        centre, radius = centre_of_curvature(arcs or samples, box)
        estimate = _toroidal_frame(whole, None).axis if whole else None
        is_central = estimate and math.dist(estimate, centre) < CENTRAL_TO_ARCS * radius
        axis = estimate if estimate and is_central else (float(centre[0]), float(centre[1]))
    return replace(_sized(np.array(axis), samples), window=box)


def _sized(axis: Floats, samples: list[Floats]) -> Frame:
    """The size is the widest orbit's median distance, which escaping points do not inflate."""
    distances = (np.sort(np.hypot(*(sample - axis).T)) for sample in samples)
    size = max(float(each[len(each) // 2] + each[(len(each) - 1) // 2]) / 2 for each in distances)
    return Frame((float(axis[0]), float(axis[1])), size=size or 1.0)


def frame_notes(frame: Frame) -> list[str]:
    if frame.window:
        return [
            "The points fill only a window of the section. The lines that leave it are judged by "
            "their shape, and their rotation needs the whole section round the axis. Unless "
            "the axis is given or in the window, the centre of their arcs stands in for it."
        ]
    if frame.second_axis:
        r, z = frame.second_axis
        return [f"This is a doublet, with a second axis at {r:.4g}, {z:.4g}."]
    return []

"""What the whole plot tells about each of its orbits: the axis, size, shape and noise level."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.features.band import scatter_of
from fluxmark.science.orbits.geometry.axis import Ring, estimate_axis
from fluxmark.science.orbits.geometry.cutout import (
    Box,
    centre_of_curvature,
    find_window,
    has_jumps,
    opened_out,
    touches_edge,
)
from fluxmark.science.orbits.geometry.doublet import axes_beside_waist, second_axis
from fluxmark.science.orbits.geometry.flattening import Flattened, flatten
from fluxmark.science.orbits.geometry.island_centre import doubted_loop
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
from fluxmark.science.orbits.physics.fourier import largest_gap
from fluxmark.science.orbits.physics.rotation import trend
from fluxmark.science.orbits.plot import FEWEST_POINTS, Geometry, Orbit, Plot

MOST_ORBITS = 400  # of a larger plot, this many evenly spread orbits are looked at
NOISE_POINTS = 2000  # from the start of each orbit
QUIET_SHARE = 0.25  # the noise level is the scatter that this share of the orbits stays below
SLAB_HOLE = 0.5  # a slab is rolled into a ring round a hole of this radius, in units of its depth
# An orbit this small and this near the axis, in units of the plot's size, circles the true axis
# even if it misses the given one: users type an axis with two or three digits.
AT_THE_AXIS = 0.03
BESIDE_LOOP = 1.5  # of a loop's radius: how far its island may reach
UNSEEN_ANGLE = 0.1  # of the turn; a slab with a smaller gap is whole
WHOLE_GAP = 0.1  # of the turn, at most, on a surface that lies wholly inside a window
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
    axis_is_stand_in: bool = False  # in a window, the centre of its arcs
    whole_radius: float = 0.0  # of the outermost surface that lies wholly inside the window
    doubted_loop: tuple[float, ...] | None = None  # the shape of loops that may be an island's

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
        # Farther out, a chain may hide whole islands without touching the edge.
        return not self.whole_radius or self.radius_at(points) > self.whole_radius

    def needs_axis(self, points: Floats) -> bool:
        """Whether the line is one of the loops that may be either the core's or an island's."""
        if self.doubted_loop is None:
            return False
        distances = np.hypot(*straighten(self.centred(points), np.array(self.doubted_loop)).T)
        return bool(np.median(distances) < BESIDE_LOOP)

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
        if self.shows_part(points):
            return flatten(opened_out(self.centred(points)), np.array(ROUND), False, for_display)
        if self.geometry == "slab":
            return flatten(self.centred(points), np.array(ROUND), False, for_display)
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
    filled = [orbit for orbit in plot.orbits if len(orbit.points)]
    if not filled:
        return Frame(plot.axis or (0.0, 0.0), plot.geometry)
    filled = [orbit for orbit in filled if len(orbit.points) >= FEWEST_POINTS] or filled
    filled = filled[:: math.ceil(len(filled) / MOST_ORBITS)]
    orbits = [orbit.points for orbit in filled]
    samples = [sample_of(kernel_array(points), SAMPLE) for points in orbits]
    if plot.geometry == "slab":
        frame = _slab_frame(np.concatenate(samples), filled)
    elif window := find_window(filled, plot.axis):
        frame = _frame_of_window(orbits, samples, plot.axis, window)
    else:
        frame = _toroidal_frame(filled, samples, plot.axis)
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


def _slab_frame(sample: Floats, orbits: list[Orbit]) -> Frame:
    angles, radial = sample.T
    window = find_window(orbits, None) if largest_gap(angles / math.tau) > UNSEEN_ANGLE else None
    return Frame((0.0, float(radial.min())), "slab", float(np.ptp(radial)) or 1.0, window=window)


def _toroidal_frame(
    orbits: list[Orbit], samples: list[Floats], axis: tuple[float, float] | None
) -> Frame:
    if axis is None:
        provisional = _sized(np.median(np.concatenate(samples), axis=0), samples)
        estimate = estimate_axis([Ring.through(provisional.centred(each)) for each in samples])
        frame = _sized(provisional.axis + provisional.size * np.array(estimate), samples)
    else:
        frame = _sized(np.array(axis), samples)
    rings = [Ring.through(frame.centred(sample)) for sample in samples]
    frame = _shaped(frame, rings)
    if (second := second_axis(rings)) is not None:
        r, z = np.add(frame.axis, frame.size * np.array(second))
        return replace(frame, shape=ROUND, second_axis=(float(r), float(z)))
    if axis is not None:
        return frame
    if axes := axes_beside_waist(rings):
        first, (r, z) = np.add(frame.axis, frame.size * np.array(axes))
        return replace(_sized(first, samples), second_axis=(float(r), float(z)))
    confined = [not orbit.lost for orbit in orbits]
    lines = [orbit.points for orbit in compress(orbits, confined)]
    loop = doubted_loop(list(compress(rings, confined)), lines, frame.axis, frame.size)
    return replace(frame, doubted_loop=tuple(loop.shape.tolist())) if loop else frame


def _shaped(frame: Frame, rings: list[Ring]) -> Frame:
    """The shape of the largest thin surface round the axis holds for everything inside it."""
    surfaces = [ring for ring in rings if ring.is_surface_round_origin]
    if not surfaces:
        return frame
    outermost = max(surfaces, key=lambda ring: mean_radius(ring.shape))
    return replace(frame, shape=tuple(about_origin(outermost.shape).tolist()))


def _frame_of_window(
    lines: list[Floats], samples: list[Floats], axis: tuple[float, float] | None, box: Box
) -> Frame:
    """Loops in a window may be the core's or an island's, so its axis is never estimated."""
    cut = [touches_edge(line, box) or has_jumps(line) for line in lines]
    if axis is None:
        centre = centre_of_curvature(list(compress(samples, cut)) or samples, box)
        return replace(_sized(centre, samples), window=box, axis_is_stand_in=True)
    frame = _sized(np.array(axis), samples)
    whole = [
        (line, ring)
        for line, sample, is_cut in zip(lines, samples, cut, strict=True)
        if not is_cut
        and (ring := Ring.through(frame.centred(sample))).is_surface_round_origin
        and ring.empty < WHOLE_GAP
    ]
    frame = _shaped(frame, [ring for _, ring in whole])
    # The margin keeps the shorter derived orbits of the outermost surface inside.
    radius = max((1.01 * frame.radius_at(line) for line, _ in whole), default=0.0)
    return replace(frame, window=box, whole_radius=radius)


def _sized(axis: Floats, samples: list[Floats]) -> Frame:
    """The size is the widest orbit's median distance, which escaping points do not inflate."""
    distances = (np.sort(np.hypot(*(sample - axis).T)) for sample in samples)
    size = max(float(each[len(each) // 2] + each[(len(each) - 1) // 2]) / 2 for each in distances)
    return Frame((float(axis[0]), float(axis[1])), size=size or 1.0)


def frame_notes(frame: Frame) -> list[str]:
    if frame.window:
        note = (
            "The points fill only a window of the section. A line that leaves it has no rotation "
            "number, and has a class only if its arcs make that clear."
        )
        advice = "Give the axis: until then, the centre of the arcs stands in for it."
        return [f"{note} {advice}" if frame.axis_is_stand_in else note]
    if frame.doubted_loop:
        r, z = frame.axis
        return [
            f"The loops round {r:.4g}, {round(z, 4) + 0.0:.4g} may be the core or an island. "
            "Give the axis to have them judged."
        ]
    if frame.second_axis:
        r, z = frame.second_axis
        return [f"This is a doublet, with a second axis at {r:.4g}, {z:.4g}."]
    return []

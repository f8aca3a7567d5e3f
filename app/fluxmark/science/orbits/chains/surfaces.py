"""The good surfaces as closed curves, and where every other line lies among them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.chains.fourier import fit_series, sampled
from fluxmark.science.orbits.chains.section import SAME_ROTATION, Line, Places, Section, turns_of
from fluxmark.science.orbits.geometry.frame import FEWEST_POINTS
from fluxmark.science.orbits.physics.rotation import find_rotation

MOST_POINTS = 1000  # of each line; more add time and little accuracy
HARMONICS = 32
ORDERS = np.arange(-HARMONICS, HARMONICS + 1)
POINTS_PER_HARMONIC = 5
OUTLINE_HARMONICS = 16
WIDEST_GAP = 0.04  # turns; a surface that shows as dashes further apart is not trusted as a curve
LOOSEST_FIT = 0.03  # of the radius
ANGLES = 256


@dataclass(frozen=True, eq=False)
class Trace:
    """One line in the plane of `Section.places`, running the same way as the others."""

    index: int
    line: Line
    places: Places
    turns: Floats  # their polar angles
    rotation: float  # turns per puncture, modulo 1; of a chaotic line, its mean
    spectrum: Places | None  # of a surface: its c_k at ORDERS in the straight angle, with c_1 > 0
    misfit: float  # of that series
    surface_distance: float

    @cached_property
    def enclosed_radius(self) -> float:
        assert self.spectrum is not None
        return math.sqrt(max(ORDERS @ np.abs(self.spectrum) ** 2, 0.0))


def trace_of(section: Section, index: int) -> Trace | None:
    line = section.lines[index]
    if len(line.points) < FEWEST_POINTS or section.frame.core_of(line.points) == 1:
        return None
    direction = section.directions[index] or 1
    places = section.places(line.points[:MOST_POINTS])[::direction].copy()
    angles, distances = turns_of(places), np.abs(places)
    rotation = find_rotation(angles).number
    if (
        line.rotation_number is not None
    ):  # it is rounded, but was found in a shape of the line's own
        given = direction * line.rotation_number
        rotation = rotation if abs(math.remainder(rotation - given, 1.0)) < SAME_ROTATION else given
    if line.kind == "island" and line.island_count:
        rotation = round(rotation * line.island_count) / line.island_count
    phases = np.arange(len(places)) * rotation
    phases -= np.floor(phases)
    highest = min(HARMONICS, len(places) // POINTS_PER_HARMONIC)
    series, misfit = fit_series(phases, np.array([places.real, places.imag]), highest)
    # In an island the series misses by the loop's length; the outline misses only by its width.
    scatter = fit_series(angles, distances[None], min(highest, OUTLINE_HARMONICS))[1]
    distance = section.scale * misfit * scatter / (math.hypot(misfit, scatter) or 1.0)
    phases.sort()
    whole = (
        line.kind == "quasiperiodic"
        and misfit < LOOSEST_FIT * distances.max()
        and max((phases[1:] - phases[:-1]).max(), 1 - phases[-1]) < WIDEST_GAP
    )
    spectrum = _spectrum(series) if whole else None
    return Trace(index, line, places, angles, rotation, spectrum, misfit, distance)


def _spectrum(series: Floats) -> Places | None:
    """None for a curve that does not go round the axis."""
    both = series[0] + 1j * series[1]
    cosines, sines = both[::2] / 2, both[1::2] / 2j
    spectrum = np.zeros(len(ORDERS), complex)
    spectrum[HARMONICS:][: len(cosines)] = cosines + sines
    spectrum[HARMONICS::-1][: len(cosines)] += cosines - sines
    backwards, centre, fundamental = spectrum[HARMONICS - 1 : HARMONICS + 2]
    if max(abs(backwards), abs(centre)) > abs(fundamental):
        return None
    return spectrum * (abs(fundamental) / fundamental) ** ORDERS


def typical(radii: Floats) -> float:
    """The mean of the middle half, since radii are unreliable at the tips of a deep crescent."""
    quarter = len(radii) // 4
    return float(np.sort(radii)[quarter : len(radii) - quarter].mean())


class Nest:
    """The good surfaces from the axis outwards. They give every place a radius."""

    def __init__(self, section: Section, traces: list[Trace]) -> None:
        self.section, self.traces = section, traces
        whole = (trace for trace in traces if trace.spectrum is not None)
        self.surfaces = sorted(whole, key=lambda trace: trace.enclosed_radius)
        circle = (ORDERS == 1) + 0j  # stands in where there is no surface
        self.spectra = np.array([trace.spectrum for trace in self.surfaces] or [circle])
        self.radii = np.sqrt(np.abs(np.abs(self.spectra) ** 2 @ ORDERS))
        curves = sampled(self.spectra, ANGLES)
        angles = np.unwrap(turns_of(curves), period=1)
        even = np.arange(ANGLES + 1) / ANGLES
        outlines = [
            np.interp(even, each, distances)
            for each, distances in zip(
                np.maximum.accumulate(np.hstack([angles - 1, angles, angles + 1]), axis=1),
                np.tile(np.abs(curves), 3),
                strict=True,
            )
        ]
        self._outlines = np.maximum.accumulate([np.zeros(ANGLES + 1), *outlines])
        self.point_radii = {
            trace: self.radius_at(trace.places) for trace in traces if trace.spectrum is None
        }
        self.extent = {trace: (trace.enclosed_radius,) * 2 for trace in self.surfaces} | {
            trace: (radii.min(), radii.max()) for trace, radii in self.point_radii.items()
        }
        self.radius = {trace: trace.enclosed_radius for trace in self.surfaces} | {
            trace: typical(radii) for trace, radii in self.point_radii.items()
        }

    def radius_at(self, places: Places) -> Floats:
        """Interpolated between the surfaces, and in proportion beyond the last."""
        cell, part = np.divmod(turns_of(places) % 1 * ANGLES, 1)
        cell, distances = cell.astype(int) % ANGLES, np.abs(places)
        inside = (self._outlines[1:, cell] < distances).sum(axis=0)
        beyond = inside == len(self.radii)
        rows = np.array([np.where(beyond, 0, inside), np.minimum(inside + 1, len(self.radii))])
        low, high = self._outlines[rows, cell] * (1 - part) + self._outlines[rows, cell + 1] * part
        inner, outer = np.append(0.0, self.radii)[rows]
        share = (distances - low) / np.maximum(high - low, 1e-12)
        return inner + (outer - inner) * np.where(beyond, share, share.clip(0, 1))

    def outline_at(self, radius: float, turns: Floats) -> Floats:
        """The distance from the axis of the curve at a radius, at these polar angles."""
        radii = np.append(0.0, self.radii)
        outer = min(int(np.searchsorted(radii, radius)), len(self.radii))
        inner = outer - 1 if radius <= radii[-1] else 0
        low, high = self._outlines[[inner, outer]]
        outline = low + (high - low) * (radius - radii[inner]) / (radii[outer] - radii[inner])
        return np.interp(turns % 1 * ANGLES, np.arange(ANGLES + 1), outline)

    @cached_property
    def lost_starts(self) -> list[float]:
        """The radii at which lost lines began, however short they are."""
        starts = [line.points[:1] for line in self.section.lines if line.lost and len(line.points)]
        return self.radius_at(self.section.places(np.vstack(starts))).tolist() if starts else []

    @cached_property
    def spacing(self) -> float:
        """The mean distance between neighbouring lines."""
        radii = [self.radius[trace] for trace in self.traces if not trace.line.lost] or [0.0]
        return float(np.ptp(radii)) / max(len(radii) - 1, 1)

"""Tell a doublet's second core from an island: it is as round as the first, and about as large."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.axis import CENTRAL, Ring, crosses_of, seen_from
from fluxmark.science.orbits.geometry.straightening import mean_radius

ALIKE = 0.87  # the roundness of an ellipse of 1.7 to 1; a pendulum's island is at least 2 to 1
FEWEST_SURFACES = 2  # in each core
THIN = 0.2  # a thicker ring may be chaos that strays from one core into the other
# Of the distance between the two axes.
LEAST_CORE, LARGEST_CORE = 0.15, 0.7
WAIST = 0.5  # a line round both cores comes this near their midpoint
FLATTEST_CORE = 1.7  # to 1, across the line between the axes
MOST_TRIED = 6  # of the smallest loops

Axis = tuple[float, float]


def second_axis(rings: Sequence[Ring]) -> Axis | None:
    """The rings are seen about the first axis."""
    rings = sorted(rings, key=lambda ring: mean_radius(ring.shape))
    first = [ring for ring in rings if ring.is_surface_round_origin]
    beside = [ring for ring in rings if ring.is_surface and ring.off_centre > 1]
    if not first or not beside:
        return None
    thin = [ring for ring in first + beside if ring.thickness < THIN]
    first_sizes, second_sizes = _core_sizes(_between((0, 0), beside[0].centre, thin))
    if min(len(first_sizes), len(second_sizes)) < FEWEST_SURFACES:
        return None
    are_cores = max(second_sizes) > LEAST_CORE and max(first_sizes + second_sizes) < LARGEST_CORE
    return beside[0].centre if _are_alike(first[0], beside[0]) and are_cores else None


def axes_beside_waist(rings: Sequence[Ring]) -> tuple[Axis, Axis] | None:
    """Both axes, wherever the origin is. The outer surfaces draw its estimate to the X-point."""
    thin = [ring for ring in rings if ring.closed and ring.thickness < THIN]
    surfaces = [ring for ring in thin if ring.is_surface]
    surfaces.sort(key=lambda ring: mean_radius(ring.shape))
    for one, other in combinations(surfaces[:MOST_TRIED], 2):
        if one.centre == other.centre or not _are_alike(one, other):
            continue
        lines = _between(one.centre, other.centre, [one, other, *thin])
        is_round = all(map(_is_round, lines[:2]))
        if is_round and _form_doublet(lines) and _fill_plot(one, other, surfaces):
            return _innermost(one, surfaces).centre, _innermost(other, surfaces).centre
    return None


def _innermost(ring: Ring, by_size: list[Ring]) -> Ring:
    return by_size[int(np.argmax(seen_from(ring, crosses_of(by_size))[0] < CENTRAL))]


def _between(start: Axis, end: Axis, rings: Sequence[Ring]) -> list[Floats]:
    """Their points as complex numbers, in a plane where `start` is at 0 and `end` at 1."""
    origin, unit = complex(*start), complex(*end) - complex(*start)
    return [(ring.sample @ [1, 1j] - origin) / unit for ring in rings]


def _core_sizes(lines: list[Floats]) -> tuple[list[float], list[float]]:
    """How far each line round one axis alone reaches towards the other."""
    spans = [(line.real.min(), line.real.max()) for line in lines]
    return (
        [high for low, high in spans if low < 0 < high < 1],
        [1 - low for low, high in spans if 0 < low < 1 < high],
    )


def _are_alike(one: Ring, other: Ring) -> bool:
    return bool(seen_from(one, crosses_of([other]))[1][0] > ALIKE)


def _is_round(line: Floats) -> bool:
    return bool(np.ptp(line.imag) < FLATTEST_CORE * np.ptp(line.real))


def _form_doublet(lines: list[Floats]) -> bool:
    first_sizes, second_sizes = _core_sizes(lines)
    sizes = first_sizes + second_sizes
    are_cores = first_sizes and second_sizes and LEAST_CORE < max(sizes) < LARGEST_CORE
    return bool(are_cores) and any(map(_has_waist, lines))


def _has_waist(line: Floats) -> bool:
    """A surface beside a chain also passes near the middle of two islands, but on one side only."""
    sides = np.sign(line.imag[np.abs(line - 0.5) < WAIST])
    return bool(line.real.min() < 0 and line.real.max() > 1 and -1 in sides and 1 in sides)


def _fill_plot(one: Ring, other: Ring, surfaces: list[Ring]) -> bool:
    """Whether no larger surface lies beside both, as a core's do beside two islands."""
    crosses, least = crosses_of([one, other]), mean_radius(other.shape)
    larger = (ring for ring in surfaces if mean_radius(ring.shape) > 2 * least)
    return all(seen_from(ring, crosses)[0].min() < 1 for ring in larger)

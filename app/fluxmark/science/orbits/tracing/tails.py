"""Cut what a tracer writes after it has lost a line, and read round punctures that it missed."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.orbits.plot import FEWEST_POINTS, Geometry, Orbit

SAME_PLACE = 1e-9  # of a coordinate's size
FEWEST_ON_WALL = 3
FAR = 100.0  # times the size of the start points: an overflow or a fill value such as −999
MOST_RETURNS = 10  # from so far away
ESCAPED = 1.5  # times the reach of the confined lines
FEWEST_CONFINED = 3  # lines that are enough to show that reach
EARLY_END = 0.9  # of the length that most lines have
NEAR_EDGE = 0.85  # of the reach


def without_stall(orbit: Orbit) -> Orbit:
    """Cut a last point that is written again and again: a fill value, or where the line stuck."""
    points = orbit.points
    if len(points) < 3 or not _same(points[-1], points[-2]).all():
        return orbit
    moves = np.flatnonzero(~_same(points[1:], points[:-1]).all(axis=1))
    if not len(moves):
        return orbit  # the axis, or a line that was never traced
    # Rounding repeats the points of a slow line, but all along it.
    longest_pause = np.diff(moves, prepend=-1).max() - 1
    repeats = len(points) - 2 - moves[-1]
    return _lost_after(orbit, moves[-1] + 1) if repeats > 3 * longest_pause else orbit


def without_tails(orbits: Sequence[Orbit], geometry: Geometry) -> list[Orbit]:
    """Lines that stop where they were lost, each as its longest stretch of finite points."""
    orbits = [_longest_stretch(orbit) for orbit in _without_overflow(orbits, geometry)]
    if geometry == "toroidal":
        orbits = _without_escapes(orbits)
    return _with_early_ends_lost(_without_slides(orbits, geometry), geometry)


def _same(one: Floats, other: Floats) -> Bools:
    with np.errstate(invalid="ignore"):
        return np.abs(one - other) <= SAME_PLACE * np.abs(other)


def _lost_after(orbit: Orbit, count: int) -> Orbit:
    start = orbit.start
    if start is None and count == 0 < len(orbit.points):
        start = _first_point(orbit)
    return replace(orbit, points=orbit.points[:count], lost=True, start=start)


def _first_point(orbit: Orbit) -> tuple[float, float]:
    return float(orbit.points[0, 0]), float(orbit.points[0, 1])


def _bounded(points: Floats, geometry: Geometry) -> Floats:
    """The coordinates in which a line can leave."""
    return points[:, 1:] if geometry == "slab" else points


def _without_overflow(orbits: Sequence[Orbit], geometry: Geometry) -> list[Orbit]:
    """Far points become missing values, and a line that ends far away ends where it left."""
    sizes = [np.abs(_bounded(orbit.points, geometry)) for orbit in orbits]
    starts = [size[0].max() for size in sizes if len(size) and np.isfinite(size[0]).all()]
    limit = FAR * max(float(np.median(starts)) if starts else 0.0, 1.0)
    overflows = [bool((size > limit).any()) for size in sizes]
    if not any(overflows) or any(_keeps_returning(size, limit) for size in sizes):
        return list(orbits)
    confined = [size for size, far in zip(sizes, overflows, strict=True) if len(size) and not far]
    reach = max((np.nanmax(size, initial=0) for size in confined), default=0.0)
    cut = []
    for orbit, size, far in zip(orbits, sizes, overflows, strict=True):
        if far:
            size = size.max(axis=1)
            orbit = replace(orbit, points=np.where(size[:, None] > limit, np.nan, orbit.points))
            if size[-1] > limit:
                inside = size <= ESCAPED * max(reach, size[0] if size[0] <= limit else 0.0)
                count = np.flatnonzero(inside).max(initial=-1) + 1
                orbit = replace(orbit, points=_before_flight(orbit.points, count), lost=True)
        cut.append(orbit)
    return cut


def _keeps_returning(size: Floats, limit: float) -> bool:
    """From ever different places beyond the limit, which the starts then understate."""
    size = size.max(axis=1)
    returns = size[:-1][(size[:-1] > limit) & (size[1:] <= limit)]
    return len(np.unique(returns[returns < FAR * limit])) > MOST_RETURNS


def _before_flight(points: Floats, count: int) -> Floats:
    """The first `count` points, less those that already speed straight on towards the rest."""
    steps = np.diff(points[: count + 1] @ np.array([1, 1j]))
    with np.errstate(all="ignore"):
        speeding = np.abs(steps[1:] / steps[:-1] - 1.5) < 0.51
    if not speeding[-1:].any():
        return points[:count]
    return points[: np.flatnonzero(~speeding).max(initial=0) + 1]


def _longest_stretch(orbit: Orbit) -> Orbit:
    """Closing a gap would break the rotation from which the class is judged."""
    finite = np.isfinite(orbit.points[:, 0]) & np.isfinite(orbit.points[:, 1])
    if finite.all():
        return orbit
    starts, stops = np.flatnonzero(np.diff(np.r_[False, finite, False])).reshape(-1, 2).T
    if not len(starts):
        return replace(orbit, points=orbit.points[:0], lost=True)
    best = np.argmax(stops - starts)
    start = orbit.start or (_first_point(orbit) if finite[0] and best else None)
    points = orbit.points[starts[best] : stops[best]]
    return replace(orbit, points=points, start=start, left_out=len(finite) - len(points))


def _box(lines: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The middle of the lines, and half their extent."""
    columns = np.concatenate(lines).T
    low, high = np.array([(column.min(), column.max()) for column in columns]).T
    return (low + high) / 2, np.maximum((high - low) / 2, np.finfo(float).tiny ** 0.25)


def _without_escapes(orbits: list[Orbit]) -> list[Orbit]:
    """Cut the last points of a line that flies steadily away from all the others."""
    long = [orbit.points for orbit in orbits if len(orbit.points) >= FEWEST_POINTS]
    if len(long) <= FEWEST_CONFINED:
        return orbits
    centre = np.median([points[0] for points in long], axis=0).tolist()
    flights = [_flight_from(orbit.points, centre) for orbit in orbits]
    middle, half = _box([o.points[:at] for o, at in zip(orbits, flights, strict=True)])
    cut = []
    for orbit, flight in zip(orbits, flights, strict=True):
        outside = np.abs(orbit.points[flight:] - middle) > ESCAPED * half
        # A slow line may leave the box as well, but not by leaps.
        if outside[-1:].any() and _leaps(orbit.points[flight - 1 :], half):
            count = flight + int(outside.any(axis=1).argmax())
            orbit = _lost_after(orbit, len(_before_flight(orbit.points, count)))
        cut.append(orbit)
    return cut


def _flight_from(points: Floats, centre: list[float]) -> int:
    """From which point on the distance from the centre only grows."""
    later = math.inf
    for place in range(len(points) - 1, -1, -1):
        distance = math.dist(points[place].tolist(), centre)
        if distance >= later:
            return place + 2
        later = distance
    return 1


def _leaps(points: Floats, half: Floats) -> bool:
    return bool((np.abs(np.diff(points, axis=0)) > (ESCAPED - 1) / 10 * half).any())


def _without_slides(orbits: list[Orbit], geometry: Geometry) -> list[Orbit]:
    """Cut the last points if they all lie on the box, where a tracer clamps a line."""
    lines = [_bounded(orbit.points, geometry) for orbit in orbits]
    if not any(map(len, lines)):
        return orbits
    middle, half = _box(lines)
    cut = []
    for orbit, line in zip(orbits, lines, strict=True):
        if len(line) > FEWEST_ON_WALL and _on_wall(line[-FEWEST_ON_WALL:], middle, half).all():
            inside = np.flatnonzero(~_on_wall(line, middle, half))
            # In a slab the outermost surface may be flat, and a slow line touches the box often.
            if len(inside) and len(line) - len(inside) < 2 * (len(line) - 1 - inside[-1]):
                orbit = _lost_after(orbit, inside[-1] + 1)
        cut.append(orbit)
    return cut


def _on_wall(points: Floats, middle: Floats, half: Floats) -> Bools:
    on_wall: Bools = (np.abs(points - middle) / half).max(axis=1) >= 1 - SAME_PLACE
    return on_wall


def _with_early_ends_lost(orbits: list[Orbit], geometry: Geometry) -> list[Orbit]:
    """Where most lines have one length, a line that ends sooner out at the edge was lost."""
    lengths = [len(orbit.points) + orbit.left_out for orbit in orbits]
    counts = Counter(lengths)
    ((usual, count),) = counts.most_common(1) or [(0, 0)]
    if not usual or 2 * count <= len(orbits) or min(lengths) >= EARLY_END * usual:
        return orbits
    lines = [_bounded(orbit.points, geometry) for orbit in orbits]
    middle, half = _box([line for line, n in zip(lines, lengths, strict=True) if n == usual])
    early = [
        length < EARLY_END * usual and _ends_outside(line, middle, half, length, counts[length])
        for line, length in zip(lines, lengths, strict=True)
    ]
    if any(early) and _left_a_window([orbit.points for orbit in compress(orbits, early)]):
        return orbits
    return [
        replace(orbit, lost=True) if is_early else orbit
        for orbit, is_early in zip(orbits, early, strict=True)
    ]


def _left_a_window(lines: list[Floats]) -> bool:
    # Imported late, since most files are read without loading Numba.
    from fluxmark.science.orbits.geometry.cutout import CUT_SHARE, has_jumps

    return sum(map(has_jumps, lines)) > CUT_SHARE * len(lines)


def _ends_outside(line: Floats, middle: Floats, half: Floats, length: int, sharing: int) -> bool:
    """Whether it reaches the edge, and was not just traced to another round number of points."""
    reach = np.linalg.norm((line - middle) / half, axis=1)
    last = max(length // 10, FEWEST_ON_WALL)
    is_round = length % (10 if sharing > 1 else 50) <= 1
    if len(reach) <= last or not is_round:
        return bool(reach.max(initial=0) > NEAR_EDGE)
    return bool(reach[-last:].max() > max(NEAR_EDGE, 1.01 * reach[:-last].max()))

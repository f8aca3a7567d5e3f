"""Count the whole poloidal turns of lines that were saved on several planes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.plot import Geometry

MOST_LINES, RETURNS_FOLLOWED = 100, 100  # the other lines follow by continuity
FOLLOWED, CLEARLY = 40, 1.1  # punctures that show a sense of rotation, and by what factor
MOST_RINGS = 12  # that are tried as the innermost, and that are asked about each
FEWEST_RETURNS = 8  # to each plane
# Planes this near, in toroidal turns, and steps this small, in poloidal turns, can hide a whole
# turn only if ι is above 2.6.
WIDEST_SPACING, LARGEST_STEP = 0.26, 0.35
FITS = 0.4  # the least share of the points that a rotation of the right rate explains
EVEN = 0.1  # of a step
AGREEING = 0.6  # the mean resultant length of the steps between two planes
ROUND = 0.7  # the same for a line's angles on one plane is below this if it goes round the centre
LARGEST_DOUBT = 0.4  # poloidal turns per toroidal turn; at 0.5 another whole turn would fit as well


class Crossings(NamedTuple):
    """One line's punctures of all the planes, in tracing order."""

    planes: Ints  # each puncture's place among the planes' angles
    points: Floats  # (n, 2) R and Z


def oriented(turns: float | None, points: Floats, geometry: Geometry) -> float | None:
    """A code's turns per puncture with the sign that the points show; None if they do not fit."""
    points = points[:FOLLOWED]
    if turns is None or not math.isfinite(turns) or len(points) < 4:
        return None
    z = np.exp(1j * points[:, 0]) if geometry == "slab" else (points - points.mean(0)) @ (1, 1j)
    steady = np.exp(1j * math.tau * turns * np.arange(len(z)))
    along, against = abs(z @ steady.conj()), abs(z @ steady)
    if max(along, against) < max(CLEARLY * min(along, against), FITS * np.abs(z).sum()):
        return None
    return turns if along > against else -turns


def turns_in_stack(stack: Floats, periods: int, assumed: bool = False) -> list[float | None]:
    """Turns per field period, from (lines, returns, planes, 2) points on evenly spaced planes.

    If that spacing is only `assumed`, the step back to the first plane must be like the others.
    """
    count = stack.shape[2]
    stack = stack[:, :RETURNS_FOLLOWED]
    planes = np.tile(np.arange(count), stack.shape[1])
    lines = [Crossings(planes, line.reshape(-1, 2)) for line in stack]
    turns = turns_per_transit(lines, np.arange(count) / (count * periods), periods, assumed)
    return [None if each is None else each / periods for each in turns]


def turns_per_transit(
    lines: Sequence[Crossings], angles: Floats, periods: int = 1, assumed: bool = False
) -> list[float | None]:
    """Roughly, each line's anticlockwise turns while it goes once round the torus.

    `angles` are the planes' toroidal angles in turns, rising; they repeat `periods` times. Each
    plane's centre is that of the innermost line. None is what the planes do not tell.
    """
    count = len(angles)
    looked_at = set(range(0, len(lines), math.ceil(len(lines) / MOST_LINES) or 1))
    most = RETURNS_FOLLOWED * count
    lines = [_written(line, most * (index in looked_at)) for index, line in enumerate(lines)]
    spacings = (np.roll(angles, -1) - angles) % (1 / periods)
    if count < 2 or np.sum(spacings <= WIDEST_SPACING) < 2:
        return [None] * len(lines)
    full = [ln for ln in lines if np.bincount(ln.planes, minlength=count).min() >= FEWEST_RETURNS]
    if (innermost := _innermost(full)) is None:
        return [None] * len(lines)
    centres, whitenings = _rounding_maps(innermost, count)
    return [_turns(_steps(line, centres, whitenings), spacings, assumed) for line in lines]


def _written(line: Crossings, most: int) -> Crossings:
    points = line.points[:most].astype(float)
    written = np.isfinite(points).all(axis=1) & (points[:, 0] > 0)
    return Crossings(line.planes[:most][written], points[written])


def _innermost(lines: Sequence[Crossings]) -> Crossings | None:
    """The smallest ring on the first plane whose centre the other lines circle.

    A lone island is a small ring too, but off centre.
    """
    rings = [line.points[line.planes == 0] for line in lines]
    sizes = np.array([np.linalg.det(np.cov(ring.T)) for ring in rings])
    order = [index for index in np.argsort(sizes) if sizes[index] > 0]
    others = order[:: math.ceil(len(order) / MOST_RINGS) or 1]
    circled = [
        sum(_goes_round(_angles(rings[other], rings[index].mean(axis=0))) for other in others)
        for index in order[:MOST_RINGS]
    ]
    if not circled or max(circled) < min(2, len(order)):
        return None
    chosen: int = order[int(np.argmax(np.array(circled) >= 0.9 * max(circled)))]
    return lines[chosen]


def _angles(points: Floats, centre: Floats) -> Floats:
    return np.arctan2(points[:, 1] - centre[1], points[:, 0] - centre[0])


def _goes_round(angles: Floats) -> bool:
    ordered = np.sort(angles)
    return bool(np.diff(ordered, append=ordered[0] + math.tau).max() < 0.8 * math.pi)


def _rounding_maps(line: Crossings, count: int) -> tuple[Floats, Floats]:
    """On each plane: the line's centre, and the stretch that makes it round without turning it."""
    rings = [line.points[line.planes == plane] for plane in range(count)]
    variances, directions = np.linalg.eigh([np.cov(ring.T) for ring in rings])
    scaled = directions / np.sqrt(variances.clip(min=np.finfo(float).tiny))[:, None, :]
    return np.array([ring.mean(axis=0) for ring in rings]), scaled @ directions.transpose(0, 2, 1)


def _steps(line: Crossings, centres: Floats, whitenings: Floats) -> Floats:
    """The mean poloidal turns across the gap after each plane; NaN where the points disagree."""
    count, planes = len(centres), line.planes
    x, y = np.einsum("nij,nj->in", whitenings[planes], line.points - centres[planes])
    angles = np.arctan2(y, x)
    on_first = angles[planes == 0]
    if len(on_first) < FEWEST_RETURNS or abs(np.exp(1j * on_first).mean()) > ROUND:
        return np.full(count, np.nan)
    moves = np.diff(planes) % count
    backwards = np.mean(moves == 1) < 0.5
    follows = moves == (count - 1 if backwards else 1)
    gaps = (planes[1:] if backwards else planes[:-1])[follows]
    sums = np.zeros(count, complex)
    np.add.at(sums, gaps, np.exp(1j * np.diff(angles)[follows]))
    agree = np.abs(sums) > AGREEING * np.bincount(gaps, minlength=count).clip(min=FEWEST_RETURNS)
    return np.where(agree, np.angle(sums) / math.tau, np.nan)


def _turns(steps: Floats, spacings: Floats, assumed: bool) -> float | None:
    seen = (spacings <= WIDEST_SPACING) & (np.abs(steps) < LARGEST_STEP)
    if seen.sum() < 2:
        return None
    if assumed and not (
        seen.all() and abs(steps[-1] - steps[0]) < np.ptp(steps[:-1]) + EVEN * abs(steps[0])
    ):
        return None
    # Between the planes that were not saved, the line turns at a rate like the others.
    rates, unseen = steps[seen] / spacings[seen], 1 - spacings[seen].sum() / spacings.sum()
    if unseen * np.ptp(rates) / 2 > LARGEST_DOUBT:
        return None
    return float(steps[seen].sum() / spacings[seen].sum())

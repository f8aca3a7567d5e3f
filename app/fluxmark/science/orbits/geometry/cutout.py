"""A plot that was saved only inside a window: its lines are arcs, with most punctures missing."""

import math
from collections.abc import Sequence

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.orbits.geometry.nearest import nearest_neighbours
from fluxmark.science.orbits.physics.fourier import largest_gap
from fluxmark.science.orbits.plot import FEWEST_POINTS, Orbit
from fluxmark.science.orbits.tracing.angles import skips_punctures

Box = tuple[float, float, float, float]  # lowest R, lowest Z, highest R, highest Z

FEWEST_TRIED, MOST_TRIED = 5, 16  # lines that are searched for jumps
JUMP_POINTS, MOST_POINTS = 500, 2000  # from the start of each line
GROUP = 4  # neighbours
JUMP, ROUNDING = 0.25, 1e-4  # of a line's extent
# At a jump the distance between neighbours grows this many times, and so much more than elsewhere.
LEAST_GROWTH, STANDS_OUT = 12.0, 4.0
NEAR_IN_FILE = 0.1  # of the points
SAME_LENGTH = 0.97  # a tracer that stops at a set time makes a few punctures more or less
TOUCHING = 3.0  # times the mean distance between a line's points, as a share of the box
NEAREST, FARTHEST = 0.004, 0.03  # the limits of that share
FEWEST_CUT, CUT_SHARE = 3, 0.25  # lines that end at one side
SPREAD = 0.25  # of that side. Closed curves all touch it at one place.
CORNER = 0.1  # of each side
ONE_SIDE = 0.4  # of the turn round the axis has no point
STRAIGHTEST = 30.0  # the largest radius of an arc, in units of the box
FILLED_TURN = 0.9  # the share of a turn to which an arc is stretched


def find_window(orbits: Sequence[Orbit], axis: tuple[float, float] | None) -> Box | None:
    """The box of the points, if the lines show that they were saved only inside some window."""
    # Lost lines end at a wall, which is no window.
    lines = [orbit.points for orbit in orbits if not orbit.lost]
    longest = max(map(len, lines), default=0)
    shorter = [line for line in lines if len(line) < longest]
    # A window takes a different share of each line, so lines of one length need more evidence.
    suspects = shorter or lines
    most = MOST_TRIED if shorter else FEWEST_TRIED
    suspects = suspects[:: math.ceil(len(suspects) / most) or 1]
    jumping = [line for line in suspects if has_jumps(line)]
    if len(lines) >= FEWEST_CUT and min(map(len, lines)) > SAME_LENGTH * longest:
        jumping = [line for line in jumping if _is_in_order(line)]
    enough = max(2, CUT_SHARE * len(suspects) if shorter else len(suspects) / 2 + 1)
    is_window = len(jumping) >= enough or any(map(_is_cut_arc, jumping))
    if not is_window and len({len(orbit.points) for orbit in orbits}) < FEWEST_CUT:
        return None
    points = np.concatenate([orbit.points[:MOST_POINTS] for orbit in orbits])
    (low_r, high_r), (low_z, high_z) = ((float(c.min()), float(c.max())) for c in points.T)
    box = (low_r, low_z, high_r, high_z)
    if low_r == high_r or low_z == high_z:
        return None
    is_window = is_window or _fills_corners(points, box)
    # Short lines beside whole ones were more likely lost unmarked, unless some of them jump.
    if not is_window and shorter and (jumping or len(lines) - len(shorter) < FEWEST_CUT):
        is_window = any(_cuts_many(lines, box, side) for side in range(4))
        is_window |= axis is not None and _lies_to_one_side(points - axis)
    return box if is_window else None


def has_jumps(line: Floats) -> bool:
    """Whether two groups of neighbours land far apart, as no whole line's do.

    At such a place one group just stays in the window, and the other has to go round again.
    """
    points = line[:JUMP_POINTS]
    if len(points) < FEWEST_POINTS or not (extent := math.hypot(*map(np.ptp, points.T))):
        return False
    z = points[:, 0] + 1j * points[:, 1]
    one, others = np.arange(1, len(z) - 1)[:, None], nearest_neighbours(points[1:-1], GROUP) + 1
    before = np.abs(z[others] - z[one]) + ROUNDING * extent
    for step in (1, -1):
        after = np.abs(z[others + step] - z[one + step])
        # A puncture that the tracer missed sends one point astray, and no group.
        in_group = after.min(axis=1) < JUMP / 2 * extent
        jumps = (after > JUMP * extent) & in_group[:, None] & in_group[others - 1]
        if not jumps.any():
            return False
        growth = after / before
        if growth[jumps].max() < max(LEAST_GROWTH, STANDS_OUT * np.quantile(growth, 0.9)):
            return False
    return True


def _is_in_order(line: Floats) -> bool:
    """Sorted neighbours follow each other in the file, and most shuffled ones part at once."""
    points = line[:JUMP_POINTS]
    nearest = nearest_neighbours(points[:-1], 1)[:, 0]
    is_sorted = np.median(np.abs(nearest - np.arange(len(nearest)))) < NEAR_IN_FILE * len(points)
    after = np.hypot(*(points[nearest + 1] - points[1:]).T)
    return not is_sorted and bool(np.median(after) < JUMP / 2 * np.hypot(*np.ptp(points, axis=0)))


def _is_cut_arc(line: Floats) -> bool:
    """Thin loops can seem to jump, but one open arc that does is proof enough."""
    for values in line[:JUMP_POINTS].T:
        along = (values - values.min()) / (np.ptp(values) or 1.0)
        if np.diff(np.sort(along)).max() < JUMP / 2 and skips_punctures(along):
            return True
    return False


def _fills_corners(points: Floats, box: Box) -> bool:
    """As chaos does in a window. A whole section is round, and reaches two corners at most."""
    shares = (points - box[:2]) / np.subtract(box[2:], box[:2])
    in_corner = shares[np.abs(shares - 0.5).min(axis=1) > 0.5 - CORNER]
    counts = np.bincount((in_corner > 0.5) @ np.array([1, 2]), minlength=4)
    return bool(np.sort(counts)[1] > CORNER**2 * len(points) / 4)


def _lies_to_one_side(centred: Floats) -> bool:
    return largest_gap(np.arctan2(centred[:, 1], centred[:, 0]) / math.tau) > ONE_SIDE


def _cuts_many(lines: Sequence[Floats], box: Box, side: int) -> bool:
    """Whether many lines run into this side at different places. This needs no tracing order."""
    ends, lengths = [], []
    for line in lines:
        if (near := _near_side(line, box, side)).any():
            along = line[near, 1 - side % 2] / (box[3 - side % 2] - box[1 - side % 2])
            steps = np.diff(np.sort(along))
            ends.append(along[0])
            # A line that is cut meets the side at one or two spots, and does not run along it.
            lengths.append(steps.sum() - steps.max(initial=0))
    is_many = len(ends) >= max(FEWEST_CUT, CUT_SHARE * len(lines))
    return is_many and bool(np.ptp(ends) > max(SPREAD, 4 * float(np.median(lengths))))


def touches_edge(points: Floats, box: Box) -> bool:
    return any(_near_side(points, box, side).any() for side in range(4))


def _near_side(points: Floats, box: Box, side: int) -> Bools:
    column = side % 2
    reach = min(max(TOUCHING / len(points), NEAREST), FARTHEST) * (box[column + 2] - box[column])
    near: Bools = np.abs(points[:, column] - box[side]) < reach
    return near


def centre_of_curvature(arcs: Sequence[Floats], box: Box) -> Floats:
    """The centre of the concentric circles that fit the arcs best."""
    middle, size = np.add(box[:2], box[2:]) / 2, math.dist(box[:2], box[2:])
    scaled = [(arc - middle) / size for arc in arcs]
    # About the centre c, |p|² − 2 c·p is the same all along an arc.
    places = np.concatenate([arc - arc.mean(axis=0) for arc in scaled])
    squares = np.concatenate([(s := (arc**2).sum(axis=1)) - s.mean() for arc in scaled])
    terms = np.column_stack([squares, -2 * places])
    bend, *towards = np.linalg.eigh(terms.T @ terms)[1][:, 0]
    centre = np.array(towards) / math.copysign(max(abs(bend), 1 / STRAIGHTEST), bend)
    found: Floats = middle + size * centre
    return found


def opened_out(centred: Floats) -> Floats:
    """An arc about the origin, stretched along itself until it is nearly a ring."""
    z = centred[:, 0] + 1j * centred[:, 1]
    angles = np.sort(np.angle(z))
    gaps = np.diff(angles, append=angles[0] + math.tau)
    first = angles[(gaps.argmax() + 1) % len(angles)]
    along = (np.angle(z) - first) % math.tau / max(math.tau - gaps.max(), 1e-12)
    ring = np.abs(z) * np.exp(1j * math.tau * FILLED_TURN * along)
    return np.column_stack([ring.real, ring.imag])

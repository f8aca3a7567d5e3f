"""A plot that was saved only inside a window: its lines are arcs, with most punctures missing."""

import math
from collections.abc import Sequence

import numpy as np

from fluxmark.science.arrays import Bools, Floats

Box = tuple[float, float, float, float]  # lowest R, lowest Z, highest R, highest Z

TOUCHING = 3.0  # times the mean distance between a line's points, as a share of the box
NEAREST, FARTHEST = 0.004, 0.03  # the limits of that share
FEWEST_CUT, CUT_SHARE = 3, 0.25  # lines that end at one side
SPREAD = 0.25  # of that side. Closed curves all touch it at one place.
STRAIGHTEST = 30.0  # the largest radius of an arc, in units of the box
FILLED_TURN = 0.9  # the share of a turn to which an arc is stretched


def find_window(lines: Sequence[Floats]) -> Box | None:
    """The box of the points, if many lines run into one of its sides at different places."""
    if len(lines) < FEWEST_CUT:
        return None
    points = np.concatenate(lines)
    (low_r, high_r), (low_z, high_z) = ((float(c.min()), float(c.max())) for c in points.T)
    box = (low_r, low_z, high_r, high_z)
    if low_r == high_r or low_z == high_z:
        return None
    for side in range(4):
        ends, lengths = [], []
        for line in lines:
            if (near := _near_side(line, box, side)).any():
                along = line[near, 1 - side % 2] / (box[3 - side % 2] - box[1 - side % 2])
                steps = np.diff(np.sort(along))
                ends.append(along[0])
                # A line that is cut meets the side at one or two spots, and does not run along it.
                lengths.append(steps.sum() - steps.max(initial=0))
        is_many = len(ends) >= max(FEWEST_CUT, CUT_SHARE * len(lines))
        if is_many and np.ptp(ends) > max(SPREAD, 4 * float(np.median(lengths))):
            return box
    return None


def is_cut(points: Floats, box: Box) -> bool:
    return any(_near_side(points, box, side).any() for side in range(4))


def _near_side(points: Floats, box: Box, side: int) -> Bools:
    column = side % 2
    reach = min(max(TOUCHING / len(points), NEAREST), FARTHEST) * (box[column + 2] - box[column])
    near: Bools = np.abs(points[:, column] - box[side]) < reach
    return near


def centre_of_curvature(arcs: Sequence[Floats], box: Box) -> tuple[Floats, float]:
    """The centre of the concentric circles that fit the arcs best, and their typical radius."""
    middle, size = np.add(box[:2], box[2:]) / 2, math.dist(box[:2], box[2:])
    scaled = [(arc - middle) / size for arc in arcs]
    # About the centre c, |p|² − 2 c·p is the same all along an arc.
    places = np.concatenate([arc - arc.mean(axis=0) for arc in scaled])
    squares = np.concatenate([(s := (arc**2).sum(axis=1)) - s.mean() for arc in scaled])
    terms = np.column_stack([squares, -2 * places])
    bend, *towards = np.linalg.eigh(terms.T @ terms)[1][:, 0]
    centre = np.array(towards) / math.copysign(max(abs(bend), 1 / STRAIGHTEST), bend)
    radius = np.median([np.hypot(*(arc - centre).T).mean() for arc in scaled])
    return middle + size * centre, float(size * radius)


def opened_out(centred: Floats) -> Floats:
    """An arc about the origin, stretched along itself until it is nearly a ring."""
    z = centred[:, 0] + 1j * centred[:, 1]
    angles = np.sort(np.angle(z))
    gaps = np.diff(angles, append=angles[0] + math.tau)
    first = angles[(gaps.argmax() + 1) % len(angles)]
    along = (np.angle(z) - first) % math.tau / max(math.tau - gaps.max(), 1e-12)
    ring = np.abs(z) * np.exp(1j * math.tau * FILLED_TURN * along)
    return np.column_stack([ring.real, ring.imag])

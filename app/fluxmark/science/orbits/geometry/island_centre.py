"""Notice when an estimated axis may be an island's centre.

The loops of an island that a line returns to at every puncture are nested like surfaces. They
differ only in shape: an island is far thinner than what lies round it. With nothing round it, it
is small or thin for a plasma, and turns slowly.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.axis import Ring, crosses_of, seen_from
from fluxmark.science.orbits.geometry.straightening import (
    SAMPLE,
    WELL_INSIDE,
    mean_radius,
    sample_of,
    straighten,
)
from fluxmark.science.orbits.physics.rotation import find_rotation

CLOSED, THIN = 0.1, 0.25  # the largest empty share and thickness of a loop
UNLIKE, FAR_UNLIKE = 0.65, 0.55  # the roundness of ellipses of 2.7 and 3.3 to 1
WELL_APART = 0.72  # of the radius of what lies round a loop; any nearer, their shapes are alike
ASIDE = 0.72  # of the radius of all the points together
OUTLINE_POINTS = 2000
THINNER_THAN_PLASMA = 12.0  # length over width
# A lone nest is in doubt if it is thinner and smaller than either pair: (length over width,
# radius over R).
LONE_ISLANDS = ((1.8, 1 / 40), (4.5, 1 / 12))
SLOW = 0.125  # turns per puncture


def doubted_loop(
    rings: Sequence[Ring], lines: Sequence[Floats], axis: tuple[float, float], size: float
) -> Ring | None:
    """The outermost loop round the origin, if those loops may be an island's.

    `rings` are the `lines` about the `axis`, in units of `size`.
    """
    round_origin = [
        (ring, line)
        for ring, line in zip(rings, lines, strict=True)
        if ring.empty < CLOSED and ring.thickness < THIN and ring.off_centre < WELL_INSIDE
    ]
    if not round_origin:
        return None
    round_origin.sort(key=lambda each: mean_radius(each[0].shape))
    outline = Ring.through(sample_of(np.concatenate([r.sample for r in rings]), OUTLINE_POINTS))
    loops = [ring for ring, _ in round_origin]
    for loop, around in pairwise([*loops, outline]):
        if _is_thinner(loop, around):
            return loop
    # A large island's shape may change gradually, but it lies well to one side.
    remoteness, roundness = seen_from(outline, crosses_of(loops))
    if remoteness[0] > ASIDE and roundness[0] < FAR_UNLIKE and _is_thinner(loops[0], outline):
        return loops[np.flatnonzero(remoteness > ASIDE / 2)[-1]]
    loop, line = round_origin[-1]
    is_small = any(
        mean_radius(loop.shape) * size < share * axis[0] and _elongation(loop) > least
        for least, share in LONE_ISLANDS
    )
    if is_small and _is_slow((line[:SAMPLE] - axis) / size, loop):
        return loop
    return loop if _elongation(loops[0]) > THINNER_THAN_PLASMA else None


def _is_thinner(loop: Ring, around: Ring) -> bool:
    if mean_radius(loop.shape) > WELL_APART * mean_radius(around.shape):
        return False
    roundness = seen_from(around, crosses_of([loop]))[1][0]
    return bool(roundness < UNLIKE) and _elongation(loop) > _elongation(around)


def _elongation(ring: Ring) -> float:
    _, right, left, top, bottom = crosses_of([ring])[0]
    longest, shortest = np.linalg.svd([right - left, top - bottom], compute_uv=False)
    return float(longest / shortest)


def _is_slow(line: Floats, ring: Ring) -> bool:
    x, y = straighten(line, ring.shape).T
    return abs(math.remainder(find_rotation(np.arctan2(y, x) / math.tau).number, 1)) < SLOW

"""The local features of Kamath (2022), section 4.2.3: one 2° window about every point."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.kernels import vector_kernel

HALF_WINDOW = math.radians(1.0)
FEWEST_POINTS = 5  # a valid window has "more than four points"
GRID = 4
# A width below this share of r is floating-point error, which scaling must not magnify.
NARROWEST_WIDTH = 1e-9
# A window of more points than this stands in for its next neighbours, until one point in
# REUSE_DIVISOR has changed. That keeps the work linear when every point is in one window.
CROWDED = 512
REUSE_DIVISOR = 32
# Below this share of its scale, a polynomial term is not determined by the window's angles.
SINGULAR = 1e-10


class Windows(NamedTuple):
    """Values in order of θ: ldtheta for every point, the others for each valid point."""

    lserr: Floats  # largest error of a parabola, as a share of the widest window's radial width
    spread: Floats  # occupied share of the 4×4 grid
    conc: Floats  # share of the orbit's points
    ldtheta: Floats  # radians to the point on the left


def local_features(theta: Floats, r: Floats) -> Windows:
    """Of one or more points in any order, with `theta` in [-π, π]."""
    theta, r, starts, stops, first, ldtheta = _wrapped_windows(theta, r, theta.argsort())
    return Windows(*_fit_windows(theta, r, starts, stops, first), ldtheta)


@vector_kernel
def _wrapped_windows(
    theta: Floats, r: Floats, order: Ints
) -> tuple[Floats, Floats, Ints, Ints, int, Floats]:
    """Sort, and repeat the points near ±π on the other side, so that every window is one slice."""
    count = len(theta)
    before = after = 0
    for angle in theta:
        before += angle - math.tau >= theta[order[0]] - HALF_WINDOW
        after += angle + math.tau <= theta[order[-1]] + HALF_WINDOW
    total = before + count + after
    long_theta, long_r = np.empty(total), np.empty(total)
    for i in range(total):
        turn = (i >= before + count) - (i < before)
        point = order[i - before - turn * count]
        long_theta[i], long_r[i] = theta[point] + turn * math.tau, r[point]

    starts, stops, ldtheta = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    start = stop = 0
    previous = theta[order[-1]] - math.tau
    for i in range(count):
        centre = long_theta[before + i]
        while long_theta[start] < centre - HALF_WINDOW:
            start += 1
        while stop < total and long_theta[stop] <= centre + HALF_WINDOW:
            stop += 1
        starts[i], stops[i], ldtheta[i], previous = start, stop, centre - previous, centre
    return long_theta, long_r, starts, stops, before, ldtheta


@vector_kernel
def _fit_windows(
    theta: Floats, r: Floats, starts: Ints, stops: Ints, first: int
) -> tuple[Floats, Floats, Floats]:
    count = len(starts)
    lowest, errors = np.empty(count), np.empty(count)
    widest = 1e-300
    fitted = 0
    for i in range(count):
        size = stops[i] - starts[i]
        moved = starts[i] - starts[fitted] + stops[i] - stops[fitted] + i - fitted
        if i > 0 and size > CROWDED and moved * REUSE_DIVISOR < size:
            errors[i] = -1.0
            continue
        fitted = i
        lowest[i], highest, errors[i] = _parabola(theta, r, starts[i], stops[i], first + i)
        widest = max(widest, highest - lowest[i], NARROWEST_WIDTH * abs(highest))

    lserr, spread, conc = np.empty(count), np.empty(count), np.empty(count)
    valid = 0
    error = occupied = 0.0
    for i in range(count):
        if stops[i] - starts[i] < FEWEST_POINTS:
            continue
        if errors[i] >= 0:
            error = errors[i] / widest
            centre = theta[first + i]
            occupied = _occupied_share(theta, r, starts[i], stops[i], centre, lowest[i], widest)
        lserr[valid], spread[valid], conc[valid] = error, occupied, (stops[i] - starts[i]) / count
        valid += 1
    return lserr[:valid], spread[:valid], conc[:valid]


@vector_kernel
def _parabola(
    theta: Floats, r: Floats, start: int, stop: int, centre: int
) -> tuple[float, float, float]:
    """The lowest and highest r, and the largest error of the least-squares parabola."""
    # Unsigned indices spare Numba its check for negative ones, which blocks vectorising.
    begin, end = np.uint64(start), np.uint64(stop)
    centre_theta, centre_r = theta[centre], r[centre]
    lowest = highest = centre_r
    x1 = x2 = x3 = x4 = y1 = xy = x2y = 0.0
    for j in range(begin, end):
        x, y = theta[j] - centre_theta, r[j] - centre_r
        lowest, highest = min(lowest, r[j]), max(highest, r[j])
        square = x * x
        x1, x2, x3, x4 = x1 + x, x2 + square, x3 + square * x, x4 + square * square
        y1, xy, x2y = y1 + y, xy + x * y, x2y + square * y
    size = stop - start
    if size < FEWEST_POINTS:
        return lowest, highest, 0.0

    # The normal equations, with the constant eliminated and then the slope.
    linear, mixed, quadratic = x2 - x1 * x1 / size, x3 - x1 * x2 / size, x4 - x2 * x2 / size
    xy, x2y = xy - x1 * y1 / size, x2y - x2 * y1 / size
    slope = curvature = 0.0
    if linear > SINGULAR * x2:
        remaining = quadratic - mixed * mixed / linear
        if remaining > SINGULAR * x4:
            curvature = (x2y - mixed * xy / linear) / remaining
        slope = (xy - mixed * curvature) / linear
    constant = (y1 - slope * x1 - curvature * x2) / size

    error = 0.0
    for j in range(begin, end):
        x = theta[j] - centre_theta
        error = max(error, abs(r[j] - centre_r - constant - x * (slope + x * curvature)))
    return lowest, highest, error


@vector_kernel
def _occupied_share(
    theta: Floats, r: Floats, start: int, stop: int, centre: float, bottom: float, height: float
) -> float:
    per_radian, per_length = GRID / (2 * HALF_WINDOW), GRID / height
    cells = 0
    for j in range(np.uint64(start), np.uint64(stop)):
        # Counted from the centre, whose own point lies exactly on a grid line.
        column = min(max(math.floor((theta[j] - centre) * per_radian) + GRID // 2, 0), GRID - 1)
        row = min(int((r[j] - bottom) * per_length), GRID - 1)
        cells |= 1 << (GRID * row + column)
    occupied = 0
    while cells:
        cells &= cells - 1
        occupied += 1
    return occupied / GRID**2

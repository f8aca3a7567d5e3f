"""The periodic orbits of a fitted map, and the separatrices that join them."""

import math

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.kernels import kernel, vector_kernel

EDGE = 1.4  # in x; the fit is not followed further out of its band
GROWTH = 0.2  # of the distance from the X-point, as a logarithm, between points of a separatrix
FIRST_STEP = 0.02  # of the way from the X-point to the O-point
MOST_STEPS = 120
Matrix = tuple[float, float, float, float]


@vector_kernel
def _change(model: Floats, turns: float, x: float) -> tuple[float, float, Matrix]:
    """Δθ and Δx at a midpoint, and their derivatives by θ and x."""
    turn_cos, turn_sin = math.cos(math.tau * turns), math.sin(math.tau * turns)
    cosine, sine = 1.0, 0.0
    along = across = a = b = c = d = 0.0
    for k in range(model.shape[0]):
        cos_along = sin_along = cos_across = sin_across = 0.0
        slope_along = slope_across = 0.0
        for power in range(model.shape[2] - 1, -1, -1):
            slope_along = slope_along * x + cos_along * cosine + sin_along * sine
            slope_across = slope_across * x + cos_across * cosine + sin_across * sine
            cos_along = cos_along * x + model[k, 0, power, 0]
            cos_across = cos_across * x + model[k, 0, power, 1]
            sin_along = sin_along * x + model[k, 1, power, 0]
            sin_across = sin_across * x + model[k, 1, power, 1]
        along += cos_along * cosine + sin_along * sine
        across += cos_across * cosine + sin_across * sine
        a += k * (sin_along * cosine - cos_along * sine)
        c += k * (sin_across * cosine - cos_across * sine)
        b, d = b + slope_along, d + slope_across
        cosine, sine = cosine * turn_cos - sine * turn_sin, sine * turn_cos + cosine * turn_sin
    return along, across, (math.tau * a, b, math.tau * c, d)


@kernel
def _follow(model: Floats, turns: float, x: float, sense: float, path: Floats) -> Matrix:
    """Fills `path` with the start and its images, and returns the tangent map along it.

    `sense` is −1 for the inverse map. A path that leaves the band stays where it left.
    """
    p, q, r, s = 1.0, 0.0, 0.0, 1.0
    half = sense / 2
    path[0, 0], path[0, 1] = turns, x
    for i in range(1, len(path)):
        if abs(x) < EDGE:
            mid_turns, mid_x, twist = turns, x, 0.0
            for power in range(model.shape[2] - 1, -1, -1):
                twist = twist * x + model[0, 0, power, 0]
            mid_turns += half * twist
            for _ in range(8):
                along, across, (a, b, c, d) = _change(model, mid_turns, mid_x)
                a, b, c, d = 1 - half * a, -half * b, -half * c, 1 - half * d
                scale = max(a * d - b * c, 0.05)
                a, b, c, d = d / scale, -b / scale, -c / scale, a / scale
                miss, miss_x = turns + half * along - mid_turns, x + half * across - mid_x
                turn, step = a * miss + b * miss_x, c * miss + d * miss_x
                mid_turns, mid_x = mid_turns + turn, min(max(mid_x + step, -EDGE), EDGE)
                if abs(turn) < 2e-6 and abs(step) < 2e-5:
                    break
            turns, x = 2 * mid_turns - turns, 2 * mid_x - x
            a, b, c, d = 2 * a - 1, 2 * b, 2 * c, 2 * d - 1
            p, q, r, s = a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s
        path[i, 0], path[i, 1] = turns, x
    return p, q, r, s


@kernel
def periodic_orbit(
    model: Floats, turns: float, x: float, whole_turns: int, period: int
) -> tuple[bool, Floats, Matrix]:
    """Whether Newton's method finds one, its points, and its tangent map.

    All its points are moved at once, since the images of one point stray far from an X-point.
    """
    points, pair = np.empty((period + 1, 2)), np.empty((2, 2))
    links = np.empty((period, 6))  # each step's tangent map, and how far it misses the next point
    for i in range(period + 1):
        points[i, 0], points[i, 1] = turns + i * whole_turns / period, x
    p, q, r, s = 1.0, 0.0, 0.0, 1.0
    for _ in range(16):
        p, q, r, s, turn, step = 1.0, 0.0, 0.0, 1.0, 0.0, 0.0
        for i in range(period):
            if abs(points[i, 1]) >= EDGE:
                return False, points[:period], (p, q, r, s)
            a, b, c, d = _follow(model, points[i, 0], points[i, 1], 1.0, pair)
            miss, miss_x = pair[1, 0] - points[i + 1, 0], pair[1, 1] - points[i + 1, 1]
            for column, value in enumerate((a, b, c, d, miss, miss_x)):
                links[i, column] = value
            p, q, r, s = a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s
            turn, step = a * turn + b * step + miss, c * turn + d * step + miss_x
        determinant = (1 - p) * (1 - s) - q * r
        if determinant == 0:
            break
        turn, step = ((1 - s) * turn + q * step), ((1 - p) * step + r * turn)
        turn, step = turn / determinant, step / determinant
        damping, moved = max(1.0, abs(turn) * max(period, 3) / 0.12, abs(step) / 0.3), 0.0
        for i in range(period + 1):
            points[i, 0] += turn / damping
            points[i, 1] += step / damping
            moved = max(moved, abs(turn), abs(step) / 10)
            link = links[i % period]
            turn, step = (
                link[0] * turn + link[1] * step + link[4],
                link[2] * turn + link[3] * step + link[5],
            )
        if moved < 1e-5:
            return True, points[:period], (p, q, r, s)
    return False, points[:period], (p, q, r, s)


@kernel
def manifold(
    model: Floats, saddle: Floats, heading: Floats, rate: float, whole_turns: int
) -> Floats:
    """A branch of an X-point as (points, period, 2), or no points if it leaves the band.

    It sets out along `heading`, and ends once it has gone that far in θ. `rate` is the logarithm
    of the eigenvalue: negative for a stable branch, which the inverse map follows.
    """
    sense, period, start = 1.0 if rate > 0 else -1.0, len(saddle), saddle[0]
    seeds, stride = math.ceil(abs(rate) / GROWTH), max(1.0, GROWTH / abs(rate))
    branch, path = np.empty((MOST_STEPS + 1, period, 2)), np.empty((period + 1, 2))
    for island in range(period):
        branch[0, island, 0], branch[0, island, 1] = saddle[island, 0], saddle[island, 1]
    coming = np.empty((MOST_STEPS + seeds, 2))
    for i in range(seeds):
        for axis in range(2):
            away = FIRST_STEP * math.exp(abs(rate) * (i / seeds - 1))
            coming[i, axis] = start[axis] + away * heading[axis]
    for i in range(MOST_STEPS):
        turns, x = coming[i, 0], coming[i, 1]
        _follow(model, turns, x, sense, path)
        if abs(path[period - (sense > 0), 1]) >= EDGE:
            break
        for island in range(period):  # the inverse map meets the islands in reverse
            j, lift = (island, 0) if sense > 0 else (period - island, whole_turns)
            branch[i + 1, island, 0], branch[i + 1, island, 1] = path[j, 0] + lift, path[j, 1]
        if (branch[i + 1, 0, 0] - start[0]) / heading[0] >= 1:
            return branch[: i + 2] if i > 2 else branch[:0]
        turn, step = path[period, 0] - sense * whole_turns - turns, path[period, 1] - x
        if stride > 1:  # a weak chain moves slowly, so many returns are taken as one midpoint step
            ahead, ahead_x = turns + (stride - 1) / 2 * turn, x + (stride - 1) / 2 * step
            _follow(model, ahead, ahead_x, sense, path)
            turn, step = path[period, 0] - sense * whole_turns - ahead, path[period, 1] - ahead_x
        coming[i + seeds, 0], coming[i + seeds, 1] = turns + stride * turn, x + stride * step
    return branch[:0]


@kernel
def evenly(branch: Floats, length: float, count: int) -> Floats:
    """A branch as (period, count, 2), at even steps over `length` in θ of its first island."""
    even, last = np.zeros((branch.shape[1], count, 2)), 1
    for point in range(count):
        wanted = branch[0, 0, 0] + length * point / (count - 1)
        while last < len(branch) - 1 and (branch[last, 0, 0] - wanted) / length < 0:
            last += 1
        share = (branch[last, 0, 0] - wanted) / (branch[last, 0, 0] - branch[last - 1, 0, 0])
        first = min(max(last - 2, 1), len(branch) - 4)
        for node in range(len(branch)):
            # Straight from the X-point to the first step, and then by cubics.
            if last == 1:
                weight = share if node == 0 else (1 - share) * (node == 1)
            else:
                weight = 1.0 * (first <= node < first + 4)
                for other in range(first, first + 4):
                    if weight and other != node:
                        weight *= (last - share - other) / (node - other)
            for island in range(branch.shape[1] if weight else 0):
                even[island, point, 0] += weight * branch[node, island, 0]
                even[island, point, 1] += weight * branch[node, island, 1]
    return even

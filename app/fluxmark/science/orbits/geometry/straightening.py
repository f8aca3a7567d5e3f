"""Undo a section's elongation and bend, so that a bean becomes a ring about the origin.

With `a` along the shape and `n` across it, u = a / length and v = (n − midline(u)) / width.
The change keeps orientation and ratios of areas, so the dynamics look the same afterwards.
"""

import math

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.kernels import SMALLEST, kernel, solve_symmetric

# A shape is an array: these six numbers, then the midline's coefficients from the constant up.
CENTRE_X, CENTRE_Y, COSINE, SINE, LENGTH, WIDTH, MIDLINE = range(7)
MIDLINE_TERMS = 5
ROUND = (0.0, 0.0, 1.0, 0.0, 1.0, 1.0) + (0.0,) * MIDLINE_TERMS

SAMPLE = 400  # points that are enough to see a shape
GOLDEN = (math.sqrt(5) - 1) / 2
CELLS = 16  # each occupied cell of this grid weighs the same, however long the line lingers there
DIRECTIONS = 24  # tried for the bend, over half a turn
THINNEST = 1e-4  # width over length; a thinner cloud is a straight dash and is not opened further
SECTORS = 48
DAMPING = 1e-4  # keeps a midline tame that few points determine
# A bend is undone only if it explains this share of the width; triangularity explains less.
LEAST_BEND = 0.25
# An orbit that leaves a larger share of the turn empty does not show the section's shape.
LARGEST_EMPTY_SHARE = 0.3
# The orbit's own shape replaces the plot's only when it is clearly better.
BETTER = 0.8
WELL_INSIDE = 0.85  # of the unit ring


@kernel
def sample_of(points: Floats, count: int) -> Floats:
    """At most `count` points, picked by the golden ratio so that no resonance is in step."""
    if len(points) <= count:
        return points
    sample = np.empty((count, 2))
    for i in range(count):
        point = int(i * GOLDEN % 1 * len(points))
        sample[i, 0], sample[i, 1] = points[point, 0], points[point, 1]
    return sample


def own_shape(sample: Floats, may_bend: bool = True) -> Floats:
    """The shape of points that lie round a closed curve; an ellipse unless it `may_bend`."""
    return _fit_shape(sample, may_bend)


@kernel
def unstraighten(u: float, v: float, shape: Floats) -> tuple[float, float]:
    along, across = u * shape[LENGTH], v * shape[WIDTH] + _midline(u, shape)
    return (
        shape[CENTRE_X] + along * shape[COSINE] - across * shape[SINE],
        shape[CENTRE_Y] + along * shape[SINE] + across * shape[COSINE],
    )


def mean_radius(shape: Floats) -> float:
    """The radius of the circle with the area that the unit ring encloses."""
    return math.sqrt(shape[LENGTH] * shape[WIDTH])


def best_shape(points: Floats, plot_shape: Floats) -> Floats:
    """The shape in which an orbit about the origin is most like a ring."""
    sample, shape, round_shape = sample_of(points, SAMPLE), plot_shape, np.array(ROUND)
    thickness, empty, _ = ring_quality(sample, shape)
    plain_thickness, plain_empty, _ = ring_quality(sample, round_shape)
    if plain_thickness < BETTER * thickness and plain_empty <= empty + 1 / SECTORS:
        shape, thickness, empty = round_shape, plain_thickness, plain_empty
    if min(empty, plain_empty) < LARGEST_EMPTY_SHARE:
        own = own_shape(sample)
        own_thickness, own_empty, off_centre = ring_quality(sample, own)
        closed = own_empty < LARGEST_EMPTY_SHARE
        if closed and off_centre < WELL_INSIDE and own_thickness < BETTER * thickness:
            return own
    return shape


def about_origin(shape: Floats) -> Floats:
    """The same shape, shifted so that the origin stays where it is."""
    u = straighten(np.zeros((1, 2)), shape)[0, 0]
    midline = np.polynomial.Polynomial(shape[MIDLINE:])(np.polynomial.Polynomial([u, 1.0])).coef
    moved = shape.copy()
    moved[[CENTRE_X, CENTRE_Y]] = moved[MIDLINE:] = 0.0
    moved[MIDLINE + 1 : MIDLINE + len(midline)] = midline[1:]
    return moved


@kernel
def straighten(points: Floats, shape: Floats) -> Floats:
    straight = np.empty((len(points), 2))
    for i in range(len(points)):
        x, y = points[i, 0] - shape[CENTRE_X], points[i, 1] - shape[CENTRE_Y]
        u = (x * shape[COSINE] + y * shape[SINE]) / shape[LENGTH]
        straight[i, 0] = u
        straight[i, 1] = (y * shape[COSINE] - x * shape[SINE] - _midline(u, shape)) / shape[WIDTH]
    return straight


@kernel
def _midline(u: float, shape: Floats) -> float:
    midline = 0.0
    for power in range(MIDLINE_TERMS - 1, -1, -1):
        midline = midline * u + shape[MIDLINE + power]
    return midline


@kernel
def ring_quality(points: Floats, shape: Floats) -> tuple[float, float, float]:
    """Once straightened: the mean relative thickness, the largest empty share of the turn, and
    how far from the ring's centre the old origin lies.
    """
    points, origin = straighten(points, shape), straighten(np.zeros((1, 2)), shape)
    nearest, farthest = np.empty(SECTORS), np.empty(SECTORS)
    for sector in range(SECTORS):
        nearest[sector], farthest[sector] = 1e300, 0.0
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        # Rises with the angle, by 1 in each quadrant, at a fraction of the arctangent's cost.
        diamond = 1 - x / (abs(x) + abs(y) + 1e-300)
        sector = min(int((diamond if y >= 0 else 4 - diamond) * SECTORS / 4), SECTORS - 1)
        square = x * x + y * y + 1e-300
        nearest[sector] = min(nearest[sector], square)
        farthest[sector] = max(farthest[sector], square)
    thickness = 0.0
    occupied = run = longest = 0
    for twice_round in range(2 * SECTORS):
        sector = twice_round % SECTORS
        if farthest[sector] > 0:
            thickness += (farthest[sector] - nearest[sector]) / (farthest[sector] + nearest[sector])
            occupied, run = occupied + 1, 0
        else:
            run += 1
            longest = max(longest, run)
    return (
        thickness / max(occupied, 1),
        min(longest / SECTORS, 1.0),
        math.hypot(origin[0, 0], origin[0, 1]),
    )


@kernel
def _cell_weights(points: Floats) -> Floats:
    count = len(points)
    cells, weights = np.zeros(count, np.int64), np.empty(count)
    for axis in range(2):
        lowest = highest = points[0, axis]
        for i in range(count):
            lowest, highest = min(lowest, points[i, axis]), max(highest, points[i, axis])
        scale = CELLS / max(highest - lowest, SMALLEST)
        for i in range(count):
            cells[i] = cells[i] * CELLS + min(int((points[i, axis] - lowest) * scale), CELLS - 1)
    members = np.zeros(CELLS * CELLS, np.int64)
    occupied = 0
    for cell in cells:
        occupied += members[cell] == 0
        members[cell] += 1
    for i in range(count):
        weights[i] = 1 / (members[cells[i]] * occupied)
    return weights


@kernel
def _fit_shape(points: Floats, may_bend: bool) -> Floats:
    """Find the direction in which a parabola explains most of the width, and fit the midline."""
    count, weights = len(points), _cell_weights(points)
    centre_x = centre_y = 0.0
    for i in range(count):
        centre_x += weights[i] * points[i, 0]
        centre_y += weights[i] * points[i, 1]
    shape = np.empty(MIDLINE + MIDLINE_TERMS)
    shape[CENTRE_X], shape[CENTRE_Y] = centre_x, centre_y

    best_angle, best_bend = 0.0, -1.0
    for direction in range(DIRECTIONS if may_bend else 1):
        angle = math.pi * direction / DIRECTIONS
        cosine, sine = math.cos(angle), math.sin(angle)
        a2 = a3 = a4 = an = a2n = n2 = 1e-300
        for i in range(count):
            x, y = points[i, 0] - centre_x, points[i, 1] - centre_y
            a, n, weight = x * cosine + y * sine, y * cosine - x * sine, weights[i]
            a2, a3, a4 = a2 + weight * a * a, a3 + weight * a**3, a4 + weight * a**4
            an, a2n, n2 = an + weight * a * n, a2n + weight * a * a * n, n2 + weight * n * n
        curved, width = a4 - a2 * a2 - a3 * a3 / a2, n2 - an * an / a2
        bend = (a2n - a3 * an / a2) ** 2 / max(curved * width, 1e-8 * a4 * n2, 1e-300)
        if bend > best_bend:
            best_angle, best_bend = angle, bend
    cosine, sine = math.cos(best_angle), math.sin(best_angle)
    terms = MIDLINE_TERMS if may_bend and best_bend > LEAST_BEND else 2

    along, rest = np.empty(count), np.empty(count)
    length = 0.0
    for i in range(count):
        x, y = points[i, 0] - centre_x, points[i, 1] - centre_y
        along[i], rest[i] = x * cosine + y * sine, y * cosine - x * sine
        length += weights[i] * along[i] ** 2
    length = max(math.sqrt(2 * length), SMALLEST**2)

    system = np.zeros((MIDLINE_TERMS, MIDLINE_TERMS + 1))
    powers = np.empty(MIDLINE_TERMS)
    for i in range(count):
        for row in range(terms):
            powers[row] = powers[row - 1] * along[i] / length if row else 1.0
            system[row, MIDLINE_TERMS] += weights[i] * powers[row] * rest[i]
            for column in range(row + 1):
                system[column, row] += weights[i] * powers[row] * powers[column]
    for row in range(MIDLINE_TERMS):
        system[row, row] += DAMPING if row > 1 else SMALLEST
    for power, coefficient in enumerate(solve_symmetric(system)):
        shape[MIDLINE + power] = coefficient

    width = 0.0
    for i in range(count):
        midline = 0.0
        for power in range(MIDLINE_TERMS - 1, -1, -1):
            midline = midline * along[i] / length + shape[MIDLINE + power]
        width += weights[i] * (rest[i] - midline) ** 2
    shape[COSINE], shape[SINE], shape[LENGTH] = cosine, sine, length
    shape[WIDTH] = max(math.sqrt(2 * width), THINNEST * length)
    return shape

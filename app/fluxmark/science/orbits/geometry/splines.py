"""A smooth periodic curve through scattered values, as supple as they warrant."""

import math

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.kernels import SMALLEST, inlined_kernel, kernel, solve_symmetric

FEWEST_KNOTS = 8
# Each knot must lower the squared error by this many points' share of it. Fitting noise gains
# one point's share, so the curve does not wander between the two branches of a separatrix.
KNOT_PRICE = 12.0
# A weak pull between neighbouring coefficients, which bridges gaps with a straight line.
TENSION = 1e-6


def knot_limit(points: int, for_display: bool = False) -> int:
    """A picture magnifies the ripple that too few knots leave at a bean's tips, so it gets more."""
    return min(512, points // 3) if for_display else min(128, points // 8)


@kernel
def fit_periodic(turns: Floats, values: Floats, most_knots: int) -> Floats:
    """The coefficients of a least-squares cubic B-spline with period 1 and even knots."""
    count = len(turns)
    best: Floats = np.empty(FEWEST_KNOTS)
    best_cost = 1e300
    knots = FEWEST_KNOTS
    while knots <= max(FEWEST_KNOTS, most_knots):
        system = _normal_equations(turns, values, knots)
        pull = TENSION * count / knots
        for row in range(knots):
            following = (row + 1) & (knots - 1)
            system[row, row] += 2 * pull
            system[min(row, following), max(row, following)] -= pull
        coefficients = solve_symmetric(system)
        error = count * SMALLEST**2
        for i in range(count):
            first, weights, _ = _basis(turns[i], knots)
            error += (values[i] - _blend(coefficients, first, weights)) ** 2
        cost = math.log(error) + KNOT_PRICE * knots / count
        if cost < best_cost:
            best, best_cost = coefficients, cost
        knots *= 2
    return best


@kernel
def evaluate_periodic(coefficients: Floats, turns: Floats) -> tuple[Floats, Floats]:
    """The curve's values, and its slopes per turn."""
    knots = len(coefficients)
    values, slopes = np.empty(len(turns)), np.empty(len(turns))
    for i in range(len(turns)):
        first, weights, rates = _basis(turns[i], knots)
        values[i] = _blend(coefficients, first, weights)
        slopes[i] = _blend(coefficients, first, rates) * knots
    return values, slopes


@kernel
def _normal_equations(turns: Floats, values: Floats, knots: int) -> Floats:
    """The upper triangle, with the right-hand side as one more column."""
    band = np.zeros((knots, 5))  # each B-spline times itself, the next three, and the values
    for i in range(len(turns)):
        first, (a, b, c, d), _ = _basis(turns[i], knots)
        # Written out, since a loop over a tuple is several times slower.
        _add_products(band, first, (a, b, c, d, values[i]))
        _add_products(band, first + 1, (b, c, d, 0.0, values[i]))
        _add_products(band, first + 2, (c, d, 0.0, 0.0, values[i]))
        _add_products(band, first + 3, (d, 0.0, 0.0, 0.0, values[i]))
    system = np.zeros((knots, knots + 1))
    for knot in range(knots):
        system[knot, knots] = band[knot, 4]
        for apart in range(4):
            partner = (knot + apart) & (knots - 1)
            system[min(knot, partner), max(knot, partner)] = band[knot, apart]
    return system


@inlined_kernel
def _add_products(band: Floats, knot: int, factors: tuple[float, ...]) -> None:
    row = np.uint64(knot & (len(band) - 1))
    for column in range(5):
        band[row, column] += factors[0] * factors[column]


@inlined_kernel
def _blend(coefficients: Floats, first: int, weights: tuple[float, ...]) -> float:
    total = 0.0
    for one in range(4):
        total += weights[one] * coefficients[np.uint64((first + one) & (len(coefficients) - 1))]
    return total


@inlined_kernel
def _basis(turn: float, knots: int) -> tuple[int, tuple[float, ...], tuple[float, ...]]:
    """The first of the four B-splines that reach `turn`, their values and their derivatives."""
    first = math.floor(turn * knots)
    t = turn * knots - first
    s = 1 - t
    values = (s**3 / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - s * s * (1 - s / 2), t**3 / 6)
    return first, values, (-s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2)

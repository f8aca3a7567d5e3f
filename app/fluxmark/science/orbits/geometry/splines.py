"""A smooth periodic curve through scattered values, as supple as they warrant."""

import math

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.kernels import SMALLEST, kernel, solve_symmetric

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
        system = np.zeros((knots, knots + 1))
        for i in range(count):
            first, weights, _ = _basis(turns[i], knots)
            for one in range(4):
                row = (first + one) & (knots - 1)
                system[row, knots] += weights[one] * values[i]
                for other in range(4):
                    system[row, (first + other) & (knots - 1)] += weights[one] * weights[other]
        pull = TENSION * count / knots
        for row in range(knots):
            following = (row + 1) & (knots - 1)
            system[row, row] += 2 * pull
            system[min(row, following), max(row, following)] -= pull
        coefficients = solve_symmetric(system)
        fitted, _ = evaluate_periodic(coefficients, turns)
        error = count * SMALLEST**2
        for i in range(count):
            error += (values[i] - fitted[i]) ** 2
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
        value = slope = 0.0
        for one in range(4):
            coefficient = coefficients[(first + one) & (knots - 1)]
            value += weights[one] * coefficient
            slope += rates[one] * coefficient
        values[i], slopes[i] = value, slope * knots
    return values, slopes


@kernel
def _basis(turn: float, knots: int) -> tuple[int, tuple[float, ...], tuple[float, ...]]:
    """The first of the four B-splines that reach `turn`, their values and their derivatives."""
    first = math.floor(turn * knots)
    t = turn * knots - first
    s = 1 - t
    values = (s**3 / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - s * s * (1 - s / 2), t**3 / 6)
    return first, values, (-s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2)

"""Where to start lines. Random starts miss separatrices, so some go beside periodic points."""

import math

import numpy as np
from numpy.random import Generator

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.simulation.maps import Field

SEEDS = 160
LONGEST_PERIOD = 20
EXACT_STEPS = np.zeros(LONGEST_PERIOD + 1)
NEWTON_STEPS = 24
LONGEST_NEWTON_STEP = 0.04
DIFFERENCE = 1e-7
CONVERGED = 1e-11
# Chains whose lines part or turn by less than this per puncture show nothing in a usual trace.
WEAKEST_RATE = 0.006
STRONGEST_X_POINT = 6.0  # the trace of the Jacobian; a stronger one lies in a chaotic sea

# The shares of the starts, and how far from their points they go. The rest are random.
ON_SEPARATRIX = (0.36, (1e-8, 3e-4))
BESIDE_SEPARATRIX = (0.05, (1e-3, 5e-2))
IN_ISLAND = (0.17, (1e-3, 1e-1))


def choose_starts(field: Field, count: int, rng: Generator) -> Floats:
    """(2, count) states."""
    x_points, o_points = periodic_points(field, rng)
    groups = []
    for points, (share, (nearest, farthest)) in (
        (x_points, ON_SEPARATRIX),
        (x_points, BESIDE_SEPARATRIX),
        (o_points, IN_ISLAND),
    ):
        if available := points.shape[1]:
            size = min(round(share * count), 5 * available)
            distance = np.exp(rng.uniform(math.log(nearest), math.log(farthest), size))
            direction = rng.uniform(0, math.tau, size)
            step = distance * [np.cos(direction), np.sin(direction)]
            groups.append(points[:, rng.integers(available, size=size)] + step)
    chosen = sum(group.shape[1] for group in groups)
    return np.hstack([random_starts(field, count - chosen, rng), *groups])


def random_starts(field: Field, count: int, rng: Generator) -> Floats:
    """Evenly spread in radius, as users start their lines."""
    low, high = field.span
    share = (np.arange(count) + rng.uniform(0.05, 1, count)) / count
    second = low + (high - low) * (share**2 if field.layout == "disc" else share)
    first = rng.random(count)
    return np.array([(first - 0.5) * second / 2 if field.layout == "plane" else first, second])


def periodic_points(field: Field, rng: Generator) -> tuple[Floats, Floats]:
    """The X-points and the O-points that Newton's method finds, each of shape (2, found)."""
    points = random_starts(field, SEEDS, rng)
    returns = field.difference(field.trace(points, EXACT_STEPS)[1:], points)
    handicap = np.arange(1, LONGEST_PERIOD + 1)[:, None] ** rng.uniform(0.8, 2, SEEDS)
    periods = 1 + np.argmin(np.hypot(returns[:, 0], returns[:, 1]) * handicap, axis=0)
    for _ in range(NEWTON_STEPS):
        miss, ((a, b), (c, d)) = _miss_and_slopes(field, points, periods)
        determinant = a * d - b * c
        step = np.array([d * miss[0] - b * miss[1], a * miss[1] - c * miss[0]])
        step /= np.where(determinant == 0, 1, determinant)
        points = points - step / np.maximum(1, np.hypot(*step) / LONGEST_NEWTON_STEP)

    miss, slopes = _miss_and_slopes(field, points, periods)
    trace = 2 + slopes[0, 0] + slopes[1, 1]
    found = (np.hypot(*miss) < CONVERGED) & (np.abs(trace - 2) > (WEAKEST_RATE * periods) ** 2)
    found &= (field.walls[0] < points[1]) & (points[1] < field.span[1])
    if field.layout != "annulus":
        found &= field.polar(points.T)[1] > 0.05  # not the axis itself
    # Every point of one chain has the same trace; one of them is enough.
    first_of_chain = np.unique(np.where(found, trace, np.inf).round(4), return_index=True)[1]
    found &= np.isin(np.arange(SEEDS), first_of_chain)
    x_points = found & (trace > 2) & (trace < STRONGEST_X_POINT)
    return points[:, x_points], points[:, found & (np.abs(trace) < 2)]


def _miss_and_slopes(field: Field, points: Floats, periods: Ints) -> tuple[Floats, Floats]:
    """How far each point is from returning after its period, and that miss's Jacobian."""
    starts = np.hstack([points, *(points + DIFFERENCE * unit[:, None] for unit in np.eye(2))])
    states = field.trace(starts, EXACT_STEPS)
    ends = states[np.tile(periods, 3), :, np.arange(starts.shape[1])].T
    miss, *shifted = np.split(field.difference(ends, starts), 3, axis=1)
    return miss, np.stack([(other - miss) / DIFFERENCE for other in shifted], axis=1)

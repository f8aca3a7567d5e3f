"""The slow phase of resonance.py as a pendulum: its speed against its position.

This lays all the islands of a chain on one, and averages the noise over them. A pendulum of one
energy has v² = c + A cos(2π phase + χ): it is trapped if c < A, and on the separatrix if c = A.
"""

import math
from typing import Any

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.kernels import SMALLEST, decades, kernel, solve_symmetric

VISIBLE_STEP = 0.12  # of the swing: speeds are taken over a time in which the phase moves this far
FEWEST_STEPS = 16  # of that time in the trace
POSITION_BINS = 12
SLOW = 0.15  # of the top speed
HIGHEST_ENERGY = 3.0  # above this the pendulum spins almost evenly


def pendulum_features(phase: Floats, period: int, scale: float, noise: float) -> dict[str, float]:
    """`scale` is the phase's swing, up to one spacing, and `noise` is in spacings too."""
    lag, shares, (energy_spread, hole), (energy, misfit), parabola = _motion(phase, period, scale)
    top, mean_share, slow_share, rarer_side, stillest = shares
    travel, braking, left_over = parabola
    return {
        "top_speed": decades(top * period / lag),
        "mean_speed_share": mean_share,
        "lingering": slow_share,
        "rarer_side": rarer_side,
        "energy_spread": energy_spread,
        "folded_hole": hole / top,
        "stillness": decades(stillest, top),
        "pendulum_energy": min(energy, HIGHEST_ENERGY),
        "pendulum_misfit": decades(misfit),
        "braking": decades(braking, travel),
        "braking_over_noise": decades(braking, noise * math.sqrt(period / len(phase))),
        "stopping_distance": decades(travel**2 / 2, braking),
        "uneven_braking": decades(left_over, braking),
    }


@kernel
def _motion(phase: Floats, period: int, scale: float) -> tuple[Any, ...]:
    lag, positions, steps = _steps(phase, period, scale)
    folded = _folded(positions, steps, max(scale, SMALLEST))
    return lag, _speed_shares(steps, lag), folded, _energy(positions, steps), _parabola(phase)


@kernel
def _steps(phase: Floats, period: int, scale: float) -> tuple[int, Floats, Floats]:
    """A lag that lifts the motion above the noise, and the middle and size of each such step."""
    lag = period
    positions, steps = np.empty(len(phase)), np.empty(len(phase))
    while True:
        count, travel = len(phase) - lag, 0.0
        for i in range(count):
            positions[i], steps[i] = (phase[i + lag] + phase[i]) / 2, phase[i + lag] - phase[i]
            travel += abs(steps[i])
        if travel > count * VISIBLE_STEP * scale or FEWEST_STEPS * lag > count:
            return lag, positions[:count], steps[:count]
        lag *= 2


@kernel
def _speed_shares(steps: Floats, lag: int) -> tuple[float, ...]:
    """The top speed, the mean over it, the time spent slow, the rarer direction's share of the
    travel, and the least speed that lasts for two steps, which an ordinary turn does not.
    """
    forwards = backwards = top = SMALLEST**2
    for step in steps:
        forwards, backwards = forwards + max(step, 0.0), backwards + max(-step, 0.0)
        top = max(top, abs(step))
    slow, stillest = 0, top
    for i in range(len(steps)):
        slow += abs(steps[i]) < SLOW * top
        if i >= lag:
            stillest = min(stillest, max(abs(steps[i]), abs(steps[i - lag])))
    travel = forwards + backwards
    mean_share = min(travel / len(steps) / top, 1.0)
    return top, mean_share, slow / len(steps), min(forwards, backwards) / travel, stillest


@kernel
def _folded(positions: Floats, steps: Floats, scale: float) -> tuple[float, float]:
    """The share of the speed that position does not explain, and the highest of the speeds that
    the orbit never falls below at some position: half the hole in the middle of the layer.
    """
    members, sums, least = np.zeros(POSITION_BINS), np.zeros(POSITION_BINS), np.zeros(POSITION_BINS)
    squares = SMALLEST**2
    for i in range(len(steps)):
        place, speed = (
            math.floor(positions[i] / scale * POSITION_BINS) % POSITION_BINS,
            abs(steps[i]),
        )
        least[place] = min(least[place], speed) if members[place] else speed
        members[place] += 1
        sums[place] += speed
        squares += speed * speed
    explained = hole = 0.0
    for place in range(POSITION_BINS):
        explained += sums[place] ** 2 / max(members[place], 1.0)
        hole = max(hole, least[place])
    return math.sqrt(max(1 - explained / squares, 0.0)), hole


@kernel
def _energy(positions: Floats, steps: Floats) -> tuple[float, float]:
    """c / A by least squares, and the share of v² that the fit leaves."""
    system, moments = np.zeros((3, 4)), np.empty(3)
    squares = SMALLEST**4
    for i in range(len(steps)):
        angle = math.tau * positions[i]
        terms = (1.0, math.cos(angle), math.sin(angle), steps[i] ** 2)
        for row in range(3):
            for column in range(4):
                system[row, column] += terms[row] * terms[column]
        squares += terms[3] ** 2
    for row in range(3):
        system[row, row] += SMALLEST * len(steps)
        moments[row] = system[row, 3]
    fit = solve_symmetric(system)
    explained = fit[0] * moments[0] + fit[1] * moments[1] + fit[2] * moments[2]
    amplitude = math.sqrt(fit[1] ** 2 + fit[2] ** 2) + SMALLEST**2
    return fit[0] / amplitude, math.sqrt(max(1 - explained / squares, 0.0))


@kernel
def _parabola(phase: Floats) -> tuple[float, float, float]:
    """The sizes of the mean speed, of its change, and of what those two leave unexplained.

    The unit of time is the whole trace. A tracer that creeps across the surfaces gives a parabola.
    """
    count = len(phase)
    linear = quadratic = linear_norm = quadratic_norm = 0.0
    for i in range(count):
        time = (i + 0.5) / count - 0.5
        square = time * time - (1 - 1 / count**2) / 12
        linear, linear_norm = linear + time * phase[i], linear_norm + time * time
        quadratic, quadratic_norm = quadratic + square * phase[i], quadratic_norm + square * square
    total = squares = 0.0
    speed, curvature = linear / linear_norm, quadratic / quadratic_norm
    for i in range(count):
        time = (i + 0.5) / count - 0.5
        rest = phase[i] - time * (speed + time * curvature)
        total, squares = total + rest, squares + rest * rest
    return (
        abs(speed),
        abs(2 * curvature),
        math.sqrt(max(squares / count - (total / count) ** 2, 0.0)),
    )

"""The orbit's motion relative to its nearest resonance m/p.

The slow phase is p times the winding less m times the puncture number, averaged over p punctures:
it counts island spacings. On a surface it runs one way. In an island it swings by less than one
spacing. On a separatrix it creeps up to the X-points and then goes either way.
"""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.features.pendulum import pendulum_features
from fluxmark.science.orbits.kernels import SMALLEST, decades, kernel
from fluxmark.science.orbits.physics.rotation import Rotation

LONGEST_PERIOD = 100
FEWEST_RETURNS = 3  # to each island
SHORTEST_RUN = 6  # returns are averaged over at least this many, so that noise crosses nothing
BOTH_SIDES = 0.015  # the least share of returns on the rarer side of a resonance that is crossed
# A drifting tracer sweeps past some high-order rational, faster than its weak chain could move it.
LOW_ORDER, WEAK_SPEED = 30, 0.15  # a period; spacings per return
TURNING = 0.4  # of the swing, or of one spacing: going back this far is a turn, not noise


class Resonance(NamedTuple):
    turns: int  # m
    period: int  # p
    phase: Floats
    swing: float  # the range of the phase
    backtrack: float  # how far it ever goes against its main direction


def find_resonance(rotation: Rotation) -> Resonance:
    period = _nearest_period(rotation.winding, rotation.number)
    turns = round(period * rotation.number)
    common = math.gcd(turns, period)
    turns, period = turns // common, period // common
    return Resonance(turns, period, *_slow_phase(rotation.winding, turns, period))


def resonance_features(resonance: Resonance, rotation: Rotation, noise: float) -> dict[str, float]:
    """`noise` is in ring radii."""
    turns, period, phase, swing, backtrack = resonance
    phase_noise = noise / math.tau * math.sqrt(period)
    slip = abs(period * rotation.number - turns) * len(phase)
    scale = min(swing, 1.0)
    reversals, uneven_times, uneven_swings = _reversals(phase, TURNING * scale + SMALLEST)
    return {
        "period": decades(period),
        "slip": decades(slip),
        "slip_share": decades(slip, swing),
        "swing": decades(swing),
        "swing_near_one": min(swing, 1.5),
        "backtrack": min(backtrack, 3.0),
        "backtrack_share": backtrack / (scale + SMALLEST) if backtrack < 1 else 1.0,
        "backtrack_over_noise": decades(backtrack, phase_noise),
        "reversals": decades(1 + reversals),
        "uneven_swing_times": decades(uneven_times + 1e-3),
        "uneven_swings": decades(uneven_swings + 1e-3),
        **pendulum_features(phase, period, scale, phase_noise),
    }


@kernel
def _nearest_period(winding: Floats, number: float) -> int:
    """The lowest period whose returns fall on both sides; failing that, the slowest one's."""
    count = len(winding)
    # Sums of the lead over a steady rotation give the mean of any run of returns in four reads.
    sums = np.zeros(count + 1)
    for i in range(count):
        sums[i + 1] = sums[i] + (winding[i] - i * number)
    slowest, least = 1, 1e300
    for period in range(1, min(LONGEST_PERIOD, count // FEWEST_RETURNS) + 1):
        run = period * math.ceil(SHORTEST_RUN / period)
        steady = period * number - math.floor(period * number + 0.5)
        after_one, after_run, after_both = sums[period:], sums[run:], sums[period + run :]
        ahead, squares = 0, 0.0
        for i in range(len(after_both)):
            step = steady + (after_both[i] - after_run[i] - after_one[i] + sums[i]) / run
            ahead, squares = ahead + (step > 0), squares + step * step
        speed = period * math.sqrt(squares / len(after_both))
        crossed = min(ahead, len(after_both) - ahead) > BOTH_SIDES * count
        if crossed and (period <= LOW_ORDER or speed < max(2 * least, WEAK_SPEED)):
            return period
        if speed < least:
            slowest, least = period, speed
    return slowest


@kernel
def _slow_phase(winding: Floats, turns: int, period: int) -> tuple[Floats, float, float]:
    phase = np.empty(len(winding) - period + 1)
    phase[0] = lowest = highest = climb = fall = 0.0
    for i in range(1, len(phase)):
        phase[i] = phase[i - 1] + (winding[i - 1 + period] - winding[i - 1] - turns)
        lowest, highest = min(lowest, phase[i]), max(highest, phase[i])
        climb, fall = max(climb, phase[i] - lowest), max(fall, highest - phase[i])
    return phase, highest - lowest, min(climb, fall)


@kernel
def _reversals(phase: Floats, threshold: float) -> tuple[int, float, float]:
    """The number of turning points, and how much the whole swings between them differ.

    Both the durations and the lengths are compared by (largest − smallest) / largest.
    """
    reversals = direction = extreme = last_turn = 0
    briefest = shortest = 1e300
    slowest = longest = 0.0
    for i in range(len(phase)):
        moved = phase[i] - phase[extreme]
        if direction * moved > 0:
            extreme = i
        elif abs(moved) > threshold:
            if direction != 0:
                if reversals > 0:
                    duration, length = extreme - last_turn, abs(phase[extreme] - phase[last_turn])
                    briefest, slowest = min(briefest, duration), max(slowest, duration)
                    shortest, longest = min(shortest, length), max(longest, length)
                reversals, last_turn = reversals + 1, extreme
            direction, extreme = 1 if moved > 0 else -1, i
    if reversals < 2:
        return reversals, 0.0, 0.0
    return reversals, 1 - briefest / slowest, 1 - shortest / longest

"""The current of a simulated shot: its ramps, and its quench if it disrupts."""

from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.simulation.conditions import draw
from fluxmark.science.shots.simulation.curves import wander
from fluxmark.science.shots.simulation.scenario import Scenario

STATE_RATE = 20e3  # Hz
RECORD_START = -0.02  # s
RAMP_DOWN = 0.05  # s


class Pulse(NamedTuple):
    times: Floats
    current: Floats  # share of the flat-top's, which is negative after a reversal
    warming: Floats  # the share of the emission that the current's rise leaves
    fading: Floats  # and that its fall leaves


def jtext_pulse(random: np.random.Generator, scenario: Scenario) -> Pulse:
    times = np.arange(RECORD_START, scenario.end + RAMP_DOWN + 0.02, 1 / STATE_RATE)
    start, end = scenario.start, scenario.end
    if scenario.disrupts:
        quench = random.uniform(0.002, 0.007)
        spike = random.uniform(1.02, 1.2)
        ending, ending_current = [end + 3e-4, end + 8e-4, end + quench], [1, spike, 0]
        fading = np.interp(times, [end, end + random.uniform(1e-4, 6e-4)], [1, 0])
    else:
        ending, ending_current = [end, end + RAMP_DOWN], [1, 0]
        fading = np.interp(times, ending, ending_current) ** 2
    current = np.interp(times, [0, start, *ending], [0, 1, *ending_current])
    warming = np.clip(times / start, 0, 1) ** 2
    return Pulse(times, current, warming, fading)


def any_pulse(random: np.random.Generator, pace: float, scenario: Scenario) -> Pulse:
    """With any ramps and quenches. Events may reach into the ramps."""
    end, ramp_down = scenario.end, pace * draw(random, (0.035, 0.16))
    times = np.arange(RECORD_START * pace, end + ramp_down + 0.04 * pace, 1 / STATE_RATE)
    rise = np.clip(times / (scenario.start * random.uniform(0.5, 1.4)), 0, 1)
    overhang = random.uniform(0, 0.6) * (random.random() < 0.25)
    if not scenario.disrupts and "LM" in scenario.phases[-1].events:
        overhang = 0.9  # a lock lasts as long as the plasma
    ramp_down = min(ramp_down, 0.5 * end)
    fall = np.clip(1 - overhang + (end - times) / ramp_down, 0, 1)
    current = rise ** random.uniform(0.6, 1.2) * fall ** random.uniform(0.8, 1.3)
    current *= 1 + draw(random, (0.002, 0.04)) * wander(random, times, 0.1 * pace)
    fading = fall ** random.uniform(0.7, 2)
    if scenario.disrupts:
        thermal, quench = draw(random, (1e-4, 1.5e-3)), draw(random, (0.0015, 0.025)) * pace**0.5
        spike = end + random.uniform(0, thermal + 5e-4)
        top = spike + draw(random, (2e-4, 1.5e-3))
        since = np.maximum(times - top, 0) / quench
        decay = np.exp(-2.5 * since) if random.random() < 0.5 else np.maximum(1 - since, 0)
        height = 1 + draw(random, (0.02, 0.4)) * (random.random() < 0.85)
        current = np.where(times < end, current, np.interp(end, times, current))
        current *= np.interp(times, [spike, top], [1, height]) * decay
        left = random.uniform(0, 0.15) * decay
        fading *= left + (1 - left) * np.interp(times, [end, end + thermal], [1, 0])
    warming = rise ** random.uniform(1, 3)
    if reversal := scenario.reversal:
        dwell = random.choice([0, 0.3]) * random.random()
        knots = np.interp([-1, -dwell, dwell, 1], [-1, 1], [reversal.start, reversal.end])
        polarity = np.sin(np.pi / 2 * np.interp(times, knots, [1, 0, 0, -1]))
        current, warming = current * polarity, warming * np.abs(polarity) ** random.uniform(1, 5)
    return Pulse(times, current, warming, fading)

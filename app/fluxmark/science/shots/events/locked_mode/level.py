"""The soft X-ray level without the teeth of crashes and ELMs, and when it shifts."""

from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.events.activity import ACTIVITY
from fluxmark.science.shots.events.elm.bursts import BURSTS
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import PLASMA, SXR
from fluxmark.science.shots.events.sawteeth.emission import EMISSION
from fluxmark.science.shots.signals.levels import shift_onsets
from fluxmark.science.shots.signals.resampling import quantiles
from fluxmark.science.shots.signals.waveform import TINY, Waveform
from fluxmark.science.shots.timeline import STEP

LEVEL_RATE = 5e3  # Hz, at least
EMISSION_SHIFT = 0.06  # of the level: the least change in 12 ms that starts a new stretch
SHIFT_IN_MODE = 0.15  # the same while a mode rotates, as another may lock beside it
LONGEST_ELM_CYCLE = 0.06  # s


class Level(NamedTuple):
    values: Floats  # in each millisecond, over the shot's high level
    shifts: dict[int, list[float]]  # when each began, by its pace


def emission_level(results: ShotResults, rotating: Bools, pace: int) -> Level:
    """A large plasma cools slowly, so shifts are also sought at `pace` times the time scale."""
    plasma, emission = results[PLASMA], results[EMISSION]
    times = plasma.times
    if emission is None:
        return Level(times * np.nan, {1: []})
    emission = emission.averaged(LEVEL_RATE).copy()
    elms = results[BURSTS].accepted
    for series in np.split(elms, np.flatnonzero(np.diff(elms) > LONGEST_ELM_CYCLE) + 1):
        if len(series) > 3 and np.median(np.diff(series)) < LONGEST_ELM_CYCLE / 5:
            _level_cycles(emission, series, series[0], series[-1])
    for teeth in results[ACTIVITY].sawteeth:
        _level_cycles(emission, teeth.crashes, teeth.start, teeth.end)
    level = emission.means(times - STEP / 2, times + STEP / 2)
    high = max(quantiles(level[plasma.present], 0.9)[0], TINY)
    least = np.where(rotating, SHIFT_IN_MODE, EMISSION_SHIFT) * np.maximum(level, high / 4)
    shifts = {1: shift_onsets(emission, level, times, least)}
    if pace > 1:
        hurried = Waveform(emission.values, emission.start / pace, emission.rate * pace)
        every = slice(None, None, pace)
        onsets = shift_onsets(hurried, level[every], times[every] / pace, 2 * least[every])
        shifts[pace] = [pace * onset for onset in onsets]
    gaps = next(iter(results[SXR].unseen.values()))
    return Level(np.where(gaps, np.nan, np.clip(level, -high, 10 * high) / high), shifts)


def _level_cycles(emission: Waveform, cycles: Floats, start: float, end: float) -> None:
    """Replace the teeth from `start` to `end` by their means, in place."""
    first, last = emission.positions(np.array([start, end])).tolist()
    middles = emission.positions((cycles[:-1] + cycles[1:]) / 2)
    means = emission.means(cycles[:-1], cycles[1:])
    emission.values[first:last] = np.interp(np.arange(first, last), middles, means)

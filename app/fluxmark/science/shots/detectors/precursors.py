"""Telling sawtooth precursors, which come in bursts, from a mode that stays.

A morphological opening removes bursts shorter than its width, and a closing fills pauses as
short. Their ratio is near 0 for precursors, and 1 for a mode, even one that grows or decays.
"""

import numpy as np
from scipy.ndimage import grey_closing, grey_opening, median_filter, uniform_filter1d

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.detectors.crashes import Crashes
from fluxmark.science.shots.detectors.demodulation import FINE_STEPS
from fluxmark.science.shots.detectors.waveform import TINY
from fluxmark.science.shots.timeline import STEP

TRIED_PERIODS = (0.003, 0.009, 0.027)  # s, where no crashes give the period
FEWEST_BURSTS = 3
DEEPEST_PAUSE = 0.2  # of the amplitude: a mode does not keep falling below it and coming back


def steadiness_among_teeth(
    envelope: Floats, crashes: Crashes, times: Floats, role: str
) -> tuple[Floats, Floats]:
    """For each millisecond, the share of the amplitude that lasts a tooth, and the period or 0."""
    steadiness, periods = np.ones(len(times)), np.zeros(len(times))
    for train in crashes.train_slices():
        crash_times = crashes.times[train]
        period = float(np.quantile(np.diff(crash_times), 0.75))
        first, last = np.searchsorted(times, crash_times[[0, -1]] + np.array([-period, period]))
        margin = round(2 * period / STEP) + 2
        lead = min(first, margin)
        part = envelope[(first - lead) * FINE_STEPS : (last + margin) * FINE_STEPS]
        if role == "sxr":  # each crash is itself a brief burst at every frequency
            part = grey_opening(part, _width(min(period / 2, 1.5 * STEP)))
        smooth = uniform_filter1d(part, _width(period / 8))
        lasting, filled = grey_opening(smooth, _width(period)), grey_closing(smooth, _width(period))
        ratios = _each_millisecond(lasting / np.maximum(filled, TINY))
        steadiness[first:last], periods[first:last] = ratios[lead : lead + last - first], period
    return steadiness, periods


def repeating_bursts(envelope: Floats, found: Bools) -> Bools:
    """The milliseconds of bursts that keep repeating, for where no crashes can be seen."""
    repeating = np.zeros(len(found), dtype=bool)
    for period in TRIED_PERIODS:
        smooth = uniform_filter1d(envelope, _width(period / 12))
        filled = grey_closing(smooth * np.repeat(found, FINE_STEPS), _width(period))
        repeated = grey_opening(filled, _width(FEWEST_BURSTS * period), mode="constant")
        pauses = grey_opening(smooth, _width(period)) < DEEPEST_PAUSE * repeated
        bursts = _each_millisecond(pauses & (filled < 2 * repeated)) > 0.5
        repeating |= grey_opening(bursts, round(FEWEST_BURSTS * period / STEP))
    return repeating


def _width(duration: float) -> int:
    return round(duration / STEP * FINE_STEPS) | 1


def _each_millisecond(fine: Floats | Bools) -> Floats:
    # Among fast teeth, noise leaves a pause unseen now and then.
    return median_filter(fine.reshape(-1, FINE_STEPS).mean(axis=1), 5)

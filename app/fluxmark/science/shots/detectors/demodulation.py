"""The oscillation that a ridge follows, seen within the millisecond."""

import numpy as np
from scipy.ndimage import binary_dilation, uniform_filter1d

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.detectors.ridge import Ridge
from fluxmark.science.shots.detectors.waveform import Waveform
from fluxmark.science.shots.timeline import STEP, millisecond_edges, runs

FINE_STEPS = 8  # in a millisecond
SHORTEST_WINDOW = 2.5e-4  # s, for the envelope: under the pause between two fast precursors
NOTCH_WINDOW = 1.2e-3  # s: long enough that a crash hardly rings in the notch
REMOVED_HARMONICS = (1, 2)


def fine_times(times: Floats) -> Floats:
    return times[0] + STEP * ((np.arange(len(times) * FINE_STEPS) + 0.5) / FINE_STEPS - 0.5)


def fine_envelope(waveform: Waveform, ridge: Ridge, times: Floats) -> Floats:
    """The amplitude at the ridge's frequency at each of `fine_times`, over whole cycles."""
    fine = fine_times(times)
    frequency = np.interp(fine, times, ridge.frequency)
    half_window = np.ceil(SHORTEST_WINDOW * frequency) / frequency / 2
    firsts, lasts = waveform.positions(fine - half_window), waveform.positions(fine + half_window)
    values = waveform.values - uniform_filter1d(waveform.values, round(STEP * waveform.rate))
    phase = _phase(np.interp(waveform.times, times, ridge.frequency), waveform.rate)
    parts = []
    for carrier in (np.cos(phase), np.sin(phase)):
        sums = np.cumsum(values * carrier)
        parts.append(sums[lasts] - sums[firsts])
    return 2 * np.hypot(*parts) / np.maximum(lasts - firsts, 1)


def without_oscillation(waveform: Waveform, ridge: Ridge, times: Floats) -> Floats:
    """The values, less whatever oscillates along the ridge or its second harmonic."""
    values, edges = waveform.values.copy(), waveform.positions(millisecond_edges(times))
    width = round(NOTCH_WINDOW * waveform.rate) | 1
    for first, last in runs(binary_dilation(ridge.found)):
        part = values[edges[first] : edges[last]]
        part_times = waveform.start + np.arange(edges[first], edges[last]) / waveform.rate
        frequency = np.interp(part_times, times, ridge.frequency)
        ripple = part - uniform_filter1d(part, width)
        for harmonic in REMOVED_HARMONICS:
            phase = _phase(harmonic * frequency, waveform.rate)
            for carrier in (np.cos(phase), np.sin(phase)):
                strength = uniform_filter1d(uniform_filter1d(ripple * carrier, width), width)
                part -= 2 * strength * carrier
    return values


def _phase(frequency: Floats, rate: float) -> Floats:
    turns = np.cumsum(frequency) / rate
    return (2 * np.pi * (turns - np.floor(turns))).astype(np.float32)

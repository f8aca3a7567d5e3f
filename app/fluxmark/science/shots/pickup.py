"""Pickup lines: tones that power supplies put on a signal whatever the plasma does."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.waveform import Waveform

BLOCK = 0.02  # s: resolves 50 Hz, less than a real mode wanders during a shot
SHORTEST_BLOCK = 0.004  # s
MOST_BLOCKS = 32
LOWEST_LINE = 700.0  # Hz
STEADY_SHARE = 0.9  # of the plasma's time, in which a line must be there
LINE_OVER_NOISE = 12  # in power; the quietest tenth of noise seldom reaches it
NEIGHBOUR_BINS = 31


@dataclass(frozen=True)
class Line:
    frequency: float
    amplitude: float
    without_plasma: bool  # it was also heard before or after the plasma


def find_lines(waveform: Waveform, plasma: tuple[float, float]) -> list[Line]:
    """Tones that hold one frequency all through the plasma, or that are there without it."""
    block = max(SHORTEST_BLOCK, min(BLOCK, (plasma[1] - plasma[0]) / 6))
    length = 64 * max(1, round(block * waveform.rate / 64))
    first, last = waveform.positions(np.array(plasma)).tolist()
    during = _steady_power(waveform, _blocks(first, last, length), length, 1 - STEADY_SHARE)
    outside = [*_blocks(0, first, length), *_blocks(last, len(waveform.values), length)]
    without = _steady_power(waveform, outside, length, 0.3)
    power = np.maximum(during, without)
    frequencies = np.fft.rfftfreq(length, 1 / waveform.rate)
    peaks = (power > 0) & (power == maximum_filter1d(power, 7)) & (frequencies >= LOWEST_LINE)
    return [
        Line(frequencies[peak], np.sqrt(power[peak]), without[peak] > power[peak] / 10)
        for peak in np.flatnonzero(peaks)
    ]


def without_modes(
    lines: list[Line], mirnov: Waveform, sxr: Waveform, plasma: tuple[float, float]
) -> list[Line]:
    """The Mirnov lines, less a steady mode: one that dominates the probe and moves the core too."""
    typical_power = np.median(mirnov.power)
    suspects = [
        line for line in lines if not line.without_plasma and line.amplitude**2 > typical_power / 2
    ]
    if not suspects:
        return lines
    in_core = [line.frequency for line in find_lines(sxr, plasma) if not line.without_plasma]
    if any(abs(line.frequency - other) < 2 / BLOCK for line in suspects for other in in_core):
        return [line for line in lines if line.without_plasma]
    return lines


def _blocks(first: int, last: int, length: int) -> list[int]:
    count = min((last - first) // length, MOST_BLOCKS)
    return np.linspace(first, last - length, max(count, 0)).astype(int).tolist()


def _steady_power(waveform: Waveform, starts: list[int], length: int, quantile: float) -> Floats:
    """The squared amplitude that a bin holds in nearly every block, or 0 if noise explains it."""
    blocks = np.array([waveform.values[start : start + length] for start in starts])
    if len(blocks):
        # A gap or a saturated stretch is a straight line, and says nothing about pickup.
        roughness = np.median(np.abs(np.diff(blocks[:, :: length // 32], 2)), axis=1)
        blocks = blocks[roughness > 1e-9 * roughness.max()]
    if not len(blocks):
        return np.zeros(length // 2 + 1)
    window = np.hanning(length)
    blocks -= blocks.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(blocks * (2 * window / window.sum()))) ** 2
    steady = np.sort(power, axis=0)[int(quantile * len(blocks))]
    # With few blocks a quantile of noise scatters more widely.
    threshold = LINE_OVER_NOISE * (1 + 2 / len(blocks))
    return np.where(steady > threshold * median_filter(steady, NEIGHBOUR_BINS), steady, 0)

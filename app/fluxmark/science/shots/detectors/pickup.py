"""Pickup lines: tones that power supplies put on a signal whatever the plasma does."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, uniform_filter1d

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.detectors.waveform import Waveform

BLOCK = 0.02  # s: resolves 50 Hz, less than a real mode wanders during a shot
SHORTEST_BLOCK = 0.004  # s
MOST_BLOCKS = 32
LOWEST_LINE = 200.0  # Hz
STEADY_SHARE = 0.9  # of the plasma's time, in which a line must be there
LINE_OVER_NOISE = 6  # in power; the quietest tenth of noise seldom reaches it
STEADY_POWER = 0.35  # of its usual power, which a line keeps at its weakest
MODE_SHARE = 0.85  # of a probe's variance
NEIGHBOUR_BINS = 31


@dataclass(frozen=True)
class Line:
    frequency: float
    amplitude: float
    without_plasma: bool | None  # it is also there before or after; None if the record cannot say


def find_lines(waveform: Waveform, plasma: tuple[float, float]) -> list[Line]:
    """Tones that hold one frequency all through the plasma, or that are there without it."""
    block = max(SHORTEST_BLOCK, min(BLOCK, (plasma[1] - plasma[0]) / 6))
    length = 64 * max(1, round(block * waveform.rate / 64))
    first, last = waveform.positions(np.array(plasma)).tolist()
    during = _steady_power(waveform, _blocks(first, last, length), length, 1 - STEADY_SHARE)
    outside = [*_blocks(0, first, length), *_blocks(last, len(waveform.values), length)]
    without = _steady_power(waveform, outside, length, 0.3)
    frequencies = np.fft.rfftfreq(length, 1 / waveform.rate)
    # The two spectra may put one line in neighbouring bins.
    power = np.where(maximum_filter1d(during, 5) > 0, during, without)
    persists = maximum_filter1d(without, 5) > power / 10
    return [
        Line(frequencies[peak], np.sqrt(power[peak]), bool(persists[peak]) if outside else None)
        for peak in np.flatnonzero((power > 0) & (frequencies >= LOWEST_LINE))
    ]


def without_modes(
    lines: list[Line], mirnov: Waveform, sxr: Waveform | None, plasma: tuple[float, float]
) -> list[Line]:
    """The Mirnov lines, less those of a mode that never changes its frequency.

    Such a mode dominates the probe, and either comes with the plasma or moves its core too.
    """
    suspects = [line for line in lines if not line.without_plasma]
    if sum(line.amplitude**2 / 2 for line in suspects) <= MODE_SHARE * np.median(mirnov.power):
        return lines
    strongest = max(suspects, key=lambda line: line.amplitude)
    in_core = sxr is not None and any(
        abs(line.frequency - strongest.frequency) < 2 / BLOCK for line in find_lines(sxr, plasma)
    )
    if in_core or strongest.without_plasma is not None:
        return [line for line in lines if line.without_plasma]
    return lines


def _blocks(first: int, last: int, length: int) -> list[int]:
    count = min((last - first) // length, MOST_BLOCKS)
    return np.linspace(first, last - length, max(count, 0)).astype(int).tolist()


def _steady_power(waveform: Waveform, starts: list[int], length: int, quantile: float) -> Floats:
    """The squared amplitude of each peak that nearly every block holds; 0 in all other bins."""
    blocks = np.array([waveform.values[start : start + length] for start in starts])
    if len(blocks):
        # A gap or a saturated stretch is a straight line, and says nothing about pickup.
        roughness = np.median(np.abs(np.diff(blocks[:, :: length // 32], 2)), axis=1)
        blocks = blocks[(roughness > 1e-9 * roughness.max()) | ~blocks.any(axis=1)]
    if not len(blocks):
        return np.zeros(length // 2 + 1)
    window = np.hanning(length)
    blocks -= blocks.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(blocks * (2 * window / window.sum()))) ** 2
    # A line's power is in its three nearest bins together, wherever it falls between them.
    power = 2 * uniform_filter1d(power, 3)
    ordered = np.sort(power, axis=0)
    least, usual = ordered[int(quantile * len(blocks))], ordered[len(blocks) // 2]
    # With few blocks a quantile of noise scatters more widely.
    threshold = LINE_OVER_NOISE * (1 + 2 / len(blocks))
    clear = least > threshold * median_filter(least, NEIGHBOUR_BINS)
    # A mode that wanders or swells leaves a bin unsteady, and all the bins about it with it.
    peaks = usual == maximum_filter1d(usual, 7)
    return np.where(clear & peaks & (least > STEADY_POWER * usual), usual, 0)

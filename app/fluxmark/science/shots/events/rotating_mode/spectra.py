"""The peaks of a spectrogram, over a background of any colour and loudness."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.fft import next_fast_len, rfft
from scipy.ndimage import grey_opening, uniform_filter1d

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.signals.waveform import Waveform

LOWEST_BIN = 2
WIDEST_PEAK = 9  # bins: a wider hump in the usual spectrum is the colour of the noise
NEIGHBOURHOOD = 8  # bins on each side of a peak, whose mean level is its background
COLOUR_FRAMES = 96
BINS_AT_ONCE = 2**16  # so that a batch stays in the processor's cache
PEAKS_AT_ONCE = 200_000
# Levels are natural logarithms of power.
LEAST_PROMINENCE = 1.45  # noise passes it in 1.4% of the bins
QUIET_SHARE = 0.35  # of a frame's bins, below which lies only noise
QUIET_LEVEL = np.log(-np.log(1 - QUIET_SHARE))  # of that quantile, under the noise's mean power


class Peaks(NamedTuple):
    frames: Ints
    frequency: Floats  # Hz
    amplitude: Floats
    prominence: Floats  # over the background
    sharpness: Floats  # over the louder of its two flanks

    def pick(self, chosen: np.ndarray | slice) -> "Peaks":
        return Peaks._make(column[chosen] for column in self)


class Frames(NamedTuple):
    """Hann windows that overlap by half."""

    start: float  # the middle of the first
    step: float

    @property
    def bin_width(self) -> float:
        return 0.5 / self.step


def find_peaks(
    waveform: Waveform,
    window: float,
    highest: float,
    plasma: tuple[float, float],
    sift: Callable[[Peaks, Frames], Peaks],
) -> tuple[Peaks, Frames]:
    """In the order of their frames, and within each of their frequency.

    Those of a long record pass through `sift` as they come, which bounds the memory.
    """
    hop = next_fast_len(round(window * waveform.rate / 2), real=True)
    frames = Frames(waveform.start, hop / waveform.rate)
    bins = int(min(highest / frames.bin_width + 3, hop + 1))
    count = len(waveform.values) // hop + 1
    taper = np.hanning(2 * hop + 1)[:-1].astype(np.float32) * np.float32(2 / hop)
    # A signal that rests on one of its digitiser's levels has that rounding for noise.
    floor = np.float32(max(waveform.resolution**2 / 4 / hop, 1e-13))

    def spectra(numbers: Ints) -> tuple[np.ndarray, Floats]:
        found = rfft(_windows(waveform.values, numbers * hop - hop, taper))
        found = found[:, : max(bins, min(hop + 1, 4 * NEIGHBOURHOOD))]
        return found, np.log(found.real**2 + found.imag**2 + floor)

    first, last = waveform.positions(np.array(plasma)) // hop
    colour = _colour(
        spectra(np.unique(np.linspace(first, last, COLOUR_FRAMES).astype(int)))[1], floor
    )
    rows: list[Floats] = []
    sifted, waiting = [], 0
    for first in range(0, count, at_once := max(BINS_AT_ONCE // hop, 8)):
        found, levels = spectra(np.arange(first - 1, min(first + at_once, count) + 1))
        some = (levels - colour)[:, :: len(colour) // 64 + 1]
        loudness = np.sort(some, axis=1)[:, int(QUIET_SHARE * some.shape[1])] - QUIET_LEVEL
        rows.append(_peaks(found, levels, colour, loudness.astype(float), bins, first - 1))
        if (waiting := waiting + len(rows[-1])) > PEAKS_AT_ONCE:
            sifted.append(sift(_gathered(rows, frames), frames))
            rows, waiting = [], 0
    return Peaks._make(
        map(np.concatenate, zip(*sifted, _gathered(rows, frames), strict=True))
    ), frames


def _gathered(rows: list[Floats], frames: Frames) -> Peaks:
    numbers, places, *sizes = np.concatenate([np.empty((0, 5)), *rows]).T
    return Peaks(numbers.astype(np.intp), places * frames.bin_width, *sizes)


def _colour(levels: Floats, floor: np.float32) -> Floats:
    """The shape of the noise's spectrum, from quiet frames that are not dead."""
    alive = levels[levels[:, LOWEST_BIN:].mean(axis=1) > np.log(floor) + 0.01]
    usual = np.sort(alive if len(alive) else levels, axis=0)
    usual = uniform_filter1d(usual[len(usual) // 8 : len(usual) // 3 + 1].mean(axis=0), 3)
    # Removing each frame's trend dents the lowest bins, which would make red noise a peak.
    usual[: LOWEST_BIN + 1] = np.maximum.accumulate(usual[LOWEST_BIN::-1])[::-1]
    colour = grey_opening(usual, WIDEST_PEAK, mode="nearest")
    # A mode in the lowest bins all through the shot is no colour.
    return np.minimum(colour, np.median(colour) + 5).astype(np.float32)


@njit(cache=True, nogil=True, fastmath=True)
def _windows(values: Floats, firsts: Ints, taper: Floats) -> Floats:
    """Tapered, and each without its level and its slope. Past its ends the signal holds still."""
    length, end = len(taper), len(values) - 1
    windows, spread = np.empty((len(firsts), length), np.float32), 0.0
    offsets = np.empty(length, np.float32)
    for index in range(length):
        offsets[index] = index - length // 2
        spread += taper[index] * (index - length / 2) ** 2
    for frame in range(len(firsts)):
        row, level, slope = windows[frame], np.float32(0), np.float32(0)
        first = firsts[frame]
        if 0 <= first <= len(values) - length:
            inside = values[first : first + length]
            for index in range(length):
                row[index] = inside[index]
        else:
            for index in range(length):
                row[index] = values[min(max(first + index, 0), end)]
        for index in range(length):
            level += row[index] * taper[index]
            slope += row[index] * taper[index] * offsets[index]
        level, slope = level / np.float32(2), slope / np.float32(spread)
        for index in range(length):
            row[index] = (row[index] - level - slope * offsets[index]) * taper[index]
    return windows


@njit(cache=True, nogil=True)
def _peaks(
    spectra: np.ndarray, levels: Floats, colour: Floats, loudness: Floats, bins: int, origin: int
) -> Floats:
    """Rows as in Peaks, with the frequency in bins. The first and last frames only lend phases."""
    frames, end = levels.shape[0], levels.shape[1] - 1
    rows, count = np.empty((frames * (bins // 2 + 1), 5)), 0
    for frame in range(1, frames - 1):
        row = levels[frame]
        for peak in range(LOWEST_BIN, bins):
            excess = row[peak] - colour[peak]
            if excess - loudness[frame] < LEAST_PROMINENCE:
                continue
            left, right = row[peak - 1], row[end - abs(end - peak - 1)]
            if row[peak] <= left or row[peak] < right:
                continue
            first, last = max(peak - NEIGHBOURHOOD, 1), min(peak + NEIGHBOURHOOD, end)
            nearby, others = 0.0, 0
            for other in range(first, last + 1):
                if abs(other - peak) > 1:
                    nearby, others = nearby + row[other] - colour[other], others + 1
            # Chance lifts the neighbourhood too, so it counts only where it is clearly louder.
            prominence = excess - max(loudness[frame], nearby / max(others, 1) + 0.1)
            if prominence < LEAST_PROMINENCE:
                continue
            ratio = np.exp((max(left, right) - row[peak]) / 2)
            offset = min(max((2 * ratio - 1) / (ratio + 1), 0.0), 0.5) * (1 if right > left else -1)
            # The advance of the phase from frame to frame gives the frequency far more finely.
            here = spectra[frame, peak]
            turn = (
                spectra[frame + 1, peak] * here.conjugate()
                + here * spectra[frame - 1, peak].conjugate()
            )
            finer = (np.arctan2(turn.imag, turn.real) / np.pi - peak + 1) % 2 - 1
            rows[count, 0] = origin + frame
            rows[count, 1] = peak + (finer if abs(finer - offset) < 0.35 else offset)
            rows[count, 2] = np.exp(row[peak] / 2 + 0.65 * offset**2)
            rows[count, 3] = prominence
            below = (row[max(peak - 2, 1)] + row[max(peak - 3, 1)]) / 2
            above = (row[end - abs(end - peak - 2)] + row[end - abs(end - peak - 3)]) / 2
            rows[count, 4] = row[peak] - (max(below, above) if peak > 3 else above)
            count += 1
    return rows[:count].copy()

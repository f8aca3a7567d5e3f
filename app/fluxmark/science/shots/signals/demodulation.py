"""Oscillations whose frequency is known at each moment: their amplitude, and their removal."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.ndimage import uniform_filter1d

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.signals.waveform import Waveform

BLOCKS = 8  # in each step between the frames of a spectrogram
NOTCH_BLOCKS = 11  # long enough that a crash hardly rings in the notch


@dataclass(frozen=True)
class Course:
    """One oscillation's frequency at a few times."""

    times: Floats
    frequency: Floats  # Hz


@dataclass(frozen=True)
class Demodulated:
    """Short blocks of a waveform along each of some courses, end to end."""

    bounds: Ints  # the first block of each course, and one past the last of all
    firsts: Ints  # each block's first sample
    length: int  # samples in a block
    times: Floats
    speeds: Floats  # radians in a sample
    amplitudes: np.ndarray  # complex

    def smoothed(self, blocks: int, values: Floats | None = None) -> np.ndarray:
        """The amplitudes, or other values of the blocks."""
        each = self.amplitudes if values is None else values
        # Zeros between the courses keep them from blurring into each other.
        places = np.repeat(blocks * np.arange(1, len(self.bounds)), np.diff(self.bounds))
        places += np.arange(len(places))
        spread = np.zeros(places[-1] + blocks + 1, each.dtype)
        spread[places] = each
        for _ in range(2):
            uniform_filter1d(spread, blocks, output=spread)
        return spread[places]

    def means(self, values: Floats) -> Floats:
        """Over each course."""
        return np.add.reduceat(values, self.bounds[:-1]) / np.diff(self.bounds)


def demodulate(waveform: Waveform, courses: list[Course], step: float) -> Demodulated:
    """Each course reaches one `step` beyond its first and last times."""
    rate, count = waveform.rate, len(waveform.values)
    length = min(max(1, round(step * rate / BLOCKS)), count)
    spans = np.array([(course.times[0] - step, course.times[-1] + step) for course in courses])
    starts, ends = np.minimum(waveform.positions(spans), count - length).T
    counts = (ends - starts) // length + 1
    bounds = np.append(0, np.cumsum(counts))
    firsts = np.repeat(starts - length * bounds[:-1], counts) + length * np.arange(bounds[-1])
    times = waveform.start + (firsts + (length - 1) / 2) / rate
    speeds = np.concatenate(
        [
            np.interp(times[first:last], course.times, course.frequency)
            for course, first, last in zip(courses, bounds[:-1], bounds[1:], strict=True)
        ]
    ) * (2 * np.pi / rate)
    # The level is taken out by a running mean, which also takes a known share of the oscillation.
    reach = max(1, round(0.6 * step * rate))
    width = 2 * reach + 1
    halves = (speeds / 2).astype(np.float32) + 1e-6
    gain = np.maximum(1 - np.sin(width * halves) / (width * np.sin(halves)), 0.5)
    amplitudes = _mix(waveform.values, firsts, speeds, length, reach)
    amplitudes /= gain
    return Demodulated(bounds, firsts, length, times, speeds, amplitudes)


def remove_oscillations(waveform: Waveform, courses: list[Course], step: float) -> None:
    """In place."""
    if courses:
        found = demodulate(waveform, courses, step)
        amplitudes = found.smoothed(NOTCH_BLOCKS)
        _subtract(waveform.values, found.firsts, found.speeds, found.length, amplitudes)


def remove_tone(waveform: Waveform, frequency: float) -> None:
    """In place. It is taken as steady, so what only passes its frequency is spared."""
    values = waveform.values
    phases = np.arange(len(values), dtype=np.float32) * (2 * np.pi * frequency / waveform.rate)
    waves = np.stack([np.cos(phases), np.sin(phases)])
    values -= 2 / len(values) * (waves @ (values - values.mean())) @ waves


@njit(cache=True, nogil=True, fastmath=True)
def _mix(values: Floats, firsts: Ints, speeds: Floats, length: int, reach: int) -> np.ndarray:
    amplitudes, carrier = np.empty(len(firsts), np.complex64), 1 + 0j
    end, width, level = len(values) - 1, 2 * reach + 1, 0.0
    for block in range(len(firsts)):
        first = firsts[block]
        if block == 0 or first != firsts[block - 1] + length:
            level = 0.0
            for index in range(first - reach, first + reach + 1):
                level += values[min(max(index, 0), end)]
        turn, total = complex(np.cos(speeds[block]), -np.sin(speeds[block])), 0j
        for index in range(first, first + length):
            total += (values[index] - level / width) * carrier
            carrier *= turn
            level += values[min(index + reach + 1, end)] - values[max(index - reach, 0)]
        amplitudes[block] = total * (2 / length)
    return amplitudes


@njit(cache=True, nogil=True, fastmath=True)
def _subtract(
    values: Floats, firsts: Ints, speeds: Floats, length: int, amplitudes: np.ndarray
) -> None:
    carrier = 1 + 0j
    for block in range(len(firsts)):
        turn = complex(np.cos(speeds[block]), np.sin(speeds[block]))
        for index in range(firsts[block], firsts[block] + length):
            values[index] -= (amplitudes[block] * carrier).real
            carrier *= turn

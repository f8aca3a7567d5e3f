"""Signals reduced to what a screen can show, at any zoom."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fluxmark.science.arrays import Floats
from fluxmark.science.large_arrays import picked
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.signals.resampling import (
    GAP_STEPS,
    in_batches,
    reduce_bins,
    sample_indices,
    sample_times,
)

HIGHEST_FREQUENCY = 30e3  # Hz: tearing modes and their first harmonics lie below
WINDOW_RANGE = (0.001, 0.004)  # s: shorter blurs a 3 kHz mode, longer blurs its locking
FEWEST_WINDOW_SAMPLES = 32
LEVEL_RANGE = (20.0, 60.0)  # dB from the darkest colour to the brightest


@dataclass(frozen=True)
class Envelope:
    times: Floats
    low: Floats
    high: Floats
    raw: bool  # these are the samples themselves, so `low` is `high`


@dataclass(frozen=True)
class Spectrogram:
    times: Floats
    frequencies: Floats  # Hz
    levels: np.ndarray  # uint8 (frequencies, times), in proportion to dB; 0 where there is no data


def envelope(signal: Signal, start: float, end: float, width: int) -> Envelope:
    """The least and greatest sample in each of `width` pixels, or the samples if they are few."""
    first, last = sample_indices(signal, np.array([start, end])).tolist()
    if last - first <= 2 * width:
        # One more on each side lets the line run to the edges of the plot.
        return _raw(signal, max(first - 1, 0), min(last + 1, len(signal.values)))
    bounds = np.linspace(max(start, signal.start), min(end, signal.end), width + 1)
    edges = sample_indices(signal, bounds)
    times, (low, high) = (bounds[:-1] + bounds[1:]) / 2, np.empty((2, width))
    for pixels, part, its in in_batches(np.asarray(signal.values), edges):
        low[pixels], high[pixels] = reduce_bins(np.fmin, part, its), reduce_bins(np.fmax, part, its)
    return Envelope(times, _finite(low), _finite(high), raw=False)


def spectrogram(signal: Signal, start: float, end: float, columns: int, rows: int) -> Spectrogram:
    """At most `columns` × `rows` Hann-windowed power levels, from 0 to 30 kHz or Nyquist."""
    start, end = max(start, signal.start), min(end, signal.end)
    stride = max(1, int(signal.rate / (2.5 * HIGHEST_FREQUENCY)))
    rate = signal.rate / stride
    duration = np.clip(8 * (end - start) / columns, *WINDOW_RANGE)
    length = max(FEWEST_WINDOW_SAMPLES, 16 * round(duration * rate / 16))
    if end <= start or len(signal.values) < length * stride:
        return Spectrogram(np.empty(0), np.empty(0), np.empty((0, 0), dtype=np.uint8))

    columns = min(columns, max(2, int((end - start) * rate)))
    times = start + (np.arange(columns) + 0.5) * (end - start) / columns
    frames = _frames(signal, times, length, stride)
    frames -= frames.mean(axis=1, keepdims=True)
    size = max(length, 2 * min(rows, 2 * length))
    spectra = np.fft.rfft(frames * np.hanning(length).astype(np.float32), size)
    frequencies = np.fft.rfftfreq(size, 1 / rate)
    shown = int(np.searchsorted(frequencies, HIGHEST_FREQUENCY, side="right"))
    # Where bins must share a row the strongest shows, so that no line is lost.
    groups = np.arange(0, shown, -(-shown // rows))
    magnitudes = np.maximum.reduceat(np.abs(spectra[:, :shown]).T, groups)
    row_frequencies = np.add.reduceat(frequencies[:shown], groups) / np.diff(groups, append=shown)
    return Spectrogram(times, row_frequencies, _levels(magnitudes))


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _raw(signal: Signal, first: int, last: int) -> Envelope:
    times = sample_times(signal, np.arange(first, last))
    values = _finite(signal.values[first:last].astype(np.float64))
    gaps = np.flatnonzero(np.diff(times) * signal.rate > GAP_STEPS) + 1
    times = np.insert(times, gaps, (times[gaps - 1] + times[gaps]) / 2)
    values = np.insert(values, gaps, np.nan)
    return Envelope(times, values, values, raw=True)


def _frames(signal: Signal, times: Floats, length: int, stride: int) -> Floats:
    """A window about each time, every `stride` samples summed so that little aliases."""
    reach = length * stride
    middles = sample_indices(signal, times)
    firsts = np.clip(middles - reach // 2, 0, len(signal.values) - reach)
    if firsts[-1] - firsts[0] > len(times) * reach:  # most samples lie between the windows
        windows = picked(sliding_window_view(signal.values, reach), firsts)
        frames = _summed(windows.ravel(), stride).reshape(len(times), length)
    else:
        summed = _summed(signal.values[firsts[0] : firsts[-1] + reach], stride)
        frames = sliding_window_view(summed, length)[(firsts - firsts[0]) // stride]
    nearest = sample_times(signal, np.minimum(middles, len(signal.values) - 1))
    frames[np.abs(nearest - times) * signal.rate > reach] = np.nan
    return frames


def _summed(values: Floats, stride: int) -> Floats:
    whole = _finite(np.asarray(values[: len(values) // stride * stride], dtype=np.float32))
    return whole.reshape(-1, stride) @ np.ones(stride, "f4")


def _levels(magnitudes: Floats) -> np.ndarray:
    present = magnitudes > 0
    if not present.any():
        return np.zeros(magnitudes.shape, dtype=np.uint8)
    decibels = 20 * np.log10(np.where(present, magnitudes, np.nan))
    known = decibels[present]
    darkest, brightest = np.quantile(known[:: len(known) // 5000 + 1], (0.3, 0.999))
    extent = np.clip(brightest - darkest, *LEVEL_RANGE)
    scaled = (decibels - max(darkest, brightest - extent)) * (254 / extent)
    return np.where(present, 1 + np.clip(scaled, 0, 254), 0).astype(np.uint8)

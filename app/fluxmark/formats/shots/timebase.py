"""From a column of times to signals with a start and a rate."""

from dataclasses import replace

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import quoted
from fluxmark.formats.tables.memory import as_floats
from fluxmark.science.arrays import Floats
from fluxmark.science.large_arrays import batches, count_finite, from_batches, transformed
from fluxmark.science.shots.shot import Signal

# A sample this close to an even grid is on it: rounded text and float32 move times a little.
JITTER_STEPS = 0.3
LARGEST_JITTER_SECONDS = 5e-5
MOST_GRID_PLACES_PER_SAMPLE = 4
ROUNDING_STEPS = 1e-4
BATCH = 2**16  # times that are compared at once, so that a long record is not copied
LONE_SAMPLE_RATE = 1000.0


def clean(values: Floats) -> Floats | None:
    """Floats with NaN for whatever is not finite, or None if nothing is."""
    values = as_floats(values)
    if not (finite := count_finite(values)):
        return None
    if finite == len(values):
        return values
    return transformed(lambda part: np.where(np.isfinite(part), part, np.nan), values)


def from_samples(times: Floats, values: Floats) -> Signal | None:
    """A signal at its own rate, from a column that is NaN wherever it has no sample.

    `times` are sorted seconds. Gaps stay NaN on an even grid; otherwise the times are kept.
    """
    if count_finite(values) < len(values):
        limits.SAMPLES_PER_SIGNAL.check(len(values))
        present = np.isfinite(values)
        times, values = times[present], values[present]
    values = as_floats(values)
    if len(values) < 2:
        return Signal(values, float(times[0]), LONE_SAMPLE_RATE) if len(values) else None
    rounding = float(np.spacing(max(abs(times[0]), abs(times[-1]))))
    times = times.astype(np.float64, copy=False)
    if rate := _even_rate(times, None, rounding):
        return Signal(values, float(times[0]), rate)

    limits.SAMPLES_PER_SIGNAL.check(len(values))
    steps = np.diff(times)
    if not steps.all():
        repeats = np.flatnonzero(steps == 0)
        differ = values[repeats] != values[repeats + 1]
        if differ.any():
            raise RepeatedTime(float(times[repeats[differ.argmax()]]))
        return from_samples(np.delete(times, repeats), np.delete(values, repeats))
    typical = np.median(steps)
    places = np.concatenate([[0], np.cumsum(np.maximum(np.round(steps / typical), 1))])
    fits = places[-1] < MOST_GRID_PLACES_PER_SAMPLE * len(values)
    if fits and (rate := _even_rate(times, places, rounding)):
        grid = np.full(int(places[-1]) + 1, np.nan, values.dtype)
        grid[places.astype(np.intp)] = values
        return Signal(grid, float(times[0]), rate)
    return Signal(values, float(times[0]), float(1 / typical), times)


class RepeatedTime(BadInput):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"the time {seconds:.9g} s occurs twice, with different values. Save time with more "
            "digits, or give each shot a file of its own."
        )


def _even_rate(times: Floats, places: Floats | None, rounding: float) -> float | None:
    """The rate at which `times` fall on these places of an even grid (None: on all), if any."""
    if (span := times[-1] - times[0]) <= 0:
        return None
    last = len(times) - 1 if places is None else places[-1]
    rate = float(last / span)
    tolerance = max(min(JITTER_STEPS / rate, LARGEST_JITTER_SECONDS), 2 * rounding)
    for first in range(0, len(times), BATCH):
        part = times[first : first + BATCH]
        its = first + np.arange(len(part)) if places is None else places[first : first + BATCH]
        if np.abs(part - times[0] - its / rate).max() > tolerance:
            return None
    # Digitisers run at round rates; 499,999.98 Hz is rounding in the times.
    round_rate = float(f"{rate:.5g}")
    return round_rate if abs(last / round_rate - span) <= max(2 * rounding, 1e-9) else rate


def from_time_axis(times: Floats, values: Floats, notes: list[str], name: str) -> Signal | None:
    """A signal from a stored time axis in seconds, whose length may differ from the data's."""
    length = min(len(times), len(values))
    if len(times) != len(values):
        notes.append(
            f"{quoted(name)} has {len(values):,} samples but {len(times):,} times; "
            f"the first {length:,} were kept."
        )
    times, values = as_floats(times[:length]), values[:length]
    if count_finite(times) < length:
        limits.SAMPLES_PER_SIGNAL.check(length)
        known = np.isfinite(times)
        times, values = times[known], values[known]
    if any((times[1:][part] < times[:-1][part]).any() for part in batches(len(times) - 1)):
        raise BadInput(f"the times of {quoted(name)} run backwards.")
    return from_samples(times, values)


def half_difference(first: Signal, second: Signal) -> Signal | None:
    """|first − second| / 2 at the first one's times: the n = 1 part of two opposite loops."""

    def difference(batch: slice) -> Floats:
        times = first.times_of(batch)
        near = _within(second, (times[0], times[-1]))
        near = slice(max(near.start - 1, 0), near.stop + 1)
        other = np.full(len(times), np.nan)
        if len(known := second.values[near]):
            other = np.interp(times, second.times_of(near), known, left=np.nan, right=np.nan)
        return (np.abs(first.values[batch] - other) / 2).astype(first.values.dtype)

    values = clean(from_batches(difference, len(first.values)))
    return None if values is None else replace(first, values=values)


def cropped(signal: Signal, window: tuple[float, float] | None) -> Signal | None:
    """The samples from the window's start up to its end, or None if there are none."""
    if window is None:
        return signal
    part = _within(signal, window)
    if signal.uneven_times is None:
        signal = replace(signal, start=signal.start + part.start / signal.rate)
    else:
        times = signal.uneven_times[part]
        signal = replace(signal, start=float(times.min(initial=window[1])), uneven_times=times)
    values = signal.values[part]
    return replace(signal, values=transformed(np.array, values)) if count_finite(values) else None


def _within(signal: Signal, window: tuple[float, float]) -> slice:
    if signal.uneven_times is None:
        return samples_within(window, signal.start, signal.rate)
    return slice(*np.searchsorted(signal.uneven_times, window))


def samples_within(window: tuple[float, float], start: float, rate: float) -> slice:
    """Of an evenly sampled signal."""
    places = np.clip(np.ceil((np.array(window) - start) * rate - ROUNDING_STEPS), 0, 2**62)
    return slice(int(places[0]), int(places[1]))

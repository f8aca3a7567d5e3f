"""Bringing signals of any rate, with their spikes and gaps, onto a common time base."""

from collections.abc import Callable, Iterator

import numpy as np
from numba import njit

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.large_arrays import batches, count_finite, every
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.signals.cleaning import despike
from fluxmark.science.shots.timeline import STEPS_PER_SECOND, millisecond_edges

GAP_STEPS = 1.75  # samples further apart than this many usual steps have a gap between them
MOST_SORTED = 4096


def sample_indices(signal: Signal, times: Floats) -> Ints:
    """The index of the first sample at or after each time."""
    if signal.uneven_times is not None:
        return np.searchsorted(signal.uneven_times, times)
    # The rounding keeps a sample that lies on an edge from falling to either side by chance.
    positions = np.round((times - signal.start) * signal.rate, 6)
    return np.clip(np.ceil(positions), 0, len(signal.values)).astype(np.intp)


def sample_times(signal: Signal, indices: Ints) -> Floats:
    if signal.uneven_times is not None:
        return signal.uneven_times[indices]
    return signal.start + indices / signal.rate


def compact(signal: Signal) -> Signal:
    """A slow signal that was saved on a fast time base, at its own rate; others as they are."""
    values = signal.values
    if not 1 < count_finite(values) <= len(values) // 2 + 1:
        return signal
    indices = np.concatenate(
        [batch.start + np.flatnonzero(np.isfinite(values[batch])) for batch in batches(len(values))]
    )
    if np.median(np.diff(indices)) < 2:
        return signal
    times = sample_times(signal, indices)
    return Signal(signal.values[indices], times[0], 1 / float(np.median(np.diff(times))), times)


def bin_statistics(
    values: Floats, edges: Ints, cleaning: Callable[[Floats], Floats] = np.asarray
) -> Floats:
    """Rows of the share present, mean, variance, lowest and highest between each two edges."""
    parts = in_batches(values, edges)
    return np.hstack([_bin_statistics(cleaning(part), its) for _, part, its in parts])


@njit(cache=True, nogil=True)
def _bin_statistics(values: Floats, edges: Ints) -> Floats:
    rows = np.full((5, len(edges) - 1), np.nan)
    for place in range(len(edges) - 1):
        part = values[edges[place] : edges[place + 1]]
        count = len(part)
        total, squares = _sums(part)
        if np.isnan(total):
            part = _present(part)
            total, squares = _sums(part)
        rows[0, place] = len(part) / max(count, 1)
        if len(part):
            rows[1, place] = part[0] + total / len(part)
            rows[2, place] = squares / len(part) - (total / len(part)) ** 2
            rows[3, place], rows[4, place] = _extremes(part)
    return rows


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _sums(values: Floats) -> tuple[float, float]:
    """Of the differences from the first value, and of their squares."""
    total, squares = 0.0, 0.0
    for index in range(len(values)):
        difference = np.float64(values[index]) - np.float64(values[0])
        total, squares = total + difference, squares + difference**2
    return total, squares


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _extremes(values: Floats) -> tuple[float, float]:
    low = high = values[0]
    for index in range(len(values)):
        low = values[index] if values[index] < low else low
        high = values[index] if values[index] > high else high
    return low, high


@njit(cache=True, nogil=True)
def _present(values: Floats) -> Floats:
    kept, count = np.empty(len(values), values.dtype), 0
    for index in range(len(values)):
        kept[count] = values[index]
        count += not np.isnan(values[index])
    return kept[:count]


def in_batches(values: Floats, edges: Ints) -> Iterator[tuple[slice, Floats, Ints]]:
    """Some of the bins at a time: which they are, their values, and their edges among those."""
    for batch in batches(len(values)):
        is_last = batch.stop == len(values)
        first, last = np.searchsorted(edges[:-1], (batch.start, batch.stop + is_last)).tolist()
        if last > first or len(edges) == is_last:  # no bins at all still make one batch
            its = edges[first : last + 1]
            part = values[batch.start : max(batch.stop, its[-1])]
            yield slice(first, last), part, its - batch.start


def millisecond_statistics(signal: Signal, times: Floats) -> Floats:
    """The `bin_statistics` of each millisecond, without spikes."""
    return bin_statistics(signal.values, sample_indices(signal, millisecond_edges(times)), despike)


def quantiles(values: Floats, *shares: float) -> list[float]:
    """Of the values that are not NaN, or of a few thousand of them; NaN if there are none."""
    some = every(values, len(values) // MOST_SORTED + 1)
    present = np.sort(some[~np.isnan(some)])
    if not len(present):
        return [np.nan] * len(shares)
    return [float(present[min(int(share * len(present)), len(present) - 1)]) for share in shares]


def median(values: Floats) -> float:
    return quantiles(values, 0.5)[0]


def scatter(values: Floats) -> float:
    """The standard deviation of the noise, from the usual step between neighbours."""
    return 1.05 * median(np.abs(np.diff(values[: 64 * MOST_SORTED])))


def reduce_bins(operation: np.ufunc, values: Floats, edges: Ints) -> Floats:
    """`operation` over the values between each two edges; NaN where there are none."""
    result = np.full(len(edges) - 1, np.nan)
    filled = np.flatnonzero(np.diff(edges))
    if len(filled):
        result[filled] = operation.reduceat(values[: edges[-1]], edges[filled])
    return result


def bin_means(values: Floats, edges: Ints) -> Floats:
    """The mean of the values present between each two edges."""
    missing = np.isnan(values)
    if not missing.any():
        return reduce_bins(np.add, values, edges) / np.diff(edges)
    counts = reduce_bins(np.add, (~missing).astype(np.float32), edges)
    sums = reduce_bins(np.add, np.where(missing, 0, values), edges)
    return sums / np.where(counts > 0, counts, np.nan)


def interpolate(times: Floats, known_times: Floats, known: Floats, step: float) -> Floats:
    """Linear between neighbours. At a gap or an end, a sample holds for half its step."""
    present = np.isfinite(known)
    known_times, known = known_times[present], known[present]
    if not len(known):
        return np.full(len(times), np.nan)
    padded = np.concatenate(([-np.inf], known_times, [np.inf]))
    following = np.searchsorted(known_times, times)
    since, until = times - padded[following], padded[following + 1] - times
    nearest = known[np.clip(following - (since < until), 0, len(known) - 1)]
    held = np.where(np.minimum(since, until) <= 0.501 * step, nearest, np.nan)
    return np.where(since + until <= GAP_STEPS * step, np.interp(times, known_times, known), held)


def per_millisecond(signal: Signal, times: Floats, disruption: float | None = None) -> Floats:
    """A fast signal's mean in each millisecond, or a slow one interpolated to its middle."""
    signal = compact(signal)
    if signal.rate >= 2 * STEPS_PER_SECOND:
        return millisecond_statistics(signal, times)[1].copy()
    values = despike(signal.values)
    if disruption is not None:
        values[signal.times >= disruption] = np.nan
    return interpolate(times, signal.times, values, 1 / signal.rate)

"""Bringing signals of any rate, with their spikes and gaps, onto a common time base."""

import numpy as np
from numba import njit

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.timeline import STEPS_PER_SECOND, millisecond_edges

GAP_STEPS = 1.75  # samples further apart than this many usual steps have a gap between them
MOST_SORTED = 4096
SPIKE_BLOCK = 64  # samples whose mean step is the yardstick for a spike among them
SPIKE_STEPS = 6  # white noise or an oscillation never leaves both neighbours so many steps behind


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
    present = np.isfinite(signal.values)
    if not 1 < np.count_nonzero(present) <= len(present) // 2 + 1:
        return signal
    indices = np.flatnonzero(present)
    if np.median(np.diff(indices)) < 2:
        return signal
    times = sample_times(signal, indices)
    return Signal(signal.values[indices], times[0], 1 / float(np.median(np.diff(times))), times)


def single_precision(values: Floats) -> Floats:
    """A float32 copy, with NaN for infinities."""
    with np.errstate(over="ignore"):
        copy = np.array(values, dtype=np.float32)
    copy[np.isinf(copy)] = np.nan
    return copy


def despike(values: Floats) -> Floats:
    """A float32 copy with one-sample spikes levelled, and NaN for infinities. Steps stay sharp."""
    clean = single_precision(values)
    if len(clean) >= SPIKE_BLOCK // 4:
        _level_spikes(clean)
    return clean


@njit(cache=True, nogil=True)
def _level_spikes(values: Floats) -> None:
    """A spike is a large step straight after a large step the other way."""
    first, end = 1, len(values) - 1
    while first < end:
        last = end if first + SPIKE_BLOCK * 3 // 2 > end else first + SPIKE_BLOCK
        total = 0.0
        for index in range(first, last):
            total += abs(values[index] - values[index - 1])
        limit = SPIKE_STEPS * total / (last - first)
        for index in range(first, last):
            up, down = values[index] - values[index - 1], values[index] - values[index + 1]
            if (up > limit and down > limit) or (up < -limit and down < -limit):
                values[index] = (values[index - 1] + values[index + 1]) / 2
        first = last


@njit(cache=True, nogil=True)
def bin_statistics(values: Floats, edges: Ints) -> Floats:
    """Rows of the share present, mean, variance, lowest and highest between each two edges."""
    rows = np.empty((5, len(edges) - 1))
    for place in range(len(edges) - 1):
        count, origin, total, squares, low, high = 0, 0.0, 0.0, 0.0, np.inf, -np.inf
        for index in range(edges[place], edges[place + 1]):
            value = values[index]
            if value == value:
                origin = origin if count else value
                count, total = count + 1, total + (value - origin)
                squares += (value - origin) ** 2
                low, high = min(low, value), max(high, value)
        if count:
            rows[0, place] = count / (edges[place + 1] - edges[place])
            rows[1, place] = origin + total / count
            rows[2, place] = squares / count - (total / count) ** 2
            rows[3, place], rows[4, place] = low, high
        else:
            rows[0, place] = 0.0
            for row in range(1, 5):
                rows[row, place] = np.nan
    return rows


def bridged(values: Floats) -> Floats:
    """With a straight line across each run of NaN; zeros if there is nothing else."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    if missing.all():
        return np.zeros_like(values)
    beside = np.flatnonzero(~missing & (np.roll(missing, 1) | np.roll(missing, -1)))
    filled = values.copy()
    filled[missing] = np.interp(np.flatnonzero(missing), beside, values[beside])
    return filled


def quantiles(values: Floats, *shares: float) -> list[float]:
    """Of the values that are not NaN, or of a few thousand of them; NaN if there are none."""
    some = values[:: len(values) // MOST_SORTED + 1]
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
    values = despike(signal.values)
    if signal.rate >= 2 * STEPS_PER_SECOND:
        return bin_statistics(values, sample_indices(signal, millisecond_edges(times)))[1]
    if disruption is not None:
        values[signal.times >= disruption] = np.nan
    return interpolate(times, signal.times, values, 1 / signal.rate)

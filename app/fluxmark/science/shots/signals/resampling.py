"""Bringing signals of any rate, with their spikes and gaps, onto a common time base."""

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.timeline import STEPS_PER_SECOND, millisecond_edges

GAP_STEPS = 1.75  # samples further apart than this many usual steps have a gap between them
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


def despike(values: Floats) -> Floats:
    """A float32 copy with one-sample spikes levelled, and NaN for infinities. Steps stay sharp."""
    with np.errstate(over="ignore"):
        clean = np.array(values, dtype=np.float32)
    clean[np.isinf(clean)] = np.nan
    if len(clean) < SPIKE_BLOCK // 4:
        return clean
    steps = np.diff(clean)
    sizes = np.abs(steps)
    # A spike is a large step straight after a large step the other way.
    heights = np.minimum(sizes[:-1], sizes[1:])
    blocks = np.arange(0, max(len(heights) - SPIKE_BLOCK // 2, 1), SPIKE_BLOCK)
    counts = np.diff(blocks, append=len(heights))
    limits = (SPIKE_STEPS * np.add.reduceat(sizes, blocks) / counts).astype(np.float32)
    suspects = np.flatnonzero(heights > np.repeat(limits, counts))
    spikes = suspects[(steps[suspects] > 0) != (steps[suspects + 1] > 0)] + 1
    clean[spikes] = (clean[spikes - 1] + clean[spikes + 1]) / 2
    return clean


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
        return bin_means(values, sample_indices(signal, millisecond_edges(times)))
    if disruption is not None:
        values[signal.times >= disruption] = np.nan
    return interpolate(times, signal.times, values, 1 / signal.rate)

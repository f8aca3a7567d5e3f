"""A signal's samples without their spikes, infinities and gaps."""

import numpy as np
from numba import njit

from fluxmark.science.arrays import Floats
from fluxmark.science.large_arrays import batches, transformed

SPIKE_BLOCK = 64  # samples whose mean step is the yardstick for a spike among them
SPIKE_STEPS = 6  # white noise or an oscillation never leaves both neighbours so many steps behind


def single_precision(values: Floats) -> Floats:
    """A float32 copy, with NaN for infinities."""
    return transformed(_single_precision, values)


def _single_precision(values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        copy = np.array(values, dtype=np.float32)
    if (infinite := np.isinf(copy)).any():
        copy[infinite] = np.nan
    return copy


def despike(values: Floats) -> Floats:
    """A float32 copy with one-sample spikes levelled, and NaN for infinities. Steps stay sharp."""
    return transformed(_despike, values)


def _despike(values: Floats) -> Floats:
    clean = _single_precision(values)
    if len(clean) >= SPIKE_BLOCK // 4:
        _level_spikes(clean)
    return clean


# Unsigned indices cannot count from the end, which lets the compiler take several at once.
@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _level_spikes(values: Floats) -> None:
    """A spike is a large step straight after a large step the other way."""
    first, end, one = 1, len(values) - 1, np.uint64(1)
    while first < end:
        last = end if first + SPIKE_BLOCK * 3 // 2 > end else first + SPIKE_BLOCK
        block, total, large = range(np.uint64(first), np.uint64(last)), 0.0, 0
        for index in block:
            total += abs(values[index] - values[index - one])
        limit = SPIKE_STEPS * total / (last - first)
        for index in block:
            large += abs(values[index] - values[index - one]) > limit
        if large:
            for index in block:
                up, down = values[index] - values[index - one], values[index] - values[index + one]
                if (up > limit and down > limit) or (up < -limit and down < -limit):
                    values[index] = (values[index - one] + values[index + one]) / 2
        first = last


def bridged(values: Floats) -> Floats:
    """With a straight line across each run of NaN; zeros if there is nothing else."""
    if not any(np.isnan(values[batch].min(initial=0)) for batch in batches(len(values))):
        return values
    filled = transformed(np.array, values)
    _bridge(filled)
    return filled


@njit(cache=True, nogil=True)
def _bridge(values: Floats) -> None:
    known = -1
    for index in range(len(values) + 1):
        if index < len(values) and np.isnan(values[index]):
            continue
        if index > known + 1:
            after = values[index] if index < len(values) else values[known] if known >= 0 else 0.0
            before = values[known] if known >= 0 else after
            slope = (np.float64(after) - before) / (index - known)
            for inside in range(known + 1, index):
                values[inside] = before + slope * (inside - known)
        known = index

"""In which milliseconds there is a plasma. No one faulty signal may hide it."""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from scipy.ndimage import median_filter

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.large_arrays import batches, every
from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.signals.baseline import Rest, drifting_zero, opening_rest
from fluxmark.science.shots.signals.cleaning import bridged, single_precision
from fluxmark.science.shots.signals.resampling import (
    MOST_SORTED,
    median,
    millisecond_statistics,
    per_millisecond,
    quantiles,
    scatter,
)
from fluxmark.science.shots.timeline import runs

PLASMA_SHARE = 0.15  # of the peak current; pickup from the coils stays below it
FOOT_SHARE = 0.02  # of the peak current, down to which a ramp is followed
LARGEST_DRIFT = 0.65  # of the peak current
CURRENT_OVER_NOISE = 8
SENTINEL_JUMP = 0.4  # of the current in one sample
LONGEST_REVERSAL = 5  # ms without current that do not end a pulse
DARK_SHARE = 0.15  # of a signal's highest level
FIRST_LIGHT = 0.12  # of a signal's range
DARK_BETWEEN = 0.015  # of its highest level; a locked mode leaves more
DARK_FLICKER = 1 / 3  # of the flicker with plasma


@dataclass(frozen=True)
class Current:
    """One value for each millisecond."""

    size: Floats  # without its drift or its sign, and bridged where it is not known
    signs: Floats
    zero: Floats
    known: Bools
    peak: float


def measure_current(shot: Shot, times: Floats) -> Current | None:
    """None if there is no current, or it never rises above its noise."""
    if (signal := shot.signal("ip")) is None:
        return None
    raw = per_millisecond(_without_sentinels(signal), times)
    known = ~np.isnan(raw)
    if np.count_nonzero(known) < 8:
        return None
    first, last = np.flatnonzero(known)[[0, -1]]
    values = median_filter(bridged(raw)[first : last + 1], 3, mode="mirror")
    highest = float(np.abs(values).max())
    head, tail = opening_rest(values), opening_rest(values[::-1])
    zero = drifting_zero(
        len(values),
        head if _is_rest(head, PLASMA_SHARE * highest, highest / len(values)) else None,
        tail if _is_rest(tail, LARGEST_DRIFT * highest, highest / len(values)) else None,
    )
    signed, zero = (
        np.pad(part, (first, len(times) - 1 - last), "edge") for part in (values - zero, zero)
    )
    size = np.abs(signed)
    # A plain maximum would be the spike of a disruption.
    peak = quantiles(size[size >= 0.25 * size.max()], 0.8)[0]
    if peak <= CURRENT_OVER_NOISE * scatter(raw[known]):
        return None
    return Current(size, np.sign(signed), zero, known & ~_dropouts(shot, size / peak, times), peak)


def carries_current(shot: Shot, current: Current, times: Floats) -> Bools:
    share = current.size / current.peak
    present = np.zeros(len(times), dtype=bool)
    for first, last in runs(share > PLASMA_SHARE):
        pulse = share[first:last]
        present[
            first - _foot(share[:first][::-1], pulse) : last + _foot(share[last:], pulse[::-1])
        ] = True
    # Where the current is lost with the plasma on, the other signals say how long that lasts.
    gaps = runs(~current.known)
    open_gaps = [(a, b) for a, b in gaps if (share[max(a - 3, 0) : b + 3] > PLASMA_SHARE).any()]
    for first, last in gaps:
        present[first:last] = False
    shown = shows_plasma(shot, times) if open_gaps else present
    for first, last in open_gaps:
        present[first:last] = shown[first:last]
    # A record that ends at a lower current looks like one that has drifted.
    if abs(current.zero[-1]) > PLASMA_SHARE * current.peak and present.any():
        last = int(np.flatnonzero(present)[-1])
        present[last:] |= _stays_bright(shot, times, present, last)
    for first, last in runs(~present):
        present[first:last] = first > 0 and last < len(times) and last - first <= LONGEST_REVERSAL
    return present


def shows_plasma(shot: Shot, times: Floats) -> Bools:
    """All the time in which some signal is not dark, for want of a current."""
    signals = [signal for role in ("sxr", "density", "dalpha") if (signal := shot.signal(role))]
    if len(signals) > 1 and all(map(_is_blank, signals)):
        return np.zeros(len(times), dtype=bool)
    lit = [_lit(signal, times) for signal in signals]
    telling = [mask for mask in lit if mask is not None]
    if not telling:
        return np.ones(len(times), dtype=bool)
    return np.logical_or.reduce(telling)


def _is_rest(rest: Rest | None, highest: float, steepest: float) -> bool:
    if rest is None:
        return False
    # The slope of a short rest is mostly noise.
    return (
        abs(rest.level) < highest and abs(rest.slope) < 2 * steepest + 0.03 * highest / rest.length
    )


def _without_sentinels(signal: Signal) -> Signal:
    """NaN for each run of one value to or from which the current jumps in one sample."""
    values = single_precision(signal.values)
    stride = len(values) // MOST_SORTED + 1
    later, earlier = every(values[1:], stride), every(values[:-1], stride)
    jump = SENTINEL_JUMP * quantiles(np.abs(later[later != earlier]), 0.98)[0]
    parts = (values[batch.start : batch.stop + 1] for batch in batches(len(values)))
    if 0 < sum(_count_jumps(part, jump) for part in parts) < len(values) / 20:
        _blank_sentinels(values, jump)
    return replace(signal, values=values)


@njit(cache=True, nogil=True)
def _count_jumps(values: Floats, jump: float) -> int:
    jumps = 0
    for index in range(len(values) - 1):
        jumps += abs(values[index + 1] - values[index]) > jump
    return jumps


@njit(cache=True, nogil=True)
def _blank_sentinels(values: Floats, jump: float) -> None:
    first, is_entered = 0, False
    for end in range(1, len(values) + 1):
        if end == len(values) or values[end] != values[first]:
            is_left = end < len(values) and abs(values[end] - values[first]) > jump
            if end - first > 1 and (is_entered or is_left):
                values[first:end] = np.nan
            first, is_entered = end, is_left


def _foot(beyond: Floats, pulse: Floats) -> int:
    """How far the ramp at the start of `pulse` goes on below the plasma's share."""
    ramp = int(np.argmax(pulse >= 0.7 * pulse.max()))
    return int(np.argmax(np.append(beyond[: ramp // 2 + 1] < FOOT_SHARE, True)))


def _level(shot: Shot, times: Floats) -> Floats | None:
    signal = shot.signal("sxr") or shot.signal("density")
    return None if signal is None else bridged(per_millisecond(signal, times))


def _dropouts(shot: Shot, share: Floats, times: Floats) -> Bools:
    """Where the current has vanished faster than in a quench, and the plasma has not noticed."""
    lost = np.zeros(len(times), dtype=bool)
    gaps = [
        (a, b)
        for a, b in runs(share < PLASMA_SHARE)
        if a > 20 and share[a - 2] > max(0.5, 0.9 * share[a - 8], 0.96 * share[a - 3])
    ]
    if gaps and (level := _level(shot, times)) is not None:
        for first, last in gaps:
            before, after = median(level[first - 9 : first - 3]), median(level[first : first + 6])
            earlier = level[max(first - 200, 0) : first - 3]
            usual = quantiles(np.abs(earlier[6:] - earlier[:-6]), 0.95)[0]
            bright = abs(before - min(level[0], 0, key=abs))
            unmoved = abs(after - before) < min(0.3 * bright, 2.5 * usual)
            lost[first - 2 : last] = unmoved and bright > 10 * scatter(level)
    return lost


def _stays_bright(shot: Shot, times: Floats, present: Bools, last: int) -> bool:
    if (level := _level(shot, times)) is None:
        return False
    dark = level[0] if not present[0] else 0.0
    with_plasma, after = median(level[present]) - dark, median(level[last:]) - dark
    before = median(level[max(last - 200, 0) : last]) - dark
    polarity = np.sign(with_plasma) if present[0] else _polarity(level - dark)
    return bool(
        polarity * with_plasma > 10 * scatter(level)
        and after / with_plasma > 0.3
        and abs(after) < 1.5 * abs(before)
    )


def _is_blank(signal: Signal) -> bool:
    """Noise and hum swing evenly about zero, and the light of a plasma does not."""
    low, high = quantiles(signal.values, 0.002, 0.998)
    return low < 0 < high and abs(low + high) < 0.2 * (high - low)


def _polarity(level: Floats) -> float:
    """The way in which a level first leaves zero. A sinking baseline may later go further."""
    return float(np.sign(level[np.argmax(np.abs(level) > FIRST_LIGHT * np.ptp(level))]))


def _lit(signal: Signal, times: Floats) -> Bools | None:
    """Where the signal is not at its dark level; None if it has only noise, and so cannot say."""
    raw = per_millisecond(signal, times)
    known = np.flatnonzero(~np.isnan(raw))
    if len(known) < 12:
        return None
    first, last = known[0], known[-1] + 1
    level = median_filter(bridged(raw[first:last]), 3, mode="mirror")
    low, high = quantiles(level, 0.0, 0.98)
    if high - low <= 2 * CURRENT_OVER_NOISE * scatter(raw[known]):
        return None
    highest = max(abs(low), abs(high))
    head, tail = opening_rest(level), opening_rest(level[::-1])
    if (
        head
        and abs(head.level) > DARK_SHARE * highest
        and not _is_still(signal, times[first:last], head, level)
    ):
        head = None
    dark = head.level if head else 0.0
    swing = max(high - dark, low - dark, key=abs)
    if head and _polarity(level - dark) * swing < 0:
        swing = low + high - 2 * dark - swing
    if tail and (tail.level - dark) / swing > DARK_SHARE / 3:
        tail = None
    lit = np.ones(len(times), dtype=bool)
    if head:
        lit[: first + head.length * 9 // 10] = False
    if tail:
        lit[last - tail.length :] = False
    if head and tail:  # between two pulses it rests at the same level
        resting = np.abs(level - drifting_zero(len(level), head, tail)) < DARK_BETWEEN * abs(swing)
        for start, end in runs(resting):
            lit[first + start : first + end] &= end - start <= LONGEST_REVERSAL
    return lit if lit.any() else None


def _is_still(signal: Signal, times: Floats, head: Rest, level: Floats) -> bool:
    """Whether a signal with an offset opens at its lowest, and with little but its own noise."""
    low, high = quantiles(level, 0.02, 0.98)
    if head.level > low + 0.05 * (high - low) or high - low < 0.25 * abs(high):
        return False
    flicker = np.sqrt(np.abs(millisecond_statistics(signal, times)[2]))
    return median(flicker[: head.length]) < DARK_FLICKER * median(flicker[head.length :])

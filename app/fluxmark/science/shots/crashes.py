"""Sawtooth crashes: sudden steps that repeat, with a slow return between them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.ndimage import binary_dilation, median_filter

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.steps import CLEAR_SIGNIFICANCE, Steps, find_steps
from fluxmark.science.shots.timeline import millisecond_edges, runs
from fluxmark.science.shots.waveform import Waveform

PERIOD_RANGE = (8e-4, 0.3)  # s
SURE_SIGNIFICANCE = 5.5  # noise alone gives about one such step in a second
SMALLEST_SHARE = 0.35  # of its neighbours' size: a smaller step between crashes is something else
STAGES_WITHIN = 0.25  # periods
LONGEST_CRASH = 25  # windows of its sharpest stage
LONGEST_WAIT = 2.4  # periods: one crash may be missed
LEAST_RETURN = 0.3  # share of a crash that must come back before the next
STEEPEST_RETURN = 5.0  # crashes per period: beyond it they are ripples on a rising level
FEW_TEETH = 4
LARGEST_DROP = 0.7  # of the emission: more is a disruption
LARGEST_SCATTER = 0.4  # ln of the usual ratio of one period to the next


@dataclass(frozen=True)
class Crashes:
    times: Floats
    sizes: Floats  # the drop as a share of the level; negative for inverted sawteeth
    significance: Floats  # standard deviations of the noise
    trains: Ints  # which unbroken run of sawteeth each belongs to, from 0

    def train_slices(self) -> list[slice]:
        bounds = np.flatnonzero(np.diff(self.trains, prepend=-1, append=-1)).tolist()
        return list(map(slice, bounds[:-1], bounds[1:]))


NO_CRASHES = Crashes(np.empty(0), np.empty(0), np.empty(0), np.empty(0, np.intp))


def detect_crashes(emission: Waveform, times: Floats, blind: Bools) -> Crashes:
    """`emission` is zero without plasma. `blind` marks the milliseconds of `times` it hides."""
    sums = np.concatenate(([0], np.cumsum(emission.values)))
    # A step into or out of a blind stretch is the amplifier's, not the plasma's.
    hidden = np.concatenate(([True], binary_dilation(blind), [True]))
    edges = millisecond_edges(times)
    candidates = []
    for sign, steps in zip((1, -1), find_steps(sums, emission.rate), strict=True):
        steps = steps.pick(~hidden[np.searchsorted(edges, _times(emission, steps))])
        for sieve in (_comparable, _merged, partial(_lasting, sums=sign * sums)):
            steps = sieve(steps) if len(steps.positions) > 1 else steps
        hidden_so_far = np.cumsum(hidden)[np.searchsorted(edges, _times(emission, steps))]
        trains = _trains(steps, np.diff(hidden_so_far) == 0, sign * sums, emission.rate)
        candidates += [(sign, train) for train in trains]

    kept: list[tuple[int, Steps]] = []
    for sign, train in sorted(candidates, key=lambda pair: -pair[1].significance.sum()):
        first, last = train.positions[[0, -1]]
        if all(last < other.positions[0] or first > other.positions[-1] for _, other in kept):
            kept.append((sign, train))
    if not kept:
        return NO_CRASHES
    kept.sort(key=lambda pair: pair[1].positions[0])
    return Crashes(
        times=np.concatenate([_times(emission, train) for _, train in kept]),
        sizes=np.concatenate([sign * _drops(train, sums) for sign, train in kept]),
        significance=np.concatenate([train.significance for _, train in kept]),
        trains=np.repeat(np.arange(len(kept)), [len(train.positions) for _, train in kept]),
    )


def _times(waveform: Waveform, steps: Steps) -> Floats:
    return waveform.start + (steps.positions - 0.5) / waveform.rate


def _means(sums: Floats, origins: Ints, lengths: Floats, start: float, end: float) -> Floats:
    """The signal's mean from `start` to `end` lengths after each origin."""
    firsts = np.clip(np.rint(origins + start * lengths), 0, len(sums) - 2).astype(np.intp)
    lasts = np.clip(np.rint(origins + end * lengths), firsts + 1, len(sums) - 1).astype(np.intp)
    return (sums[lasts] - sums[firsts]) / (lasts - firsts)


def _drops(steps: Steps, sums: Floats) -> Floats:
    """Each step's size as a share of the higher of the levels beside it."""
    before = _means(sums, steps.positions, steps.windows * 1.0, -2, -0.5)
    after = _means(sums, steps.positions, steps.windows * 1.0, 0.5, 2)
    return steps.sizes / np.maximum.reduce([np.abs(before), np.abs(after), steps.sizes])


def _comparable(steps: Steps) -> Steps:
    """The steps that are not dwarfed by the sure ones about them."""
    sure = steps.pick(steps.significance >= SURE_SIGNIFICANCE)
    if len(sure.positions) < 2:
        return steps
    usual = np.interp(steps.positions, sure.positions, median_filter(sure.sizes, 5, mode="mirror"))
    # A weak step must also match in size, where a sure one may be a smaller kind of tooth.
    shares = np.where(steps.significance >= SURE_SIGNIFICANCE, SMALLEST_SHARE, 0.5)
    return steps.pick(steps.sizes >= shares * usual)


def _trains(steps: Steps, unbroken: Bools, sums: Floats, rate: float) -> list[Steps]:
    if len(steps.positions) < 2:
        return []
    waits = np.diff(steps.positions).astype(float)
    origins = steps.positions[:-1]
    # From the middle of the first third of a tooth to that of the last is 0.6 of its height.
    returns = (
        _means(sums, origins, waits, 0.7, 0.9) - _means(sums, origins, waits, 0.1, 0.3)
    ) / 0.6
    returns /= np.minimum(steps.sizes[:-1], steps.sizes[1:])
    usual_waits = median_filter(waits, 7, mode="mirror")
    linked = unbroken & (waits <= LONGEST_WAIT * usual_waits) & (waits <= PERIOD_RANGE[1] * rate)
    # While the level falls, a tooth may not rise at all: then it counts if it is on time.
    on_time = np.abs(np.log(waits / usual_waits)) < 0.3
    linked &= (returns >= LEAST_RETURN) | on_time
    trains = []
    for first, last in runs(linked):
        train = _trimmed(steps.pick(slice(first, last + 1)), sums)
        if _is_sawtooth(train, sums, rate):
            trains.append(train)
    return trains


def _merged(steps: Steps) -> Steps:
    """A crash that comes in stages counts once, at its largest."""
    waits = np.diff(steps.positions)
    apart = waits > STAGES_WITHIN * median_filter(waits, 5, mode="mirror")
    apart |= waits > LONGEST_CRASH * np.maximum(steps.windows[:-1], steps.windows[1:])
    crash_of_step = np.concatenate(([0], np.cumsum(apart)))
    order = np.lexsort((-steps.sizes, crash_of_step))
    return steps.pick(order[np.flatnonzero(np.diff(crash_of_step, prepend=-1))])


def _lasting(steps: Steps, sums: Floats) -> Steps:
    """The steps that are still there a fifth of a period later, which no burst or blip is."""
    waits = np.diff(steps.positions).astype(float)
    periods = np.minimum(np.append(waits, waits[-1]), np.append(waits[0], waits))
    periods = median_filter(periods, 3, mode="mirror")
    far_before, before, after, far_after = (
        _means(sums, steps.positions, periods, start, start + 0.15)
        for start in (-0.4, -0.22, 0.07, 0.25)
    )
    # The trend on both sides carries on through the 0.29 periods between `before` and `after`.
    trend = (before - far_before + far_after - after) / 2 * 0.29 / 0.18
    drops = before - after + np.maximum(trend, median_filter(trend, 3, mode="mirror"))
    sized = steps._replace(sizes=np.clip(drops, 0.5 * steps.sizes, 1.2 * steps.sizes))
    # One that has grown severalfold by then was only the start of a slow change in level.
    return sized.pick((drops > SMALLEST_SHARE * steps.sizes) & (drops < 3 * steps.sizes))


def _trimmed(train: Steps, sums: Floats) -> Steps:
    """Drop from either end what is not one of these crashes, such as a collapse that ends them."""
    while len(train.positions) > 2:
        waits = np.diff(train.positions)
        odd = []
        for end, near in ((0, slice(None, 6)), (-1, slice(-6, None))):
            wait = abs(np.log(waits[end] / np.median(waits[near])))
            size = np.log(train.sizes[end] / np.median(train.sizes[near]))
            typical = wait < 0.4 and abs(size) < 0.5
            last = train.pick(np.array([end]))
            period = np.array([np.median(waits[near])])
            returned = _means(sums, last.positions, period, 0.5, 0.8)
            returned -= _means(sums, last.positions, period, 0.1, 0.3)
            clear = last.significance[0] >= SURE_SIGNIFICANCE and size > -0.5 and wait < 0.8
            # A level that goes on falling is collapsing, unless it began as sharply as a crash.
            sharp = last.significance[0] > 0.6 * np.median(train.significance[near])
            sharp &= last.windows[0] <= np.median(train.windows[near])
            returns = returned[0] > 0.1 * last.sizes[0]
            convincing = (typical or clear) if returns else (typical and sharp)
            odd.append(_drops(last, sums)[0] > LARGEST_DROP or not convincing)
        if not any(odd):
            break
        train = train.pick(slice(int(odd[0]), len(train.positions) - int(odd[1])))
    return train


def _is_sawtooth(train: Steps, sums: Floats, rate: float) -> bool:
    if len(train.positions) < 2:
        return False
    origins, waits = train.positions[:-1], np.diff(train.positions).astype(float)
    size, period = np.median(train.sizes), np.median(waits)
    if period < PERIOD_RANGE[0] * rate or np.median(_drops(train, sums)) > LARGEST_DROP:
        return False

    def rise(start: float, end: float, width: float, after: Ints = origins) -> Floats:
        """The slope between two phases of each tooth, in crashes per period."""
        lengths = np.resize(waits, len(after))
        late = _means(sums, after, lengths, end - width, end)
        return (late - _means(sums, after, lengths, start, start + width)) / (
            size * (end - start - width)
        )

    # A sine wave is still falling just after its steepest point, and already just before it.
    sharp = np.median(rise(0.08, 0.3, 0.09) + rise(0.7, 0.92, 0.09)) > -0.7
    rises = rise(0.1, 0.9, 0.2)
    if not (sharp and LEAST_RETURN <= np.median(rises) <= STEEPEST_RETURN):
        return False
    significance = np.median(train.significance)
    # Steps between flat levels can mimic a few teeth, but not a steady rise all through each.
    parts = [rise(start, start + 0.2, 0.1) for start in np.arange(1, 8) / 10]
    steady = np.median(parts, axis=0) > 0.35 * np.maximum(rises, LEAST_RETURN)
    if len(waits) <= FEW_TEETH and np.count_nonzero(~steady) > len(waits) // 3:
        return False
    if len(waits) == 1:
        # Two steps set no rhythm, so the teeth on either side must show too.
        beside = rise(0.2, 0.8, 0.2, train.positions - np.array([waits[0], 0], dtype=np.intp))
        alike = np.abs(np.log(np.maximum(beside / rises, 1e-9))).max() < 0.9
        return bool(train.significance.min() >= CLEAR_SIGNIFICANCE and alike)
    scatter = np.median(np.abs(np.diff(np.log(waits))))
    if significance >= SURE_SIGNIFICANCE:
        return bool(scatter < LARGEST_SCATTER * (2 if significance >= CLEAR_SIGNIFICANCE else 1))
    return bool(len(waits) >= 5 and scatter < LARGEST_SCATTER / 2)

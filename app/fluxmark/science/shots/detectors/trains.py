"""Which steps are sawteeth: those that last, repeat, and have a slow return between them.

Every function takes the running sums of the signal, signed so that its steps are falls.
"""

from functools import partial

import numpy as np
from scipy.ndimage import median_filter

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.detectors.steps import (
    CLEAR_SIGNIFICANCE,
    WINDOWS,
    Steps,
    mean_levels,
    relative_sizes,
)
from fluxmark.science.shots.timeline import runs

PERIOD_RANGE = (8e-4, 0.3)  # s
SURE_SIGNIFICANCE = 5.5  # noise alone gives about one such step in a second
STARK_SIGNIFICANCE = 20.0
SMALLEST_SHARE = 0.35  # of its neighbours' size: a smaller step between crashes is something else
STAGES_WITHIN = 0.25  # periods
LONGEST_CRASH = 25  # windows of its sharpest stage
LONGEST_WAIT = 2.4  # periods: one crash may be missed
LEAST_RETURN = 0.3  # share of a crash that must come back before the next
STEEPEST_RETURN = 5.0  # crashes per period: beyond it they are ripples on a rising level
FEW_TEETH = 4  # so few must each have the right shape, not only on average
NEIGHBOURS = 7  # crashes that an end of a train is compared with
LARGEST_DROP = 0.7  # of the emission: more is a disruption
LARGEST_SCATTER = 0.4  # ln of the usual ratio of one period to the next
ON_TIME = 0.35  # ln of a wait over the usual one
SUDDEN_RETURN = 4.0  # times a tooth's mean slope, which no part of a real tooth reaches


def sift(steps: Steps, sums: Floats) -> Steps:
    """The steps that could each be one crash."""
    for sieve in (_comparable, _merged, partial(_lasting, sums=sums)):
        steps = sieve(steps) if len(steps.positions) > 1 else steps
    return steps


def find_trains(steps: Steps, unbroken: Bools, sums: Floats, rate: float) -> list[Steps]:
    """The runs of sawteeth. `unbroken` says which steps have a clear view of the next."""
    if len(steps.positions) < 2:
        return []
    waits = np.diff(steps.positions).astype(float)
    usual_waits = median_filter(waits, 7, mode="mirror")
    linked = unbroken & (waits <= np.minimum(LONGEST_WAIT * usual_waits, PERIOD_RANGE[1] * rate))
    rises = _slopes(sums, steps.positions[:-1], waits, 0.1, 0.9, 0.2)
    returns = rises >= LEAST_RETURN * np.minimum(steps.sizes[:-1], steps.sizes[1:])
    # While the level falls, a tooth may not rise at all: then it counts if it is on time.
    linked &= returns | (np.abs(np.log(waits / usual_waits)) < ON_TIME)
    trains = [_trimmed(steps.pick(slice(first, last + 1)), sums) for first, last in runs(linked)]
    return [
        train
        for train in trains
        if len(train.positions) > 1 and _keeps_time(train, rate) and _has_teeth(train, sums)
    ]


def _slopes(
    sums: Floats, crashes: Ints, periods: Floats, start: float, end: float, width: float
) -> Floats:
    """The rise per period from phase `start` to `end` of each tooth, between means of `width`."""
    late = mean_levels(sums, crashes, periods, end - width, end)
    return (late - mean_levels(sums, crashes, periods, start, start + width)) / (
        end - start - width
    )


def _comparable(steps: Steps) -> Steps:
    """The steps that are not dwarfed by the sure ones about them."""
    sure = steps.pick(steps.significance >= SURE_SIGNIFICANCE)
    if len(sure.positions) < 2:
        return steps
    usual = np.interp(steps.positions, sure.positions, median_filter(sure.sizes, 5, mode="mirror"))
    # A weak step must also match in size, where a sure one may be a smaller kind of tooth.
    shares = np.where(steps.significance >= SURE_SIGNIFICANCE, SMALLEST_SHARE, 0.5)
    return steps.pick(steps.sizes >= shares * usual)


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
        mean_levels(sums, steps.positions, periods, start, start + 0.15)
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
        first_fits = _fits(train.pick(slice(None, NEIGHBOURS)), 0, sums)
        last_fits = _fits(train.pick(slice(-NEIGHBOURS, None)), -1, sums)
        if first_fits and last_fits:
            break
        train = train.pick(slice(int(not first_fits), len(train.positions) - int(not last_fits)))
    return train


def _fits(near: Steps, end: int, sums: Floats) -> bool:
    """Whether the step at one end of a few is like the others."""
    waits, step = np.diff(near.positions), near.pick(np.array([end]))
    period = np.median(waits, keepdims=True)
    lateness = abs(np.log(waits[end] / period[0]))
    # A crash takes a share of the level, which may be far from settled at the end of a train.
    shares = relative_sizes(near, sums)
    excess = min(
        np.log(step.sizes[0] / np.median(near.sizes)),
        np.log(shares[end] / np.median(shares)),
        key=abs,
    )
    typical = lateness < LARGEST_SCATTER and abs(excess) < 0.5
    if shares[end] > LARGEST_DROP:
        return False
    if _slopes(sums, step.positions, period, 0.1, 0.8, 0.25)[0] > 0.2 * step.sizes[0]:
        sure = step.significance[0] >= SURE_SIGNIFICANCE
        return typical or (sure and excess > -0.5 and lateness < 2 * LARGEST_SCATTER)
    # A level that goes on falling is collapsing, unless it began as sharply as a crash.
    as_clear = step.significance[0] > 0.6 * np.median(near.significance)
    return typical and as_clear and step.windows[0] <= np.median(near.windows)


def _keeps_time(train: Steps, rate: float) -> bool:
    """The weaker or fewer the steps, the stricter the rhythm that they must keep."""
    waits, significance = np.diff(train.positions), np.median(train.significance)
    if np.median(waits) < PERIOD_RANGE[0] * rate:
        return False
    if len(waits) <= 2 and train.windows.max() > WINDOWS[-2] * rate + 1:
        return False
    if len(waits) == 1:
        return train.significance.min() >= CLEAR_SIGNIFICANCE
    scatter = np.median(np.abs(np.diff(np.log(waits))))
    if significance >= SURE_SIGNIFICANCE:
        return scatter < LARGEST_SCATTER * (2 if significance >= CLEAR_SIGNIFICANCE else 1)
    return len(waits) > FEW_TEETH and scatter < LARGEST_SCATTER / 2


def _has_teeth(train: Steps, sums: Floats) -> bool:
    """Whether the signal ramps between the steps, unlike a sine, a square wave or a staircase."""
    crashes, waits = train.positions[:-1], np.diff(train.positions).astype(float)
    size, slopes = np.median(train.sizes), partial(_slopes, sums, crashes, waits)
    rises = slopes(0.1, 0.9, 0.2)
    parts = np.array([slopes(start, start + 0.2, 0.1) for start in np.arange(1, 8) / 10])
    parts /= np.maximum(rises, LEAST_RETURN * size)
    # Steps between flat levels can mimic a few teeth, but not a steady rise all through each.
    steady = (np.median(parts, axis=0) > 0.35) & (parts.max(axis=0) < SUDDEN_RETURN)
    if np.median(relative_sizes(train, sums)) > LARGEST_DROP:
        return False
    # Under a falling level most teeth do not rise, but stark and punctual crashes need few that do.
    punctual = np.abs(np.log(waits / np.median(waits))).max() < ON_TIME
    stark = np.median(train.significance) >= STARK_SIGNIFICANCE
    if stark and punctual and len(waits) >= 3 and steady.mean() >= 0.25:
        return True
    if not LEAST_RETURN * size <= np.median(rises) <= STEEPEST_RETURN * size:
        return False
    # A sine wave is still falling just after its steepest point, and already just before it.
    if np.median(slopes(0.08, 0.3, 0.09) + slopes(0.7, 0.92, 0.09)) < -0.7 * size:
        return False
    if len(waits) > FEW_TEETH:
        return np.median(parts, axis=1).max() < SUDDEN_RETURN
    if len(waits) > 1:
        return bool(np.count_nonzero(~steady) <= len(waits) // 3)
    # Two steps set no rhythm, so the teeth on either side must show too.
    beside = (
        _slopes(sums, train.positions - np.array([waits[0], 0], dtype=int), waits, 0.2, 0.8, 0.2)
        / rises
    )
    return bool(steady[0] and beside.min() > 0.4 and beside.max() < 2.5)

"""Sudden steps in a waveform, at every time scale: the candidates for sawtooth crashes."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.ndimage import median_filter

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.large_arrays import from_batches
from fluxmark.science.shots.signals.waveform import Waveform

# At each scale, the means of WIDTH values before and after a time are compared, 2 values apart.
WIDTH = 4
TREND_POINTS = 15  # widths, of which a step fills under half
NOISE_BLOCK = 512  # values
CHUNK = 512 * NOISE_BLOCK  # values at once, which bounds the memory
LEAST_SIGNIFICANCE = 3.5  # standard deviations; a train of such steps is no accident
CLEAR_SIGNIFICANCE = 7.0
LARGEST_REBOUND = 0.7  # of a step: spikes and oscillations come back, and crashes do not
CLOSEST_STEPS = 5e-4  # s: nearer ones are parts of one step
LONGEST_CRASH = 0.003  # s between its stages
FURTHEST_PEER = 400  # steps
FINEST_NOISE = 1e-5  # of the signal's range, for one that has no noise


class Steps(NamedTuple):
    times: Floats  # ascending
    sizes: Floats
    significance: Floats
    widths: Floats  # s: of the means that show it best
    sharpest: Floats  # s: of the shortest means that show it clearly
    rebounds: Floats  # the largest step back nearby, over its size

    def pick(self, chosen: np.ndarray) -> "Steps":
        return Steps._make(column[chosen] for column in self)


NO_STEPS = Steps._make(np.empty((6, 0)))


def find_steps(waveform: Waveform, widest: float) -> tuple[Steps, Steps]:
    """The falls and the rises."""
    found = [NO_STEPS, NO_STEPS]
    while len(waveform.values) >= 12 * WIDTH and WIDTH / waveform.rate <= widest:
        for side, steps in enumerate(_at_one_scale(waveform)):
            found[side] = _merged(found[side], steps.pick(steps.rebounds < LARGEST_REBOUND))
        waveform = _halved(waveform)
    return _whole(found[0]), _whole(found[1])


def _halved(waveform: Waveform) -> Waveform:
    even, odd = waveform.values[::2], waveform.values[1::2]
    means = from_batches(lambda batch: (even[batch] + odd[batch]) / 2, len(odd))
    start, rate = waveform.start + 0.5 / waveform.rate, waveform.rate / 2
    return Waveform(means, start, rate, waveform.resolution / 1.4)


def _whole(steps: Steps) -> Steps:
    """A crash that comes in two stages counts once, at the larger."""
    clear = np.flatnonzero(steps.significance > CLEAR_SIGNIFICANCE)
    waits = np.diff(steps.times[clear], prepend=-np.inf, append=np.inf)
    staged = waits[1:-1] < np.minimum(LONGEST_CRASH, np.minimum(waits[:-2], waits[2:]) / 10)
    firsts = np.flatnonzero(staged)
    lesser = clear[firsts + (steps.sizes[clear[firsts + 1]] < steps.sizes[clear[firsts]])]
    return steps.pick(np.delete(np.arange(len(steps.times)), lesser))


def peers(sizes: Floats, share: float) -> tuple[Ints, Ints]:
    """For each step the last and the next that have `share` of its size or more, or else -1."""
    following = _last_peers(sizes[::-1].copy(), share)[::-1]
    return _last_peers(sizes.copy(), share), np.where(following < 0, -1, len(sizes) - 1 - following)


def at(values: Floats, indices: Ints) -> Floats:
    """NaN for an index of -1."""
    return np.append(values, np.nan)[indices]


def row_medians(rows: Floats) -> Floats:
    """Of the values present in each row; NaN if there are none."""
    ordered, count = np.sort(rows, axis=1), np.count_nonzero(~np.isnan(rows), axis=1)
    each = np.arange(len(rows))
    return (ordered[each, np.maximum(count - 1, 0) // 2] + ordered[each, count // 2]) / 2


def _at_one_scale(waveform: Waveform) -> list[Steps]:
    values, margin = waveform.values, TREND_POINTS * WIDTH
    found: tuple[list[Floats], ...] = ([], [])
    for first in range(0, max(len(values) - NOISE_BLOCK, 1), CHUNK):
        last = first + CHUNK if first + CHUNK + NOISE_BLOCK < len(values) else len(values)
        origin = max(first - margin, 0)
        drops = _drops(values[origin : last + margin])
        floor = max(waveform.resolution / 8, FINEST_NOISE)
        for side, (sign, noise) in enumerate(zip((1, -1), _noises(drops, floor), strict=True)):
            rows = _peaks(sign * drops, noise)
            rows[:, 0] += origin + WIDTH + 0.5
            found[side].append(rows[(first <= rows[:, 0]) & (rows[:, 0] < last)])
    steps = []
    for places, sizes, significance, rebounds in (np.concatenate(rows).T for rows in found):
        times, widths = waveform.start + places / waveform.rate, places * 0 + WIDTH / waveform.rate
        steps.append(Steps(times, sizes, significance, widths, widths, rebounds))
    return steps


def _drops(values: Floats) -> Floats:
    """The fall across each place, less what is left of a ramp or of a level on its way."""
    pairs = values[:-1] + values[1:]
    means = (pairs[:-2] + pairs[2:]) / WIDTH
    drops = means[: -WIDTH - 2] - means[WIDTH + 2 :]
    trend = median_filter(drops[::WIDTH], TREND_POINTS, mode="mirror")
    return drops - np.repeat(trend, WIDTH)[: len(drops)]


def _noises(drops: Floats, floor: float) -> tuple[Floats, Floats]:
    """In each block, the standard deviation that falls are held against, and that of rises."""
    length = min(NOISE_BLOCK, len(drops))
    blocks = drops[: len(drops) // length * length].reshape(-1, length)
    blocks = np.sort(np.vstack((blocks[:, ::2], drops[-length::2])), axis=1)
    count = blocks.shape[1]
    low, lower, middle, upper, high = (
        blocks[:, int(share * count)].astype(float) for share in (0.06, 0.2, 0.5, 0.8, 0.94)
    )
    # Steps of one sign leave the other side of the distribution to the noise.
    sides = (middle - low) / 1.55, (high - middle) / 1.55
    least = np.maximum(floor, 0.005 * (blocks[:, -1] - blocks[:, 0]))
    falls, rises = (np.maximum(np.minimum(side, (upper - lower) / 1.4), least) for side in sides)
    return falls, rises


@njit(cache=True, nogil=True)
def _peaks(drops: Floats, noise: Floats) -> Floats:
    """Rows of the place, size, significance and rebound of each significant peak."""
    rows, count = np.empty((len(drops) // WIDTH + 1, 4)), 0
    for place in range(len(drops)):
        size, deviation = drops[place], noise[min(place // NOISE_BLOCK, len(noise) - 1)]
        if size <= LEAST_SIGNIFICANCE * deviation:
            continue
        highest, lowest, weight, moment = True, 0.0, 0.0, 0.0
        for other in range(max(place - 3 * WIDTH, 0), min(place + 3 * WIDTH + 1, len(drops))):
            lowest = min(lowest, drops[other])
            if abs(other - place) <= WIDTH:
                if drops[other] > size or (drops[other] == size and other < place):
                    highest = False
                # A fall that is shorter than the gap gives a flat top, whose middle is its time.
                excess = max(drops[other] / size - 0.6, 0.0)
                weight, moment = weight + excess, moment + excess * other
        if highest:
            rows[count, 0], rows[count, 1] = moment / weight, size
            rows[count, 2], rows[count, 3] = size / deviation, -lowest / size
            count += 1
    return rows[:count].copy()


def _merged(fine: Steps, coarse: Steps) -> Steps:
    """One entry for each step: timed where it is sharpest, and sized where it is clearest."""
    if not len(fine.times) or not len(coarse.times):
        return fine if len(fine.times) else coarse
    reach = np.maximum(coarse.widths, CLOSEST_STEPS)
    firsts = np.searchsorted(fine.times, coarse.times - reach)
    lasts = np.searchsorted(fine.times, coarse.times + reach)
    new = firsts == lasts
    owners = np.minimum(firsts, len(fine.times) - 1)
    for offset in range(1, int((lasts - firsts).max())):
        other = np.minimum(firsts + offset, np.maximum(lasts - 1, 0))
        owners = np.where(fine.sizes[other] > fine.sizes[owners], other, owners)
    better = ~new & (coarse.significance > fine.significance[owners])
    # A slow fall shows its full size only in longer means.
    larger = (
        ~new
        & (coarse.sizes > 1.25 * fine.sizes[owners])
        & (coarse.widths < 2.5 * fine.widths[owners])
    )
    vague = (fine.significance[owners] < CLEAR_SIGNIFICANCE) | (
        coarse.sizes > 4 * fine.sizes[owners]
    )
    fine = Steps._make(column.copy() for column in fine)
    for name in Steps._fields:
        chosen = better & vague if name in ("times", "sharpest") else better
        chosen = chosen | larger if name in ("sizes", "widths") else chosen
        getattr(fine, name)[owners[chosen]] = getattr(coarse, name)[chosen]
    both = Steps._make(map(np.concatenate, zip(fine, coarse.pick(new), strict=True)))
    both = both.pick(np.argsort(both.times, kind="stable"))
    # Of two that have come to lie together, the clearer stays.
    close = np.diff(both.times) < np.maximum(
        CLOSEST_STEPS, np.minimum(both.widths[1:], both.widths[:-1])
    )
    clearer = np.diff(both.significance) > 0
    return both.pick(~(np.append(close & clearer, False) | np.append(False, close & ~clearer)))


@njit(cache=True, nogil=True)
def _last_peers(sizes: Floats, share: float) -> Ints:
    found = np.empty(len(sizes), np.int64)
    for index in range(len(sizes)):
        found[index] = -1
        for other in range(index - 1, max(index - FURTHEST_PEER, -1), -1):
            if sizes[other] >= share * sizes[index]:
                found[index] = other
                break
    return found

"""Sudden steps in a waveform: the candidates for sawtooth crashes."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.detectors.waveform import TINY

# The means of this long before and after a time are compared, half as long apart.
WINDOWS = (1e-4, 2e-4, 4e-4, 8e-4, 1.6e-3)  # s
PLACES_PER_WINDOW = 4
TREND_WINDOWS = 14  # so long that a crash fills under half of the median
NOISE_BLOCK = (0.012, 30)  # the noise is judged over this many seconds, or windows if longer
LEAST_SIGNIFICANCE = 3.5  # standard deviations; a train of such steps is no accident
CLEAR_SIGNIFICANCE = 8.0
LARGEST_REBOUND = 0.55  # of a step: spikes and oscillations come back, crashes do not
CLOSEST_STEPS = 6e-4  # s: nearer ones are parts of one crash


class Steps(NamedTuple):
    positions: Ints  # in samples, ascending
    sizes: Floats
    significance: Floats
    windows: Ints  # in samples

    def pick(self, chosen: np.ndarray | slice) -> "Steps":
        return Steps._make(column[chosen] for column in self)


def find_steps(sums: Floats, rate: float) -> tuple[Steps, Steps]:
    """The falls and the rises of the signal whose running sums are `sums`."""
    widths = sorted({max(1, round(window * rate)) for window in WINDOWS})
    falls, rises = [], []
    for width in widths:
        guard, stride = (width + 2) // 4, max(1, width // PLACES_PER_WINDOW)
        reach = guard + width
        places = np.arange(reach, len(sums) - reach, stride)
        before = sums[places - guard] - sums[places - reach]
        drops = (before - sums[places + reach] + sums[places + guard]) / width
        # What is left of a ramp, or of a level on its way elsewhere, is no step.
        coarse = drops[::2]
        trend = median_filter(coarse, TREND_WINDOWS * width // (2 * stride) | 1, mode="mirror")
        drops -= np.repeat(trend, 2)[: len(drops)]
        block = round(max(NOISE_BLOCK[0] * rate, NOISE_BLOCK[1] * width) / stride)
        if len(drops) >= block // 4:
            falls.append(_peaks(drops, places, width, stride, block))
            rises.append(_peaks(-drops, places, width, stride, block))
    return _distinct(falls, rate), _distinct(rises, rate)


def _peaks(drops: Floats, places: Ints, width: int, stride: int, block: int) -> Steps:
    baseline, noise = _lower_half_noise(drops, min(block, len(drops)))
    sizes = drops - baseline
    around = round(width / stride)
    peaks = np.flatnonzero(
        (sizes > LEAST_SIGNIFICANCE * noise) & (sizes == maximum_filter1d(sizes, 2 * around + 1))
    )
    rebounds = -minimum_filter1d(sizes, 6 * around + 1)[peaks]
    peaks = peaks[rebounds < LARGEST_REBOUND * sizes[peaks]]
    # A fall that is shorter than the guard gives a flat top, whose middle is its time.
    nearby = np.clip(peaks[:, None] + np.arange(-around, around + 1), 0, len(sizes) - 1)
    weights = np.maximum(sizes[nearby] / sizes[peaks, None] - 0.6, 0)
    middles = np.rint((places[nearby] * weights).sum(axis=1) / weights.sum(axis=1))
    widths = np.full(len(peaks), width)
    return Steps(middles.astype(np.intp), sizes[peaks], sizes[peaks] / noise[peaks], widths)


def _lower_half_noise(drops: Floats, block: int) -> tuple[Floats, Floats]:
    """The local centre and standard deviation, from low quantiles that crashes do not reach."""
    starts = np.linspace(0, len(drops) - block, 2 * len(drops) // block).astype(np.intp)
    ordered = np.sort(np.lib.stride_tricks.sliding_window_view(drops, block)[starts], axis=1)
    # For a normal distribution these quantiles lie 1.645 and 0.385 deviations below the mean.
    low, middle = ordered[:, block // 20], ordered[:, int(0.35 * block)]
    # A signal without noise, or one that is stuck, must not make every ripple significant.
    noise = np.maximum((middle - low) / 1.26, 0.01 * (ordered[:, -1] - low)) + TINY
    noise = np.maximum(noise, np.median(noise) / 4)
    everywhere, centres = np.arange(len(drops)), starts + block / 2
    baseline = np.interp(everywhere, centres, middle + 0.385 * noise)
    return baseline, np.interp(everywhere, centres, noise)


def _distinct(found: list[Steps], rate: float) -> Steps:
    """One step for each place: the sharpest that is clear, or else the most significant."""
    if not found:
        return Steps(np.empty(0, np.intp), np.empty(0), np.empty(0), np.empty(0, np.intp))
    steps = Steps(*map(np.concatenate, zip(*found, strict=True)))
    order = np.lexsort((steps.windows, -np.minimum(steps.significance, CLEAR_SIGNIFICANCE)))
    positions, widths = steps.positions.tolist(), steps.windows.tolist()
    closest = round(CLOSEST_STEPS * rate)
    owners = np.full(max(positions, default=0) + 1, -1)
    sizes, kept = steps.sizes.copy(), []
    for index in order.tolist():
        position, reach = positions[index], max(closest, widths[index] * 3 // 2)
        if (owner := owners[max(position - reach, 0) : position + reach].max()) < 0:
            owners[position] = index
            kept.append(index)
        elif abs(positions[owner] - position) <= widths[index] <= 4 * widths[owner]:
            # A slow fall shows its full size only in a longer window.
            sizes[owner] = max(sizes[owner], sizes[index])
    return steps._replace(sizes=sizes).pick(np.array(sorted(kept, key=positions.__getitem__), int))


def mean_levels(sums: Floats, origins: Ints, lengths: Floats, start: float, end: float) -> Floats:
    """The signal's mean from `start` to `end` lengths after each origin."""
    firsts = np.clip(np.rint(origins + start * lengths), 0, len(sums) - 2).astype(np.intp)
    lasts = np.clip(np.rint(origins + end * lengths), firsts + 1, len(sums) - 1).astype(np.intp)
    return (sums[lasts] - sums[firsts]) / (lasts - firsts)


def relative_sizes(steps: Steps, sums: Floats) -> Floats:
    """Each step's size as a share of the higher of the levels beside it."""
    before = mean_levels(sums, steps.positions, steps.windows * 1.0, -2, -0.5)
    after = mean_levels(sums, steps.positions, steps.windows * 1.0, 0.5, 2)
    return steps.sizes / np.maximum.reduce([np.abs(before), np.abs(after), steps.sizes])

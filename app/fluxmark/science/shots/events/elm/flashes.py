"""Peaks of light that stand above the floor between them, however closely they follow."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.ndimage import grey_opening, uniform_filter1d

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.signals.waveform import Waveform
from fluxmark.science.shots.timeline import has_partner

RATES = (8e3, 2e3)  # Hz: the slower shows long, faint bursts
FLOOR_REACH = 101  # values, which no burst outlasts
NOISE_BLOCK = 256  # values
LEAST_SIGNIFICANCE = 3.3  # standard deviations of the floor
APART = 5  # values: a lower peak so near a higher one is part of it
LONGEST_RISE = 16  # values


class Flashes(NamedTuple):
    times: Floats  # half way up
    sizes: Floats
    significance: Floats
    over_quiet: Floats  # the significance against the shot's quiet times
    rise_times: Floats  # from a fifth of the size to four fifths
    widths: Floats  # at half the size

    def pick(self, chosen: np.ndarray) -> "Flashes":
        return Flashes._make(column[chosen] for column in self)


def find_flashes(light: Waveform) -> Flashes:
    sharp, slow = (_at_one_rate(light.averaged(rate)) for rate in RATES)
    slow = slow.pick(~has_partner(slow.times, sharp.times, 0.0015))
    both = Flashes._make(map(np.concatenate, zip(sharp, slow, strict=True)))
    both = both.pick(np.argsort(both.times))
    return both.pick(np.diff(both.times, prepend=-np.inf) > 1 / RATES[0])


def _at_one_rate(light: Waveform) -> Flashes:
    values, length = light.values, min(NOISE_BLOCK, len(light.values))
    excess = values - uniform_filter1d(grey_opening(values, FLOOR_REACH), FLOOR_REACH // 4)
    blocks = excess[: len(excess) // length * length].reshape(-1, length)
    blocks = np.sort(np.vstack((blocks, excess[-length:])), axis=1)
    # Bursts do not reach the low quantiles. In noise these lie 1.645 and 0.385 deviations down.
    low, floor = blocks[:, length // 20].astype(float), blocks[:, int(0.35 * length)].astype(float)
    least = np.maximum(0.004 * blocks[:, -1], max(light.resolution / 3, 1e-5))
    noise = np.maximum((floor - low) / 1.26, least)
    places, sizes, significance, rises, widths = _peaks(
        values, excess, floor + 0.385 * noise, noise
    ).T
    over_quiet = sizes / np.quantile(noise, 0.3)
    return Flashes(
        light.start + places / light.rate,
        sizes,
        significance,
        over_quiet,
        rises / light.rate,
        widths / light.rate,
    )


@njit(cache=True, nogil=True)
def _peaks(values: Floats, excess: Floats, floor: Floats, noise: Floats) -> Floats:
    """Rows as in Flashes, with times in samples."""
    rows, count, end = np.empty((len(values) // APART + 1, 5)), 0, len(values) - 1
    for peak in range(2, end):
        block, top = min(peak // NOISE_BLOCK, len(noise) - 1), values[peak]
        height = excess[peak] - floor[block]
        if height < LEAST_SIGNIFICANCE * noise[block]:
            continue
        highest, foot = True, top
        for other in range(max(peak - APART, 0), min(peak + APART, end) + 1):
            highest &= values[other] < top or (values[other] == top and other >= peak)
        for other in range(peak - 1, max(peak - LONGEST_RISE, -1), -1):
            if values[other] > top:
                break
            foot = min(foot, values[other])
        size = min(top - foot, height)
        if not highest or size < LEAST_SIGNIFICANCE * noise[block]:
            continue
        for column, share in ((3, 0.8), (0, 0.5), (4, 0.2)):
            level, under = top - (1 - share) * size, peak - 1
            while values[under] > level:
                under -= 1
            rows[count, column] = under + (level - values[under]) / (
                values[under + 1] - values[under]
            )
        last = peak
        while last < min(peak + FLOOR_REACH, end) and values[last + 1] > top - size / 2:
            last += 1
        rows[count, 1], rows[count, 2] = size, size / noise[block]
        rows[count, 3] -= rows[count, 4]
        rows[count, 4] = last + 0.5 - rows[count, 0]
        count += 1
    return rows[:count].copy()

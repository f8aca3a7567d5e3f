"""Features f3 to f16 of Kamath (2022), section 4.2.4, and the curves of its Figure 10."""

import math
from dataclasses import dataclass

import numpy as np
import pywt

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.features.windows import local_features
from fluxmark.science.orbits.kernels import kernel

# Divided by √2, so that the smoothed curves keep their scale.
LOW_PASS = tuple(weight / math.sqrt(2) for weight in pywt.Wavelet("bior3.1").dec_lo)
FINE_BELOW = 500
COARSE_BELOW = 100
LARGE_GAP = math.radians(10.0)
# Scaled curves lie in [0, 1]; a smaller step than this is floating-point error, so it is flat.
FLAT = 1e-9


@dataclass(frozen=True)
class WindowCurves:
    """Figure 10. Each pair has the shape (2, length): lserr, then conc, in order of θ."""

    raw: Floats
    scaled: Floats
    fine: Floats
    coarse: Floats
    ldtheta: Floats  # radians, one for every point


def figure_curves(theta: Floats, r: Floats) -> WindowCurves:
    lserr, _, conc, ldtheta = local_features(theta, r)
    return WindowCurves(np.stack([lserr, conc]), *_smoothed(lserr, conc), ldtheta)


def paper_features(theta: Floats, r: Floats) -> tuple[tuple[float, ...], float]:
    """f3 to f16 of one or more points in any order, and the largest ldtheta.

    Without a valid window, f3 to f15 are 0.
    """
    lserr, spread, conc, ldtheta = local_features(theta, r)
    _, fine, coarse = _smoothed(lserr, conc)
    *values, largest_gap = _summary(lserr, spread, ldtheta, fine, coarse)
    return (*values, float(largest_gap > LARGE_GAP)), largest_gap


@kernel
def _smoothed(lserr: Floats, conc: Floats) -> tuple[Floats, Floats, Floats]:
    scaled = fine = _scale_and_average((lserr, conc))
    while fine.shape[1] >= FINE_BELOW:
        fine = _halved(fine)
    coarse = fine
    while coarse.shape[1] >= COARSE_BELOW:
        coarse = _halved(coarse)
    return scaled, fine, coarse


@kernel
def _halved(curves: Floats) -> Floats:
    """The approximation of `pywt.dwt` in mode "periodization", which would hold the GIL."""
    length = curves.shape[1]
    even = length + length % 2  # an odd curve repeats its last value
    halved = np.zeros((2, even // 2))
    for row in range(2):
        for i in range(even // 2):
            for tap, weight in enumerate(LOW_PASS):
                source = 2 * i + len(LOW_PASS) // 2 - tap
                source += even * ((source < 0) - (source >= even))
                halved[row, i] += weight * curves[row, min(source, length - 1)]
    return halved


@kernel
def _summary(
    lserr: Floats, spread: Floats, ldtheta: Floats, fine: Floats, coarse: Floats
) -> tuple[float, ...]:
    largest_gap = 0.0
    for gap in ldtheta:
        largest_gap = max(largest_gap, gap)
    return (*_statistics(lserr, spread), *alignment(fine), *alignment(coarse), largest_gap)


@kernel
def _scale_and_average(curves: tuple[Floats, Floats]) -> Floats:
    """Each curve scaled to [0, 1], under a periodic mean filter of width 3."""
    length = len(curves[0])
    scaled = np.empty((2, length))
    for row in range(2):
        curve = curves[row]
        lowest, highest = 1e300, -1e300
        for value in curve:
            lowest, highest = min(lowest, value), max(highest, value)
        scale = 1 / (highest - lowest) if highest > lowest else 0.0
        for i in range(length):
            following = curve[i + 1 - length]
            scaled[row, i] = ((curve[i - 1] + curve[i] + following) / 3 - lowest) * scale
    return scaled


@kernel
def _statistics(lserr: Floats, spread: Floats) -> tuple[float, ...]:
    """f3 to f9."""
    count = len(lserr)
    if count == 0:
        return 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    worst = best = lserr[0]
    fullest = emptiest = spread[0]
    mean_error = mean_spread = variance = 0.0
    for i in range(count):
        worst, best = max(worst, lserr[i]), min(best, lserr[i])
        fullest, emptiest = max(fullest, spread[i]), min(emptiest, spread[i])
        mean_error += lserr[i]
        mean_spread += spread[i]
    mean_error, mean_spread = mean_error / count, mean_spread / count
    for error in lserr:
        variance += (error - mean_error) ** 2
    return worst, best, mean_error, math.sqrt(variance / count), mean_spread, fullest, emptiest


@kernel
def alignment(curves: Floats) -> tuple[float, float, float]:
    """Compare two periodic curves, lserr and conc.

    Returns the share of lserr's peaks and valleys at which conc has the same, the share at which
    it has the opposite, and the share of steps in which both rise or both fall. A peak is higher
    than both its neighbours.
    """
    length = curves.shape[1]
    extremes = aligned = opposed = same_way = 0
    error_was = conc_was = 0
    for i in range(-1, length if length > 2 else -1):
        error_step, conc_step = curves[0, i] - curves[0, i - 1], curves[1, i] - curves[1, i - 1]
        error_goes = (error_step > FLAT) - (error_step < -FLAT)
        conc_goes = (conc_step > FLAT) - (conc_step < -FLAT)
        if i >= 0:
            same_way += error_goes * conc_goes > 0
            if error_was * error_goes < 0:
                extremes += 1
                if conc_was * conc_goes < 0:
                    aligned += conc_goes == error_goes
                    opposed += conc_goes != error_goes
        error_was, conc_was = error_goes, conc_goes
    return aligned / max(extremes, 1), opposed / max(extremes, 1), same_way / max(length, 1)

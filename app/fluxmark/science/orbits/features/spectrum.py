"""The orbit as a signal in time: a regular one is a few sharp lines above the tracer's noise."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.kernels import decades, kernel

FLOOR_SHARE = 0.3  # of the frequencies lie below the level that is taken for the noise
FOOT_SHARE, SHOULDER_SHARE = 0.75, 0.93


class Spectrum(NamedTuple):
    """Levels are the standard deviation, in ring radii, of white noise that would give them."""

    floor: float
    foot: float
    shoulder: float
    best_return: float  # the least root mean square distance after a wait of n/4 to n/2 punctures


def find_spectrum(ring: Floats) -> Spectrum:
    # Padded by half, so that waits of up to n/2 do not wrap round.
    size = 1 << (3 * len(ring) // 2).bit_length()
    signals = _tapered_and_plain(ring, size).view(complex)[..., 0]
    power = _squared(np.fft.fft(signals).view(float))
    tapered = np.sort(power[0])
    floor, foot, shoulder = (
        math.sqrt(tapered[int(share * size)] / (-2 * math.log(1 - share)))
        for share in (FLOOR_SHARE, FOOT_SHARE, SHOULDER_SHARE)
    )
    return Spectrum(floor, foot, shoulder, _best_return(ring, np.fft.rfft(power[1]).view(float)))


def spectrum_features(spectrum: Spectrum, count: int) -> dict[str, float]:
    return {
        "noise_floor": decades(spectrum.floor),
        "line_foot": decades(spectrum.foot, spectrum.floor),
        "line_shoulder": decades(spectrum.shoulder, spectrum.floor),
        "best_return": decades(spectrum.best_return),
        # A steady rotation returns to within about one gap between points, and the noise.
        "return_excess": decades(spectrum.best_return, math.tau / count + 2 * spectrum.floor),
    }


@kernel
def _tapered_and_plain(ring: Floats, size: int) -> Floats:
    """The taper is sin⁴, whose lines fall off fast, scaled to keep the power of white noise."""
    count = len(ring)
    signals = np.zeros((2, size, 2))
    scale = 1 / math.sqrt(count * 35 / 128)
    for i in range(count):
        taper = scale * math.sin(math.pi * (i + 0.5) / count) ** 4
        for part in range(2):
            signals[0, i, part], signals[1, i, part] = taper * ring[i, part], ring[i, part]
    return signals


@kernel
def _squared(parts: Floats) -> Floats:
    power = np.empty((len(parts), parts.shape[1] // 2))
    for row in range(len(power)):
        for i in range(power.shape[1]):
            power[row, i] = parts[row, 2 * i] ** 2 + parts[row, 2 * i + 1] ** 2
    return power


@kernel
def _best_return(ring: Floats, transform: Floats) -> float:
    """`transform` is that of the power, as real and imaginary parts: size × the autocorrelation."""
    count, size = len(ring), len(transform) - 2
    squares = 0.0
    for i in range(count):
        squares += 2 * (ring[i, 0] ** 2 + ring[i, 1] ** 2)
    least = 1e300
    for wait in range(1, count // 2 + 1):
        for dropped in (wait - 1, count - wait):
            squares -= ring[dropped, 0] ** 2 + ring[dropped, 1] ** 2
        if wait >= count // 4:
            least = min(least, (squares - 2 * transform[2 * wait] / size) / (count - wait))
    return math.sqrt(max(least, 0.0))

"""A small summary of every signal through time: its level, and its power in each octave.

Each signal is measured against its own noise and range, so its unit and gain do not matter.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from scipy.ndimage import uniform_filter1d

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.large_arrays import MOST_IN_MEMORY, every, transformed
from fluxmark.science.results import Arrays, Result
from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.signals.cleaning import bridged
from fluxmark.science.shots.signals.resampling import (
    bin_means,
    compact,
    in_batches,
    interpolate,
    sample_indices,
)

FINEST_STEP = 0.0005  # s
# The lower edge of each octave, in Hz. The last takes all that is faster.
OCTAVES = 1000 * 2.0 ** np.arange(-7, 7)
FIRST_FAST = 7  # from this octave on, a period fits in about one step
SENTINEL = 1e6  # a value this many ranges away from the others is no measurement
MIN_STEPS = 8
POWER_STEP = 1 / 7  # in the logarithm of power; finer than its scatter from step to step


@dataclass(frozen=True)
class Digest:
    start: float
    step: float
    level: Floats  # in units of the signal's noise, from its median; NaN where it has no samples
    packed: Ints  # `power` as int8
    span_in_noise: float  # the signal's range, in units of its noise

    @property
    def power(self) -> Floats:
        """(octaves, steps): the logarithm of the power over its median in the shot."""
        return self.packed * np.float32(POWER_STEP)

    @property
    def end(self) -> float:
        return self.start + len(self.level) * self.step

    def between(self, start: float, end: float) -> "Digest":
        """The steps that reach into this time, or the nearest one."""
        first = min(max(int((start - self.start) / self.step), 0), len(self.level) - 1)
        steps = slice(first, max(int((end - self.start) / self.step) + 2, first + 1))
        level, packed = self.level[steps], self.packed[:, steps]
        return replace(self, start=self.start + first * self.step, level=level, packed=packed)


class Digests(Mapping[str, Digest]):
    """By signal; a constant one has none. They share a few arrays, which are quick to load."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._places = {name: place for place, name in enumerate(arrays["names"].tolist())}

    def __getitem__(self, name: str) -> Digest:
        place = self._places[name]
        start, step, span_in_noise = self.arrays["scales"][place].tolist()
        steps = slice(*self.arrays["edges"][place : place + 2])
        level, power = self.arrays["level"][steps], self.arrays["power"][:, steps]
        return Digest(start, step, level, power, span_in_noise)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def role_of(self, name: str) -> str:
        """Empty unless the signal is a role's main channel."""
        return str(self.arrays["roles"][self._places[name]])

    def counterpart(self, name: str, role: str) -> str | None:
        """The signal of that name or, in a file that names it otherwise, of that role."""
        if name in self:
            return name
        return next((other for other in self if role and self.role_of(other) == role), None)

    def counterpart_digest(self, name: str, role: str) -> Digest | None:
        return self[found] if (found := self.counterpart(name, role)) else None

    def counterparts(self, roles: Mapping[str, str]) -> dict[str, Digest]:
        """Under the names asked for. Those that the shot lacks are left out."""
        found = {name: self.counterpart_digest(name, role) for name, role in roles.items()}
        return {name: digest for name, digest in found.items() if digest}


def digest_shot(shot: Shot) -> Digests:
    digests = {name: digest(signal) for name, signal in shot.signals.items()}
    kept = {name: each for name, each in digests.items() if each}
    role_of = {name: role for role, name in shot.main_signals.items()}
    parts = kept.values()
    return Digests(
        {
            "names": np.array(list(kept), dtype=str),
            "roles": np.array([role_of.get(name, "") for name in kept], dtype=str),
            "scales": np.array([(each.start, each.step, each.span_in_noise) for each in parts]),
            "edges": np.cumsum([0, *(len(each.level) for each in parts)]),
            "level": np.hstack([np.empty(0, np.float32), *(each.level for each in parts)]),
            "power": np.hstack([np.empty((len(OCTAVES), 0), np.int8), *(e.packed for e in parts)]),
        }
    )


DIGESTS: Result[Shot, Digests] = Result(
    "digests",
    1,
    lambda results: digest_shot(results.subject),
    to_arrays=lambda digests: digests.arrays,
    from_arrays=Digests,
)


def digest(signal: Signal) -> Digest | None:
    """None for a signal that is constant, empty or too short to show anything."""
    signal = compact(signal)
    values = _standardised(signal.values)
    step = FINEST_STEP * 2 ** max(0, int(np.log2(0.5 / signal.rate / FINEST_STEP)))
    edges = np.arange(round(signal.start / step), round(signal.end / step) + 1) * step
    if values is None or len(edges) <= MIN_STEPS:
        return None
    bins = sample_indices(signal, edges)
    if signal.rate * step >= 2:
        level = np.hstack([bin_means(part, its) for _, part, its in in_batches(values, bins)])
    else:
        level = interpolate(edges[:-1] + step / 2, signal.times, values, 1 / signal.rate)
    if np.isfinite(level).sum() < MIN_STEPS:
        return None
    whole = bridged(level)
    power = np.zeros((len(OCTAVES), len(level)), np.float32)
    _add_slow_power(power, whole, step)
    for steps, part, its in in_batches(bridged(values), bins):
        _add_fast_power(power[:, steps], part, its, signal.rate)
    sample = np.sort(power[:, :: 1 + len(level) // 400])
    # A coarsely digitised signal is silent most of the time, and then its median power is 0.
    loud = sample[:, -1 - sample.shape[1] // 50]
    usual = np.maximum(sample[:, sample.shape[1] // 2], 1e-6 * loud)[:, None] + np.float32(1e-14)
    power = np.log((power / usual + 0.25) / 1.25) * power.any(axis=1, keepdims=True)
    changes = np.abs(np.diff(level[:: max(1, round(1 / signal.rate / step))]))
    changes = changes[changes > 0]
    noise = max(float(np.sort(changes)[len(changes) // 2]) if len(changes) else 0.0, 1e-5)
    low, middle, high = np.sort(whole)[[len(whole) // 50, len(whole) // 2, -1 - len(whole) // 50]]
    scaled = ((level - middle) / noise).astype(np.float32)
    packed = np.rint(power / POWER_STEP).clip(max=127).astype(np.int8)
    return Digest(edges[0], step, scaled, packed, max((high - low) / noise, 1))


def _standardised(values: Floats) -> Floats | None:
    """Of about unit range, in float32, with NaN for all that is no measurement."""
    for sample in (every(values, 1 + len(values) // most) for most in (1000, MOST_IN_MEMORY)):
        sample = np.sort(sample[np.isfinite(sample)]).astype(float)
        if len(sample) and sample[-1] > sample[0]:
            break
    else:
        return None
    tail = len(sample) // 10
    span = (sample[-1 - tail] - sample[tail]) or (sample[-1] - sample[0])
    middle = sample[len(sample) // 2]

    def standardise(part: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = np.divide(part - middle, span, out=np.empty(len(part), "f4"))
        if not -SENTINEL < scaled.min() <= scaled.max() < SENTINEL:
            scaled[np.abs(scaled) >= SENTINEL] = np.nan
        return scaled

    return transformed(standardise, values)


def _add_slow_power(power: Floats, level: Floats, step: float) -> None:
    """Each octave is the difference between the level smoothed over two lengths."""
    sharper = level
    for octave in reversed(range(FIRST_FAST)):
        width = round(0.5 / OCTAVES[octave] / step) + 1
        if width > 2:
            smoother = uniform_filter1d(uniform_filter1d(level, width | 1), width | 1)
            power[octave] = uniform_filter1d((sharper - smoother) ** 2, width | 1).clip(0)
            sharper = smoother


def _add_fast_power(power: Floats, values: Floats, bins: Ints, rate: float) -> None:
    """Halve the rate again and again; what each halving removes is the highest octave left."""
    while (octave := round(np.log2(rate / 4 / OCTAVES[0]))) >= FIRST_FAST and len(values) > 8:
        values = _halve(values, bins, power[min(octave, len(OCTAVES) - 1)])
        bins, rate = (bins + 1) // 2, rate / 2


@njit(cache=True, nogil=True)
def _halve(values: Floats, bins: Ints, power: Floats) -> Floats:
    """One step of the lifting wavelet transform. Adds the details' mean square in each bin."""
    count = len(values) // 2
    details, coarse = np.zeros(count, np.float32), np.empty(count, np.float32)
    near, far = np.float32(9 / 16), np.float32(1 / 16)
    for i in range(1, count - 2):
        expected = near * (values[2 * i] + values[2 * i + 2])
        details[i] = values[2 * i + 1] - expected + far * (values[2 * i - 2] + values[2 * i + 4])
    coarse[0] = values[0]
    for i in range(1, count):
        coarse[i] = values[2 * i] + np.float32(0.25) * (details[i - 1] + details[i])
    for step in range(len(power)):
        first = min(bins[step] // 2, count - 1)
        last = min(max(bins[step + 1] // 2, first + 1), count)
        total = np.float32(0)
        for i in range(first, last):
            total += details[i] * details[i]
        power[step] += total / (last - first)
    return coarse

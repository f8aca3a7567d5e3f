"""Random numbers and waveforms that the simulator's parts share."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from fluxmark.science.arrays import Floats

Span = tuple[float, float]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def happens(rng: Generator, probability: float) -> bool:
    return bool(rng.random() < probability)


def part_of(rng: Generator, span: Span, least: float, most: float) -> Span:
    """A stretch that takes between `least` and `most` of `span`."""
    length = (span[1] - span[0]) * rng.uniform(least, most)
    start = rng.uniform(span[0], span[1] - length)
    return start, start + length


def train(rng: Generator, span: Span, period: float, jitter: float) -> Floats:
    """Times whose spacing drifts slowly about `period` and scatters by the share `jitter`."""
    count = int(3 * (span[1] - span[0]) / period) + 2
    drift = np.exp(rng.uniform(-0.3, 0.3) * np.sin(np.linspace(0, rng.uniform(3, 12), count)))
    gaps = period * drift * np.exp(jitter * rng.standard_normal(count).clip(-2, 2))
    times = span[0] + np.cumsum(gaps)
    return times[times < span[1]]


def outside(times: Floats, spans: Iterable[Span]) -> Floats:
    for start, end in spans:
        times = times[(times < start) | (times >= end)]
    return times


def within(times: Floats, start: float, end: float) -> slice:
    return slice(*np.searchsorted(times, (start, end)))


def rise(times: Floats, start: float, length: float) -> Floats:
    """From 0 at `start` smoothly to 1."""
    share = np.clip((times - start) / length, 0, 1)
    return share * share * (3 - 2 * share)


def wander(rng: Generator, times: Floats, time_scale: float) -> Floats:
    """A smooth random curve of about unit size."""
    knots = np.arange(times[0], times[-1] + 2 * time_scale, time_scale)
    fine = np.linspace(knots[0], knots[-1], 8 * len(knots))
    rough = np.interp(fine, knots, rng.standard_normal(len(knots)))
    return np.interp(times, fine, np.convolve(rough, np.hanning(9) / 4, "same"))


def spikes(times: Floats, at: Floats, heights: Floats, growth: float, decay: float) -> Floats:
    """Pulses that grow linearly about each time in `at` and then decay exponentially."""
    total = np.zeros(len(times))
    for time, height in zip(at, heights, strict=True):
        near = within(times, time - growth / 2, time + growth + 7 * decay)
        age = times[near] - time - growth / 2
        total[near] += height * np.where(age < 0, 1 + age / growth, np.exp(-np.abs(age) / decay))
    return total


def white_noise(rng: Generator, count: int) -> Floats:
    return rng.standard_normal(count, dtype=np.float32)

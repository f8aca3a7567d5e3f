"""The shapes in time from which simulated signals are made."""

import numpy as np

from fluxmark.science.arrays import Floats

Change = tuple[float, float, float]  # its time, the level that it leads to, and its time constant


def wander(random: np.random.Generator, times: Floats, time_scale: float) -> Floats:
    """Noise of about unit size that changes over `time_scale`."""
    knots = np.arange(times[0], times[-1] + 2 * time_scale, time_scale)
    return np.interp(times, knots, 1.2 * random.standard_normal(len(knots)))


def relax(times: Floats, level: float, changes: list[Change], gently: bool = False) -> Floats:
    """From `level`, approach each target in turn: exponentially, or else along an S."""
    values = np.full(len(times), level)
    for time, target, time_constant in changes:
        first = np.searchsorted(times, time)
        since = (times[first:] - time) / time_constant
        values[first:] += (level - target) * np.expm1(-(since**2) / 2 if gently else -since)
        level = target
    return values

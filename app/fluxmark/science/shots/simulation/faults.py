"""What real instruments add to a signal."""

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.simulation.conditions import Conditions, draw
from fluxmark.science.shots.simulation.waveforms import oscillation


def spoil_sxr(
    random: np.random.Generator, conditions: Conditions, values: Floats, times: Floats
) -> Floats:
    level = float(np.median(values[::100]))
    baseline = level * conditions.offset * random.uniform(-1, 1, 2)
    values = values + np.linspace(baseline[0], baseline.mean(), len(values), dtype=np.float32)
    if random.random() < conditions.fault_chance:
        values += level * draw(random, (0.002, 0.02)) * _pickup(random, times)
    if random.random() < conditions.fault_chance / 3:
        values = np.minimum(values, np.quantile(values[::100], random.uniform(0.8, 0.97)))
    return _spoil(random, conditions, values, level)


def spoil_mirnov(
    random: np.random.Generator, conditions: Conditions, values: Floats, times: Floats
) -> Floats:
    values = values + np.float32(conditions.offset * random.uniform(-1, 1))
    if random.random() < conditions.fault_chance:
        values += draw(random, conditions.precursor_size) * _pickup(random, times)
    if random.random() < conditions.fault_chance:
        for _ in range(random.integers(1, 5)):
            start = random.uniform(times[0], times[-1])
            burst = slice(*np.searchsorted(times, (start, start + draw(random, (2e-4, 5e-3)))))
            if random.random() < 0.7:
                noise = random.standard_normal(len(times[burst]), dtype=np.float32)
            else:  # a power supply rings
                noise = 2 * _pickup(random, times[burst]) * np.exp((start - times[burst]) / 4e-4)
            values[burst] += draw(random, (0.15, 0.8)) * noise
    if random.random() < conditions.fault_chance / 2:
        rail = random.uniform(1.0, 1.6)
        values = np.clip(values, -rail, rail)
    return _spoil(random, conditions, values, 1.0)


def _pickup(random: np.random.Generator, times: Floats) -> Floats:
    return oscillation(times * draw(random, (2e3, 45e3)))


def _spoil(
    random: np.random.Generator, conditions: Conditions, values: Floats, level: float
) -> Floats:
    """One-sample spikes, a record that stops early, and the amplifier's gain."""
    if random.random() < 2 * conditions.fault_chance:
        spikes = random.integers(len(values), size=random.integers(1, 12))
        values[spikes] += level * random.uniform(-8, 8, len(spikes))
    if random.random() < conditions.fault_chance:
        values[int(len(values) * random.uniform(0.85, 0.99)) :] = np.nan
    return (values * draw(random, conditions.gain)).astype(np.float32)

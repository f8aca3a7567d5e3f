"""What real instruments add to a signal."""

from dataclasses import replace

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.simulation.conditions import Conditions, draw
from fluxmark.science.shots.simulation.curves import wander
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


def slower(random: np.random.Generator, signal: Signal, least_rate: float) -> Signal:
    """As a slower digitiser records it, with or without a filter against aliasing."""
    stride = max(int(signal.rate / max(draw(random, (4e3, 5e4)), least_rate)), 1)
    blocks = signal.values[: len(signal.values) // stride * stride].reshape(-1, stride)
    values = blocks.mean(axis=1) if random.random() < 0.6 else blocks[:, stride // 2].copy()
    return Signal(values, signal.start + (stride - 1) / (2 * signal.rate), signal.rate / stride)


def spoil_further(random: np.random.Generator, signals: dict[str, Signal]) -> dict[str, Signal]:
    """The faults of a crowded shot. Pickup reaches both fast signals at one frequency."""
    spoiled = {role: signal.values.copy() for role, signal in signals.items()}
    lines = [draw(random, (0.004, 0.49)) for _ in range(random.choice([0, 0, 1, 1, 1, 2]))]
    lines += [random.uniform(0.46, 0.499)] * (random.random() < 0.15)
    for role, values in spoiled.items():
        times = signals[role].times
        noise, size = np.nanmedian(np.abs(np.diff(values[:4000]))), np.nanstd(values[::20])
        for share in lines if role in ("sxr", "mirnov") else ():
            if random.random() < (0.85 if role == "mirnov" else 0.3):
                loudness = draw(random, (0.5, 30) if role == "mirnov" else (0.5, 4))
                values += loudness * noise * _fading_line(random, times, share * signals[role].rate)
        if role in ("sxr", "dalpha") and random.random() < 0.15:  # mains hum
            hum = oscillation(times * random.choice([50, 60, 100, 300, 600]))
            values += max(draw(random, (0.3, 6)) * noise, draw(random, (0.002, 0.06)) * size) * hum
        if role in ("sxr", "dalpha") and random.random() < 0.2:
            values -= draw(random, (0.5, 6)) * size * _drift(random, len(values))
        if role == "dalpha" and random.random() < 0.3:
            for spike in random.integers(len(values), size=random.integers(1, 12)):
                values[spike : spike + random.integers(1, 3)] += draw(random, (1, 8)) * size
        if role == "ip":
            _spoil_current(random, values)
        elif role != "rotation" and random.random() < 0.06:
            first = random.integers(len(values))
            values[first : first + int(draw(random, (0.002, 0.05)) * len(values))] = np.nan
        if role in ("sxr", "mirnov", "dalpha") and random.random() < 0.22:
            level = draw(random, (0.5, 4 if role == "dalpha" else 10)) * noise
            if role == "sxr" and random.random() < 0.5:  # steps too coarse for the noise to blur
                level = size * draw(random, (0.008, 0.06))
            values[:] = np.round(values / level) * level if level > 0 else values
    return {role: replace(signals[role], values=values) for role, values in spoiled.items()}


def _drift(random: np.random.Generator, length: int) -> Floats:
    return np.linspace(0, 1, length) ** random.choice([1, 1, 1.5])


def _fading_line(random: np.random.Generator, times: Floats, frequency: float) -> Floats:
    """A power supply's tone, which holds its frequency while it comes and goes."""
    length = times[-1] - times[0]
    stray = 1 + draw(random, (1e-5, 4e-4)) * wander(random, times, length / 5)
    turns = np.cumsum(frequency * stray) * (times[1] - times[0])
    tone = oscillation(turns)
    for multiple in random.choice([0.5, 2, 3], random.integers(3), replace=False):
        tone += draw(random, (0.1, 0.7)) * oscillation(multiple * turns)
    swell = wander(random, times, length * draw(random, (0.04, 0.3))) + random.uniform(-0.5, 1)
    envelope = np.clip(swell * random.choice([0.7, 0.7, 30]), 0, 1)
    if random.random() < 0.5:  # its supply runs only during the shot
        envelope *= np.abs(times - times.mean()) < random.uniform(0.2, 0.4) * length
    return tone * envelope


def _spoil_current(random: np.random.Generator, values: Floats) -> None:
    """An integrator that drifts, a record that ends in a sentinel, and a channel that drops out."""
    peak = np.abs(values).max()
    if random.random() < 0.25:
        values += random.uniform(-0.5, 0.5) * peak * _drift(random, len(values))
    if random.random() < 0.1:
        values[int(random.uniform(0.93, 0.995) * len(values)) :] = random.choice([-9999, 0, 1e30])
    if random.random() < 0.1:
        first = int(random.uniform(0.25, 0.7) * len(values))
        values[first : first + int(draw(random, (0.01, 2)) * len(values))] = random.choice(
            [0, np.nan]
        )

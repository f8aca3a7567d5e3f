"""Simulated arrays: what probes, saddle loops and soft X-ray chords would see of a plasma."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Channel, Signal

Sensors = list[tuple[Channel, Signal]]

TOROIDAL_ANGLES = (0, 22.5, 67.5, 135, 202.5, 292.5)  # degrees; uneven, so that no n aliases
POLOIDAL_ANGLES = tuple(range(15, 360, 30))
POLOIDAL_RING = 45  # degrees of φ
PROBE_ANGLES = (
    *((phi, 0.0) for phi in TOROIDAL_ANGLES),
    *((POLOIDAL_RING, theta) for theta in POLOIDAL_ANGLES),
)
LOOP_ANGLES = (0, 90, 180, 270)
CHORD_HEIGHTS = (0.0, -0.18, -0.135, -0.09, -0.045, 0.045, 0.09, 0.135, 0.18)  # m
MINOR_RADIUS = 0.25  # m
FAULTS = ("dead", "noise", "reversed", "copy")


@dataclass(frozen=True)
class Wave:
    """A mode, or pickup if m and n are 0. Its size and phase are given at `times`."""

    m: int
    n: int
    times: Floats
    size: Floats  # on the outboard midplane
    turns: Floats
    harmonic: float = 0.0  # the size of the second harmonic, over that of the first


def record_probes(
    random: np.random.Generator,
    waves: Sequence[Wave],
    times: Floats,
    noise: Floats | float,
    angles: Sequence[tuple[float, float]] = PROBE_ANGLES,
    fault: str | None = None,
) -> Sensors:
    """Probes at (φ, θ) in degrees, each with its own gain. One but the first has the `fault`."""
    phi, theta = np.radians(np.array(angles) + random.normal(0, 0.7, (len(angles), 2))).T
    straight = theta - random.uniform(0.1, 0.5) * np.sin(theta)
    straight += random.uniform(-0.1, 0.1) * np.sin(2 * theta)
    helicity, ballooning = random.choice([-1, 1]), random.uniform(0.1, 0.35)
    values = random.standard_normal((len(angles), len(times)), dtype=np.float32)
    values *= noise
    for wave in waves:
        active = wave.times[wave.size > 0]
        if not len(active):
            continue
        during = slice(*np.searchsorted(times, (active[0], active[-1])))
        size, turns = (np.interp(times[during], wave.times, v) for v in (wave.size, wave.turns))
        reach = np.exp(ballooning * (np.cos(theta) - 1)) if wave.n else random.uniform(0.6, 1.2, 1)
        for multiple, share in ((1, 1.0), (2, wave.harmonic)):
            lags = multiple * (wave.n * phi + helicity * wave.m * straight)
            mixing = share * reach * np.array([np.cos(lags), np.sin(lags)])
            angle = (2 * np.pi * (multiple * turns % 1)).astype(np.float32)
            quadrature = size.astype(np.float32) * np.array([np.sin(angle), np.cos(angle)])
            values[:, during] += mixing.T.astype(np.float32) @ quadrature
    values *= random.uniform(0.75, 1.3, (len(angles), 1)).astype(np.float32)

    faulty = random.integers(1, len(angles))
    if fault == "dead":
        values[faulty] = 0
    elif fault == "noise":
        values[faulty] = np.mean(noise) * random.standard_normal(len(times))
    elif fault == "reversed":
        values[faulty] *= -1
    elif fault == "copy":
        values[faulty] = values[faulty - 1]
    channels = [Channel(f"mirnov_{at + 1:02d}", *place) for at, place in enumerate(angles)]
    return _sensors(channels, values, times)


def record_loops(
    random: np.random.Generator, times: Floats, field: Floats, turns: Floats, coil: Floats
) -> Sensors:
    """Saddle loops around an n = 1 field. They also see the RMP `coil`, and they drift."""
    phi = np.radians(LOOP_ANGLES)[:, None]
    values = field * np.cos(phi - 2 * np.pi * turns)
    values += random.uniform(0, 0.04) * coil * np.cos(phi - random.uniform(0, 2 * np.pi))
    values += random.normal(0, 0.1, phi.shape) * times + random.normal(0, 0.05, phi.shape)
    values += 0.01 * random.standard_normal(values.shape)
    channels = [Channel(f"saddle_{at + 1}", angle, 0.0) for at, angle in enumerate(LOOP_ANGLES)]
    return _sensors(channels, values, times)


def record_chords(
    random: np.random.Generator, times: Floats, level: Floats, teeth: Floats, edge: Floats
) -> Sensors:
    """Soft X-ray chords. `teeth` is the relative change in the core, and `edge` that at the rim."""
    radius = np.abs(CHORD_HEIGHTS)[:, None] / MINOR_RADIUS
    inversion = random.uniform(0.3, 0.45)
    mixing = (1 - (radius / inversion) ** 2) * np.exp(-0.7 * (radius / inversion) ** 2) ** 0.8
    brightness = np.exp(-3 * radius**2)
    values = level * brightness * (1 + mixing * teeth + radius**2 / radius.max() ** 2 * edge)
    values += 0.008 * level.max() * np.sqrt(brightness) * random.standard_normal(values.shape)
    channels = [Channel(f"sxr_{at + 1}", z=height) for at, height in enumerate(CHORD_HEIGHTS)]
    return _sensors(channels, values, times)


def _sensors(channels: list[Channel], values: Floats, times: Floats) -> Sensors:
    start, rate = float(times[0]), round((len(times) - 1) / float(times[-1] - times[0]), 3)
    return [
        (channel, Signal(row, start, rate))
        for channel, row in zip(channels, values.astype(np.float32, copy=False), strict=True)
    ]

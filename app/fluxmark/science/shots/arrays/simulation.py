"""Simulated arrays: what probes, saddle loops and soft X-ray chords would see of a plasma."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.judgement import Label, joined
from fluxmark.science.shots.shot import Channel, Signal
from fluxmark.science.shots.simulation.campaign import SimulatedShot
from fluxmark.science.shots.simulation.curves import wander
from fluxmark.science.shots.simulation.pulse import STATE_RATE
from fluxmark.science.shots.spans import Span
from fluxmark.science.shots.timeline import Interval

Sensors = list[tuple[Channel, Signal]]

PROBE_RATE, CHORD_RATE = 200e3, 100e3  # Hz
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


def with_arrays(simulated: SimulatedShot, random: np.random.Generator) -> SimulatedShot:
    """The same plasma with arrays, and with what they tell apart: a 3/2 mode, kinks and pickup."""
    shot, plasma = simulated.shot, simulated.plasma
    start, end = shot.span
    waves, truth = [Wave(2, 1, plasma.times, plasma.mode_size, plasma.mode_phase, 0.2)], []
    flat_top = plasma.times[plasma.heat > 0.99][[0, -1]]
    if random.random() < 0.6:
        onset = flat_top[0] + np.ptp(flat_top) * random.uniform(0.05, 0.5)
        during = round(onset, 3), round(onset + np.ptp(flat_top) * random.uniform(0.2, 0.4), 3)
        waves.append(burst(random, 3, 2, during, random.uniform(8e3, 13e3), 0.35))
        truth.append(Label(*during, "RTM"))
    if random.random() < 0.6:
        times = np.array([start, end])
        waves.append(Wave(0, 0, times, np.full(2, 0.06), random.uniform(21e3, 28e3) * times))
    kink = random.uniform(14e3, 19e3)
    waves += [
        burst(random, 1, 1, (crash - 0.4 * wait, crash), kink, 0.12)
        for crash, wait in zip(
            simulated.crash_times[1:], np.diff(simulated.crash_times), strict=True
        )
        if wait < 0.03
    ]

    fast, slow = (np.arange(start, end, 1 / rate) for rate in (PROBE_RATE, CHORD_RATE))
    state = plasma.times, plasma.locked_field, plasma.mode_phase, plasma.rmp
    chords = record_chords(
        random,
        slow,
        np.interp(slow, plasma.times, plasma.emission),
        teeth(slow, simulated.crash_times),
    )
    arrays = {
        "mirnov": record_probes(random, waves, fast, 0.04, fault=str(random.choice(FAULTS))),
        "saddle": record_loops(random, *(each[::4] for each in state)),
        "sxr": chords,
    }
    replaced = {each.signal for role in arrays for each in shot.roles.get(role, ())}
    signals = {name: signal for name, signal in shot.signals.items() if name not in replaced}
    signals |= {channel.signal: signal for its in arrays.values() for channel, signal in its}
    roles = {role: tuple(channel for channel, _ in its) for role, its in arrays.items()}
    return replace(
        simulated,
        shot=replace(shot, signals=signals, roles={**shot.roles, **roles}),
        truth=[
            Interval(each.start, each.end, each.event)
            for each in joined([*map(Label.of, simulated.truth), *truth])
        ],
    )


def burst(
    random: np.random.Generator, m: int, n: int, during: Span, frequency: float, size: float
) -> Wave:
    """A mode that grows, wanders in frequency and fades."""
    times = np.arange(*during, 1 / STATE_RATE)
    edge = min(0.001, (during[1] - during[0]) / 2)
    shape = np.clip(np.minimum(times - times[0], times[-1] - times) / edge, 0, 1)
    turns = np.cumsum(frequency * (1 + 0.02 * wander(random, times, 0.03))) / STATE_RATE
    return Wave(m, n, times, size * shape, turns)


def teeth(times: Floats, crashes: Floats, drop: float = 0.15) -> Floats:
    """The core's relative change: a drop at each crash, and a steady rise until the next."""
    if len(crashes) < 2:
        return np.zeros(len(times))
    period, latest = np.median(np.diff(crashes)), np.searchsorted(crashes, times) - 1
    since = np.where(latest >= 0, times - crashes[latest], np.inf)
    return drop * (np.minimum(since / period, 1) - 1)


def record_probes(
    random: np.random.Generator,
    waves: Sequence[Wave],
    times: Floats,
    noise: Floats | float,
    angles: Sequence[tuple[float, float]] = PROBE_ANGLES,
    fault: str | None = None,
) -> Sensors:
    """Probes at (φ, θ) in degrees, each with its own gain. One has the `fault`."""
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
    values[1:] *= random.uniform(0.75, 1.3, (len(angles) - 1, 1)).astype(np.float32)

    faulty = random.integers(2, max(len(angles), 3))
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
    random: np.random.Generator,
    times: Floats,
    level: Floats,
    teeth: Floats,
    edge: Floats | float = 0.0,
) -> Sensors:
    """Soft X-ray chords. `teeth` is the relative change in the core, and `edge` that at the rim."""
    radius = np.abs(CHORD_HEIGHTS)[:, None] / MINOR_RADIUS
    inversion = random.uniform(0.3, 0.45)
    mixing = (1 - (radius / inversion) ** 2) * np.exp(-0.56 * (radius / inversion) ** 2)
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

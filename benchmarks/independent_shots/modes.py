"""Magnetic modes: how their frequency and size change through their lives."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from benchmarks.independent_shots.machine import Machine
from benchmarks.independent_shots.shapes import Span, happens, log_uniform, rise, wander
from fluxmark.science.arrays import Floats

STEP = 1e-4  # s between the samples of a mode's history


@dataclass(frozen=True)
class Mode:
    kind: str  # tearing, born locked, kink, fishbone or precursor
    m: int
    n: int
    times: Floats
    frequency: Floats  # Hz, before any aliasing
    field: Floats  # about 1 when saturated
    signal: Floats  # dB/dt at the main probe, in units of that probe's noise
    core_modulation: float  # the share by which it shakes the central soft X-ray chord
    locked: Span | None = None

    def phase(self, times: Floats) -> Floats:
        return 2 * np.pi * np.interp(times, self.times, np.cumsum(self.frequency) * STEP)


def tearing_mode(
    rng: Generator,
    machine: Machine,
    numbers: tuple[int, int],
    life: Span,
    frequency: float,
    *,
    locked: Span | None = None,
    final_share: float = 1.0,
    fades: bool = True,
) -> Mode:
    """`final_share` is the share of its first frequency at which a mode that never locks ends."""
    times = np.arange(*life, STEP)
    length, tau = life[1] - life[0], machine.confinement_time
    growth = min(rng.uniform(0.3, 1.5) * tau, length / 5)
    field = rise(times, life[0], growth) * np.exp(0.15 * wander(rng, times, 2 * tau))
    if fades:
        field *= 1 - rise(times, life[1] - growth, growth)
    speed = np.exp(rng.uniform(0.01, 0.05) * wander(rng, times, tau))
    speed *= 1 + (final_share - 1) * rise(times, life[0] + 0.3 * length, 0.7 * length)
    if locked:
        braking = min(
            max(log_uniform(rng, 0.3, 3) * tau, 8 / frequency), 0.6 * (locked[0] - life[0])
        )
        # The wall's torque grows as the mode slows, so the last of the fall is the steepest.
        slowing = np.clip((locked[0] - times) / braking, 0, 1) ** rng.uniform(0.5, 1)
        spin_up = rng.uniform(0.6, 1) * rise(times, locked[1], rng.uniform(0.2, 0.6) * tau)
        speed *= slowing + spin_up
        field *= 1 + rng.uniform(0.2, 1.2) * rise(times, locked[0] - braking, braking)
    signal = log_uniform(rng, 5, 60) * field * speed
    modulation = rng.uniform(0, 0.03)
    return Mode("tearing", *numbers, times, frequency * speed, field, signal, modulation, locked)


def born_locked_mode(machine: Machine, locked: Span) -> Mode:
    times = np.arange(*locked, STEP)
    field = 1.5 * rise(times, locked[0], 0.3 * machine.confinement_time)
    still = np.zeros(len(times))
    return Mode("born locked", 2, 1, times, still, field, still, 0.0, locked)


def long_lived_kink(rng: Generator, machine: Machine, life: Span, frequency: float) -> Mode:
    """It is weak at the wall and strong in the core, which is all that one probe can go by."""
    like = tearing_mode(rng, machine, (1, 1), life, frequency, final_share=rng.uniform(0.8, 1))
    signal = like.signal * rng.uniform(4, 12) / like.signal.max()
    return Mode("kink", 1, 1, like.times, like.frequency, like.field, signal, rng.uniform(0.1, 0.2))


def fishbones(rng: Generator, starts: Floats, length: float, frequency: float) -> list[Mode]:
    """Bursts that chirp down."""
    strength, fall = log_uniform(rng, 5, 30), rng.uniform(0.25, 0.5)
    age = np.arange(0, 1, STEP / length)
    field = np.sin(np.pi * age**0.7) ** 2
    return [
        Mode(
            "fishbone", 1, 1, start + age * length,
            frequency * rng.uniform(0.95, 1.05) * (1 - fall * age),
            field, strength * rng.uniform(0.6, 1.3) * field, 0.03,
        )
        for start in starts
    ]  # fmt: skip


def precursors(rng: Generator, crashes: Floats, period: float, frequency: float) -> list[Mode]:
    """The 1/1 kink that grows before a crash."""
    length = min(rng.uniform(0.1, 0.25) * period, 0.006)
    before = np.arange(-max(length, 3 * STEP), STEP / 2, STEP)
    field = np.exp(-3 * before / before[0])
    strength, modulation = log_uniform(rng, 1, 6), rng.uniform(0.01, 0.05)
    steady = np.full(len(before), frequency)
    return [
        Mode("precursor", 1, 1, crash + before, steady, field, strength * field, modulation)
        for crash in crashes
        if happens(rng, 0.85)
    ]

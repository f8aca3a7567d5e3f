"""Mirnov probes and saddle loops. A probe's signal is in units of the main probe's noise."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from benchmarks.independent_shots.emission import presence
from benchmarks.independent_shots.machine import Machine
from benchmarks.independent_shots.plasma import Pulse
from benchmarks.independent_shots.shapes import (
    happens,
    log_uniform,
    part_of,
    rise,
    spikes,
    wander,
    white_noise,
    within,
)
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Channel


def probe_positions(rng: Generator) -> list[Channel]:
    """Six uneven probes around the torus, then twelve around one cross-section."""
    gaps = rng.permutation([rng.uniform(12, 30), *rng.uniform(35, 110, 5)])
    phis = (np.cumsum(gaps) - gaps[0]) * 360 / gaps.sum()
    thetas = np.arange(12) * 30 + 15 + rng.uniform(-7, 7, 12)
    section = round(rng.uniform(0, 360), 1)
    return [
        *(Channel(f"tor{i + 1}", round(phi, 1), 0.0) for i, phi in enumerate(phis)),
        *(Channel(f"pol{i + 1}", section, round(theta, 1)) for i, theta in enumerate(thetas)),
    ]


class WallField:
    """What all probes have in common, worked out once."""

    def __init__(self, rng: Generator, machine: Machine, pulses: list[Pulse]) -> None:
        self.times = times = machine.times(machine.mirnov_rate)
        self.shift, self.elongation = rng.uniform(0.1, 0.45), rng.uniform(-0.12, 0.12)
        self.helicity, self.direction = rng.choice([-1, 1], 2)
        self.colour = rng.uniform(0.3, 0.9)
        self.waves = []
        self.turbulence = np.zeros(len(times), dtype=np.float32)
        self.bursts = np.zeros(len(times), dtype=np.float32)
        for pulse in pulses:
            self.turbulence += rng.uniform(0.3, 1) * presence(times, pulse, 0.002)
            self.bursts += _bursts(rng, times, pulse)
            for mode in pulse.modes:
                near = within(times, mode.times[0], mode.times[-1])
                phase = ((mode.phase(times[near]) + rng.uniform(0, 7)) % (2 * np.pi)).astype("f4")
                size = np.interp(times[near], mode.times, mode.signal).astype("f4")
                harmonic = rng.uniform(0.03, 0.25) if mode.kind == "tearing" else 0.0
                self.waves.append((mode, near, size, phase, harmonic))
        self.pickup, self.pickup_kinds = _pickup(rng, machine, times)

    def at(self, rng: Generator, probe: Channel) -> Floats:
        phi, theta = np.radians([probe.phi, probe.theta])
        # Field lines are not straight in the geometric angle.
        straight = theta - self.shift * np.sin(theta) + self.elongation * np.sin(2 * theta)
        ballooning = float(np.exp(0.5 * (np.cos(theta) - 1)))
        count = len(self.times)
        eddies = lfilter([np.sqrt(1 - self.colour**2)], [1, -self.colour], white_noise(rng, count))
        values = self.turbulence * eddies + (0.7 + self.bursts) * white_noise(rng, count)
        cable_delay = rng.normal(0, 0.06)
        for mode, near, size, phase, harmonic in self.waves:
            place = self.direction * (mode.n * phi + self.helicity * mode.m * straight)
            angle = phase - float(place + cable_delay)
            values[near] += ballooning * size * (np.cos(angle) + harmonic * np.cos(2 * angle + 1))
        return values + rng.uniform(0.7, 1.3) * self.pickup


def _bursts(rng: Generator, times: Floats, pulse: Pulse) -> Floats:
    """The size of the broadband noise from ELMs, crashes and the disruption."""
    sizes = log_uniform(rng, 2, 20) * rng.uniform(0.5, 1.3, len(pulse.elms))
    total = spikes(times, pulse.elms, sizes, 1e-4, rng.uniform(1e-4, 3e-4))
    total += spikes(
        times, pulse.crashes, np.full(len(pulse.crashes), rng.uniform(0, 4)), 5e-5, 6e-5
    )
    if quench := pulse.disruption:
        length = quench.end - quench.thermal_quench
        total += spikes(
            times, np.array([quench.thermal_quench]), rng.uniform(30, 120, 1), 2e-4, length / 4
        )
    return total


def _pickup(rng: Generator, machine: Machine, times: Floats) -> tuple[Floats, list[str]]:
    """Lines from power supplies and digitisers, which hold their frequency."""
    total, kinds, rate = np.zeros(len(times), dtype=np.float32), [], machine.mirnov_rate

    def line(frequency: float) -> Floats:
        return np.sin((2 * np.pi * (frequency * times % 1) + rng.uniform(0, 7)).astype("f4"))

    if happens(rng, 0.45):
        frequency = min(log_uniform(rng, 1000, 30_000), 0.3 * rate) * (1 + 1e-4 * rng.normal())
        hum = line(frequency)
        for multiple in (0.5, 2, 3):
            if multiple * frequency < rate / 2 and happens(rng, 0.5):
                hum += rng.uniform(0.1, 0.5) * line(multiple * frequency)
        if happens(rng, 0.7):
            start, end = part_of(rng, machine.record, 0.15, 0.6)
            fade = rng.uniform(0.02, 0.3) * (end - start)
            envelope = rise(times, start, fade) - rise(times, end - fade, fade)
            hum *= envelope * np.exp(0.2 * wander(rng, times, (end - start) / 4))
            kinds.append("fading pickup")
        else:
            kinds.append("steady pickup")
        total += log_uniform(rng, 1.5, 20) * hum
    if happens(rng, 0.2):
        total += log_uniform(rng, 1, 8) * line(rate * rng.uniform(0.475, 0.499))
        kinds.append("line near Nyquist")
    return total, kinds


def radial_field(rng: Generator, machine: Machine, pulses: list[Pulse]) -> np.ndarray:
    """The complex n = 1 field outside the wall, which screens it while it rotates."""
    times = machine.times(machine.slow_rate)
    total = np.zeros(len(times), dtype=complex)
    for pulse in pulses:
        remaining = presence(times, pulse, 0.002) ** 0.25
        for mode in pulse.modes:
            if mode.n == 1 and mode.m > 1:
                screened = mode.field / np.hypot(1, mode.frequency / 120)
                size = np.interp(times, mode.times, screened, left=0, right=0) * remaining
                total += size * np.exp(1j * (mode.phase(times) + rng.uniform(0, 7)))
    return total

"""From the plasma to a file's signals: gains, digitisers and their faults."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from benchmarks.independent_shots import emission, magnetics, slow_signals
from benchmarks.independent_shots.machine import Machine
from benchmarks.independent_shots.plasma import Pulse
from benchmarks.independent_shots.shapes import (
    Span,
    happens,
    log_uniform,
    part_of,
    rise,
    wander,
    white_noise,
    within,
)
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Channel, Signal

CHORD_RADII = [0.03, -0.7, -0.5, -0.2, 0.18, 0.48, 0.6, 0.8]  # of the minor radius
MINOR_RADIUS = 0.4  # m


@dataclass
class Recording:
    machine: Machine
    signals: dict[str, Signal] = field(default_factory=dict)
    roles: dict[str, list[Channel]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    gaps: dict[str, Span] = field(default_factory=dict)  # by role: its main channel has no samples

    def add(self, role: str, channel: Channel, values: Floats, rate: float) -> None:
        self.signals[channel.signal] = Signal(values.astype(float), self.machine.record[0], rate)
        self.roles.setdefault(role, []).append(channel)

    def fails(self, rng: Generator, probability: float, fault: str) -> bool:
        if failed := happens(rng, probability):
            self.faults.append(fault)
        return failed


def record(rng: Generator, machine: Machine, pulses: list[Pulse], *, arrays: bool) -> Recording:
    recording = Recording(machine)
    # Each diagnostic has its own random numbers, so that more channels change no other signal.
    recorders = (_record_sxr, _record_mirnov, _record_radial_field)
    for recorder, own in zip(recorders, rng.spawn(len(recorders)), strict=True):
        recorder(own, recording, pulses, arrays)
    if "dalpha" in machine.roles:
        light = _digitise(rng, recording, "dalpha", emission.d_alpha(rng, machine, pulses), 0.05)
        recording.add(
            "dalpha", Channel("dalpha"), light * log_uniform(rng, 0.1, 1e19), machine.dalpha_rate
        )
    if "ip" in machine.roles:
        _record_current(rng, recording, pulses)
    for role, measure, unit in (
        ("density", slow_signals.density, rng.choice([3, 3e19])),
        ("rotation", slow_signals.rotation, 1),
        ("rmp", slow_signals.coil_current, rng.uniform(1, 6)),
    ):
        if role in machine.roles:
            recording.add(
                role, Channel(role), unit * measure(rng, machine, pulses), machine.slow_rate
            )
    return recording


def _digitise(
    rng: Generator, recording: Recording, role: str, values: Floats, step: float
) -> Floats:
    """The faults of any fast channel. `step` is the coarsest that still shows its events."""
    if recording.fails(rng, 0.15, f"{role} quantised"):
        values = np.round(values / step) * step
    if recording.fails(rng, 0.12, f"{role} spikes"):
        count = rng.integers(2, 12)
        values[rng.integers(len(values), size=count)] += (
            rng.choice([-1, 1], count) * 3 * values.std()
        )
    if role != "sxr" and recording.fails(rng, 0.1, f"{role} saturated"):
        limit = max(0.6 * np.quantile(np.abs(values), 0.995), 4 if role == "mirnov" else 2)
        values = values.clip(-limit, limit)
    if recording.fails(rng, 0.04, f"{role} gap"):
        start, end = recording.gaps[role] = part_of(rng, recording.machine.record, 0.01, 0.05)
        times = np.linspace(*recording.machine.record, len(values), endpoint=False)
        values[within(times, start, end)] = np.nan
    return values


def _record_sxr(rng: Generator, recording: Recording, pulses: list[Pulse], arrays: bool) -> None:
    machine, (light, faults) = recording.machine, rng.spawn(2)
    radii = CHORD_RADII if arrays else CHORD_RADII[:1]
    chords = emission.soft_x_rays(light, machine, pulses, radii)
    times, (start, end) = machine.times(machine.sxr_rate), machine.record
    if recording.fails(faults, 0.15, "sxr baseline sinks"):
        chords[0] -= faults.uniform(0.5, 1.6) * rise(times, pulses[0].span[0], 0.8 * (end - start))
    if recording.fails(faults, 0.15, "sxr mains hum"):
        chords[0] += faults.uniform(0.003, 0.015) * np.sin(
            2 * np.pi * faults.choice([50, 300]) * times
        )
    chords[0] = _digitise(faults, recording, "sxr", chords[0], faults.uniform(0.008, 0.02))
    gain, offset = log_uniform(faults, 0.01, 1000), faults.normal(0, 0.03)
    for i, (radius, values) in enumerate(zip(radii, chords, strict=True)):
        channel = Channel(f"sxr{i + 1}", z=radius * MINOR_RADIUS) if arrays else Channel("sxr")
        recording.add(
            "sxr", channel, gain * faults.uniform(0.8, 1.2) * (values + offset), machine.sxr_rate
        )


def _record_mirnov(rng: Generator, recording: Recording, pulses: list[Pulse], arrays: bool) -> None:
    machine = recording.machine
    wall, probes = magnetics.WallField(rng, machine, pulses), magnetics.probe_positions(rng)
    recording.faults += wall.pickup_kinds
    gain = log_uniform(rng, 1e-3, 10)
    main = wall.at(rng, probes[0]) + rng.normal(0, 1)
    main = gain * _digitise(rng, recording, "mirnov", main, rng.uniform(1, 2.5))
    if not arrays:
        recording.add("mirnov", Channel("mirnov"), main, machine.mirnov_rate)
        return
    signals = [
        main,
        *(gain * log_uniform(rng, 0.33, 3) * wall.at(rng, each) for each in probes[1:]),
    ]
    broken = rng.integers(1, len(probes))
    fault = rng.choice(["dead", "duplicated", "reversed", "sound"], p=[0.3, 0.25, 0.3, 0.15])
    if fault == "dead":
        signals[broken] = gain * rng.choice([0, 0.5]) * white_noise(rng, len(main))
    elif fault == "duplicated":
        signals[broken] = signals[broken - 1]
    elif fault == "reversed":
        signals[broken] = -signals[broken]
    if fault != "sound":
        recording.faults.append(f"{probes[broken].signal} {fault}")
    for probe, values in zip(probes, signals, strict=True):
        recording.add("mirnov", probe, values, machine.mirnov_rate)


def _record_radial_field(
    rng: Generator, recording: Recording, pulses: list[Pulse], arrays: bool
) -> None:
    """A machine's own n = 1 amplitude if it has one, and with the arrays its saddle loops."""
    machine = recording.machine
    times, gain = machine.times(machine.slow_rate), log_uniform(rng, 1e-4, 10)
    radial, noise = magnetics.radial_field(rng, machine, pulses), log_uniform(rng, 0.01, 0.06)
    plasma = sum(emission.presence(times, pulse, 0.004) for pulse in pulses)

    def stray() -> Floats:
        """The equilibrium field that compensation leaves, the integrator's drift, and noise."""
        drift = 0.04 * wander(rng, times, (times[-1] - times[0]) / 2)
        return rng.normal(0, 0.06) * plasma + drift + noise * white_noise(rng, len(times))

    amplitude = np.abs(radial + stray() + 1j * stray())
    if "locked_mode" in machine.roles:
        recording.add("locked_mode", Channel("locked_mode"), gain * amplitude, machine.slow_rate)
    if arrays:
        count = rng.choice([4, 6, 8])
        for i, phi in enumerate(np.arange(count) * 360 / count + rng.uniform(0, 20, count)):
            values = (radial * np.exp(-1j * np.radians(phi))).real * rng.uniform(
                0.85, 1.15
            ) + stray()
            loop = Channel(f"saddle{i + 1}", round(phi, 1), 0.0)
            recording.add("locked_mode", loop, gain * values, machine.slow_rate)


def _record_current(rng: Generator, recording: Recording, pulses: list[Pulse]) -> None:
    machine = recording.machine
    times, values = machine.times(machine.slow_rate), slow_signals.current(rng, machine, pulses)
    if recording.fails(rng, 0.2, "ip drifts"):
        values += rng.uniform(-0.5, 0.5) * np.clip(
            (times - pulses[0].span[0]) / np.ptp(times), 0, 1
        )
    if recording.fails(rng, 0.06, "ip drops out"):
        values[within(times, *part_of(rng, pulses[0].flat_top, 0.01, 0.06))] = rng.choice(
            [0, np.nan]
        )
    values *= log_uniform(rng, 100, 2000) * rng.choice([1e-3, 1, 1e3])
    if recording.fails(rng, 0.06, "ip ends in a sentinel"):
        values[-rng.integers(1, 20) :] = rng.choice([-9.999e9, 1e30, np.nan])
    recording.add("ip", Channel("ip"), values, machine.slow_rate)

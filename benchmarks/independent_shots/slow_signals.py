"""The current, the density, the edge rotation and the perturbation coils."""

import numpy as np
from numpy.random import Generator

from benchmarks.independent_shots.emission import presence
from benchmarks.independent_shots.machine import Machine
from benchmarks.independent_shots.plasma import Pulse
from benchmarks.independent_shots.shapes import log_uniform, rise, spikes, wander, white_noise
from fluxmark.science.arrays import Floats

RAMP_SHAPE = 0.6  # the current leads the temperature on the way up


def current(rng: Generator, machine: Machine, pulses: list[Pulse]) -> Floats:
    times = machine.times(machine.slow_rate)
    total = np.zeros(len(times))
    for pulse in pulses:
        (start, end), top = pulse.span, pulse.flat_top
        level = np.clip((times - start) / (top[0] - start), 0, 1) ** RAMP_SHAPE
        if quench := pulse.disruption:
            delay = quench.current_quench - quench.thermal_quench
            level *= 1 + rng.uniform(0.03, 0.12) * rise(times, quench.thermal_quench, delay)
            left = np.clip((end - times) / (end - quench.current_quench), 0, 1)
            level *= left ** rng.uniform(1, 2)
        else:
            level *= np.clip((end - times) / (end - top[1]), 0, 1) ** RAMP_SHAPE
        total += pulse.sign * level * (1 + 0.015 * wander(rng, times, 5 * machine.confinement_time))
    return total + log_uniform(rng, 0.001, 0.01) * white_noise(rng, len(times))


def density(rng: Generator, machine: Machine, pulses: list[Pulse]) -> Floats:
    times, tau = machine.times(machine.slow_rate), machine.confinement_time
    total = np.zeros(len(times))
    for pulse in pulses:
        level = 1 + 0.05 * wander(rng, times, 6 * tau)
        fuel = np.full(len(pulse.pellets), rng.uniform(0.1, 0.3))
        level += spikes(times, pulse.pellets, fuel, 0.0015, 2 * tau)
        level -= spikes(times, pulse.elms, np.full(len(pulse.elms), 0.015), 5e-4, 0.3 * tau)
        if pulse.h_mode:
            level += 0.3 * (
                rise(times, pulse.h_mode[0], 3 * tau) - rise(times, pulse.h_mode[1], 2 * tau)
            )
        for start, end in pulse.locks:
            level *= 1 - 0.2 * (rise(times, start, 2 * tau) - rise(times, end, 2 * tau))
        total += level * np.sqrt(presence(times, pulse, 0.004))
    return total + 0.008 * white_noise(rng, len(times))


def rotation(rng: Generator, machine: Machine, pulses: list[Pulse]) -> Floats:
    """In km/s. A lock drags it towards the direction of the current, through zero or not."""
    times, tau = machine.times(machine.slow_rate), machine.confinement_time
    free, dragged = -rng.uniform(6, 30), rng.uniform(0, 15)
    speed = free * (1 + 0.1 * wander(rng, times, 4 * tau))
    for pulse in pulses:
        for mode in pulse.modes:
            if mode.kind == "tearing":
                speed *= 1 - 0.25 * np.interp(times, mode.times, mode.field.clip(0, 1), 0, 0)
        if pulse.heating_lost:
            speed *= 1 - 0.5 * rise(times, pulse.heating_lost, 2 * tau) * (times < pulse.span[1])
        for start, end in pulse.locks:
            held = rise(times, start - tau / 2, tau) - rise(times, end - tau / 2, tau)
            speed += held * (dragged - speed)
    inside = sum(presence(times, pulse, 0.002) for pulse in pulses) ** 0.3
    return speed * inside + 0.7 * wander(rng, times, 0.004)


def coil_current(rng: Generator, machine: Machine, pulses: list[Pulse]) -> Floats:
    times = machine.times(machine.slow_rate)
    total = 0.004 * white_noise(rng, len(times))
    for start, end in (pulse.coil_on for pulse in pulses if pulse.coil_on):
        total = total + rise(times, start, 0.3 * (end - start)) - rise(times, end, 0.005)
    return total

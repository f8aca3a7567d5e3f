"""The light from the plasma: soft X-ray chords and Dα."""

import numpy as np
from numpy.random import Generator

from benchmarks.independent_shots.machine import Machine
from benchmarks.independent_shots.plasma import Pulse
from benchmarks.independent_shots.shapes import (
    log_uniform,
    rise,
    spikes,
    wander,
    white_noise,
    within,
)
from fluxmark.science.arrays import Floats

INVERSION_RADIUS = 0.35  # of the minor radius
SLOW_STEP = 2e-4


def presence(times: Floats, pulse: Pulse, quench: float) -> Floats:
    """1 on the flat top and 0 without plasma. A disruption ends it within `quench` seconds."""
    (start, end), top = pulse.span, pulse.flat_top
    falling = (top[1] - quench / 2, quench) if pulse.disruption else (top[1], end - top[1])
    return rise(times, start, top[0] - start) * (1 - rise(times, *falling))


def soft_x_rays(
    rng: Generator, machine: Machine, pulses: list[Pulse], radii: list[float]
) -> list[Floats]:
    """One signal for each chord, given the share of the minor radius at which it passes."""
    times = machine.times(machine.sxr_rate)
    level, teeth, edge_loss, shaking = np.zeros((4, len(times)))
    drop = rng.uniform(0.07, 0.3)
    for pulse in pulses:
        level += _brightness(rng, machine, pulse, times)
        for crashes in pulse.sawteeth:
            teeth += drop * _sawtooth(rng, times, crashes)
        if len(pulse.elms) > 1:
            sizes = rng.uniform(0.6, 1.2, len(pulse.elms))
            recovery = 0.4 * np.median(np.diff(pulse.elms))
            edge_loss += spikes(times, pulse.elms + 2e-4, sizes, rng.uniform(3e-4, 8e-4), recovery)
        for mode in pulse.modes:
            near = within(times, mode.times[0], mode.times[-1])
            # The diode's amplifier does not pass what its digitiser cannot sample.
            passed = 1 / (1 + (mode.frequency / (0.4 * machine.sxr_rate)) ** 4)
            depth = np.interp(times[near], mode.times, mode.core_modulation * mode.field * passed)
            shaking[near] += depth * np.sin(mode.phase(times[near]))
    # Without Dα, nothing would tell an ELM that reaches the core from a crash.
    core_loss = rng.uniform(0, 0.07 if "dalpha" in machine.roles else 0.015)
    noise = drop * log_uniform(rng, 0.01, 0.07)
    chords = []
    for radius in radii:
        inversion = np.cos(np.pi / 2 * min(abs(radius) / INVERSION_RADIUS, 2.6))
        relative = (
            teeth * inversion * (1 if inversion > 0 else 0.6)
            - edge_loss * (core_loss + 0.3 * radius**2)
            + shaking * np.copysign(np.exp(-((radius / 0.5) ** 2)), radius)
        )
        clean = level * np.exp(-((radius / 0.55) ** 2)) * (1 + relative)
        chords.append(
            clean + noise * np.sqrt(0.1 + np.abs(clean)) * white_noise(rng, len(times)) / 2
        )
    return chords


def _brightness(rng: Generator, machine: Machine, pulse: Pulse, times: Floats) -> Floats:
    tau, slow = machine.confinement_time, np.arange(*machine.record, SLOW_STEP)
    level = np.exp(0.06 * wander(rng, slow, 5 * tau))
    if pulse.h_mode:
        start, end = pulse.h_mode
        level *= 1 + rng.uniform(0.1, 0.5) * (rise(slow, start, 2 * tau) - rise(slow, end, 2 * tau))
    for mode in pulse.modes:
        if mode.kind == "tearing":
            level *= 1 - rng.uniform(0.02, 0.1) * np.interp(slow, mode.times, mode.field, left=0)
    for start, end in pulse.locks:
        cooled = rise(slow, start, rng.uniform(0.5, 2) * tau) * (1 - rise(slow, end, 2 * tau))
        level *= 1 - rng.uniform(0.25, 0.85) * cooled
    if pulse.heating_lost:
        level *= 1 - rng.uniform(0.4, 0.75) * rise(slow, pulse.heating_lost, 2.5 * tau)
    depth = rng.uniform(0.08, 0.25)
    for start, end in pulse.notches:
        level *= 1 - depth * spikes(
            slow, np.array([(start + end) / 2]), np.ones(1), end - start, tau
        )
    cooling = rng.uniform(0.1, 0.35) * np.ones(len(pulse.pellets))
    level *= np.exp(-spikes(slow, pulse.pellets, cooling, rng.uniform(0.001, 0.0025), tau))
    return np.interp(times, slow, level) * presence(times, pulse, rng.uniform(1e-4, 7e-4)) ** 2


def _sawtooth(rng: Generator, times: Floats, crashes: Floats) -> Floats:
    """Falls by about 1 at each crash, and recovers until the next."""
    gaps = np.diff(crashes, append=2 * crashes[-1] - crashes[-2])
    fall = rng.uniform(3e-5, 1.2e-4) * (1 + 10 * np.median(gaps))
    bend, sizes = rng.uniform(0.1, 2.5), rng.uniform(0.75, 1.15, len(crashes))
    teeth = np.zeros(len(times))
    for crash, gap, size in zip(crashes, gaps, sizes, strict=True):
        near = within(times, crash - fall / 2, crash + gap)
        recovered = np.expm1(-bend * (times[near] - crash).clip(0) / gap) / np.expm1(-bend)
        teeth[near] -= size * rise(times[near], crash - fall / 2, fall) * (1 - recovered)
    return teeth


def d_alpha(rng: Generator, machine: Machine, pulses: list[Pulse]) -> Floats:
    times, tau = machine.times(machine.dalpha_rate), machine.confinement_time
    light = np.zeros(len(times))
    for pulse in pulses:
        level = np.sqrt(presence(times, pulse, 0.003)) * np.exp(0.1 * wander(rng, times, 3 * tau))
        level *= 1 + rng.uniform(0.01, 0.04) * wander(rng, times, 4e-4)
        if pulse.h_mode:
            start, end = pulse.h_mode
            level *= 1 - rng.uniform(0.3, 0.6) * (
                rise(times, start, 0.001) - rise(times, end, 0.004)
            )
        sizes = log_uniform(rng, 0.7, 6) * rng.uniform(0.5, 1.3, len(pulse.elms))
        light += spikes(times, pulse.elms, sizes, rng.uniform(1e-4, 3e-4), rng.uniform(2e-4, 9e-4))
        # A crash's heat pulse reaches the edge late, as a small and rounded bump.
        bumps = np.full(len(pulse.crashes), rng.uniform(0, 0.1))
        light += level * (1 + spikes(times, pulse.crashes + 0.001, bumps, 0.001, 0.001))
        ablation = np.full(len(pulse.pellets), rng.uniform(0.3, 2))
        light += spikes(times, pulse.pellets, ablation, rng.uniform(0.001, 0.002), 5e-4)
        breakdown = np.array([pulse.span[0] + 0.3 * tau])
        light += spikes(times, breakdown, rng.uniform(0.3, 2, 1), 0.6 * tau, 0.5 * tau)
        if quench := pulse.disruption:
            at, length = np.array([quench.thermal_quench]), quench.end - quench.thermal_quench
            light += spikes(times, at, rng.uniform(3, 10, 1), 4e-4, length / 2)
    return light + log_uniform(rng, 0.005, 0.03) * white_noise(rng, len(times))

"""Small shots with arrays, whose modes are known."""

from functools import cache

import numpy as np

from fluxmark.science.shots.arrays.simulation import (
    PROBE_ANGLES,
    Wave,
    burst,
    record_probes,
    with_arrays,
)
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.simulation.campaign import simulate_shot

RATE = 100e3
TIMES = np.arange(0, 0.12, 1 / RATE)


def shot_of(**arrays):
    signals = {channel.signal: signal for its in arrays.values() for channel, signal in its}
    roles = {role: tuple(channel for channel, _ in its) for role, its in arrays.items()}
    return Shot("arrays", signals, roles, simulated=True)


def mode(m, n, frequency, size=1.0, during=(0.02, 0.1)):
    return burst(np.random.default_rng([m, n]), m, n, during, frequency, size)


def swept(m, n, times, frequencies, size=1.0):
    """A mode whose frequency runs straight from each of these to the next."""
    during = TIMES[(times[0] <= TIMES) & (times[-1] > TIMES)]
    turns = np.cumsum(np.interp(during, times, frequencies)) / RATE
    return Wave(m, n, during, np.full(len(during), size), turns)


def pickup(frequency, size=0.3):
    return Wave(0, 0, TIMES, np.full(len(TIMES), size), frequency * TIMES)


def probes(*waves, angles=PROBE_ANGLES, fault=None, seed=0, noise=0.05):
    return record_probes(np.random.default_rng(seed), waves, TIMES, noise, angles, fault)


@cache
def two_mode_shot():
    """A 2/1 mode that locks at 0.25 s and spins up again, a 3/2 mode, and sawteeth."""
    return with_arrays(simulate_shot(0, 2), np.random.default_rng([0, 2, 1]))

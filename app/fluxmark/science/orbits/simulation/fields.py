"""Random fields of each family, from nearly integrable to widely chaotic."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.simulation import maps
from fluxmark.science.orbits.simulation.maps import Field

DISC, DISC_WALLS = (0.0, 1.0), (-1.0, 1.5)
STRONGEST_MODE = 0.8  # of the strength at which a mode's Euler step has no solution


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def resonant_field(iota: Floats, modes: list[tuple[float, int, int, float]]) -> Field:
    """A torus with ι's three coefficients in ψ, and modes (ε, m, n, phase in turns)."""
    return Field(maps.FIELD_LINE, np.concatenate([iota, *modes]), "disc", DISC, DISC_WALLS)


def field_line(rng: Generator) -> Field:
    """Tokamak-like or stellarator-like shear, reversed in a quarter of the fields."""
    shear = log_uniform(rng, 0.03, 0.7) * rng.choice([-1, 1])
    centre = rng.uniform(0.05, 1.05)
    turning = rng.uniform(0.3, 0.7) if rng.random() < 0.25 else rng.uniform(1.2, 6)
    slope = 3 * shear if turning < 1 else shear
    iota = np.array([centre, slope, -slope / (2 * turning)])
    profile = np.polyval(iota[::-1], np.linspace(0.1, 1, 50))
    low, high = profile.min(), profile.max()
    resonances = [
        (m, n)
        for m in range(1, 25)
        for n in range(math.ceil(m * low), math.floor(m * high) + 1)
        if math.gcd(m, n) == 1
    ][: rng.integers(3, 9)] or [(1, round(centre))]
    width = log_uniform(rng, 0.04, 0.45)  # of an island, in ψ
    modes = []
    for place in rng.permutation(len(resonances))[: rng.integers(2, 5)]:
        m, n = resonances[place]
        strength = (high - low) * (width * rng.uniform(0.4, 1)) ** 2 / 4
        limit = STRONGEST_MODE * maps.SUBSTEPS / (math.tau * m)
        modes.append((min(strength, limit), m, n, rng.random()))
    return resonant_field(iota, modes)


def standard(rng: Generator) -> Field:
    kick = rng.uniform(0.15, 1.3) if rng.random() < 0.8 else rng.uniform(1.3, 5)
    harmonic = rng.uniform(0, 0.6) * (rng.random() < 0.4)
    parameters = np.array([kick / (1 + harmonic), harmonic, rng.integers(2, 5), rng.random()])
    low = rng.uniform(-0.6, 0.2)
    high = low + rng.uniform(0.5, 1.1)
    room = 0.2 + 0.4 * kick**2
    return Field(maps.STANDARD, parameters, "annulus", (low, high), (low - room, high + room))


def nontwist(rng: Generator) -> Field:
    parameters = np.array([math.tau * rng.uniform(0.02, 0.5), rng.uniform(0.2, 0.95), 0, 0])
    return Field(maps.NONTWIST, parameters, "annulus", (-0.9, 0.9), (-1.8, 1.8))


def kicked_twist(rng: Generator) -> Field:
    if rng.random() < 0.4:  # Hénon's quadratic map
        parameters = np.array([rng.uniform(0.08, 0.46), 0, -1, 0, 0])
        return Field(maps.KICKED_TWIST, parameters, "plane", (0, 0.75), (-1.3, 1.3))
    twist = log_uniform(rng, 0.05, 0.6) * rng.choice([-1, 1])
    kicks = rng.normal(size=3) * log_uniform(rng, 0.03, 0.4)
    parameters = np.array([rng.uniform(0.05, 0.95), twist, *kicks])
    return Field(maps.KICKED_TWIST, parameters, "plane", (0, 1), (-1.5, 1.5))


def divertor(rng: Generator) -> Field:
    substeps, second_centre = rng.integers(1, 5), rng.uniform(1.35, 1.75)
    forcing = log_uniform(rng, 0.003, 0.3)
    parameters = np.array([rng.uniform(0.4, 1.0), substeps, second_centre, forcing, rng.random()])
    floor = -1.3 if rng.random() < 0.3 else -3.5  # with or without plates below the X-point
    return Field(maps.DIVERTOR, parameters, "plane", (-second_centre - 0.3, 0.6), (floor, 1.5))


def tokamap(rng: Generator) -> Field:
    """ι falls from the axis; it stays below 1 there, so that the axis stays at ψ = 0."""
    centre, edge = rng.uniform(0.65, 0.85), rng.uniform(0.1, 0.3)
    fall = centre - edge
    parameters = np.array([rng.uniform(2.5, 6), centre, -1.5 * fall, 0.5 * fall])
    return Field(maps.TOKAMAP, parameters, "disc", DISC, DISC_WALLS)


def reversed_tokamap(rng: Generator) -> Field:
    centre, peak, place = rng.uniform(0.28, 0.4), rng.uniform(0.52, 0.72), rng.uniform(0.42, 0.55)
    bend = (peak - centre) / place**2
    parameters = np.array([rng.uniform(1.5, 6), centre, 2 * bend * place, -bend])
    return Field(maps.TOKAMAP, parameters, "disc", DISC, DISC_WALLS)


def harper(rng: Generator) -> Field:
    parameters = np.array([rng.uniform(0.3, 1.2), rng.uniform(0.15, 0.4), rng.random(), 0])
    return Field(maps.HARPER, parameters, "annulus", (-0.3, 0.3), (-0.8, 0.8))


def fermi(rng: Generator) -> Field:
    parameters = np.array([rng.uniform(0.5, 1.7), rng.uniform(1.5, 4), 0, 0])
    return Field(maps.FERMI, parameters, "annulus", (1.2, 3.0), (0.5, 3.6))


Family = Callable[[Generator], Field]

# The field-line Hamiltonian is the most like a real machine, so it is drawn most often.
TRAINING_FAMILIES: tuple[Family, ...] = (
    *(field_line,) * 3,
    *(standard,) * 2,
    nontwist,
    kicked_twist,
    divertor,
)
# For the benchmark alone: never train or tune on these.
HELD_OUT_FAMILIES: tuple[Family, ...] = (tokamap, reversed_tokamap, harper, fermi)

"""Random fields, each in a section of its own, and the plots that a user would trace in them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks.chains import maps
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import Orbit, Plot
from fluxmark.science.orbits.simulation import sections
from fluxmark.science.orbits.simulation.fields import log_uniform

AXIS = 3.0
LINES = 40
HOLE, WALL = 0.3, 1.25  # radii


@dataclass(frozen=True)
class Field:
    family: int
    parameters: np.ndarray
    section: Callable
    span: tuple[float, float] | None = None  # of the action in an annulus; None in a disc
    start_angle: float = 0.0

    def radius(self, action: Any) -> Any:
        if self.span is None:
            return np.sqrt(np.abs(action))
        return HOLE + (1 - HOLE) * (action - self.span[0]) / (self.span[1] - self.span[0])

    def actions(self, count: int) -> Floats:
        """Evenly spaced in radius."""
        shares = (np.arange(count) + 1) / count
        return shares**2 if self.span is None else self.span[0] + shares * np.ptp(self.span)

    def points(self, states: Floats) -> Floats:
        z = self.section(self.radius(states[..., 1]) * np.exp(1j * math.tau * states[..., 0]))
        return np.stack([AXIS + z.real, z.imag], axis=-1)

    def trace(self, angle: float, action: float, length: int) -> Floats:
        return maps.trace(self.family, self.parameters, angle, action, length)

    def plot(self, length: int, noise: float = 0.0, actions: Floats | None = None) -> Plot:
        rng, orbits = np.random.default_rng(0), []
        for action in self.actions(LINES) if actions is None else actions:
            states = self.trace(self.start_angle, action, length)
            radii = self.radius(states[:, 1])
            inside = np.logical_and.accumulate((radii > 0) & (radii < WALL))
            points = self.points(states[inside]) + noise * rng.normal(size=(inside.sum(), 2))
            orbits.append(Orbit(str(len(orbits)), points, lost=not inside.all()))
        return Plot("simulated", tuple(orbits), simulated=True)


def _drawn(rng: Generator, kinds: Sequence[sections.SectionKind]) -> sections.Section:
    """A section with the area of the unit disc, near enough."""
    section = kinds[rng.integers(len(kinds))](rng)
    edge = section(np.exp(1j * np.linspace(0, math.tau, 200)))
    scale = math.sqrt(abs((edge[:-1].conj() * edge[1:]).imag.sum()) / math.tau)
    return lambda z: section(z) / scale


def resonant_modes(
    rng: Generator, iota: Callable[[Floats], Floats], most_m: int
) -> list[tuple[int, int, float, float]]:
    """Up to three (m, n, action, shear) at which the profile `iota` is resonant."""
    flux = np.linspace(0.08, 0.85, 400)
    profile = iota(flux)
    found = [
        (m, n, flux[i], abs(profile[i + 1] - profile[i]) / (flux[1] - flux[0]))
        for m in range(1, most_m + 1)
        for n in range(math.ceil(m * profile.min()), math.floor(m * profile.max()) + 1)
        if math.gcd(m, n) == 1
        for i in np.flatnonzero(np.diff(profile > n / m))[:1]
    ][:6]
    return [found[i] for i in rng.permutation(len(found))[: rng.integers(1, 4)]]


def field_line(rng: Generator) -> Field:
    """Tokamak-like or stellarator-like shear, reversed in a quarter of the fields."""
    modes = []
    while not modes:
        shear = log_uniform(rng, 0.05, 0.7) * rng.choice([-1, 1])
        turning = rng.uniform(0.3, 0.6) if rng.random() < 0.25 else rng.uniform(1.2, 6)
        slope = 2 * shear if turning < 1 else shear
        iota = np.polynomial.Polynomial([rng.uniform(0.2, 1.2), slope, -slope / (2 * turning)])
        for m, n, flux, local in resonant_modes(rng, iota, 12):
            width = 2 * math.sqrt(flux) * log_uniform(rng, 0.01, 0.12)
            double = 2 if m < 4 and rng.random() < 0.15 else 1
            modes += [local * width**2 / 16 / flux, double * m, double * n, rng.random()]
    section = _drawn(rng, sections.TRAINING_SECTIONS)
    return Field(maps.FIELD_LINE, np.array([*iota.coef, *modes]), section, None, rng.random())


def standard(rng: Generator) -> Field:
    harmonic = rng.uniform(0, 0.6) * (rng.random() < 0.5)
    parameters = [
        rng.uniform(0.1, 0.7) / (1 + harmonic),
        harmonic,
        rng.integers(2, 5),
        rng.random(),
    ]
    low = rng.uniform(-0.4, 0.25)
    section, span = _drawn(rng, sections.TRAINING_SECTIONS), (low, low + rng.uniform(0.55, 0.9))
    return Field(maps.STANDARD, np.array(parameters), section, span, rng.random())


def nontwist(rng: Generator) -> Field:
    parameters = np.array([math.tau * rng.uniform(0.02, 0.15), rng.uniform(0.3, 0.8), 0, 0])
    section = _drawn(rng, sections.TRAINING_SECTIONS)
    return Field(maps.NONTWIST, parameters, section, (-0.8, 0.8), rng.random())


DESIGN = (field_line, field_line, field_line, field_line, standard, nontwist)


# The families below were written once the method was settled.


def _localised(rng: Generator, family: int, profile: list[float], most_m: int) -> Field | None:
    """Islands from 0.4 to 4 line spacings wide."""
    iota = np.vectorize(lambda flux: maps.transform(family, np.array(profile), flux))
    modes = []
    for m, n, flux, shear in resonant_modes(rng, iota, most_m):
        width = 2 * math.sqrt(flux) * log_uniform(rng, 0.4, 4) / LINES
        modes += [shear * width**2 / 16 / flux, m, n, rng.random(), flux, rng.uniform(0.25, 0.6)]
    section = _drawn(rng, sections.HELD_OUT_SECTIONS)
    return Field(family, np.array(profile + modes), section, None, rng.random()) if modes else None


def peaked(rng: Generator) -> Field:
    profile = [rng.uniform(0.75, 1.4), rng.uniform(0.25, 0.5), rng.uniform(1, 3)]
    return _localised(rng, maps.PEAKED, profile, 5) or peaked(rng)


def hollow(rng: Generator) -> Field:
    profile = [rng.uniform(1.2, 2.4), rng.uniform(2, 6), rng.uniform(0.2, 0.4)]
    return _localised(rng, maps.HOLLOW, profile, 7) or hollow(rng)


def flat(rng: Generator) -> Field:
    profile = [rng.uniform(0.15, 0.9), rng.uniform(0.03, 0.1), rng.uniform(0.1, 0.8)]
    return _localised(rng, maps.FLAT, profile, 13) or flat(rng)


def tokamap(rng: Generator) -> Field:
    parameters = np.array([rng.uniform(1, 3), rng.uniform(0.6, 0.9), 0, 0])
    section = _drawn(rng, sections.HELD_OUT_SECTIONS)
    return Field(maps.TOKAMAP, parameters, section, None, rng.random())


def harper(rng: Generator) -> Field:
    parameters = np.array([rng.uniform(0.1, 0.4), rng.uniform(0.1, 0.25), rng.uniform(0.3, 0.7), 0])
    section = _drawn(rng, sections.HELD_OUT_SECTIONS)
    return Field(maps.HARPER, parameters, section, (-0.2, 0.2), rng.random())


JUDGE = (peaked, hollow, flat, peaked, tokamap, harper)

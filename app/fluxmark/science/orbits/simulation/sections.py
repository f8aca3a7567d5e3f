"""Cross-sections: smooth one-to-one distortions of the unit disc that keep the axis in place."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fluxmark.science.orbits.simulation.fields import log_uniform

Places = NDArray[np.complex128]  # x + iy
Section = Callable[[Places], Places]
SectionKind = Callable[[Generator], Section]


def _shifted(z: Places, shift: float) -> Places:
    """Shafranov's shift: the outer surfaces are centred further in."""
    return z - shift * np.abs(z) ** 2 / (1 + np.abs(z) ** 2 / 2)


def circle(rng: Generator) -> Section:
    shift, elongation = rng.uniform(0, 0.08) * (rng.random() < 0.7), rng.uniform(1, 1.08)
    return lambda z: _shifted(z, shift).real + 1j * elongation * z.imag


def ellipse(rng: Generator) -> Section:
    shift, elongation = rng.uniform(0, 0.4), log_uniform(rng, 1, 6)
    return lambda z: _shifted(z, shift).real + 1j * elongation * z.imag


def dee(rng: Generator) -> Section:
    """Miller's shape, with either sign of triangularity."""
    shift, elongation = rng.uniform(0, 0.25), rng.uniform(1.2, 2.6)
    triangularity = rng.uniform(-0.5, 0.65)

    def place(z: Places) -> Places:
        x = np.abs(z) * np.cos(np.angle(z) + triangularity * np.tanh(z.imag))
        return x + (_shifted(z, shift) - z) + 1j * elongation * z.imag

    return place


def bean(rng: Generator) -> Section:
    """Bent by up to five half-widths; past about one, the outer surfaces are not star-shaped."""
    bend, elongation = rng.uniform(0.4, 5), rng.uniform(1.5, 6)
    shift, taper = rng.uniform(-0.3, 0.3), rng.uniform(0, 1)
    skew, quartic = rng.normal(0, 0.12, 2)

    def place(z: Places) -> Places:
        y = z.imag
        midline = bend * y**2 * (1 + skew * np.tanh(y) + quartic * np.tanh(y) ** 2)
        return _shifted(z, shift).real / (1 + taper * y**2) - midline + 1j * elongation * y

    return place


def rippled(rng: Generator) -> Section:
    orders = np.arange(1, 8)
    ripples = (
        rng.normal(0, 0.14, len(orders)) / orders * np.exp(1j * math.tau * rng.random(len(orders)))
    )
    outer = ellipse(rng) if rng.random() < 0.6 else bean(rng)

    def place(z: Places) -> Places:
        within = z / np.sqrt(0.5 + np.abs(z) ** 2)
        return outer(z * np.exp(np.polyval([*ripples[::-1], 0], within)))

    return place


def crescent(rng: Generator) -> Section:
    """A tall ellipse wrapped round a circle, its tips up to 80° from the midplane."""
    wrap, thickness = rng.uniform(0.6, 1.4), rng.uniform(0.15, 0.35)
    return lambda z: np.exp(thickness * z.real + 1j * wrap * np.tanh(z.imag) / math.tanh(1)) - 1


def triangle(rng: Generator) -> Section:
    corners, elongation = rng.uniform(0.15, 0.3), rng.uniform(0.5, 1.5)

    def place(z: Places) -> Places:
        cornered = z + corners * z.conj() ** 2 / np.sqrt(0.5 + np.abs(z) ** 2 / 2)
        return cornered.real + 1j * elongation * cornered.imag

    return place


def teardrop(rng: Generator) -> Section:
    taper, lean, elongation = rng.uniform(0.4, 0.9), rng.uniform(0, 1), rng.uniform(1, 3)
    return lambda z: z.real * np.exp(taper * z.imag) + lean * z.imag**3 + 1j * elongation * z.imag


TRAINING_SECTIONS: tuple[SectionKind, ...] = (circle, circle, ellipse, dee, bean, bean, rippled)
# For the benchmark alone: never train or tune on these.
HELD_OUT_SECTIONS: tuple[SectionKind, ...] = (crescent, triangle, teardrop)

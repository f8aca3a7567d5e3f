"""What real tracers and their users do to exact punctures."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from fluxmark.science.orbits.simulation.fields import log_uniform
from fluxmark.science.orbits.simulation.sections import Places

# Takes one line's punctures about an axis at 0, in a plot that reaches to about 1.
Flaw = Callable[[Places], Places]

LOUDEST = 0.04  # of a surface's radius


def scatter(rng: Generator, faintest: float, innermost: float = LOUDEST) -> Flaw:
    """Noise of one of three kinds, whose level is drawn once for the plot.

    On the smallest surfaces it may reach the share `innermost` of their radius.
    """
    level = log_uniform(rng, faintest, LOUDEST)
    even = rng.random() < 0.6  # the same on every surface, so that the inner ones suffer most
    kind = rng.choice([_gaussian, _uniform, _missed_plane], p=[0.45, 0.1, 0.45])  # type: ignore[arg-type]

    def flaw(z: Places) -> Places:
        # The geometric mean stays near the narrow direction of an elongated surface.
        radius = math.exp(np.log(np.abs(z) + 1e-12).mean())
        size = min(level / 4, innermost * radius) if even else level * radius
        return z + size * kind(z, rng)

    return flaw


def _gaussian(z: Places, rng: Generator) -> Places:
    return rng.normal(size=2 * len(z)).view(complex)


def _uniform(z: Places, rng: Generator) -> Places:
    return math.sqrt(3) * rng.uniform(-1, 1, 2 * len(z)).view(complex)


def _missed_plane(z: Places, rng: Generator) -> Places:
    """The tracer stops a little off the plane, so the error points along the field.

    Its size depends on where in a step the plane falls, which is itself nearly periodic.
    """
    within = z / np.abs(z).max()
    tilt, swirl, squeeze = _gaussian(np.zeros(3, complex), rng) * (1, 0.6, 0.6)
    direction = tilt + swirl * within + squeeze * within.conj()
    jitter = log_uniform(rng, 1e-3, 1) * rng.normal(size=len(z))
    place_in_step = np.cumsum(rng.random() + rng.normal(0, 0.2) * within.real + jitter) % 1
    miss = place_in_step * (1 - place_in_step) * (place_in_step - rng.uniform(-0.5, 1.5))
    error = direction * (miss - rng.integers(2) * miss.mean())
    return error / (np.sqrt(np.mean(np.abs(error) ** 2)) + 1e-12)


def rounding(rng: Generator) -> Flaw:
    """From single precision to three decimals."""
    step = log_uniform(rng, 1e-7, 2e-3)
    return lambda z: np.round(z / step) * step


def skipping(rng: Generator) -> Flaw:
    """A puncture or two that the tracer stepped over or wrote twice."""

    def flaw(z: Places) -> Places:
        repeats = np.ones(len(z), int)
        repeats[rng.integers(len(z), size=rng.integers(3))] = rng.choice([0, 0, 2])
        return np.repeat(z, repeats)

    return flaw


def reordering(rng: Generator) -> Flaw:
    """Shuffled, or sorted by a coordinate or by angle."""
    keys = (lambda z: rng.random(len(z)), np.real, np.imag, np.angle)
    key = keys[rng.choice(len(keys), p=[0.5, 0.15, 0.1, 0.25])]
    return lambda z: z[np.argsort(key(z))]

"""A field with one resonance, whose islands are a pendulum's and so are known exactly."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

AXIS, SUBSTEPS = 3.0, 8


@dataclass(frozen=True)
class Pendulum:
    """H = ι ψ + s (ψ − ψ₀)² / 2 + ε cos(mθ − nφ), with ι = n / m, in an ellipse of area 2πψ."""

    m: int = 3
    n: int = 1
    half_width: float = 0.012  # in ψ
    shear: float = 0.3
    flux: float = 0.25
    elongation: float = 1.6

    @property
    def strength(self):
        return self.shear * self.half_width**2 / 4

    @property
    def area(self):
        return 8 * self.half_width

    @property
    def residue(self):
        period = self.m // math.gcd(self.m, self.n)
        return math.sin(math.pi * period * self.m * math.sqrt(self.strength * self.shear)) ** 2

    @property
    def o_points(self):
        return self.points(math.pi * (2 * np.arange(self.m) + 1) / self.m, self.flux)

    @property
    def x_points(self):
        return self.points(math.tau * np.arange(self.m) / self.m, self.flux)

    def points(self, angle, flux):
        radius, stretch = np.sqrt(2 * flux), math.sqrt(self.elongation)
        return np.stack(
            [AXIS + radius * np.cos(angle) / stretch, radius * np.sin(angle) * stretch], -1
        )

    def states(self, points):
        stretch = math.sqrt(self.elongation)
        z = (points[..., 0] - AXIS) * stretch + 1j * points[..., 1] / stretch
        return np.angle(z), np.abs(z) ** 2 / 2

    def trace(self, angle, flux, length=300):
        """(lines, length, 2), from arrays of starts."""
        angle, flux, step, states = angle + 0 * flux, flux.copy(), math.tau / SUBSTEPS, []
        for _ in range(length):
            states.append((angle, flux))
            for phi in (np.arange(SUBSTEPS) + 0.5) * step:
                angle = angle + step / 2 * (self.n / self.m + self.shear * (flux - self.flux))
                flux = flux + step * self.strength * self.m * np.sin(self.m * angle - self.n * phi)
                angle = angle + step / 2 * (self.n / self.m + self.shear * (flux - self.flux))
        return self.points(*np.transpose(states, (1, 2, 0)))

    @cache  # noqa: B019
    def lines(self, through="O", count=24):
        """Evenly spaced in radius, on a ray through an O-point or an X-point."""
        radii = (np.arange(count) + 0.75) / count
        return self.trace(math.pi / self.m * (through == "O"), radii**2 / 2)

"""The return map in a band, fitted to every pair of successive punctures in it.

The map is smooth where its orbits are not, so surfaces, islands and chaos all inform it alike.
Each step (Δθ, Δx) is a Fourier series in θ times a polynomial in x, taken at the step's midpoint.
That form has an inverse of the same form, and a tracer's noise does not bias it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyvander

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.chains.fourier import factorised, gram_matrix, solved, waves

STIFFNESS = 1e-9
OUTLIER = 6.0  # times the typical residual


class Steps(NamedTuple):
    """Those of one line are consecutive."""

    turns: Floats  # at the midpoint
    across: Floats
    changes: Floats  # (steps, 2): Δθ and Δx


@dataclass(frozen=True)
class LocalMap:
    weights: Floats
    residuals: Floats
    basis: Floats  # (harmonic and kind, step)
    powers: Floats  # (step, power)
    factor: Floats
    coefficients: Floats  # (harmonic, cos or sin, power of x, Δθ or Δx)
    rival: Floats  # the same with one power fewer, to show what the polynomial leaves open

    @property
    def highest(self) -> int:
        return len(self.coefficients) - 1

    def kick(self, harmonic: int, across: float) -> tuple[float, float]:
        """The amplitude of one harmonic of Δx, and its standard error."""
        at = across ** np.arange(self.powers.shape[1])
        amplitudes = self.coefficients[harmonic, :, :, 1] @ at
        size = math.hypot(*amplitudes)
        wanted = np.zeros(self.coefficients.shape[:3])
        wanted[harmonic] = np.outer(amplitudes / (size or 1.0), at)
        influence = solved(self.factor, wanted.ravel()).reshape(*wanted.shape, 1)
        pulls = self.weights * _predicted(self.basis, self.powers, influence)[:, 0]
        # Noise in a puncture enters two steps with opposite signs, and mostly cancels.
        errors = pulls * self.residuals[:, 1]
        variance = errors @ errors
        variance = max(variance + 2 * errors[1:] @ errors[:-1], 0.02 * variance)
        rival = self.rival[harmonic, :, :, 1] @ at
        return size, math.sqrt(variance + np.sum((rival - amplitudes) ** 2))


def fit_map(steps: Steps, highest: int, degree: int) -> LocalMap:
    table = waves(steps.turns, 2 * highest).reshape(-1, len(steps.turns))
    all_powers = polyvander(steps.across, 2 * degree)
    basis, powers = table[: 2 * highest + 2], all_powers[:, : degree + 1]
    shape = highest + 1, 2, degree + 1
    orders = np.arange(highest + 1).repeat(2 * (degree + 1))
    exponents = np.tile(np.arange(degree + 1), 2 * (highest + 1))
    weights = 1 / (1 + steps.across**4)
    targets = (powers[:, :, None] * steps.changes[:, None, :]).reshape(len(powers), -1)
    ridge = STIFFNESS * len(weights) * (1e-3 + orders**2) * 3.0**exponents
    for _ in range(2):
        moments = (table @ (all_powers * weights[:, None])).reshape(-1, 2, 2 * degree + 1)
        sides = (basis @ (targets * weights[:, None])).reshape(-1, 2)
        factor = factorised(gram_matrix(moments, highest + 1, degree + 1), ridge)
        coefficients = np.ascontiguousarray(solved(factor, sides)).reshape(*shape, 2)
        residuals = steps.changes - _predicted(basis, powers, coefficients)
        used, trust = weights, _trust(residuals)
        if trust.min() > 0.05:
            break
        weights = weights * trust
    lower = exponents < degree
    rival = np.zeros_like(coefficients)
    rival_factor = factorised(gram_matrix(moments, highest + 1, degree), ridge[lower])
    rival[:, :, :-1] = solved(rival_factor, sides[lower]).reshape(highest + 1, 2, degree, 2)
    return LocalMap(used, residuals, basis, powers, factor, coefficients, rival)


def _predicted(basis: Floats, powers: Floats, coefficients: Floats) -> Floats:
    terms = (basis.T @ coefficients.reshape(len(basis), -1)).reshape(*powers.shape, -1)
    return np.einsum("slc,sl->sc", terms, powers)


def _trust(residuals: Floats) -> Floats:
    """Weights that set aside skipped punctures, and lines that do not follow the map."""
    squares = residuals**2
    medians = np.partition(squares, len(squares) // 2, axis=0)[len(squares) // 2]
    squares = squares @ (0.5 / (medians + 1e-30))
    return 1 / (1 + (squares / OUTLIER**2) ** 2)

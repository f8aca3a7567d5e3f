"""Area-preserving maps, advanced for many lines at once so that the loops use vector instructions.

A state is (angle in turns, action) on a cylinder, or (x, y) about an axis at the origin.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.kernels import vector_kernel

FIELD_LINE, STANDARD, NONTWIST, KICKED_TWIST, DIVERTOR, TOKAMAP, HARPER, FERMI = range(8)
SUBSTEPS = 4  # per transit, of the field-line Hamiltonian
BOUND = 50.0  # far outside every wall; lost lines are held here so that they stay finite
SHADOW = 1e-9  # the distance of the twin line that stands in for the tangent vector
RENORMALISE_EVERY = 10
_SINE_SERIES = tuple(
    (-1) ** k * math.tau ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(9)
)

Layout = Literal["disc", "annulus", "plane"]


@dataclass(frozen=True)
class Field:
    """One map. Lines start with their second coordinate in `span`, and are lost beyond `walls`."""

    family: int
    parameters: Floats
    layout: Layout
    span: tuple[float, float]
    walls: tuple[float, float]

    def trace(self, starts: Floats, errors: Floats) -> Floats:
        """States of shape (steps, 2, lines) from starts of shape (2, lines).

        `errors` holds the tracer's relative error in the second coordinate at each step.
        """
        return self._run(np.array(starts, order="C"), errors, 0)[0]

    def trace_with_growth(self, starts: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """Also the log of the tangent vector's growth, every RENORMALISE_EVERY steps."""
        lines = np.ascontiguousarray(np.hstack([starts, starts + SHADOW / math.sqrt(2)]))
        states, growth = self._run(lines, errors, starts.shape[1])
        return states, np.log(growth).cumsum(axis=0)

    def _run(self, lines: Floats, errors: Floats, twins: int) -> tuple[Floats, Floats]:
        return _trace(self.family, self.parameters, lines, errors, twins, self.layout != "plane")

    def difference(self, states: Floats, others: Floats) -> Floats:
        """Of states with the two coordinates on their last axis but one."""
        difference = states - others
        if self.layout != "plane":
            difference[..., 0, :] -= difference[..., 0, :].round()
        return difference

    def polar(self, line: Floats) -> tuple[Floats, Floats]:
        """The angle in turns and a radius that is about 1 at the edge, of (steps, 2) states."""
        first, second = line.T
        high = self.span[1]
        if self.layout == "plane":
            return np.arctan2(second, first) / math.tau, np.sqrt(first**2 + second**2) / high
        if self.layout == "disc":
            return first, np.sqrt(np.abs(second) / high)
        return first, (second - self.walls[0]) / (high - self.walls[0])


@vector_kernel
def _trace(
    family: int, parameters: Floats, lines: Floats, errors: Floats, twins: int, cylinder: bool
) -> tuple[Floats, Floats]:
    """The last `twins` lines shadow the first, and are not recorded."""
    first, second = lines[0], lines[1]
    recorded = len(first) - twins
    states = np.empty((len(errors), 2, recorded))
    growth = np.empty((len(errors) // RENORMALISE_EVERY, twins))
    for step in range(len(errors)):
        for i in range(recorded):
            states[step, 0, i], states[step, 1, i] = first[i], second[i]
        if family == FIELD_LINE:
            _field_line(parameters, first, second)
        elif family in (KICKED_TWIST, DIVERTOR):
            _plane_map(family, parameters, first, second)
        else:
            _cylinder_map(family, parameters, first, second)
        for i in range(len(first)):
            first[i] = first[i] - np.floor(first[i]) if cylinder else _held(first[i])
            second[i] = _held(second[i] * (1 + errors[step]))
        if (step + 1) % RENORMALISE_EVERY == 0:
            for i in range(twins):
                across, up = first[twins + i] - first[i], second[twins + i] - second[i]
                across -= np.floor(across + 0.5)
                factor = math.sqrt(across**2 + up**2) / SHADOW + SHADOW
                growth[step // RENORMALISE_EVERY, i] = factor
                first[twins + i], second[twins + i] = (
                    first[i] + across / factor,
                    second[i] + up / factor,
                )
    return states, growth


@vector_kernel
def _held(value: float) -> float:
    return min(max(value, -BOUND), BOUND)


@vector_kernel
def _sine(turns: float) -> float:
    """sin(2π turns) to 1e-13. The library's sine would keep the loops from vectorising."""
    x = turns - np.floor(turns + 0.5)
    x = min(max(x, -0.5 - x), 0.5 - x)
    total = 0.0
    for term in range(len(_SINE_SERIES) - 1, -1, -1):
        total = total * x * x + _SINE_SERIES[term]
    return total * x


@vector_kernel
def _field_line(parameters: Floats, angle: Floats, flux: Floats) -> None:
    """H = ∫ι dψ + Σ ε ψ cos 2π(mθ − nφ + χ), by symplectic Euler steps.

    The parameters are ι's three coefficients in ψ, then (ε, m, n, χ) for each mode.
    """
    iota, shear, curvature = parameters[0], parameters[1], parameters[2]
    for substep in range(SUBSTEPS):
        for i in range(len(angle)):
            angle[i] += (iota + flux[i] * (shear + flux[i] * curvature)) / SUBSTEPS
        for mode in range(3, len(parameters), 4):
            strength, poloidal = parameters[mode] / SUBSTEPS, parameters[mode + 1]
            shift = parameters[mode + 3] - parameters[mode + 2] * (substep + 1) / SUBSTEPS
            for i in range(len(angle)):
                phase = poloidal * angle[i] + shift
                flux[i] /= 1 - math.tau * strength * poloidal * _sine(phase)
                angle[i] += strength * _sine(phase + 0.25)


@vector_kernel
def _cylinder_map(family: int, parameters: Floats, angle: Floats, action: Floats) -> None:
    kick, a, b, c = parameters[0] / math.tau, parameters[1], parameters[2], parameters[3]
    if family == STANDARD:  # with a harmonic of order b, strength a and phase c
        for i in range(len(angle)):
            action[i] += kick * (_sine(angle[i]) + a * _sine(b * angle[i] + c))
            angle[i] += action[i]
    elif family == NONTWIST:
        for i in range(len(angle)):
            action[i] -= kick * _sine(angle[i])
            angle[i] += a * (1 - action[i] ** 2)
    elif family == TOKAMAP:  # with ι = a + bψ + cψ²
        for i in range(len(angle)):
            root = action[i] - 1 - kick * _sine(angle[i])
            flux = action[i] = (root + math.sqrt(root**2 + 4 * abs(action[i]))) / 2
            wobble = kick / math.tau * _sine(angle[i] + 0.25) / (1 + flux) ** 2
            angle[i] += a + flux * (b + flux * c) - wobble
    elif family == HARPER:  # with a rotation b added
        for i in range(len(angle)):
            action[i] += kick * _sine(angle[i])
            angle[i] += b + a * _sine(action[i])
    else:  # Fermi's bouncing ball
        for i in range(len(angle)):
            action[i] += kick * _sine(angle[i])
            angle[i] += a / (abs(action[i]) + SHADOW)


@vector_kernel
def _plane_map(family: int, parameters: Floats, x: Floats, y: Floats) -> None:
    a, b, c, d, e = parameters[0], parameters[1], parameters[2], parameters[3], parameters[4]
    if family == KICKED_TWIST:  # a polynomial kick and a turn by a + b r²; Hénon's if b = d = e = 0
        for i in range(len(x)):
            kicked = y[i] + x[i] ** 2 * (c + x[i] * (d + x[i] * e))
            turn = a + b * (x[i] ** 2 + kicked**2)
            cosine, sine = _sine(turn + 0.25), _sine(turn)
            x[i], y[i] = x[i] * cosine - kicked * sine, x[i] * sine + kicked * cosine
    else:  # b steps of size a in a double well, with an X-point at y = -1 and a centre at y = -c
        for substep in range(int(b)):
            step = a * (1 + d * _sine(substep / b + e))
            for i in range(len(x)):
                y[i] = _held(y[i] + a * x[i])
                x[i] -= step * y[i] * (y[i] + 1) * (y[i] + c) / c

"""One step of each area-preserving map, on an angle in turns that is not wrapped, and an action."""

import math

import numpy as np
from numba import njit

from fluxmark.science.arrays import Floats

State = tuple[float, float]

FIELD_LINE, STANDARD, NONTWIST, TOKAMAP, HARPER, PEAKED, HOLLOW, FLAT = range(8)
SUBSTEPS, KICKS = 4, 3
NUDGE = 1e-6
compiled = njit(cache=True, error_model="numpy")


@compiled
def step(family: int, parameters: Floats, angle: float, action: float) -> State:
    if family == FIELD_LINE:
        return _field_line(parameters, angle, action)
    if family >= PEAKED:
        return _localised(family, parameters, angle, action)
    kick, a, b, c = parameters[0] / math.tau, parameters[1], parameters[2], parameters[3]
    if family == STANDARD:  # with a harmonic of order b, strength a and phase c
        action += kick * (math.sin(math.tau * angle) + a * math.sin(math.tau * (b * angle + c)))
        return angle + action, action
    if family == TOKAMAP:  # Balescu's, with ι = a on the axis
        root = action - 1 - kick * math.sin(math.tau * angle)
        flux = (root + math.sqrt(root**2 + 4 * abs(action))) / 2
        iota = a * (2 - flux) * (2 - 2 * flux + flux**2) / 4
        return angle + iota - kick / math.tau * math.cos(math.tau * angle) / (1 + flux) ** 2, flux
    if family == HARPER:  # with a rotation b added
        action += kick * math.sin(math.tau * angle)
        return angle + b + a * math.sin(math.tau * action), action
    action -= kick * math.sin(math.tau * angle)
    return angle + a * (1 - action**2), action


@compiled
def _field_line(parameters: Floats, angle: float, flux: float) -> State:
    """H = ∫ι dψ + Σ ε ψ cos 2π(mθ − nφ + χ), with ι a parabola in ψ, by symplectic Euler steps."""
    for substep in range(SUBSTEPS):
        angle += (parameters[0] + flux * (parameters[1] + flux * parameters[2])) / SUBSTEPS
        for mode in range(3, len(parameters), 4):
            strength, m, n = parameters[mode], parameters[mode + 1], parameters[mode + 2]
            phase = math.tau * (m * angle + parameters[mode + 3] - n * (substep + 1) / SUBSTEPS)
            flux /= 1 - math.tau * strength / SUBSTEPS * m * math.sin(phase)
            angle += strength / SUBSTEPS * math.cos(phase)
    return angle, flux


@compiled
def transform(family: int, parameters: Floats, flux: float) -> float:
    """ι of a peaked current, of a hollow one, or of a stellarator with little shear."""
    a, b, c = parameters[0], parameters[1], parameters[2]
    if family == PEAKED:
        return 1 / (a * (1 + (abs(flux) / b) ** c) ** (1 / c))
    if family == HOLLOW:
        return 1 / (a + b * (flux - c) ** 2 / (flux + c))
    return a + b * flux * (c + flux)


@compiled
def _localised(family: int, parameters: Floats, angle: float, flux: float) -> State:
    """Modes ε ψ exp(−(ψ − ψ₀)² / w²) cos 2π(mθ − nφ + χ), each by its generating function."""
    for substep in range(KICKS):
        angle += transform(family, parameters, flux) / KICKS / 2
        for mode in range(3, len(parameters), 6):
            strength, m, n = parameters[mode] / KICKS, parameters[mode + 1], parameters[mode + 2]
            phase = math.tau * (m * angle + parameters[mode + 3] - n * (substep + 0.5) / KICKS)
            push, before = math.tau * m * strength * math.sin(phase), flux
            for _ in range(4):  # Newton's method
                away = (flux - parameters[mode + 4]) / parameters[mode + 5]
                envelope = math.exp(-(away**2))
                slope = envelope * (1 - 2 * flux * away / parameters[mode + 5])
                flux -= (flux - before - push * flux * envelope) / (1 - push * slope)
            angle += strength * slope * math.cos(phase)
        angle += transform(family, parameters, flux) / KICKS / 2
    return angle, flux


@compiled
def trace(family: int, parameters: Floats, angle: float, action: float, length: int) -> Floats:
    states = np.empty((length, 2))
    for i in range(length):
        states[i, 0], states[i, 1] = angle, action
        angle, action = step(family, parameters, angle, action)
    return states


@compiled
def _advance(family: int, parameters: Floats, angle: float, action: float, period: int) -> State:
    for _ in range(period):
        angle, action = step(family, parameters, angle, action)
    return angle, action


@compiled
def tangent(
    family: int, parameters: Floats, angle: float, action: float, period: int
) -> tuple[float, ...]:
    """The four entries of the tangent map, row by row."""
    right = _advance(family, parameters, angle + NUDGE, action, period)
    left = _advance(family, parameters, angle - NUDGE, action, period)
    up = _advance(family, parameters, angle, action + NUDGE, period)
    down = _advance(family, parameters, angle, action - NUDGE, period)
    a, b, c, d = right[0] - left[0], up[0] - down[0], right[1] - left[1], up[1] - down[1]
    return a / 2 / NUDGE, b / 2 / NUDGE, c / 2 / NUDGE, d / 2 / NUDGE


@compiled
def solve(
    family: int,
    parameters: Floats,
    angle: float,
    action: float,
    period: int,
    to_angle: float,
    to_action: float,
    pull: float,
) -> State:
    """A state whose image is the given one plus `pull` times itself, or NaN."""
    for _ in range(16):
        image = _advance(family, parameters, angle, action, period)
        miss, miss_action = to_angle + pull * angle - image[0], to_action + pull * action - image[1]
        a, b, c, d = tangent(family, parameters, angle, action, period)
        a, d = a - pull, d - pull
        determinant = a * d - b * c
        if not abs(determinant) > 1e-8:
            break
        turn, rise = (
            (d * miss - b * miss_action) / determinant,
            (a * miss_action - c * miss) / determinant,
        )
        damping = max(1.0, abs(turn) * period / 0.1, abs(rise) / 0.03)
        angle, action = angle + turn / damping, action + rise / damping
        if abs(turn) + abs(rise) < 1e-7:
            return angle, action
    return math.nan, math.nan


@compiled
def branch(
    family: int,
    parameters: Floats,
    angle: float,
    action: float,
    length: float,
    slope: float,
    rate: float,
    turns: int,
    period: int,
) -> Floats:
    """Of an X-point, until it has gone `length` in angle. It is a stable one if `rate` < 0."""
    seeds, points = math.ceil(abs(rate) / 0.02), np.empty((20_000, 2))
    points[0, 0], points[0, 1] = angle, action
    for i in range(1, len(points)):
        if i <= seeds:
            away = 2e-3 * length * math.exp(abs(rate) * i / seeds)
            state = angle + away, action + away * slope
        elif rate > 0:
            last_angle, last_action = points[i - seeds, 0] - turns, points[i - seeds, 1]
            state = _advance(family, parameters, last_angle, last_action, period)
        else:
            target = points[i - seeds, 0] + turns, points[i - seeds, 1]
            state = solve(
                family, parameters, points[i - 1, 0], points[i - 1, 1], period, *target, 0.0
            )
        points[i, 0], points[i, 1] = state
        if not (state[0] - angle) / length < 1:
            return points[: i + 1]
    return points

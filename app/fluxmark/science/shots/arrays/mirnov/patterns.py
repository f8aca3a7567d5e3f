"""Each track's phase on every probe, and one fit for all the tracks that share a pattern."""

from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.arrays.mirnov.numbers import (
    LARGEST_ERROR,
    Geometry,
    PhaseFit,
    fit_phases,
)
from fluxmark.science.shots.arrays.mirnov.probes import ProbeArray
from fluxmark.science.shots.arrays.mirnov.tracks import Track

OVERLAP = 1.5  # neighbouring windows share their noise, which widens an error's square by this
SAME_PHASE = 0.25  # radians, beyond the errors, within which two patterns are one
MOST_LEADERS = 30  # with which a pattern is compared, the clearest first
WIRING_ODDS = 50  # the most that one mode can say of a probe's sign


class Pattern(NamedTuple):
    phases: Floats  # radians
    errors: Floats  # infinite on a probe that cannot be used


def pattern_of(track: Track, placed: Bools) -> Pattern:
    phasors = track.peaks.phasors.astype(complex)
    # Each probe is measured against all the others, or its own noise would agree with it.
    own = phasors * track.shape.conj()
    products = phasors * (own.sum(axis=1, keepdims=True) - own).conj()
    sums = products.sum(axis=0)
    phases = np.angle(sums)
    across = (products * np.exp(-1j * phases)).imag
    scatter = OVERLAP * (across**2).sum(axis=0) / np.maximum(np.abs(sums) ** 2, 1e-30)
    noise = OVERLAP / (2 * np.maximum((track.peaks.clarities - 1).sum(axis=0), 1e-9))
    errors = np.sqrt(np.maximum(scatter * len(phasors) / (len(phasors) - 1), noise))
    # A probe of pure noise has some phase too, and by chance an error near half a radian.
    errors = np.where(errors < 0.35, errors, 2 * errors)
    return Pattern(np.angle(track.shape), np.where(placed, errors, np.inf))


def fit_patterns(
    array: ProbeArray, patterns: list[Pattern]
) -> list[tuple[Pattern, PhaseFit | None]]:
    """Each pattern with its fit, and turned to match it. A burst borrows a clearer one's fit."""
    geometry = Geometry(array.phi, array.theta)
    turned, leader_of = list(patterns), list(range(len(patterns)))
    leaders: list[int] = []
    for at in np.argsort([-np.sum(1 / (each.errors + 0.05)) for each in patterns]).tolist():
        for leader in leaders[:MOST_LEADERS]:
            if (matched := _matched(patterns[at], patterns[leader])) is not None:
                turned[at], leader_of[at] = matched, leader
                break
        else:
            leaders.append(at)
    fits = {leader: fit_phases(geometry, *patterns[leader]) for leader in leaders}

    complete = {
        (fit.m, fit.n): _wiring(array, patterns[leader], fit)
        for leader, fit in reversed(fits.items())
        if fit and _is_complete(array, fit)
    }
    if complete:
        wiring = np.prod(list(complete.values()), axis=0)
        for leader, fit in fits.items():
            if fit and fit.pickup < 0.9 and not _is_complete(array, fit):
                fits[leader] = fit_phases(geometry, *patterns[leader], wiring)
    return [(pattern, fits[leader]) for pattern, leader in zip(turned, leader_of, strict=True)]


def is_multiple(pattern: Pattern, other: Pattern, multiple: int) -> bool:
    """Whether its phases are that multiple of the other's, however the probes are wired."""
    shared = (pattern.errors < LARGEST_ERROR) & (other.errors < LARGEST_ERROR)
    if shared.sum() < 4:
        return False
    differences = np.exp(1j * (pattern.phases - multiple * other.phases))[shared]
    doubled = differences**2
    misses = np.abs(np.angle(doubled * doubled.sum().conj())) / 2
    errors = np.hypot(pattern.errors, multiple * other.errors)[shared]
    return bool(
        np.sum(misses > SAME_PHASE * (1 + abs(multiple) / 4) + 2 * errors) <= 0.12 * len(misses)
    )


def _matched(pattern: Pattern, leader: Pattern) -> Pattern | None:
    shared = (pattern.errors < LARGEST_ERROR) & (leader.errors < LARGEST_ERROR)
    if shared.sum() < max(2, 0.85 * np.sum(leader.errors < LARGEST_ERROR)):
        return None
    differences = np.exp(1j * (pattern.phases - leader.phases))[shared]
    turn = np.angle(differences.sum())
    allowed = SAME_PHASE + 3 * np.hypot(pattern.errors, leader.errors)[shared]
    if np.any(np.abs(np.angle(differences * np.exp(-1j * turn))) > allowed):
        return None
    return Pattern(np.angle(np.exp(1j * (pattern.phases - turn))), pattern.errors)


def _is_complete(array: ProbeArray, fit: PhaseFit) -> bool:
    """It has every number that this array can measure."""
    has_n, has_m = fit.n is not None, fit.m is not None
    return (has_n or has_m) and (has_n or not array.measures_n) and (has_m or not array.measures_m)


def _wiring(array: ProbeArray, pattern: Pattern, fit: PhaseFit) -> Floats:
    """For each probe, how much likelier its phase is if it is wired in reverse."""
    agreement = np.cos(pattern.phases - fit.expected(array.phi, array.theta))
    return np.where(pattern.errors < LARGEST_ERROR / 2, WIRING_ODDS**-agreement, 1.0)

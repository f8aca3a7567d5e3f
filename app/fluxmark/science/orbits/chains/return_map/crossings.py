"""Where a fitted map's twist meets a resonance, and the islands that it has there."""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.chains.candidates import Resonance
from fluxmark.science.orbits.chains.return_map.local_map import LocalMap
from fluxmark.science.orbits.chains.return_map.separatrix import (
    Islands,
    find_islands,
    find_orbits,
)

STARTS_PER_ISLAND = 4
CLEAR = 2.0  # standard errors
NOISIEST = 3.0  # times the error of the strongest harmonic


class Crossing(NamedTuple):
    across: float
    shear: float  # Δθ per unit of x
    harmonic: int  # the strongest resonant one
    kick: float  # its amplitude in Δx
    error: float

    def width(self, kick: float) -> float:
        """In x, of a pendulum with this kick."""
        return 4 * math.sqrt(kick / (math.tau * self.harmonic * abs(self.shear)))


def find_crossings(local: LocalMap, resonance: Resonance) -> list[Crossing]:
    """One, or two in reversed shear."""
    twist = local.coefficients[0, 0, :, 0].copy()
    twist[0] -= resonance.turns / resonance.period
    roots = polynomial.polyroots(twist)
    harmonics = np.arange(resonance.period, local.highest + 1, resonance.period)
    exponents, crossings = np.arange(len(twist)), []
    for across in roots[(roots.imag == 0) & (np.abs(roots) < 1)].real.tolist():
        powers = across**exponents
        kicks = local.coefficients[harmonics, :, :, 1] @ powers
        harmonic = int(harmonics[((kicks**2).sum(axis=1) / harmonics**2).argmax()])
        shear = float((twist * exponents)[1:] @ powers[:-1])
        crossings.append(Crossing(across, shear, harmonic, *local.kick(harmonic, across)))
    return crossings


def nearest(crossings: list[Crossing], across: float) -> Crossing:
    return min(crossings, key=lambda crossing: abs(crossing.across - across))


def islands_at(
    local: LocalMap,
    resonance: Resonance,
    crossing: Crossing,
    crossings: list[Crossing],
    centres: list[Floats],
) -> tuple[Islands, float] | None:
    """With the relative error of their residue, if the rival map has the same periodic orbits.

    `centres` are those of the lines that were seen inside.
    """
    model, rival = (
        _quietened(each, resonance, crossing) for each in (local.coefficients, local.rival)
    )
    count = STARTS_PER_ISLAND * crossing.harmonic // resonance.period
    for tries in (count, 3 * count):
        turns = (np.arange(tries) + 0.3) / tries / resonance.period
        starts = [*centres, *((turn, crossing.across) for turn in turns)]
        orbits = [
            orbit
            for orbit in find_orbits(model, np.array(starts), resonance)
            if nearest(crossings, orbit.points[:, 1].mean()) is crossing
        ]
        if islands := find_islands(model, orbits, resonance):
            again = find_orbits(rival, np.array([each.points[0] for each in orbits]), resonance)
            if len(again) < len(orbits):
                return None
            ratios = [other.residue / own.residue for other, own in zip(again, orbits, strict=True)]
            return islands, math.dist(ratios, [1] * len(ratios)) / math.sqrt(len(ratios))
    return None


def _quietened(model: Floats, resonance: Resonance, crossing: Crossing) -> Floats:
    """Without the resonant kicks that are lost in the noise, which the residue would magnify."""
    harmonics = np.arange(resonance.period, len(model), resonance.period)
    kicks = model[harmonics, :, :, 1] @ crossing.across ** np.arange(model.shape[2])
    # Noise cancels less in a higher harmonic.
    errors = crossing.error * (harmonics / crossing.harmonic).clip(1, NOISIEST)
    faint = (np.hypot(*kicks.T) < CLEAR * errors) & (harmonics != crossing.harmonic)
    quiet = model.copy()
    quiet[harmonics[faint], :, 0, 1] -= kicks[faint]
    return quiet

"""The resonances that may hold a chain worth fitting, from the profile of the rotation number."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.chains.surfaces import HARMONICS, Nest, Trace

NARROWEST = 0.25  # line spacings; a narrower chain is listed only if a line lies in it
MOST_ISLANDS = 24  # of a chain that no line entered
MOST_IN_CHAOS = 10  # the same, where there is no good surface on one side
LONGEST_PERIOD = 60
CHAOTIC = "separatrix", "stochastic"
RATIONALS = np.array(
    [(n, m) for m in range(1, MOST_ISLANDS + 1) for n in range(m) if math.gcd(n, m) == 1]
).T


class Resonance(NamedTuple):
    turns: int  # in a period; whole turns per puncture are the profile's, and not physical
    period: int


@dataclass
class Candidate:
    resonance: Resonance
    inner: float  # radii
    outer: float
    members: list[Trace] = field(default_factory=list)  # the island lines
    islands: int = 0  # as the neighbouring surfaces suggest
    in_chaos: bool = False


class Profile:
    """The lines from the axis outwards, with a continuous rotation number."""

    def __init__(self, nest: Nest) -> None:
        directions = nest.section.directions
        ordered = (t for t in nest.traces if directions[t.index] or t.line.kind not in CHAOTIC)
        self.traces = sorted(ordered, key=nest.radius.__getitem__)
        self.radii = np.array([nest.radius[trace] for trace in self.traces])
        self.rotations = np.unwrap([trace.rotation for trace in self.traces], period=1)
        self.rotation = dict(zip(self.traces, self.rotations.tolist(), strict=True))


def find_candidates(nest: Nest, profile: Profile) -> list[Candidate]:
    """In each gap between good surfaces: the resonances that hold a line or pass a first test."""
    if not profile.traces:
        return []
    gaps = np.cumsum([trace.spectrum is not None for trace in profile.traces])
    in_gap: dict[int, list[Trace]] = defaultdict(list)
    for trace, gap in zip(profile.traces, gaps.tolist(), strict=True):
        in_gap[gap].append(trace)
    found = {
        (gap, candidate.resonance): candidate
        for gap, traces in in_gap.items()
        for candidate in _entered(nest, profile, traces)
    }
    links, turns, periods, radii = _crossings(profile)
    felt = _islands_felt(nest, profile, gaps[links], turns, periods)
    for i in np.flatnonzero(felt):
        gap, resonance = int(gaps[links[i]]), Resonance(int(turns[i]), int(periods[i]))
        candidate = found.setdefault((gap, resonance), Candidate(resonance, radii[i], radii[i]))
        candidate.inner, candidate.outer = (
            min(candidate.inner, radii[i]),
            max(candidate.outer, radii[i]),
        )
        candidate.islands = int(felt[i])
        candidate.in_chaos = any(trace.line.kind in CHAOTIC for trace in in_gap[gap])
    return list(found.values())


def _entered(nest: Nest, profile: Profile, traces: list[Trace]) -> list[Candidate]:
    members: dict[Resonance, list[Trace]] = {}
    for trace in traces:
        if trace.line.kind == "island":
            rotation = profile.rotation[trace]
            nearest = Fraction(rotation).limit_denominator(LONGEST_PERIOD)
            if count := trace.line.island_count:
                nearest = Fraction(round(rotation * count), count)
            members.setdefault(Resonance(*nearest.as_integer_ratio()), []).append(trace)
    return [
        Candidate(
            resonance,
            min(nest.extent[trace][0] for trace in lines),
            max(nest.extent[trace][1] for trace in lines),
            lines,
        )
        for resonance, lines in members.items()
    ]


def _crossings(profile: Profile) -> tuple[Ints, Ints, Ints, Floats]:
    """Each time that the profile passes a rational: after which line, n, m, and the radius."""
    rotations, radii = profile.rotations, profile.radii
    whole = np.arange(math.floor(rotations.min()), math.floor(rotations.max()) + 1)
    turns = (RATIONALS[0] + whole[:, None] * RATIONALS[1]).ravel()
    periods = np.tile(RATIONALS[1], len(whole))
    offsets = rotations[:, None] - turns / periods
    links, passed = np.nonzero(np.diff(offsets > 0, axis=0))
    before, after = offsets[links, passed], offsets[links + 1, passed]
    where = radii[links] + np.diff(radii)[links] * before / (before - after)
    return links, turns[passed], periods[passed], where


def _islands_felt(nest: Nest, profile: Profile, gaps: Ints, turns: Ints, periods: Ints) -> Ints:
    """The number of islands that the surfaces beside each gap suggest; 0 if they rule a chain out.

    A chain of m islands and half-width δ in ι adds δ² / (8 m d²) of the fundamental to harmonic
    m + 1 of a surface at a distance d in ι.
    """
    last = len(nest.surfaces) - 1
    felt = np.where(periods <= MOST_IN_CHAOS, periods, 0)
    between = (gaps > 0) & (gaps <= last)
    gaps, turns, periods = gaps[between], turns[between], periods[between]
    beside = np.array([gaps - 1, gaps])
    rotations = np.array([profile.rotation[trace] for trace in nest.surfaces])
    detuning = np.abs(rotations[beside] - turns / periods)
    shear = detuning.sum(axis=0) / np.diff(nest.radii[beside], axis=0)[0].clip(1e-9)
    # The section's own shape changes slowly, so the surfaces further off show its part.
    islands = np.arange(1, MOST_ISLANDS + 1)
    harmonics = nest.spectra[:, HARMONICS + 1 + islands]
    below, above = (gaps - 3).clip(0), (gaps + 2).clip(max=last)
    share = (nest.radii[beside] - nest.radii[below]) / (
        nest.radii[above] - nest.radii[below] + 1e-12
    )
    shape = harmonics[below] + share[..., None] * (harmonics[above] - harmonics[below])
    shape[(beside == below) | (beside == above)] = 0
    bends = np.abs(harmonics[beside] - shape) / nest.spectra[beside, HARMONICS + 1, None].real
    widths = (2 * detuning[..., None] * np.sqrt(8 * islands * bends)).min(axis=0)
    widths[islands % periods[:, None] != 0] = 0
    wide = widths.max(axis=1) > 0.6 * NARROWEST * nest.spacing * shear
    felt[between] = np.where(wide, islands[widths.argmax(axis=1)], 0)
    return felt

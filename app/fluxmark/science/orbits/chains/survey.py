"""Everything that this package finds in one plot."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fluxmark.science.orbits.chains.advice import Start, starts_to_trace
from fluxmark.science.orbits.chains.candidates import Candidate, Profile, find_candidates
from fluxmark.science.orbits.chains.chain import Chain
from fluxmark.science.orbits.chains.measuring import measure_chains
from fluxmark.science.orbits.chains.return_map.fitting import Maps
from fluxmark.science.orbits.chains.section import Section
from fluxmark.science.orbits.chains.shares import LastSurface, area_shares, divide, last_surface
from fluxmark.science.orbits.chains.surfaces import Nest, Trace, trace_of

VERSION = 4  # raise it when a change here changes the results, so that stored ones are redone
WINDOW_NOTE = "Chains and areas need every puncture, and this plot holds only those in a window."
DOUBLET_NOTE = "Chains and areas leave out the second core. Give its axis to measure that one."
MOST_LINES = 500
WHOLE_N = 0.1  # m ι is this near to a whole number, or n is left out


@dataclass(frozen=True)
class Survey:
    chains: list[Chain]  # from the axis outwards
    last_surface: LastSurface | None
    area: float | None  # out to the outermost line that was not lost
    shares: dict[str, float] | None  # of that area, by `shares.REGIONS`
    surface_distances: list[float | None]  # of each line, in the plot's units
    next_starts: list[Start]
    note: str  # what was left out
    lowest_angle: float | None  # in a slab, where the range of angles begins


def survey(section: Section) -> Survey:
    frame, stride = section.frame, math.ceil(len(section.lines) / MOST_LINES)
    traces, distances = [], []
    for index, line in enumerate(section.lines):
        trace = None if frame.window else trace_of(section, index)
        distances.append(trace.surface_distance if trace else None)
        if trace and (index % stride == 0 or line.reviewed):
            traces.append(trace)
    nest = Nest(section, traces)
    notes = {
        WINDOW_NOTE: frame.window,
        DOUBLET_NOTE: frame.second_axis,
        f"Chains and areas use one line in {stride}, and those that have a label.": stride > 1,
    }
    chains = _with_overlaps(section, _find_chains(nest))
    last, rings = last_surface(nest), divide(nest, chains)
    return Survey(
        chains=chains,
        last_surface=last,
        area=float(np.ptp(section.enclosed_area(rings.radii))) if rings else None,
        shares=area_shares(nest, rings) if rings else None,
        surface_distances=distances,
        next_starts=starts_to_trace(nest, chains, last, rings),
        note=" ".join(note for note, applies in notes.items() if applies),
        lowest_angle=section.lowest_angle if section.slab else None,
    )


def _find_chains(nest: Nest) -> list[Chain]:
    profile = Profile(nest)
    maps, chains = Maps(nest, profile), list[Chain]()
    # Those with lines inside go first, so that a chain that is found twice keeps its lines.
    for candidate in sorted(find_candidates(nest, profile), key=lambda each: not each.members):
        for chain in measure_chains(nest, maps, candidate):
            trapped = _trapped(nest, chain)
            denied = any(t.line.reviewed and t.line.kind == "quasiperiodic" for t in trapped)
            if (denied and not chain.lines) or any(_same(nest, chain, other) for other in chains):
                continue
            lines = {*chain.lines, *(t.index for t in trapped if t.line.kind == "separatrix")}
            n = _toroidal_number(nest, profile, candidate, chain)
            chains.append(replace(chain, lines=tuple(sorted(lines)), n=n))
    return sorted(chains, key=lambda chain: chain.radius)


def _trapped(nest: Nest, chain: Chain) -> list[Trace]:
    """The lines, of any class, that keep in step with a chain and straddle it."""
    period, radius = chain.period, nest.section.plane_radius(chain.radius)
    return [
        trace
        for trace in nest.point_radii
        if nest.extent[trace][0] <= radius <= nest.extent[trace][1]
        and (
            trace.line.island_count == period
            or abs(math.remainder(trace.rotation * period, 1.0)) * len(trace.places) < 0.5
        )
    ]


def _same(nest: Nest, chain: Chain, other: Chain) -> bool:
    if (chain.period, chain.rotation_number) != (other.period, other.rotation_number):
        return False
    apart = abs(chain.radius - other.radius) / nest.section.scale
    return chain.shear * other.shear >= 0 and apart < nest.spacing


def _toroidal_number(
    nest: Nest, profile: Profile, candidate: Candidate, chain: Chain
) -> int | None:
    """ι is linear in the rotation number, so the nearest lines that have one give the chain's."""
    resonant = candidate.resonance.turns / candidate.resonance.period
    known = [trace for trace in profile.traces if trace.line.iota is not None]
    known.sort(key=lambda trace: abs(nest.section.radius(nest.radius[trace]) - chain.radius))
    if not known or chain.m is None:
        return None
    offsets = np.array([profile.rotation[trace] - resonant for trace in known])
    iotas = np.array([trace.line.iota for trace in known])
    apart = np.flatnonzero(np.abs(offsets - offsets[0]) > 1e-4)[:1]
    slope = ((iotas[apart] - iotas[0]) / (offsets[apart] - offsets[0])).sum()
    n = abs(chain.m * (iotas[0] - slope * offsets[0]))
    return round(n) if abs(n - round(n)) < WHOLE_N else None


def _with_overlaps(section: Section, chains: list[Chain]) -> list[Chain]:
    """Chirikov's parameter: the sum of two half-widths over the distance between the chains.

    A chain that has only bounds takes no part.
    """
    half_widths = {
        i: section.scale * section.half_width(chain.area.value, section.plane_radius(chain.radius))
        for i, chain in enumerate(chains)
        if chain.area.value
    }
    chains = list(chains)
    for inner, outer in pairwise(half_widths):
        if apart := chains[outer].radius - chains[inner].radius:
            overlap = (half_widths[inner] + half_widths[outer]) / apart
            chains[inner] = replace(chains[inner], chirikov_outer=overlap)
            chains[outer] = replace(chains[outer], chirikov_inner=overlap)
    return chains

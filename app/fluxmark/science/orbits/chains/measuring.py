"""From a candidate to its chains, each with the bounds that the fit and the lines allow."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.chains.bounds import Bounded, hard_bounds, within
from fluxmark.science.orbits.chains.candidates import NARROWEST, Candidate, Resonance
from fluxmark.science.orbits.chains.chain import Chain
from fluxmark.science.orbits.chains.loops import Loops, families, loops_of, residue_from_loops
from fluxmark.science.orbits.chains.return_map.band import Band
from fluxmark.science.orbits.chains.return_map.crossings import (
    Crossing,
    find_crossings,
    islands_at,
    nearest,
)
from fluxmark.science.orbits.chains.return_map.fitting import EFFORTS, FittedBand, Maps
from fluxmark.science.orbits.chains.return_map.separatrix import Islands
from fluxmark.science.orbits.chains.section import Places
from fluxmark.science.orbits.chains.surfaces import Nest, typical

LEAST_ERROR = 0.01
COVERAGE = 2.5  # standard errors on each side
WIDTH_ERROR = 1.3  # times that of the area, which averages over the islands
TIGHT, MEANINGLESS = 0.08, 1.5  # spreads: a second fit is not worth its time; the fit is set aside
SURE_COUNT = 0.5  # the largest spread at which the fit, and not the period, may count the islands
LOOSEST_RESIDUE = 0.15
SEEN_REACH = 0.25  # turns from its centre; a loop this long leaves no room for another island
SIGNIFICANT = 4.0  # standard errors of the kick, for a chain that no line entered


class Measured(NamedTuple):
    chains: list[Chain]
    unexplained: list[Loops]
    spread: float  # the largest, of any chain that matters; MEANINGLESS for one that was not found


def measure_chains(nest: Nest, maps: Maps, candidate: Candidate) -> list[Chain]:
    every = (loops_of(nest, trace, candidate.resonance) for trace in candidate.members)
    loops = sorted((each for each in every if each), key=lambda each: each.reach)
    best = Measured([], loops, math.inf)
    for effort in EFFORTS:
        if fitted := maps.round(candidate, effort):
            measured = _measure(nest, fitted, candidate, loops)
            best = min(best, measured, key=lambda each: each.spread)
        if best.spread < TIGHT:
            break
    if any(each.closed or each.trace.line.reviewed for each in best.unexplained):
        return [*best.chains, _from_loops(nest, candidate.resonance, best.unexplained)]
    return best.chains


def _measure(nest: Nest, fitted: FittedBand, candidate: Candidate, loops: list[Loops]) -> Measured:
    (band, local), resonance = fitted, candidate.resonance
    narrowest = NARROWEST * nest.spacing / band.half_width
    crossings = find_crossings(local, resonance)
    centres = {each: np.column_stack(band.locate(each.centres)) for each in loops}
    chains, spreads = [], [0.0]
    for crossing in crossings:
        own = [each for each in loops if nearest(crossings, centres[each][:, 1].mean()) is crossing]
        radius = band.middle + crossing.across * band.half_width
        near = candidate.inner - nest.spacing <= radius <= candidate.outer + nest.spacing
        # In chaos the kick is a poor guide, since the coordinates are poor.
        likely = candidate.in_chaos or crossing.width(crossing.kick + crossing.error) > narrowest
        if not own and not (near and likely):
            continue
        starts = [centres[group[-1]][0] for group in families(own)]
        found = islands_at(local, resonance, crossing, crossings, starts)
        width = found[0].width if found else crossing.width(crossing.kick)
        chain, spread = None, MEANINGLESS
        if found:
            noise = (crossing.width(crossing.error) / width) ** 2
            chain, spread = _from_map(nest, band, resonance, crossing, found, noise, own)
            if chain and (own or (width > narrowest and noise < 1 / SIGNIFICANT)):
                chains.append(chain)
                for each in own:
                    del centres[each]
                loops = list(centres)
        if width > 2 * narrowest:
            spreads.append(spread)
    if any(each.width > 2 * NARROWEST * nest.spacing * nest.section.scale for each in loops):
        spreads.append(MEANINGLESS)
    return Measured(chains, loops, max(spreads))


def _from_map(
    nest: Nest,
    band: Band,
    resonance: Resonance,
    crossing: Crossing,
    found: tuple[Islands, float],
    noise: float,
    loops: list[Loops],
) -> tuple[Chain | None, float]:
    """With its spread. `noise` is the relative error of the kick."""
    (islands, residue_error), section = found, nest.section

    def places(located: Floats) -> Places:
        return band.place(located[..., 0], located[..., 1])

    sides = places(islands.outlines)
    outlines, area, island_widths = section.islands(sides, places(islands.o_points))
    radius = typical(
        nest.radius_at((sides + sides[:, ::-1])[:, :: sides.shape[1] // 24].ravel() / 2)
    )
    areas, widths = hard_bounds(nest, radius, loops)
    excess = area / min(max(area, areas.low), areas.high or math.inf) - 1
    spread = COVERAGE * math.hypot(
        LEAST_ERROR, noise / 2, residue_error / 4, islands.splitting / 2, excess
    )
    # An error in a harmonic changes the number of O-points long before it hides the chain.
    plain = len(islands.o_points) == resonance.period > 1
    limit = MEANINGLESS if plain else SURE_COUNT
    if spread >= limit or islands.residue >= 1:
        return None, MEANINGLESS
    areas = within(area, spread, areas)
    widths = within(max(island_widths), WIDTH_ERROR * spread, widths, areas.value)
    known = slice(None) if areas.value else slice(0)
    return replace(
        _chain(nest, resonance, radius, places(islands.o_points), widths, areas, loops),
        shear=1 if crossing.shear > 0 else -1,
        residue=islands.residue
        if math.hypot(noise, residue_error) < LOOSEST_RESIDUE
        else residue_from_loops(loops),
        x_points=section.points(places(islands.x_points)).tolist(),
        separatrices=outlines[known].tolist(),
        island_widths=tuple(island_widths[known]),
        note="" if areas.value else "The punctures allow only bounds on its size.",
    ), spread


def _from_loops(nest: Nest, resonance: Resonance, loops: list[Loops]) -> Chain:
    groups = families([each for each in loops if each.closed or each.trace.line.reviewed])
    centres = np.concatenate([group[-1].centres for group in groups])
    radius = typical(nest.radius_at(centres))
    areas, widths = hard_bounds(nest, radius, loops)
    # Where each line stays in one island, nothing counts the islands that no line entered.
    count = max(len(centres), *(each.trace.line.m or 0 for each in loops))
    alone = len(groups) == 1 and groups[0][0].reach > SEEN_REACH
    counted = resonance.period > 1 or count > len(centres) or alone
    return replace(
        _chain(nest, resonance, radius, centres, widths, areas, loops),
        m=count if counted else None,
        residue=residue_from_loops(loops),
        note="Only the lines inside it show this chain, so its size is given as bounds, and its "
        "O-points are the centres of their loops."
        + ("" if counted else " Start lines all round the section to count its islands."),
    )


def _chain(
    nest: Nest,
    resonance: Resonance,
    radius: float,
    centres: Places,
    width: Bounded,
    area: Bounded,
    loops: list[Loops],
) -> Chain:
    return Chain(
        m=len(centres),
        period=resonance.period,
        rotation_number=math.remainder(resonance.turns / resonance.period, 1.0),
        radius=nest.section.radius(radius),
        width=width,
        area=area,
        o_points=nest.section.points(centres).tolist(),
        lines=tuple(sorted(each.trace.index for each in loops)),
    )

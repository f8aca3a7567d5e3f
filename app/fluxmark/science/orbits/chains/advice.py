"""What to trace next, to settle the undecided lines and tighten the widest bounds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.chains.chain import Chain
from fluxmark.science.orbits.chains.section import turns_of
from fluxmark.science.orbits.chains.shares import REACH, UNSAMPLED, LastSurface, Rings
from fluxmark.science.orbits.chains.surfaces import Nest
from fluxmark.science.orbits.classifier.verdict import LONG_TRACE, LONGER_BY, SHORTEST_ADVICE

LOOSE = 1.25  # the ratio of the bounds on a chain's area
MOST_CHAINS = 5
LIBRATIONS = 3
ROUND_STARTS = 13  # a prime, so that they fall on every part of the islands
USUAL_LENGTH, LONGEST = 500, 20_000
EDGE_KNOWN = 0.01  # of its radius


@dataclass(frozen=True)
class Start:
    r: float
    z: float
    punctures: int
    reason: str


def starts_to_trace(
    nest: Nest, chains: list[Chain], last: LastSurface | None, rings: Rings | None
) -> list[Start]:
    starts = [
        Start(
            float(line.points[0, 0]),
            float(line.points[0, 1]),
            max(SHORTEST_ADVICE, LONGER_BY * len(line.points)),
            f"Settles the class of line {line.name}.",
        )
        for line in nest.section.lines
        if line.undecided and not line.lost and len(line.points) < LONG_TRACE
    ]
    loose = [chain for chain in chains if _most_area(chain) > LOOSE * chain.area.low]
    loose.sort(key=lambda chain: chain.area.low - _most_area(chain))
    for chain in loose[:MOST_CHAINS]:
        starts += _round_chain(nest, chain)
    if last and last.radius_high is not None:
        inner, outer = map(nest.section.plane_radius, (last.radius, last.radius_high))
        if outer - inner > EDGE_KNOWN * inner:
            reason = "Narrows where the good surfaces end."
            starts.append(_at_radius(nest, (inner + outer) / 2, SHORTEST_ADVICE, reason))
    return starts + list(_in_gaps(nest, rings) if rings else ())


def _most_area(chain: Chain) -> float:
    return chain.area.high or 2 * chain.area.low


def _round_chain(nest: Nest, chain: Chain) -> Iterator[Start]:
    """Across an island: one inside, and on each side one near the separatrix and two beyond."""
    section = nest.section
    centre, radius = (
        section.places(np.array(chain.o_points[:1]))[0],
        section.plane_radius(chain.radius),
    )
    least, most = (section.half_width(a, radius) for a in (chain.area.low, _most_area(chain)))
    libration = chain.period * math.pi / math.sqrt(chain.residue or 1.0)
    punctures = max(LIBRATIONS * libration, 40 * chain.period, USUAL_LENGTH)
    punctures = min(100 * math.ceil(punctures / 100), LONGEST)
    reason = f"Tightens the bounds of the chain at radius {chain.radius:.3g}."
    if chain.m is None:
        turns = np.arange(1, ROUND_STARTS) / ROUND_STARTS + turns_of(centre)
        for r, z in _on_curve(nest, radius, turns):
            yield Start(r, z, punctures, f"Counts the islands at radius {chain.radius:.3g}.")
    beside = np.array([(least + most) / 2, 1.1 * most, 1.6 * most])
    for offset in (least / 2, *beside, *-beside):
        if offset > -abs(centre):
            place = np.array([centre * (1 + offset / abs(centre))])
            r, z = section.points(place)[0].tolist()
            yield Start(r, z, punctures, reason)


def _in_gaps(nest: Nest, rings: Rings) -> Iterator[Start]:
    first, step = 0, REACH * np.ptp(rings.radii)
    for region, same in groupby(rings.regions.tolist()):
        count = len(list(same))
        inner, outer = rings.radii[[first, first + count]]
        first += count
        if region == UNSAMPLED:
            for radius in np.arange(inner + step / 2, outer, step):
                yield _at_radius(nest, radius, USUAL_LENGTH, "No line has been traced near here.")


def _at_radius(nest: Nest, radius: float, punctures: int, reason: str) -> Start:
    """In the direction in which the user started the outermost line."""
    turns = max(nest.traces, key=nest.radius.__getitem__).turns[:1]
    return Start(*_on_curve(nest, radius, turns)[0], punctures, reason)


def _on_curve(nest: Nest, radius: float, turns: Floats) -> list[tuple[float, float]]:
    places = nest.outline_at(radius, turns) * np.exp(1j * math.tau * turns)
    return [(r, z) for r, z in nest.section.points(places).tolist()]

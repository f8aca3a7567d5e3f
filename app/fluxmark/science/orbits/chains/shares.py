"""Where the good surfaces end, and how a plot's area divides between the kinds of line.

Every line and chain fills a range of enclosed area, so the shares do not depend on how many lines
happen to lie in a region.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.chains.candidates import CHAOTIC
from fluxmark.science.orbits.chains.chain import Chain
from fluxmark.science.orbits.chains.fourier import sampled
from fluxmark.science.orbits.chains.section import Points
from fluxmark.science.orbits.chains.surfaces import Nest, Trace

REGIONS = ("surfaces", "islands", "chaos", "unsampled")
SURFACES, ISLANDS, CHAOS, UNSAMPLED = range(4)
REACH = 0.05  # of the plot's radius; a line says nothing of what lies further from it
RINGS = 2000
POINTS_PER_SECTOR = 8
CURVE_POINTS = 256


@dataclass(frozen=True)
class LastSurface:
    """The outermost line that is a good surface. The true last one lies on it or further out."""

    line: int
    radius: float
    radius_high: float | None  # that of the next line outwards; None if there is none
    area: float
    curve: Points


class Rings(NamedTuple):
    """The plot as thin rings, out to its outermost confined line."""

    radii: Floats  # of their edges
    regions: Ints


def last_surface(nest: Nest) -> LastSurface | None:
    good = [trace for trace in nest.traces if _is_surface(trace)]
    if not good:
        return None
    last, section = max(good, key=nest.radius.__getitem__), nest.section
    radius = nest.radius[last]
    if last.spectrum is None:
        turns = np.arange(CURVE_POINTS) / CURVE_POINTS
        curve = nest.outline_at(radius, turns) * np.exp(1j * math.tau * turns)
    else:
        curve = sampled(last.spectrum, CURVE_POINTS)
    beyond = [each for each in nest.radius.values() if each > radius]
    beyond += [each for each in nest.lost_starts if each > radius]
    return LastSurface(
        line=last.index,
        radius=section.radius(radius),
        radius_high=section.radius(min(beyond)) if beyond else None,
        area=section.enclosed_area(radius),
        curve=section.curve(np.append(curve, curve[0])).tolist(),
    )


def _is_surface(trace: Trace) -> bool:
    return trace.line.kind == "quasiperiodic" and not trace.line.lost


def divide(nest: Nest, chains: list[Chain]) -> Rings | None:
    section = nest.section
    confined = [trace for trace in nest.traces if not trace.line.lost]
    surfaces = np.array([nest.radius[trace] for trace in confined if _is_surface(trace)])
    chaos = [_envelope(nest, trace) for trace in confined if trace.line.kind in CHAOTIC]
    islands = [_span(nest, chain, chain.area.value or chain.area.low) for chain in chains]
    ends = np.concatenate([surfaces, np.ravel(chaos), np.ravel(islands)])
    if not len(ends) or (section.slab and not np.ptp(ends)):
        return None
    edges = np.linspace(ends.min() if section.slab else 0.0, ends.max(), RINGS + 1)
    middles, reach = (edges[1:] + edges[:-1]) / 2, REACH * np.ptp(edges)
    regions = np.full(RINGS, UNSAMPLED)

    def paint(region: int, spans: list[tuple[float, float]], margin: float = 0.0) -> None:
        for inner, outer in spans:
            regions[slice(*np.searchsorted(middles, [inner - margin, outer + margin]))] = region

    # Each overrides those before it.
    paint(CHAOS, chaos, reach)
    paint(SURFACES, list(zip(surfaces, surfaces, strict=True)), reach)
    paint(CHAOS, _joined(chaos, surfaces, 2 * reach))
    paint(ISLANDS, islands)
    return Rings(edges, regions)


def area_shares(nest: Nest, rings: Rings) -> dict[str, float]:
    areas = np.diff(nest.section.enclosed_area(rings.radii))
    shares = np.bincount(rings.regions, areas, len(REGIONS)) / areas.sum()
    return dict(zip(REGIONS, shares.tolist(), strict=True))


def _envelope(nest: Nest, trace: Trace) -> tuple[float, float]:
    """The mean radii of a chaotic line's inner and outer edge."""
    radii = nest.point_radii[trace][trace.turns.argsort()]
    sectors = radii[: len(radii) - len(radii) % POINTS_PER_SECTOR].reshape(-1, POINTS_PER_SECTOR)
    inner, outer = sectors.min(axis=1).mean(), sectors.max(axis=1).mean()
    # A few points in a filled band fall short of its edges; a separatrix is all edge.
    short = (outer - inner) / (POINTS_PER_SECTOR - 1) * (trace.line.kind == "stochastic")
    return float(inner - short), float(outer + short)


def _joined(
    spans: list[tuple[float, float]], surfaces: Floats, widest: float
) -> list[tuple[float, float]]:
    """Chaos on both sides of a narrow gap with no surface in it is taken to fill the gap."""
    joined: list[tuple[float, float]] = []
    for inner, outer in sorted(spans):
        start, end = joined[-1] if joined else (0.0, -math.inf)
        if inner - end < widest and not ((surfaces > end) & (surfaces < inner)).any():
            joined[-1] = start, max(end, outer)
        else:
            joined.append((inner, outer))
    return joined


def _span(nest: Nest, chain: Chain, area: float) -> tuple[float, float]:
    """The radii of a ring of this area at the chain's radius."""
    radius = nest.section.plane_radius(chain.radius)
    half = nest.section.thickness(area, radius) / 2
    return radius - half, radius + half

"""Choose a band round a candidate and fit the map in it."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.orbits.chains.candidates import Candidate, Profile
from fluxmark.science.orbits.chains.return_map.band import FAR, Band, band_between
from fluxmark.science.orbits.chains.return_map.local_map import LocalMap, Steps, fit_map
from fluxmark.science.orbits.chains.section import wrapped
from fluxmark.science.orbits.chains.surfaces import Nest, Trace

FEWEST_LINES, MOST_LINES = 3, 24
STEPS_PER_UNKNOWN = 3
SIDEBANDS = 6  # harmonics above the chain's own
CENTRAL = 0.4  # in x; a map serves every candidate that lies this near the middle of its band


class Effort(NamedTuple):
    lines_beside: float  # on each side of the chain
    steps: int
    harmonics: int
    degree: int


# The second is tried where the first leaves a chain loosely bounded.
EFFORTS = Effort(3.5, 1400, 16, 5), Effort(4.5, 4000, 32, 6)


class FittedBand(NamedTuple):
    band: Band
    local: LocalMap


class Maps:
    """The maps that have been fitted in one plot."""

    def __init__(self, nest: Nest, profile: Profile) -> None:
        self._nest, self._profile = nest, profile
        self._fitted: dict[Effort, list[FittedBand]] = {effort: [] for effort in EFFORTS}

    def round(self, candidate: Candidate, effort: Effort) -> FittedBand | None:
        """None where there are too few lines or punctures."""
        islands = max(candidate.islands, candidate.resonance.period)
        for band, local in self._fitted[effort]:
            offset = max(band.middle - candidate.inner, candidate.outer - band.middle)
            if offset < CENTRAL * band.half_width and local.highest >= islands + SIDEBANDS:
                return FittedBand(band, local)
        inner, outer = self._limits(candidate, effort)
        extent, slack = self._nest.extent, 0.025 * (outer - inner)
        traces = [
            trace
            for trace in self._profile.traces
            if self._nest.section.directions[trace.index]
            and extent[trace][0] < outer + slack
            and extent[trace][1] > inner - slack
        ]
        # Lines inside a chain say nothing of the map at its X-points.
        if len(traces) < FEWEST_LINES or set(traces) <= set(candidate.members):
            return None
        band = band_between(self._nest, inner, outer)
        traces = traces[:: math.ceil(len(traces) / MOST_LINES)]
        rotation = candidate.resonance.turns / candidate.resonance.period
        steps = _steps(band, traces, effort.steps // len(traces), rotation)
        degree = min(effort.degree, len(traces) - 1)
        affordable = len(steps.turns) // (2 * STEPS_PER_UNKNOWN * (degree + 1))
        highest = min(max(effort.harmonics, islands + SIDEBANDS), affordable)
        if highest < islands:
            return None
        self._fitted[effort].append(FittedBand(band, fit_map(steps, highest, degree)))
        return self._fitted[effort][-1]

    def _limits(self, candidate: Candidate, effort: Effort) -> tuple[float, float]:
        radii, extent = self._profile.radii, self._nest.extent
        positions = np.arange(len(radii))
        first, last = np.interp([candidate.inner, candidate.outer], radii, positions)
        beside = np.array([first - effort.lines_beside, last + effort.lines_beside])
        inner, outer = np.interp(beside, positions, radii)
        # In chaos many lines have one mean radius, so counting lines gives too narrow a band.
        margin = max(0.3 * (candidate.outer - candidate.inner), 2 * self._nest.spacing, 1e-4)
        ends = [
            radii[0],
            *(end for t in self._profile.traces if not t.line.lost for end in extent[t]),
        ]
        inner = min(inner, max(candidate.inner - margin, min(ends)), candidate.inner)
        outer = max(outer, min(candidate.outer + margin, max(ends)), candidate.outer)
        return float(inner), float(max(outer, inner + 1e-4))


def _steps(band: Band, traces: list[Trace], length: int, rotation: float) -> Steps:
    stretches = [trace.places[: _long_enough(trace, length)] for trace in traces]
    located = np.column_stack(band.locate(np.concatenate(stretches)))
    changes = np.diff(located, axis=0)
    changes[:, 0] = rotation + wrapped(changes[:, 0] - rotation)
    turns, across = (located[:-1] + changes / 2).T
    kept = (located[1:, 1] < FAR) & (located[:-1, 1] < FAR) & (np.abs(across) < 1.3)
    kept[np.cumsum([len(stretch) for stretch in stretches[:-1]]) - 1] = False
    return Steps(turns[kept], across[kept], changes[kept])


def _long_enough(trace: Trace, length: int) -> int:
    """Other lines than good surfaces take longer to show all the places that they reach."""
    return length if trace.spectrum is not None else 3 * length // 2

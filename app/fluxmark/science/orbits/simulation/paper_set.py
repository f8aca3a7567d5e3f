"""A set like the paper's: four time steps of a nearly circular tokamak, with 66 orbits each."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from fluxmark.science.orbits.derived import FIRST_LENGTH, derived_lengths
from fluxmark.science.orbits.features.band import find_band
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.plot import CLASSES, Orbit, Plot
from fluxmark.science.orbits.simulation.fields import resonant_field
from fluxmark.science.orbits.simulation.maps import Field
from fluxmark.science.orbits.simulation.plots import in_disc
from fluxmark.science.orbits.simulation.starts import choose_starts
from fluxmark.science.orbits.simulation.truth import QUASIPERIODIC, STOCHASTIC, Line, trace_lines

STREAM = 2022  # keeps these random numbers apart from the training set's
AXIS, MINOR_RADIUS, SHIFT, ELONGATION = 1.7, 0.6, 0.04, 1.03
IOTA = np.array([0.78, -0.75, 0.25])  # q rises from 1.3 to 3.6
# (ε, m, n): thin chains in the core, and three that overlap at the edge as they grow.
MODES = ((1e-5, 3, 2), (2e-6, 5, 3), (1.5e-4, 2, 1), (1.2e-4, 5, 2), (2.2e-4, 3, 1), (1e-4, 8, 3))
GROWTH = (1.0, 1.6, 2.3, 3.2)
# Orbits of each class at each time step, in the order of CLASSES; together, the paper's mix.
QUOTAS = ((33, 11, 16, 6), (29, 9, 16, 12), (25, 8, 15, 18), (22, 7, 14, 23))
CANDIDATES = 160
LENGTHS = (1500, 6500)
THIN = 0.03  # of the minor radius and of the turn: seen whole, such a band is one curve

Derived = tuple[int, int]  # an orbit's position in its plot, and a length


@dataclass(frozen=True)
class SimulatedPlot:
    plot: Plot
    truth: dict[Derived, str | None]  # None: between classes at that length
    first_labels: dict[Derived, str]  # as the paper's began, from a glance at each whole orbit


def paper_sized_set(seed: int = 0) -> list[SimulatedPlot]:
    rng = np.random.default_rng([STREAM, seed, STREAM])
    phases = rng.random(len(MODES))
    plots = []
    for step, (growth, quotas) in enumerate(zip(GROWTH, QUOTAS, strict=True), start=1):
        modes = [
            (growth * strength, m, n, phase)
            for (strength, m, n), phase in zip(MODES, phases, strict=True)
        ]
        field = resonant_field(IOTA, modes)
        plots.append(_plot(f"simulated-step-{step}", field, _pick(field, quotas, rng), rng))
    return plots


def _pick(field: Field, quotas: tuple[int, ...], rng: Generator) -> list[Line]:
    """Lines of each class, spread over the radius, from the axis outwards."""

    def flux(line: Line) -> float:
        return float(line.states[:, 1].mean())

    lines = trace_lines(field, choose_starts(field, CANDIDATES, rng), rng)
    lines = sorted(
        (line for line in lines if not line.lost and line.label_at(LENGTHS[1])), key=flux
    )
    picked: set[int] = set()
    for label, quota in zip(CLASSES, quotas, strict=True):
        members = [place for place, line in enumerate(lines) if line.label == label]
        evenly = np.linspace(0, len(members) - 1, min(quota, len(members))).round().astype(int)
        picked |= {members[place] for place in evenly}
    spare = [place for place in rng.permutation(len(lines)).tolist() if place not in picked]
    return [lines[place] for place in sorted([*picked, *spare][: sum(quotas)])]


def _plot(name: str, field: Field, lines: list[Line], rng: Generator) -> SimulatedPlot:
    frame = Frame((AXIS, 0.0), size=MINOR_RADIUS)
    orbits, truth, first_labels = [], {}, {}
    for position, line in enumerate(lines):
        count = max(int(rng.integers(*LENGTHS)), line.shown_from, FIRST_LENGTH)
        z = in_disc(field, line.states[:count])
        z = MINOR_RADIUS * (z - SHIFT * np.abs(z) ** 2)
        points = np.column_stack([AXIS + z.real, ELONGATION * z.imag])
        iota = float(np.polyval(IOTA[::-1], line.states[:, 1].mean()))
        orbits.append(Orbit(str(position), points, winding=iota))
        band = find_band(frame.flattened(points))
        mistaken = line.label != STOCHASTIC and max(band.largest_gap, band.width) < THIN
        for length in derived_lengths(count):
            truth[position, length] = line.label_at(length)
            first_labels[position, length] = QUASIPERIODIC if mistaken else str(line.label)
    plot = Plot(name, tuple(orbits), field_periods=1, simulated=True)
    return SimulatedPlot(plot, truth, first_labels)

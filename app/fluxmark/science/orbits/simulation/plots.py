"""Trace a field, and show its lines as the plot that a user would bring."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.physics.resonance import LOW_ORDER, find_resonance
from fluxmark.science.orbits.physics.rotation import find_rotation
from fluxmark.science.orbits.plot import Orbit, Plot
from fluxmark.science.orbits.simulation.fields import log_uniform
from fluxmark.science.orbits.simulation.maps import Field
from fluxmark.science.orbits.simulation.sections import Places, Section
from fluxmark.science.orbits.simulation.tracer import Flaw
from fluxmark.science.orbits.simulation.truth import (
    ISLAND,
    LONGEST_TRACE,
    QUASIPERIODIC,
    VISIBLE_GROWTH,
    Line,
    trace_lines,
    until_wall,
)

AXIS = 3.0  # R of the magnetic axis, in units of about the minor radius
EDGE_SHARE = 0.9  # of the outermost line's points lie within the section's unit disc
TURNED_BACK, NOT_TRAPPED = 0.3, 1.0  # island spacings


def in_disc(field: Field, states: Floats, hole: float = 0.3) -> Places:
    """A line's punctures about an axis at 0. An annulus leaves a hole of this radius."""
    turns, radius = field.polar(states)
    if field.layout == "annulus":
        radius = hole + (1 - hole) * radius
    return radius * np.exp(1j * math.tau * turns)


def section_plot(
    field: Field,
    lines: Sequence[Line],
    length: int,
    section: Section,
    flaws: Sequence[Flaw],
    rng: Generator,
) -> Plot:
    """The first `length` punctures of each line, turned or mirrored at random, with their axis."""
    hole = log_uniform(rng, 0.03, 0.8)
    turn = np.exp(1j * rng.uniform(0, math.tau)) if rng.random() < 0.4 else 1.0
    mirrored = rng.random() < 0.5
    scale = np.abs(section(np.exp(1j * np.linspace(0, math.tau, 32)))).mean()
    discs = [in_disc(field, line.states[:length], hole) for line in lines]
    edge = max(np.quantile(np.abs(disc), EDGE_SHARE) for disc in discs if len(disc))
    orbits = []
    for position, (line, disc) in enumerate(zip(lines, discs, strict=True)):
        z = section(disc / edge) * turn / scale
        z = _flawed(z.conj() if mirrored else z, flaws)
        points = np.column_stack([AXIS + z.real, z.imag])
        orbits.append(Orbit(str(position), points, lost=len(line.states) < length))
    return Plot("simulated", tuple(orbits), axis=(AXIS, 0.0), simulated=True)


def slab_plot(field: Field, lines: Sequence[Line], length: int, flaws: Sequence[Flaw]) -> Plot:
    orbits = []
    for position, line in enumerate(lines):
        z = _flawed(in_disc(field, line.states[:length]), flaws)
        points = np.column_stack([np.angle(z), np.abs(z)])
        orbits.append(Orbit(str(position), points, lost=len(line.states) < length))
    return Plot("simulated", tuple(orbits), "slab", simulated=True)


def _flawed(z: Places, flaws: Sequence[Flaw]) -> Places:
    for flaw in flaws:
        z = flaw(z) if len(z) > 2 else z
    return z


def with_drift(field: Field, lines: Sequence[Line], rng: Generator) -> list[Line]:
    """Trace the regular lines again with an integrator that creeps across the surfaces.

    A line that creeps into another class, or across a separatrix, keeps its exact trace.
    """
    regular = [i for i, line in enumerate(lines) if line.label in (QUASIPERIODIC, ISLAND)]
    drifting = list(lines)
    if not regular:
        return drifting
    creep = log_uniform(rng, 2e-8, 1e-5) * rng.choice([-1, 1])
    errors = creep * (1 + log_uniform(rng, 0.1, 10) * rng.normal(size=LONGEST_TRACE))
    starts = np.array([lines[i].states[0] for i in regular]).T
    states = field.trace(starts, errors)
    ends = trace_lines(field, states[-1], rng)
    for i, trace, end in zip(regular, np.moveaxis(states, 2, 0), ends, strict=True):
        trace = until_wall(field, trace)
        if (
            end.label == lines[i].label
            and len(trace) == LONGEST_TRACE
            and not _crosses(field, trace)
        ):
            drifting[i] = replace(lines[i], states=trace)
    return drifting


def with_strong_drift(
    field: Field, lines: Sequence[Line], length: int, rng: Generator
) -> list[Line]:
    """Trace all lines again with steps so coarse that they spiral across up to a third of the flux.

    A line that drifts into chaos, out of it or out of its island keeps its exact trace.
    """
    creep = log_uniform(rng, 0.005, 0.35) / length * rng.choice([-1, -1, 1])
    errors = creep * (1 + log_uniform(rng, 0.01, 1) * rng.normal(size=length))
    starts = np.array([line.states[0] if len(line.states) else (0.0, 0.0) for line in lines])
    states, growth = field.trace_with_growth(starts.T, errors)
    drifting = []
    for line, trace, grown in zip(lines, np.moveaxis(states, 2, 0), growth.T, strict=True):
        trace = until_wall(field, trace)
        if len(trace) < length or not len(line.states):
            keeps_class = False
        elif line.label in (QUASIPERIODIC, ISLAND):
            is_chaotic = grown[-1] - math.log(length) > VISIBLE_GROWTH
            keeps_class = not is_chaotic and not (line.label == ISLAND and _crosses(field, trace))
        else:
            keeps_class = grown[-1] - grown[len(grown) // 2] > VISIBLE_GROWTH
        drifting.append(replace(line, states=trace) if keeps_class else line)
    return drifting


def _crosses(field: Field, states: Floats) -> bool:
    turns = np.ascontiguousarray(field.polar(states)[0])
    _, period, _, swing, backtrack = find_resonance(find_rotation(turns))
    return period <= LOW_ORDER and backtrack > TURNED_BACK and swing > NOT_TRAPPED

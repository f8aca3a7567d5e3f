"""The wide training distribution: every field is shown in several sections, lengths and flaws."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from fluxmark.science.orbits.plot import Plot
from fluxmark.science.orbits.simulation import tracer
from fluxmark.science.orbits.simulation.cutouts import any_cut_out
from fluxmark.science.orbits.simulation.fields import TRAINING_FAMILIES, log_uniform
from fluxmark.science.orbits.simulation.maps import Field
from fluxmark.science.orbits.simulation.plots import (
    section_plot,
    slab_plot,
    with_drift,
    with_strong_drift,
)
from fluxmark.science.orbits.simulation.sections import TRAINING_SECTIONS
from fluxmark.science.orbits.simulation.starts import choose_starts
from fluxmark.science.orbits.simulation.truth import LONGEST_TRACE, Line, trace_lines

LINES = 32
WINDOWS = 2  # cut out of one more plot of each field
# Each field is shown once within each range of lengths.
LENGTHS = ((40, 300), (200, 700), (700, 2500), (150, LONGEST_TRACE))

# The shares of the fields or plots that are so.
DRIFTING, SLAB, NOISY, ROUNDED, SKIPPING, REORDERED = 0.2, 0.09, 0.55, 0.3, 0.04, 0.1
SPIRALLING = 0.1
INNERMOST_NOISE = 1.0  # a line started on the axis shows nothing but the noise
FAINT = 0.2  # of the noisy plots may be very nearly clean
SPLIT_UP, AXIS_GIVEN = 0.3, 0.5

# A plot, which of the field's lines are its orbits, and their length if they do not show it.
Shown = tuple[Plot, Sequence[int], int | None]


def varied_field(seed: int, number: int) -> tuple[list[Line], list[Shown]]:
    rng = np.random.default_rng([seed, number])
    field = TRAINING_FAMILIES[number % len(TRAINING_FAMILIES)](rng)
    lines = trace_lines(field, choose_starts(field, LINES, rng), rng)
    if rng.random() < DRIFTING:
        lines = with_drift(field, lines, rng)
    plots = [_plot(field, lines, round(log_uniform(rng, *span)), rng) for span in LENGTHS]
    shown = [each for plot in plots for each in _as_users_bring_it(plot, lines, rng)]
    length = round(log_uniform(rng, 700, LONGEST_TRACE))
    whole = _plot(field, lines, length, rng)
    for _ in range(WINDOWS if whole.geometry == "toroidal" else 0):
        axis = whole.axis if rng.random() < AXIS_GIVEN else None
        shown.append((replace(any_cut_out(whole, rng), axis=axis), range(len(lines)), length))
    return lines, shown


def _plot(field: Field, lines: list[Line], length: int, rng: Generator) -> Plot:
    if rng.random() < SPIRALLING:
        lines = with_strong_drift(field, lines, length, rng)
    flaws = [
        flaw
        for share, flaw in (
            (NOISY, tracer.scatter(rng, 1e-5 if rng.random() < FAINT else 1e-3, INNERMOST_NOISE)),
            (ROUNDED, tracer.rounding(rng)),
            (SKIPPING, tracer.skipping(rng)),
            (REORDERED, tracer.reordering(rng)),
        )
        if rng.random() < share
    ]
    if field.layout != "plane" and rng.random() < SLAB:
        return slab_plot(field, lines, length, flaws)
    section = TRAINING_SECTIONS[rng.integers(len(TRAINING_SECTIONS))](rng)
    return section_plot(field, lines, length, section, flaws, rng)


def _as_users_bring_it(plot: Plot, lines: list[Line], rng: Generator) -> Iterator[Shown]:
    """Whole, or in files of one or a few orbits; with the axis or without."""
    size = rng.choice([1, 1, 4]) if rng.random() < SPLIT_UP else len(lines)
    given = rng.random() < AXIS_GIVEN
    for members in rng.permutation(len(lines)).reshape(-1, size).tolist():
        # Nothing but the axis tells a loop beside it from a surface round it.
        needed = not all(lines[member].encircles_axis for member in members)
        orbits = tuple(plot.orbits[member] for member in members)
        yield (
            replace(plot, orbits=orbits, axis=plot.axis if given or needed else None),
            members,
            None,
        )

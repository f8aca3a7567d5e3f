"""The simulated set of the paper's size, measured: a table to evaluate and to benchmark on."""

from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.validation import Map
from fluxmark.science.orbits.geometry.frame import find_frame
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.science.orbits.simulation.paper_set import SimulatedPlot, paper_sized_set


class SimulatedTable(NamedTuple):
    """A row for each derived orbit whose class is known."""

    features: Floats
    truth: Ints
    groups: Ints
    first_labels: Ints  # the parent's class, with thin structures mistaken
    points: Ints


def simulated_table(seed: int = 0, map: Map = map) -> SimulatedTable:
    measured = map(_by_orbit, paper_sized_set(seed))
    orbits = (its for plot in measured for its in plot)
    rows = [
        (features, truth, parent, first, points)
        for parent, its in enumerate(orbits)
        for features, truth, first, points in its
    ]
    return SimulatedTable._make(np.array(column) for column in zip(*rows, strict=True))


def _by_orbit(simulated: SimulatedPlot) -> list[list[tuple[Floats, int, int, int]]]:
    frame, orbits = find_frame(simulated.plot), []
    for position, orbit in enumerate(simulated.plot.orbits):
        lengths = [length for place, length in simulated.truth if place == position]
        rows = []
        for measured in measure_orbit(orbit, frame, lengths):
            key = position, measured.points
            if measured.judged and (truth := simulated.truth[key]):
                first = CLASSES.index(simulated.first_labels[key])
                rows.append((measured.features, CLASSES.index(truth), first, measured.points))
        orbits.append(rows)
    return orbits

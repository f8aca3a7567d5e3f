"""The simulated set of the paper's size as a table, for the benchmarks of learning."""

from typing import NamedTuple

import numpy as np

from fluxmark.science.orbits.frame import find_frame
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.science.orbits.simulation.paper_set import paper_sized_set


class SimulatedTable(NamedTuple):
    """A row for each derived orbit whose class is known."""

    features: np.ndarray
    truth: np.ndarray
    groups: np.ndarray
    first_labels: np.ndarray  # the parent's class, with thin structures mistaken


def simulated_table(seed: int = 0) -> SimulatedTable:
    rows, parent = [], 0
    for simulated in paper_sized_set(seed):
        frame = find_frame(simulated.plot)
        for position, orbit in enumerate(simulated.plot.orbits):
            lengths = [length for place, length in simulated.truth if place == position]
            for measured in measure_orbit(orbit, frame, lengths):
                truth = simulated.truth[position, measured.points]
                first = simulated.first_labels[position, measured.points]
                if truth and measured.judged:
                    rows.append(
                        (measured.features, CLASSES.index(truth), parent, CLASSES.index(first))
                    )
            parent += 1
    return SimulatedTable._make(np.array(column) for column in zip(*rows, strict=True))

"""A plot as a tracer saves it that keeps only the punctures inside a window."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from fluxmark.science.orbits.plot import Plot
from fluxmark.science.orbits.simulation.fields import log_uniform


def cut_out(plot: Plot, rng: Generator) -> Plot:
    """The window lies about some line's puncture, and spans a tenth to a half of the section."""
    points = np.concatenate([orbit.points for orbit in plot.orbits])
    middle = points[rng.integers(len(points))]
    extent = np.diff(np.quantile(points, [0.01, 0.99], axis=0), axis=0)[0]
    half = extent * [log_uniform(rng, 0.05, 0.3) for _ in range(2)]
    orbits = (
        replace(orbit, points=orbit.points[(np.abs(orbit.points - middle) < half).all(axis=1)])
        for orbit in plot.orbits
    )
    return replace(plot, orbits=tuple(orbits))

"""A plot as a tracer saves it that keeps only the punctures inside a window."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.orbits.plot import Plot
from fluxmark.science.orbits.simulation.fields import log_uniform

Inside = Callable[[Floats], Bools]


def cut_out(plot: Plot, rng: Generator) -> Plot:
    """The window lies about some line's puncture, and spans a tenth to a half of the section."""
    middle, extent = _middle_and_extent(plot, rng)
    half = extent * [log_uniform(rng, 0.05, 0.3) for _ in range(2)]
    return _kept(plot, _rectangle(middle, half))


def any_cut_out(plot: Plot, rng: Generator) -> Plot:
    """Also a larger window, a disc, a wedge from the axis, or all on one side of a line."""
    middle, extent = _middle_and_extent(plot, rng)
    half, towards = extent * log_uniform(rng, 0.08, 0.45), middle - (plot.axis or 0.0)
    opening = rng.uniform(0.2, 1.6)

    def in_wedge(points: Floats) -> Bools:
        turned = (points - (plot.axis or 0.0)) @ [1, 1j] * complex(*towards).conjugate()
        return np.abs(np.angle(turned)) < opening

    shapes: tuple[Inside, ...] = (
        _rectangle(middle, half),
        lambda points: np.hypot(*((points - middle) / half).T) < 1,
        lambda points: (points - middle) @ towards > -opening * (towards @ towards),
        in_wedge,
    )
    return cut_out(plot, rng) if rng.random() < 0.5 else _kept(plot, shapes[rng.integers(4)])


def _rectangle(middle: Floats, half: Floats) -> Inside:
    return lambda points: (np.abs(points - middle) - half).max(axis=1) < 0


def _middle_and_extent(plot: Plot, rng: Generator) -> tuple[Floats, Floats]:
    points = np.concatenate([orbit.points for orbit in plot.orbits])
    low, high = np.quantile(points, [0.01, 0.99], axis=0)
    return points[rng.integers(len(points))], high - low


def _kept(plot: Plot, inside: Inside) -> Plot:
    orbits = (replace(orbit, points=orbit.points[inside(orbit.points)]) for orbit in plot.orbits)
    return replace(plot, orbits=tuple(orbits))

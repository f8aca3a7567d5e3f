"""Poincaré plots from the files of field-line tracers, and from arrays."""

from fluxmark.formats.orbits.finding import find_plots
from fluxmark.formats.orbits.options import PlotOptions, PlotReading
from fluxmark.formats.orbits.readers import plot_from_arrays, read_plot
from fluxmark.formats.orbits.section import PlotReader, Section

__all__ = [
    "PlotOptions",
    "PlotReader",
    "PlotReading",
    "Section",
    "find_plots",
    "plot_from_arrays",
    "read_plot",
]

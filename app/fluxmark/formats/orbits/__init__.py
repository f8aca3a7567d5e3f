"""Poincaré plots from the files of field-line tracers, and from arrays."""

from fluxmark.formats.orbits.finding import find_plots
from fluxmark.formats.orbits.options import PlotOptions, PlotReading
from fluxmark.formats.orbits.readers import FORMATS, plot_from_arrays, read_plot

__all__ = ["FORMATS", "PlotOptions", "PlotReading", "find_plots", "plot_from_arrays", "read_plot"]

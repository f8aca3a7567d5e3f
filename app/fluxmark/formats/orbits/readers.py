"""The two ways in for plots: a path or arrays."""

import tempfile
from pathlib import Path
from typing import Any

from fluxmark.errors import BadInput
from fluxmark.formats import archives, catalogue
from fluxmark.formats.containers import container_of, pickle_refusal
from fluxmark.formats.failures import listed, own_name, reading
from fluxmark.formats.orbits.arrays.layouts import from_data
from fluxmark.formats.orbits.arrays.numpy_files import SAFE_LINE
from fluxmark.formats.orbits.codes.m3dc1 import is_trace_file, read_m3dc1
from fluxmark.formats.orbits.codes.nimrod import read_nimrod
from fluxmark.formats.orbits.finding import files_of, plots_in
from fluxmark.formats.orbits.options import AS_SAVED, PlotOptions, PlotReading
from fluxmark.formats.orbits.orbit_files import read_orbit_files
from fluxmark.formats.orbits.run_folders import rank_files
from fluxmark.formats.orbits.section import PlotReader, Section, finish


def read_plot(path: Path | str, options: PlotOptions = AS_SAVED) -> PlotReading:
    """One plot from a file, from a folder of its orbits, or from a zip of either."""
    path = Path(path)
    with reading(path):
        name = own_name(path).removesuffix(".zarr") if path.is_dir() else path.stem
        if not path.is_dir() and container_of(path) == "zip":
            with tempfile.TemporaryDirectory() as folder:
                archives.extract(path, Path(folder))
                return finish(_from_folder(Path(folder), options), name, options)
        return finish(_from_path(path, options), name, options)


def plot_from_arrays(data: Any, name: str = "plot", options: PlotOptions = AS_SAVED) -> PlotReading:
    """One plot from what a notebook holds.

    That is a list of (n, 2) arrays, one such array, a 3-D array in any axis order, simsopt's
    hits, DESC's (R, Z), a dict of named orbits, or a DataFrame.
    """
    with reading(name):
        return finish(from_data(data, options), name, options)


def _from_path(path: Path, options: PlotOptions) -> Section:
    if path.is_dir():
        reader = catalogue.reader_for(PlotReader, path)
        return reader.read(path, options) if reader else _from_folder(path, options)
    if not (reader := catalogue.reader_for(PlotReader, path, options.format)):
        raise _refusal(path)
    return reader.read(path, options)


def _from_folder(folder: Path, options: PlotOptions) -> Section:
    if files := files_of(folder, options):
        if is_trace_file(files[0]):
            return read_m3dc1(folder, options)
        return (
            read_nimrod(folder, options) if rank_files(files) else read_orbit_files(files, options)
        )
    plots = plots_in(folder, options)
    if len(plots) > 1:
        names = [str(plot.relative_to(folder)) for plot in plots]
        raise BadInput(f"holds {len(plots)} plots, not one: {listed(names)}. Give each by itself.")
    with reading(plots[0]):
        return _from_path(plots[0], options)


def _refusal(path: Path) -> BadInput:
    if container_of(path) == "pickle":
        return pickle_refusal(SAFE_LINE)
    return BadInput("an archive within an archive or folder. Unpack it first.")

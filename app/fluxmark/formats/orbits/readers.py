"""The table of orbit readers, and the two ways in: a path or arrays."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fluxmark.errors import BadInput
from fluxmark.formats import archives, hdf5
from fluxmark.formats.containers import container_of, pickle_refusal
from fluxmark.formats.failures import listed, own_name, quoted, reading
from fluxmark.formats.orbits.arrays import from_data
from fluxmark.formats.orbits.fieldlines import read_fieldlines
from fluxmark.formats.orbits.finding import files_in, orbit_files, plots_in
from fluxmark.formats.orbits.jorek import read_jorek
from fluxmark.formats.orbits.m3dc1 import is_trace_file, read_m3dc1
from fluxmark.formats.orbits.nimrod import read_nimrod
from fluxmark.formats.orbits.numpy_files import SAFE_LINE, read_npy, read_npz
from fluxmark.formats.orbits.options import AS_SAVED, PlotOptions, PlotReading
from fluxmark.formats.orbits.orbit_files import read_orbit_files
from fluxmark.formats.orbits.section import Section, finish
from fluxmark.formats.orbits.spec import read_spec
from fluxmark.formats.orbits.table import read_table

FORMATS: dict[str, Callable[[Path, PlotOptions], Section]] = {
    "table": read_table,
    "npy": read_npy,
    "npz": read_npz,
    "m3dc1": read_m3dc1,
    "jorek": read_jorek,
    "nimrod": read_nimrod,
    "spec": read_spec,
    "fieldlines": read_fieldlines,
}
BY_FILE_NAME = {r"out[0-9]+": "m3dc1", r".*poinc_(r-z|rho-theta).*": "jorek", r"nimfl.*": "nimrod"}
BY_HDF5_MEMBER = {"poincare": "spec", "R_lines": "fieldlines"}
BY_CONTAINER = {"parquet": "table", "fortran": "nimrod", "npy": "npy", "npz": "npz"}


def read_plot(path: Path | str, options: PlotOptions = AS_SAVED) -> PlotReading:
    """One plot from a file, from a folder of its orbits, or from a zip of either."""
    path = Path(path)
    with reading(path):
        name = own_name(path) if path.is_dir() else path.stem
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
        return _from_folder(path, options)
    key = re.sub(r"\W", "", options.format).lower() if options.format else _format_of(path)
    if key not in FORMATS:
        raise BadInput(f"the format {quoted(options.format)} is none of {', '.join(FORMATS)}.")
    return FORMATS[key](path, options)


def _from_folder(folder: Path, options: PlotOptions) -> Section:
    files = files_in(folder)
    if any(map(is_trace_file, files)):
        return read_m3dc1(folder, options)
    if single := orbit_files(files, options):
        section = read_orbit_files(single, options)
        if others := sorted(file.name for file in {*files} - {*single}):
            section.notes.append(f"Not part of this plot: {listed(others)}.")
        return section
    plots = plots_in(folder, options)
    if len(plots) > 1:
        names = [str(plot.relative_to(folder)) for plot in plots]
        raise BadInput(f"holds {len(plots)} plots, not one: {listed(names)}. Give each by itself.")
    with reading(plots[0]):
        return _from_path(plots[0], options)


def _format_of(path: Path) -> str:
    container = container_of(path)
    if container == "pickle":
        raise pickle_refusal(SAFE_LINE)
    if container == "zip":
        raise BadInput("an archive within an archive or folder. Unpack it first.")
    if container == "hdf5":
        with hdf5.open_file(path) as file:
            members = list(file)
        for member, key in BY_HDF5_MEMBER.items():
            if member in members:
                return key
        raise BadInput(
            "an HDF5 file with neither SPEC's /poincare nor FIELDLINES' R_lines. "
            f"It holds {listed(members) or 'nothing'}."
        )
    named = (key for name, key in BY_FILE_NAME.items() if re.fullmatch(name, path.name.lower()))
    return BY_CONTAINER.get(container) or next(named, "table")

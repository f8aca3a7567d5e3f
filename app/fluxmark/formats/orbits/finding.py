"""Splits a folder into its plots."""

import re
from itertools import groupby
from pathlib import Path

from fluxmark.errors import BadInput
from fluxmark.formats import catalogue
from fluxmark.formats.containers import SUFFIXES, container_of
from fluxmark.formats.failures import reading
from fluxmark.formats.folders import contents, in_natural_order, is_companion, walk
from fluxmark.formats.orbits.arrays.named import may_hold_orbits
from fluxmark.formats.orbits.codes.m3dc1 import is_trace_file
from fluxmark.formats.orbits.options import AS_SAVED, PlotOptions
from fluxmark.formats.orbits.orbit_files import read_one_orbit
from fluxmark.formats.orbits.run_folders import rank_files, without_by_products
from fluxmark.formats.orbits.section import PlotReader

# Such as out12, line_3 and fort.21.
NUMBERED_NAME = re.compile(r"(?!gplot)[^.]*\.?[0-9]+")
FILES_TO_ASK = 3
LARGEST_ORBIT_BYTES = 16 * 2**20  # a larger file is a plot, and is not read twice to learn that


def find_plots(path: Path, options: PlotOptions = AS_SAVED) -> list[Path]:
    """The plots in and below a folder, in natural order. A file is one plot."""
    path = Path(path)
    with reading(path):
        return plots_in(path, options) if path.is_dir() and not _is_whole(path) else [path]


def plots_in(root: Path, options: PlotOptions) -> list[Path]:
    plots: list[Path] = []
    for folder, found in walk(root, _may_hold_orbits, _is_whole):
        files = without_by_products(found)
        together = _together(files, options)
        plots += [folder] if together else []
        if not any(map(is_trace_file, together)):
            plots += [each for each in {*files} - {*together} if _looks_like_a_plot(each)]
    if not plots:
        raise BadInput(f"holds no files of orbits. {contents(root)}")
    return in_natural_order(plots)


def files_of(plot: Path, options: PlotOptions) -> list[Path]:
    """What a plot is read from: itself, or for a folder those of its files that are one plot."""
    if not plot.is_dir() or _is_whole(plot):
        return [plot]
    return _together(without_by_products(next(walk(plot, _may_hold_orbits))[1]), options)


def _together(files: list[Path], options: PlotOptions) -> list[Path]:
    traces = list(filter(is_trace_file, files))
    return traces or rank_files(files) or orbit_files(list(filter(Path.is_file, files)), options)


def _is_whole(folder: Path) -> bool:
    return catalogue.reader_for(PlotReader, folder) is not None


def _looks_like_a_plot(path: Path) -> bool:
    """These formats hold anything, such as the equilibrium that was traced."""
    if path.suffix.lower() not in (".mat", ".nc", ".nc4", ".cdf", ".sav", ".idl", ".zarr"):
        return True
    try:
        with reading(path):
            return may_hold_orbits(path)
    except BadInput:  # reading it will report the fault
        return True


def orbit_files(files: list[Path], options: PlotOptions) -> list[Path]:
    """The files that together are one plot, or none.

    Files named alike but for a number are alike inside, so only a few of a series are opened.
    """
    single: list[Path] = []
    for _, named_alike in groupby(sorted(files, key=_series), _series):
        series = list(named_alike)
        counts = [_orbit_count(file, options) for file in _largest(series)]
        if 1 in counts and max(counts) == 1:
            single += series
    return in_natural_order(single) if len(single) > 1 else []


def _largest(files: list[Path]) -> list[Path]:
    return sorted(files, key=lambda file: file.stat().st_size)[-FILES_TO_ASK:]


def _series(file: Path) -> str:
    return re.sub(r"[0-9]+", "0", file.name)


def _orbit_count(file: Path, options: PlotOptions) -> int:
    """1 for a bare orbit, 2 for a plot, and 0 for a file whose fault reading will report."""
    try:
        with reading(file):
            if container_of(file) not in ("text", "npy", "parquet") or _is_surely_a_plot(file):
                return 2
            section = read_one_orbit(file, options)
    except BadInput:
        return 0
    return min(len(section.lines), 2) if section else 0


def _is_surely_a_plot(file: Path) -> bool:
    is_named_so = file.name.lower().startswith(("poinc_r", "nimfl"))
    return is_named_so or file.stat().st_size > LARGEST_ORBIT_BYTES


def _may_hold_orbits(path: Path) -> bool:
    suffix = path.suffix.lower()
    is_data = (
        suffix in SUFFIXES
        or suffix in catalogue.suffixes(PlotReader)
        or NUMBERED_NAME.fullmatch(path.name)
    )
    return bool(is_data) and not is_companion(path)

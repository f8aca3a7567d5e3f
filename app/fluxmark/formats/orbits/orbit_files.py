"""A folder with one table or .npy file for each orbit."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import container_of
from fluxmark.formats.failures import reading
from fluxmark.formats.orbits.arrays.numpy_files import read_npy
from fluxmark.formats.orbits.columns import KNOWN_KEYS
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.section import NoPoints, Section
from fluxmark.formats.orbits.table import from_table
from fluxmark.formats.tables import open_table
from fluxmark.formats.tables.layout import EmptyTable
from fluxmark.science.orbits.plot import Orbit


def read_orbit_files(files: list[Path], options: PlotOptions) -> Section:
    limits.ORBITS_PER_PLOT.check(len(files))
    orbits, total = [], 0
    transforms: list[float | None] = []
    whole: Section | None = None
    for name, file in zip(_orbit_names(files), files, strict=True):
        with reading(file):
            section = read_one_orbit(file, options)
            if section is None:
                orbits.append(Orbit(name, np.empty((0, 2)), lost=True))
                transforms.append(None)
                continue
            if len(section.lines) > 1:
                raise BadInput("holds several orbits, where its neighbours hold one each.")
            if whole and section.coordinates != whole.coordinates:
                raise BadInput("has other coordinates than the files before it.")
        whole = whole if whole and whole.planes >= section.planes else section
        orbits.append(replace(section.lines[0], name=name))
        transforms.append(next(iter(section.transforms), None))
        total += len(orbits[-1].points)
        limits.POINTS_PER_PLOT.check(total)
    if whole is None:
        raise BadInput("holds no points.")
    whole.format, whole.lines = "one file per orbit", orbits
    whole.transforms = transforms
    whole.notes.append(f"Each of the {len(files)} files was read as one orbit.")
    return whole


def read_one_orbit(path: Path, options: PlotOptions) -> Section | None:
    """None for a file without points. More than one line if the file is a plot after all."""
    try:
        if container_of(path) == "npy":
            return read_npy(path, options)
        return from_table(open_table(path, KNOWN_KEYS), options, may_be_one_orbit=True)
    except (EmptyTable, NoPoints):
        return None


def _orbit_names(files: list[Path]) -> list[str]:
    """The number in each file's name where only that differs, or else the name."""
    stems = [file.name if file.suffix[1:].isdecimal() else file.stem for file in files]
    numbers = [re.fullmatch(r"(.*?)0*([0-9]+)(\D*)", stem) for stem in stems]
    names = stems
    if len({number and (number[1], number[3]) for number in numbers}) == 1:
        names = [number[2] for number in numbers if number] or stems
    return names if len(set(names)) == len(files) else [file.name for file in files]

"""Orbits in a file of named arrays: MATLAB, IDL, netCDF, plain HDF5 or zarr."""

import re
from pathlib import Path, PurePosixPath

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits, named
from fluxmark.formats.failures import listed
from fluxmark.formats.folders import natural_key
from fluxmark.formats.named import Arrays
from fluxmark.formats.orbits.arrays.layouts import from_lines, from_named, from_pair
from fluxmark.formats.orbits.columns import KNOWN_KEYS, ORBIT_KEYS, PLANE_KEYS, TOROIDAL_KEYS
from fluxmark.formats.orbits.options import ArrayAxis, PlotOptions
from fluxmark.formats.orbits.section import PlotReader, Section
from fluxmark.formats.orbits.table import from_table
from fluxmark.formats.tables.memory import MemoryTable
from fluxmark.formats.tables.table import Heading, name_key
from fluxmark.science.arrays import Floats


def read_named_arrays(path: Path, options: PlotOptions) -> Section:
    with named.open_arrays(path) as (format, stored):
        arrays = {name: array.squeezed() for name, array in stored.items() if not array.is_text}
        section = _section(arrays, options)
    section.format = format if section.format in ("arrays", "table") else section.format
    return section


NAMED_ARRAYS = PlotReader(
    "arrays",
    read_named_arrays,
    named.SUFFIXES,
    recognises=named.holds_named_arrays,
    recognises_folder=named.holds_named_arrays,
)


def may_hold_orbits(path: Path) -> bool:
    """By names and shapes alone: a run's folder also holds equilibria and the like."""
    with named.open_arrays(path) as (_, arrays):
        return bool(_pairs(arrays, "R", "Z")) or any(
            _is_line_or_stack(a.shape) for a in arrays.values()
        )


def _section(arrays: Arrays, options: PlotOptions) -> Section:
    by_name = [str(column) for column in options.columns or () if not isinstance(column, int)]
    pairs = _pairs(arrays, *(by_name[-2:] if len(by_name) > 1 else ("R", "Z")))
    if len(pairs) > 1 and all(len(arrays[first].shape) < 2 for first, _ in pairs.values()):
        # A struct or a cell for each line.
        read = _numbers(arrays, [path for pair in pairs.values() for path in pair])
        lines = {name: np.column_stack([read[r], read[z]]) for name, (r, z) in pairs.items()}
        return from_lines(_by_last_part(lines), options.model_copy(update={"columns": None}))
    # Beside the lines there may be vectors of their starts, or of the wall.
    stacks = {name: pair for name, pair in pairs.items() if len(arrays[pair[0]].shape) > 1} or pairs
    if len(stacks) > 1:
        names = [first for first, _ in stacks.values()]
        raise BadInput(f"holds several plots, {listed(names)}. Give one's R and Z as the columns.")
    if stacks:
        return _from_pair(arrays, *stacks.popitem()[1], options)
    if by_name:
        raise BadInput(f"has no arrays {listed(by_name)} of one shape. It has {listed([*arrays])}.")
    stored = [path for path, array in arrays.items() if _is_line_or_stack(array.shape)]
    columns = [path for path in arrays if _key(path) in KNOWN_KEYS and len(arrays[path].shape) == 1]
    if not stored and len(columns) < 2:
        raise BadInput(
            f"holds no arrays named R and Z, and none of shape (…, 2). It has {listed([*arrays])}. "
            "Give the names of the two as the columns."
        )
    return from_named(_by_last_part(_numbers(arrays, stored or columns)), options)


def _from_pair(arrays: Arrays, first: str, second: str, options: PlotOptions) -> Section:
    shape, dimensions = arrays[first].shape, arrays[first].dimensions
    if len(shape) == 1:
        group = PurePosixPath(first).parent
        alike = [
            p for p, a in arrays.items() if a.shape == shape and PurePosixPath(p).parent == group
        ]
        return from_table(MemoryTable(_by_last_part(_numbers(arrays, alike)).items()), options)
    order = [_axis_named(name) for name in dimensions]
    is_told = len(order) == len(set(order)) and {"orbits", "points"} <= set(order)
    told = {"array_order": options.array_order or (tuple(order) if is_told else None)}
    read = _numbers(arrays, [first, second])
    return from_pair(read[first], read[second], options.model_copy(update=told | {"columns": None}))


def _pairs(arrays: Arrays, first: str, second: str) -> dict[str, tuple[str, str]]:
    """Arrays of one shape whose paths differ only in these two names, by the rest of the path."""

    def by_rest(name: str) -> dict[str, str]:
        part = re.compile(rf"(?<![^/]){re.escape(name.replace('.', '/'))}(?![^/])", re.IGNORECASE)
        return {part.sub("", path).strip("/"): path for path in arrays if part.search(path)}

    firsts, seconds = by_rest(first), by_rest(second)
    return {
        rest: (firsts[rest], seconds[rest])
        for rest in sorted(firsts.keys() & seconds.keys(), key=natural_key)
        if arrays[firsts[rest]].shape == arrays[seconds[rest]].shape != ()
    }


def _numbers(arrays: Arrays, paths: list[str]) -> dict[str, Floats]:
    limits.POINTS_PER_PLOT.check(sum(arrays[path].size for path in paths) / 2)
    in_order = sorted(paths, key=natural_key)
    return {path: arrays[path].numbers() for path in in_order}


def _by_last_part(arrays: dict[str, Floats]) -> dict[str, Floats]:
    short = {PurePosixPath(path).name: array for path, array in arrays.items()}
    return short if len(short) == len(arrays) else arrays


def _is_line_or_stack(shape: tuple[int, ...]) -> bool:
    return len(shape) > 1 and (2 in shape or 0 in shape)


def _key(path: str) -> str:
    return Heading.of(PurePosixPath(path).name).key


def _axis_named(dimension: str) -> ArrayAxis:
    key = name_key(dimension).removesuffix("s")
    if key in ORBIT_KEYS:
        return "orbits"
    return "planes" if key in (*PLANE_KEYS, *TOROIDAL_KEYS) else "points"

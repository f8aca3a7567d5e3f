"""Orbits held as arrays: lists of lines, stacks in any axis order, and (R, Z) pairs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.orbits.arrays.order import guess_order
from fluxmark.formats.orbits.codes.simsopt import HIT_WIDTHS, from_hits
from fluxmark.formats.orbits.options import ARRAY_AXES, PlotOptions
from fluxmark.formats.orbits.section import NoPoints, Section, chosen_plane
from fluxmark.formats.orbits.table import from_table
from fluxmark.formats.tables.memory import MemoryTable
from fluxmark.formats.tables.table import name_key
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import Orbit
from fluxmark.science.orbits.tracing.winding import turns_in_stack

DESC_ORDER = ("points", "planes", "orbits")
FEWEST_UNNAMED_PLANES = 4  # fewer do not show whether they are evenly spaced


def from_data(data: Any, options: PlotOptions) -> Section:
    if hasattr(data, "columns"):
        return from_table(MemoryTable.of_frame(data), options)
    if isinstance(data, Mapping):
        return from_named({str(name): _numbers(item) for name, item in data.items()}, options)
    if isinstance(data, np.ndarray) and data.dtype == object:
        data = data.tolist()
    if not isinstance(data, list | tuple):
        return from_array(_numbers(data), options)
    if len(data) > 2 and _numbers(data[0]).shape == (2,):  # the points of one orbit
        return from_array(_numbers(data), options)
    limits.ORBITS_PER_PLOT.check(len(data))
    items = [_numbers(item) for item in data]
    is_pair = len(items) == 2 and items[0].shape == items[1].shape
    if is_pair and (options.array_order or not _is_line(items[0])):
        return from_pair(items[0], items[1], options)
    return from_lines({str(i): item for i, item in enumerate(items)}, options)


def from_named(arrays: Mapping[str, Floats], options: PlotOptions) -> Section:
    """The arrays of an .npz file or a dict. Small companions, such as `phis`, are passed over."""
    by_key = {name_key(name): array for name, array in arrays.items()}
    first, second = by_key.get("r"), by_key.get("z")
    lines = {name: array for name, array in arrays.items() if array.ndim > 1 or not array.size}
    stacks = [name for name, array in lines.items() if array.ndim > 2]
    if first is not None and second is not None and first.ndim > 1:
        section = from_pair(first, second, options)
    elif not lines and (columns := [item for item in arrays.items() if item[1].size > 1]):
        section = from_table(MemoryTable(columns), options)
    elif len(stacks) == 2 == len(lines) and all(2 not in lines[name].shape[2:] for name in stacks):
        section = from_pair(lines[stacks[0]], lines[stacks[1]], options)
    elif len(stacks) > 1:
        raise BadInput(f"holds several plots, {listed(stacks)}. Save each in a file of its own.")
    elif stacks or len(lines) == 1:
        section = from_array(lines[stacks[0]] if stacks else next(iter(lines.values())), options)
    else:
        section = from_lines({n.removeprefix("arr_"): line for n, line in lines.items()}, options)
    if "time" in by_key and by_key["time"].size == 1 and np.isfinite(by_key["time"]).all():
        section.time = float(by_key["time"].item())
    return section


def from_lines(lines: Mapping[str, Floats], options: PlotOptions) -> Section:
    """One (n, 2) array for each orbit, or simsopt's hits."""
    filled = [line for line in lines.values() if line.size]
    if not filled:
        raise NoPoints("holds no points.")
    lying = all(line.ndim == 2 and len(line) == 2 for line in filled)
    width = filled[0].shape[-1]
    are_wide = width in HIT_WIDTHS and all(line.shape[1:] == (width,) for line in filled)
    if are_wide and not options.columns and (not lying or _has_plane_index(filled[0])):
        return from_hits({n: line.reshape(-1, width) for n, line in lines.items()}, options)
    if lying and any(line.shape[1] != 2 for line in filled) and not options.columns:
        lines = {name: line.T for name, line in lines.items()}
    orbits = [
        Orbit(name, _two_columns(line, options, f"orbit {quoted(name)}"), lost=not line.size)
        for name, line in lines.items()
    ]
    return Section("arrays", orbits)


def from_array(array: Floats, options: PlotOptions) -> Section:
    if not array.size:
        raise NoPoints("holds no points.")
    order: tuple[str, ...] | None = options.array_order
    if order is None and array.ndim == 2:
        return _from_rows(array.T if len(array) == 2 != array.shape[1] else array, options)
    if order is None and array.ndim == 3:
        if options.columns or (array.shape[2] in HIT_WIDTHS and _has_plane_index(array)):
            limits.ORBITS_PER_PLOT.check(len(array))
            return from_lines({str(i): line for i, line in enumerate(array)}, options)
        order = guess_order(array)
    if order is None or len(order) != array.ndim or "coordinates" not in order:
        raise BadInput(
            f"an array of shape {array.shape} is not (orbits, points, 2). "
            f"Give the array order: one of {', '.join(ARRAY_AXES)} for each axis."
        )
    return _from_stack(array, order, options)


def from_pair(first: Floats, second: Floats, options: PlotOptions) -> Section:
    """R and Z as two arrays; with three axes they are DESC's (transits, planes, lines)."""
    if first.shape != second.shape:
        raise BadInput(f"R has the shape {first.shape}, but Z has {second.shape}.")
    array = np.stack([first, second], axis=-1)
    order = options.array_order or (DESC_ORDER if first.ndim == 3 else None)
    if order is None:
        return from_array(array, options)
    if len(order) != first.ndim or "coordinates" in order:
        raise BadInput(f"R and Z have {first.ndim} axes each; the array order must name those.")
    section = _from_stack(array, (*order, "coordinates"), options)
    section.format = "DESC" if order == DESC_ORDER else section.format
    return section


def _from_stack(array: Floats, order: tuple[str, ...], options: PlotOptions) -> Section:
    note = f"The array's axes {array.shape} were read as {', '.join(order)}."
    complete = [*order, *(axis for axis in ARRAY_AXES if axis not in order)]
    array = array.reshape(array.shape + (1,) * (len(complete) - len(order)))
    array = array.transpose([complete.index(axis) for axis in ARRAY_AXES])
    limits.ORBITS_PER_PLOT.check(len(array))
    planes: int = array.shape[ARRAY_AXES.index("planes")]
    orbits = [
        Orbit(str(i), _two_columns(line, options, "each orbit"))
        for i, line in enumerate(array[..., chosen_plane(options, planes)])
    ]
    notes = [note]
    if planes >= FEWEST_UNNAMED_PLANES and array.shape[ARRAY_AXES.index("coordinates")] == 2:
        windings = turns_in_stack(array.swapaxes(2, 3), options.field_periods or 1, assumed=True)
        orbits = [replace(o, winding=turns) for o, turns in zip(orbits, windings, strict=True)]
        if any(windings):
            notes.append("For ι, the planes were taken to be evenly spaced, as the steps suggest.")
    return Section("arrays", orbits, planes=planes, notes=notes)


def _from_rows(rows: Floats, options: PlotOptions) -> Section:
    """One orbit, one line of simsopt's, or a table without a header."""
    if rows.shape[1] in HIT_WIDTHS and _has_plane_index(rows) and not options.columns:
        return from_hits({"0": rows}, options)
    limits.COLUMNS.check(rows.shape[1])
    table = MemoryTable(("", column) for column in rows.T)
    section = from_table(table, options, may_be_one_orbit=rows.shape[1] == 2)
    section.format = "arrays"
    return section


def _two_columns(line: Floats, options: PlotOptions, subject: str) -> Floats:
    if not line.size:
        return np.empty((0, 2))
    if line.ndim == 2 and options.columns:
        limits.COLUMNS.check(line.shape[1])
        table = MemoryTable(("", column) for column in line.T)
        return line[:, [table.chosen(column) for column in options.columns[-2:]]]
    if line.shape[1:] != (2,):
        raise BadInput(
            f"{subject} has the shape {line.shape}, not (points, 2). "
            "Keep R and Z, or give the positions of their columns."
        )
    return line


def _has_plane_index(rows: Floats) -> bool:
    index = rows[..., 1][np.isfinite(rows[..., 1])]
    return bool((index == np.round(index)).all())


def _is_line(array: Floats) -> bool:
    if array.ndim != 2:
        return not array.size
    return 2 in array.shape or (array.shape[1] in HIT_WIDTHS and _has_plane_index(array))


def _numbers(data: Any) -> Floats:
    try:
        array = np.ma.filled(data, np.nan) if np.ma.isMaskedArray(data) else np.asarray(data)
        array = array.astype(np.float64) if array.dtype == object else array  # None is NaN
    except (TypeError, ValueError) as error:
        raise BadInput("each point must be two numbers, R and Z.") from error
    if array.dtype.kind not in "iuf":
        raise BadInput(f"holds values of type {array.dtype}, where real numbers are expected.")
    return array if array.dtype.kind == "f" else array.astype(np.float64)

""".npy and .npz files, whose headers are checked before any data is loaded."""

import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.archives import checked_members
from fluxmark.formats.containers import container_of
from fluxmark.formats.named.files import npy_header
from fluxmark.formats.orbits.arrays.layouts import from_data
from fluxmark.formats.orbits.codes.simsopt import HIT_WIDTHS
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.section import PlotReader, Section

SAFE_LINE = 'np.savez("orbits.npz", *list_of_arrays)'


def read_npy(path: Path, options: PlotOptions) -> Section:
    with path.open("rb") as file:
        shape, dtype = npy_header(file, SAFE_LINE)
        limits.POINTS_PER_PLOT.check(_points(shape, dtype))
        if file.tell() + math.prod(shape) * dtype.itemsize > path.stat().st_size:
            raise BadInput(f"cut short: it is too small for its array of shape {shape}.")
    array = np.load(path, allow_pickle=False)
    section = from_data({n: array[n] for n in dtype.names} if dtype.names else array, options)
    section.format = "npy" if section.format == "arrays" else section.format
    return section


def read_npz(path: Path, options: PlotOptions) -> Section:
    with zipfile.ZipFile(path) as archive:
        members, points = [], 0.0
        for member in checked_members(archive):
            with archive.open(member) as file:
                shape, dtype = npy_header(file, SAFE_LINE)
            if dtype.kind in "iuf":
                members.append(member)
                points += _points(shape, dtype)
        limits.POINTS_PER_PLOT.check(points)
        arrays = {}
        for member in members:
            with archive.open(member) as file:
                name = member.filename.removesuffix(".npy")
                arrays[name] = npy.read_array(file, allow_pickle=False)
    section = from_data(arrays, options)
    section.format = "npz" if section.format == "arrays" else section.format
    return section


NPY = PlotReader("npy", read_npy, (".npy",), lambda path: container_of(path) == "npy")
NPZ = PlotReader("npz", read_npz, (".npz",), lambda path: container_of(path) == "npz")


def _points(shape: tuple[int, ...], dtype: np.dtype[Any]) -> float:
    """How many points an array amounts to, its padding and all its planes included."""
    values = math.prod(shape) * max(1, dtype.itemsize // 8)
    return values // (shape[-1] if shape[1:] and shape[-1] in HIT_WIDTHS else 2)

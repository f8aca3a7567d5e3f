""".npy and .npz files, whose headers are checked before any data is loaded."""

import math
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.archives import checked_members
from fluxmark.formats.containers import container_of, pickle_refusal
from fluxmark.formats.orbits.arrays import from_data
from fluxmark.formats.orbits.codes.simsopt import HIT_COLUMNS
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.section import PlotReader, Section

SAFE_LINE = 'np.savez("orbits.npz", *list_of_arrays)'


def read_npy(path: Path, options: PlotOptions) -> Section:
    with path.open("rb") as file:
        shape, dtype = header(file)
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
                shape, dtype = header(file)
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


def header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    major, _ = npy.read_magic(file)
    read = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    if dtype.hasobject:
        raise pickle_refusal(SAFE_LINE)
    if min(shape, default=0) < 0:
        raise BadInput(f"damaged: it claims an array of shape {shape}.")
    return shape, dtype


def _points(shape: tuple[int, ...], dtype: np.dtype[Any]) -> float:
    """How many points an array amounts to, its padding and all its planes included."""
    values = math.prod(shape) * max(1, dtype.itemsize // 8)
    return values // (HIT_COLUMNS if shape[-1:] == (HIT_COLUMNS,) else 2)

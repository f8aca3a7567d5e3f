"""One way into a file of named arrays, whichever program saved it."""

import math
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from fluxmark.errors import BadInput
from fluxmark.formats import hdf5, limits
from fluxmark.formats.archives import checked_members
from fluxmark.formats.containers import container_of, pickle_refusal
from fluxmark.formats.folders import walk
from fluxmark.formats.named.array import Arrays, NamedArray
from fluxmark.formats.named.hdf5_files import hdf5_arrays
from fluxmark.formats.named.memory import arrays_in
from fluxmark.formats.named.zarr_stores import is_zarr, zarr_arrays
from fluxmark.science.large_arrays import MOST_IN_MEMORY, in_temporary_file

SUFFIXES = (".mat", ".nc", ".nc4", ".cdf", ".h5", ".hdf5", ".hdf", ".npz", ".sav", ".idl")
SAFE_LINE = 'np.savez("shot.npz", time=time, sxr=sxr)'


def holds_named_arrays(path: Path) -> bool:
    if path.is_dir():
        return is_zarr(path)
    return container_of(path) in ("hdf5", "matlab", "netcdf", "idl", "npz")


@contextmanager
def open_arrays(path: Path) -> Iterator[tuple[str, Arrays]]:
    """The name of the format, and the arrays, which can be read while the block lasts."""
    if path.is_dir():
        list(walk(path, Path.is_symlink))  # refuses a link that leads out
        yield "zarr", zarr_arrays(path)
    elif (container := container_of(path)) == "hdf5":
        with hdf5.open_file(path) as file:
            is_netcdf = "_NCProperties" in file.attrs
            name = "MATLAB" if path.suffix == ".mat" else "netCDF" if is_netcdf else "HDF5"
            yield name, hdf5_arrays(file)
    elif container == "npz":
        with zipfile.ZipFile(path) as archive:
            yield "npz", _npz_arrays(archive)
    elif container in _READ_WHOLE:
        limits.UNPACKED_BYTES.check(path.stat().st_size)
        name, read = _READ_WHOLE[container]
        yield name, arrays_in(read(path))
    else:
        raise BadInput(f"a {container} file, where named arrays are expected.")


def _read_matlab(path: Path) -> Any:
    from scipy.io import loadmat, whosmat

    limits.UNPACKED_BYTES.check(8 * sum(math.prod(shape) for _, shape, _ in whosmat(path)))
    content = loadmat(path, simplify_cells=True)
    content.pop("None", None)  # SciPy's name for an object that only MATLAB can read
    return {name: value for name, value in content.items() if not name.startswith("__")}


def _read_idl(path: Path) -> Any:
    from scipy.io import readsav

    with warnings.catch_warnings(action="ignore"):  # about records that hold no data
        return readsav(str(path), python_dict=True)


def _read_netcdf3(path: Path) -> Any:
    from scipy.io import netcdf_file

    with path.open("rb") as file:
        return netcdf_file(file, mmap=False)


_READ_WHOLE = {
    "matlab": ("MATLAB", _read_matlab),
    "idl": ("IDL", _read_idl),
    "netcdf": ("netCDF", _read_netcdf3),
}


def _npz_arrays(archive: zipfile.ZipFile) -> Arrays:
    arrays = {}
    for member in checked_members(archive):
        with archive.open(member) as file:
            shape, dtype = npy_header(file, SAFE_LINE)
        if dtype.kind in "biufSU":
            arrays[member.filename.removesuffix(".npy")] = _member(archive, member, shape, dtype)
    return arrays


def _member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> NamedArray:
    @cache
    def whole() -> Any:
        if math.prod(shape) * dtype.itemsize > member.file_size:
            raise BadInput(f"cut short: it is too small for its array of shape {shape}.")
        with archive.open(member) as file:
            values = npy.read_array(file, allow_pickle=False)
        is_long = values.ndim == 1 and len(values) > MOST_IN_MEMORY and dtype.kind == "f"
        return in_temporary_file(iter([values])) if is_long else values

    return NamedArray(shape, lambda part: whole()[part], is_text=dtype.kind in "SU")


def npy_header(file: IO[bytes], safe_line: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
    major, _ = npy.read_magic(file)
    read = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    if dtype.hasobject:
        raise pickle_refusal(safe_line)
    if min(shape, default=0) < 0:
        raise BadInput(f"damaged: it claims an array of shape {shape}.")
    return shape, dtype

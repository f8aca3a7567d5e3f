"""HDF5 as named arrays, which covers netCDF 4 and MATLAB 7.3."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fluxmark.formats import hdf5, limits
from fluxmark.formats.named.array import Arrays, NamedArray, Part

BARE_DIMENSION = b"This is a netCDF dimension but not"


def hdf5_arrays(file: Any) -> Arrays:
    """The visit follows no link, so it stays inside the file."""
    arrays: dict[str, NamedArray] = {}

    def visit(path: str, node: Any) -> None:
        if isinstance(path, str) and not path.startswith(("#refs#", "#subsystem#")):
            arrays.update(_arrays(file, path, node))
            limits.ARRAYS.check(len(arrays))

    file.visititems(visit)
    return arrays


def bare_array(file: Any, dataset: Any, path: str) -> NamedArray:
    """Its numbers as they are stored, whatever its attributes say."""
    fetch = partial(_fetch, dataset, path)
    return NamedArray(dataset.shape, fetch, file_bytes=file.id.get_filesize())


def _fetch(dataset: Any, path: str, part: Part) -> Any:
    return hdf5.read(hdf5.inside(dataset, path), limits.SAMPLES_PER_SHOT, part)


def _arrays(
    file: Any, path: str, node: Any, may_hold_cells: bool = True
) -> Iterator[tuple[str, NamedArray]]:
    import h5py

    if getattr(node, "shape", None) is None:
        return
    attributes, fetch = node.attrs, partial(_fetch, node, path)

    if node.dtype.names:
        for name in node.dtype.names:
            if node.dtype[name].kind in "biuf":
                column = lambda part, name=name: fetch(part)[name]  # noqa: E731
                yield f"{path}/{name}", NamedArray(node.shape, column)
    elif h5py.check_ref_dtype(node.dtype) is h5py.Reference and may_hold_cells:  # a cell array
        limits.ARRAYS.check(node.size)
        for index, reference in enumerate(fetch(()).flat):
            yield from _arrays(file, f"{path}/{index}", file[reference], may_hold_cells=False)
    elif h5py.check_string_dtype(node.dtype):
        yield path, NamedArray(node.shape, fetch, is_text=True, dimensions=_dimensions(node))
    elif hdf5.is_numeric(node) and not _is_bare_dimension(attributes):
        array = replace(
            bare_array(file, node, path), attributes=attributes, dimensions=_dimensions(node)
        )
        if "MATLAB_empty" in attributes:  # what is stored is its shape
            yield path, NamedArray((0,), lambda part: np.empty(0))
        elif "MATLAB_class" not in attributes:
            yield path, array
        elif attributes["MATLAB_class"] != b"char":
            yield path, _transposed(array)


def _is_bare_dimension(attributes: Any) -> bool:
    name = attributes.get("NAME")
    return isinstance(name, bytes) and name.startswith(BARE_DIMENSION)


def _dimensions(dataset: Any) -> tuple[str, ...]:
    if "DIMENSION_LIST" not in dataset.attrs or not all(map(len, dataset.dims)):
        return ()
    return tuple(scales[0].name.rpartition("/")[2] for scales in dataset.dims)


def _transposed(array: NamedArray) -> NamedArray:
    """As MATLAB shows it: it stores the axes in reverse."""

    def fetch(part: Part) -> Any:
        whole = (*part, *[slice(None)] * (len(array.shape) - len(part)))
        return array.fetch(whole[::-1]).T

    return replace(array, shape=array.shape[::-1], fetch=fetch)

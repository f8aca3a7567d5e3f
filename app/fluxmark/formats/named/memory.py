"""Nested data in memory as named arrays: dicts, structs, cell arrays, pandas and xarray."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from fluxmark.formats import limits
from fluxmark.formats.named.array import Arrays, NamedArray


def arrays_in(data: Any) -> Arrays:
    arrays = {}
    for path, array in _flattened("", data):
        arrays[path.strip("/")] = array
        limits.ARRAYS.check(len(arrays))
    return arrays


def _flattened(path: str, data: Any) -> Iterator[tuple[str, NamedArray]]:
    if hasattr(data, "subtree"):  # xarray's DataTree
        for node in data.subtree:
            yield from _flattened(path + node.path.rstrip("/"), node.to_dataset(inherit=False))
    elif hasattr(data, "variables"):  # xarray's Dataset, or a netCDF 3 file
        for name, variable in data.variables.items():
            yield from _variable(f"{path}/{name}", variable)
    elif hasattr(data, "coords"):  # xarray's DataArray
        yield from _flattened(path, data.to_dataset(name=(not path and data.name) or "data"))
    elif hasattr(data, "index") and hasattr(data, "to_numpy") and data.ndim == 1:  # a Series
        yield from _flattened(path, {"data": data.to_numpy(), "time": data.index.to_numpy()})
    elif isinstance(data, Mapping):
        for name, inner in data.items():
            yield from _flattened(f"{path}/{name}", inner)
    elif isinstance(data, list) and any(isinstance(item, Mapping) for item in data):
        yield from _flattened(path, dict(enumerate(data)))
    else:
        yield from _array(path, np.ma.filled(data * 1.0, np.nan) if np.ma.isMA(data) else data)


def _variable(path: str, variable: Any) -> Iterator[tuple[str, NamedArray]]:
    is_xarray = hasattr(variable, "dims")
    dimensions = tuple(map(str, variable.dims if is_xarray else variable.dimensions))
    attributes = variable.attrs if is_xarray else variable._attributes
    stored = variable if is_xarray else variable.data  # xarray loads only the part asked for
    if stored.dtype.kind in "biuf":
        yield (
            path,
            NamedArray(
                variable.shape, lambda part: np.asarray(stored[part]), False, attributes, dimensions
            ),
        )
    else:
        yield from _array(path, variable.data, dimensions)


def _array(
    path: str, data: Any, dimensions: tuple[str, ...] = ()
) -> Iterator[tuple[str, NamedArray]]:
    array, attributes = np.asarray(data), {}
    if array.dtype.names:  # IDL's structs are records of one row
        fields = {name: array[name] for name in array.dtype.names}
        yield from _flattened(path, {n: v.item() if v.size == 1 else v for n, v in fields.items()})
        return
    if array.dtype.kind == "m":
        array, attributes = array / np.timedelta64(1, "s"), {"units": "s"}
    kinds = {type(item) for item in array.flat} if array.dtype == object else set()
    is_text = array.dtype.kind in "SUT" or bool(kinds and kinds <= {str, bytes})
    if kinds & {np.ndarray, np.recarray, dict, list}:  # a cell array
        yield from _flattened(path, dict(enumerate(array.flat)))
        return
    if kinds and kinds <= {float, int, type(None)}:
        array = array.astype(float)
    if is_text or array.dtype.kind in "biuf":
        yield (
            path,
            NamedArray(array.shape, lambda part: array[part], is_text, attributes, dimensions),
        )

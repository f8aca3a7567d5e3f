"""Zarr, in its formats 2 and 3, as named arrays."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.formats import limits
from fluxmark.formats.containers import pickle_refusal
from fluxmark.formats.folders import natural_key
from fluxmark.formats.named.array import Arrays, NamedArray, Part


def is_zarr(path: Path) -> bool:
    return any((path / name).is_file() for name in ("zarr.json", ".zgroup", ".zarray"))


def zarr_arrays(path: Path) -> Arrays:
    import zarr

    root = zarr.open(zarr.storage.LocalStore(path, read_only=True), mode="r")
    members = dict(root.members(max_depth=None)) if isinstance(root, zarr.Group) else {"data": root}
    return named((name, members[name]) for name in sorted(members, key=natural_key))


def named(nodes: Iterable[tuple[str, Any]]) -> Arrays:
    """Groups, and None for a node that is missing, are passed over."""
    return {
        path: _named(node)
        for path, node in nodes
        if hasattr(node, "shape") and node.dtype.kind in "biufSUTO"
    }


def _named(array: Any) -> NamedArray:
    def fetch(part: Part) -> Any:
        stated = array.metadata.to_dict()
        if (
            "pickle"
            in str([stated.get(key) for key in ("compressor", "filters", "codecs")]).lower()
        ):
            raise pickle_refusal("dataset.to_zarr(path), with numbers or plain text only")
        limits.SAMPLES_PER_SHOT.check(math.prod(array.chunks))
        limits.HDF5_CHUNKS.check(array.nchunks)
        return np.asarray(array[part])

    attributes = dict(array.attrs)
    names = attributes.get("_ARRAY_DIMENSIONS") or getattr(array.metadata, "dimension_names", ())
    # In format 2 xarray keeps the fill value here, and zarr's own default of 0 is a fair sample.
    if "_ARRAY_DIMENSIONS" in attributes and array.metadata.fill_value:
        attributes["_FillValue"] = array.metadata.fill_value
    is_text = array.dtype.kind not in "biuf"
    return NamedArray(array.shape, fetch, is_text, attributes, tuple(map(str, names or ())))

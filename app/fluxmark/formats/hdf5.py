"""HDF5 access that stays inside the file and checks sizes before reading."""

import math
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted
from fluxmark.formats.limits import Limit

MOST_SOFT_LINKS = 8


def open_file(path: Path) -> Any:
    import h5py

    # Locks fail on the network file systems of clusters, and nothing is written here.
    return h5py.File(path, "r", locking=False)


def find(group: Any, path: str, links_left: int = MOST_SOFT_LINKS) -> Any:
    """The group or dataset at `path`, or None.

    Each step is looked at before it is taken, since HDF5 opens an external link's file as soon
    as a path passes through it.
    """
    import h5py

    node = group
    for step in PurePosixPath(path).parts:
        if not isinstance(node, h5py.Group):
            return None
        link = h5py.HardLink() if step == "/" else node.get(step, getlink=True)
        if link is None:
            return None
        if isinstance(link, h5py.HardLink):
            node = node[step]
        elif isinstance(link, h5py.SoftLink) and links_left:
            node = find(node, link.path, links_left - 1)
        else:
            raise _outside(path)
    if isinstance(node, h5py.Dataset) and (node.is_virtual or node.external):
        raise _outside(path)
    return node


def is_numeric(node: Any) -> bool:
    return getattr(node, "shape", None) is not None and node.dtype.kind in "biuf"


def require(group: Any, path: str, dimensions: int) -> Any:
    dataset = find(group, path)
    if not is_numeric(dataset) or dataset.ndim != dimensions:
        raise BadInput(f"{path} is missing, or is not a {dimensions}-D array of numbers.")
    return dataset


def read(dataset: Any, limit: Limit, part: tuple[slice | int, ...] = ()) -> NDArray[Any]:
    """`dataset[part]`, unless that or one compressed chunk of it is past the limit."""
    limit.check(np.broadcast_to(False, dataset.shape)[part].size)
    limit.check(math.prod(dataset.chunks or ()))
    return np.asarray(dataset[part])


def scalar(group: Any, path: str) -> float | None:
    """A finite number, stored alone or as an array of length 1."""
    dataset = find(group, path)
    if not is_numeric(dataset) or dataset.size != 1:
        return None
    value = float(read(dataset, _SCALAR_CHUNK).item())
    return value if math.isfinite(value) else None


_SCALAR_CHUNK = Limit(2**20, "values in the chunk of one number", "Save it without chunks.")


def _outside(path: str) -> BadInput:
    return BadInput(
        f"{quoted(path)} refers to data outside this file, or to itself. "
        "Save a copy that holds the data."
    )

"""HDF5 access that stays inside the file and checks sizes before reading."""

import math
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import container_of
from fluxmark.formats.failures import quoted

MOST_SOFT_LINKS = 8


def open_file(path: Path) -> Any:
    import h5py

    # Locks fail on the network file systems of clusters, and nothing is written here.
    return h5py.File(path, "r", locking=False)


def members(path: Path) -> list[str]:
    """The names at the top of an HDF5 file; none for any other file."""
    if container_of(path) != "hdf5":
        return []
    with open_file(path) as file:
        return list(file)


def find(group: Any, path: str) -> Any:
    """The group or dataset at `path`, or None.

    Each step is looked at before it is taken, since HDF5 opens an external link's file as soon
    as a path passes through it.
    """
    import h5py

    node, steps, soft_links = group, list(PurePosixPath(path).parts), 0
    while steps:
        step = steps.pop(0)
        if not isinstance(node, h5py.Group):
            return None
        link = h5py.HardLink() if step == "/" else node.get(step, getlink=True)
        if link is None:
            return None
        if isinstance(link, h5py.HardLink):
            node = node[step]
        elif isinstance(link, h5py.SoftLink) and soft_links < MOST_SOFT_LINKS:
            steps[:0] = PurePosixPath(link.path).parts
            soft_links += 1
        else:
            raise _outside(path)
    return inside(node, path) if isinstance(node, h5py.Dataset) else node


def inside(dataset: Any, path: str) -> Any:
    """The dataset, unless its data lies in another file."""
    if dataset.is_virtual or dataset.external:
        raise _outside(path)
    return dataset


def is_numeric(node: Any) -> bool:
    return getattr(node, "shape", None) is not None and node.dtype.kind in "biuf"


def require(group: Any, path: str, dimensions: int) -> Any:
    dataset = find(group, path)
    if not is_numeric(dataset) or dataset.ndim != dimensions:
        raise BadInput(f"{path} is missing, or is not a {dimensions}-D array of numbers.")
    return dataset


def read(dataset: Any, limit: limits.Limit, part: tuple[slice | int, ...] = ()) -> NDArray[Any]:
    """`dataset[part]`, unless that or one compressed chunk of it is past the limit."""
    limit.check(np.broadcast_to(False, dataset.shape)[part].size)
    if dataset.chunks:
        limit.check(math.prod(dataset.chunks))
        limits.HDF5_CHUNKS.check(dataset.size / math.prod(dataset.chunks))
    return np.asarray(dataset[part])


def scalar(group: Any, path: str) -> float | None:
    """A finite number, stored alone or as an array of length 1."""
    dataset = find(group, path)
    if not is_numeric(dataset) or dataset.size != 1:
        return None
    value = float(read(dataset, limits.SAMPLES_PER_SIGNAL).item())
    return value if math.isfinite(value) else None


def _outside(path: str) -> BadInput:
    return BadInput(
        f"{quoted(path)} refers to data outside this file, or to itself. "
        "Save a copy that holds the data."
    )

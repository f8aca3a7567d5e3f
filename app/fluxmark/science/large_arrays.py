"""Signals too long to hold in memory. They lie in files, and are worked on a batch at a time."""

import mmap
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fluxmark.errors import Unavailable
from fluxmark.science.arrays import Ints

MOST_IN_MEMORY = 2**24  # values of one array
BATCH = 2**22  # values
SHORTEST_MAPPED = 2**22  # values: a shorter array is not worth a file, nor watching
_RELEASE_SECONDS = 0.02


def batches(length: int, width: int = 1) -> Iterator[slice]:
    """Of rows that hold `width` values. An array that fits in memory is a single batch."""
    if length * width <= MOST_IN_MEMORY:
        yield slice(0, length)
        return
    size = max(BATCH // width, 1)
    for first in range(0, length, size):
        yield slice(first, min(first + size, length))
        _RELEASER.release()  # a quick pass touches gigabytes between two turns of its thread


def from_batches(
    make: Callable[[slice], NDArray[Any]], length: int, width: int = 1
) -> NDArray[Any]:
    """The array of which `make` gives any part, from `width` values for each of its own."""
    parts = map(make, batches(length, width))
    if length > MOST_IN_MEMORY:
        return in_temporary_file(parts)
    first, *others = parts
    return np.concatenate([first, *others]) if others else first


def transformed(
    change: Callable[[NDArray[Any]], NDArray[Any]], values: NDArray[Any]
) -> NDArray[Any]:
    """`change(values)`, for a change that treats each value by itself."""
    return from_batches(lambda batch: change(values[batch]), len(values))


def picked(values: NDArray[Any], places: Ints) -> NDArray[Any]:
    """`values[places]`. To touch a value maps all those around it, so a few are taken at a time."""
    spacing = -(-len(values) // max(len(places), 1))
    return from_batches(lambda batch: values[places[batch]], len(places), spacing)


def every(values: NDArray[Any], stride: int) -> NDArray[Any]:
    """`values[::stride]`, for a glance at a signal."""
    if len(values) <= MOST_IN_MEMORY:
        return values[::stride]
    return picked(values, np.arange(0, len(values), stride))


def count_finite(values: NDArray[Any]) -> int:
    return sum(int(np.count_nonzero(np.isfinite(values[batch]))) for batch in batches(len(values)))


def in_temporary_file(parts: Iterator[NDArray[Any]]) -> NDArray[Any]:
    """The parts end to end. The file has no name, and goes when the array does."""
    try:
        with tempfile.TemporaryFile() as file:
            for part in parts:
                file.write(np.ascontiguousarray(part).data)
            file.flush()
            return released_when_read(np.memmap(file, part.dtype, "r+"))
    except OSError as error:
        if not error.errno:  # from the reader behind `parts`
            raise
        raise Unavailable(
            f"A long signal needs room in {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder with more."
        ) from error


def released_when_read(mapped: NDArray[Any]) -> NDArray[Any]:
    """A mapped file whose pages leave this process soon after they are touched.

    The system would drop them only when it runs short, and by then a cluster's scheduler has
    killed the job for its size. They stay in the system's cache, so to touch one again is cheap.
    """
    if mapped.size >= SHORTEST_MAPPED and hasattr(mmap, "MADV_DONTNEED"):
        _RELEASER.watch(mapped.base)
    return np.asarray(mapped)


class _Releaser:
    """One thread, for as long as there is a map to watch."""

    def __init__(self) -> None:
        self._maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
        self._lock, self._is_running = threading.Lock(), False

    def watch(self, pages: Any) -> None:
        with self._lock:
            self._maps.add(pages)
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, name="releaser", daemon=True).start()

    def _run(self) -> None:
        while self._has_work():
            self.release()
            time.sleep(_RELEASE_SECONDS)

    def release(self) -> None:
        with self._lock:
            for pages in self._maps:
                pages.madvise(mmap.MADV_DONTNEED)

    def _has_work(self) -> bool:
        with self._lock:
            self._is_running = bool(self._maps)
            return self._is_running


_RELEASER = _Releaser()

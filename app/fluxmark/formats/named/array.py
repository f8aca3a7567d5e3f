"""One array of a file, of which nothing is read until it is asked for."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fluxmark.formats import limits
from fluxmark.formats.tables.memory import as_floats
from fluxmark.science.arrays import Floats
from fluxmark.science.large_arrays import MOST_IN_MEMORY, from_batches

Part = tuple[slice | int, ...]

# Files often pack all channels into one chunk, which should be unpacked once and not for each.
KEPT_WHOLE_SAMPLES = 30_000_000


@dataclass(frozen=True)
class NamedArray:
    shape: tuple[int, ...]
    fetch: Callable[[Part], NDArray[Any]]  # as stored
    is_text: bool = False
    attributes: Mapping[str, Any] = field(default_factory=dict)
    dimensions: tuple[str, ...] = ()  # their names, where the format has them
    file_bytes: int | None = None  # where a part can be read without the rest

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def unit(self) -> str | None:
        units = (np.ravel(self.attributes.get(key, [])) for key in ("units", "unit", "Units"))
        return next((_text(unit[0]) or None for unit in units if unit.size == 1), None)

    def samples(self, part: Part) -> Floats:
        """The `numbers` of one signal, which are read in batches if they are many."""
        chosen = np.broadcast_to(False, self.shape)[part]
        if self.file_bytes is None or chosen.ndim != 1 or chosen.size <= MOST_IN_MEMORY:
            return self.numbers(part)
        limits.check_samples(chosen.size, limits.SAMPLES_PER_SIGNAL, self.file_bytes)
        whole = [*part, *[slice(None)] * (len(self.shape) - len(part))]
        axis = next(place for place, each in enumerate(whole) if isinstance(each, slice))
        places = range(self.shape[axis])[cast(slice, whole[axis])]

        def read(batch: slice) -> Floats:
            whole[axis] = slice(places[batch].start, places[batch].stop, places.step)
            return self.numbers(tuple(whole))

        return from_batches(read, chosen.size)

    def numbers(self, part: Part = (), limit: limits.Limit = limits.SAMPLES_PER_SIGNAL) -> Floats:
        """With NaN for the fill value, and scaled, as netCDF's conventions have it."""
        limit.check(np.broadcast_to(False, self.shape)[part].size)
        is_kept = part and len(self.shape) > 1 and self.size <= KEPT_WHOLE_SAMPLES
        stored = np.array(self._whole[part]) if is_kept else np.asarray(self.fetch(part))
        values = as_floats(stored)
        for key in ("_FillValue", "missing_value"):
            if (fill := self.number(key)) is not None and (stored == fill).any():
                values = np.where(stored == fill, np.nan, values)
        scale, offset = self.number("scale_factor"), self.number("add_offset")
        return values * (scale or 1) + (offset or 0) if scale or offset else values

    @cached_property
    def _whole(self) -> NDArray[Any]:
        return self.fetch(())

    def texts(self) -> list[str]:
        limits.COLUMNS.check(self.size)
        return [_text(item) for item in np.ravel(self.fetch(()))]

    def number(self, attribute: str) -> Any:
        value = np.ravel(self.attributes.get(attribute, []))
        return value[0] if value.size == 1 and value.dtype.kind in "biuf" else None

    def squeezed(self) -> "NamedArray":
        """Without its axes of length 1; MATLAB saves every vector as a matrix."""
        kept = [axis for axis, length in enumerate(self.shape) if length != 1]
        if len(kept) == len(self.shape):
            return self

        def fetch(part: Part) -> NDArray[Any]:
            given = dict(zip(kept, [*part, *[slice(None)] * len(kept)], strict=False))
            return self.fetch(tuple(given.get(axis, 0) for axis in range(len(self.shape))))

        names = tuple(self.dimensions[axis] for axis in kept) if self.dimensions else ()
        shape = tuple(self.shape[axis] for axis in kept)
        return replace(self, shape=shape, fetch=fetch, dimensions=names)


Arrays = Mapping[str, NamedArray]  # by path, with a slash after each group or struct


def _text(item: Any) -> str:
    return (item.decode(errors="replace") if isinstance(item, bytes) else str(item)).strip()

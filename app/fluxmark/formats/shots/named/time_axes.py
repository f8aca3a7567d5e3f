"""Which arrays of a file are times, and which of them belongs to a signal."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import PurePosixPath

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.named import Arrays, NamedArray
from fluxmark.formats.shots.options import ShotOptions
from fluxmark.formats.shots.time_units import PER_SECOND, TimeUnits
from fluxmark.formats.shots.timebase import clean, from_time_axis
from fluxmark.formats.tables.table import Heading, name_key
from fluxmark.science.arrays import Floats
from fluxmark.science.large_arrays import MOST_IN_MEMORY, count_finite, transformed
from fluxmark.science.shots.shot import Signal

TIME_WORD = r"(?:time(?:s|base|axis|ax|vec|vector)?|taxis|tvec|tbase|seconds|tt|t)"
# What stands beside the word names the signal that the times are for, as in t_sxr or ipTime.
TIME_NAME = re.compile(rf"{TIME_WORD}(.*)|(.*?){TIME_WORD}")
GLANCED_TIMES = 1000


class TimeAxis:
    """An array of times, of which only the window that was asked for is read."""

    def __init__(
        self, path: str, array: NamedArray, units: TimeUnits, window: tuple[float, float] | None
    ) -> None:
        self.path, self.array, self._units, self._window = path, array, units, window

    @cached_property
    def glance(self) -> Floats:
        """The first times, and the last."""
        ends = (slice(GLANCED_TIMES), slice(max(GLANCED_TIMES, self.array.size - 1), None))
        return np.concatenate([self.array.numbers((part,)) for part in ends])

    @property
    def rises(self) -> bool:
        known = self.glance[np.isfinite(self.glance)]
        return len(known) > 1 and bool(known[-1] > known[0] and (np.diff(known) >= 0).all())

    @cached_property
    def _per_second(self) -> float:
        named = Heading.of(PurePosixPath(self.path).name).unit or ""
        stated = (self.array.unit or "").partition(" since ")[0]
        unit = stated or (named if named.casefold() in PER_SECOND else None)
        return self._units.per_second(self.glance, unit)

    @cached_property
    def part(self) -> slice:
        if not self._window:
            return slice(None)
        first, last = (
            bisect_left(range(self.array.size), time * self._per_second, key=self._time_at)
            for time in self._window
        )
        return slice(first, last)

    def _time_at(self, index: int) -> float:
        return float(self.array.numbers((index,)))

    @cached_property
    def _seconds(self) -> Floats:
        times = self.array.samples((self.part,))
        return (
            times if self._per_second == 1 else transformed(lambda t: t / self._per_second, times)
        )

    @cached_property
    def _grid(self) -> Signal | None:
        """Worked out once, for all the channels that have every sample."""
        zeros = np.broadcast_to(np.float32(0), len(self._seconds))
        return from_time_axis(self._seconds, zeros, [], self.path)

    def signal(self, values: Floats, notes: list[str], name: str) -> Signal | None:
        """From the samples of `part`."""
        if (cleaned := clean(values)) is None:
            return None
        grid = self._grid
        is_on_grid = grid and len(grid.values) == len(values) == len(self._seconds)
        # To find the rate of a signal with gaps takes all its times in memory.
        keeps_grid = len(values) > MOST_IN_MEMORY or count_finite(values) == len(values)
        if grid and is_on_grid and keeps_grid and count_finite(grid.values) == len(values):
            return Signal(cleaned, grid.start, grid.rate, grid.uneven_times)
        return from_time_axis(self._seconds, values, notes, name)


class TimeAxes:
    def __init__(self, arrays: Arrays, options: ShotOptions, notes: list[str]) -> None:
        units = TimeUnits(options, notes)
        vectors = {
            path: TimeAxis(path, array, units, options.window)
            for path, array in arrays.items()
            if len(array.shape) == 1 and array.size and not array.is_text
        }
        self._chosen = _chosen(list(vectors), options)
        leaves = {_leaf_key(path) for path in arrays}
        self.by_path = {
            path: axis
            for path, axis in vectors.items()
            if path in self._chosen or _is_time(axis, leaves)
        }
        self._by_group = defaultdict(list)
        for path, axis in self.by_path.items():
            self._by_group[group_of(path)].append(axis)

    def of(self, path: str, array: NamedArray) -> tuple[TimeAxis, int] | None:
        """A signal's times, and the axis along which they run."""
        # A file may have thousands of axes, and the one in a signal's own group is the nearest.
        near = [*self._by_group[group_of(path)], *map(self.by_path.__getitem__, self._chosen)]
        has_near = any(_along(axis, path, array) is not None for axis in near)
        fits = {}
        for axis in near if has_near else self.by_path.values():
            if (along := _along(axis, path, array)) is not None:
                rank = (axis.path in self._chosen, *_kinship(axis.path, path))
                fits[axis] = rank, along
        best = max((rank for rank, _ in fits.values()), default=None)
        found = [axis for axis, (rank, _) in fits.items() if rank == best]
        if any(not np.array_equal(axis.glance, found[0].glance, True) for axis in found[1:]):
            raise BadInput(
                f"the times of {quoted(path)} could be {listed([axis.path for axis in found])}. "
                "Say which array is the time."
            )
        return (found[0], fits[found[0]][1]) if found else None


def _chosen(paths: list[str], options: ShotOptions) -> list[str]:
    if options.time_name is None:
        return []
    key = name_key(str(options.time_name)).replace(".", "/")
    chosen = [path for path in paths if f"/{name_key(path)}".endswith(f"/{key}")]
    if not chosen:
        raise BadInput(
            f"no 1-D array is named {quoted(options.time_name)}. It has {listed(paths)}."
        )
    return chosen


def group_of(path: str) -> str:
    return path.rpartition("/")[0]


def _leaf_key(path: str) -> str:
    return Heading.of(PurePosixPath(path).name).key


def _subject(path: str) -> str | None:
    """What a time axis is named for: "" for plain `time`, and None if the name is no time's."""
    match = TIME_NAME.fullmatch(_leaf_key(path))
    return match and (match[1] or match[2] or "")


def names_time(name: str) -> bool:
    return bool(re.search(rf"time|^{TIME_WORD}([\W_\d]|$)|[\W_]t$", name.casefold()))


def _is_time(axis: TimeAxis, leaves: set[str]) -> bool:
    """Its numbers must rise too, since T and t_e are temperatures."""
    if _leaf_key(axis.path) == "time":
        return True
    is_named_so = names_time(PurePosixPath(axis.path).name) or _subject(axis.path) in leaves
    has_unit = (axis.array.unit or "").partition(" since ")[0].casefold() in PER_SECOND
    return bool(is_named_so or has_unit) and axis.rises


def _along(axis: TimeAxis, path: str, array: NamedArray) -> int | None:
    name, length = PurePosixPath(axis.path).name, axis.array.size
    if array.dimensions:
        names = {name, *axis.array.dimensions}
        same = [i for i, each in enumerate(array.dimensions) if each in names]
        return next((i for i in same if array.shape[i] == length), None)
    if array.shape.count(length) == 1:
        return array.shape.index(length)
    # Digitisers hand over one time more or less than they have samples.
    if len(array.shape) > 1 or abs(array.size - length) != 1:
        return None
    _, is_sibling, is_named_for_it, _ = _kinship(axis.path, path)
    return 0 if is_named_for_it or (is_sibling and "/" in path) else None


def shared_depth(paths: Iterable[Sequence[str]]) -> int:
    """How many groups the paths, given as their parts, start with alike."""
    return sum(1 for _ in takewhile(lambda same: len(set(same)) == 1, zip(*paths, strict=False)))


def _kinship(axis: str, path: str) -> tuple[int, bool, int, bool]:
    """The nearer in the tree the better; then one named for the signal; then plain `time`."""
    own, its = PurePosixPath(axis).parent.parts, PurePosixPath(path).parent.parts
    shared = shared_depth([own, its])
    subject, leaf = _subject(axis), _leaf_key(path)
    named_for_it = len(subject) if subject and subject in leaf else 0
    return 2 * shared - len(own), own == its, named_for_it, not subject

"""A shot in named arrays that follow no standard: signals are told by their names and shapes."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.named import Arrays, NamedArray
from fluxmark.formats.shots.named.positions import ANGLES, LENGTHS, Neighbours, channels
from fluxmark.formats.shots.named.time_axes import TimeAxes, TimeAxis, group_of, shared_depth
from fluxmark.formats.shots.options import ShotOptions
from fluxmark.formats.shots.source import Source
from fluxmark.formats.shots.timebase import clean, samples_within
from fluxmark.formats.tables.table import Heading, name_key
from fluxmark.science.shots.shot import Channel, Signal

# In a struct for each signal, as in ip.data and ip.time, the struct's name is the signal's.
VALUE_KEYS = ("data", "values", "value", "signal", "y")
RATE_KEYS = ("samplerate", "samplingrate", "samplingfrequency", "fs")
START_KEYS = ("starttime", "tstart", "t0")
FEWEST_UNTIMED_SAMPLES = 500  # a shorter array without times lists channels or settings


@dataclass(frozen=True)
class _Stored:
    path: str
    array: NamedArray
    along: int  # the axis of time
    times: TimeAxis | BadInput | None  # or why they cannot be told

    @property
    def channel_count(self) -> int:
        return self.array.size // self.array.shape[self.along]


class AnyLayout:
    def __init__(self, format: str, arrays: Arrays, options: ShotOptions) -> None:
        self.arrays = {path: array.squeezed() for path, array in arrays.items()}
        self._window, self._notes = options.window, list[str]()
        self._axes = TimeAxes(self.arrays, options, self._notes)
        self._scalars = {
            (PurePosixPath(path).parent, name_key(PurePosixPath(path).name)): array
            for path, array in self.arrays.items()
            if not array.shape and not array.is_text
        }
        self._vectors = defaultdict[tuple[str, int], dict[str, NamedArray]](dict)
        for path, array in self.arrays.items():
            if len(array.shape) < 2:
                self._vectors[group_of(path), array.size][PurePosixPath(path).name] = array
        signals = [each for path in self.arrays if (each := self._as_signal(path))]
        if not signals:
            raise BadInput(
                "holds no signal with an array of times as long as itself. "
                f"It holds {listed(list(arrays)) or 'no arrays of numbers'}."
            )
        self.names = _short_names([each.path for each in signals])  # by path
        self._places: dict[str, tuple[_Stored, int]] = {}
        self.source = Source(
            format,
            [],
            self._load,
            time_axes=list(self._axes.by_path),
            layout=self.names.values(),
            notes=self._notes,
            simulated=bool(self._stated(signals[0], ["simulated"])),
        )
        alike = Counter((PurePosixPath(each.path).parent, each.channel_count) for each in signals)
        for each in signals:
            self._offer(each, alike[PurePosixPath(each.path).parent, each.channel_count] == 1)
        self.source.names = list(self._places)

    def _as_signal(self, path: str) -> _Stored | None:
        array = self.arrays[path]
        if array.is_text or len(array.shape) not in (1, 2) or not array.size:
            return None
        if path in self._axes.by_path:
            return None
        longest = int(np.argmax(array.shape))
        try:
            times, along = self._axes.of(path, array) or (None, longest)
        except BadInput as doubt:
            return _Stored(path, array, longest, doubt)
        stored = _Stored(path, array, along, times)
        is_timed = times or self._stated(stored, RATE_KEYS)
        is_signal = is_timed or array.shape[along] >= FEWEST_UNTIMED_SAMPLES
        return stored if is_signal and stored.channel_count <= limits.COLUMNS.most else None

    def _offer(self, stored: _Stored, is_alone: bool) -> None:
        source, path, name = self.source, stored.path, self.names[stored.path]
        neighbours = Neighbours(
            self._vectors[group_of(path), stored.channel_count],
            PurePosixPath(path).name,
            stored.array,
            is_alone,
        )
        names = [name]
        if len(stored.array.shape) == 2:
            numbered = [f"{name}[{index}]" for index in range(stored.channel_count)]
            labels = neighbours.labels()
            names = [f"{name}[{label}]" for label in labels] if labels else numbered
            source.arrays[name] = names
            for aliases in (numbered, labels or ()):
                source.aliases += zip(aliases, names, strict=False)
        source.aliases += [(alias, name) for alias in _aliases(path, name)]
        source.positions |= channels(names, neighbours.coordinates(self._notes))
        if stated := {
            k: at for k in ANGLES + LENGTHS if (at := stored.array.number(k)) is not None
        }:
            source.positions[name] = Channel(name, **{k: float(at) for k, at in stated.items()})
        if unit := stored.array.unit or Heading.of(name).unit:
            source.units |= dict.fromkeys(names, unit)
        self._places |= {each: (stored, index) for index, each in enumerate(names)}

    def _stated(self, stored: _Stored, keys: tuple[str, ...] | list[str]) -> float | None:
        """A number in the signal's attributes, or a lone one in its group or above."""
        for attribute in stored.array.attributes:
            if (
                name_key(attribute) in keys
                and (value := stored.array.number(attribute)) is not None
            ):
                return float(value)
        places = ((group, key) for group in PurePosixPath(stored.path).parents for key in keys)
        found = next((self._scalars[place] for place in places if place in self._scalars), None)
        return None if found is None else float(found.numbers())

    def _load(self, name: str) -> Signal | None:
        stored, channel = self._places[name]

        def values(samples: slice) -> np.ndarray:
            axes = range(len(stored.array.shape))
            return stored.array.samples(
                tuple(samples if i == stored.along else channel for i in axes)
            )

        if isinstance(stored.times, BadInput):
            raise stored.times
        if stored.times:
            return stored.times.signal(values(stored.times.part), self._notes, name)
        rate, start = self._stated(stored, RATE_KEYS), self._stated(stored, START_KEYS)
        if not rate or not 0 < rate < np.inf:
            raise BadInput(
                f"no array of times fits {quoted(name)}, of shape {stored.array.shape}. "
                "Save one named time, or say which array it is."
            )
        self._notes.append(
            f"Without times, {rate:g} samples a second were taken from {start or 0:g} s."
        )
        samples = samples_within(self._window, start or 0, rate) if self._window else slice(0, None)
        cleaned = clean(values(samples))
        return (
            None if cleaned is None else Signal(cleaned, (start or 0) + samples.start / rate, rate)
        )


def _short_names(paths: list[str]) -> dict[str, str]:
    """Without the structs that all signals share, and without a last part such as `data`."""
    siblings = Counter(PurePosixPath(path).parent for path in paths)
    parts = {}
    for path in map(PurePosixPath, paths):
        is_whole_struct = path.parent.name and siblings[path.parent] == 1
        parts[str(path)] = (
            path.parent if is_whole_struct and name_key(path.name) in VALUE_KEYS else path
        ).parts
    shared = shared_depth(each[:-1] for each in parts.values())
    return {path: "/".join(each[shared:]) for path, each in parts.items()}


def _aliases(path: str, name: str) -> list[str]:
    """As users know it from their own language: shot.ip in MATLAB, and shot/ip in HDF5."""
    whole = [path, name, PurePosixPath(name).name, PurePosixPath(path).name]
    return [*whole, *(each.replace("/", ".") for each in whole)]

"""JDDB, J-TEXT's own format: data/<tag> with SampleRate and StartTime, and meta/<name>."""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from fluxmark.errors import BadInput
from fluxmark.formats import hdf5, limits
from fluxmark.formats.containers import container_of
from fluxmark.formats.failures import listed, quoted, validating
from fluxmark.formats.named import NamedArray
from fluxmark.formats.named.hdf5_files import bare_array
from fluxmark.formats.shots.assembly import assemble
from fluxmark.formats.shots.named.time_axes import names_time
from fluxmark.formats.shots.options import ShotOptions
from fluxmark.formats.shots.source import ShotReader, ShotReading, Source
from fluxmark.formats.shots.timebase import clean, from_time_axis, samples_within
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import ROLES, Channel, Shot, Signal

LABEL_RATE = 1000.0
# Fluxmark's additions, which other readers of the format pass over.
SIMULATED = "Simulated"
ROLE, UNIT = "Role_", "Unit_"
CHANNELS = "Channels"  # JSON: the channels of each role, with their positions

_ROLES = TypeAdapter(dict[str, list[Channel]], config=ConfigDict(defer_build=True))


def read_jddb(path: Path, options: ShotOptions) -> ShotReading:
    with hdf5.open_file(path) as file:
        return assemble(path.stem, _source(file, options), options)


def _is_jddb(path: Path) -> bool:
    if container_of(path) != "hdf5":
        return False
    with hdf5.open_file(path) as file:
        data = hdf5.find(file, "data")
        if not hasattr(data, "keys"):
            return False
        # Other files have a group of that name too, but with their times in an array.
        return not any(names_time(str(name)) for name in (*file, *data)) or _has_rate(data)


def _has_rate(data: Any) -> bool:
    return "SampleRate" in getattr(hdf5.find(data, next(iter(data), ".")), "attrs", ())


JDDB = ShotReader("jddb", read_jddb, suffixes=(".hdf5", ".h5"), recognises=_is_jddb)


def _source(file: Any, options: ShotOptions) -> Source:
    """The availability flags in `meta` can be wrong, so only the data itself is believed."""
    data = hdf5.find(file, "data")
    if not hasattr(data, "keys"):
        raise BadInput(f"has no JDDB group /data. It holds {listed(list(file)) or 'nothing'}.")
    tags = _Tags(file, data, options.window)
    attributes = data.attrs
    names = set(attributes)

    def stated(name: str) -> str | None:
        return value if name in names and isinstance(value := attributes[name], str) else None

    with validating():
        roles = _ROLES.validate_json(stated(CHANNELS) or "{}")
    for role in ROLES:
        if role not in roles and (signal := stated(ROLE + role)):
            roles[role] = [Channel(signal)]
    # DownTime is also written for shots that ended quietly.
    disrupted = hdf5.scalar(file, "meta/IsDisrupt")
    return Source(
        "JDDB",
        list(tags.places),
        tags.signal,
        roles={role: [each.signal for each in channels] for role, channels in roles.items()},
        units={
            each.signal: unit
            for role, channels in roles.items()
            if (unit := stated(UNIT + role))
            for each in channels
        },
        arrays=tags.arrays,
        positions={each.signal: each for channels in roles.values() for each in channels},
        has_machine_units=not roles,
        notes=tags.notes,
        flat_top_start=hdf5.scalar(file, "meta/StartTime"),
        disruption_time=hdf5.scalar(file, "meta/DownTime") if disrupted else None,
        simulated=bool(hdf5.scalar(file, f"meta/{SIMULATED}")),
        file_bytes=file.id.get_filesize(),
    )


@dataclass(frozen=True)
class _Tag:
    """A 2-D dataset is an array of channels. Time runs along its `Dim`, or its longer side."""

    array: NamedArray
    attributes: Any

    @cached_property
    def times(self) -> Any:
        return np.ravel(self.attributes.get("Dim", []))

    @cached_property
    def time_axis(self) -> int:
        shape = self.array.shape
        if len(shape) == 2 and min(shape) > 1 and len(self.times) in shape:
            return shape.index(len(self.times))
        return int(np.argmax(shape))

    @property
    def channel_count(self) -> int:
        shape = self.array.shape
        if len(shape) != 2 or min(shape) < 2 or shape[0] == shape[1]:
            return 0
        count = shape[1 - self.time_axis]
        return count if count <= limits.COLUMNS.most else 0

    def values(self, channel: int, samples: slice = slice(None)) -> Floats:
        axes = range(len(self.array.shape))
        return self.array.samples(tuple(samples if i == self.time_axis else channel for i in axes))


class _Tags:
    def __init__(self, file: Any, data: Any, window: tuple[float, float] | None) -> None:
        self._window = window
        self._tags: dict[str, _Tag | BadInput] = {}
        self.notes: list[str] = []
        self.arrays: dict[str, list[str]] = {}
        self.places: dict[str, tuple[str, int]] = {}  # each signal's tag and channel
        for name in (name for name in data if isinstance(name, str)):
            tag = self._tags[name] = _open_tag(file, data, name)
            if isinstance(tag, _Tag) and tag.channel_count:
                self.arrays[name] = [f"{name}[{channel}]" for channel in range(tag.channel_count)]
            signals = self.arrays.get(name, [name])
            self.places |= {each: (name, channel) for channel, each in enumerate(signals)}

    def signal(self, name: str) -> Signal | None:
        tag_name, channel = self.places[name]
        if isinstance(tag := self._tags[tag_name], BadInput):
            raise tag
        shape, size = tag.array.shape, tag.array.size
        if not shape or not size:
            return None
        if size != max(shape) and not tag.channel_count:
            raise BadInput(f"{quoted(name)} has the shape {shape}, not one value per time.")
        if len(tag.times) > 1 and tag.times.dtype.kind in "iuf":
            return from_time_axis(tag.times, tag.values(channel), self.notes, name)
        if size == 1:  # jddb's dumper gives it the SampleRate 0
            return None
        try:
            start, rate = _start_and_rate(tag.attributes, name)
        except BadInput:
            if clean(tag.values(channel)) is None:
                return None
            raise
        samples = samples_within(self._window, start, rate) if self._window else slice(0, None)
        cleaned = clean(tag.values(channel, samples))
        return None if cleaned is None else Signal(cleaned, start + samples.start / rate, rate)


def _open_tag(file: Any, data: Any, name: str) -> _Tag | BadInput:
    """Or its fault, which counts only if the tag is wanted."""
    try:
        dataset = hdf5.find(data, name)
    except BadInput as fault:
        return fault
    if not hdf5.is_numeric(dataset):
        return BadInput(f"{quoted(name)} is not an array of numbers.")
    return _Tag(bare_array(file, dataset, name), dataset.attrs)


def _start_and_rate(attributes: Any, name: str) -> tuple[float, float]:
    start, rate = (_attribute(attributes, key, name) for key in ("StartTime", "SampleRate"))
    if rate <= 0:
        raise BadInput(f"{quoted(name)} has the SampleRate {rate:g}, which must be positive.")
    return start, rate


def _attribute(attributes: Any, key: str, name: str) -> float:
    try:
        value = float(np.asarray(attributes[key]).item())
    except (KeyError, TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise BadInput(f"{quoted(name)} has no {key} attribute with a number, and no Dim.")
    return value


def write_shot(shot: Shot, path: Path) -> None:
    """Save a shot with its roles, positions and units. A simulated one reads back as simulated."""
    meta: dict[str, Any] = {"IsDisrupt": shot.disruption_time is not None}
    meta |= {"DownTime": shot.disruption_time, "StartTime": shot.flat_top_start}
    meta |= {SIMULATED: shot.simulated or None}
    tagged = {
        role: [replace(each, signal=_tag(each.signal)) for each in channels]
        for role, channels in shot.roles.items()
    }
    stated = {ROLE + role: channels[0].signal for role, channels in tagged.items()}
    stated |= {CHANNELS: _ROLES.dump_json(tagged, exclude_none=True).decode()}
    stated |= {UNIT + role: unit for role, unit in shot.units.items()}
    _write(path, shot.signals, meta, stated)


def write_label_signals(
    start: float, signals: Mapping[str, Floats], meta: Mapping[str, Any]
) -> bytes:
    """A new JDDB file of 1 kHz signals: 1 in an event, 0 outside, NaN where none can tell.

    `meta` holds numbers, flags and text; None is left out.
    """
    labels = {
        name: Signal(np.asarray(values, np.float32), start, LABEL_RATE)
        for name, values in signals.items()
    }
    buffer = io.BytesIO()
    _write(buffer, labels, meta, {})
    return buffer.getvalue()


def _write(
    target: Path | io.BytesIO,
    signals: Mapping[str, Signal],
    meta: Mapping[str, Any],
    stated: Mapping[str, str],
) -> None:
    import h5py

    if len({_tag(name) for name in signals}) < len(signals):
        raise BadInput(f"Some of the names {listed(list(signals))} are one tag in JDDB.")
    with h5py.File(target, "w") as file:
        data, meta_group = file.create_group("data"), file.create_group("meta")
        data.attrs.update(stated)
        for name, signal in signals.items():
            # Tracking the order lifts HDF5's limit of 64 kB on an attribute.
            dataset = data.create_dataset(_tag(name), data=signal.values, track_order=True)
            dataset.attrs.update(SampleRate=signal.rate, StartTime=signal.start)
            if signal.uneven_times is not None:
                dataset.attrs["Dim"] = signal.uneven_times
        for name, value in meta.items():
            if value is not None:
                meta_group[_tag(name)] = value


def _tag(name: str) -> str:
    """HDF5 reads a slash as a folder, and a lone dot as the group itself."""
    return "_" if name == "." else name.replace("/", "_")

"""JDDB, J-TEXT's own format: data/<tag> with SampleRate and StartTime, and meta/<name>."""

import io
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import hdf5, limits
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.shots.assembly import Source
from fluxmark.formats.shots.timebase import clean, from_time_axis
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import ROLES, Shot, Signal

LABEL_RATE = 1000.0
# Fluxmark's additions, which other readers of the format pass over.
SIMULATED = "Simulated"
ROLE, UNIT = "Role_", "Unit_"


def jddb_source(file: Any) -> Source:
    """The availability flags in `meta` can be wrong, so only the data itself is believed."""
    data = hdf5.find(file, "data")
    if not hasattr(data, "keys"):
        raise BadInput(f"has no JDDB group /data. It holds {listed(list(file)) or 'nothing'}.")
    notes: list[str] = []
    stated = {name: value for name, value in data.attrs.items() if isinstance(value, str)}
    roles = {role: stated[ROLE + role] for role in ROLES if ROLE + role in stated}
    # DownTime is also written for shots that ended quietly.
    disrupted = hdf5.scalar(file, "meta/IsDisrupt")
    return Source(
        "JDDB",
        [name for name in data if isinstance(name, str)],
        lambda name: _signal(data, name, notes),
        roles,
        {name: stated[UNIT + role] for role, name in roles.items() if UNIT + role in stated},
        has_machine_units=not roles,
        notes=notes,
        flat_top_start=hdf5.scalar(file, "meta/StartTime"),
        disruption_time=hdf5.scalar(file, "meta/DownTime") if disrupted else None,
        simulated=bool(hdf5.scalar(file, f"meta/{SIMULATED}")),
    )


def _signal(data: Any, name: str, notes: list[str]) -> Signal | None:
    dataset = hdf5.find(data, name)
    if not hdf5.is_numeric(dataset):
        raise BadInput(f"{quoted(name)} is not an array of numbers.")
    if not dataset.shape or not dataset.size:
        return None
    if dataset.size != max(dataset.shape):
        raise BadInput(f"{quoted(name)} has the shape {dataset.shape}, not one value per time.")
    values = hdf5.read(dataset, limits.SAMPLES_PER_SIGNAL).ravel()
    attributes = dataset.attrs
    times = np.ravel(attributes.get("Dim", []))
    if len(times) > 1 and times.dtype.kind in "iuf":
        return from_time_axis(times, values, notes, name)
    if (cleaned := clean(values)) is None:
        return None
    start, rate = (_attribute(attributes, key, name) for key in ("StartTime", "SampleRate"))
    if rate <= 0:
        raise BadInput(f"{quoted(name)} has the SampleRate {rate:g}, which must be positive.")
    return Signal(cleaned, start, rate)


def _attribute(attributes: Any, key: str, name: str) -> float:
    try:
        value = float(np.asarray(attributes[key]).item())
    except (KeyError, TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise BadInput(f"{quoted(name)} has no {key} attribute with a number, and no Dim.")
    return value


def write_shot(shot: Shot, path: Path) -> None:
    """Save a shot with its roles and units. A simulated one reads back as simulated."""
    meta: dict[str, Any] = {"IsDisrupt": shot.disruption_time is not None}
    meta |= {"DownTime": shot.disruption_time, "StartTime": shot.flat_top_start}
    meta |= {SIMULATED: shot.simulated or None}
    stated = {ROLE + role: _tag(name) for role, name in shot.main_signals.items()}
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

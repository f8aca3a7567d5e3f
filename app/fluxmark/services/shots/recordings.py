"""A shot's signals and their analysis, as stored files."""

from collections.abc import Mapping
from typing import Any

from fluxmark.science.shots.events.evidence import FEATURE_VERSION, Evidence, gather_evidence
from fluxmark.science.shots.kmeans.samples import Samples, sample_shot
from fluxmark.science.shots.shot import Shot, Signal, single_channels
from fluxmark.storage.database import Record
from fluxmark.storage.files import FileStore

Analysis = tuple[Samples, Evidence]


def analyse(shot: Shot) -> Analysis:
    return sample_shot(shot), gather_evidence(shot)


def analysis_columns(files: FileStore, analysis: Analysis) -> dict[str, Any]:
    samples, evidence = analysis
    return {
        "set_aside": samples.set_aside,
        "samples_file": files.put_arrays(samples.to_arrays()),
        "evidence_file": files.put_arrays(evidence.to_arrays()),
        "feature_version": FEATURE_VERSION,
    }


def samples_of(files: FileStore, shot: Record) -> Samples:
    return Samples.from_arrays(files.arrays(shot.samples_file))


def evidence_of(files: FileStore, shot: Record) -> Evidence:
    return Evidence.from_arrays(files.arrays(shot.evidence_file))


def recording_columns(files: FileStore, shot: Shot) -> dict[str, Any]:
    """Equal signals give equal entries, since their files are named by content."""
    signals = {
        name: {
            "values": files.put_array(signal.values),
            "start": float(signal.start),
            "rate": float(signal.rate),
            "times": None if signal.uneven_times is None else files.put_array(signal.uneven_times),
        }
        for name, signal in shot.signals.items()
    }
    return {
        "signals": signals,
        "roles": dict(shot.main_signals),
        "units": dict(shot.units),
        "flat_top_start": shot.flat_top_start,
        "disruption_time": shot.disruption_time,
    }


def shot_from(files: FileStore, name: str, simulated: bool, recording: Mapping[Any, Any]) -> Shot:
    signals = {
        signal: Signal(
            files.array(entry["values"]),
            entry["start"],
            entry["rate"],
            files.array(entry["times"]) if entry["times"] else None,
        )
        for signal, entry in recording["signals"].items()
    }
    facts = {key: recording[key] for key in ("units", "flat_top_start", "disruption_time")}
    return Shot(name, signals, single_channels(recording["roles"]), simulated=simulated, **facts)

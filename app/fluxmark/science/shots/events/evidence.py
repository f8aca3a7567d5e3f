"""Everything that a shot's waveforms say about its events: gathered once, and small to store."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.results import Result
from fluxmark.science.shots.detectors.crashes import Crashes
from fluxmark.science.shots.detectors.detection import Detection, detect
from fluxmark.science.shots.events.features import FEATURE_NAMES, FEATURE_VERSION, FEATURES
from fluxmark.science.shots.events.measuring import measure
from fluxmark.science.shots.shot import EVENTS, Shot
from fluxmark.science.shots.signals.discharge import recorded_span
from fluxmark.science.shots.timeline import Interval, in_order, mask_intervals

__all__ = ["FEATURES", "FEATURE_VERSION", "Evidence", "find_crashes", "gather_evidence"]


@dataclass(frozen=True)
class ModeTrack:
    """One value a millisecond; NaN where no mode rotates."""

    times: Floats
    frequency: Floats  # Hz
    amplitude: Floats  # in the units of the signal
    role: str  # of that signal: "mirnov", "sxr", or "" if neither could show a mode


@dataclass(frozen=True)
class Evidence:
    times: Floats  # the middle of each millisecond with plasma
    features: Floats  # one row for each time, one column for each of FEATURES
    changes: Floats  # the exact times at which something changed
    crashes: Crashes
    track: ModeTrack
    cannot_tell: tuple[Interval, ...]
    disruption: float | None
    feature_version: int = FEATURE_VERSION

    def feature(self, name: str) -> Floats:
        return self.features[:, FEATURE_NAMES.index(name)]

    def to_arrays(self) -> dict[str, np.ndarray]:
        unseen = self.cannot_tell
        return {
            "times": self.times,
            "features": self.features,
            "changes": self.changes,
            **{f"crash_{name}": values for name, values in asdict(self.crashes).items()},
            "track": np.array([self.track.frequency, self.track.amplitude]),
            "track_role": np.array(self.track.role),
            "unseen_spans": np.array([(part.start, part.end) for part in unseen]),
            "unseen_texts": np.array([(part.event, part.reason) for part in unseen], dtype=str),
            "disruption": np.array([] if self.disruption is None else [self.disruption]),
            "feature_version": np.array(self.feature_version),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Evidence":
        times, (frequency, amplitude) = arrays["times"], arrays["track"]
        unseen = zip(arrays["unseen_spans"].tolist(), arrays["unseen_texts"].tolist(), strict=True)
        return cls(
            times=times,
            features=arrays["features"],
            changes=arrays["changes"],
            crashes=Crashes(*(arrays[f"crash_{part.name}"] for part in fields(Crashes))),
            track=ModeTrack(times, frequency, amplitude, str(arrays["track_role"])),
            cannot_tell=tuple(
                Interval(start, end, event, 1.0, reason) for (start, end), (event, reason) in unseen
            ),
            disruption=next(iter(arrays["disruption"].tolist()), None),
            feature_version=int(arrays["feature_version"]),
        )


def find_crashes(shot: Shot) -> Crashes:
    return detect(shot).crashes


def gather_evidence(shot: Shot) -> Evidence:
    found = detect(shot)
    times = found.times
    if len(times):
        columns, changes = measure(shot, found)
        cannot_tell = _cannot_tell(found, np.isnan(columns["locked_signal"]))
    else:
        columns, changes = dict.fromkeys(FEATURE_NAMES, times), times
        span = recorded_span(shot)
        cannot_tell = tuple(Interval(*span, event, 1.0, "there is no plasma") for event in EVENTS)

    frequency, amplitude = np.full((2, len(times)), np.nan)
    if found.ridge is not None:
        tracked = found.ridge.found & (columns["in_mode"] > 0)
        frequency[tracked] = found.ridge.frequency[tracked]
        amplitude[tracked] = found.ridge.amplitude[tracked]
    probe = found.probe.waveform
    return Evidence(
        times=times,
        features=np.column_stack([columns[name] for name in FEATURE_NAMES]).astype(np.float32),
        changes=changes,
        crashes=found.crashes,
        track=ModeTrack(times, frequency, amplitude, "" if probe is None else probe.role),
        cannot_tell=cannot_tell,
        disruption=found.discharge.disruption,
    )


def _cannot_tell(found: Detection, no_locked_signal: Bools) -> tuple[Interval, ...]:
    # Where a mode could be rotating unseen, only its own signal can show that one is locked.
    unseen = {
        "RTM": found.probe.unseen,
        "ST": found.sxr.unseen,
        "LM": {reason: mask & no_locked_signal for reason, mask in found.probe.unseen.items()},
    }
    return in_order(
        interval
        for event, masks in unseen.items()
        for reason, mask in masks.items()
        for interval in mask_intervals(mask, event, found.times, reason)
    )


EVIDENCE: Result[Shot, Evidence] = Result(
    "evidence",
    1,
    lambda results: gather_evidence(results.subject),
    to_arrays=Evidence.to_arrays,
    from_arrays=Evidence.from_arrays,
)

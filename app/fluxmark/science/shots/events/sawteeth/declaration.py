"""Sawteeth, which last, and their crashes, which are instants."""

from fluxmark.science.learning.model import Model
from fluxmark.science.shots.arrays.verdicts.sawteeth import (
    crashes_with_arrays,
    sawteeth_with_arrays,
)
from fluxmark.science.shots.events.event_type import Detector, EventType, ShotResults
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.lasting import lasting_detector, outside_plasma, summary_value
from fluxmark.science.shots.timeline import Interval, Timeline


def _find_crashes(results: ShotResults, model: Model | None) -> Timeline:
    evidence = results[EVIDENCE]
    unseen = [
        Interval(part.start, part.end, "crash", 1.0, part.reason)
        for part in evidence.cannot_tell
        if part.event == "ST"
    ]
    crashes = [
        Interval(time, time, "crash", 0.9, f"soft X-ray steps by {-size:+.0%}")
        for time, size in zip(
            evidence.crashes.times.tolist(), evidence.crashes.sizes.tolist(), strict=True
        )
    ]
    return Timeline(crashes, [*unseen, *outside_plasma("crash", results)])


SAWTEETH = EventType(
    "ST",
    "sawteeth",
    "#56b4e9",
    key="S",
    needs=("sxr",),
    detector=sawteeth_with_arrays(lasting_detector("ST")),
    summaries=(summary_value("sawtooth_period", "Sawtooth period", "s"),),
    aliases=("Sawtooth", "Sawteeth"),
)
CRASH = EventType(
    "crash",
    "sawtooth crash",
    "#2b8cd6",
    key="K",
    instant=True,
    needs=("sxr",),
    detector=crashes_with_arrays(Detector(_find_crashes, (EVIDENCE,))),
    aliases=("Sawtooth Crash",),
)

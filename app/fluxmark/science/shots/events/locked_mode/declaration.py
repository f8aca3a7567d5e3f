"""The locked mode."""

from collections.abc import Mapping, Sequence

import numpy as np

from fluxmark.science.shots.arrays.verdicts.tearing import locked_with_arrays
from fluxmark.science.shots.events.event_type import EventType, ShotResults, SummaryValue
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.judging.correcting import covering
from fluxmark.science.shots.events.judging.detector import lasting_detector
from fluxmark.science.shots.events.locked_mode.candidates import STRETCHES
from fluxmark.science.shots.events.locked_mode.rules import may_be_aliased
from fluxmark.science.shots.events.rotating_mode.edges import SLOWED
from fluxmark.science.shots.timeline import STEP, Interval, event_mask

SOON = 3 * STEP


def _describe(stretch: Mapping[str, float]) -> list[str]:
    slowing, loss = stretch["slowing_before"], 1 - stretch["level_over_last_activity"]
    direct = (stretch["rotation_shift"] > 0.5) or (stretch["locked_signal"] > 0.3)
    signs = {
        f"a rotating mode lost {slowing:.0%} of its frequency and stopped": slowing > SLOWED,
        "the sawteeth stopped": stretch["sawteeth_before"] > stretch["in_sawteeth"],
        f"soft X-ray fell by {loss:.0%}": loss > 0.05,
        f"the rotation shifted by {stretch['rotation_significance']:.0f} times its scatter": (
            stretch["rotation_shift"] > 0.5
        ),
        f"the locked-mode signal is at {stretch['locked_signal']:.0%} of its highest": (
            stretch["locked_signal"] > 0.3
        ),
        "the RMP is on": stretch["rmp"] > 0.5,
        "a mode spins up afterwards": stretch["spin_up_after"] > SLOWED,
        "a loss of heating would look the same, and a locked-mode signal would settle it": (
            loss > 0.05 and max(slowing, stretch["spin_up_after"]) <= SLOWED and not direct
        ),
        "the plasma hardly responds, so the field may be that of a coil": (
            stretch["locked_signal"] > 0.3
            and not loss > 0.05
            and not stretch["level_step_in"] < 0.95
            and slowing <= SLOWED
        ),
        "the mode may instead have sped up to the sampling rate": may_be_aliased(stretch),
    }
    return [sign for sign, holds in signs.items() if holds] or [
        "it resembles the locks of training"
    ]


def _locking_time(intervals: Sequence[Interval], results: ShotResults) -> float | None:
    return min((interval.start for interval in intervals if interval.event == "LM"), default=None)


def _unlocking_time(intervals: Sequence[Interval], results: ShotResults) -> float | None:
    """The end of the first lock that the plasma is seen to outlive."""
    found = results[STRETCHES]
    ends = np.sort([interval.end for interval in intervals if interval.event == "LM"])
    soon = ends + SOON
    goes_on = event_mask(intervals, "RTM", soon) | event_mask(intervals, "ST", soon)
    recovers = np.append(found.column("level_over_before"), 0)[covering(found, soon)] > 1
    outlived = (goes_on | recovers & ~event_mask(found.unseen, "", soon)) & ~event_mask(
        intervals, "LM", soon
    )
    return next(iter(ends[outlived].tolist()), None)


LOCKED_MODE = EventType(
    "LM",
    "locked mode",
    "#c063a3",
    key="L",
    needs=("mirnov", "sxr", "locked_mode", "rotation", "saddle"),
    detector=locked_with_arrays(lasting_detector("LM", STRETCHES, _describe, EVIDENCE)),
    summaries=(
        SummaryValue("locking_time", "Locking", "s", _locking_time),
        SummaryValue("unlocking_time", "Unlocking", "s", _unlocking_time),
    ),
    aliases=("Locked Mode",),
)

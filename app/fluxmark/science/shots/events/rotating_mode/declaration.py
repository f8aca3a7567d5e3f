"""The rotating tearing mode."""

from collections.abc import Mapping, Sequence

import numpy as np

from fluxmark.science.shots.arrays.verdicts.tearing import rotating_with_arrays
from fluxmark.science.shots.events.event_type import EventType, ShotResults, SummaryValue
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.judging.detector import lasting_detector
from fluxmark.science.shots.events.rotating_mode.candidates import KINK_DEPTH, MODES
from fluxmark.science.shots.timeline import Interval, event_mask

STEADY = 0.001  # of its frequency


def _describe(track: Mapping[str, float]) -> list[str]:
    low, high = (f"{track[name] / 1e3:.1f}" for name in ("lowest", "highest"))
    signal, decibels = (
        "soft X-ray" if track["from_sxr"] else "Mirnov",
        10 / np.log(10) * track["loudness"],
    )
    band = f"{track['frequency'] / 1e3:.1f}" if track["wander"] < 0.01 else f"{low} to {high}"
    signs = {
        f"the {signal} signal oscillates at {band} kHz, {decibels:.0f} dB above its noise": True,
        "its frequency is as steady as that of pickup": track["wander"] < STEADY,
        f"soft X-ray swings by {track['sxr_depth']:.0%}, as in a 1/1 kink, which an array "
        "would tell apart": track["sxr_depth"] > KINK_DEPTH and track["in_sxr"] > 0.5,
    }
    return [sign for sign, holds in signs.items() if holds]


def _onset(intervals: Sequence[Interval], results: ShotResults) -> float | None:
    """Of the first mode, rotating or born locked."""
    return min((i.start for i in intervals if i.event in ("RTM", "LM")), default=None)


def _frequency(intervals: Sequence[Interval], results: ShotResults) -> float | None:
    track = results[EVIDENCE].track
    inside = track.frequency[event_mask(intervals, "RTM", track.times) & ~np.isnan(track.frequency)]
    return float(np.median(inside)) if len(inside) else None


ROTATING_MODE = EventType(
    "RTM",
    "rotating tearing mode",
    "#e69f00",
    key="R",
    needs=("mirnov", "sxr"),
    detector=rotating_with_arrays(lasting_detector("RTM", MODES, _describe, EVIDENCE)),
    summaries=(
        SummaryValue("mode_onset", "Mode onset", "s", _onset),
        SummaryValue("mode_frequency", "Mode frequency", "Hz", _frequency),
    ),
    aliases=("Tearing Mode", "Rotating Mode", "NTM"),
)

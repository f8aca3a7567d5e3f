"""The edge-localised mode, an instant at which Dα bursts."""

from collections.abc import Mapping, Sequence
from math import exp

import numpy as np

from fluxmark.science.shots.events.elm.bursts import BURSTS
from fluxmark.science.shots.events.event_type import EventType, ShotResults, SummaryValue
from fluxmark.science.shots.events.judging.detector import instant_detector
from fluxmark.science.shots.timeline import Interval, instants


def _describe(burst: Mapping[str, float]) -> list[str]:
    return [f"Dα bursts by {exp(burst['height']):.0%} of its level"]


def _frequency(intervals: Sequence[Interval], results: ShotResults) -> float | None:
    waits = np.diff(np.unique(instants(intervals, "ELM")))
    return 1 / float(np.median(waits)) if len(waits) else None


ELM = EventType(
    "ELM",
    "edge-localised mode",
    "#009e73",
    key="E",
    instant=True,
    needs=("dalpha",),
    detector=instant_detector("ELM", BURSTS, _describe),
    summaries=(SummaryValue("elm_frequency", "ELM frequency", "Hz", _frequency),),
)

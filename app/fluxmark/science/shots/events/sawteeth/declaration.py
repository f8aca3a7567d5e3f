"""Sawteeth, which last, and their crashes, which are instants."""

from collections.abc import Mapping, Sequence
from math import exp

import numpy as np

from fluxmark.science.shots import spans
from fluxmark.science.shots.arrays.verdicts.sawteeth import (
    crashes_with_arrays,
    sawteeth_with_arrays,
)
from fluxmark.science.shots.events.event_type import EventType, ShotResults, SummaryValue
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.judging.detector import instant_detector, lasting_detector
from fluxmark.science.shots.events.sawteeth.candidates import CRASHES, TEETH
from fluxmark.science.shots.timeline import Interval, instants


def _describe_teeth(train: Mapping[str, float]) -> list[str]:
    change = "rise (inverted sawteeth)" if train["rises"] else "drop"
    signs = {
        f"{train['count']:.0f} soft X-ray crashes, {train['period'] * 1e3:.1f} ms apart, "
        f"each a {exp(train['share']):.0%} {change}": True,
        f"{train['at_elm']:.0%} of them come with an ELM": train["at_elm"] > 0.1,
        "there is no Dα signal to rule out ELMs": np.isnan(train["at_elm"]),
    }
    return [sign for sign, holds in signs.items() if holds]


def _describe_crash(step: Mapping[str, float]) -> list[str]:
    return [f"soft X-ray {'rises' if step['rises'] else 'drops'} by {exp(step['share']):.0%}"]


def _period(intervals: Sequence[Interval], results: ShotResults) -> float | None:
    """The median wait between two crashes in one run of sawteeth."""
    crashes = instants(intervals, "crash")
    crashes = crashes if len(crashes) else results[EVIDENCE].crashes.times
    teeth = spans.union((i.start, i.end) for i in intervals if i.event == "ST")
    places = np.searchsorted(np.ravel(teeth), crashes, "right")
    waits = np.diff(crashes)[(np.diff(places) == 0) & (places[1:] % 2 == 1)]
    return float(np.median(waits)) if len(waits) else None


SAWTEETH = EventType(
    "ST",
    "sawteeth",
    "#56b4e9",
    key="S",
    needs=("sxr", "ece"),
    detector=sawteeth_with_arrays(lasting_detector("ST", TEETH, _describe_teeth, EVIDENCE)),
    summaries=(SummaryValue("sawtooth_period", "Sawtooth period", "s", _period),),
    aliases=("Sawtooth", "Sawteeth"),
)
CRASH = EventType(
    "crash",
    "sawtooth crash",
    "#2b8cd6",
    key="K",
    instant=True,
    needs=("sxr", "ece"),
    detector=crashes_with_arrays(instant_detector("crash", CRASHES, _describe_crash, EVIDENCE)),
    aliases=("Sawtooth Crash",),
)

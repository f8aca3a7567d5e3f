"""The disruption, an instant at the thermal quench."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import EventType, ShotResults, SummaryValue
from fluxmark.science.shots.events.judging.candidates import Candidates, stored_candidates
from fluxmark.science.shots.events.judging.detector import UNDECIDED, instant_detector
from fluxmark.science.shots.events.plasma import NO_PLASMA, PLASMA
from fluxmark.science.shots.signals.discharge import SAME_DISRUPTION
from fluxmark.science.shots.timeline import STEP, Interval, instants

LONGEST_RESPITE = 0.01  # s from the end of a lock to a disruption that it still led to


def _find_quenches(results: ShotResults) -> Candidates:
    plasma = results[PLASMA]
    quenches = plasma.discharge.quenches
    times = np.array([quench.time for quench in quenches])
    features = {
        name: np.array([getattr(quench, name) for quench in quenches])
        for name in (
            "thermal_time",
            "thermal_duration",
            "current_time",
            "current_duration",
            "spike",
        )
    }
    # Single precision, in which features are kept, is too coarse for a time in a long pulse.
    features["thermal_delay"] = features.pop("thermal_time") - times
    features["current_delay"] = features.pop("current_time") - times
    features["novelty"] = np.zeros(len(times))
    seen = spans.union(
        plasma.discharge.pulses, [(quench.time - STEP, quench.end + STEP) for quench in quenches]
    )
    unseen = [
        Interval(*span, "", 1.0, NO_PLASMA) for span in spans.difference([plasma.record], seen)
    ]
    unseen += [
        Interval(q.time, q.end, "", q.chance, "the current falls fast, but nothing shows a quench")
        for q in quenches
        if UNDECIDED < q.chance <= 0.5
    ]
    return Candidates(unseen, times, times, np.array([q.chance for q in quenches]), features)


QUENCHES = stored_candidates("disruption candidates", 1, _find_quenches, PLASMA)


def _describe(quench: Mapping[str, float]) -> list[str]:
    thermal, current, delay, spike = (
        quench[name] for name in ("thermal_duration", "current_duration", "current_delay", "spike")
    )
    signs = {
        f"a thermal quench of {thermal * 1e3:.2f} ms": thermal >= 0,
        f"a current spike of {spike:.0%}": spike > 0,
        f"a current quench of {current * 1e3:.1f} ms, {delay * 1e3:.1f} ms later": current > 0,
        "no soft X-ray dates the thermal quench, which may be a few milliseconds earlier": (
            current > 0 and np.isnan(thermal)
        ),
    }
    return [sign for sign, holds in signs.items() if holds] or ["the file gives this time"]


def _time(intervals: Sequence[Interval], results: ShotResults) -> float | None:
    return next(iter(instants(intervals, "disruption").tolist()), None)


def _measured(name: str, intervals: Sequence[Interval], results: ShotResults) -> float | None:
    """Of the quench that was found at the first disruption, a model's or a reviewer's."""
    found, time = results[QUENCHES], _time(intervals, results)
    if time is None or not len(
        near := np.flatnonzero(np.abs(found.starts - time) < SAME_DISRUPTION)
    ):
        return None
    value = float(found.features[name][near[0]]) + found.starts[near[0]] * name.endswith("delay")
    return None if np.isnan(value) else round(float(value), 6)


def _lock_to_disruption(intervals: Sequence[Interval], results: ShotResults) -> float | None:
    if (time := _time(intervals, results)) is None:
        return None
    locks = [i for i in intervals if i.event == "LM" and i.start < time <= i.end + LONGEST_RESPITE]
    return round(time - min(lock.start for lock in locks), 6) if locks else None


DISRUPTION = EventType(
    "disruption",
    "disruption",
    "#d55e00",
    key="Q",
    instant=True,
    needs=("ip", "sxr"),
    detector=instant_detector("disruption", QUENCHES, _describe),
    summaries=(
        SummaryValue("disruption_time", "Disruption", "s", _time),
        *(
            SummaryValue(name, words, "s", partial(_measured, feature))
            for name, words, feature in (
                ("thermal_quench_time", "Thermal quench", "thermal_delay"),
                ("thermal_quench_duration", "Thermal quench duration", "thermal_duration"),
                ("current_quench_time", "Current quench", "current_delay"),
                ("current_quench_duration", "Current quench duration", "current_duration"),
            )
        ),
        SummaryValue("lock_to_disruption", "Lock to disruption", "s", _lock_to_disruption),
    ),
)

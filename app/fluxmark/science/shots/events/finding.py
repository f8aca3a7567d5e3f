"""The default method: a shot's events from its evidence, and the summary of a shot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.evidence import Evidence
from fluxmark.science.shots.events.reasons import explain
from fluxmark.science.shots.events.states import default_model, event_probabilities
from fluxmark.science.shots.shot import EVENTS
from fluxmark.science.shots.timeline import (
    STEP,
    Interval,
    Timeline,
    event_mask,
    event_masks,
    in_order,
    millisecond_edges,
    runs,
)

__all__ = ["Summary", "default_model", "find_events", "summarise"]

SHORTEST_EVENT = 3  # ms, and the shortest pause in one
EDGE_DOUBT = 1.0  # ms that the two edges may be off, which weighs most on a brief interval
HIGHEST_CONFIDENCE = 0.99  # the model has met only simulated plasmas and a lab's own reviews
NO_SIGN_OF_LOCKING = "there is no soft X-ray, rotation or locked-mode signal"


@dataclass(frozen=True)
class Summary:
    """Seconds and Hz; None for what did not happen."""

    mode_onset: float | None  # the first mode, rotating or born locked
    locking_time: float | None
    unlocking_time: float | None  # the end of the first lock that the plasma outlives
    sawtooth_period: float | None  # the median
    mode_frequency: float | None  # the median


def find_events(evidence: Evidence, model: Model) -> Timeline:
    times = evidence.times
    if not len(times):
        return Timeline((), evidence.cannot_tell)
    probabilities = event_probabilities(evidence, model)
    hidden = event_masks(evidence.cannot_tell, EVENTS, times)
    smooth = median_filter(probabilities, (2 * SHORTEST_EVENT - 1, 1), mode="mirror")
    present = (smooth > 0.5) & ~hidden
    edges = _exact_edges(evidence, hidden)
    intervals = [
        Interval(
            edges[first],
            edges[last],
            event,
            _confidence(probabilities[first:last, column]),
            explain(event, edges[first], edges[last], evidence),
        )
        for column, event in enumerate(EVENTS)
        for first, last in runs(present[:, column])
        if last - first >= SHORTEST_EVENT
    ]
    # A probe alone shows a lock that follows a rotating mode, but not one that is born locked.
    signs = [evidence.feature(name) for name in ("level", "rotation_shift", "locked_signal")]
    unsure = np.isnan(signs).all(axis=0) & ~hidden[:, EVENTS.index("LM")]
    unsure &= ~event_masks(intervals, EVENTS, times).any(axis=1)
    unseen = [
        Interval(edges[first], edges[last], "LM", 1.0, NO_SIGN_OF_LOCKING)
        for first, last in runs(unsure)
    ]
    return Timeline(in_order(intervals), in_order([*evidence.cannot_tell, *unseen]))


def summarise(intervals: Sequence[Interval], evidence: Evidence) -> Summary:
    """The times come from the intervals, a model's or a reviewer's; the rates from within them."""
    locks = [interval for interval in in_order(intervals) if interval.event == "LM"]
    onsets = [interval.start for interval in intervals if interval.event in ("RTM", "LM")]
    crashes, track = evidence.crashes, evidence.track
    in_sawteeth = event_mask(intervals, "ST", crashes.times)
    teeth = in_sawteeth[:-1] & in_sawteeth[1:] & (np.diff(crashes.trains) == 0)
    return Summary(
        mode_onset=min(onsets, default=None),
        locking_time=locks[0].start if locks else None,
        unlocking_time=next(
            (lock.end for lock in locks if _outlived(lock, intervals, evidence)), None
        ),
        sawtooth_period=_median(np.diff(crashes.times)[teeth]),
        mode_frequency=_median(track.frequency[event_mask(intervals, "RTM", track.times)]),
    )


def _confidence(probabilities: Floats) -> float:
    """The share of an interval that is expected to be right."""
    return min(float(probabilities.sum()) / (len(probabilities) + EDGE_DOUBT), HIGHEST_CONFIDENCE)


def _exact_edges(evidence: Evidence, hidden: Bools) -> list[float]:
    """The edge of each millisecond, or the change that lies within half of one from it."""
    edges = millisecond_edges(evidence.times)
    exact = edges.copy()
    exact[np.searchsorted(evidence.times, evidence.changes)] = evidence.changes
    # What cannot be told starts and ends on whole milliseconds, and no event may reach into it.
    beside_hidden = np.diff(hidden, axis=0, prepend=False, append=False).any(axis=1)
    return np.where(beside_hidden, edges, exact).round(6).tolist()


def _outlived(lock: Interval, intervals: Sequence[Interval], evidence: Evidence) -> bool:
    """Whether the plasma is seen to go on after a lock, rather than collapse or pass from sight."""
    soon = np.array([lock.end + SHORTEST_EVENT * STEP])
    if event_masks(intervals, EVENTS, soon).any():
        return not event_mask(intervals, "LM", soon)[0]
    row = np.searchsorted(evidence.times, soon[0])
    if row >= len(evidence.times) or event_mask(evidence.cannot_tell, "LM", soon)[0]:
        return False
    return bool(evidence.feature("level_over_before")[row] > 1)


def _median(values: Floats) -> float | None:
    values = values[~np.isnan(values)]
    return float(np.median(values)) if len(values) else None

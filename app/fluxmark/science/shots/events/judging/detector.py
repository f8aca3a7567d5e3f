"""From a built-in event's candidates to its intervals or instants, with any refit's corrections."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.learning.model import Model
from fluxmark.science.results import Result
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import Detector, ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates
from fluxmark.science.shots.events.judging.correcting import Corrector, covering
from fluxmark.science.shots.events.texture import TEXTURE
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.timeline import STEP, Interval, Timeline, millisecond_edges, runs

SHORTEST_EVENT = 2.5 * STEP
SHORTEST_UNDECIDED = 5 * STEP
UNDECIDED = 0.3  # from this chance up to a half, an event is neither reported nor ruled out
EDGE_DOUBT = STEP  # by which the two edges may be off, which weighs most on a brief interval
HIGHEST_CONFIDENCE = 0.99  # the forests have met only simulated plasmas and a lab's own reviews
LEARNED = "it resembles what was marked in the reviewed shots"
UNFAMILIAR = "the signals are unlike those that the model was trained on"

Describe = Callable[[Mapping[str, float]], list[str]]  # the signs in one candidate's features


def lasting_detector(
    event: str, evidence: Result[Shot, Candidates], describe: Describe, *also: Result[Shot, Any]
) -> Detector:
    corrector = Corrector(event, evidence, lasts=True)
    find = partial(_find_intervals, corrector, describe)
    return Detector(find, (evidence, TEXTURE, *also), learn=corrector.learn, feature_version=2)


def instant_detector(
    event: str, evidence: Result[Shot, Candidates], describe: Describe, *also: Result[Shot, Any]
) -> Detector:
    corrector = Corrector(event, evidence, lasts=False)
    find = partial(_find_instants, corrector, describe)
    return Detector(find, (evidence, *also), learn=corrector.learn, feature_version=2)


def _reason(describe: Describe, row: Mapping[str, float]) -> str:
    return "; ".join([*describe(row), *[UNFAMILIAR] * (row.get("novelty", 0) > 0.1)])


def _find_instants(
    corrector: Corrector, describe: Describe, results: ShotResults, model: Model | None
) -> Timeline:
    found, event = results[corrector.evidence], corrector.event
    chances = found.chances if model is None else corrector.corrected(results, model)
    kept = np.flatnonzero(chances > 0.5)
    times = found.starts[kept].round(6).tolist()
    confidences = np.minimum(chances[kept], HIGHEST_CONFIDENCE).tolist()
    intervals = [
        Interval(time, time, event, confidence, _reason(describe, _Row(found, index)))
        for index, time, confidence in zip(kept.tolist(), times, confidences, strict=True)
    ]
    return Timeline(intervals, [replace(part, event=event) for part in found.unseen])


class _Row(dict[str, float]):
    """One candidate's features, each read only if a reason asks for it."""

    def __init__(self, found: Candidates, index: int) -> None:
        super().__init__(novelty=float(found.features["novelty"][index]))
        self._found, self._index = found, index

    def __missing__(self, name: str) -> float:
        return float(self._found.features[name][self._index])


def _find_intervals(
    corrector: Corrector, describe: Describe, results: ShotResults, model: Model | None
) -> Timeline:
    found, event = results[corrector.evidence], corrector.event
    edges, chances = _pieces(corrector, results, model)
    lengths = np.diff(edges)

    def intervals(chosen: np.ndarray, shortest: float, doubt: float) -> list[Interval]:
        made = []
        for first, last in runs(chosen):
            start, end = edges[[first, last]].tolist()
            if end - start >= shortest:
                expected = float(chances[first:last] @ lengths[first:last]) / (end - start + doubt)
                made.append(Interval(start, end, event, min(expected, HIGHEST_CONFIDENCE)))
        return made

    def reason(interval: Interval) -> str:
        row = found.main_one(interval)
        return _reason(describe, row) if row else ""

    present = [
        replace(interval, reason=reason(interval) or LEARNED)
        for interval in intervals(chances > 0.5, SHORTEST_EVENT, EDGE_DOUBT)
        if interval.confidence > 0.5
    ]
    undecided = [
        replace(interval, reason=f"the signals do not decide: {reason(interval) or LEARNED}")
        for interval in intervals((chances > UNDECIDED) & (chances <= 0.5), SHORTEST_UNDECIDED, 0)
    ]
    taken = spans.union((interval.start, interval.end) for interval in [*present, *undecided])
    unseen: Sequence[Interval] = [
        replace(part, start=start, end=end, event=event)
        for part in found.unseen
        for start, end in spans.difference([(part.start, part.end)], taken)
    ]
    return Timeline(present, [*unseen, *undecided])


def _pieces(
    corrector: Corrector, results: ShotResults, model: Model | None
) -> tuple[Floats, Floats]:
    """The edges of the pieces into which the candidates cut the time, and each piece's chance."""
    found = results[corrector.evidence]
    times = np.empty(0) if model is None else results[TEXTURE]["times"]
    whole = millisecond_edges(times) if len(times) else times
    edges = np.unique(np.concatenate((found.starts, found.ends, whole)).round(6))
    middles = (edges[:-1] + edges[1:]) / 2
    chances = np.append(found.chances, 0)[covering(found, middles)]
    if model is not None and len(times):
        corrected = corrector.corrected(results, model)
        shipped = np.append(found.chances, 0)[covering(found, times)]
        rows = np.clip(np.searchsorted(whole, middles) - 1, 0, len(times) - 1)
        # An edge keeps its place within its millisecond, unless the refit changes the verdict.
        overruled = ((corrected > 0.5) != (shipped > 0.5))[rows]
        agreeing = (chances > 0.5) == (shipped > 0.5)[rows]
        chances = np.where(overruled | agreeing, corrected[rows], chances)
    return edges, chances

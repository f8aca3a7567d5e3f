"""The detector of a built-in event that lasts: the shipped opinion, and a refit's corrections."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.ndimage import median_filter

from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.event_type import Detector, Example, ShotResults, SummaryValue
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.features import FEATURE_VERSION
from fluxmark.science.shots.events.finding import SHORTEST_EVENT, find_events, summarise
from fluxmark.science.shots.events.outline import OUTLINE
from fluxmark.science.shots.events.reasons import explain
from fluxmark.science.shots.events.states import (
    ANCHORS_FILE,
    HAS_EVENT,
    REFIT_COLUMNS,
    SHIPPED,
    default_model,
    with_opinion,
)
from fluxmark.science.shots.shot import EVENTS
from fluxmark.science.shots.timeline import (
    Interval,
    Timeline,
    event_mask,
    millisecond_edges,
    runs,
    span_mask,
)

TREES = 16
DEPTH = 4
MOST_ROWS = 20_000  # of the reviewed shots
ANCHOR_SHOTS = 3  # the simulated rows that ship with the model weigh as this many shots


def lasting_detector(event: str) -> Detector:
    return Detector(
        partial(_find, event), (EVIDENCE,), _explain, partial(_learn, event), feature_version=1
    )


def summary_value(name: str, words: str, unit: str) -> SummaryValue:
    return SummaryValue(name, words, unit, partial(_summary, name))


def outside_plasma(event: str, results: ShotResults) -> list[Interval]:
    start, end = results[OUTLINE].span
    times = results[EVIDENCE].times
    if not len(times):
        return []
    first, last = millisecond_edges(times)[[0, -1]].tolist()
    spans = [(start, first), (last, end)]
    return [Interval(a, b, event, 1.0, "there is no plasma") for a, b in spans if a < b]


def _summary(name: str, intervals: Sequence[Interval], results: ShotResults) -> float | None:
    value: float | None = getattr(summarise(intervals, results[EVIDENCE]), name)
    return value


def _explain(results: ShotResults, interval: Interval) -> str:
    return explain(interval.event, interval.start, interval.end, results[EVIDENCE])


def _find(event: str, results: ShotResults, model: Model | None) -> Timeline:
    evidence = results[EVIDENCE]
    shipped = find_events(evidence, default_model())
    unseen = [part for part in shipped.cannot_tell if part.event == event]
    found = [interval for interval in shipped.intervals if interval.event == event]
    if model is not None and len(evidence.times):
        rows = with_opinion(evidence.features, default_model())
        chance = model.probabilities(rows, REFIT_COLUMNS)[:, 1]
        present = median_filter(chance, 2 * SHORTEST_EVENT - 1, mode="mirror") > 0.5
        edges = millisecond_edges(evidence.times).tolist()
        found = [
            Interval(edges[first], edges[last], event, min(float(chance[first:last].mean()), 0.99))
            for first, last in runs(present & ~event_mask(unseen, event, evidence.times))
        ]
    return Timeline(found, [*unseen, *outside_plasma(event, results)])


def _learn(event: str, examples: Sequence[Example], seed: int) -> Model | None:
    random = np.random.default_rng(seed)
    with (SHIPPED / ANCHORS_FILE).open("rb") as file, np.load(file) as stored:
        parts = [(stored["rows"], HAS_EVENT[stored["states"], EVENTS.index(event)])]
    for example in examples:
        evidence = example.results[EVIDENCE]
        told = span_mask(example.covered, evidence.times)
        told &= ~event_mask(evidence.cannot_tell, event, evidence.times)
        kept = random.permutation(np.flatnonzero(told))[: max(1, MOST_ROWS // len(examples))]
        if len(kept):
            marked = event_mask(example.intervals, event, evidence.times)
            parts.append((with_opinion(evidence.features[kept], default_model()), marked[kept]))
    if len(parts) == 1:
        return None
    rows, marks = map(np.concatenate, zip(*parts, strict=True))
    lengths = np.array([len(its_marks) for _, its_marks in parts])
    weights = np.repeat(np.array([ANCHOR_SHOTS, *[1] * (len(parts) - 1)]) / lengths, lengths)
    forest = grow_forest(
        rows, marks.astype(int), 2, n_trees=TREES, seed=seed, weights=weights, max_depth=DEPTH
    )
    return Model("shots", REFIT_COLUMNS, ("no", "yes"), forest, FEATURE_VERSION, seed)

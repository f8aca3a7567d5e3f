"""Refitting a built-in event: a forest that learns where reviews overrule the shipped model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_opening, median_filter

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.results import Result
from fluxmark.science.shots.events.event_type import Example, ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates
from fluxmark.science.shots.events.judging.judges import SHIPPED
from fluxmark.science.shots.events.judging.limits import Limit, find_limit, moved_beyond
from fluxmark.science.shots.events.texture import TEXTURE, TEXTURE_NAMES
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.timeline import event_mask, has_partner, instants, span_mask

ANCHORS_FILE = "anchors.npz"
VERDICTS = ("keep", "add", "remove")
REMOVE = VERDICTS.index("remove")
TREES = 24
MOST_ROWS = 20_000  # of the reviewed shots
# Anchors are simulated rows on which the shipped model stands. They weigh as this many shots.
ANCHOR_SHOTS = 2
LEAST_WEIGHT = 0.3  # of a shot, for its corrections together, however few they are
EDGE_SLIP = 3  # ms: a briefer difference is only where the reviewer put an edge
SMOOTHING = 5  # ms


def covering(found: Candidates, times: Floats) -> Ints:
    """For each of the ascending times, the likeliest candidate that covers it, or -1."""
    indices = np.full(len(times), -1)
    order = np.argsort(found.chances, kind="stable")
    firsts, lasts = np.searchsorted(times, (found.starts[order], found.ends[order])).tolist()
    for index, first, last in zip(order.tolist(), firsts, lasts, strict=True):
        indices[first:last] = index
    return indices


def _limit_in(names: Sequence[str], shots: list[tuple[Floats, Ints, Floats]]) -> Limit | None:
    rows, verdicts, weights = map(np.concatenate, zip(*shots, strict=True))
    numbers = np.repeat(np.arange(len(shots)), [len(shot[0]) for shot in shots])
    found = rows[:, 0] > 0.5
    return find_limit(names, rows[found], verdicts[found] == REMOVE, weights[found], numbers[found])


@dataclass(frozen=True)
class Corrector:
    """A row is one millisecond of an event that lasts, or one candidate for an instant."""

    event: str
    evidence: Result[Shot, Candidates]
    lasts: bool

    def names(self, results: ShotResults) -> tuple[str, ...]:
        return ("shipped", *results[self.evidence].features, *TEXTURE_NAMES * self.lasts)

    def rows(self, results: ShotResults, names: Sequence[str]) -> tuple[Floats, Floats]:
        """The times, and a row for each. The first column is the shipped model's chance."""
        found = results[self.evidence]
        texture = results[TEXTURE] if self.lasts else {"times": found.starts}
        times = texture["times"]
        indices = covering(found, times) if self.lasts else np.arange(len(times))
        rows = np.empty((len(times), len(names)), np.float32)
        rows[:, 0] = np.append(found.chances, 0)[indices]
        for place, name in enumerate(names[1:], 1):
            known = name in texture
            rows[:, place] = (
                texture[name] if known else np.append(found.column(name), np.nan)[indices]
            )
        return times, rows

    def corrected(self, results: ShotResults, model: Model) -> Floats:
        """The chance in each row."""
        times, rows = self.rows(results, model.features)
        shipped = rows[:, 0].astype(float)
        if not len(times):
            return shipped
        _, add, remove = model.probabilities(rows, model.features).T
        overruled = np.where(shipped > 0.5, remove, add * self._seen(results, times))
        if self.lasts:
            overruled = median_filter(overruled, SMOOTHING, mode="mirror")
        corrected = np.where(shipped > 0.5, 1 - overruled, overruled)
        less_sure = np.where(shipped > 0.5, np.minimum(shipped, corrected), shipped)
        return np.where(overruled > 0.5, corrected, less_sure)

    def learn(self, examples: Sequence[Example], seed: int) -> Model | None:
        with (SHIPPED / ANCHORS_FILE).open("rb") as file, np.load(file) as stored:
            names, anchors = tuple(stored[f"{self.event} names"].tolist()), stored[self.event]
        random, most = np.random.default_rng(seed), max(200, MOST_ROWS // len(examples))
        parts = [self._lesson(example, names, most, random) for example in examples]
        if not any(len(rows) for rows, _, _ in parts):
            return None
        anchor_weights = np.full(len(anchors), ANCHOR_SHOTS / len(anchors))
        limit = _limit_in(names, parts)
        parts.append((anchors, np.zeros(len(anchors), np.intp), anchor_weights))
        rows, verdicts, weights = map(np.concatenate, zip(*parts, strict=True))
        if limit:
            accepted = rows[:, 0] > 0.5
            is_anchor = np.arange(len(rows)) >= len(rows) - len(anchors)
            verdicts[is_anchor & accepted & limit.excludes(rows)] = REMOVE
            rows = np.vstack((rows, moved_beyond(limit, rows[accepted], random)))
            verdicts = np.append(verdicts, np.full(accepted.sum(), REMOVE))
            weights = np.append(weights, weights[accepted])
        forest = grow_forest(
            rows,
            verdicts,
            len(VERDICTS),
            n_trees=TREES if verdicts.any() else 1,
            seed=seed,
            weights=weights,
            features_per_node=len(names) // 2 + 1,
            min_rows_to_split=8 if self.lasts else 2,
        )
        settings = {"trained_on": "reviewed shots", "shots": len(examples)}
        return Model("shots", names, VERDICTS, forest, 2, seed, settings)

    def _seen(self, results: ShotResults, times: Floats) -> Bools:
        unseen = results[self.evidence].unseen
        return ~span_mask(((i.start, i.end) for i in unseen if i.confidence == 1), times)

    def _lesson(
        self, example: Example, names: Sequence[str], most: int, random: np.random.Generator
    ) -> tuple[Floats, Ints, Floats]:
        """The covered rows of one shot, with their verdicts and weights."""
        times, rows = self.rows(example.results, names)
        shipped = rows[:, 0] > 0.5
        if self.lasts:
            differs = event_mask(example.intervals, self.event, times) != shipped
            differs = binary_opening(differs, np.ones(EDGE_SLIP)) if len(times) else differs
        else:
            differs = self._marked(instants(example.intervals, self.event), times, rows) != shipped
        told = span_mask(example.covered, times) & (self._seen(example.results, times) | shipped)
        parts = [random.permutation(np.flatnonzero(told & mask)) for mask in (~differs, differs)]
        agreed, overruled = (len(part) / max(told.sum(), 1) for part in parts)
        shares = agreed, max(overruled, LEAST_WEIGHT)
        kept = [part[: most // 2] for part in parts]
        weights = [
            np.full(len(part), share / max(len(part), 1))
            for part, share in zip(kept, shares, strict=True)
        ]
        chosen = np.concatenate(kept)
        return rows[chosen], (differs * (1 + shipped))[chosen], np.concatenate(weights)

    @staticmethod
    def _marked(marks: Floats, times: Floats, rows: Floats) -> Bools:
        """For each mark an accepted candidate if one is near, or else the nearest."""
        marked = (rows[:, 0] > 0.5) & has_partner(times, marks)
        lacking = marks[~has_partner(marks, times[marked]) & has_partner(marks, times)]
        marked[np.searchsorted((times[:-1] + times[1:]) / 2, lacking)] = True
        return marked

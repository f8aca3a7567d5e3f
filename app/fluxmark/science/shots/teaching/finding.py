"""Finding a taught event in a shot."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.outline import OUTLINE
from fluxmark.science.shots.teaching.digest import DIGESTS
from fluxmark.science.shots.teaching.patches import Patches
from fluxmark.science.shots.teaching.recipe import Recipe, Scales
from fluxmark.science.shots.teaching.tracks import Grid, recorded_steps
from fluxmark.science.shots.timeline import Interval, Timeline, runs

STEPS_AT_ONCE = 2**16
THRESHOLD = 0.38  # of an event's score: the trees' votes, less the template's objection
SHARPNESS = 8  # of the rise of the confidence with the score


def find(event: str, results: ShotResults, model: Model | None) -> Timeline:
    assert model, "a taught type is looked for only once it has a model"
    recipe, (start, end) = Recipe.of(model), results[OUTLINE].span
    digests, scales = results[DIGESTS].counterparts(recipe.roles), recipe.scales
    if lacking := [signal for signal in recipe.roles if signal not in digests]:
        reason = f"it was learned from {' and '.join(lacking)}, which is missing or constant here"
        return Timeline((), (Interval(start, end, event, 1.0, reason),))
    grid = Grid.shared_by(digests.values(), scales.step)
    votes = np.empty(grid.count)
    for part, own, place in grid.parts(STEPS_AT_ONCE, margin=4 * scales.longest):
        table = scales.table(digests, recipe.columns, part)
        votes[place] = model.forest.probabilities(table[:, own].T)[:, 1]
    recorded = recorded_steps(digests.values(), grid)
    found = []
    if candidates := list(_candidates(votes * recorded, grid, scales)):
        spans, scores = np.array(candidates)[:, :2], np.array(candidates)[:, 2]
        scores -= recipe.template.objection(Patches(digests[recipe.template.signal]), spans)
        found = [
            Interval(first, last, event, _confidence(score, recipe), recipe.reason)
            for (first, last), score in zip(spans.clip(start, end).tolist(), scores, strict=True)
            if score >= THRESHOLD
        ]
    reason = f"{' or '.join(digests)} has no samples here"
    untold = _unrecorded(recorded, grid, start, end)
    return Timeline(found, [Interval(*span, event, 1.0, reason) for span in untold])


def _candidates(votes: Floats, grid: Grid, scales: Scales) -> Iterator[tuple[float, float, float]]:
    """The start, end and score of each event, from the share of the trees that vote for it."""
    if scales.instant:
        near, times = np.pad(votes, 2), grid.times
        # An instant between two steps shares its votes between them.
        scores = np.maximum(votes + near[1:-3], votes + near[3:-1]) / 2
        best = scores + 0.01 * votes
        peaks = (best == maximum_filter1d(best, 2 * scales.shortest + 1)) & (
            scores >= THRESHOLD - 0.05
        )
        for step, _ in runs(peaks):
            weights = near[step : step + 5] ** 2
            time = round(times[step] + grid.step * (weights @ np.arange(-2, 3)) / weights.sum(), 6)
            yield time, time, float(scores[step])
        return
    smooth, edges = uniform_filter1d(votes, scales.shortest // 2 | 1), grid.edges.round(6).tolist()
    for first, last in runs(smooth >= 0.4 * THRESHOLD):
        inside = smooth[first:last]
        score = float(np.quantile(inside, 0.7)) if last - first >= scales.shortest else 0.0
        if score >= THRESHOLD - 0.05:
            strong = first + np.flatnonzero(inside >= 0.45 * score)
            yield edges[strong[0]], edges[strong[-1] + 1], score


def _confidence(score: float, recipe: Recipe) -> float:
    """By the rule of succession, a few examples cannot make anything certain."""
    ceiling = (recipe.examples + 1) / (recipe.examples + 2)
    return float(0.5 + (ceiling - 0.5) * np.tanh(SHARPNESS * (score - THRESHOLD) / 2))


def _unrecorded(recorded: Bools, grid: Grid, start: float, end: float) -> list[tuple[float, float]]:
    edges = [start, *grid.edges.clip(start, end).round(6).tolist(), end]
    spans = [(edges[first], edges[last]) for first, last in runs(~np.pad(recorded, 1))]
    return [(first, last) for first, last in spans if last - first >= 0.99 * grid.step]

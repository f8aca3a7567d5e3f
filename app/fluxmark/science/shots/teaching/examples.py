"""A reviewed shot as rows to learn from: the steps in an event, and those judged to be in none."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count as count_from
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.events.event_type import Example
from fluxmark.science.shots.events.outline import OUTLINE
from fluxmark.science.shots.spans import Spans, duration, within
from fluxmark.science.shots.teaching.digest import DIGESTS, FINEST_STEP, Digest, Digests
from fluxmark.science.shots.teaching.features import INSTANT_WIDTHS, all_features
from fluxmark.science.shots.teaching.recipe import MAX_WIDTH, Column, Scales
from fluxmark.science.shots.teaching.tracks import AS_RECORDED, Grid, Variation, recorded_steps
from fluxmark.science.shots.timeline import span_mask

STEPS_IN_AN_EVENT = 24  # the grid is made coarser while a usual event has twice as many
EXCERPT_STEPS = 4000  # a longer record is cut up, so that memory does not grow with it


def scales_of(examples: Sequence[Example], instant: bool) -> Scales:
    if instant:
        gaps = [np.diff(np.unique([i.start for i in each.intervals])) for each in examples]
        closest = np.quantile(np.concatenate([*gaps, [np.inf]]), 0.05, method="lower")
        apart = int(np.clip(0.6 * closest / FINEST_STEP, 2, 10))
        longest = max(INSTANT_WIDTHS)
        return Scales(instant=True, step=FINEST_STEP, longest=longest, usual=1, shortest=apart)
    lengths = [i.end - i.start for each in examples for i in each.intervals]
    short, usual, long = np.quantile(lengths, [0.05, 0.5, 0.95])
    step = FINEST_STEP * 2 ** max(
        0, int(np.log2(np.sqrt(short * usual) / STEPS_IN_AN_EVENT / FINEST_STEP))
    )
    steps = np.clip(np.array([0.4 * short, usual, 2 * long]) / step, [1, 1, 5], MAX_WIDTH)
    shortest, usual, longest = steps.round().astype(int).tolist()
    return Scales(instant=False, step=step, longest=longest, usual=usual, shortest=shortest)


def all_columns(signals: Iterable[str], scales: Scales) -> list[Column]:
    features = all_features(scales.instant, _widths(scales))
    return [(signal, *feature) for signal in signals for feature in features]


def _widths(scales: Scales) -> Sequence[int]:
    if scales.instant:
        return INSTANT_WIDTHS
    widths = (min(int(share * scales.usual), scales.longest - 1) for share in (0.1, 0.3, 0.6, 1.2))
    return sorted({width | 1 for width in widths})


class Excerpt(NamedTuple):
    """A reviewed shot, or a piece of a long one."""

    digests: Digests
    start: float
    end: float
    events: Floats  # (events, 2): the spans of those that reach into it
    covered: Spans


def excerpts_of(examples: Sequence[Example], scales: Scales, seed: int) -> list[Excerpt]:
    """In random order, but with three that have events before each one that has none."""
    pieces = []
    for each in examples:
        events = np.array([(i.start, i.end) for i in each.intervals]).reshape(-1, 2)
        start, end = each.results[OUTLINE].span
        count = math.ceil((end - start) / (EXCERPT_STEPS * scales.step))
        for first, last in pairwise(np.linspace(start, end, count + 1).tolist()):
            if covered := list(within(each.covered, first, last)):
                own = events[(events[:, 1] >= first) & (events[:, 0] < last)]
                pieces.append(Excerpt(each.results[DIGESTS], first, last, own, covered))
    pieces = [pieces[place] for place in np.random.default_rng(seed).permutation(len(pieces))]
    # A shot of which only a few found events were confirmed shows little of what is no event.
    pieces.sort(key=lambda piece: duration(piece.covered) < 0.1 * (piece.end - piece.start))
    turns = {True: count_from(0.0, 1.0), False: count_from(2.5, 3.0)}
    return sorted(pieces, key=lambda piece: next(turns[len(piece.events) > 0]))


@dataclass(frozen=True)
class Marked:
    """An excerpt on a grid, as recorded or varied."""

    digests: dict[str, Digest]
    scales: Scales
    variation: Variation
    grid: Grid
    inside: Bools
    outside: Bools  # covered and in no event. Steps at an event's edge are neither.

    def table(self, columns: Sequence[Column]) -> Floats:
        return self.scales.table(self.digests, columns, self.grid, self.variation)

    def sample(self, rng: np.random.Generator, count: int) -> Ints:
        """Up to `count` steps in events and as many beside them, and twice as many elsewhere."""
        reach = self.scales.usual + 8 * self.scales.instant
        beside = maximum_filter1d(self.inside, 2 * reach + 1)
        masks = self.inside, self.outside & beside, self.outside & ~beside
        steps = [rng.permutation(np.flatnonzero(mask)) for mask in masks]
        return np.concatenate([steps[0][:count], steps[1][:count], steps[2][: 2 * count]])


def mark(
    excerpt: Excerpt, roles: Mapping[str, str], scales: Scales, variation: Variation = AS_RECORDED
) -> Marked | None:
    """None if the shot lacks one of the signals."""
    digests = excerpt.digests.counterparts(roles)
    if len(digests) < len(roles):
        return None
    step, spans = scales.step * variation.pace, excerpt.events
    margin = 3 * scales.longest * step
    grid = Grid.shared_by(digests.values(), step).between(
        excerpt.start - margin, excerpt.end + margin
    )
    if scales.instant:
        inner = step * np.array([-1, 1]) * np.ones_like(spans)
        outer = 2.5 * inner
    else:
        inner = 0.08 * np.diff(spans).clip(max=scales.usual * step) * [1, -1]
        outer = [-step / 2, step / 2] - inner
    times = grid.times
    judged = span_mask(excerpt.covered, times) & recorded_steps(digests.values(), grid)
    inside = span_mask((spans + inner).tolist(), times) & recorded_steps(digests.values(), grid)
    outside = judged & ~span_mask((spans + outer).tolist(), times)
    return Marked(digests, scales, variation, grid, inside, outside)

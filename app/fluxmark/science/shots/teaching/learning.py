"""Learning an event type from reviews: which signals show it, and what it looks like in them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.extra_trees import grow_extra_trees
from fluxmark.science.learning.forest import Forest
from fluxmark.science.learning.model import Model
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import Example
from fluxmark.science.shots.events.outline import OUTLINE
from fluxmark.science.shots.teaching.choosing import choose_signals, passing
from fluxmark.science.shots.teaching.digest import FINEST_STEP
from fluxmark.science.shots.teaching.examples import (
    Excerpt,
    Marked,
    all_columns,
    excerpts_of,
    mark,
    scales_of,
)
from fluxmark.science.shots.teaching.patches import Patches, likeness, patch_at, scaled, scatter_of
from fluxmark.science.shots.teaching.recipe import FEATURE_VERSION, Column, Recipe, Scales, Template
from fluxmark.science.shots.teaching.tracks import AS_RECORDED, LEVELS, Variation

VARIATIONS = (
    AS_RECORDED,
    Variation(strength=0.7, octaves=0.4, pace=0.8),
    Variation(strength=1.5, octaves=-0.4, pace=0.8),
    Variation(strength=0.7, octaves=-0.4, pace=1.25),
    Variation(strength=1.5, octaves=0.4, pace=1.25),
)
COLUMNS = 64
TREES = 48
ROWS = 600  # about so many in events, and four times as many outside
MOST_EXCERPTS = 40
EVENT_WEIGHT = 0.3  # of all rows in events together, against 1 for all the others


def learn(instant: bool, examples: Sequence[Example], seed: int) -> Model | None:
    """None unless the reviews mark an event, and also cover a fair stretch of time without it."""
    examples = [_of_points(each) if instant else each for each in examples]
    if not any(each.intervals for each in examples) or not any(map(_shows_absence, examples)):
        return None
    scales = scales_of(examples, instant)
    excerpts = excerpts_of(examples, scales, seed)[:MOST_EXCERPTS]
    roles = choose_signals(excerpts, scales) if any(len(e.events) for e in excerpts) else {}
    if not roles:
        return None
    # Few examples need every variation. Among many, the examples vary by themselves.
    marked = [
        each
        for turn, excerpt in enumerate(excerpts)
        for variation in (VARIATIONS if turn < 3 else (AS_RECORDED, VARIATIONS[1 + turn % 4]))
        if (each := mark(excerpt, roles, scales, variation))
    ]
    if not any(each.inside.any() for each in marked) or not any(m.outside.any() for m in marked):
        return None
    rng = np.random.default_rng(seed)
    columns = _useful_columns(marked, all_columns(roles, scales), rng)
    forest, importance = _grow_on_hard_cases(marked, columns, rng)
    template = _template(excerpts, dict(islice(roles.items(), 1)), scales)
    used = {template.signal, *(column[0] for column in columns)}
    recipe = Recipe(
        scales=scales,
        columns=columns,
        roles={signal: role for signal, role in roles.items() if signal in used},
        template=template,
        examples=sum(len(each.events) for each in excerpts),
        reason=_reason(columns, importance),
    )
    names = tuple(
        f"{track} of {signal!r}: {shape} {width}" for signal, track, shape, width in columns
    )
    settings = recipe.model_dump(mode="json")
    return Model("shots", names, ("no", "yes"), forest, FEATURE_VERSION, seed, settings)


def _of_points(example: Example) -> Example:
    """A stretch marked with a point type holds events at unknown times, so it teaches nothing."""
    stretches = spans.union((each.start, each.end) for each in example.intervals)
    points = [each for each in example.intervals if each.start == each.end]
    return replace(example, intervals=points, covered=spans.difference(example.covered, stretches))


def _shows_absence(example: Example) -> bool:
    """Rejected look-alikes alone do not show what the rest of a shot is like."""
    start, end = example.results[OUTLINE].span
    events = spans.union((each.start, each.end) for each in example.intervals)
    longest = max((last - first for first, last in example.covered), default=0)
    is_wide = longest >= min(0.15 * (end - start), 1.0)
    return is_wide and spans.duration(example.covered) > 1.1 * spans.duration(events)


def _grow(
    marked: Sequence[Marked],
    rows: Sequence[Ints],
    tables: Sequence[Floats],
    rng: np.random.Generator,
    **size: int,
) -> tuple[Forest, Floats]:
    inside = np.concatenate([each.inside[own] for each, own in zip(marked, rows, strict=True)])
    weights = np.where(inside, EVENT_WEIGHT / inside.sum(), 1 / (~inside).sum())
    return grow_extra_trees(
        np.hstack(tables).T, inside, weights, seed=int(rng.integers(2**31)), **size
    )


def _useful_columns(
    marked: Sequence[Marked], columns: list[Column], rng: np.random.Generator
) -> list[Column]:
    """Those that a first forest asks about most."""
    marked = [*marked[:18], next(each for each in marked if each.outside.any())]
    marked.append(next(each for each in marked if each.inside.any()))
    rows, tables, count = [], [], ROWS // len(marked)
    for each in marked:
        table, steps = each.table(columns), each.sample(rng, count)
        if each.inside.any():
            passed = passing(table[:, each.inside], table[:, each.outside], 0.8)
            suspicion = passed[np.argsort(passed.sum(axis=1))[:30]].sum(axis=0)
            steps = np.union1d(steps, np.flatnonzero(each.outside)[np.argsort(-suspicion)[:count]])
        rows.append(steps)
        tables.append(table[:, steps])
    _, importance = _grow(marked, rows, tables, rng, n_trees=30, features_per_node=40)
    return [columns[place] for place in np.sort(np.argsort(-importance)[:COLUMNS])]


def _grow_on_hard_cases(
    marked: Sequence[Marked], columns: list[Column], rng: np.random.Generator
) -> tuple[Forest, Floats]:
    """A small forest first looks through all the covered time for what it would get wrong."""
    tables, count = [each.table(columns) for each in marked], max(ROWS // len(marked), 20)
    rows = [each.sample(rng, count) for each in marked]

    def grow(n_trees: int) -> tuple[Forest, Floats]:
        parts = [table[:, own] for table, own in zip(tables, rows, strict=True)]
        return _grow(marked, rows, parts, rng, n_trees=n_trees, features_per_node=12)

    scout, _ = grow(12)
    for place, (each, table) in enumerate(zip(marked, tables, strict=True)):
        votes = scout.probabilities(table.T)[:, 1] * each.outside
        worst = np.argsort(-votes)[: 2 * count]
        rows[place] = np.union1d(rows[place], worst[votes[worst] > 0])
    return grow(TREES)


def _template(excerpts: Sequence[Excerpt], main: Mapping[str, str], scales: Scales) -> Template:
    (signal,) = main
    having = [(own[signal], e) for e in excerpts if (own := e.digests.counterparts(main))]
    length = 0 if scales.instant else scales.usual * scales.step
    backgrounds = [Patches(d.between(e.start, e.end)).background(length) for d, e in having[:3]]
    scatter = scatter_of(np.concatenate(backgrounds))
    events = [
        (d, span) for d, e in having for span in e.events[:: 1 + len(e.events) // 30].tolist()
    ]
    patches = scaled(np.concatenate([patch_at(digest, *span) for digest, span in events]), scatter)
    others = (patches.sum(axis=0) - patches) / max(len(patches) - 1, 1)
    # One example says nothing of how much the events vary.
    usual = np.quantile(likeness(patches, others).diagonal(), 0.25) if len(patches) > 1 else 0.6
    lengths = np.concatenate([np.diff(e.events)[:, 0] for _, e in having]).clip(FINEST_STEP)
    slack = 1 + 1 / len(lengths)
    return Template(
        signal=signal,
        scatter=scatter.round(4).tolist(),
        patch=patches.mean(axis=0).ravel().round(3).tolist(),
        usual_likeness=min(usual, 0.85),
        lengths=(lengths.min() / slack, lengths.max() * slack),
    )


def _reason(columns: Sequence[Column], importance: Floats) -> str:
    shares = Counter[tuple[str, str]]()
    for (signal, track, _, _), share in zip(columns, importance, strict=True):
        shares[signal, LEVELS[0] if track in LEVELS else track] += share
    tracks: dict[str, list[str]] = {}
    for (signal, track), _ in shares.most_common():
        tracks.setdefault(signal, []).append(track)
    seen = " and in ".join(f"the {' and '.join(its[:2])} of {name}" for name, its in tracks.items())
    return f"it is like the reviewed examples in {seen}"

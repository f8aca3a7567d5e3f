"""Choosing the signals that show an event, and as few of them as will do.

With a handful of examples, any further signal offers coincidences to learn, and each is one more
that another shot may lack.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.teaching.examples import Excerpt, all_columns, mark
from fluxmark.science.shots.teaching.recipe import Scales
from fluxmark.science.shots.teaching.similar import Place, queries_for
from fluxmark.science.shots.timeline import runs

SHORTLIST = 5
EXCERPTS = 5
PLAIN = 0.7  # a signal that alone separates the events so well needs no others
LEAST_FOR_A_VETO = 8  # events and look-alikes; fewer could be told apart by chance


class _Trial(NamedTuple):
    table: Floats  # (columns, judged steps)
    inside: Bools
    times: Floats  # of the steps, made distinct between excerpts
    separation: float


def choose_signals(excerpts: Sequence[Excerpt], scales: Scales) -> dict[str, str]:
    """Their names and roles, the main one first. Empty if no signal was recorded at the events."""
    excerpts = excerpts[:EXCERPTS]
    places = [
        Place(each.digests, *span)
        for each in excerpts
        for span in each.events[:: 1 + len(each.events) // 4].tolist()
    ]
    queries = queries_for(places)[:SHORTLIST]
    trials = {q.signal: _trial(excerpts, q.signal, q.role, scales) for q in queries}
    merit = {q.signal: trials[q.signal].separation * q.promise**0.15 for q in queries}
    ranked = sorted((signal for signal in merit if merit[signal] > 0), key=lambda s: -merit[s])
    chosen = ranked[:1]
    if ranked and (main := trials[ranked[0]]).separation < PLAIN:
        chosen = [signal for signal in ranked[:2] if merit[signal] > 0.85 * merit[ranked[0]]]
    if len(chosen) == 1 and sum(len(each.events) for each in excerpts) >= LEAST_FOR_A_VETO:
        left = _look_alikes(main, scales)
        chosen += [signal for signal in ranked[1:] if _vetoes(trials[signal], left)][:1]
    roles = {query.signal: query.role for query in queries}
    return {signal: roles[signal] for signal in chosen}


def _trial(excerpts: Sequence[Excerpt], signal: str, role: str, scales: Scales) -> _Trial:
    columns, parts = all_columns([signal], scales), []
    for place, excerpt in enumerate(excerpts):
        if marked := mark(excerpt, {signal: role}, scales):
            judged = marked.inside | marked.outside
            times = marked.grid.times[judged].round(6) + 1e5 * place
            parts.append((marked.table(columns)[:, judged], marked.inside[judged], times))
    table, inside, times = (np.hstack(each) for each in zip(*parts, strict=True))
    if inside.all() or not inside.any():
        return _Trial(table, inside, times, 0.0)
    best = np.sort(_separation(table, inside))[-5:].mean()
    return _Trial(table, inside, times, best * len(parts) / len(excerpts))


def _separation(table: Floats, inside: Bools) -> Floats:
    """For each column, the precision of one threshold that finds half or most of the events."""
    precisions = [
        recall * inside.sum() / (recall * inside.sum() + passed.sum(axis=1))
        for recall in (0.5, 0.9)
        for passed in [passing(table[:, inside], table[:, ~inside], recall)]
    ]
    return np.mean(precisions, axis=0)


def passing(events: Floats, others: Floats, recall: float) -> Bools:
    """(columns, others): those that pass for events, by each column's better bound on them."""
    ordered, tail = np.sort(events, axis=1), int((1 - recall) * events.shape[1])
    above, below = others >= ordered[:, [tail]], others <= ordered[:, [-1 - tail]]
    rises = np.count_nonzero(above, axis=1) <= np.count_nonzero(below, axis=1)
    above[~rises] = below[~rises]
    return above


def _look_alikes(main: _Trial, scales: Scales) -> Floats:
    """One time in each stretch that the main signal's three best thresholds take for an event."""
    events, left = main.table[:, main.inside], np.flatnonzero(~main.inside)
    for _ in range(3):
        passed = passing(events, main.table[:, left], 0.9)
        left = left[passed[passed.sum(axis=1).argmin()]]
    mistaken = np.zeros(len(main.inside), bool)
    mistaken[left] = True
    own, reach = main.times[main.inside], (scales.usual + 6) * scales.step
    times = [main.times[(first + last) // 2] for first, last in runs(mistaken)]
    times = [time for time in times if np.abs(own - time).min() > reach]
    return np.array(times)[np.diff(times, prepend=-np.inf) > reach]


def _vetoes(other: _Trial, look_alikes: Floats) -> bool:
    at = np.isin(other.times, look_alikes)
    if at.sum() < LEAST_FOR_A_VETO:
        return False
    passed = passing(other.table[:, other.inside], other.table[:, at], 0.9)
    return bool(passed.mean(axis=1).min() <= 0.1)

"""Naming clusters from evidence that the fit shares. A cluster with none stays unnamed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Ints
from fluxmark.science.shots.kmeans.clusters import (
    PAPER_EVENTS,
    PUBLISHED,
    UNNAMED,
    ClusterFit,
    marked_counts,
)
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, Samples
from fluxmark.science.shots.timeline import Interval

BY_HAND, BY_MARKS, BY_PAPER, BY_NOTHING = "reviewer", "marks", "published", "nothing"
CLEAR_MAJORITY = 2 / 3
STRAY_SHARE = 0.05  # of an event's marked time: what lies beside its transitions names nothing
MOST_COMPARED_SHOTS = 300

Names = dict[int, str]  # by cluster


def named(
    fit: ClusterFit,
    samples: Sequence[Samples],
    marks: Mapping[int, Sequence[Interval]],
    previous: ClusterFit | None,
) -> ClusterFit:
    """A name typed for the same cluster of `previous` comes first, then marks, then the paper.

    The clusters are listed in the order of PAPER_EVENTS, and the others after those.
    """
    typed = _typed_before(fit, samples, previous) if previous else {}
    marked = _from_marks(fit, samples, marks)
    published = _from_published(fit, marked | typed)
    names = dict.fromkeys(range(len(fit.centres)), UNNAMED) | published | marked | typed
    named_by = (
        dict.fromkeys(published, BY_PAPER)
        | dict.fromkeys(marked, BY_MARKS)
        | dict.fromkeys(typed, BY_HAND)
    )

    def place(cluster: int) -> tuple[int, tuple[float, ...]]:
        return [*PAPER_EVENTS, names[cluster]].index(names[cluster]), fit.centres[cluster]

    order = sorted(names, key=place)
    return replace(
        fit,
        centres=tuple(fit.centres[cluster] for cluster in order),
        names=tuple(names[cluster] for cluster in order),
        named_by=tuple(named_by.get(cluster, BY_NOTHING) for cluster in order),
    )


def renamed(fit: ClusterFit, names: Sequence[str]) -> ClusterFit:
    """One name for each cluster: an event, any other word, or nothing."""
    if len(names) != len(fit.names):
        raise BadInput(f"Give {len(fit.names)} names, one for each cluster, not {len(names)}.")
    events = {event.casefold(): event for event in PAPER_EVENTS}
    spelled = tuple(events.get(name.strip().casefold(), name.strip()) for name in names)
    named_by = tuple(
        source if new == old else BY_HAND
        for new, old, source in zip(spelled, fit.names, fit.named_by, strict=True)
    )
    return replace(fit, names=spelled, named_by=named_by)


def _clear_rows(counts: Ints) -> dict[int, int]:
    """For each column, the row that holds a clear majority of its counts, if one does."""
    is_clear = counts.max(axis=0) >= np.maximum(1, CLEAR_MAJORITY * counts.sum(axis=0))
    return {column: int(counts[:, column].argmax()) for column in np.flatnonzero(is_clear).tolist()}


def _typed_before(fit: ClusterFit, samples: Sequence[Samples], previous: ClusterFit) -> Names:
    """A cluster keeps a typed name if it and the earlier one hold mostly the same milliseconds."""
    if BY_HAND not in previous.named_by:
        return {}
    shared = np.zeros((len(previous.centres), len(fit.centres)), dtype=np.int64)
    for shot in fit.train[:: 1 + len(fit.train) // MOST_COMPARED_SHOTS]:
        before, now = previous.clusters_of(samples[shot]), fit.clusters_of(samples[shot])
        both = (before >= 0) & (now >= 0)
        np.add.at(shared, (before[both], now[both]), 1)
    successor = _clear_rows(shared.T)
    return {
        cluster: previous.names[earlier]
        for cluster, earlier in _clear_rows(shared).items()
        if successor.get(earlier) == cluster and previous.named_by[earlier] == BY_HAND
    }


def _from_marks(
    fit: ClusterFit, samples: Sequence[Samples], marks: Mapping[int, Sequence[Interval]]
) -> Names:
    """A cluster takes the name of the event that fills most of its marked time."""
    counts = np.zeros((len(PAPER_EVENTS), len(fit.centres)), dtype=np.int64)
    # Marks on test shots would flatter the test score, so they count only if there are no others.
    for shot in (set(marks) & set(fit.train)) or marks:
        counts += marked_counts(fit, samples[shot], marks[shot])
    totals = counts.sum(axis=1)
    # While an event has no marks, a cluster may be full of it and still look pure. It must then
    # also hold most of the event that it is named after.
    least_share = STRAY_SHARE if totals.all() else CLEAR_MAJORITY
    return {
        cluster: PAPER_EVENTS[event]
        for cluster, event in _clear_rows(counts).items()
        if counts[event, cluster] >= least_share * totals[event]
    }


def _from_published(fit: ClusterFit, given: Names) -> Names:
    """The paper's centres tell the events apart only with all three of its variables.

    Each fit is normalised by its own ranges, so gains and units do not matter.
    """
    # Imported here, so that commands which fit nothing do not wait for it.
    from scipy.optimize import linear_sum_assignment

    if not set(PAPER_VARIABLES) <= set(fit.variables):
        return {}
    columns = [fit.variables.index(name) for name in PAPER_VARIABLES]
    distances = PUBLISHED.squared_distances(np.array(fit.centres)[:, columns])
    unnamed = [cluster for cluster in range(len(fit.centres)) if cluster not in given]
    events = {cluster: int(distances[cluster].argmin()) for cluster in unnamed}
    # A further variable can split one event in two, so only the paper's own are paired one to one.
    if len(fit.variables) == len(PAPER_VARIABLES):
        unused = [place for place, name in enumerate(PAPER_EVENTS) if name not in given.values()]
        pairs = linear_sum_assignment(distances[unnamed][:, unused])
        events |= {unnamed[row]: unused[column] for row, column in zip(*pairs, strict=True)}
    return {cluster: PAPER_EVENTS[event] for cluster, event in events.items()}

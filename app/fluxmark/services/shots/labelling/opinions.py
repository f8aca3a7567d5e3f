"""Second opinions on shots. They are compared per millisecond, where both reviews looked."""

from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import Connection

from fluxmark.science.learning.agreement import agreement
from fluxmark.science.shots.judgement import Judgement
from fluxmark.science.shots.timeline import milliseconds
from fluxmark.services.labels.agreement import KappaByClass, Opinions, Said
from fluxmark.services.shots.event_types import vocabulary
from fluxmark.services.shots.labelling.review_log import REVIEWED, ReviewerLane, read_review
from fluxmark.storage import label_log
from fluxmark.storage.label_log import Head, LogRow
from fluxmark.storage.schema import labels, shots


def second_lanes(
    connection: Connection, shot_id: int | None = None
) -> Iterator[tuple[Head, ReviewerLane]]:
    """The finished second opinions, on one shot or on all, each with the mark that finished it."""
    finished = [labels.c.start.is_(None), labels.c.value == REVIEWED]
    finished += [] if shot_id is None else [labels.c.subject_id == shot_id]
    for mark in label_log.heads(connection, label_log.second_opinions("shots").where(*finished)):
        yield mark, read_review(connection, mark.subject_id, mark.lane)


def unsettled_shots(connection: Connection) -> list[int]:
    """A second opinion differs from the reviewer's lane, and nobody has decided since."""
    unsettled = []
    for opinion_mark, opinion in second_lanes(connection):
        lane = read_review(connection, opinion_mark.subject_id)
        is_older = lane.mark is not None and lane.mark.origin < opinion_mark.origin
        if is_older and lane.judgement.differs_from(opinion.judgement):
            unsettled.append(opinion_mark.subject_id)
    return unsettled


def _said_at(connection: Connection, row: LogRow, lane: str) -> Said | None:
    review = read_review(connection, row.subject_id, lane, until=row.id)
    return (review.mark.author, review.judgement) if review.mark and review.mark.value else None


def _kappas(
    connection: Connection, said: Sequence[tuple[Judgement, Judgement]]
) -> tuple[float | None, KappaByClass]:
    """Events may overlap, so the overall κ takes each set of lasting events as one class."""
    types = vocabulary(connection)
    nothing = np.empty((2, 0, len(types.names)))
    both = np.concatenate([nothing, *(_signals(pair, types.names) for pair in said)], axis=1)
    shared = ~np.isnan(both).any(axis=0)
    first, second = (both == 1) & shared
    by_class = {
        name: agreement(first[rows, column], second[rows, column], 2).kappa
        for column, (name, rows) in enumerate(zip(types.names, shared.T, strict=True))
    }
    lasts = np.isin(types.names, types.lasting_names)
    judged = np.ix_(shared[:, lasts].any(axis=1), lasts)
    sets, codes = np.unique(np.vstack([first[judged], second[judged]]), axis=0, return_inverse=True)
    ours, theirs = np.split(codes.ravel(), 2)
    return agreement(ours, theirs, max(2, len(sets))).kappa, by_class


def _signals(pair: tuple[Judgement, Judgement], events: Sequence[str]) -> np.ndarray:
    """(reviewer, millisecond, event type)."""
    edges = [edge for event in events for span in pair[0].covered(event) for edge in span]
    times = milliseconds(min(edges, default=0), max(edges, default=0))
    return np.array([[each.signal(event, times) for event in events] for each in pair]).mT


OPINIONS = Opinions(
    "shots", shots, lambda ids: ids, lambda row: row.value == REVIEWED, _said_at, _kappas
)

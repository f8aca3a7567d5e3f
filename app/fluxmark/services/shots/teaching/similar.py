"""Searching a campaign for events like some examples."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from sqlalchemy import select

from fluxmark.errors import BadInput
from fluxmark.jobs.task import Task
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.signals.display import envelope
from fluxmark.science.shots.teaching.digest import DIGESTS
from fluxmark.science.shots.teaching.prominence import sharpest_instant
from fluxmark.science.shots.teaching.similar import (
    Match,
    Place,
    Query,
    matches,
    queries_for,
    with_fitted_edges,
)
from fluxmark.services.datasets import in_use
from fluxmark.services.shots.event_types import vocabulary
from fluxmark.services.shots.labelling.review_log import UNREVIEWED, read_review
from fluxmark.services.shots.recordings import results_of
from fluxmark.services.shots.teaching.answers import Spot, reach_of
from fluxmark.services.shots.teaching.digests import digests_of_signal, prepare
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, fetch
from fluxmark.storage.schema import shots

MOST_EXAMPLES = 24  # of each sort; of more, the first and the newest are used
_AROUND_AN_INSTANT = 0.008  # s, in its trace
_TRACE_COLUMNS = 120


@dataclass(frozen=True)
class Trace:
    """The signal around a spot: the least and greatest value in each column."""

    start: float
    end: float
    times: list[float]
    low: list[float | None]
    high: list[float | None]


@dataclass(frozen=True)
class Similar(Spot):
    shot: str
    simulated: bool
    likeness: float  # 1 for the same shape and size. It is no probability.
    trace: Trace | None


@dataclass(frozen=True)
class Found:
    signal: str  # in which they are alike
    signals: list[str]  # that could be searched, the most promising first
    searched: int  # shots
    lacking: int  # shots without that signal
    example: Similar  # the first
    items: list[Similar]


def find_similar(
    workspace: Workspace,
    task: Task,
    examples: Sequence[Spot],
    rejected: Sequence[Spot] = (),
    event: str | None = None,
    signal: str | None = None,
    limit: int = 20,
    slack: float = 0,
) -> Found:
    """The likest first, without the spots given or the time that reviews cover for `event`.

    A first example that is an instant moves by up to `slack` seconds, to the sharpest change there.
    """
    prepare(workspace, task)

    @cache
    def opened(shot_id: int) -> tuple[Record, ShotResults]:
        with workspace.database.read() as connection:
            return fetch(connection, shots, shot_id), results_of(
                workspace.files, connection, shot_id
            )

    def places(spots: Sequence[Spot]) -> list[Place]:
        kept = [*spots[:1], *spots[1:][1 - MOST_EXAMPLES :]]
        return [Place(opened(s.shot_id)[1][DIGESTS], s.start, s.end) for s in kept]

    _check([*examples, *rejected])
    if slack and (rough := examples[0]).start == rough.end:
        time = sharpest_instant(opened(rough.shot_id)[1][DIGESTS], rough.start, slack)
        examples = [Spot(rough.shot_id, time, time), *examples[1:]]
    queries = queries_for(places(examples), places(rejected))
    query = _chosen(queries, signal)
    with workspace.database.read() as connection:
        rows = connection.execute(select(shots).where(in_use(shots)).order_by(shots.c.id)).all()
        name = event and vocabulary(connection)[event].name
    found: list[tuple[Match, Record]] = []
    lacking = 0
    for row, digest in digests_of_signal(workspace, rows, query.signal, query.role):
        lacking += digest is None
        found += [(match, row) for match in matches(query, digest)] if digest else []
    found.sort(key=lambda each: -each[0].likeness)

    def shown(shot_id: int, match: Match) -> Similar:
        row, results = opened(shot_id)
        start, end = max(match.start, row.start), min(match.end, row.end)
        trace = _trace(results, query, start, end)
        return Similar(shot_id, start, end, row.name, row.simulated, match.likeness, trace)

    def fitted(shot_id: int, match: Match) -> Similar:
        digest = opened(shot_id)[1][DIGESTS].counterpart_digest(query.signal, query.role)
        assert digest
        return shown(shot_id, with_fitted_edges(query, digest, match))

    first, unsettled = examples[0], _unsettled(workspace, found, [*examples, *rejected], name)
    return Found(
        query.signal,
        [each.signal for each in queries],
        len(rows) - lacking,
        lacking,
        shown(first.shot_id, Match(first.start, first.end, 1.0)),
        [fitted(row.id, match) for match, row in islice(unsettled, limit)],
    )


def _check(spots: Sequence[Spot]) -> None:
    if any(spot.end < spot.start for spot in spots):
        raise BadInput("An example cannot end before it starts.")
    if len({spot.start == spot.end for spot in spots}) > 1:
        raise BadInput("The examples must all be stretches of time, or all be instants.")


def _chosen(queries: Sequence[Query], signal: str | None) -> Query:
    if not queries:
        raise BadInput(
            "No signal was recorded through all of that time. Times are in seconds, and must lie "
            "inside the shot."
        )
    for query in queries:
        if signal in (None, query.signal):
            return query
    known = ", ".join(query.signal for query in queries)
    raise BadInput(f"The example has no signal “{signal}” that varies. It has {known}.")


def _unsettled(
    workspace: Workspace,
    found: Sequence[tuple[Match, Record]],
    given: Sequence[Spot],
    event: str | None,
) -> Iterator[tuple[Match, Record]]:
    settled: dict[int, spans.Spans] = {}
    for match, row in found:
        if row.id not in settled:
            own = [reach_of(spot.start, spot.end) for spot in given if spot.shot_id == row.id]
            if event and row.state != UNREVIEWED:
                with workspace.database.read() as connection:
                    own += read_review(connection, row.id).judgement.covered(event)
            settled[row.id] = spans.union(own)
        start, end = reach_of(match.start, match.end)
        if spans.duration(spans.within(settled[row.id], start, end)) < 0.2 * (end - start):
            yield match, row


def _trace(results: ShotResults, query: Query, start: float, end: float) -> Trace | None:
    if (name := results[DIGESTS].counterpart(query.signal, query.role)) is None:
        return None
    margin = (end - start) or _AROUND_AN_INSTANT
    view = start - margin, end + margin
    drawn = envelope(results.subject.signals[name], *view, _TRACE_COLUMNS)
    low, high = (
        [None if math.isnan(value) else value for value in each.tolist()]
        for each in (drawn.low, drawn.high)
    )
    return Trace(*view, drawn.times.round(7).tolist(), low, high)

"""The stored events of shots: a lane for each method, a copy of the reviewer's, and the best."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import BigInteger, Connection, bindparam, cast, func, select

from fluxmark.errors import passing_over_damage
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.predicting import summary
from fluxmark.science.shots.spans import Span
from fluxmark.science.shots.timeline import Interval, Timeline
from fluxmark.services.shots.labelling.review_log import UNREVIEWED, ReviewerLane
from fluxmark.services.shots.modes.stored import copy_modes
from fluxmark.storage.database import insert_rows, update
from fluxmark.storage.files import name_of
from fluxmark.storage.schema import shot_intervals, shots, summary_values

DEFAULT, KMEANS, REVIEW = "default", "kmeans", "review"
BEST = "best"  # the reviewer's word where there is one, and otherwise the model's

_row = shot_intervals.c
_FIELDS = ("cannot_tell", "start", "end", "event", "confidence", "reason")
COLUMNS = ("shot_id", "lane", *_FIELDS)
_DELETE = shot_intervals.delete().where(_row.id == bindparam("row"))
IS_POINT = (_row.start == _row.end) & ~_row.cannot_tell

# A lane may hold 100,000 point events, so most work reads and writes only those `near` a change.
ALWAYS: Span = (-math.inf, math.inf)
NEVER: Span = (math.inf, -math.inf)
_IS_NEAR = ~IS_POINT | _row.start.between(bindparam("first"), bindparam("last"))
_OF_LANE = select(_row.id, *_row[_FIELDS]).where(
    _row.shot_id == bindparam("shot"), _row.lane == bindparam("lane"), _IS_NEAR
)
_OF_LANES = (
    select(_row.shot_id, *_row[_FIELDS])
    .where(_row.shot_id.in_(bindparam("shots", expanding=True)), _row.lane == bindparam("lane"))
    .where(_IS_NEAR | _row.event.in_(bindparam("whole", expanding=True)))
    .order_by(_row.start, _row.event, _row.id)
)


def rows_of(timeline: Timeline, near: Span = ALWAYS) -> list[tuple[Any, ...]]:
    """The values that follow the shot and the lane in COLUMNS."""
    first, last = near
    return [
        (unseen, float(i.start), float(i.end), i.event, float(i.confidence), i.reason)
        for unseen, intervals in ((False, timeline.intervals), (True, timeline.cannot_tell))
        for i in intervals
        if unseen or i.start < i.end or first <= i.start <= last
    ]


def write_lane(
    connection: Connection, shot_id: int, lane: str, timeline: Timeline, near: Span = ALWAYS
) -> None:
    """Only what differs is written."""
    first, last = near
    wanted = dict.fromkeys(rows_of(timeline, near))
    given = {"shot": shot_id, "lane": lane, "first": first, "last": last}
    present = {row[1:]: row[0] for row in connection.execute(_OF_LANE, given).all()}
    if gone := [{"row": row_id} for values, row_id in present.items() if values not in wanted]:
        connection.execute(_DELETE, gone)
    new = [(shot_id, lane, *each) for each in wanted if each not in present]
    insert_rows(connection, shot_intervals, COLUMNS, new)


def read_lanes(
    connection: Connection,
    shot_ids: Sequence[int],
    lane: str,
    points: bool | Span = True,
    whole: Sequence[str] = (),
) -> dict[int, Timeline]:
    """With all point events, none, or those of one time; and all those of the types in `whole`."""
    near = points if isinstance(points, tuple) else ALWAYS if points else NEVER
    given = {"shots": shot_ids, "lane": lane, "first": near[0], "last": near[1], "whole": whole}
    found: dict[tuple[int, bool], list[Interval]] = defaultdict(list)
    for shot_id, cannot_tell, *interval in connection.execute(_OF_LANES, given).all():
        found[shot_id, cannot_tell].append(Interval(*interval))
    return {each: Timeline(found[each, False], found[each, True]) for each in shot_ids}


def read_lane(
    connection: Connection, shot_id: int, lane: str, points: bool | Span = True
) -> Timeline:
    return read_lanes(connection, [shot_id], lane, points)[shot_id]


def point_times(connection: Connection, shot_id: int, lane: str) -> dict[str, list[float]]:
    mine = select(_row.event, _row.start).where(
        _row.shot_id == shot_id, _row.lane == lane, IS_POINT
    )
    times = defaultdict(list)
    for event, time in connection.execute(mine.order_by(_row.event, _row.start)).all():
        times[event].append(time)
    return dict(times)


def fingerprint(connection: Connection, shot_id: int, lane: str) -> str:
    """Changes when any of its events is added, moved or removed."""
    sums = (func.sum(cast(edge * 1e6, BigInteger)) for edge in (_row.start, _row.end))
    kind = _row.event, _row.cannot_tell
    query = select(*kind, func.count(), *sums).filter_by(shot_id=shot_id, lane=lane)
    return name_of(repr(sorted(connection.execute(query.group_by(*kind)))).encode())[:16]


def point_counts(
    connection: Connection, shot_ids: Sequence[int], lane: str
) -> dict[int, dict[str, int]]:
    kind = _row.shot_id, _row.event
    mine = _row.shot_id.in_(shot_ids), _row.lane == lane, IS_POINT
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    for shot_id, event, number in connection.execute(
        select(*kind, func.count()).where(*mine).group_by(*kind)
    ):
        counts[shot_id][event] = number
    return counts


def settle(
    connection: Connection,
    shot_id: int,
    review: ReviewerLane,
    model: Timeline,
    results: ShotResults,
    near: Span = ALWAYS,
) -> None:
    """Work out the best lane and its summary, after a change to either lane behind it."""
    write_lane(connection, shot_id, BEST, review.judgement.over(model), near)
    connection.execute(summary_values.delete().filter_by(shot_id=shot_id))
    with passing_over_damage():  # a damaged shot still takes labels
        _summarise(connection, shot_id, review, results)


def _summarise(
    connection: Connection, shot_id: int, review: ReviewerLane, results: ShotResults
) -> None:
    summarised = [kind.name for kind in review.types if kind.summaries]
    best = read_lanes(connection, [shot_id], BEST, NEVER, summarised)[shot_id]
    copy_modes(connection, shot_id, results, best)
    values = summary(review.types, best.intervals, results)
    source = "model"
    if review.state != UNREVIEWED:
        own = read_lanes(connection, [shot_id], REVIEW, NEVER, summarised)[shot_id]
        has_suggestions = len(best.intervals) > len(own.intervals)
        is_mixed = has_suggestions and values != summary(review.types, own.intervals, results)
        source = "review and model" if is_mixed else "review"
    update(connection, shots, shot_id, summary_source=source)
    if rows := [
        {"shot_id": shot_id, "name": name, "value": float(value)}
        for name, value in values.items()
        if value is not None and math.isfinite(value)
    ]:
        connection.execute(summary_values.insert(), rows)


def read_summaries(
    connection: Connection, shot_ids: Sequence[int], names: Sequence[str]
) -> dict[int, dict[str, float | None]]:
    summaries: dict[int, dict[str, float | None]] = {
        each: dict.fromkeys(names) for each in shot_ids
    }
    wanted = summary_values.c.shot_id.in_(shot_ids), summary_values.c.name.in_(names)
    for shot_id, name, value in connection.execute(select(summary_values).where(*wanted)):
        summaries[shot_id][name] = value
    return summaries

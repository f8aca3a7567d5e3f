"""The stored events of shots: a lane for each method, a copy of the reviewer's, and the best."""

from collections import defaultdict
from collections.abc import Sequence
from math import isfinite

from sqlalchemy import Connection, bindparam, func, select

from fluxmark.errors import passing_over_damage
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.predicting import summary
from fluxmark.science.shots.timeline import Interval, Timeline
from fluxmark.services.shots.modes.stored import copy_modes
from fluxmark.services.shots.review_log import UNREVIEWED, ReviewerLane
from fluxmark.storage.database import update
from fluxmark.storage.schema import shot_intervals, shots, summary_values

DEFAULT, KMEANS, REVIEW = "default", "kmeans", "review"
BEST = "best"  # the reviewer's word where there is one, and otherwise the model's

_row = shot_intervals.c
_FIELDS = ("cannot_tell", "start", "end", "event", "confidence", "reason")
_OF_LANE = select(_row.id, *_row[_FIELDS]).where(
    _row.shot_id == bindparam("shot"), _row.lane == bindparam("lane")
)
_DELETE = shot_intervals.delete().where(_row.id == bindparam("row"))
IS_POINT = (_row.start == _row.end) & ~_row.cannot_tell


def write_lane(connection: Connection, shot_id: int, lane: str, timeline: Timeline) -> None:
    """Only what differs is written, since a lane may hold 100,000 point events."""
    wanted = dict.fromkeys(
        (cannot_tell, each.start, each.end, each.event, each.confidence, each.reason)
        for cannot_tell, intervals in ((False, timeline.intervals), (True, timeline.cannot_tell))
        for each in intervals
    )
    rows = connection.execute(_OF_LANE, {"shot": shot_id, "lane": lane})
    present = {row[1:]: row[0] for row in rows}
    if gone := [{"row": row_id} for values, row_id in present.items() if values not in wanted]:
        connection.execute(_DELETE, gone)
    place = {"shot_id": shot_id, "lane": lane}
    if new := [
        dict(zip(_FIELDS, each, strict=True), **place) for each in wanted if each not in present
    ]:
        connection.execute(shot_intervals.insert(), new)


def read_lanes(
    connection: Connection, shot_ids: Sequence[int], lane: str, points: bool = True
) -> dict[int, Timeline]:
    query = (
        select(_row.shot_id, *_row[_FIELDS])
        .where(_row.shot_id.in_(shot_ids), _row.lane == lane)
        .order_by(_row.start, _row.event, _row.id)
    )
    found: dict[tuple[int, bool], list[Interval]] = defaultdict(list)
    rows = connection.execute(query if points else query.where(~IS_POINT))
    for shot_id, cannot_tell, *interval in rows:
        found[shot_id, cannot_tell].append(Interval(*interval))
    return {each: Timeline(found[each, False], found[each, True]) for each in shot_ids}


def read_lane(connection: Connection, shot_id: int, lane: str, points: bool = True) -> Timeline:
    return read_lanes(connection, [shot_id], lane, points)[shot_id]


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
) -> None:
    """Work out the best lane and its summary, after a change to either lane behind it."""
    best = review.judgement.over(model)
    write_lane(connection, shot_id, BEST, best)
    connection.execute(summary_values.delete().filter_by(shot_id=shot_id))
    with passing_over_damage():  # a damaged shot still takes labels
        _summarise(connection, shot_id, review, best, results)


def _summarise(
    connection: Connection, shot_id: int, review: ReviewerLane, best: Timeline, results: ShotResults
) -> None:
    own = review.judgement
    copy_modes(connection, shot_id, results, best)
    values = summary(review.types, best.intervals, results)
    source = "model"
    if review.state != UNREVIEWED:
        has_suggestions = len(best.intervals) > len(own.intervals)
        is_mixed = has_suggestions and values != summary(review.types, own.intervals, results)
        source = "review and model" if is_mixed else "review"
    update(connection, shots, shot_id, summary_source=source)
    if rows := [
        {"shot_id": shot_id, "name": name, "value": float(value)}
        for name, value in values.items()
        if value is not None and isfinite(value)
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

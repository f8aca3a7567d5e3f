"""The stored intervals of shots: a lane for each method, and a copy of the reviewer's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import ColumnElement, Connection, case, select

from fluxmark.science.shots.events import summarise
from fluxmark.science.shots.evidence import Evidence
from fluxmark.science.shots.timeline import Interval, Timeline
from fluxmark.storage.database import update
from fluxmark.storage.schema import shot_intervals, shots

DEFAULT, KMEANS, REVIEW = "default", "kmeans", "review"
UNREVIEWED, EDITED, REVIEWED = "unreviewed", "edited", "reviewed"

# The reviewer's word where there is one, and otherwise the model's.
BEST = case((shots.c.state == UNREVIEWED, DEFAULT), else_=REVIEW)

_row = shot_intervals.c


def write_lane(connection: Connection, shot_id: int, lane: str, timeline: Timeline) -> None:
    connection.execute(shot_intervals.delete().filter_by(shot_id=shot_id, lane=lane))
    rows = [
        vars(interval) | {"shot_id": shot_id, "lane": lane, "cannot_tell": cannot_tell}
        for cannot_tell, intervals in ((False, timeline.intervals), (True, timeline.cannot_tell))
        for interval in intervals
    ]
    if rows:
        connection.execute(shot_intervals.insert(), rows)


def read_lanes(
    connection: Connection, shot_ids: Sequence[int], lane: str | ColumnElement[str]
) -> dict[int, Timeline]:
    rows = connection.execute(
        select(*_row["shot_id", "cannot_tell", "start", "end", "event", "confidence", "reason"])
        .join_from(shots, shot_intervals)
        .where(shots.c.id.in_(shot_ids), _row.lane == lane)
        .order_by(_row.start, _row.id)
    )
    found: dict[tuple[int, bool], list[Interval]] = defaultdict(list)
    for shot_id, cannot_tell, *interval in rows:
        found[shot_id, cannot_tell].append(Interval(*interval))
    return {each: Timeline(found[each, False], found[each, True]) for each in shot_ids}


def read_lane(connection: Connection, shot_id: int, lane: str | ColumnElement[str]) -> Timeline:
    return read_lanes(connection, [shot_id], lane)[shot_id]


def update_summary(connection: Connection, shot_id: int, evidence: Evidence) -> None:
    summary = summarise(read_lane(connection, shot_id, BEST).intervals, evidence)
    update(connection, shots, shot_id, **asdict(summary))

"""The stored intervals of shots: a lane for each method, and a copy of the reviewer's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, select

from fluxmark.science.shots.events.evidence import Evidence
from fluxmark.science.shots.events.finding import summarise
from fluxmark.science.shots.timeline import Interval, Timeline, in_order
from fluxmark.storage.database import fetch, update
from fluxmark.storage.schema import shot_intervals, shots

DEFAULT, KMEANS, REVIEW = "default", "kmeans", "review"
BEST = "best"  # the reviewer's word where there is one, and otherwise the model's

UNREVIEWED = "unreviewed"
PARTIAL = "partial"  # some intervals were added, which says nothing of other events
EDITED = "edited"  # the whole lane was set
REVIEWED = "reviewed"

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


def read_lanes(connection: Connection, shot_ids: Sequence[int], lane: str) -> dict[int, Timeline]:
    rows = connection.execute(
        select(*_row["shot_id", "cannot_tell", "start", "end", "event", "confidence", "reason"])
        .where(_row.shot_id.in_(shot_ids), _row.lane == lane)
        .order_by(_row.start, _row.id)
    )
    found: dict[tuple[int, bool], list[Interval]] = defaultdict(list)
    for shot_id, cannot_tell, *interval in rows:
        found[shot_id, cannot_tell].append(Interval(*interval))
    return {each: Timeline(found[each, False], found[each, True]) for each in shot_ids}


def read_lane(connection: Connection, shot_id: int, lane: str) -> Timeline:
    return read_lanes(connection, [shot_id], lane)[shot_id]


def settle(connection: Connection, shot_id: int, evidence: Evidence) -> None:
    """Work out the best lane and its summary, after a change to either lane behind it."""
    state = fetch(connection, shots, shot_id).state
    model, own = (read_lane(connection, shot_id, lane) for lane in (DEFAULT, REVIEW))
    spoken_of = {interval.event for interval in own.intervals}
    suggested = [each for each in model.intervals if each.event not in spoken_of]
    intervals = in_order([*own.intervals, *(suggested if state in (UNREVIEWED, PARTIAL) else [])])
    # What the signals cannot show stays unknown, also once the shot is accepted.
    write_lane(connection, shot_id, BEST, Timeline(intervals, model.cannot_tell))
    update(connection, shots, shot_id, **asdict(summarise(intervals, evidence)))

"""The searchable copies of a review, which follow the log in the same transaction."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from fluxmark.science.shots import spans
from fluxmark.science.shots.spans import Span
from fluxmark.science.shots.timeline import INSTANT_TOLERANCE, Timeline
from fluxmark.services.shots import lanes
from fluxmark.services.shots.labelling.review_log import (
    ReviewerLane,
    read_review,
)
from fluxmark.services.shots.modes.stored import MODE_LANE
from fluxmark.services.shots.recordings import results_of
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import fetch, update
from fluxmark.storage.label_log import MAIN_LANE, LogRow
from fluxmark.storage.schema import shots


def copy_labels(workspace: Workspace, connection: Connection, rows: Sequence[LogRow]) -> None:
    """Bring the searchable copy of each shot's lane up to date with these new rows."""
    by_shot = defaultdict(list)
    for row in rows:
        if row.lane in (MAIN_LANE, MODE_LANE):
            by_shot[row.subject_id].append(row)
    for shot_id, its in by_shot.items():
        copy_review(workspace, connection, shot_id, _changed_time(connection, shot_id, its))


def _changed_time(connection: Connection, shot_id: int, rows: Sequence[LogRow]) -> list[Span]:
    """Of their labels, and of what they added to the coverage or took from it."""
    before, after = (
        read_review(connection, shot_id, until=until, near=lanes.NEVER).judgement.coverage
        for until in (rows[0].id - 1, None)
    )
    changed = [
        (row.start, row.end) for row in rows if row.start is not None and row.end is not None
    ]
    for event in {*before, *after}:
        old, new = before.get(event, ()), after.get(event, ())
        changed += spans.difference(old, new) + spans.difference(new, old)
    return changed


def around(changed: Sequence[Span], reaches: int) -> Span:
    """A point event bears on the suggestions within one reach of it."""
    margin = reaches * 1.5 * INSTANT_TOLERANCE
    starts, ends = zip(lanes.NEVER, *changed, strict=True)
    return min(starts) - margin, max(ends) + margin


def copy_lane(
    connection: Connection, shot_id: int, changed: Sequence[Span] = (lanes.ALWAYS,)
) -> ReviewerLane:
    fetch(connection, shots, shot_id)
    lane = read_review(connection, shot_id, near=around(changed, 2))
    own = Timeline(lane.judgement.intervals)
    lanes.write_lane(connection, shot_id, lanes.REVIEW, own, around(changed, 1))
    update(connection, shots, shot_id, state=lane.state, label_event=lane.base)
    return lane


def copy_review(
    workspace: Workspace,
    connection: Connection,
    shot_id: int,
    changed: Sequence[Span] = (lanes.ALWAYS,),
) -> None:
    lane = copy_lane(connection, shot_id, changed)
    model = lanes.read_lane(connection, shot_id, lanes.DEFAULT, around(changed, 3))
    results = results_of(workspace.files, connection, shot_id)
    lanes.settle(connection, shot_id, lane, model, results, around(changed, 1))

"""Find shots by their events, and hand them to reviewers in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, func, select, true

from fluxmark.errors import BadInput
from fluxmark.science.shots.signals.thinning import thinned
from fluxmark.science.shots.timeline import Interval, Timeline
from fluxmark.services.datasets import in_use
from fluxmark.services.group.people import Person
from fluxmark.services.paging import Page, Window
from fluxmark.services.shots import lanes
from fluxmark.services.shots.event_types import vocabulary
from fluxmark.services.shots.labelling.opinions import unsettled_shots
from fluxmark.services.shots.labelling.review_log import REVIEWED, UNREVIEWED
from fluxmark.services.shots.modes.stored import has_mode
from fluxmark.services.shots.options import ShotFilter
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Query, Record, count, shaped
from fluxmark.storage.label_log import MAIN_LANE
from fluxmark.storage.schema import labels, shot_intervals, shots, summary_values

LONGEST_SEQUENCE = 6
_SORT_COLUMNS = {"name": shots.c.sort_name, "doubt": shots.c.doubt, "state": shots.c.state}
_ROUNDING = 1e-9  # s: 0.32 − 0.30 is a hair over 0.02, and must not count as over 20 ms


@dataclass(frozen=True)
class ShotFacts:
    id: int
    name: str
    dataset_id: int
    simulated: bool
    start: float
    end: float
    state: str
    base: int | None  # the newest event in the reviewer's lane
    doubt: float
    set_aside: str  # why k-means cannot use it
    summary: dict[str, float | None]  # the values that the event types declare


@dataclass(frozen=True)
class ListedShot(ShotFacts):
    """With the intervals of the lane that was asked for."""

    intervals: Sequence[Interval]
    cannot_tell: Sequence[Interval]
    suggested: list[str]  # the events of which some of these intervals are not a reviewer's
    point_counts: dict[str, int]
    thinned: bool  # it has more intervals than were asked for, so close ones are joined


@dataclass(frozen=True)
class QueuedShot:
    id: int
    name: str
    state: str


def search(
    workspace: Workspace, person: Person, wanted: ShotFilter, window: Window, width: int = 1000
) -> Page[ListedShot]:
    with workspace.database.read() as connection:
        query = _ordered(connection, wanted, _matches(connection, person, wanted))
        ids = [row.id for row in window.rows(connection, query)]
        rows = {row.id: row for row in connection.execute(select(shots).where(shots.c.id.in_(ids)))}
        whole = lanes.read_lanes(connection, ids, wanted.lane, points=False)
        drawn = {
            row.id: thinned(whole[row.id], (row.start, row.end), width) for row in rows.values()
        }
        labelled = [each for each in ids if rows[each].state != UNREVIEWED]
        own = lanes.read_lanes(connection, labelled, lanes.REVIEW, points=False)
        points = lanes.point_counts(connection, ids, wanted.lane)
        summaries = lanes.read_summaries(connection, ids, list(vocabulary(connection).summaries))
        items = [
            shaped(
                ListedShot,
                rows[each],
                base=rows[each].label_event,
                summary=summaries[each],
                suggested=_suggested(whole[each], own.get(each, Timeline())),
                point_counts=points[each],
                thinned=len(drawn[each].intervals) < len(whole[each].intervals),
                **vars(drawn[each]),
            )
            for each in ids
        ]
        is_all = not window.offset and len(ids) < window.limit
        return window.page(items, len(ids) if is_all else count(connection, query))


def _suggested(listed: Timeline, own: Timeline) -> list[str]:
    return sorted({each.event for each in set(listed.intervals) - set(own.intervals)})


def order(
    workspace: Workspace, person: Person, wanted: ShotFilter, window: Window
) -> Page[QueuedShot]:
    """Just which shots the search finds, and in what order."""
    with workspace.database.read() as connection:
        query = _ordered(connection, wanted, _matches(connection, person, wanted))
        return window.of_query(connection, query, lambda row: QueuedShot(*row))


def queue(
    workspace: Workspace,
    person: Person,
    wanted: ShotFilter,
    window: Window,
    after: int | None = None,
    before: int | None = None,
    among: Sequence[int] | None = None,
) -> Page[QueuedShot]:
    """The shots that follow or precede one in the search's order, less those others have open.

    With `among`, just those shots follow, in that order.
    """
    here = before if after is None else after
    with workspace.database.read() as connection:
        # The shot in view may have just stopped matching, and still marks the place.
        matching = _matches(connection, person, wanted) | (shots.c.id == here)
        if among is not None:
            matching &= shots.c.id.in_([here, *among])
        rows = list(connection.execute(_ordered(connection, wanted, matching)))
    if among is not None:
        rows.sort(key=lambda row: [here, *among].index(row.id))
    elif before is not None:
        rows.reverse()
    place = next((place + 1 for place, row in enumerate(rows) if row.id == here), 0)
    current, following = rows[place - 1 : place] if place else [], rows[place:]

    def choose(taken: set[int]) -> list[Record]:
        return [*current, *window.of_list([row for row in following if row.id not in taken]).items]

    chosen = workspace.leases.take("shots", person, choose, lambda row: row.id)
    return window.page([QueuedShot(*row) for row in chosen[len(current) :]], len(following))


def _ordered(connection: Connection, wanted: ShotFilter, matching: ColumnElement[bool]) -> Query:
    key: ColumnElement[Any]
    if wanted.sort == "duration":
        longest = func.max(shot_intervals.c.end - shot_intervals.c.start)
        its = _found(connection, shot_intervals, wanted, wanted.event)
        key = select(longest).where(its).scalar_subquery()
    elif wanted.sort in _SORT_COLUMNS:
        key = _SORT_COLUMNS[wanted.sort]
    else:
        key = _summary_value(connection, wanted.sort)
    order = (key.desc() if wanted.descending else key.asc()).nulls_last()
    return (
        select(shots.c.id, shots.c.name, shots.c.state).where(matching).order_by(order, shots.c.id)
    )


def _summary_value(connection: Connection, name: str) -> ColumnElement[float]:
    if name not in (known := vocabulary(connection).summaries):
        raise BadInput(f"“{name}” is no summary value; use {', '.join(known)}")
    mine = summary_values.c.shot_id == shots.c.id, summary_values.c.name == name
    return select(summary_values.c.value).where(*mine).scalar_subquery()


def _found(
    connection: Connection, table: Any, wanted: ShotFilter, event: str | None
) -> ColumnElement[bool]:
    found = (table.c.shot_id == shots.c.id) & (table.c.lane == wanted.lane)
    if event:
        found &= table.c.event == vocabulary(connection)[event].name
    else:
        found &= table.c.end > table.c.start
    return found & ~table.c.cannot_tell


def _between(value: Any, least: float | None, most: float | None) -> ColumnElement[bool]:
    return (true() if least is None else value >= least) & (
        true() if most is None else value <= most
    )


def _matches(connection: Connection, person: Person, wanted: ShotFilter) -> ColumnElement[bool]:
    matches = in_use(shots, wanted.dataset_id) & _between(shots.c.doubt, wanted.min_doubt, None)
    if wanted.name:
        matches &= shots.c.name.icontains(wanted.name, autoescape=True)
    if wanted.state == "open":
        matches &= shots.c.state != REVIEWED
    elif wanted.state:
        matches &= shots.c.state == wanted.state
    if wanted.set_aside is not None:
        matches &= (shots.c.set_aside != "") == wanted.set_aside
    if wanted.measure:
        measure = _summary_value(connection, wanted.measure)
        matches &= measure.is_not(None) & _between(measure, wanted.at_least, wanted.at_most)
    elif (wanted.at_least, wanted.at_most) != (None, None):
        raise BadInput("Choose the summary value to which the bounds apply")
    if (wanted.event, wanted.min_duration, wanted.max_duration) != (None, None, None):
        duration = shot_intervals.c.end - shot_intervals.c.start - _ROUNDING
        long_enough = _between(duration, wanted.min_duration, wanted.max_duration)
        matches &= exists().where(
            _found(connection, shot_intervals, wanted, wanted.event), long_enough
        )
    if wanted.sequence:
        matches &= _in_sequence(connection, wanted, wanted.sequence)
    if wanted.mode or wanted.locks is not None:
        matches &= has_mode(wanted.mode, wanted.locks)
    if wanted.opinions == "wanted":
        matches &= (shots.c.state == REVIEWED) & ~_judged_by(person)
    elif wanted.opinions == "differ":
        matches &= shots.c.id.in_(unsettled_shots(connection))
    return matches


def _in_sequence(connection: Connection, wanted: ShotFilter, sequence: str) -> ColumnElement[bool]:
    """Each event starts later than the one before it; without `max_gap`, however much later."""
    events = [name for name in sequence.replace(" then ", ",").split(",") if name.strip()]
    if len(events) > LONGEST_SEQUENCE:
        raise BadInput(f"A sequence has at most {LONGEST_SEQUENCE} events")
    if events and wanted.max_gap is not None:
        return _in_close_sequence(connection, wanted, events, wanted.max_gap)
    earliest: ColumnElement[Any] | None = None
    for event in events:
        # Taking the earliest start at each step finds the sequence if it is there at all.
        table = shot_intervals.alias()
        later = true() if earliest is None else table.c.start > earliest
        first = select(func.min(table.c.start)).where(
            _found(connection, table, wanted, event), later
        )
        earliest = first.correlate(shots).scalar_subquery()
    return true() if earliest is None else earliest.is_not(None)


def _in_close_sequence(
    connection: Connection, wanted: ShotFilter, events: Sequence[str], gap: float
) -> ColumnElement[bool]:
    tables = [shot_intervals.alias() for _ in events]
    found = [_found(connection, t, wanted, event) for t, event in zip(tables, events, strict=True)]
    links = [
        (later.c.start > earlier.c.start) & (later.c.start <= earlier.c.end + (gap + _ROUNDING))
        for earlier, later in pairwise(tables)
    ]
    return exists().where(*found, *links)


def _judged_by(person: Person) -> ColumnElement[bool]:
    """They have seen its labels, even if theirs were replaced, or have given their opinion."""
    its = labels.c.domain == "shots", labels.c.subject_id == shots.c.id, labels.c.start.is_(None)
    in_review = exists().where(*its, labels.c.lane == MAIN_LANE, labels.c.author == person.name)
    opinion = label_log.heads_query("shots").where(
        *its, labels.c.lane == person.name, labels.c.value == REVIEWED
    )
    return in_review | opinion.exists()

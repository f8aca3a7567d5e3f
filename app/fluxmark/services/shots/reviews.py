"""What a reviewer is shown of a shot, and what each decision on it saves."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial

from sqlalchemy import Connection, select

from fluxmark.errors import Conflict
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import EventType
from fluxmark.science.shots.judgement import (
    Coverage,
    Judgement,
    Label,
    Timed,
    by_type,
    instants,
    joined,
    lasting,
    merged_coverage,
    occupied,
)
from fluxmark.science.shots.spans import Span
from fluxmark.science.shots.timeline import INSTANT_TOLERANCE, Interval, Timeline
from fluxmark.services.group.people import Person
from fluxmark.services.labels import decisions
from fluxmark.services.labels.decisions import Decision, decide
from fluxmark.services.paging import Page, Window
from fluxmark.services.shots import lanes
from fluxmark.services.shots.modes.stored import MODE_LANE
from fluxmark.services.shots.predictions import suggestions_by_method
from fluxmark.services.shots.recordings import results_of
from fluxmark.services.shots.review_log import (
    EDITED,
    PARTIAL,
    UNREVIEWED,
    ReviewerLane,
    checked,
    next_state,
    read_review,
)
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record, fetch, update
from fluxmark.storage.label_log import MAIN_LANE, Entry, LogRow
from fluxmark.storage.schema import labels, recordings, shots

Points = dict[str, list[float]]  # the times of each type's instants


@dataclass(frozen=True)
class ShownLane:
    state: str
    base: int | None  # the newest row of the log
    intervals: list[Label]
    points: Points
    coverage: Coverage  # for each event type, the time that was searched for it
    suggested: list[Interval]  # the model's, where the review says nothing
    suggested_points: Points
    suggested_by: str  # changes with the model's answer for this shot


@dataclass(frozen=True)
class Change:
    base: int | None
    reviewed: bool | None = None  # None leaves an accepted shot accepted
    note: str = ""
    second_opinion: bool = False
    action: str | None = None
    covers: Sequence[str] | None = None  # the event types that were in view; by default all
    suggested_by: str | None = None  # as it was shown


@dataclass(frozen=True)
class ShotInReview:
    """One lane of a shot, with the model's answer behind it."""

    shot: Record
    lane: ReviewerLane
    model: Timeline
    blind: bool
    roles: Collection[str]

    @classmethod
    def read(
        cls, connection: Connection, shot_id: int, lane: str = MAIN_LANE, near: Span = lanes.ALWAYS
    ) -> "ShotInReview":
        shot = fetch(connection, shots, shot_id)
        model = lanes.read_lane(connection, shot_id, lanes.DEFAULT, near)
        roles = connection.scalar(select(recordings.c.roles).filter_by(shot_id=shot_id)) or ()
        review = read_review(connection, shot_id, lane, near=near)
        return cls(shot, review, model, lane != MAIN_LANE, roles)

    @cached_property
    def suggested(self) -> list[Interval]:
        return [] if self.blind else self.lane.judgement.standing(self.model.intervals)

    def checked(self, given: Iterable[Label]) -> list[Label]:
        return [checked(self.lane.types, self.shot, label) for label in given]

    def names(self, events: Iterable[str]) -> list[str]:
        return [self.lane.types[event].name for event in events]

    def covering(self, judgement: Judgement, events: Iterable[str]) -> Judgement:
        """Also covers these types, wherever the signals can show them."""
        unseen, record = by_type(self.model.cannot_tell), [(self.shot.start, self.shot.end)]
        visible = {}
        for event in events:
            seen = spans.difference(record, occupied(unseen.get(event, ())))
            seen = seen if self._can_show(self.lane.types[event]) else []
            # One who marks an event that no detector could see has judged it by other signs.
            visible[event] = seen or (record if judgement.labels_of(event) else [])
        return replace(judgement, coverage=merged_coverage(judgement.coverage, visible))

    def _can_show(self, kind: EventType) -> bool:
        """An empty row means nothing while its detector has yet to run, as after an upgrade."""
        is_pending = (
            kind.detector and not kind.detector.untrained and kind.name not in self.shot.searched
        )
        return not is_pending and (not kind.needs or any(role in self.roles for role in kind.needs))


def points_of(events: Iterable[Timed]) -> Points:
    grouped = by_type(instants(events))
    return {event: [each.start for each in its] for event, its in grouped.items()}


def get_lane(
    workspace: Workspace, person: Person, shot_id: int, second_opinion: bool = False
) -> ShownLane:
    with workspace.database.read() as connection:
        if second_opinion:
            view = ShotInReview.read(connection, shot_id, person.name)
            points, best = points_of(view.lane.judgement.labels), {}
        else:  # the searchable copies give many point events far sooner than the log does
            view = ShotInReview.read(connection, shot_id, near=lanes.NEVER)
            points, best = (
                lanes.point_times(connection, shot_id, lane) for lane in (lanes.REVIEW, lanes.BEST)
            )
        suggested_by = lanes.fingerprint(connection, shot_id, lanes.DEFAULT)
    suggested = {
        event: sorted(set(its) - set(points.get(event, ()))) for event, its in best.items()
    }
    own = view.lane.judgement
    return ShownLane(
        state=view.lane.state,
        base=view.lane.base,
        intervals=lasting(own.labels),
        points=points,
        coverage=own.coverage,
        suggested=lasting(view.suggested),
        suggested_points={event: times for event, times in suggested.items() if times},
        suggested_by=suggested_by,
    )


def set_intervals(
    workspace: Workspace,
    person: Person,
    shot_id: int,
    intervals: Sequence[Label],
    change: Change,
    points: Points | None = None,
) -> Decision:
    """The lane becomes exactly these. Without `points`, its point events stay as they are.

    Setting a lane for the first time, or accepting it, covers its types. A later edit covers no
    more than it changes, so a type that was added in between stays unexamined.
    """

    def outcome(view: ShotInReview) -> Judgement:
        own, types = view.lane.judgement, view.lane.types
        given = [Label(time, time, event) for event, its in (points or {}).items() for time in its]
        wanted = view.checked([*intervals, *given])
        wanted += instants(own.labels) if points is None else []
        edited = own.edited(set(own.labels) - set(wanted), wanted)
        if change.covers is not None:
            return view.covering(edited, view.names(change.covers))
        is_whole = change.reviewed or not set(types.lasting_names) & set(own.coverage)
        is_whole = is_whole or view.lane.state in (UNREVIEWED, PARTIAL)
        events = [*types.lasting_names, *view.names(points or ())]
        return view.covering(edited, events) if is_whole else edited

    return _decide(workspace, person, shot_id, change, EDITED, outcome, any_method=True)


def edit(
    workspace: Workspace,
    person: Person,
    shot_id: int,
    remove: Sequence[Label],
    add: Sequence[Label],
    change: Change,
) -> Decision:
    """Changes what is shown, the reviewer's or suggested, and covers only the time changed."""

    def outcome(view: ShotInReview) -> Judgement:
        return view.lane.judgement.edited(view.checked(remove), view.checked(add), view.suggested)

    near = _around(occupied([*remove, *add]), 2)
    return _decide(workspace, person, shot_id, change, EDITED, outcome, near=near)


def add_interval(
    workspace: Workspace, person: Person, shot_id: int, label: Label, change: Change
) -> Decision:
    """It replaces the suggestions that it overlaps, and says nothing of other time."""

    def outcome(view: ShotInReview) -> Judgement:
        return view.lane.judgement.edited((), view.checked([label]))

    return _decide(
        workspace, person, shot_id, change, PARTIAL, outcome, near=_around(occupied([label]), 2)
    )


def accept(workspace: Workspace, person: Person, shot_id: int, change: Change) -> Decision:
    """Mark the shot reviewed, and adopt the suggestions that still stand."""

    def outcome(view: ShotInReview) -> Judgement:
        own = view.lane.judgement
        events = view.lane.types.names if change.covers is None else view.names(change.covers)
        adopted = (Label.of(each) for each in view.suggested if each.event in events)
        return view.covering(replace(own, labels=joined([*own.labels, *adopted])), events)

    return _decide(workspace, person, shot_id, replace(change, reviewed=True), EDITED, outcome)


def _decide(
    workspace: Workspace,
    person: Person,
    shot_id: int,
    change: Change,
    at_least: str,
    outcome: Callable[[ShotInReview], Judgement],
    any_method: bool = False,
    near: Span = lanes.ALWAYS,
) -> Decision:
    lane = person.name if change.second_opinion else MAIN_LANE

    def draft(connection: Connection) -> list[Entry]:
        view = ShotInReview.read(connection, shot_id, lane, near)
        wanted = outcome(view)
        _refuse_if_unseen(connection, view, change)
        mark = Entry(
            domain="shots",
            subject_id=shot_id,
            lane=lane,
            value=next_state(view.lane.state, at_least, change.reviewed),
            author=person.name,
            source=label_log.SECOND_OPINION if view.blind else label_log.REVIEW,
            note=change.note,
        )
        suggestions: dict[str, Sequence[Interval]] = {f"default:{view.shot.model}": view.suggested}
        if any_method and not view.blind and view.lane.state in (UNREVIEWED, PARTIAL):
            suggestions = suggestions_by_method(workspace, connection, view.shot) | suggestions
        adopted: dict[Label, Entry] = {}
        for method, its in suggestions.items():
            stamp = replace(mark, source=label_log.ADOPTED, adopted_from=method)
            adopted |= dict.fromkeys(map(Label.of, its), stamp)
        renew = bool(change.reviewed or change.note)
        return view.lane.entries_to(wanted, mark, lambda label: adopted.get(label, mark), renew)

    follow = partial(copy_labels, workspace)
    return decide(workspace, person, change.action, draft, follow, {shot_id})


def _refuse_if_unseen(connection: Connection, view: ShotInReview, change: Change) -> None:
    lane, name = view.lane, f"Shot {view.shot.name}"
    if lane.base is not None and lane.base != change.base:
        newest = fetch(connection, labels, lane.base)._asdict()
        intervals = [asdict(label) for label in lasting(lane.judgement.labels)]
        raise Conflict(
            f"{newest['author']} changed this shot's labels after the version you saw",
            name=name,
            current=newest | {"state": lane.state, "intervals": intervals},
        )
    present = change.suggested_by and lanes.fingerprint(connection, view.shot.id, lanes.DEFAULT)
    if change.suggested_by != present:
        raise Conflict(
            "The model's suggestions for this shot have changed since you saw them",
            name=name,
            suggested_by=present,
        )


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


def _around(changed: Sequence[Span], reaches: int) -> Span:
    """A point event bears on the suggestions within one reach of it."""
    margin = reaches * 1.5 * INSTANT_TOLERANCE
    starts, ends = zip(lanes.NEVER, *changed, strict=True)
    return min(starts) - margin, max(ends) + margin


def copy_lane(
    connection: Connection, shot_id: int, changed: Sequence[Span] = (lanes.ALWAYS,)
) -> ReviewerLane:
    fetch(connection, shots, shot_id)
    lane = read_review(connection, shot_id, near=_around(changed, 2))
    own = Timeline(lane.judgement.intervals)
    lanes.write_lane(connection, shot_id, lanes.REVIEW, own, _around(changed, 1))
    update(connection, shots, shot_id, state=lane.state, label_event=lane.base)
    return lane


def copy_review(
    workspace: Workspace,
    connection: Connection,
    shot_id: int,
    changed: Sequence[Span] = (lanes.ALWAYS,),
) -> None:
    lane = copy_lane(connection, shot_id, changed)
    model = lanes.read_lane(connection, shot_id, lanes.DEFAULT, _around(changed, 3))
    results = results_of(workspace.files, connection, shot_id)
    lanes.settle(connection, shot_id, lane, model, results, _around(changed, 1))


def shot_history(workspace: Workspace, shot_id: int, window: Window) -> Page[LogRow]:
    with workspace.database.read() as connection:
        fetch(connection, shots, shot_id)
    return decisions.history(workspace, "shots", shot_id, window)

"""What each decision on a shot saves."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

from sqlalchemy import Connection

from fluxmark.errors import Conflict
from fluxmark.science.shots.judgement import (
    Judgement,
    Label,
    instants,
    joined,
    lasting,
    occupied,
)
from fluxmark.science.shots.spans import Span
from fluxmark.science.shots.timeline import Interval
from fluxmark.services.group.people import Person
from fluxmark.services.labels import decisions
from fluxmark.services.labels.decisions import Decision, decide
from fluxmark.services.paging import Page, Window
from fluxmark.services.shots import lanes
from fluxmark.services.shots.labelling.review_copies import around, copy_labels
from fluxmark.services.shots.labelling.review_log import (
    EDITED,
    PARTIAL,
    UNREVIEWED,
    next_state,
)
from fluxmark.services.shots.labelling.review_view import Points, ShotInReview
from fluxmark.services.shots.predictions import suggestions_by_method
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import fetch
from fluxmark.storage.label_log import MAIN_LANE, Entry, LogRow
from fluxmark.storage.schema import labels, shots


@dataclass(frozen=True)
class Change:
    base: int | None
    reviewed: bool | None = None  # None leaves an accepted shot accepted
    note: str = ""
    second_opinion: bool = False
    action: str | None = None
    covers: Sequence[str] | None = None  # the event types that were in view; by default all
    suggested_by: str | None = None  # as it was shown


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

    near = around(occupied([*remove, *add]), 2)
    return _decide(workspace, person, shot_id, change, EDITED, outcome, near=near)


def add_interval(
    workspace: Workspace, person: Person, shot_id: int, label: Label, change: Change
) -> Decision:
    """It replaces the suggestions that it overlaps, and says nothing of other time."""

    def outcome(view: ShotInReview) -> Judgement:
        return view.lane.judgement.edited((), view.checked([label]))

    return _decide(
        workspace, person, shot_id, change, PARTIAL, outcome, near=around(occupied([label]), 2)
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


def shot_history(workspace: Workspace, shot_id: int, window: Window) -> Page[LogRow]:
    with workspace.database.read() as connection:
        fetch(connection, shots, shot_id)
    return decisions.history(workspace, "shots", shot_id, window)

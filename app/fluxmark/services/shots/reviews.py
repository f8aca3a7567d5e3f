"""The reviewer's lane of a shot.

In the log it is one label for each interval, and one without an extent that holds its state.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

from sqlalchemy import Connection

from fluxmark.errors import BadInput, Conflict
from fluxmark.science.shots.timeline import Interval, Timeline
from fluxmark.services.group.people import Person
from fluxmark.services.labels import decisions
from fluxmark.services.labels.decisions import Decision, decide
from fluxmark.services.paging import Page, Window
from fluxmark.services.shots import lanes
from fluxmark.services.shots.event_types import known_events, spelled_as_known
from fluxmark.services.shots.lanes import EDITED, PARTIAL, REVIEWED, UNREVIEWED
from fluxmark.services.shots.predictions import active_clustering
from fluxmark.services.shots.recordings import evidence_of, samples_of
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record, fetch, update
from fluxmark.storage.label_log import MAIN_LANE, Entry, Head, LogRow
from fluxmark.storage.schema import labels, shots

_BEYOND_THE_RECORD = 0.002  # s: a model's edges fall on whole milliseconds, and a record's need not


@dataclass(frozen=True, order=True)
class Span:
    start: float
    end: float
    event: str


@dataclass(frozen=True)
class ReviewerLane:
    state: str
    base: int | None  # the newest event
    intervals: list[Span]

    @classmethod
    def of(cls, heads: Sequence[Head]) -> "ReviewerLane":
        state = next((head.value for head in heads if head.start is None), None)
        intervals = sorted(filter(None, map(span_of, heads)))
        return cls(state or UNREVIEWED, heads[-1].id if heads else None, intervals)

    def as_intervals(self) -> list[Interval]:
        """Pieces of one event that touch are one interval of it."""
        return [Interval(*vars(span).values()) for span in joined(self.intervals, touching=True)]


@dataclass(frozen=True)
class Change:
    base: int | None
    reviewed: bool | None = None  # None leaves an accepted shot accepted
    note: str = ""
    second_opinion: bool = False
    action: str | None = None


def span_of(head: Head) -> Span | None:
    if head.value is None or head.start is None or head.end is None:
        return None
    return Span(head.start, head.end, head.value)


def joined(spans: Iterable[Span], touching: bool = False) -> list[Span]:
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.event, span.start)):
        last = result[-1] if result and result[-1].event == span.event else None
        if last and (span.start < last.end or (touching and span.start == last.end)):
            result[-1] = replace(last, end=max(last.end, span.end))
        else:
            result.append(span)
    return sorted(result)


def checked(known: list[str], shot: Record, span: Span) -> Span:
    where = f"The interval from {span.start:.9g} to {span.end:.9g} s"
    if not span.start < span.end:
        raise BadInput(f"{where} does not end after it starts")
    if span.start < shot.start - _BEYOND_THE_RECORD or span.end > shot.end + _BEYOND_THE_RECORD:
        raise BadInput(
            f"{where} leaves shot {shot.name}, which lasts from {shot.start:.6g} to "
            f"{shot.end:.6g} s; times are in seconds"
        )
    return replace(span, event=spelled_as_known(known, span.event))


def get_lane(
    workspace: Workspace, person: Person, shot_id: int, second_opinion: bool = False
) -> ReviewerLane:
    lane = person.name if second_opinion else MAIN_LANE
    with workspace.database.read() as connection:
        fetch(connection, shots, shot_id)
        return ReviewerLane.of(label_log.heads_of(connection, "shots", shot_id, lane))


def set_intervals(
    workspace: Workspace, person: Person, shot_id: int, intervals: Sequence[Span], change: Change
) -> Decision:
    """The lane becomes exactly these. Only what differs is written to the log."""
    return _edit(workspace, person, shot_id, change, EDITED, lambda connection, lane: intervals)


def add_interval(
    workspace: Workspace, person: Person, shot_id: int, span: Span, change: Change
) -> Decision:
    return _edit(
        workspace, person, shot_id, change, PARTIAL, lambda _, lane: [*lane.intervals, span]
    )


def accept(workspace: Workspace, person: Person, shot_id: int, change: Change) -> Decision:
    """Mark the shot reviewed. Where the lane says nothing, it takes over the model's intervals."""

    def accepted(connection: Connection, lane: ReviewerLane) -> Sequence[Span]:
        if change.second_opinion:
            return lane.intervals
        spoken_of = {span.event for span in lane.intervals}
        best = _spans(lanes.read_lane(connection, shot_id, lanes.BEST))
        return [*lane.intervals, *(span for span in best if span.event not in spoken_of)]

    return _edit(workspace, person, shot_id, replace(change, reviewed=True), EDITED, accepted)


def _edit(
    workspace: Workspace,
    person: Person,
    shot_id: int,
    change: Change,
    at_least: str,
    outcome: Callable[[Connection, ReviewerLane], Sequence[Span]],
) -> Decision:
    lane = person.name if change.second_opinion else MAIN_LANE

    def draft(connection: Connection) -> list[Entry]:
        shot, known = fetch(connection, shots, shot_id), known_events(connection)
        heads = label_log.heads_of(connection, "shots", shot_id, lane)
        current = ReviewerLane.of(heads)
        wanted = joined(checked(known, shot, span) for span in outcome(connection, current))
        if heads and current.base != change.base:
            newest = fetch(connection, labels, heads[-1].id)._asdict()
            raise Conflict(
                f"{newest['author']} changed this shot's labels after the version you saw",
                name=f"Shot {shot.name}",
                current=newest | {"intervals": [asdict(span) for span in current.intervals]},
            )
        is_first = current.state in (UNREVIEWED, PARTIAL)  # later, nothing is taken over
        adoptable = _predicted(workspace, connection, shot) if is_first else set()
        source = label_log.SECOND_OPINION if change.second_opinion else label_log.REVIEW
        by_hand = Entry(
            domain="shots",
            subject_id=shot_id,
            lane=lane,
            value=None,
            author=person.name,
            source=source,
            note=change.note,
        )
        adopted = by_hand if change.second_opinion else replace(by_hand, source=label_log.ADOPTED)
        stamped = {span: adopted if span in adoptable else by_hand for span in wanted}
        return lane_entries(
            heads,
            stamped,
            next_state(current.state, at_least, change.reviewed),
            by_hand,
            bool(change.reviewed),
        )

    return decide(
        workspace, person, change.action, draft, partial(copy_labels, workspace), {shot_id}
    )


def _spans(timeline: Timeline) -> list[Span]:
    return [Span(each.start, each.end, each.event) for each in timeline.intervals]


def _predicted(workspace: Workspace, connection: Connection, shot: Record) -> set[Span]:
    """Every interval that some method suggests."""
    stored = [lanes.read_lane(connection, shot.id, lane) for lane in (lanes.DEFAULT, lanes.KMEANS)]
    others = active_clustering(workspace).other_timelines(samples_of(workspace.files, shot))
    return {span for timeline in (*stored, *others.values()) for span in _spans(timeline)}


def next_state(state: str, at_least: str, reviewed: bool | None) -> str:
    if reviewed is False and state == REVIEWED:
        return EDITED
    order = [UNREVIEWED, PARTIAL, EDITED, REVIEWED]
    return REVIEWED if reviewed else max(state, at_least, key=order.index)


def lane_entries(
    heads: Sequence[Head], wanted: dict[Span, Entry], state: str, stamp: Entry, renew: bool = False
) -> list[Entry]:
    """What turns the lane of `heads` into `wanted`. Each span comes with its author and source."""
    present = {span: head.id for head in heads if (span := span_of(head))}
    entries = [
        replace(stamp, start=span.start, end=span.end, supersedes=event_id)
        for span, event_id in present.items()
        if span not in wanted
    ]
    entries += [
        replace(its_stamp, start=span.start, end=span.end, value=span.event)
        for span, its_stamp in wanted.items()
        if span not in present
    ]
    mark = next((head for head in heads if head.start is None), None)
    # Every change renews the mark, so an undo can tell that the shot has changed since.
    if entries or renew or mark is None or state != mark.value:
        entries.append(replace(stamp, value=state, supersedes=mark.id if mark else None))
    return entries


def copy_labels(workspace: Workspace, connection: Connection, events: Sequence[LogRow]) -> None:
    """Bring the searchable copy of each shot's lane up to date with these new events."""
    for shot_id in {event.subject_id for event in events if event.lane == MAIN_LANE}:
        lane = ReviewerLane.of(label_log.heads_of(connection, "shots", shot_id, MAIN_LANE))
        lanes.write_lane(connection, shot_id, lanes.REVIEW, Timeline(lane.as_intervals()))
        update(connection, shots, shot_id, state=lane.state, label_event=lane.base)
        evidence = evidence_of(workspace.files, fetch(connection, shots, shot_id))
        lanes.settle(connection, shot_id, evidence)


def shot_history(workspace: Workspace, shot_id: int, window: Window) -> Page[LogRow]:
    with workspace.database.read() as connection:
        fetch(connection, shots, shot_id)
    return decisions.history(workspace, "shots", shot_id, window)

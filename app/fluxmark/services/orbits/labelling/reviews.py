"""Give a derived orbit its class."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, select

from fluxmark.errors import BadInput, Conflict
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.services.group.people import Person
from fluxmark.services.labels import decisions
from fluxmark.services.labels.decisions import Decision, decide
from fluxmark.services.paging import Page, Window
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Query, fetch, find
from fluxmark.storage.label_log import MAIN_LANE, Entry, Head, LogRow
from fluxmark.storage.schema import derived_orbits, labels, orbits, plots

Scope = Literal["this", "longer", "all"]

_row = derived_orbits.c
_LENGTHS = select(_row.points).where(_row.orbit_id == bindparam("orbit")).order_by(_row.points)
_COPY = derived_orbits.update().where(
    _row.orbit_id == bindparam("orbit"), _row.points == bindparam("length")
)


@dataclass(frozen=True)
class OrbitLabel:
    orbit_id: int
    points: int
    value: str
    base: int | None  # the newest event that the client has seen at this length
    scope: Scope = "this"
    bases: Mapping[int, int | None] = field(default_factory=dict)  # the same, at other lengths
    note: str = ""
    second_opinion: bool = False


def label_orbits(
    workspace: Workspace, person: Person, wanted: Sequence[OrbitLabel], action: str | None = None
) -> Decision:
    """One decision: all of the labels are saved, or none.

    A label that is spread to other lengths leaves the confirmed ones as they are.
    """

    def draft(connection: Connection) -> list[Entry]:
        changes = [change for label in wanted for change in _changes(connection, person, label)]
        entries = [change.entry for change in changes]
        if len({(entry.subject_id, entry.points) for entry in entries}) < len(entries):
            raise BadInput("The same derived orbit is labelled twice")
        if clashes := [(each.unseen, each.entry) for each in changes if each.unseen]:
            raise _conflict(connection, clashes)
        return entries

    return decide(
        workspace, person, action, draft, copy_labels, {label.orbit_id for label in wanted}
    )


@dataclass(frozen=True)
class _Change:
    entry: Entry
    unseen: Head | None  # the label that it would replace, if the client has not seen that


def _changes(connection: Connection, person: Person, label: OrbitLabel) -> Iterator[_Change]:
    lengths = lengths_in_scope(connection, label.orbit_id, label.points, label.scope)
    _refuse_if_meaningless(connection, person, label, lengths)
    lane = person.name if label.second_opinion else MAIN_LANE
    heads = {
        head.points: head for head in label_log.heads_of(connection, "orbits", label.orbit_id, lane)
    }
    # The length in view goes last, so that the decision's id is the next `base` for it.
    for points in sorted(lengths, key=lambda points: points == label.points):
        head, in_view = heads.get(points), points == label.points
        repeats = head is not None and head.value == label.value
        is_confirmed = head is not None and head.value and head.source == label_log.REVIEW
        if not in_view and (repeats or is_confirmed):
            continue
        source = label_log.REVIEW if in_view else label_log.SPREAD
        entry = Entry(
            domain="orbits",
            subject_id=label.orbit_id,
            lane=lane,
            points=points,
            value=label.value,
            author=person.name,
            source=label_log.SECOND_OPINION if label.second_opinion else source,
            note=label.note or (head.note if head and repeats else ""),
            supersedes=head.id if head else None,
        )
        # Nobody else writes in one's own lane.
        is_seen = not head or label.second_opinion or _was_seen(connection, head, label)
        yield _Change(entry, None if is_seen else head)


def _refuse_if_meaningless(
    connection: Connection, person: Person, label: OrbitLabel, lengths: list[int]
) -> None:
    if label.value not in CLASSES:
        raise BadInput(f"“{label.value}” is no class; use {', '.join(CLASSES)}")
    row = find(connection, derived_orbits, orbit_id=label.orbit_id, points=label.points)
    if row and not row.judged and fetch(connection, orbits, label.orbit_id).lost:
        raise BadInput(f"This orbit has no class. {row.note}")
    if label.second_opinion:
        these = labels.c.subject_id == label.orbit_id, labels.c.points.in_(lengths)
        if connection.execute(labelled_by(person).where(*these).limit(1)).first():
            raise BadInput("You have labelled this orbit yourself, so your opinion is not blind")


def labelled_by(person: Person) -> Query:
    """The orbit and length of every label that they gave, whether or not it still stands."""
    return select(labels.c.subject_id, labels.c.points).filter_by(
        domain="orbits", lane=MAIN_LANE, author=person.name
    )


def _was_seen(connection: Connection, head: Head, label: OrbitLabel) -> bool:
    bases = {**label.bases, label.points: label.base}
    base = bases.get(head.points or 0) or 0
    if base <= head.id:
        return base == head.id
    # A newer event of the same orbit, such as the top of its history, shows that this was seen.
    return bool(find(connection, labels, id=base, domain="orbits", subject_id=head.subject_id))


def _conflict(connection: Connection, clashes: list[tuple[Head, Entry]]) -> Conflict:
    def described(head: Head, entry: Entry) -> dict[str, Any]:
        orbit = fetch(connection, orbits, head.subject_id)
        name = f"{fetch(connection, plots, orbit.plot_id).name}, orbit {orbit.name}"
        return {"name": name, "current": asdict(head), "wanted": entry.value}

    head, _ = clashes[0]
    change = f"labelled it {head.value}" if head.value else "withdrew its label"
    every = [described(*clash) for clash in clashes]
    return Conflict(
        f"{head.author} {change} at {head.points} points, after the version you saw",
        **every[0],
        clashes=every,
    )


def lengths_in_scope(
    connection: Connection, orbit_id: int, points: int | None, scope: Scope
) -> list[int]:
    """`points` of None stands for the whole orbit."""
    lengths = list(connection.scalars(_LENGTHS, {"orbit": orbit_id}))
    if not lengths:
        fetch(connection, orbits, orbit_id)
    points = lengths[-1] if points is None else points
    if points not in lengths:
        raise BadInput(
            f"This orbit has no derived orbit of {points} points; its lengths are "
            + ", ".join(map(str, lengths))
        )
    return {"this": [points], "longer": lengths[lengths.index(points) :], "all": lengths}[scope]


def copy_labels(connection: Connection, events: Sequence[LogRow]) -> None:
    """Bring the labels in `derived_orbits` up to date with these new events."""

    def provenance(event: LogRow) -> dict[str, str | None]:
        if event.value is None:
            return {"label_source": None, "label_author": None}
        origin = fetch(connection, labels, event.restores) if event.restores else event
        return {"label_source": origin.source, "label_author": origin.author}

    copies = [
        {
            "orbit": event.subject_id,
            "length": event.points,
            "label": event.value,
            "label_event": event.id,
            **provenance(event),
        }
        for event in events
        if event.lane == MAIN_LANE
    ]
    if copies:
        connection.execute(_COPY, copies)


def orbit_history(workspace: Workspace, orbit_id: int, window: Window) -> Page[LogRow]:
    with workspace.database.read() as connection:
        fetch(connection, orbits, orbit_id)
    return decisions.history(workspace, "orbits", orbit_id, window)

"""Which derived orbits deserve a look, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from sqlalchemy import ColumnElement, Connection, func, select, tuple_

from fluxmark.errors import BadInput
from fluxmark.science.orbits.plot import UNKNOWN
from fluxmark.services.datasets import in_use
from fluxmark.services.group.people import Person
from fluxmark.services.orbits.labelling.reviews import labelled_by
from fluxmark.services.paging import Page, Window
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Query, Record, count, shaped
from fluxmark.storage.schema import derived_orbits, labels, orbits, plots

QueueName = Literal[
    "default",
    "misclassified",
    "unlabelled",
    "least_certain",
    "changes_with_length",
    "disputed",
    "second_opinion",
    "disagreements",
]

_row = derived_orbits.c
_SHUFFLE_PRIME, _SHUFFLE_STEP = 10_007, 7_919


@dataclass(frozen=True)
class QueueItem:
    orbit_id: int
    points: int
    plot_id: int
    plot: str
    orbit: str
    simulated: bool
    label: str | None
    predicted: str | None
    confidence: float | None
    base: int | None


@dataclass(frozen=True)
class QueueFilter:
    plot_id: int | None = None
    dataset_id: int | None = None
    predicted: str | None = None


@dataclass(frozen=True)
class QueuePage(Page[QueueItem]):
    held: int  # of the `total`, those that are left out because colleagues have them open


def queue(
    workspace: Workspace,
    person: Person,
    name: QueueName,
    among: QueueFilter,
    window: Window,
    lease: bool = True,
) -> QueuePage:
    """With `lease`, the orbits listed first are left out of others' queues for a time."""
    with workspace.database.read() as connection:
        query, held = _query(name, person, among), 0

        def choose(taken: set[int]) -> Sequence[QueueItem]:
            nonlocal held
            held = count(connection, query.where(_row.orbit_id.in_(taken))) if taken else 0
            free = query.where(_row.orbit_id.not_in(taken)) if taken else query
            return items_by_id(connection, [row.id for row in window.rows(connection, free)])

        if lease:
            items = workspace.leases.take("orbits", person, choose, lambda item: item.orbit_id)
        else:
            items = choose(set())
        if name == "second_opinion":
            blind: dict[str, Any] = dict.fromkeys(["label", "predicted", "confidence", "base"])
            items = [replace(item, **blind) for item in items]
        return QueuePage(**vars(window.page(items, count(connection, query))), held=held)


def queue_sizes(workspace: Workspace, person: Person, among: QueueFilter) -> dict[str, int]:
    with workspace.database.read() as connection:
        return {
            name: count(connection, _query(name, person, among)) for name in get_args(QueueName)
        }


def items_by_id(connection: Connection, derived_ids: Sequence[int]) -> list[QueueItem]:
    query = (
        select(derived_orbits, plots.c.simulated, _row.label_event.label("base"))
        .add_columns(plots.c.name.label("plot"), orbits.c.name.label("orbit"))
        .join_from(derived_orbits, orbits)
        .join(plots, plots.c.id == _row.plot_id)
        .where(_row.id.in_(derived_ids))
    )
    rows: dict[int, Record] = {row.id: row for row in connection.execute(query)}
    return [
        shaped(QueueItem, rows[derived_id], predicted=rows[derived_id].predicted or UNKNOWN)
        for derived_id in derived_ids
    ]


def _query(name: QueueName, person: Person, among: QueueFilter) -> Query:
    condition, order = _definition(name, person)
    if among.plot_id is not None:
        wanted = _row.plot_id == among.plot_id
    else:
        # Adding 0 keeps SQLite on the index that is already in the queue's order.
        wanted = (_row.plot_id + 0).in_(select(plots.c.id).where(in_use(plots, among.dataset_id)))
    if among.predicted:
        wanted &= _row.predicted == among.predicted
    return select(_row.id).where(condition, wanted).order_by(order, _row.id)


def _definition(name: QueueName, person: Person) -> tuple[ColumnElement[bool], ColumnElement[Any]]:
    confirmed = _row.label_source == label_log.REVIEW
    open_to_doubt = (_row.confidence >= 0) & _row.label_source.is_distinct_from(label_log.REVIEW)
    match name:
        case "default":
            return _row.priority >= 0, _row.priority
        case "misclassified":
            return _row.priority < 1, _row.priority
        case "unlabelled":
            return _row.priority >= 1, _row.priority
        case "least_certain":
            return open_to_doubt, _row.confidence
        case "changes_with_length":
            return open_to_doubt & _row.changes_with_length, _row.confidence
        case "disputed":
            return confirmed & (_row.label != _row.predicted), _row.confidence.desc()
        case "second_opinion":
            # Shuffled, since an orbit's place in the plot hints at its class.
            shuffled = _row.id % _SHUFFLE_PRIME * _SHUFFLE_STEP % _SHUFFLE_PRIME
            return confirmed & _unseen_by(person), shuffled
        case "disagreements":
            return _row.id.in_(_unsettled()), _row.id
    raise BadInput(f"The queues are {', '.join(get_args(QueueName))}.")


def _with_opinions() -> tuple[Query, Any, Any]:
    """The ids of derived orbits with a second opinion; and the columns of the two."""
    opinions, labelled = label_log.second_opinions("orbits").subquery(), derived_orbits.alias()
    opinion, row = opinions.c, labelled.c
    same = (row.orbit_id == opinion.subject_id) & (row.points == opinion.points)
    return select(row.id).join_from(opinions, labelled, same), row, opinion


def _unseen_by(person: Person) -> ColumnElement[bool]:
    ids, _, opinion = _with_opinions()
    answered = ids.where(opinion.lane == person.name)
    labelled = tuple_(_row.orbit_id, _row.points).in_(labelled_by(person))
    return ~labelled & _row.id.not_in(answered)


def _unsettled() -> Query:
    """A second opinion differs from the label, and no decision that was made since still stands."""
    ids, row, opinion = _with_opinions()
    decided = func.coalesce(labels.c.restores, labels.c.id)
    return ids.join(labels, labels.c.id == row.label_event).where(
        row.label != opinion.value, decided < opinion.origin
    )

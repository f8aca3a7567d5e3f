"""How well reviewers agree.

A blind opinion is compared with the label that was in force when it was given, and with the other
opinions. Two people are compared once on each item, so settling a difference never erases it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Table, select

from fluxmark.services.datasets import outside_bin
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Query
from fluxmark.storage.label_log import MAIN_LANE, LogRow
from fluxmark.storage.schema import labels

Said = tuple[str, Any]  # who, and what
KappaByClass = dict[str, float | None]


@dataclass(frozen=True)
class Opinions:
    """What a domain's judgements are, and how two series of them are compared."""

    domain: str
    members: Table  # of its datasets
    subjects_of: Callable[[Query], Query]  # the ids that labels name, from those of members
    is_finished: Callable[[LogRow], bool]
    # What a lane said of a row's item when that row was written, if anything.
    said_at: Callable[[Connection, LogRow, str], Said | None]
    kappas: Callable[[Connection, Sequence[tuple[Any, Any]]], tuple[float | None, KappaByClass]]


@dataclass(frozen=True)
class Kappas:
    """Cohen's κ; null where it is undefined, as for a class that nobody used."""

    reviewers: list[str]
    items: int
    kappa: float | None
    kappa_by_class: KappaByClass


@dataclass(frozen=True)
class AgreementReport:
    overall: Kappas
    pairs: list[Kappas]


def reviewer_agreement(workspace: Workspace, opinions: Opinions) -> AgreementReport:
    with workspace.database.read() as connection:
        compared = _comparisons(connection, opinions)

        def kappas(names: Sequence[str], said: Sequence[tuple[Any, Any]]) -> Kappas:
            return Kappas(list(names), len(said), *opinions.kappas(connection, said))

        everyone = sorted({name for pair in compared for name in pair})
        overall = kappas(everyone, [both for said in compared.values() for both in said])
        return AgreementReport(overall, [kappas(pair, compared[pair]) for pair in sorted(compared)])


def _comparisons(
    connection: Connection, opinions: Opinions
) -> dict[tuple[str, str], list[tuple[Any, Any]]]:
    earlier: dict[object, list[Said]] = defaultdict(list)
    compared: dict[tuple[str, str], dict[object, tuple[Any, Any]]] = defaultdict(dict)
    for row in sorted(_first_opinions(connection, opinions), key=lambda row: row.id):
        item = row.subject_id, row.points
        own, in_force = (opinions.said_at(connection, row, lane) for lane in (row.lane, MAIN_LANE))
        assert own is not None
        for other in filter(None, [*earlier[item], in_force]):
            if other[0] != own[0]:
                first, second = sorted([own, other], key=lambda said: said[0])
                compared[first[0], second[0]].setdefault(item, (first[1], second[1]))
        earlier[item].append(own)
    return {pair: list(by_item.values()) for pair, by_item in compared.items()}


def _first_opinions(connection: Connection, opinions: Opinions) -> Iterator[LogRow]:
    """Each person's first on each item. A slip that they undid does not count."""
    chains = defaultdict(list)
    present = select(opinions.members.c.id).where(outside_bin(opinions.members.c.dataset_id))
    own_lanes = labels.c.domain == opinions.domain, labels.c.lane > MAIN_LANE
    whole = labels.c.start.is_(None), labels.c.subject_id.in_(opinions.subjects_of(present))
    for row in label_log.rows_where(connection, *own_lanes, *whole):
        chains[row.subject_id, row.points, row.lane].append(row)
    for chain in chains.values():
        if first := next(filter(opinions.is_finished, label_log.never_undone(chain)), None):
            yield first

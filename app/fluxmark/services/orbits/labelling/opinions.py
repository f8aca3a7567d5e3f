"""Second opinions on orbits: each is one class for one derived orbit."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from fluxmark.science.learning.agreement import agreement
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.services.labels.agreement import KappaByClass, Opinions, Said
from fluxmark.storage import label_log
from fluxmark.storage.database import Query
from fluxmark.storage.label_log import LogRow
from fluxmark.storage.schema import orbits, plots


def _said_at(connection: Connection, row: LogRow, lane: str) -> Said | None:
    heads = label_log.heads_of(connection, row.domain, row.subject_id, lane, until=row.id)
    said = ((head.author, head.value) for head in heads if head.points == row.points and head.value)
    return next(said, None)


def _kappas(_: Connection, said: Sequence[tuple[str, str]]) -> tuple[float | None, KappaByClass]:
    first, second = ([CLASSES.index(pair[side]) for pair in said] for side in (0, 1))
    found = agreement(first, second, len(CLASSES))
    return found.kappa, dict(zip(CLASSES, found.class_kappas, strict=True))


def _orbits_of(plot_ids: Query) -> Query:
    return select(orbits.c.id).where(orbits.c.plot_id.in_(plot_ids))


OPINIONS = Opinions(
    "orbits", plots, _orbits_of, lambda row: row.value is not None, _said_at, _kappas
)

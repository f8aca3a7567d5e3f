"""The results of plots and shots, kept by name. One that is not at hand is worked out again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, and_, func, or_, select

from fluxmark.errors import Damaged
from fluxmark.science.results import Arrays, Result, Results, Subject
from fluxmark.storage.database import Record
from fluxmark.storage.files import FileStore
from fluxmark.storage.schema import results

Wanted = Sequence[Result[Any, Any]]
Index = Mapping[str, Record]  # one member's rows, by the result's name

_row = results.c


@dataclass(frozen=True)
class Saved:
    """Results that are on the disk, and wait for their rows."""

    file: str
    stamps: Mapping[str, str]

    def record(self, connection: Connection, domain: str, member_id: int) -> None:
        mine = {"domain": domain, "member_id": member_id}
        connection.execute(results.delete().filter_by(**mine).where(_row.name.in_(self.stamps)))
        rows = [{"name": name, "stamp": stamp} for name, stamp in self.stamps.items()]
        connection.execute(results.insert().values(file=self.file, **mine), rows)


def save(files: FileStore, wanted: Wanted, arrays: Mapping[str, Arrays]) -> Saved:
    """All in one file, because each file costs two waits for the disk."""
    return save_each(files, wanted, [arrays])[0]


def save_each(
    files: FileStore, wanted: Wanted, members: Iterable[Mapping[str, Arrays]]
) -> list[Saved]:
    members = list(members)
    flat = (
        {f"{name}/{key}": array for name, its in arrays.items() for key, array in its.items()}
        for arrays in members
    )
    return [
        Saved(file, {result.name: result.stamp for result in wanted if result.name in arrays})
        for file, arrays in zip(files.put_each_arrays(flat), members, strict=True)
    ]


def forget(connection: Connection, domain: str, member_id: int) -> None:
    """For a plot or a shot that has itself changed."""
    connection.execute(results.delete().filter_by(domain=domain, member_id=member_id))


def indexes(connection: Connection, domain: str, member_ids: Iterable[int]) -> dict[int, Index]:
    found: dict[int, Any] = defaultdict(dict)
    query = select(results).where(_row.domain == domain, _row.member_id.in_(member_ids))
    for row in connection.execute(query):
        found[row.member_id][row.name] = row
    return found


def opened(files: FileStore, index: Index, load: Callable[[], Subject]) -> Results[Subject]:
    def stored(result: Result[Subject, Any]) -> Arrays | None:
        if not _is_current(index, result):
            return None
        try:
            return files.arrays(index[result.name].file, prefix=f"{result.name}/")
        except Damaged:
            return None

    return Results(load, stored)


def missing(index: Index, wanted: Wanted) -> Wanted:
    return [result for result in wanted if not _is_current(index, result)]


def _is_current(index: Index, result: Result[Any, Any]) -> bool:
    return result.name in index and index[result.name].stamp == result.stamp


def lacks_any(members: Table, domain: str, wanted: Wanted) -> ColumnElement[bool]:
    """Picks the plots or shots of which some result is not stored, or is of another version."""
    current = or_(*(and_(_row.name == each.name, _row.stamp == each.stamp) for each in wanted))
    held = select(func.count()).where(
        _row.domain == domain, _row.member_id == members.c.id, current
    )
    return held.scalar_subquery() < len(wanted)

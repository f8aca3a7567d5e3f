"""A very large workspace, made by copying the rows of a usual one. Their files are shared."""

from typing import Any

from sqlalchemy import Connection, Table, func, select

from fluxmark.storage import schema
from fluxmark.storage.database import Database


def _largest_id(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.max(table.c.id))) or 0


def _copy(connection: Connection, table: Table, own: Any, **changed: Any) -> None:
    columns = [column for column in table.c if column.computed is None]
    values = [changed.get(column.name, column) for column in columns]
    connection.execute(table.insert().from_select(columns, select(*values).where(own)))


def enlarge(database: Database, derived_orbits: int, shots: int) -> None:
    """To at least these numbers. The orbits keep their labels; the shots have none to keep."""
    plots, orbits, derived, labels = (
        schema.plots,
        schema.orbits,
        schema.derived_orbits,
        schema.labels,
    )
    with database.write() as connection:
        last = {
            table: _largest_id(connection, table)
            for table in schema.metadata.tables.values()
            if "id" in table.c
        }

        def copy(table: Table, number: int, **links: Table) -> None:
            """`links` names the table that each column points to."""
            key = "id" if "id" in table.c else "shot_id"
            links = {"id": table} | links
            moved = {
                name: table.c[name] + number * last[to]
                for name, to in links.items()
                if name in table.c
            }
            if table in (plots, schema.shots):
                moved["name"] = table.c.name + f"-{number}"
            _copy(connection, table, table.c[key] <= last[links[key]], **moved)

        for number in range(1, -(-derived_orbits // last[derived])):
            copy(plots, number)
            copy(orbits, number, plot_id=plots)
            copy(labels, number, subject_id=orbits, supersedes=labels, restores=labels)
            copy(derived, number, plot_id=plots, orbit_id=orbits, label_event=labels)
        for number in range(1, -(-shots // last[schema.shots])):
            copy(schema.shots, number)
            copy(schema.recordings, number, shot_id=schema.shots)
            copy(schema.shot_intervals, number, shot_id=schema.shots)

"""Workspaces to measure in. A very large one is a usual one with its rows copied."""

import os
import shutil
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from sqlalchemy import Connection, Table, func, select

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import Cost, run_command
from fluxmark.storage import schema
from fluxmark.storage.database import Database


def empty(inputs: Inputs) -> Path:
    return Path(mkdtemp(dir=inputs.scratch), "workspace")


@cache
def imported(inputs: Inputs, shots: int) -> tuple[Path, Cost]:
    """The shots, and then the paper's orbit set with its labels; and what the shots took."""
    workspace, (plots, labels) = empty(inputs), inputs.plots()
    cost = run_command(workspace, "shots", "import", inputs.campaign(shots)[0])
    run_command(workspace, "orbits", "import", plots)
    run_command(workspace, "orbits", "import-labels", labels)
    return workspace, cost


def copy_of(inputs: Inputs, original: Path) -> Path:
    """The stored files never change, so they are linked."""
    workspace = empty(inputs)
    shutil.copytree(original, workspace, ignore=shutil.ignore_patterns("files"))
    shutil.copytree(original / "files", workspace / "files", copy_function=os.link)
    return workspace


def usual(inputs: Inputs, shots: int | None = None) -> Path:
    return copy_of(inputs, imported(inputs, shots or inputs.sizes.shots)[0])


def enlarge(workspace: Path, derived_orbits: int = 0, shots: int = 0) -> Path:
    """To at least these numbers. The orbits keep their labels; the shots have none to keep."""
    with closing(Database(workspace / "fluxmark.db")) as database, database.write() as connection:
        _Copier(connection).fill(derived_orbits, shots)
    return workspace


class _Copier:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._last = {
            table: connection.scalar(select(func.max(table.c.id))) or 0
            for table in schema.metadata.tables.values()
            if "id" in table.c
        }

    def fill(self, derived_orbits: int, shots: int) -> None:
        plots, orbits, labels = schema.plots, schema.orbits, schema.labels
        derived, results = schema.derived_orbits, schema.results
        for number in range(1, -(-derived_orbits // self._last[derived])):
            self._copy(plots, number)
            self._copy(orbits, number)
            self._copy(labels, number, subject_id=orbits)
            self._copy(derived, number, label_event=labels)
            self._copy(results, number, results.c.domain == "orbits", member_id=plots)
        of_shots = [table for table in schema.metadata.sorted_tables if "shot_id" in table.c]
        for number in range(1, -(-shots // max(self._last[schema.shots], 1))):
            for table in (schema.shots, *of_shots):
                self._copy(table, number)
            self._copy(results, number, results.c.domain == "shots", member_id=schema.shots)

    def _copy(self, table: Table, number: int, *only: Any, **links: Table) -> None:
        """`links` names the table that a column points to, where no foreign key does."""
        links |= {key.parent.name: key.column.table for key in table.foreign_keys}
        links |= {"id": table} if "id" in table.c else {}
        links.pop("dataset_id", None)
        changed = {name: table.c[name] + number * self._last[to] for name, to in links.items()}
        if "dataset_id" in table.c:
            changed["name"] = table.c.name + f"-{number}"
        key = next(name for name in ("id", "shot_id", "member_id") if name in links)
        columns = [column for column in table.c if column.computed is None]
        values = select(*(changed.get(column.name, column) for column in columns))
        originals = values.where(table.c[key] <= self._last[links[key]], *only)
        self._connection.execute(table.insert().from_select(columns, originals))

import json
import shutil
from pathlib import Path

import pytest
from sqlalchemy import exc, inspect

from fluxmark.errors import Conflict
from fluxmark.services.safekeeping import backups
from fluxmark.services.upkeep import catch_up
from fluxmark.storage import migration, schema
from tests.support.data import answer, exported, import_ncsx, items, label, run_job
from tests.support.fixtures import client_of
from tests.support.released import TABLES, VIEWS

RELEASED = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*.zip"))

# Rebuilds two tables as Alembic must on SQLite: one that others point to, and one with triggers.
LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{current}"

def upgrade():
    rebuild = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    for table in ("labels", "plots"):
        with op.batch_alter_table(table, recreate=rebuild) as batch:
            batch.add_column(sa.Column("extra", sa.Text))
    {ending}
"""


@pytest.fixture
def labelled(workspace, api):
    label(api, import_ncsx(api)["0"], "island", scope="all")
    return exported(api, "orbits")


@pytest.fixture
def upgrade(workspace, open_workspace, tmp_path, monkeypatch):
    """Opens the workspace as a later release would, whose migration ends with this line."""

    def open_later(ending):
        scripts = shutil.copytree(migration.SCRIPTS, tmp_path / "migrations")
        script = LATER_MIGRATION.format(current=schema.REVISION, ending=ending)
        (scripts / "versions" / "9000_later.py").write_text(script)
        with monkeypatch.context() as later:
            later.setattr(migration, "SCRIPTS", scripts)
            later.setattr(migration, "REVISION", "9000")
            upgraded = open_workspace(database_url=workspace.settings.database_url)
            upgraded.copies.take_if_due()
            return upgraded

    return open_later


def test_a_migration_backs_up_first_and_keeps_labels_and_guards(labelled, upgrade, open_workspace):
    upgraded = upgrade("pass")
    assert exported(client_of(upgraded), "orbits") == labelled
    with pytest.raises(exc.DBAPIError, match="append-only"), upgraded.database.write() as writing:
        writing.exec_driver_sql("DELETE FROM labels")
    (kept,) = (upgraded.folder / "backups").iterdir()
    fresh = open_workspace("fresh")
    backups.restore(fresh, fresh.task(), kept, replace=False)
    assert exported(client_of(fresh), "orbits") == labelled


def test_a_failed_migration_changes_nothing(workspace, api, labelled, upgrade):
    with pytest.raises(RuntimeError):
        upgrade("raise RuntimeError")
    with workspace.database.read() as connection:
        assert migration.revision_of(connection) == schema.REVISION
        assert "extra" not in {
            column["name"] for column in inspect(connection).get_columns("labels")
        }
    assert exported(api, "orbits") == labelled


def test_a_newer_schema_is_refused(workspace, upgrade, open_workspace):
    upgrade("pass")
    with pytest.raises(Conflict, match="newer Fluxmark"):
        open_workspace(database_url=workspace.settings.database_url)


def test_the_present_format_has_its_fixture():
    assert RELEASED[-1].name == f"format-{schema.REVISION}.zip"


def as_then(rows, then):
    """The columns that the release had, but what its detectors could not tell."""
    return [{key: row[key] for key in then[0] if key != "cannot_tell"} for row in rows]


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.stem)
def test_every_released_format_opens_whole(workspace, api, released):
    backups.restore(workspace, workspace.task(), released, replace=False)
    catch_up(workspace, workspace.task())
    expected = json.loads(released.with_suffix(".json").read_text())
    for domain, table in TABLES:
        then = expected[f"{domain}/{table}"]
        assert as_then(exported(api, domain, table), then) == as_then(then, then)
    for path, keys in VIEWS.items():
        now = [[item[key] for key in keys] for item in items(api, path)]
        assert [item for item in now if item in expected[path]] == expected[path]
    assert api.get("/snapshots/1/orbit-labels.csv").text == expected["snapshot"]
    assert answer(client_of(workspace, expected["token"]).get("/me"))["name"] == "second"
    for path in ("/orbits/1/figure", "/orbits/1/explanation", "/shots/1/figure", "/shots/clusters"):
        answer(api.get(path))
    label(api, 3, "island", points=300)
    assert run_job(api, "/orbits/retrain")["labels_seen"] == 3

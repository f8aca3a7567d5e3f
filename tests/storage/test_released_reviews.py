"""Shot reviews and a shot run of format 0001, in a workspace that is opened where it lies."""

import json
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import MetaData

from fluxmark.services.upkeep import catch_up
from fluxmark.storage.database import Database
from fluxmark.storage.files import FileStore
from fluxmark.storage.migration import apply_migrations
from fluxmark.storage.transfer import copy_rows
from tests.support.data import answer, exported, items
from tests.support.fixtures import client_of

SAVED = Path(__file__).parents[1] / "fixtures" / "reviews-0001.zip"


@pytest.fixture
def api(tmp_path, new_database_url, open_workspace):
    folder, url = tmp_path / "workspace", new_database_url()
    with zipfile.ZipFile(SAVED) as archive:
        archive.extract("fluxmark.db", folder)
        for name in archive.read("files.txt").decode().split():
            FileStore(folder / "files").put(archive.read(f"files/{name}"))
    if url:
        with (
            closing(Database(folder / "fluxmark.db")) as old,
            closing(Database(url)) as server,
            old.read() as reading,
            server.write() as writing,
        ):
            apply_migrations(writing, "0001")
            tables = MetaData()
            tables.reflect(writing, only=lambda name, _: name != "alembic_version")
            copy_rows(tables, reading, writing)
        (folder / "fluxmark.db").unlink()
    workspace = open_workspace(database_url=url)
    catch_up(workspace, workspace.task())
    return client_of(workspace)


def test_released_reviews_open_whole_and_cover_the_types_of_their_time(api):
    for table, then in json.loads(SAVED.with_suffix(".json").read_text()).items():
        keys = [key for key in then[0] if key != "cannot_tell"]
        now = exported(api, "shots", table)
        assert [[row[key] for key in keys] for row in now] == [[r[k] for k in keys] for r in then]

    lanes = {
        shot["name"]: answer(api.get(f"/shots/{shot['id']}/intervals"))
        for shot in items(api, "/shots")
    }
    built_in = {"RTM", "ST", "LM"}
    assert {name: set(lane["coverage"]) for name, lane in lanes.items()} == {
        "accepted": built_in,
        "edited": built_in,
        "partial": set(),
        "undone": built_in,
        "later": {*built_in, "Crash"},
    }
    assert "edited" not in {shot["name"] for shot in items(api, "/shots", event="LM")}
    assert [shot["name"] for shot in items(api, "/shots", opinions="differ")] == ["accepted"]
    (own,) = (each for each in items(api, "/shots/event-types") if each["name"].lower() == "crash")
    assert (own["built_in"], own["instant"]) == (False, False)

    (run,) = (each for each in items(api, "/shots/models") if each["active"])
    assert (run["name"], run["labels_seen"], bool(run["features"])) == ("run-1", 2, True)
    assert {row["model"] for row in exported(api, "shots", "predictions")} == {"run-1"}

    history = exported(api, "shots", "history")
    answer(api.post(f"/actions/{history[0]['action']}/undo"))
    assert answer(api.get("/shots/1/intervals"))["coverage"] == {}

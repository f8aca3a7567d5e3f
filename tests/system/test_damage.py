"""Each kind of file is damaged in turn. The damage is named, stays put, and costs no label."""

import logging
import random
import shutil

import pytest
from sqlalchemy import text
from typer.testing import CliRunner

from fluxmark.cli.main import app
from fluxmark.errors import FluxmarkError
from fluxmark.services.safekeeping import backups
from fluxmark.services.safekeeping.damage import all_references
from fluxmark.storage.migration import lift_guard
from tests.support.data import (
    answer,
    circles,
    exported,
    import_files,
    items,
    jddb,
    label,
    npy,
    run_job,
    shot_with,
)
from tests.support.fixtures import client_of
from tests.support.released import thinned

HARMS = ("truncated", "altered", "missing")
OWNERS = {
    "signal": "the signal “mirnov” of shot “a”",
    "points": "the points of plot “p”",
    "shot results": "the results of shot “a”",
    "plot results": "the results of plot “p”",
    "orbit run": "the model “run-1” of orbits",
    "shot run": "the model “run-1” of shots",
    "cluster fit": "the model “fit-1” of clusters",
    "snapshot": "shot-labels.csv of the snapshot “frozen”",
    "job report": "the report of job 1",
}


def harm(path, how, draw):
    content = path.read_bytes()
    if how == "missing":
        path.unlink()
    elif how == "truncated":
        path.write_bytes(content[: draw.randrange(len(content) // 2)])
    elif how == "altered":
        at = draw.randrange(len(content))
        path.write_bytes(content[:at] + bytes([content[at] ^ 0xFF]) + content[at + 1 :])


def shot_file(*events):
    return jddb(thinned(shot_with(*events).shot, step=20))


def fill(api):
    plots = {"p.npy": npy(circles(3, 300)), "q.npy": npy(1.1 * circles(2, 300))}
    import_files(api, "orbits", plots, dataset="Plots")
    shots = {"a.hdf5": shot_file("RTM", "LM", "RTM", "ST"), "b.hdf5": shot_file("RTM", "ST")}
    return import_files(api, "shots", shots)


def every_label(api):
    return [exported(api, d, table) for d in ("orbits", "shots") for table in ("labels", "history")]


@pytest.fixture
def served(workspace, api, tmp_path, monkeypatch):
    """A workspace with something of every kind, a backup of it, and a label made since."""
    if url := workspace.settings.database_url:
        monkeypatch.setenv("FLUXMARK_DATABASE_URL", url.get_secret_value())
    fill(api)
    for orbit in (1, 2, 4):
        label(api, orbit, "quasiperiodic", 300)
    answer(api.post("/shots/1/accept", json={"covers": ["RTM", "LM"]}))
    for domain in ("orbits", "shots"):
        run_job(api, f"/{domain}/retrain")
        run_job(api, f"/{domain}/models/active", "PUT", json={"name": "run-1"})
    answer(api.post("/snapshots", json={"name": "frozen"}))
    assert backups.back_up(workspace, workspace.task(), tmp_path / "good.zip") == []
    label(api, 3, "island", 300, note="after the backup")
    return workspace


def run(*arguments):
    """What the command said, and whether it succeeded. Any other exception is a traceback."""
    result = CliRunner().invoke(app, [str(argument) for argument in arguments])
    assert isinstance(result.exception, FluxmarkError | SystemExit | None), result.exc_info
    return f"{result.stderr} {result.exception}".lower(), result.exit_code == 0


def keeps_serving(api):
    for path in ("/shots", "/shots/2/figure", "/plots", "/orbits/4/figure", "/orbits/queue"):
        answer(api.get(path))
    for domain in ("orbits", "shots"):
        for table in items(api, f"/{domain}/exports"):
            if table["name"] != "milliseconds":
                assert api.get(f"/{domain}/exports/{table['name']}").is_success, table
    for path in ("/shots/1", "/shots/1/figure", "/orbits/1/figure", "/orbits/1/explanation"):
        response = api.get(path)
        assert response.is_success or answer(response, 424)["error"]["code"] == "damaged"


def test_each_kind_of_stored_file(served, open_workspace, tmp_path):
    draw, url = random.Random(0), served.settings.database_url
    labels = every_label(client_of(served))
    for number, (kind, owner) in enumerate(OWNERS.items()):
        for how in HARMS:
            its = [each.file for each in all_references(served) if each.owner.startswith(owner)]
            if not its:  # a check has let it go
                break
            harm(served.files.path(draw.choice(its)), how, draw)
            target = tmp_path / f"{number}-{how}.zip"
            said, succeeded = run("backup", target)
            assert (owner.lower() in said, succeeded, target.exists()) == (True, False, True), kind
            assert run("shots", "search")[1]
            keeps_serving(api := client_of(open_workspace(database_url=url)))
            said, succeeded = run("check", "--from", tmp_path / "good.zip")
            assert (owner.lower() in said, succeeded) == (True, True), (kind, how, said)
            assert every_label(api) == labels


@pytest.mark.parametrize("how", HARMS)
def test_a_damaged_signal_stays_with_its_shot_and_comes_back(
    served, api, open_workspace, new_database_url, tmp_path, how, caplog
):
    labels, draw = every_label(api), random.Random(how)

    def harm_all(*owners):
        for each in all_references(served):
            if each.owner.startswith(owners):
                harm(served.files.path(each.file), how, draw)

    answer(api.get("/shots/1/traces"))
    harm_all(OWNERS["signal"])
    answer(api.get("/shots/1/traces"), 424)
    fill(api)
    answer(api.get("/shots/1/traces"))
    harm_all(OWNERS["signal"], OWNERS["points"], OWNERS["shot results"], OWNERS["plot results"])
    keeps_serving(api := client_of(open_workspace(database_url=served.settings.database_url)))
    assert "“mirnov” of shot “a”" in answer(api.get("/shots/1"), 424)["error"]["message"]
    assert "plot “p”" in answer(api.get("/orbits/1/figure"), 424)["error"]["message"]
    with caplog.at_level(logging.WARNING):
        run_job(api, "/shots/clusters")
        run_job(api, "/orbits/retrain")
    assert "shot “a”" in caplog.text or how == "altered"  # which may have spared its samples
    assert import_files(api, "shots", {"c.hdf5": shot_file("ST")})[0]["status"] == "imported"
    assert not run("backup", tmp_path / "partial.zip")[1]
    assert not run("check")[1]

    fresh = open_workspace("fresh", database_url=new_database_url())
    restored = backups.restore(fresh, fresh.task(), tmp_path / "partial.zip", replace=False)
    assert any(OWNERS["signal"] in each.what for each in restored.damage)
    assert every_label(client_of(fresh)) == labels

    fill(api)
    assert run("check")[1]
    harm_all(OWNERS["signal"], OWNERS["points"])
    assert run("restore", "--replace", tmp_path / "good.zip")[1]
    assert run("backup", tmp_path / "whole.zip")[1]


def harm_database(workspace, how, draw):
    if how == "a label altered":
        with workspace.database.write() as connection:
            if workspace.database.is_sqlite:
                lift_guard(connection)
            else:
                connection.execute(text("DROP TRIGGER labels_append_only ON labels"))
            connection.execute(text("UPDATE labels SET value = 'stochastic' WHERE id = 2"))
    elif not workspace.database.is_sqlite:
        statement = {
            "truncated": "DROP TABLE labels, shot_intervals",
            "altered": "ALTER TABLE plots DROP COLUMN frame",
        }.get(how, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        with workspace.database.write() as connection:
            connection.exec_driver_sql(statement)
    elif how == "altered":
        with workspace.database.file.open("r+b") as file:
            file.seek(4096 * draw.randrange(1, 20))
            file.write(draw.randbytes(8192))
    elif how == "empty":
        workspace.database.file.write_bytes(b"")
    else:
        harm(workspace.database.file, how, draw)
    workspace.database.close()


def test_the_database(served, api, open_workspace, new_database_url, tmp_path):
    draw, url = random.Random(0), served.settings.database_url
    for number, how in enumerate([*HARMS, "empty", "a label altered"]):
        answer(api.post("/shots/event-types", json={"name": how}))
        served.copies.take_if_due()  # a slow copy waits; the next label must come from the mirror
        label(api, 5, "island", 300, base=labels_base(api), note=how)
        labels, summary = every_label(api), exported(api, "shots", "summary")
        harm_database(served, how, draw)
        said, succeeded = run("shots", "export")
        assert "altered" in how or ("database is damaged" in said and not succeeded), how
        said, succeeded = run("backup", tmp_path / f"{number}.zip")
        assert ("the database" in said, succeeded) == (True, False), how
        fresh = open_workspace(f"fresh-{number}", database_url=new_database_url())
        backups.restore(fresh, fresh.task(), tmp_path / f"{number}.zip", replace=False)
        assert exported(client_of(fresh), "orbits") == labels[0]

        said, succeeded = run("check")
        assert ("the database:" in said, succeeded) == (True, True), (how, said)
        served = open_workspace(database_url=url)
        api = client_of(served)
        assert (every_label(api), exported(api, "shots", "summary")) == (labels, summary)
        assert items(api, "/shots/event-types")[-1]["name"] == how

    harm_database(served, "truncated", draw)
    assert "--replace" in run("restore", tmp_path / "good.zip")[0]
    assert run("restore", "--replace", tmp_path / "good.zip")[1]
    assert len(exported(api, "orbits")) == 3
    kept = max(served.folder.glob("backups/*before-restore.zip"))
    assert run("restore", "--replace", kept)[1]
    assert every_label(api) == labels


def labels_base(api):
    return next((row["id"] for row in items(api, "/orbits/5/labels")), None)


def test_the_copies_and_the_small_files(served, api, open_workspace, monkeypatch):
    draw, labels, folder = random.Random(0), every_label(api), served.folder
    assert served.identity
    for how in HARMS:
        for path in (
            served.copies.mirror.path,
            served.copies.newest_first()[0],
            folder / "identity",
        ):
            harm(path, how, draw)
        assert run("check")[1]
        assert len(served.identity) >= 16
        harm_database(served, "truncated", draw)
        assert run("check")[1]
        assert every_label(api) == labels
    shutil.rmtree(served.copies.folder)
    harm_database(served, "truncated", draw)
    assert "fluxmark restore --replace" in run("check")[0]
    assert run("restore", "--replace", folder.parent / "good.zip")[1]
    assert len(exported(api, "orbits")) == 3

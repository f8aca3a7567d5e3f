import zipfile

import pytest

from fluxmark.errors import BadInput, Conflict, Unavailable
from fluxmark.jobs.task import Task
from fluxmark.services.safekeeping import backups
from fluxmark.storage.files import FileStore
from tests.support.data import answer, exported, import_ncsx, import_shots, label, shot_with
from tests.support.fixtures import client_of


@pytest.fixture
def backup(workspace, api, tmp_path):
    label(api, import_ncsx(api)["0"], "island")
    api.post(f"/shots/{import_shots(api, a=shot_with('ST'))[0]}/accept")
    backups.back_up(workspace, workspace.task(), tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def contents(api):
    tables = [exported(api, domain, "history") for domain in ("orbits", "shots")]
    return tables, [
        answer(api.get(path)) for path in ("/orbits/1/points", "/shots/1/traces", "/orbits/queues")
    ]


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_backup_restores_whole_on_either_engine(api, backup, open_workspace, request, engine):
    url = request.getfixturevalue("new_postgres_database")() if engine == "postgresql" else None
    target = open_workspace("target", database_url=url)
    assert backups.restore(target, target.task(), backup, replace=False).kept is None
    restored = client_of(target)
    assert contents(restored) == contents(api)
    assert label(restored, 2, "island")["id"] == label(api, 2, "island")["id"]


def test_restoring_over_data_must_be_asked_for_and_keeps_that_data(workspace, api, backup):
    before = contents(api)
    label(api, 2, "stochastic")
    after = contents(api)
    with pytest.raises(Conflict, match="--replace"):
        backups.restore(workspace, workspace.task(), backup, replace=False)
    kept = backups.restore(workspace, workspace.task(), backup, replace=True).kept
    assert contents(api) == before
    backups.restore(workspace, workspace.task(), kept, replace=True)
    assert contents(api) == after


def damaged(backup, damage):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    largest = max(members, key=lambda name: len(members[name]) * name.startswith("files/"))
    if damage == "file missing":
        del members[largest]
    members |= {"saved damaged": {largest: b"x"}, "no database": {"fluxmark.db": b"x" * 4096}}.get(
        damage, {}
    )
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    if damage == "cut short":
        backup.write_bytes(backup.read_bytes()[:-100])
    return backup


@pytest.mark.parametrize("damage", ["cut short", "file missing", "no database"])
def test_a_damaged_backup_changes_nothing(backup, open_workspace, damage):
    target = open_workspace("target")
    with pytest.raises(BadInput, match=r"backup\.zip is damaged"):
        backups.restore(target, target.task(), damaged(backup, damage), replace=False)
    assert (answer(client_of(target).get("/datasets"))["total"], target.files.names()) == (0, [])


@pytest.mark.parametrize(("damage", "salvage"), [("saved damaged", False), ("file missing", True)])
def test_a_backup_with_a_bad_file_still_gives_its_labels(
    api, backup, open_workspace, damage, salvage
):
    target = open_workspace("target")
    restored = backups.restore(target, target.task(), damaged(backup, damage), False, salvage)
    assert ["shot “a”" in each.what for each in restored.damage] == [True]
    assert exported(client_of(target), "shots") == exported(api, "shots")


def test_restoring_keeps_late_labels_and_revocations_and_ends_open_pages(
    workspace, api, tmp_path, invite
):
    import_ncsx(api)
    colleague, page = invite("colleague"), {"Fluxmark-Workspace": workspace.identity}
    backups.back_up(workspace, workspace.task(), tmp_path / "backup.zip")
    api.post("/reviewers/revoke", json={"name": "colleague"})
    answer(api.get("/me", headers=page))
    meanwhile = Task(workspace.workers, lambda progress: progress.done or label(api, 1, "island"))
    kept = backups.restore(workspace, meanwhile, tmp_path / "backup.zip", replace=True).kept
    answer(colleague.get("/me"), 401)
    answer(api.get("/me", headers=page), 401)
    backups.restore(workspace, workspace.task(), kept, replace=True)
    assert len(exported(api, "orbits")) == 1


def test_a_backup_overwrites_no_file(workspace, backup):
    with pytest.raises(Conflict):
        backups.back_up(workspace, workspace.task(), backup)


def test_a_file_that_cannot_be_written_is_reported_and_leaves_nothing(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(Unavailable, match="No space"):
        FileStore(tmp_path / "files").put(b"points")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []

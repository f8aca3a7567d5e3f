import pytest

from fluxmark.errors import BadInput
from fluxmark.services.safekeeping import backups
from fluxmark.services.shots.predictions import Predictor
from tests.support.data import (
    answer,
    circles,
    exported,
    import_files,
    import_shots,
    items,
    jddb,
    label,
    npy,
    run_job,
    shot_with,
)
from tests.support.fixtures import client_of


def fill(api):
    import_files(api, "orbits", {"p.npy": npy(circles(3, 300))}, dataset="Plots")
    import_shots(api, a=shot_with("ST"))


@pytest.fixture
def labelled(api):
    fill(api)
    label(api, 1, "island", 300)
    label(api, 2, "island", 300)
    answer(api.post("/shots/1/labels", json={"start": 0.1, "end": 0.2, "event": "LM"}))
    return labels(api)


def labels(api):
    return [exported(api, domain) for domain in ("orbits", "shots")]


def test_moving_and_renaming_keep_the_labels(api, labelled, invite):
    import_shots(api, b=shot_with("RTM"))
    answer(api.patch("/shots/1/place", json={"name": "b"}), 409)
    answer(invite("colleague").patch("/shots/1/place", json={"name": "c"}), 403)
    answer(api.patch("/shots/1/place", json={"name": "c"}))
    assert [shot["name"] for shot in items(api, "/shots")] == ["b", "c"]
    answer(api.patch("/plots/1/place", json={"dataset": "Shots", "name": "q"}))
    assert {(row["dataset"], row["plot"]) for row in exported(api, "orbits")} == {("Shots", "q")}
    assert [each["size"] for each in items(api, "/datasets")] == [0, 2, 1]


@pytest.mark.parametrize(("path", "number"), [("plots/1", 2), ("shots/1", 1), ("datasets/1", 2)])
def test_what_is_removed_comes_back_whole(api, labelled, path, number):
    datasets = items(api, "/datasets")
    assert answer(api.get(f"/{path}/removal"))["labels"] == number
    item = answer(api.post(f"/{path}/removal"), 201)
    answer(api.post(f"/{path}/removal"), 409)
    assert items(api, "/bin") == [item]
    assert sum(map(len, labels(api))) == 3 - item["labels"] == 3 - number
    assert not [each for each in items(api, "/datasets") if each["archived"]]
    answer(api.post(f"/bin/{item['id']}/restore"))
    assert (labels(api), items(api, "/datasets"), items(api, "/bin")) == (labelled, datasets, [])


def test_what_is_in_the_bin_can_be_imported_anew_and_still_come_back(api, labelled):
    for path in ("datasets/1", "shots/1"):
        answer(api.post(f"/{path}/removal"))
    fill(api)
    assert labels(api) == [[], []]
    for item in items(api, "/bin"):
        answer(api.post(f"/bin/{item['id']}/restore"))
    orbits, shots = labels(api)
    assert (orbits[0]["dataset"], shots[0]["shot"]) == ("Plots (2)", "a (2)")


def test_emptying_frees_the_disk_spares_snapshots_and_no_label_passes_on(
    workspace, api, labelled, open_workspace, new_database_url, tmp_path
):
    answer(api.post("/snapshots", json={"name": "kept"}))
    frozen = api.get("/snapshots/1/shot-labels.csv").text
    for path in ("plots/1", "datasets/2"):
        answer(api.post(f"/{path}/removal"))
    assert run_job(api, "/bin/empty")["freed_bytes"] > 1e6
    assert sum(workspace.files.path(name).stat().st_size for name in workspace.files.names()) < 3e5
    assert api.get("/snapshots/1/shot-labels.csv").text == frozen
    answer(api.get("/shots/1"), 404)
    assert run_job(api, "/check")["damage"] == []

    assert backups.back_up(workspace, workspace.task(), tmp_path / "b.zip") == []
    other = open_workspace("other", database_url=new_database_url())
    backups.restore(other, other.task(), tmp_path / "b.zip", replace=False)
    for client in (api, client_of(other)):
        fill(client)
        assert labels(client) == [[], []]


def test_a_failed_import_leaves_nothing(workspace, api, monkeypatch):
    def fail(self, shot):
        raise BadInput("it cannot be analysed")

    monkeypatch.setattr(Predictor, "analyse", fail)
    (outcome,) = import_files(api, "shots", {"a.hdf5": jddb(shot_with("ST").shot)})
    assert outcome["status"] == "failed"
    assert (len(workspace.files.names()), items(api, "/datasets")) == (1, [])  # the job's report
    assert not list(workspace.folder.glob("uploads/*"))

import pytest
from sqlalchemy import update

from fluxmark.services.orbits import runs
from fluxmark.storage.schema import plots, shots
from tests.support.data import (
    answer,
    circles,
    exported,
    import_files,
    import_ncsx,
    items,
    label,
    npy,
    rows_of,
    run_job,
    upload,
)
from tests.support.lessons import labels_file, lesson_file

QUICK = {"n_trees": 3}


@pytest.fixture
def workspace(open_workspace):
    return open_workspace()


def mark_as_simulated(workspace, members):
    with workspace.database.write() as connection:
        connection.execute(update(members).values(simulated=True))


def active(api, domain):
    return next(run for run in items(api, f"/{domain}/models") if run["active"])["name"]


def seen_by(api, name):
    rows = rows_of(api.get("/orbits/models/labels", params={"name": name}).text)
    return {row["orbit"]: row["class"] for row in rows}


def test_a_worse_run_waits_until_it_is_chosen(api):
    orbits = import_ncsx(api)
    for name, value in (("0", "quasiperiodic"), ("17", "island")):
        label(api, orbits[name], value)
    run = run_job(api, "/orbits/retrain", json=QUICK | {"with_shipped": False})
    assert not run["active"] and "default stays active" in run["settings"]["note"]
    assert {row["model"] for row in exported(api, "orbits", "predictions")} == {"default"}
    run_job(api, "/orbits/models/active", "PUT", json={"name": run["name"]})
    assert run_job(api, "/orbits/retrain", json=QUICK)["active"]


def test_a_run_has_as_many_trees_as_were_asked_for(api):
    label(api, import_ncsx(api)["0"], "quasiperiodic")
    assert run_job(api, "/orbits/retrain", json={"n_trees": 62})["settings"]["n_trees"] == 62


def test_labels_seen_are_those_at_the_start_and_outlast_archiving(api, monkeypatch):
    orbits, measured = import_ncsx(api), runs.measured
    first = label(api, orbits["0"], "quasiperiodic")

    def while_a_reviewer_works(*arguments):
        label(api, orbits["0"], "island", base=first["id"])
        label(api, orbits["17"], "island")
        return measured(*arguments)

    monkeypatch.setattr(runs, "measured", while_a_reviewer_works)
    run = run_job(api, "/orbits/retrain", json=QUICK)
    assert (run["labels_seen"], run["error"]) == (1, 0)
    api.patch("/datasets/1", json={"archived": True})
    assert seen_by(api, run["name"]) == {"0": "quasiperiodic"}


def test_simulated_labels_train_no_model_for_real_orbits_unasked(api, workspace):
    label(api, import_ncsx(api)["0"], "quasiperiodic")
    mark_as_simulated(workspace, plots)
    assert run_job(api, "/orbits/retrain", json=QUICK)["active"]

    import_files(api, "orbits", {"real.npy": npy(circles(1))})
    assert {row["model"] for row in exported(api, "orbits", "predictions")} == {"default"}
    refused = answer(api.post("/orbits/retrain", json=QUICK, params={"wait": 60}))
    assert "Only simulated data" in refused["message"]
    real = next(item for item in items(api, "/orbits/queue") if item["plot"] == "real")
    label(api, real["orbit_id"], "quasiperiodic")
    run = run_job(api, "/orbits/retrain", json=QUICK)
    assert len(seen_by(api, run["name"])) == 1 and "1 simulated" in run["settings"]["note"]
    assert (
        run_job(api, "/orbits/retrain", json=QUICK | {"with_simulated": True})["labels_seen"] == 2
    )


def test_nor_for_real_shots(api, workspace):
    import_files(api, "shots", {"L1.csv": lesson_file(1)})
    mark_as_simulated(workspace, shots)
    marks = upload({"marks.csv": labels_file([1], "puff")})
    api.post("/shots/labels/import", files=marks, params={"add_events": True, "covers": "puff"})
    run_job(api, "/shots/retrain")
    assert active(api, "shots") == "run-1"
    import_files(api, "shots", {"L2.csv": lesson_file(2)})
    assert {row["model"] for row in exported(api, "shots", "predictions")} == {"default"}
    assert "Only simulated" in answer(api.post("/shots/retrain", params={"wait": 60}))["message"]

import io
import pickle
import zipfile

import numpy as np
import pytest

import fluxmark
from fluxmark.formats import limits
from fluxmark.formats.orbits import read_plot
from tests.formats import mdsplus_server
from tests.formats.tracers import WRITERS
from tests.support.data import (
    NCSX_CLASSES,
    NCSX_SMALL,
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
    upload,
)
from tests.support.fixtures import client_of


def statuses(outcomes):
    return {outcome["file"]: outcome["status"] for outcome in outcomes}


def test_a_bad_file_is_named_with_its_cause_and_the_rest_go_in(api, workspace):
    files = {"good.npy": npy(circles()), "bad.csv": b"orbit,R,Z\n0,1,oops\n"}
    outcomes = import_files(api, "orbits", files | {"evil.npy": pickle.dumps([1])})
    assert statuses(outcomes) == {"good.npy": "imported", "bad.csv": "failed", "evil.npy": "failed"}
    messages = {outcome["file"]: outcome["message"] for outcome in outcomes}
    assert messages["bad.csv"].startswith("bad.csv")
    assert "oops" in messages["bad.csv"]
    assert "pickle" in messages["evil.npy"]
    assert str(workspace.folder) not in str(messages)
    assert [plot["name"] for plot in items(api, "/plots")] == ["good"]
    assert list(workspace.folder.glob("uploads/*")) == []


def test_importing_again_changes_nothing(api, workspace):
    files = {"a.npy": npy(circles())}, {"1.hdf5": jddb(shot_with("ST").shot)}

    def import_both():
        return [*import_files(api, "orbits", files[0]), *import_files(api, "shots", files[1])]

    import_both()
    before = [items(api, path) for path in ("/plots", "/shots", "/datasets")]
    assert {outcome["status"] for outcome in import_both()} == {"unchanged"}
    assert [items(api, path) for path in ("/plots", "/shots", "/datasets")] == before


def test_a_changed_file_never_inherits_labels(api):
    import_files(api, "orbits", {"run.npy": npy(circles())})
    label(api, 1, "island")
    (outcome,) = import_files(api, "orbits", {"run.npy": npy(1.01 * circles())})
    assert (outcome["status"], outcome["name"]) == ("changed", "run (2)")
    assert [plot["plot"] for plot in exported(api, "orbits")] == ["run"]
    ambiguous = upload({"labels.csv": b"plot,orbit,class\nrun,1,Q\n"})
    refusal = answer(api.post("/orbits/labels/import", files=ambiguous), 422)
    assert "run (2)" in refusal["error"]["message"]

    import_files(api, "shots", {"7.hdf5": jddb(shot_with("ST").shot)})
    (outcome,) = import_files(api, "shots", {"7.hdf5": jddb(shot_with("RTM").shot)})
    assert (outcome["status"], outcome["name"]) == ("changed", "7 (2)")


def test_a_new_mapping_of_the_same_shot_keeps_its_labels(api):
    time = np.arange(2000) / 1e5
    rows = np.column_stack([time, np.sin(3e4 * time), np.cos(2e4 * time)])
    table = io.BytesIO()
    np.savetxt(table, rows, delimiter=",", header="time,mirnov,other", comments="")
    files = {"5.csv": table.getvalue()}

    def roles():
        return {each["role"]: each["name"] for each in answer(api.get("/shots/1"))["signals"]}

    import_files(api, "shots", files)
    api.post("/shots/1/labels", json={"start": 0.001, "end": 0.01, "event": "RTM"})
    assert import_files(api, "shots", files, signal="mirnov=other")[0]["status"] == "updated"
    assert import_files(api, "shots", files)[0]["status"] == "unchanged"
    assert roles()["mirnov"] == "other"
    assert len(exported(api, "shots")) == 1


def test_folders_and_zips_of_a_series(api):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for step in (10, 2):
            archive.writestr(f"steps/step{step}.npy", npy(circles(2 + step, 200)))
    import_files(api, "orbits", {"scan.zip": packed.getvalue()})
    lines = {f"trace/line{n}.npy": npy(orbit) for n, orbit in enumerate(circles(5, 200))}
    import_files(api, "orbits", lines)
    found = [(p["dataset"], p["name"], sum(p["classes"].values())) for p in items(api, "/plots")]
    assert found == [("scan", "step2", 4), ("scan", "step10", 12), ("trace", "trace", 5)]
    assert answer(api.get("/datasets/1/series/figure"))["data"][0]["customdata"] == [1, 2]


def test_loose_files_of_one_orbit_each_are_one_plot(api):
    lines = {f"line{n}.npy": npy(orbit) for n, orbit in enumerate(circles(5, 200))}
    assert len(import_files(api, "orbits", lines)) == 1
    assert answer(api.patch("/plots/1", json={"name": "Step 7"}))["classes"]["quasiperiodic"] == 5
    assert import_files(api, "orbits", lines)[0]["name"] == "Step 7"


def test_a_preview_stores_nothing_and_can_be_corrected(api, examples):
    files = upload({"ncsx.npz": (examples / "ncsx_simsopt.npz").read_bytes()})
    staged = {"upload": answer(api.post("/uploads", files=files))["id"]}
    (seen,) = answer(api.post("/orbits/preview", params=staged))["items"]
    assert (seen["orbits"], seen["lost"], seen["planes"], seen["plane"]) == (30, 5, 2, 0)
    (other,) = answer(api.post("/orbits/preview", params=staged | {"plane": 1}))["items"]
    assert other["axis"] != pytest.approx(seen["axis"], abs=0.01)
    assert items(api, "/plots") == []
    run_job(api, "/orbits/import", params=staged | {"plane": 1})
    assert [(p["name"], p["axis"]) for p in items(api, "/plots")] == [
        ("ncsx plane 1", other["axis"])
    ]
    assert api.delete(f"/uploads/{staged['upload']}").status_code == 204
    answer(api.post("/orbits/import", params=staged), 404)


def test_a_saved_profile_maps_signals(api):
    answer(api.put("/shots/profiles", json={"name": "Ours", "tags": {"sxr": ["diode 3"]}}))
    table = upload({"1.csv": b"time,diode 3\n0,1\n0.001,2\n0.002,1\n"})
    preview = answer(api.post("/shots/preview", files=table, params={"profile": "Ours"}))
    assert preview["items"][0]["signals"][0]["role"] == "sxr"
    answer(api.put("/shots/profiles", json={"name": "j-text", "tags": {}}), 409)
    answer(api.put("/shots/profiles", json={"name": "x", "tags": {"nonsense": ["a"]}}), 422)


def test_classifying_stores_nothing(api):
    files = upload({NCSX_SMALL.name: NCSX_SMALL.read_bytes()})
    found = answer(api.post("/orbits/classify", files=files))["items"]
    assert {row["orbit"]: row["class"] for row in found} == NCSX_CLASSES
    found = answer(api.post("/orbits/classify/arrays", json={"orbits": circles().tolist()}))[
        "items"
    ]
    assert [row["class"] for row in found] == ["quasiperiodic"] * 3
    files = upload({"1.hdf5": jddb(shot_with("RTM").shot)})
    (shot,) = answer(api.post("/shots/classify", files=files))["items"]
    assert {interval["event"] for interval in shot["intervals"]} == {"RTM"}
    assert items(api, "/datasets") == []


def test_an_archived_dataset_keeps_its_labels_out_of_sight(api):
    import_files(api, "orbits", {"a.npy": npy(circles())})
    label(api, 1, "island")
    answer(api.patch("/datasets/1", json={"name": "Old run", "archived": True}))
    assert items(api, "/plots") == items(api, "/orbits/queue") == exported(api, "orbits") == []
    answer(api.patch("/datasets/1", json={"archived": False}))
    assert [row["dataset"] for row in exported(api, "orbits")] == ["Old run"]


@pytest.mark.parametrize("name", ["../outside.npy", "/absolute.npy", "a/../../outside.npy"])
def test_an_uploads_name_stays_inside_its_folder(api, workspace, name):
    answer(api.post("/uploads", files=upload({name: b"x"})), 422)
    assert list(workspace.folder.parent.rglob("*.npy")) == []


def test_an_oversized_request_is_refused_before_or_while_it_is_read(api, monkeypatch):
    for name in ("UPLOAD_BYTES", "JSON_BYTES"):
        monkeypatch.setattr(limits, name, limits.Limit(1000, "bytes", ""))
    answer(api.post("/uploads", files=upload({"big.npy": bytes(2000)})), 413)
    undeclared = iter([b"[" + b" " * 600] * 2)
    headers = {"Content-Type": "application/json"}
    answer(api.post("/orbits/labels", content=undeclared, headers=headers), 413)


def test_mdsplus_has_no_default_server(api):
    job = answer(api.post("/shots/mdsplus", params={"first": 1, "last": 2, "wait": 30}))
    assert "FLUXMARK_MDSPLUS_SERVER" in job["message"]


def test_a_range_of_shots_is_fetched_from_the_owners_server(open_workspace, monkeypatch):
    tree = mdsplus_server.Server()
    monkeypatch.setattr("mdsthin.Connection", tree.connect)
    api = client_of(open_workspace(mdsplus_server="127.0.0.1:8000"))
    outcomes = run_job(api, "/shots/mdsplus", params={"first": 1057000, "last": 1057001})["items"]
    assert statuses(outcomes) == {"1057000": "imported", "1057001": "failed"}
    assert [shot["name"] for shot in items(api, "/shots")] == ["1057000"]


@pytest.mark.parametrize("write", WRITERS)
def test_the_same_orbits_get_the_same_classes_in_every_format(tmp_path, write):
    orbits = [orbit.points for orbit in read_plot(NCSX_SMALL).plot.orbits]
    found = fluxmark.classify_orbits(write(tmp_path, orbits)).table
    assert list(found["class"]) == list(NCSX_CLASSES.values())

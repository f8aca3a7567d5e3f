import io
import zipfile

import h5py
import pandas as pd
import pytest

from tests.support.data import (
    answer,
    circles,
    exported,
    import_files,
    import_ncsx,
    import_shots,
    items,
    label,
    labels_of,
    npy,
    shot_with,
    upload,
)
from tests.support.fixtures import client_of

HOSTILE = '=HYPERLINK("x"),\n<b>;'
SUFFIXES = {"csv": "csv", "parquet": "parquet", "toktagger": "json"}


def fill(api):
    orbits = import_ncsx(api)
    return orbits, import_shots(
        api, a=shot_with("RTM", "ST"), b=shot_with("ST"), c=shot_with("RTM")
    )


def review(api, orbits, shots):
    label(api, orbits["17"], "island", scope="longer", points=1500, note=HOSTILE)
    label(api, orbits["0"], "separatrix")
    api.post("/shots/event-types", json={"name": "ELM"})
    api.post(f"/shots/{shots[0]}/accept")
    api.put(f"/shots/{shots[1]}/intervals", json={"intervals": [], "reviewed": True})
    drawn = {"start": 0.123456, "end": 0.2, "event": "ELM", "note": HOSTILE}
    answer(api.post(f"/shots/{shots[2]}/labels", json=drawn))


def import_labels(api, domain, name, content, status=200, **parameters):
    files = upload({name: content})
    return answer(api.post(f"/{domain}/labels/import", files=files, params=parameters), status)


@pytest.mark.parametrize(
    ("domain", "format"),
    [
        ("orbits", "csv"),
        ("orbits", "parquet"),
        ("shots", "csv"),
        ("shots", "parquet"),
        ("shots", "toktagger"),
    ],
)
def test_export_then_import_restores_the_labels_and_adds_no_duplicates(
    open_workspace, domain, format
):
    here, there = (client_of(open_workspace(name)) for name in ("here", "there"))
    review(here, *fill(here))
    fill(there)
    file = (
        f"labels.{SUFFIXES[format]}",
        here.get(f"/{domain}/exports/labels?format={format}").content,
    )
    more = {"add_events": True} if domain == "shots" else {}
    assert import_labels(there, domain, *file, **more)["added"] > 0

    def comparable(api):
        # TokTagger has no place for how a label came about.
        dropped = {"time", "source"} if format == "toktagger" else {"time"}
        return [{k: v for k, v in row.items() if k not in dropped} for row in exported(api, domain)]

    assert comparable(there) == comparable(here)
    for api in (here, there):
        history = exported(api, domain, "history")
        assert import_labels(api, domain, *file)["added"] == 0
        assert exported(api, domain, "history") == history


@pytest.mark.parametrize("domain", ["orbits", "shots"])
def test_predictions_never_become_labels(api, domain):
    fill(api)
    predictions = api.get(f"/{domain}/exports/predictions").content
    report = import_labels(api, domain, "predictions.csv", predictions)
    assert "predictions" in report["notes"][0]
    assert exported(api, domain) == []


def test_a_label_file_goes_in_whole_and_overwrites_only_when_asked(api):
    orbits = import_ncsx(api)
    refusal = import_labels(api, "orbits", "mine.csv", b"orbit,class\n0,Q\n99,I\n", 422)
    assert refusal["error"]["message"].startswith("mine.csv: line 3")
    assert exported(api, "orbits") == []
    label(api, orbits["0"], "island")
    table = b"orbit,points,class\n0,1500,S\n0,,Q\n"
    assert import_labels(api, "orbits", "mine.csv", table)["kept"] == 1
    assert labels_of(api, orbits["0"]) == ["island", "separatrix", "quasiperiodic"]
    report = import_labels(api, "orbits", "mine.csv", table, overwrite=True)
    assert labels_of(api, orbits["0"])[0] == "quasiperiodic"
    api.post(f"/actions/{report['action']}/undo")
    assert labels_of(api, orbits["0"])[0] == "island"


def test_labels_never_land_on_a_namesake_in_another_dataset(api):
    import_files(api, "orbits", {"poincare.npy": npy(circles())}, dataset="old")
    label(api, 1, "island")
    file = api.get("/orbits/exports/labels").content
    api.patch("/datasets/1", json={"archived": True})
    import_files(api, "orbits", {"poincare.npy": npy(1.01 * circles())}, dataset="new")
    assert "archived" in import_labels(api, "orbits", "l.csv", file, 422)["error"]["message"]
    two = b"dataset,plot,orbit,class\nx,poincare,0,Q\ny,poincare,1,Q\n"
    import_labels(api, "orbits", "l.csv", two, 422)
    assert exported(api, "orbits") == []


def test_shot_labels_that_differ_are_kept_unless_overwritten(api):
    (shot,) = import_shots(api, a=shot_with("ST"))
    api.post(f"/shots/{shot}/labels", json={"start": 0.1, "end": 0.2, "event": "ST"})
    table = b"shot,start,end,event\na,0.3,0.4,st\n"
    assert import_labels(api, "shots", "l.csv", table)["kept"] == 1
    import_labels(api, "shots", "l.csv", table.replace(b",st\n", b",pellet\n"), 422, overwrite=True)
    assert [row["event"] for row in exported(api, "shots")] == ["ST"]
    import_labels(api, "shots", "l.csv", table, overwrite=True)
    import_labels(api, "shots", "l.csv", table, reviewed=True)
    assert [(row["start"], row["state"]) for row in exported(api, "shots")] == [("0.3", "reviewed")]


@pytest.mark.parametrize("is_filled", [False, True])
def test_every_table_is_the_same_in_csv_and_parquet(api, is_filled):
    if is_filled:
        review(api, *fill(api))
    for domain in ("orbits", "shots"):
        for kind in items(api, f"/{domain}/exports"):
            path = f"/{domain}/exports/{kind['name']}"
            files = {format: api.get(path, params={"format": format}) for format in kind["formats"]}
            assert all(file.is_success for file in files.values())
            text = pd.read_csv(io.BytesIO(files["csv"].content))
            binary = pd.read_parquet(io.BytesIO(files["parquet"].content))
            assert (list(text), len(text)) == (list(binary), len(binary))
            assert bool(len(text)) == is_filled
            assert "simulated" in text


def test_features_have_the_papers_numbers(api):
    import_ncsx(api)
    row = exported(api, "orbits", "features")[0]
    assert (row["f0"], row["f1"], row["f2"], row["f16"]) == ("ncsx/0", "1600", "1000", "0")
    assert all(row[f"f{number}"] for number in range(17))


def test_names_and_notes_stay_text_in_spreadsheets_and_figures(api):
    import_files(api, "orbits", {"=1+1<i>.npy": npy(circles()), "b.npy": npy(circles(4))})
    label(api, 1, "island", note=HOSTILE)
    (row,) = exported(api, "orbits")
    assert (row["plot"], row["note"]) == ("'=1+1<i>", f"'{HOSTILE}")
    figure = api.get("/datasets/1/series/figure").text
    assert "&lt;i&gt;" in figure
    assert "<i>" not in figure


def test_label_signals_are_new_jddb_files(api):
    (shot,) = import_shots(api, a=shot_with("ST"))
    api.patch("/datasets/1", json={"name": "../up"})
    api.post(f"/shots/{shot}/labels", json={"start": 0.1, "end": 0.125, "event": "LM"})
    archive = zipfile.ZipFile(
        io.BytesIO(api.get("/shots/exports/milliseconds?format=jddb").content)
    )
    assert archive.namelist() == ["%2E.%2Fup/a.hdf5"]
    with h5py.File(io.BytesIO(archive.read(archive.namelist()[0]))) as file:
        locked = file["data/LM"]
        first = list(locked[:]).index(1)
        assert locked.attrs["StartTime"] + first / locked.attrs["SampleRate"] == pytest.approx(0.1)
        assert (locked[:] == 1).sum() == 25
        assert file["meta/Simulated"][()]


def test_a_snapshot_exports_the_same_for_ever(api):
    orbits, shots = fill(api)
    review(api, orbits, shots)
    snapshot = answer(api.post("/snapshots", json={"name": "Paper"}), 201)
    answer(api.post("/snapshots", json={"name": "Paper"}), 409)

    def files():
        return {
            name: api.get(f"/snapshots/{snapshot['id']}/{name}").content
            for name in snapshot["files"]
        }

    frozen = files()
    assert frozen["orbit-labels.csv"] == api.get("/orbits/exports/labels").content
    label(api, orbits["4"], "stochastic")
    api.patch("/datasets/1", json={"name": "Renamed"})
    api.patch("/datasets/2", json={"archived": True})
    assert files() == frozen
    assert frozen["orbit-labels.csv"] != api.get("/orbits/exports/labels").content

"""The workspace object, on a folder and on a server alike."""

import doctest
import shutil

import pandas as pd
import pytest

import fluxmark
from fluxmark import errors
from fluxmark.client import domain, orbits, shots, workspace
from tests.support.data import NCSX_SMALL, jddb, shot_with
from tests.support.server import TOKEN, free_port
from tests.support.threaded_server import ThreadedServer


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(NCSX_SMALL, "field.csv")
    (tmp_path / "1057001.hdf5").write_bytes(jddb(shot_with("RTM", "LM", "RTM", "ST").shot))
    (tmp_path / "run" / "1057000").mkdir(parents=True)
    (tmp_path / "run" / "1057000" / "1057002.hdf5").write_bytes(jddb(shot_with("ST").shot))


@pytest.fixture(params=["folder", "server"])
def connect(request, tmp_path, files):
    if request.param == "folder":
        yield lambda: fluxmark.Workspace(tmp_path / "local", create=True)
        return
    with ThreadedServer(tmp_path / "served") as server:
        yield lambda: fluxmark.Workspace(f"{server.url}/?token={TOKEN}")


def test_the_examples_in_the_docstrings_run(files, tmp_path):
    runner = doctest.DocTestRunner()
    with fluxmark.Workspace(tmp_path / "examples", create=True) as opened:
        opened.orbits.import_files("field.csv")
        known = {"fluxmark": fluxmark, "workspace": opened}
        for module in (domain, orbits, shots, workspace):
            found = doctest.DocTestFinder().find(module, globs=known)
            for test in sorted(found, key=lambda test: test.lineno or 0):
                runner.run(test)
    assert (runner.failures, runner.tries > 10) == (0, True)


def test_shots_from_import_to_export(connect, tmp_path):
    with connect() as ours, connect() as theirs:
        (tmp_path / "bad.hdf5").write_bytes(b"no shot")
        with pytest.warns(UserWarning, match="bad.hdf5"):
            ours.shots.import_files(
                ["1057001.hdf5", "run", "bad.hdf5"], "Spring", signals={"rmp": ""}
            )
        assert ours.shots.search("Spring", sort="name", descending=True)["id"].tolist() == [2, 1]
        assert ours.shots.search(event="LM", min_duration=9).columns[0] == "id"
        assert "rmp" not in set(ours.shots.traces(1, 0.2, 0.3, width=10)["role"])

        ours.shots.types.add("pellet", instant=True)
        ours.shots.label(1, 0.2, 0.2, "pellet", note="by eye")
        lock = ours.shots.events(1).query("event == 'LM'")
        ours.undo(ours.shots.edit(1, remove=lock))
        ours.shots.accept(1, covers=["LM", "pellet"])
        assert set(ours.shots.coverage(1)["event"]) == {"LM", "pellet"}
        with pytest.raises(errors.Conflict, match="changed this shot"):
            theirs.shots.edit(1, remove=lock)
        theirs.shots.events(1)
        theirs.shots.edit(1, add=[(0.1, 0.11, "ST")])
        assert ours.shots.export()["event"].tolist() == ["ST", "pellet", "LM"]
        assert ours.shots.history(1)["value"][0] == "reviewed"

        ours.shots.export_file("labels", "labels.json", format="toktagger")
        assert ours.shots.import_labels("labels.json")["unchanged"] == 3
        ours.shots.types.rename("pellet", "Pellet A")
        assert ours.shots.retrain(seed=1)["name"] in ours.shots.models.list()["name"].tolist()
        assert len(ours.shots.models.labels("run-1")) == 3
        assert len(ours.shots.similar(1, lock["start"].iloc[0], limit=3)) <= 3
        assert ours.shots.clusters.fit(k=2)["name"] == ours.shots.clusters.list()["name"].iloc[-1]
        assert "m" in ours.shots.modes(1)
        assert ours.shots.agreement()["items"].tolist() == [0]

        frozen = ours.snapshots.freeze("first")
        assert ours.shots.remove(1)["labels"] == 3
        assert ours.bin.empty() > 0
        assert (len(ours.snapshots.export(frozen, "shots")), len(ours.shots.export())) == (3, 0)
    assert (tmp_path / "run" / "1057000" / "1057002.hdf5").exists()


def test_orbits_from_import_to_export(connect):
    with connect() as ours:
        ours.orbits.import_files("field.csv", axis=(1.5987, 0), field_periods=1)
        ours.orbits.change_plots("field", axis_iota=0.4)
        ours.orbits.change_plot(1, time=0.5)
        orbits = ours.orbits.of_plot(1)
        assert orbits["iota"][0] == pytest.approx(0.39576, abs=1e-4)
        ours.orbits.label_many(orbits[["orbit_id", "points", "predicted"]].itertuples(index=False))
        ours.orbits.label(1, orbits["points"][0], "stochastic", note="to be sure")
        assert ours.orbits.retrain(n_trees=3)["labels_seen"] == 6
        ours.orbits.models.export("run-1", "ours.model")
        assert ours.orbits.models.import_file("ours.model")["name"] == "run-1"
        ours.orbits.move(1, "Stellarators")
        ours.orbits.move_axis(1, None)
        assert ours.orbits.plots("Stellarators")[["time", "stochastic"]].to_numpy().tolist() == [
            [0.5, 1]
        ]
        pd.testing.assert_frame_equal(
            ours.orbits.punctures(1), pd.read_csv("field.csv").query("orbit == 0")[["R", "Z"]]
        )
        assert ours.orbits.explain(1)
        with pytest.raises(errors.BadInput, match="no option axes"):
            ours.orbits.import_files("field.csv", axes=(1, 0))
        with pytest.raises(errors.NotFound):
            ours.orbits.of_plot(7)
    with pytest.raises(errors.Unavailable, match="closed"):
        ours.datasets.list()


def test_a_wrong_place_is_named_and_not_made(tmp_path):
    with pytest.raises(errors.NotFound, match="no workspace"):
        fluxmark.Workspace(tmp_path / "mistyped")
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(errors.Unavailable, match="No server answers"):
        fluxmark.Workspace(f"http://127.0.0.1:{free_port()}", token="any")

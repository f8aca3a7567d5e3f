"""The commands that look at, correct, move and remove what is stored."""

import json

from typer.testing import CliRunner

from fluxmark.cli.main import app
from tests.support.data import NCSX_SMALL, jddb, rows_of, shot_with


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def rows(*arguments):
    return rows_of(run(*arguments).stdout)


def test_plots(tmp_path):
    run("orbits", "import", NCSX_SMALL, "--dataset", "NCSX")
    run("orbits", "change-plots", "NCSX", "--field-periods", 1, "--axis-iota", 0.4)
    run("orbits", "change-plot", 1, "--time", 0.5)
    run("orbits", "move-axis", 1, "--to", "1.5987,0")
    first, *_ = rows("orbits", "of-plot", 1)
    assert first["iota"].startswith("0.3957")
    assert len(rows("orbits", "punctures", 1)) == int(first["points"])
    assert json.loads(run("orbits", "explain", 1).stdout)
    run("orbits", "label", 1, first["points"], "island")
    assert [row["value"] for row in rows("orbits", "history", 1)] == ["island"]

    (tmp_path / "wall.csv").write_text("R,Z\n1,0\n2,1\n2,-1\n")
    run("orbits", "curves", "add", "NCSX", tmp_path / "wall.csv")
    (curve,) = rows("orbits", "curves", "list", "NCSX")
    run("orbits", "curves", "remove", curve["id"])
    assert rows("orbits", "curves", "list", "NCSX") == []

    run("orbits", "rename", 1, "first")
    run("orbits", "move", 1, "Other")
    assert "with 1 label" in run("orbits", "remove", 1).stderr
    assert rows("orbits", "plots") == []
    run("bin", "restore", rows("bin", "list")[0]["id"])
    (plot,) = rows("orbits", "plots")
    assert (plot["name"], plot["dataset"], plot["time"]) == ("first", "Other", "0.5")


def test_shots(tmp_path):
    (tmp_path / "ours.json").write_text('{"name": "Ours", "tags": {"ip": ["ip"]}}')
    run("shots", "profiles", "save", tmp_path / "ours.json")
    assert rows("shots", "profiles", "list")[-1] == {"name": "Ours"}
    (tmp_path / "1.hdf5").write_bytes(jddb(shot_with("RTM", "LM", "RTM", "ST").shot))
    run("shots", "import", tmp_path / "1.hdf5")
    lock = next(row for row in rows("shots", "events", 1) if row["event"] == "LM")
    assert lock["suggested"] == "true"
    removed = f"{lock['start']},{lock['end']},LM"
    (edit,) = rows("shots", "edit", 1, "--remove", removed, "--add", "0.1,0.1,crash")
    assert [",".join(row.values()) for row in rows("shots", "coverage", 1)] == [removed]
    run("shots", "accept", 1, "--covers", "ST", "--base", edit["id"])
    assert {row["event"] for row in rows("shots", "coverage", 1)} == {"LM", "ST"}
    assert rows("shots", "search", "--measure", "locking_time") == []
    assert len(rows("shots", "traces", 1, "--width", 2)) >= 6
    assert [row["name"] for row in rows("shots", "fits")] == ["fit-1"]
    run("shots", "correct-mode", 1, 0, "3/2")
    assert [rows("shots", "export", "modes")[0][key] for key in "mn"] == ["3", "2"]
    run("datasets", "remove", 1)
    assert "Deleted 1 " in run("bin", "empty").stderr

import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from fluxmark.cli.main import app
from fluxmark.errors import FluxmarkError
from tests.support.data import NCSX_CLASSES, NCSX_SMALL, circles, jddb, rows_of, shot_with
from tests.support.server import COMMAND, environment


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(*arguments):
    return rows_of(run(*arguments).stdout)


@pytest.fixture
def campaign(tmp_path):
    kinds = {"9": ("RTM", "LM", "RTM", "ST"), "10": ("ST",), "11": ("RTM", "ST")}
    (tmp_path / "campaign" / "0").mkdir(parents=True)
    for name, kind in kinds.items():
        (tmp_path / "campaign" / "0" / f"{name}.hdf5").write_bytes(jddb(shot_with(*kind).shot))
    return tmp_path / "campaign"


def test_classify_gives_a_row_for_every_orbit_and_needs_no_workspace(tmp_path, examples):
    found = rows("orbits", "classify", NCSX_SMALL, examples / "ncsx_simsopt.npz")
    assert list(found[0])[:6] == ["plot", "orbit", "points", "class", "confidence", "note"]
    assert {row["orbit"]: row["class"] for row in found[:6]} == NCSX_CLASSES
    assert [row["orbit"] for row in found[6:]] == [str(number) for number in range(30)]
    assert all(row["class"] == "unknown" and "lost" in row["note"] for row in found[-5:])
    assert not (tmp_path / "workspace").exists()


def test_features_as_json():
    options = "--format", "json", "--axis", "1.5987,0"
    paper = json.loads(run("orbits", "features", NCSX_SMALL, *options).stdout)
    assert (repr(paper[0]["f16"]), repr(paper[5]["f16"])) == ("0", "1")
    assert all(isinstance(row[f"f{n}"], float) for row in paper for n in range(3, 16))
    assert len(rows("orbits", "features", NCSX_SMALL, "--set", "all")[0]) > len(paper[0]) + 20


def test_a_bad_file_fails_the_command_after_the_rest_is_done(tmp_path):
    (tmp_path / "bad.csv").write_text("orbit,R,Z\n0,1,x\n")
    for command in ("classify", "import"):
        result = run(
            "orbits", command, tmp_path / "bad.csv", tmp_path / "gone.npy", NCSX_SMALL, status=1
        )
        assert "bad.csv" in result.stderr
        assert "gone.npy" in result.stderr
        assert "ncsx_small" in result.stdout


def test_an_error_is_one_line_and_help_imports_no_science(tmp_path):
    def real(*arguments):
        env = environment({"workspace": tmp_path / "none"})
        return subprocess.run(arguments, env=env, capture_output=True, text=True)

    failed = real(*COMMAND, "orbits", "classify", NCSX_SMALL, "--model", "nonesuch")
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    imported = real(sys.executable, "-X", "importtime", "-m", "fluxmark", "orbits", "--help").stderr
    assert "typer" in imported
    assert "numpy" not in imported


def test_a_name_cannot_steer_the_terminal(tmp_path):
    np.save(tmp_path / "a\x1b[2J[bold].npy", circles(2, 100))
    shown = run("orbits", "classify", tmp_path / "a\x1b[2J[bold].npy", "--format", "table").stdout
    assert "a\\x1b[2J[bold]" in shown


def test_the_orbit_loop(tmp_path):
    run("orbits", "import", NCSX_SMALL)
    (tmp_path / "labels.csv").write_text("orbit,class\n0,Q\n4,Q\n9,Q\n13,Q\n17,Q\n20,I\n")
    run("orbits", "import-labels", tmp_path / "labels.csv", "--plot", "ncsx_small")
    assert rows("orbits", "retrain", "--set", "paper")[0]["labels_seen"] == "6"
    doubted = rows("orbits", "queue", "misclassified")[0]
    assert doubted["orbit"] == "17"
    decided = rows(
        "orbits", "label", doubted["orbit_id"], 1000, "island", "--base", doubted["base"]
    )
    run("snapshots", "freeze", "Paper")
    run("undo", decided[0]["action"])
    assert rows("orbits", "export")[4]["class"] == "quasiperiodic"
    assert rows("snapshots", "export", 1, "orbit-labels.csv")[4]["class"] == "island"

    run("orbits", "models", "export", "run-1", "-o", tmp_path / "mine.model")
    by_name, by_file = (
        rows("orbits", "classify", NCSX_SMALL, "--model", m)
        for m in ("run-1", tmp_path / "mine.model")
    )
    assert by_name == by_file
    assert by_name != rows("orbits", "classify", NCSX_SMALL)
    run("orbits", "models", "use", "published")
    assert [row["active"] for row in rows("orbits", "models", "list")] == ["false", "true", "false"]
    assert rows("orbits", "models", "compare", "default", "published")
    with pytest.raises(FluxmarkError, match="exists already"):
        run("orbits", "export", "-o", tmp_path / "labels.csv")


@pytest.mark.parametrize("method", ["default", "kmeans", "published", "analytic"])
def test_each_method_classifies_a_folder_of_shots(campaign, method):
    found = rows("shots", "classify", campaign, "--method", method)
    assert list(found[0])[:5] == ["shot", "start", "end", "event", "confidence"]
    assert list(dict.fromkeys(row["shot"] for row in found)) == ["9", "10", "11"]
    lasting = [row for row in found if float(row["end"]) - float(row["start"]) > 0.02]
    assert {row["shot"] for row in lasting if row["event"] == "LM"} == {"9"}


def test_a_missing_signal_is_said_to_hide_events(campaign):
    arguments = "shots", "classify", campaign / "0" / "11.hdf5", "--signal", "sxr="
    assert "cannot tell ST" in {row["event"] for row in rows(*arguments)}
    assert {row["event"] for row in rows(*arguments, "--no-cannot-tell")} == {"RTM"}


def test_point_events(campaign):
    arguments = "shots", "point-events", campaign / "0" / "10.hdf5"
    found = rows(*arguments)
    assert list(found[0])[:4] == ["shot", "time", "event", "confidence"]
    crashes = [float(row["time"]) for row in found if row["event"] == "crash"]
    listed = [float(row["time"]) for row in rows("shots", "crashes", arguments[-1])]
    assert len(crashes) > 10
    assert crashes == pytest.approx(listed, abs=1e-6)
    unseen = {row["event"] for row in rows(*arguments, "--signal", "sxr=")}
    assert "cannot tell crash" in unseen
    assert "crash" not in unseen


def test_crashes(campaign):
    times = np.array(
        [float(row["time"]) for row in rows("shots", "crashes", campaign / "0" / "10.hdf5")]
    )
    known = shot_with("ST").crash_times
    assert len(times) == pytest.approx(len(known), rel=0.1)
    assert np.median(np.abs(times[:, None] - known).min(axis=1)) < 1e-4


def test_the_shot_loop(tmp_path):
    run("shots", "simulate", "--shots", 6, "--folder", tmp_path / "made")
    assert len(rows("shots", "import", tmp_path / "made")) == 6
    locked = rows("shots", "search", "--event", "LM", "--min-duration", 0.02)
    known = rows_of((tmp_path / "made-events.csv").read_text())
    assert {row["name"] for row in locked} == {row["shot"] for row in known if row["event"] == "LM"}
    assert {row["simulated"] for row in locked} == {"true"}
    drawn = rows("shots", "label", 1, -0.01, 0.3, "lm")
    run("shots", "accept", 1, "--base", drawn[0]["id"])
    assert (
        "1 already have other labels"
        in run("shots", "import-labels", tmp_path / "made-events.csv").stderr
    )
    assert len(rows("shots", "search", "--state", "reviewed")) == 6
    assert json.loads(run("shots", "cluster").stdout)["confusion"]["train_accuracy"] > 0.7
    run("shots", "export", "-o", tmp_path / "labels.json")
    assert json.loads((tmp_path / "labels.json").read_text())[0]["type"] == "time_region"


def test_managing_a_workspace(tmp_path):
    run("orbits", "import", NCSX_SMALL)
    run("datasets", "rename", 1, "NCSX")
    run("datasets", "archive", 1)
    assert len(run("reviewers", "add", "colleague").stdout.strip()) >= 32
    run("reviewers", "revoke", "colleague")
    run("backup", tmp_path / "saved.zip")
    run("--workspace", tmp_path / "other", "restore", tmp_path / "saved.zip")
    assert rows("datasets", "restore", 1)[0]["name"] == "NCSX"
    assert rows("reviewers", "list")[0]["revoked"] == "true"
    assert rows("orbits", "agreement")[0]["items"] == "0"


def test_the_demo_never_mixes_with_a_users_own_data():
    run("orbits", "import", NCSX_SMALL)
    with pytest.raises(FluxmarkError, match="your own data"):
        run("demo", "--no-browser")


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<svg")])
def test_figures(tmp_path, campaign, suffix, start):
    for domain, path in (("orbits", NCSX_SMALL), ("shots", campaign / "0" / "9.hdf5")):
        run(domain, "figure", path, "-o", tmp_path / f"{domain}.{suffix}")
        assert (tmp_path / f"{domain}.{suffix}").read_bytes().startswith(start)


def test_the_papers_tables_for_ones_own_labels(tmp_path, examples):
    run("orbits", "import", examples / "ncsx_simsopt.npz")
    table = "orbit,class\n" + "\n".join(f"{n},{'I' if n > 15 else 'Q'}" for n in range(22))
    (tmp_path / "labels.csv").write_text(table)
    run("orbits", "import-labels", tmp_path / "labels.csv")
    printed = run("orbits", "evaluate").stdout
    assert printed.startswith("66 derived orbits of 22 parents\n")
    for part in ("Table 2", "Figure 11", "Table 3", "Table 4", "Figure 12", "ungrouped"):
        assert part in printed

import pytest
from typer.testing import CliRunner

from fluxmark.cli.main import app
from tests.support.data import rows_of
from tests.support.lessons import labels_file, lesson_file, truth


def rows(*arguments):
    result = CliRunner().invoke(app, ["shots", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return rows_of(result.stdout)


def test_a_type_is_taught_and_then_found_in_files_that_are_not_stored(tmp_path):
    files = [tmp_path / f"L{seed}.csv" for seed in (1, 2, 3)]
    for seed, file in enumerate(files, 1):
        file.write_bytes(lesson_file(seed))
    (tmp_path / "marks.csv").write_bytes(labels_file([1, 2], "puff"))
    rows("import", *files[:2])
    first, *others = (each.start for each in truth(1, "puff") + truth(2, "puff"))
    similar = [float(row["start"]) for row in rows("similar", 1, first, "--limit", 5)]
    assert sorted(similar) == pytest.approx(sorted(others), abs=0.001)

    rows("types", "add", "puff", "--instant")
    rows("import-labels", tmp_path / "marks.csv", "--covers", "puff")
    rows("retrain")
    rows("types", "rename", "puff", "gas")
    assert [(row["event"], float(row["recall"])) for row in rows("types", "scores")] == [("gas", 1)]
    found = [
        row for row in rows("point-events", files[2], "--model", "run-1") if row["event"] == "gas"
    ]
    expected = [each.start for each in truth(3, "puff")]
    assert [float(row["time"]) for row in found] == pytest.approx(expected, abs=0.001)
    rows("types", "retire", "gas")
    assert rows("types", "list")[-1]["retired"].lower() == "true"

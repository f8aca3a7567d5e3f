"""ι is given once a file, a rough value or a reviewer settles its whole turns."""

import numpy as np
import pytest

from fluxmark import classify_orbits
from tests.support.data import answer, circles, exported, import_files, items, npy

IOTA = 0.6 * np.sqrt(2)


@pytest.fixture
def plots(api):
    files = {f"{n}.npy": npy(circles(n, 200, IOTA)) for n in (3, 4)}
    import_files(api, "orbits", files, dataset="scan")


def innermost(api, plot=1):
    return items(api, f"/plots/{plot}/orbits")[0]


def test_a_candidate_is_chosen_and_taken_back(api, plots):
    assert "punctures per" in answer(api.get("/plots/1"))["iota_note"]
    plot = answer(api.patch("/plots/1", json={"field_periods": 1}))
    assert (plot["iota_source"], innermost(api)["iota"]) == (None, None)
    assert "0.849" in innermost(api)["iota_candidates"]
    (right,) = (each for each in plot["iota_candidates"] if each["axis_iota"] == 0.849)
    api.patch("/plots/1", json={"added_turns": right["added_turns"]})
    found = innermost(api)
    assert abs(found["iota"] - IOTA) <= found["iota_error"] < 1e-4
    assert abs(found["q"] - 1 / IOTA) <= found["q_error"] < 1e-4
    api.patch("/plots/1", json={"added_turns": None})
    assert innermost(api)["iota"] is None


def test_one_rough_value_serves_a_dataset_and_its_exports(api, plots):
    api.patch("/plots/1", json={"added_turns": 3})
    answer(api.patch("/datasets/1/plots", json={"field_periods": 1, "axis_q": 1.2}))
    assert [innermost(api, plot)["iota"] for plot in (1, 2)] == pytest.approx([IOTA] * 2, abs=1e-4)
    row = exported(api, "orbits", "predictions")[0]
    assert (float(row["iota"]), float(row["start_r"])) == pytest.approx((IOTA, 2 + 0.5 / 3), 1e-4)
    assert answer(api.patch("/plots/1", json={"name": "kept"}))["iota_source"] == "anchor"
    assert answer(api.patch("/plots/1", json={"axis_q": None}))["iota_source"] is None


def test_importing_again_takes_over_a_rough_value(api, plots):
    files = {"3.npy": npy(circles(3, 200, IOTA))}
    import_files(api, "orbits", files, field_periods=1, edge_iota=0.8)
    assert innermost(api)["iota"] == pytest.approx(IOTA, abs=1e-4)


def test_a_files_winding_and_lost_lines_are_stored(api):
    turns = (IOTA - np.arange(4)[:, None] / 50) * np.arange(200)
    lines = np.stack([360 * turns, np.arange(4)[:, None] + np.cos(2 * np.pi * turns) / 9], axis=-1)
    lines[3, 37:] = -999
    import_files(api, "orbits", {"unwrapped.npy": npy(lines)}, field_periods=1)
    first, *_, last = items(api, "/plots/1/orbits")
    assert answer(api.get("/plots/1"))["iota_source"] == "file"
    assert (first["iota"], first["lost"]) == (pytest.approx(IOTA, abs=1e-4), False)
    assert (last["lost"], last["lost_after"], last["start_z"]) == (True, 37, 3 + 1 / 9)


def test_a_window_is_stored_with_the_classes_that_a_file_gets(api):
    angle, action = np.full(24, 0.5), np.linspace(-0.3, 0.3, 24)
    z = np.empty((24, 2500), complex)
    for step in range(2500):
        z[:, step] = (1 + action) * np.exp(2j * np.pi * angle)
        action = action + 0.9 / (2 * np.pi) * np.sin(2 * np.pi * angle)
        angle = angle + action
    lines = np.full((24, 2500, 2), np.nan)
    for line, seen in zip(lines, (each[each.imag > 0.5][:900] for each in z), strict=True):
        line[: len(seen)] = np.column_stack([seen.real, seen.imag])
    import_files(api, "orbits", {"window.npy": npy(lines)})
    table = classify_orbits(lines).table
    assert table["note"].str.contains("What it shows cannot decide").any()
    assert [each["predicted"] for each in items(api, "/plots/1/orbits")] == list(table["class"])
    counts = answer(api.get("/plots/1"))["classes"]
    assert counts["unknown"] == (table["class"] == "unknown").sum()


@pytest.mark.parametrize(
    ("method", "path", "body", "words"),
    [
        ("PATCH", "/plots/1", {"axis_iota": 1, "edge_q": 3}, "one rough value"),
        ("PATCH", "/datasets/1/plots", {"axis_q": 0}, "q cannot be 0"),
        ("PUT", "/plots/1/axis", {"axis": [20, 0]}, "far outside"),
    ],
)
def test_what_cannot_be_meant_is_refused(api, plots, method, path, body, words):
    refusal = api.request(method, path, json=body)
    assert refusal.status_code in (400, 422)
    assert words in refusal.text

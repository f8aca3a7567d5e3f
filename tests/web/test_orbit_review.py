from itertools import pairwise

import numpy as np
import pytest

from tests.support.data import (
    NCSX_CLASSES,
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


def queue(api, name="default", **parameters):
    found = items(api, "/orbits/queue", queue=name, **parameters)
    return [(item["orbit_id"], item["points"]) for item in found]


def import_labels(api, text):
    return answer(api.post("/orbits/labels/import", files=upload({"labels.csv": text.encode()})))


@pytest.fixture
def orbits(api):
    return import_ncsx(api)


def test_a_first_file_is_predicted_with_no_labels(api, orbits):
    found = items(api, "/plots/1/orbits")
    assert {orbit["orbit"]: orbit["predicted"] for orbit in found} == NCSX_CLASSES
    assert abs(found[0]["rotation_number"]) == pytest.approx(0.395759, abs=1e-4)
    assert (found[-1]["island_count"], found[-1]["m"], found[-1]["n"]) == (7, 7, None)


def test_the_queue_has_the_misclassified_first_then_the_least_certain(api, orbits):
    import_labels(api, "orbit,points,class\n17,1000,Q\n0,1000,Q\n")
    first, *rest = items(api, "/orbits/queue")
    assert (first["orbit_id"], first["label"]) == (orbits["17"], "quasiperiodic")
    assert {item["label"] for item in rest} == {None}
    confidences = [item["confidence"] for item in rest]
    assert confidences == sorted(confidences)
    assert queue(api, "misclassified") == [(orbits["17"], 1000)]


def test_a_confirmed_label_leaves_the_queue_and_looking_confirms_nothing(api, orbits):
    import_labels(api, "orbit,points,class\n17,1000,Q\n")
    for part in ("", "/figure", "/explanation"):
        answer(api.get(f"/orbits/{orbits['17']}{part}"))
    (item,) = items(api, "/orbits/queue", queue="misclassified")
    kept = label(api, item["orbit_id"], item["label"], base=item["base"])
    assert queue(api, "misclassified") == []
    assert queue(api, "disputed") == [(orbits["17"], 1000)]
    api.post(f"/actions/{kept['action']}/undo")
    assert queue(api, "misclassified") == [(orbits["17"], 1000)]


def test_a_spread_label_is_questioned_only_after_retraining(api, orbits):
    label(api, orbits["17"], "stochastic", scope="all")
    assert queue(api, "misclassified") == []
    run_job(api, "/orbits/retrain")
    assert {points for _, points in queue(api, "misclassified")} - {1000} != set()
    assert (orbits["17"], 1000) not in queue(api, "misclassified")


def test_the_queue_of_classes_that_change_with_length(api):
    plot = circles(4, 2000)
    plot[-1, 1000:] += np.random.default_rng(0).normal(0, 0.05, (1000, 2))
    import_files(api, "orbits", {"changing.npy": npy(plot)})
    run_job(api, "/orbits/models/active", "PUT", json={"name": "published"})
    classes = [each["predicted"] for each in answer(api.get("/orbits/4"))["lengths"]]
    changes = [(4, n) for n, (a, b) in zip((1500, 2000), pairwise(classes), strict=True) if a != b]
    assert changes
    assert sorted(item for item in queue(api, "changes_with_length") if item[0] == 4) == changes


def test_reviewers_at_work_are_given_different_orbits(api, orbits, invite):
    mine = {item["orbit_id"] for item in items(api, "/orbits/queue", limit=2)}
    theirs = {orbit for orbit, _ in queue(invite("colleague"))}
    assert theirs == set(orbits.values()) - mine
    assert len(queue(invite("guest", "read-only"))) == 18


def test_the_explanation_is_that_of_the_prediction_shown(api, orbits):
    import_labels(api, "orbit,class\n0,Q\n4,Q\n9,R\n13,Q\n17,I\n20,I\n")
    run_job(api, "/orbits/retrain")
    shown = answer(api.get(f"/orbits/{orbits['9']}"))["lengths"][0]
    why = answer(api.get(f"/orbits/{orbits['9']}/explanation", params={"points": 1000}))
    assert why["held_out"]
    assert why["probabilities"] == pytest.approx(shown["probabilities"])
    assert shown["predicted"] == "quasiperiodic"
    for step in why["path"]:
        assert step["meaning"]
        assert step["value"] is None or (step["value"] < step["threshold"]) == step["below"]
    assert why["relatives"]
    assert orbits["9"] not in {relative["orbit_id"] for relative in why["relatives"]}


def test_runs_are_kept_compared_chosen_and_exported(api, orbits):
    first = label(api, orbits["0"], "quasiperiodic")
    assert run_job(api, "/orbits/retrain")["labels_seen"] == 1
    label(api, orbits["0"], "island", base=first["id"])
    label(api, orbits["17"], "island")
    assert run_job(api, "/orbits/retrain", json={"n_trees": 7})["labels_changed"] == 1
    assert [(run["name"], run["active"]) for run in items(api, "/orbits/models")] == [
        ("default", False),
        ("published", False),
        ("run-1", False),
        ("run-2", True),
    ]
    seen = rows_of(api.get("/orbits/models/labels", params={"name": "run-1"}).text)
    assert [row["class"] for row in seen] == ["quasiperiodic"]

    before = exported(api, "orbits", "predictions")
    run_job(api, "/orbits/models/active", "PUT", json={"name": "published"})
    after = exported(api, "orbits", "predictions")
    assert {row["model"] for row in after} == {"published"}
    names = {"before": "run-2", "after": "published"}
    changed = answer(api.get("/orbits/models/comparison", params=names))["changed"]
    assert len(changed) == sum(a["class"] != b["class"] for a, b in zip(before, after, strict=True))
    assert changed

    file = api.get("/orbits/models/file", params={"name": "default"}).content
    assert answer(api.post("/orbits/models", files=upload({"mine.model": file})))["name"] == "mine"
    refusal = answer(api.post("/shots/models", files=upload({"mine.model": file})), 422)
    assert "model of orbits" in refusal["error"]["message"]


def test_retraining_without_labels_says_what_to_do(api, orbits):
    job = answer(api.post("/orbits/retrain", params={"wait": 60}))
    assert (job["state"], job["message"][:24]) == ("failed", "Label at least one orbit")


def test_moving_the_axis_measures_again_and_keeps_labels(api, orbits):
    label(api, orbits["0"], "island")
    estimated = answer(api.get("/plots/1"))
    assert estimated["axis"] == pytest.approx([1.5987, 0], abs=1e-3)
    before = exported(api, "orbits", "features")
    run_job(api, "/plots/1/axis", "PUT", json={"axis": [1.61, 0.02]})
    assert answer(api.get("/plots/1"))["axis"] == [1.61, 0.02]
    assert exported(api, "orbits", "features")[0]["f3"] != before[0]["f3"]
    run_job(api, "/plots/1/axis", "PUT", json={"axis": None})
    assert exported(api, "orbits", "features") == before
    assert before[0]["label"] == "island"
    run_job(api, "/orbits/retrain")
    assert "Train again" in run_job(api, "/plots/1/axis", "PUT", json={"axis": [1.6, 0]})
    assert {row["model"] for row in exported(api, "orbits", "predictions")} == {"run-1"}


def test_every_orbit_can_be_drawn_even_an_empty_one(api):
    plot = circles(4, 120)
    plot[2], plot[3, 1:] = np.nan, np.nan
    import_files(api, "orbits", {"ragged.npy": npy(plot)})
    found = items(api, "/plots/1/orbits")
    assert [orbit["predicted"] for orbit in found[2:]] == ["unknown"] * 2
    for orbit in found:
        for part in ("figure", "curves/figure", "thumbnails", "points"):
            answer(api.get(f"/orbits/{orbit['orbit_id']}/{part}"))
    assert len(answer(api.get("/plots/1/figures"))["section"]["data"]) == 4 + 1
    assert len(items(api, "/orbits/queue")) == 2

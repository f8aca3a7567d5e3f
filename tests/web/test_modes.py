import pytest

from tests.support.arrays import two_mode_shot
from tests.support.data import answer, exported, import_shots, items, shot_with


@pytest.fixture
def shot(api):
    """The id of a shot with arrays, stored beside one with a single probe."""
    return import_shots(api, arrays=two_mode_shot(), single=shot_with("RTM", "LM", "RTM", "ST"))[0]


def found(api, **wanted):
    return [each["name"] for each in items(api, "/shots", **wanted)]


def place_of(api, shot, m, n):
    modes = answer(api.get(f"/shots/{shot}/modes"))["items"]
    return next(at for at, mode in enumerate(modes) if (mode["m"], mode["n"]) == (m, n))


def test_modes_are_listed_searched_and_exported(api, shot):
    listed = answer(api.get(f"/shots/{shot}/modes"))
    tearing = [(m["m"], m["n"], m["locks"]) for m in listed["items"] if m["kind"] == "tearing"]
    assert tearing == [(2, 1, True), (3, 2, False), (2, 1, False)]
    assert len(listed["faults"]) >= 1

    assert found(api, mode="2/1", locks=True) == ["arrays"]
    assert found(api, mode="3/2", locks=True) == []
    assert found(api, mode="?/2") == ["arrays"]
    assert found(api, locks=True) == ["arrays", "single"]
    assert "2/1" in answer(api.get("/shots", params={"mode": "two"}), 422)["error"]["message"]

    rows = exported(api, "shots", "modes")
    assert {(row["m"], row["n"]) for row in rows if row["shot"] == "single"} == {("", "")}
    assert sum(row["shot"] == "arrays" for row in rows) == len(listed["items"])
    track = answer(api.get(f"/shots/{shot}/modes/{place_of(api, shot, 3, 2)}/track"))
    tracks = [row for row in exported(api, "shots", "mode-tracks") if row["n"] == "2"]
    assert [float(row["frequency"]) for row in tracks] == pytest.approx(track["frequency"])

    layout = answer(api.get(f"/shots/{shot}/modes/0/figure"))["layout"]
    assert layout["xaxis"]["title"]["text"].endswith("n = 1")
    assert layout["xaxis2"]["title"]["text"].endswith("m = 2")
    answer(api.get(f"/shots/{shot}/modes/9999/figure"), 404)
    channels = answer(api.get(f"/shots/{shot}/figure?probes=true"))["layout"]["meta"]["channels"]
    assert {"sxr by z", "mirnov by φ", "mirnov by θ", "saddle by φ"} < set(channels)
    assert "mirnov_05" not in channels


def test_a_correction_is_logged_searched_and_undone(api, shot, invite):
    path = f"/shots/{shot}/modes/{place_of(api, shot, 3, 2)}/labels"
    first = answer(api.post(path, json={"m": 4, "n": 3, "note": "by ECE"}), 201)
    assert (found(api, mode="4/3"), found(api, mode="3/2")) == (["arrays"], [])
    assert items(api, f"/shots/{shot}/labels")[0]["value"].startswith("4/3 at ")
    assert answer(api.get(f"/shots/{shot}/intervals"))["state"] == "unreviewed"

    answer(invite("other").post(path, json={"m": 5, "n": 2}), 409)
    answer(invite("guest", "read-only").post(path, json={"m": 5, "n": 2}), 403)
    answer(api.post(path, json={"m": 5, "n": 2, "base": first["id"], "start": 9.0}), 409)
    second = answer(api.post(path, json={"m": None, "n": 2, "base": first["id"]}), 201)
    corrected = [row for row in exported(api, "shots", "modes") if row["source"] == "review"]
    assert [(row["m"], row["n"], row["confidence"]) for row in corrected] == [("", "2", "")]

    answer(api.post(f"/actions/{second['action']}/undo"))
    assert found(api, mode="4/3") == ["arrays"]
    answer(api.post(f"/actions/{first['action']}/undo"))
    assert (found(api, mode="4/3"), found(api, mode="3/2")) == ([], ["arrays"])


def test_a_mode_locks_no_more_once_a_reviewer_removes_its_lock(api, shot):
    suggested = answer(api.get(f"/shots/{shot}/intervals"))["suggested"]
    locks = [{k: each[k] for k in ("start", "end", "event")} for each in suggested]
    removed = [each for each in locks if each["event"] == "LM"]
    answer(api.patch(f"/shots/{shot}/intervals", json={"remove": removed}))
    assert found(api, mode="2/1", locks=True) == []
    assert found(api, mode="2/1", locks=False) == ["arrays"]

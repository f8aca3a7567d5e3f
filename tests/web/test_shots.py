from dataclasses import replace

import numpy as np
import pytest

from fluxmark.science.shots.shot import Signal, single_channels
from tests.support.data import (
    answer,
    exported,
    import_files,
    import_shots,
    items,
    jddb,
    run_job,
    shot_with,
)

LOCKING = ("RTM", "LM", "RTM", "ST")


@pytest.fixture
def shot(api):
    return import_shots(api, a=shot_with(*LOCKING))[0]


def lane(api, shot, **parameters):
    return answer(api.get(f"/shots/{shot}/intervals", params=parameters))


def put(api, shot, *spans, status=200, **more):
    intervals = [dict(zip(("start", "end", "event"), span, strict=True)) for span in spans]
    body = {"base": lane(api, shot)["base"], "intervals": intervals, **more}
    return answer(api.put(f"/shots/{shot}/intervals", json=body), status)


def spans(api, shot):
    return [tuple(each.values()) for each in lane(api, shot)["intervals"]]


def names(api, **parameters):
    return [each["name"] for each in items(api, "/shots", **parameters)]


def test_looking_at_a_shot_confirms_nothing(api, shot):
    for part in ("", "/figure", "/traces", "/evidence"):
        answer(api.get(f"/shots/{shot}{part}"))
    untouched = {"state": "unreviewed", "base": None, "intervals": [], "coverage": {}}
    assert untouched.items() <= lane(api, shot).items()
    assert exported(api, "shots") == []


def test_accepting_adopts_the_models_intervals_and_undo_takes_them_back(api, shot):
    accepted = answer(api.post(f"/shots/{shot}/accept"), 201)
    rows = exported(api, "shots")
    assert tuple(row["event"] for row in rows if row["start"] != row["end"]) == LOCKING
    assert {(row["source"], row["state"]) for row in rows} == {("adopted", "reviewed")}
    api.post(f"/actions/{accepted['action']}/undo")
    assert (lane(api, shot)["state"], spans(api, shot)) == ("unreviewed", [])


def test_one_added_interval_says_nothing_of_the_rest(api, shot):
    def at(time):
        (row,) = (row for row in exported(api, "shots", "milliseconds") if row["time"] == time)
        return row["RTM"], row["Burst"], row.get("Later")

    api.post("/shots/event-types", json={"name": "Burst"})
    added = answer(
        api.post(f"/shots/{shot}/labels", json={"start": 0, "end": 0.01, "event": "Burst"})
    )
    assert names(api, event="LM", state="partial") == names(api, measure="locking_time") == ["a"]
    assert (at("0.005"), at("0.02")) == (("", "1", None), ("", "", None))
    api.post(f"/shots/{shot}/accept", json={"base": added["id"]})
    assert [event for *_, event in spans(api, shot)] == ["Burst", *LOCKING]
    api.post("/shots/event-types", json={"name": "Later"})
    assert at("0.02") == ("0", "0", "")


def test_any_methods_intervals_are_marked_as_adopted(api, shot):
    suggested = answer(api.get(f"/shots/{shot}"))["timelines"]["published"]["intervals"]
    put(api, shot, *((each["start"], each["end"], each["event"]) for each in suggested))
    assert {row["source"] for row in exported(api, "shots")} == {"adopted"}


def test_only_what_differs_is_logged_and_each_step_undoes(api, shot):
    put(api, shot, (0.1, 0.2, "RTM"), (0.2, 0.3, "LM"), (0.15, 0.4, "st"))
    before = spans(api, shot)
    moved = put(api, shot, (0.1, 0.22, "RTM"), (0.22, 0.3, "LM"), (0.15, 0.4, "ST"))
    assert "ST" not in {event["value"] for event in moved["events"]}
    assert put(api, shot, *spans(api, shot))["events"] == []
    emptied = put(api, shot)
    answer(api.post(f"/actions/{moved['action']}/undo"), 409)
    for decision in (emptied, moved):
        answer(api.post(f"/actions/{decision['action']}/undo"), 201)
    assert spans(api, shot) == before == [(0.1, 0.2, "RTM"), (0.15, 0.4, "ST"), (0.2, 0.3, "LM")]


def test_a_stale_tab_erases_nothing(api, shot):
    put(api, shot, (0.1, 0.2, "RTM"))
    refusal = put(api, shot, (0.3, 0.4, "LM"), base=None, status=409)
    assert refusal["error"]["details"]["current"]["intervals"][0]["event"] == "RTM"
    assert spans(api, shot) == [(0.1, 0.2, "RTM")]


@pytest.mark.parametrize(
    ("span", "said"),
    [
        ((0.3, 0.2, "LM"), "does not end after"),
        ((0.2, 0.2, "LM"), "does not end after"),
        ((0.1, 0.2, "Burst"), "no known event"),
        ((100, 200, "LM"), "in seconds"),
    ],
)
def test_bad_intervals_are_refused(api, shot, span, said):
    assert said in put(api, shot, (0.1, 0.2, "RTM"), span, status=422)["error"]["message"]
    assert items(api, f"/shots/{shot}/labels") == []


def test_own_event_types_overlap_and_are_searched_and_exported(api, shot):
    answer(api.post("/shots/event-types", json={"name": "Burst"}), 201)
    answer(api.post("/shots/event-types", json={"name": "burst"}), 409)
    put(api, shot, (0.1, 0.2, "RTM"), (0.15, 0.153, "Burst"))
    assert names(api, event="Burst") == ["a"]
    during = [row for row in exported(api, "shots", "milliseconds") if row["Burst"] == "1"]
    assert [(row["time"], row["RTM"]) for row in during] == [
        (t, "1") for t in ("0.15", "0.151", "0.152")
    ]


def test_searches(api):
    ids = import_shots(api, a=shot_with(*LOCKING), b=shot_with("ST"), c=shot_with("RTM"))
    assert names(api, event="LM", min_duration=0.02) == ["a"]
    assert names(api, sequence="RTM then LM") == names(api, measure="locking_time") == ["a"]
    assert names(api, sequence="ST,RTM") == []
    put(api, ids[1], (0.1, 0.2, "ST"), (0.3, 0.31, "LM"), (0.31, 0.32, "LM"))
    put(api, ids[2], (0.1, 0.115, "LM"), (0.115, 0.13, "LM"), (0.3, 0.4, "RTM"), reviewed=True)
    assert names(api, event="LM", min_duration=0.02) == ["a", "c"]
    assert names(api, event="LM", min_duration=0.02, lane="default") == ["a"]
    assert names(api, event="LM", max_duration=0.02) == ["b"]
    assert names(api, event="LM", sort="duration") == ["b", "c", "a"]
    assert names(api, sequence="LM,RTM") == ["a", "c"]
    assert names(api, state="open", sort="name", descending=True) == ["b", "a"]
    assert names(api, measure="locking_time", at_least=0.299, at_most=0.301, state="edited") == [
        "b"
    ]
    assert names(api, name="%") == []
    assert "evnt" in answer(api.get("/shots", params={"evnt": "LM"}), 422)["error"]["message"]
    assert answer(api.get("/shots", params={"limit": 1, "offset": 1}))["total"] == 3


def test_the_queue_passes_over_shots_that_others_have_open(api, invite):
    a, b, c = import_shots(api, a=shot_with("ST"), b=shot_with("RTM"), c=shot_with(*LOCKING))
    assert [each["id"] for each in items(api, "/shots/queue", limit=1)] == [a]
    assert [each["id"] for each in items(invite("colleague"), "/shots/queue", limit=1)] == [b]
    api.post(f"/shots/{a}/accept")
    assert [each["id"] for each in items(api, "/shots/queue", after=a, state="open")] == [c]


def test_a_one_sample_spike_shows_at_every_zoom(api):
    shot = shot_with("ST").shot
    sxr = shot.signals["sxr"]
    values = sxr.values.copy()
    values[123_457] = 77
    spiked = replace(shot, signals={**shot.signals, "sxr": Signal(values, sxr.start, sxr.rate)})
    import_files(api, "shots", {"1.hdf5": jddb(spiked)})
    at = sxr.times[123_457]
    for half, is_raw in ((0.2, False), (0.01, False), (0.0001, True)):
        view = {"start": at - half, "end": at + half, "width": 300}
        traces = answer(api.get("/shots/1/traces", params=view))["signals"]
        (trace,) = (each for each in traces if each["role"] == "sxr")
        assert (max(trace["high"]), trace["raw"]) == (77, is_raw)
        assert len(trace["times"]) <= 600
    answer(api.get("/shots/1/traces", params={"start": 0.3, "end": 0.2}), 422)
    answer(api.get("/shots/1/figure", params={"start": 50, "end": 60}), 422)


def test_cannot_tell_is_not_none_even_after_a_review(api):
    shot = shot_with("RTM").shot
    only_probe = replace(
        shot,
        signals={"mirnov": shot.signals["mirnov"]},
        roles=single_channels({"mirnov": "mirnov"}),
    )
    import_files(api, "shots", {"1.hdf5": jddb(only_probe)})
    predicted = {(row["event"], row["state"]) for row in exported(api, "shots", "predictions")}
    assert {("cannot tell ST", "cannot tell"), ("RTM", "found")} <= predicted
    api.post("/shots/1/accept")
    (row,) = (row for row in exported(api, "shots", "milliseconds") if row["time"] == "0.3")
    assert (row["RTM"], row["ST"], row["source"]) == ("1", "", "review")
    assert "ST " in exported(api, "shots")[0]["cannot_tell"]
    assert "soft X-ray" in items(api, "/shots")[0]["set_aside"]


def test_clusters_are_fitted_on_import_and_scored_on_reviews(api):
    answer(api.get("/shots/clusters"), 404)
    kinds = [LOCKING, ("ST",), ("RTM",), ("RTM", "ST"), ("ST", "LM", "ST")]
    ids = import_shots(api, **{f"s{n}": shot_with(*kind) for n, kind in enumerate(kinds)})
    first = answer(api.get("/shots/clusters"))
    assert sorted(first["fit"]["train"] + first["fit"]["test"]) == ids
    assert set(first["fit"]["named_by"]) == {"published"}
    for shot in ids:
        api.post(f"/shots/{shot}/accept")
    run_job(api, "/shots/clusters", json={"variables": ["sxr", "rotation", "mirnov", "density"]})
    second = answer(api.get("/shots/clusters"))
    assert set(second["fit"]["named_by"]) == {"marks"}
    assert second["confusion"]["train_accuracy"] > 0.85
    assert np.sum(second["confusion"]["test"]) > 100
    assert answer(api.get(f"/shots/{ids[0]}"))["cluster_fit"] == second["name"] != first["name"]
    point = answer(api.get("/shots/clusters/figures"))["space"]["data"][0]["customdata"][0]
    assert point[0] in ids


def test_refitting_uses_the_model_history(api):
    ids = import_shots(api, a=shot_with(*LOCKING), b=shot_with("ST"), c=shot_with("RTM", "ST"))
    assert "Accept" in answer(api.post("/shots/retrain", params={"wait": 60}))["message"]
    for shot in ids[:2]:
        api.post(f"/shots/{shot}/accept")
    run = run_job(api, "/shots/retrain")
    assert (run["name"], run["labels_seen"]) == ("run-1", 2)
    assert 0 <= run["error"] < 0.2
    assert run["active"] == (run["error"] == 0)  # the labels are the default's own answers
    run_job(api, "/shots/models/active", "PUT", json={"name": "run-1"})
    assert {row["model"] for row in exported(api, "shots", "predictions")} == {"run-1"}
    same = answer(api.get("/shots/models/comparison", params={"before": "run-1", "after": "run-1"}))
    assert same["changed"] == []


def test_real_shots_open_draw_and_take_labels(api, samples):
    files = {path.name: path.read_bytes() for path in (samples / "shots").iterdir()}
    for outcome in import_files(api, "shots", files):
        assert answer(api.get(f"/shots/{outcome['id']}/figure"))["data"]
        put(api, outcome["id"], (0.31, 0.315, "RTM"))
    assert {row["shot"] for row in exported(api, "shots")} == {"12386", "17737", "39915"}

"""A review says what it looked for, and no export says more."""

import json
import random
from dataclasses import replace

import pytest

from fluxmark.science.shots.shot import single_channels
from fluxmark.storage.schema import shot_intervals, shots
from tests.support.data import (
    answer,
    exported,
    import_files,
    import_shots,
    items,
    jddb,
    run_job,
    shot_with,
    upload,
)
from tests.support.fixtures import client_of

LOCKING = ("RTM", "LM", "RTM", "ST")


@pytest.fixture
def shot(api):
    return import_shots(api, a=shot_with(*LOCKING))[0]


def lane(api, shot=1, **parameters):
    return answer(api.get(f"/shots/{shot}/intervals", params=parameters))


def send(api, method, route, shot=1, status=None, **body):
    own = {"second_opinion": body.get("second_opinion", False)}
    body = {"base": lane(api, shot, **own)["base"], **body}
    return answer(api.request(method, f"/shots/{shot}/{route}", json=body), status)


def bare(intervals):
    return [{key: each[key] for key in ("start", "end", "event")} for each in intervals]


def values(api, event):
    return {row[event] for row in exported(api, "shots", "milliseconds")}


def import_labels(api, name, content, **parameters):
    return answer(
        api.post("/shots/labels/import", files=upload({name: content}), params=parameters)
    )


def test_a_type_added_after_a_review_stays_unexamined_through_edits_and_undo(api, shot):
    send(api, "POST", "accept")
    api.post("/shots/event-types", json={"name": "Fishbone"})
    moved = lane(api)["intervals"]
    moved[0]["start"] += 0.002
    edit = send(api, "PUT", "intervals", intervals=moved)
    assert values(api, "Fishbone") == {""}
    answer(api.post(f"/actions/{edit['action']}/undo"))
    assert values(api, "Fishbone") == {""}
    accepted = send(api, "POST", "accept")
    assert values(api, "Fishbone") == {"0"}
    answer(api.post(f"/actions/{accepted['action']}/undo"))
    assert (values(api, "Fishbone"), "1" in values(api, "LM")) == ({""}, True)


def test_a_shot_that_shows_nothing_is_never_exported_as_having_no_events(api):
    whole = shot_with("ST").shot
    current = replace(
        whole, signals={"ip": whole.signals["ip"]}, roles=single_channels({"ip": "ip"})
    )
    import_files(api, "shots", {"1.hdf5": jddb(current)})
    send(api, "POST", "accept")
    entries = answer(api.get("/shots/exports/labels", params={"format": "toktagger"}))
    assert not [each for each in entries if each["label"] == "no events" or "ST" in each["label"]]
    assert values(api, "RTM") == values(api, "ST") == values(api, "LM") == {""}


def test_accepting_covers_and_adopts_only_the_types_in_view(api, shot):
    send(api, "POST", "accept", covers=["lm"])
    shown = lane(api)
    assert (list(shown["coverage"]), shown["points"]) == (["LM"], {})
    assert [each["event"] for each in shown["suggested"]] == ["RTM", "RTM", "ST"]
    assert values(api, "RTM") == {""}
    assert exported(api, "shots", "summary")[0]["source"] == "review and model"


def test_a_type_whose_detector_has_yet_to_run_is_not_covered(workspace, api, shot):
    with workspace.database.write() as connection:
        connection.execute(shots.update().values(searched=["RTM", "ST", "LM"]))
        connection.execute(shot_intervals.delete().filter_by(event="crash"))
    send(api, "POST", "accept")
    assert set(lane(api)["coverage"]) == {"RTM", "ST", "LM"}


def test_suggestions_that_changed_unseen_are_not_accepted(api, shot):
    seen = lane(api)["suggested_by"]
    import_files(api, "shots", {"a.hdf5": jddb(shot_with(*LOCKING).shot)}, signal="sxr=")
    send(api, "POST", "accept", suggested_by=seen, status=409)
    send(api, "POST", "accept", suggested_by=lane(api)["suggested_by"], status=201)


def test_an_adopted_interval_names_its_method_and_run(api):
    first, second, third = import_shots(
        api, a=shot_with(*LOCKING), b=shot_with("RTM", "ST"), c=shot_with("ST")
    )
    clusters = answer(api.get(f"/shots/{first}"))
    kmeans = bare(clusters["timelines"]["kmeans"]["intervals"])
    send(api, "PUT", "intervals", first, intervals=kmeans)
    send(api, "POST", "accept", second)
    run_job(api, "/shots/retrain")
    run_job(api, "/shots/models/active", "PUT", json={"name": "run-1"})
    send(api, "POST", "accept", third)
    assert {(row["shot"], row["adopted_from"]) for row in exported(api, "shots")} == {
        ("a", f"kmeans:{clusters['cluster_fit']}"),
        ("b", "default:default"),
        ("c", "default:run-1"),
    }


@pytest.mark.parametrize("format", ["csv", "parquet", "toktagger"])
@pytest.mark.parametrize("way", ["whole lane", "edit", "accepted"])
def test_an_export_reads_back_as_the_same_review(open_workspace, format, way):
    first, second = (client_of(open_workspace(name, author=name)) for name in ("first", "second"))
    for api in (first, second):
        import_shots(api, a=shot_with(*LOCKING))
    suggested = bare(lane(first)["suggested"])
    if way == "whole lane":
        send(first, "PUT", "intervals", intervals=[i for i in suggested if i["event"] != "LM"])
    else:
        send(first, "PATCH", "intervals", remove=[i for i in suggested if i["event"] == "LM"])
    if way == "accepted":
        first.post("/shots/event-types", json={"name": "Fishbone; late"})
        send(first, "POST", "accept", note="no lock, only a weak mode")
    file = first.get("/shots/exports/labels", params={"format": format}).content
    name = f"labels.{format.replace('toktagger', 'json')}"
    import_labels(second, name, file, add_events=True)
    assert exported(second, "shots") == exported(first, "shots")
    for key in ("state", "coverage", "suggested", "points"):
        assert lane(second)[key] == lane(first)[key]
    assert exported(second, "shots", "summary")[0]["locking_time"] == ""
    assert import_labels(second, name, file)["added"] == 0
    assert way != "accepted" or exported(first, "shots")[0]["review_note"].startswith("no lock")


def test_covers_says_that_a_file_holds_every_event_of_some_types(api, shot):
    table = b"shot,start,end,event\na,0.2,0.2,pellet\na,0.3,0.3,pellet\n"
    import_labels(api, "l.csv", table, add_events=True)
    assert values(api, "pellet") == {"", "1"}
    import_labels(api, "l.csv", table, add_events=True, covers="Pellet, gas puff")
    assert (values(api, "pellet"), values(api, "gas puff")) == ({"0", "1"}, {"0"})
    assert values(api, "LM") == {""}
    assert [each["name"] for each in items(api, "/shots", event="LM")] == ["a"]
    instant = {each["name"]: each["instant"] for each in items(api, "/shots/event-types")}
    assert (instant["pellet"], instant["gas puff"]) == (True, False)


def test_another_tools_validated_regions_cover_only_their_own_types(api, shot):
    region = {"type": "time_region", "label": "LM", "time_min": 0.2, "time_max": 0.3}
    entries = [region | {"shot_id": -1, "shot_name": "a", "validated": True}]
    import_labels(api, "l.json", json.dumps(entries).encode())
    assert list(lane(api)["coverage"]) == ["LM"]


@pytest.mark.parametrize("event", ["Fishbone", "crash"])
def test_reviewers_who_place_any_type_apart_differ(api, shot, invite, event):
    api.post("/shots/event-types", json={"name": "Fishbone"})
    shared = {"intervals": bare(lane(api)["suggested"]), "reviewed": True}
    for client, start, blind in ((api, 0.1, False), (invite("colleague"), 0.3, True)):
        own = [*shared["intervals"], {"start": start, "end": start + 0.1, "event": event}]
        covers = ["RTM", "ST", "LM", event]
        send(
            client,
            "PUT",
            "intervals",
            **shared | {"intervals": own},
            covers=covers,
            second_opinion=blind,
        )
    assert len(items(api, "/shots", opinions="differ")) == 1
    kappas = answer(api.get("/shots/agreement"))["overall"]["kappa_by_class"]
    assert (kappas["LM"], kappas[event] < 0) == (1, True)


def test_point_events_are_edited_searched_and_exported(api, shot):
    first, second, *others = lane(api)["suggested_points"]["crash"]
    point = lambda time: {"start": time, "end": time, "event": "crash"}  # noqa: E731
    send(api, "PATCH", "intervals", remove=[point(first), point(second)], add=[point(0.05)])
    assert lane(api)["points"] == {"crash": [0.05]}
    listed = items(api, f"/shots/{shot}/points", event="crash")
    assert [each["time"] for each in listed] == [0.05, *others]
    rows = exported(api, "shots", "crashes")
    assert [(row["source"], bool(row["size"])) for row in rows[:2]] == [
        ("review", False),
        ("model", True),
    ]
    (found,) = items(api, "/shots", sequence="crash,LM")
    assert found["point_counts"]["crash"] == len(rows) == 1 + len(others)
    send(api, "PUT", "intervals", intervals=[])
    assert lane(api)["points"] == {"crash": [0.05]}


def test_a_lane_of_very_many_events_is_accepted_edited_and_undone(api, shot):
    api.post("/shots/event-types", json={"name": "spike", "instant": True})
    times = [0.1 + step * 5e-5 for step in range(6000)]
    teeth = [{"start": time, "end": time + 2e-5, "event": "ST"} for time in times]
    whole = send(api, "PUT", "intervals", intervals=teeth, points={"spike": times}, reviewed=True)
    assert whole["written"] == 12_001
    spike = {"start": times[7], "end": times[7], "event": "spike"}
    edit = send(api, "PATCH", "intervals", remove=[spike, teeth[9]])
    assert edit["written"] == 3
    for decision in (edit, whole):
        answer(api.post(f"/actions/{decision['action']}/undo"))
    assert (lane(api)["state"], lane(api)["points"]) == ("unreviewed", {})


def test_the_copies_that_edits_keep_up_equal_those_worked_out_afresh(api, shot):
    draw, decisions = random.Random(0), []
    for _ in range(25):
        shown = lane(api)
        times = shown["points"].get("crash", []) + shown["suggested_points"]["crash"]
        old = draw.choice(times)
        new = old + draw.uniform(-0.006, 0.006)
        remove, add = ([{"start": t, "end": t, "event": "crash"}] for t in (old, new))
        change = draw.choice([{"remove": remove}, {"add": add}, {"remove": remove, "add": add}, {}])
        if change:
            decisions.append(send(api, "PATCH", "intervals", **change)["action"])
            after = lane(api)
            gone, added = ({each["start"] for each in change.get(k, ())} for k in ("remove", "add"))
            found = after["points"].get("crash", []) + after["suggested_points"]["crash"]
            assert set(found) == {*times} - gone | added
        elif decisions:
            answer(api.post(f"/actions/{decisions.pop()}/undo"))

    def copies():
        (summary,) = exported(api, "shots", "summary")
        summary["doubt"] = round(float(summary["doubt"]), 9)
        return lane(api), exported(api, "shots", "point-events"), summary

    kept_up = copies()
    run_job(api, "/check")
    assert copies() == kept_up

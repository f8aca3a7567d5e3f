import pytest

from fluxmark.science.shots.events.scores import score
from fluxmark.science.shots.timeline import Interval
from tests.support.data import answer, exported, import_files, items, rows_of, run_job, upload
from tests.support.fixtures import client_of
from tests.support.lessons import labels_file, lesson_file, truth

LACKING = 5  # the shot without the gauge


def import_lessons(api):
    files = {f"L{n}.csv": lesson_file(n, ["gauge"] if n == LACKING else []) for n in range(1, 6)}
    import_files(api, "shots", files)


def import_marks(api, seeds, event, **options):
    files = upload({"marks.csv": labels_file(seeds, event)})
    answer(api.post("/shots/labels/import", files=files, params={"add_events": True, **options}))


def predicted(api, seed, event):
    rows = exported(api, "shots", "predictions")
    mine = [row for row in rows if (row["shot"], row["event"]) == (f"L{seed}", event)]
    return [Interval(float(row["start"]), float(row["end"]), event) for row in mine]


def events_labelled(api):
    return {row["event"] for row in exported(api, "shots")}


def spot(seed, event):
    return {"shot_id": seed, "start": event.start, "end": event.end}


@pytest.fixture
def lessons(api):
    import_lessons(api)
    return api


def test_a_type_is_learned_predicted_renamed_retired_and_merged(lessons):
    api = lessons
    import_marks(api, [1, 2], "puff", covers="puff")
    run = run_job(api, "/shots/retrain")
    assert run["active"] and run["labels_seen"] == 2
    assert score(predicted(api, 3, "puff"), truth(3, "puff")).mistakes == 0
    assert len(predicted(api, LACKING, "cannot tell puff")) == 1
    assert [shot["name"] for shot in items(api, "/shots", event="puff")] == ["L1", "L2", "L3", "L4"]
    progress = items(api, "/shots/teaching")[-1]
    assert (progress["event"], progress["signals"]) == ("puff", ["gauge"])
    assert [(each["events"], each["recall"]) for each in progress["rounds"]] == [(6, 1)]
    assert {shot["shot"] for shot in items(api, "/shots/teaching/next", event="puff")} == {
        "L3",
        "L4",
    }

    run_job(api, "/shots/event-types/rename", json={"event": "puff", "name": "gas/puff"})
    assert len(predicted(api, 3, "gas/puff")) == 3 and events_labelled(api) == {"gas/puff"}
    assert len(items(api, "/shots", event="gas/puff", lane="review")) == 2
    assert items(api, "/shots/teaching")[-1]["rounds"] == progress["rounds"]

    run_job(api, "/shots/event-types/retire", json={"event": "puff"})
    assert not predicted(api, 3, "gas/puff") and events_labelled(api) == {"gas/puff"}
    assert "gas/puff" not in [kind["name"] for kind in items(api, "/shots/event-types")]
    assert "retired" in api.post("/shots/event-types", json={"name": "PUFF"}).text
    run_job(api, "/shots/event-types/retire", json={"event": "puff", "retired": False})
    assert len(predicted(api, 3, "gas/puff")) == 3

    run_job(api, "/shots/event-types/merge", json={"event": "gas/puff", "into": "crash"})
    assert events_labelled(api) == {"crash"} and not items(api, "/shots/event-types/own")
    assert len(items(api, "/shots", event="crash", lane="review")) == 2


def test_marks_without_coverage_say_what_is_missing(lessons):
    import_marks(lessons, [1, 2], "whistle")
    assert "--covers" in run_job(lessons, "/shots/retrain")["settings"]["note"]
    assert not predicted(lessons, 3, "whistle")
    assert len(items(lessons, "/shots/teaching/next", event="whistle")) == 2


def test_a_model_file_brings_its_type_to_another_workspace(open_workspace):
    first, second = (client_of(open_workspace(name)) for name in ("first", "second"))
    import_lessons(first)
    import_marks(first, [1], "whistle", covers="whistle")
    name = run_job(first, "/shots/retrain")["name"]
    file = first.get("/shots/models/file", params={"name": name}).content
    import_files(second, "shots", {"L3.csv": lesson_file(3)})
    answer(second.post("/shots/models", files=upload({"theirs.model": file})))
    run_job(second, "/shots/models/active", "PUT", json={"name": "theirs"})
    assert score(predicted(second, 3, "whistle"), truth(3, "whistle")).mistakes == 0

    first.patch("/datasets/1", json={"archived": True})
    seen = rows_of(first.get("/shots/models/labels", params={"name": name}).text)
    assert [row["shot"] for row in seen] == ["L1"] * 3


def test_answers_are_labels_that_cover_their_own_time_only(lessons):
    api, search = lessons, {"examples": [spot(1, truth(1, "puff")[0])], "event": "puff"}
    answer(api.post("/shots/event-types", json={"name": "puff", "instant": True}))
    found = answer(api.post("/shots/similar", json=search))
    assert (found["signal"], found["searched"], found["lacking"]) == ("gauge", 4, 1)
    for item in found["items"][:11]:
        assert score(
            [Interval(item["start"], item["end"], "")], truth(item["shot_id"], "puff")
        ).matched

    time = truth(1, "puff")[0].start
    rough = {
        "examples": [{"shot_id": 1, "start": time + 0.003, "end": time + 0.003}],
        "slack": 0.005,
    }
    snapped = answer(api.post("/shots/similar", json=rough))["example"]
    assert snapped["start"] == pytest.approx(time, abs=0.0008)

    def say(item, is_event):
        body = {key: item[key] for key in ("shot_id", "start", "end")}
        return answer(
            api.post("/shots/similar/answers", json=body | {"event": "puff", "is_event": is_event})
        )

    yes, no = found["items"][0], found["items"][11]
    say(no, False)
    confirmed = say(yes, True)
    lane = answer(api.get(f"/shots/{yes['shot_id']}/intervals"))
    assert lane["points"] == {"puff": [yes["start"]]} and list(lane["coverage"]) == ["puff"]
    assert sum(end - start for start, end in lane["coverage"]["puff"]) < 0.005
    again = answer(api.post("/shots/similar", json=search))["items"]
    assert yes not in again and no not in again
    answer(api.post(f"/actions/{confirmed['action']}/undo"))
    assert yes in answer(api.post("/shots/similar", json=search))["items"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"examples": [{"shot_id": 1, "start": 100, "end": 110}]}, "in seconds"),
        ({"examples": [{"shot_id": 1, "start": 0.2, "end": 0.1}]}, "before it starts"),
        ({"rejected": [{"shot_id": 1, "start": 0.2, "end": 0.2}]}, "all be"),
        ({"signal": "none"}, "coil"),
    ],
)
def test_a_search_that_cannot_work_says_why(open_workspace, change, message):
    api = client_of(open_workspace())
    import_files(api, "shots", {"L1.csv": lesson_file(1)})
    refused = api.post(
        "/shots/similar", json={"examples": [spot(1, truth(1, "whistle")[0])]} | change
    )
    assert 400 <= refused.status_code < 500 and message in refused.text


def test_a_change_that_would_confuse_two_types_is_refused(api, invite):
    for name, instant in (("A", False), ("B", True)):
        answer(api.post("/shots/event-types", json={"name": name, "instant": instant}))
    for path, body, message in (
        ("rename", {"event": "A", "name": "b"}, "taken"),
        ("rename", {"event": "A", "name": "LM"}, "taken"),
        ("rename", {"event": "LM", "name": "lock"}, "built in"),
        ("merge", {"event": "B", "into": "A"}, "point event"),
        ("merge", {"event": "A", "into": "A"}, "another type"),
    ):
        job = answer(api.post(f"/shots/event-types/{path}", json=body, params={"wait": 30}))
        assert job["state"] == "failed" and message in job["message"]
    merging = invite("Ada").post("/shots/event-types/merge", json={"event": "A", "into": "LM"})
    assert merging.status_code == 403

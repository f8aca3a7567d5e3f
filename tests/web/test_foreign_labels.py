"""Labels as TokTagger and Label Studio write them, into a workspace."""

import json

import pytest

from tests.support.data import answer, import_files, items, upload

TABLE = b"time,sxr\n" + b"".join(b"%g,%d\n" % (n / 1e3, n % 7) for n in range(500))


@pytest.fixture
def send(api):
    import_files(api, "shots", {"7.csv": TABLE})

    def send(entries):
        files = upload({"labels.json": json.dumps(entries).encode()})
        return answer(api.post("/shots/labels/import", files=files))

    return send


def marks(api):
    lane = answer(api.get("/shots/1/intervals"))
    return [(each["start"], each["end"], each["event"]) for each in lane["intervals"]], lane[
        "points"
    ]


def test_toktaggers_names_leftward_regions_and_points(api, send):
    shapes = [
        {"type": "time_region", "label": "Sawtooth", "time_min": 0.2, "time_max": 0.3},
        {"type": "time_region", "label": "Locked Mode", "time_min": 0.4, "time_max": 0.35},
        {"type": "time_point", "label": "Sawtooth Crash", "time": 0.43},
        {"type": "time_point", "label": "Control Loss", "time": 0.41},
    ]
    report = send([{"shot_id": 7, "validated": True, **shape} for shape in shapes])
    intervals, points = marks(api)
    assert sorted(intervals) == [(0.2, 0.3, "ST"), (0.35, 0.4, "LM")]
    assert points == {"crash": [0.43]}
    assert "'Control Loss'" in report["notes"][0]


def test_two_annotations_of_a_task_are_two_opinions(api, send):
    def annotation(user, start, end):
        value = {"start": start, "end": end, "timeserieslabels": ["ST"]}
        return {"completed_by": {"email": user}, "result": [{"value": value}]}

    both = [annotation("a@lab", 0.2, 0.3), annotation("b@lab", 0.25, 0.4)]
    assert send([{"data": {"shot": 7}, "annotations": both}])["added"] == 2
    assert send([{"data": {"shot": 7}, "annotations": both}])["unchanged"] == 2
    assert marks(api)[0] == [(0.2, 0.3, "ST")]
    logged = {(row["author"], row["end"]) for row in items(api, "/shots/1/labels") if row["end"]}
    assert logged == {("a@lab", 0.3), ("b@lab", 0.4)}
    assert len(items(api, "/shots", opinions="differ")) == 1

import json

import pytest

from fluxmark.errors import BadInput
from fluxmark.formats.labels import read_shot_labels
from fluxmark.formats.labels.toktagger import shot_id, write_toktagger
from tests.formats.tracers import written

REGION = {"start": 0.1, "end": 0.2, "event": "ST", "author": "ada"}
ROWS = [
    {"shot": "17737", **REGION, "note": "clear", "dataset": "MAST"},
    {"shot": "sim-0007", **REGION, "simulated": True},
    {
        "shot": "12386",
        "start": None,
        "end": None,
        "event": None,
        "author": "ada",
        "state": "reviewed",
        "covers": "ST 0.0 to 0.3",
    },
    {"shot": "17737", **REGION, "source": "model", "model": "default", "confidence": 0.75},
    {"shot": "17737", **REGION, "source": "model", "state": "cannot tell"},
]


@pytest.fixture
def read(tmp_path):
    def read(entries, **options):
        return read_shot_labels(written(tmp_path / "labels.json", json.dumps(entries)), **options)

    return read


def summary(labels):
    return [(each.shot, each.start, each.end, each.event, each.predicted) for each in labels]


def test_toktagger_export_reads_back(read):
    entries = json.loads(write_toktagger(ROWS))
    assert entries[3] == {
        "shot_id": 17737,
        "type": "time_region",
        "label": "ST",
        "time_min": 0.1,
        "time_max": 0.2,
        "created_by": "default",
        "validated": False,
        "uncertainty": 0.25,
        "source": "model",
    }
    labels = read(entries)
    assert summary(labels) == [
        ("17737", 0.1, 0.2, "ST", False),
        ("sim-0007", 0.1, 0.2, "ST", False),
        ("12386", None, None, None, False),
        ("17737", 0.1, 0.2, "ST", True),
    ]
    first = labels[0]
    assert (first.note, first.dataset, first.author, first.reviewed) == (
        "clear",
        "MAST",
        "ada",
        True,
    )


def test_a_name_is_found_again_after_toktagger_dropped_it(read):
    (entry,) = json.loads(write_toktagger(ROWS[1:2]))
    del entry["shot_name"]
    assert read([entry], shots=["sim-0006", "sim-0007"])[0].shot == "sim-0007"


def test_only_a_real_shot_gets_a_real_number():
    assert shot_id("1057000") == 1057000
    assert max(shot_id("sim-0007"), shot_id("0042"), shot_id("1057000", simulated=True)) < 0


def test_annotations_that_are_no_intervals_are_reported(read):
    point = {"shot_id": 1, "type": "bounding_box", "label": "ELM"}
    notes = []
    assert len(read([point, *json.loads(write_toktagger(ROWS[:1]))], notes=notes)) == 1
    assert "'bounding_box'" in notes[0]
    with pytest.raises(BadInput, match=r"no labelled intervals.*'bounding_box'"):
        read([point])


def marked(start, end, *events, **more):
    value = {"start": start, "end": end, "instant": start == end, "timeserieslabels": events}
    return {"result": [{"type": "timeserieslabels", "value": value}], **more}


def test_label_studio(read):
    tasks = [
        {
            "data": {"csv": "/data/upload/1/0a1b2c3d-17737.csv"},
            "annotations": [marked(0.1, 0.2, "st", "ELM"), marked(0, 1, "LM", was_cancelled=True)],
            "predictions": [marked(0.3, 0.4, "RTM")],
        },
        {"data": {"shot": 12386}, "annotations": [marked("0.1", "0.2", "LM")], "predictions": [4]},
        {
            "data": {"csv": "/data/local-files/?d=run%201/39915.csv"},
            "annotations": [{"result": []}],
        },
        {"data": {"shot": 5}, "annotations": [marked(0.1, 0.1, "LM")]},
    ]
    assert summary(read(tasks)) == [
        ("17737", 0.1, 0.2, "st", False),
        ("17737", 0.1, 0.2, "ELM", False),
        ("17737", 0.3, 0.4, "RTM", True),
        ("12386", 0.1, 0.2, "LM", False),
        ("39915", None, None, None, False),
        ("5", 0.1, 0.1, "LM", False),
    ]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (7, "neither TokTagger"),
        ([{"shot_id": 1, "label": " ", "time_min": 1, "time_max": 2}], "entry 1, label: There"),
        ([{"shot_id": 1, "label": "ST", "time_min": 2}], "entry 1 has no time_max"),
        ([{"data": {}, "annotations": [marked(0, 1, "ST")]}], "task 1 does not say which shot"),
        ([{"data": {"shot": 1}, "annotations": [marked("noon", 1, "ST")]}], "'noon' is not a"),
    ],
)
def test_bad_json_is_refused_with_its_cause(read, entries, cause):
    with pytest.raises(BadInput, match=f"^labels.json: .*{cause}"):
        read(entries)

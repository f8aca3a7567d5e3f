import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.errors import BadInput
from fluxmark.formats.labels import OrbitLabel, read_orbit_labels, read_shot_labels
from fluxmark.formats.tables import write_table
from tests.formats.tracers import written

NOTES = st.text(st.sampled_from(" \t\r\n,;\"'=+-@#%1aé"), max_size=8)


@pytest.mark.parametrize("format", ["csv", "parquet"])
@given(
    notes=st.lists(NOTES, min_size=1, max_size=4), plot=st.sampled_from(["=A1", "#3", "007", "1.0"])
)
def test_an_orbit_export_reads_back(tmp_path_factory, format, notes, plot):
    row = {
        "dataset": "ZONE 2",
        "plot": plot,
        "orbit": "40.5263",
        "points": 1500,
        "class": "island",
        "source": "reviewer",
        "author": "@ada",
        "time": "2031-02-03T04:05",
    }
    columns = {name: [value] * len(notes) for name, value in row.items()} | {"note": notes}
    path = tmp_path_factory.getbasetemp() / f"orbit-labels.{format}"
    labels = read_orbit_labels(written(path, write_table(columns, format)))
    assert labels == [
        OrbitLabel(plot, "40.5263", 1500, "island", note, label.line, "ZONE 2", "@ada", "reviewer")
        for note, label in zip(notes, labels, strict=True)
    ]


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_shot_export_reads_back_and_predictions_are_flagged(tmp_path, format):
    columns = {
        "shot": ["sim-0007", "1057000", "1057000"],
        "start": [-0.1 - 0.2, None, 0.5],
        "end": [1e-7, None, 0.75],
        "event": ["ELM", None, "LM"],
        "source": ["reviewer", "reviewer", "model"],
        "state": ["started", "reviewed", "cannot tell"],
        "confidence": [None, None, 0.9],
    }
    labels = read_shot_labels(written(tmp_path / f"labels.{format}", write_table(columns, format)))
    for name in ("shot", "start", "end", "event", "source"):
        assert [getattr(label, name) for label in labels] == columns[name]
    assert [label.predicted for label in labels] == [False, False, True]
    assert [label.reviewed for label in labels] == [False, True, False]


def test_typed_orbit_labels(tmp_path):
    text = "Orbit class notes for plot 3\n\nOrbit;Label;Note\n"
    text += '0;q\n4.0;Quasi-periodic;\n5;;later\n17;R;5" wide\n'
    labels = read_orbit_labels(written(tmp_path / "labels.csv", text))
    assert labels == [
        OrbitLabel(None, "0", None, "quasiperiodic", "", 4),
        OrbitLabel(None, "4", None, "quasiperiodic", "", 5),
        OrbitLabel(None, "17", None, "stochastic", '5" wide', 7),
    ]


def test_the_output_of_classify_is_no_label(tmp_path):
    text = "plot,orbit,points,class,confidence,note\na,0,900,island,0.9,\na,1,0,unknown,,lost\n"
    labels = read_orbit_labels(written(tmp_path / "labels.csv", text))
    assert [label.predicted for label in labels] == [True, True]


def test_typed_shot_labels(tmp_path):
    text = "Shot;Start (ms);End (ms);Event\n1.057.000;120,5;250; rtm \n"
    (label,) = read_shot_labels(written(tmp_path / "labels.csv", text))
    assert (label.shot, label.start, label.end, label.event) == ("1057000", 0.1205, 0.25, "rtm")


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_orbit_labels, "orbit,class\n0,Q\n1,banana\n", "line 3: 'banana' is no class"),
        (read_orbit_labels, "orbit,points,class\n0,1.500,Q\n", "'1.500' is no count"),
        (read_orbit_labels, "orbit,points,class\n0,1.000,Q\n", "'1.000' is no count"),
        (read_orbit_labels, "orbit,class\n,Q\n", "line 2 has no orbit"),
        (read_orbit_labels, "orbit,class\n0,\n", "no row has a class"),
        (read_orbit_labels, "orbit,R,Z\n0,1,2\n", "no column is named 'class'"),
        (read_orbit_labels, 'orbit,class,note\n0,Q,"thin\n1,I,\n', "line 2 has a quote"),
        (read_shot_labels, "shot,start,end,event\n7,0.3,0.2,ST\n", "line 2 ends at 0.2 s"),
        (read_shot_labels, "shot,start,end,event\n7,0.3,,ST\n", "line 2 needs a finite"),
        (read_shot_labels, "shot,start,end,event\n7,0.1,0.2,\n", "line 2 has no event"),
        (read_shot_labels, "shot,start,end,event\n7,0,1,0,2,ST\n", "line 2 has 6 values"),
    ],
)
def test_bad_labels_are_refused_with_their_cause(tmp_path, read, text, cause):
    with pytest.raises(BadInput, match=f"^labels.csv: .*{cause}"):
        read(written(tmp_path / "labels.csv", text))

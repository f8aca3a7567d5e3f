import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import fluxmark
from fluxmark.formats.orbits import read_plot
from tests.support.data import NCSX_CLASSES, NCSX_SMALL, items, shot_with
from tests.support.fixtures import client_of

ORBITS = np.array([orbit.points for orbit in read_plot(NCSX_SMALL).plot.orbits])


def simsopt_hits(points):
    steps = np.arange(len(points))
    return np.column_stack([steps, 0 * steps, points[:, 0], 0 * steps, points[:, 1]])


@pytest.mark.parametrize(
    "data",
    [
        list(ORBITS),
        ORBITS.transpose(2, 1, 0),
        [simsopt_hits(points) for points in ORBITS],
        tuple(ORBITS.T[:, :, None, :]),
        pd.read_csv(NCSX_SMALL),
        str(NCSX_SMALL),
    ],
    ids=["list", "transposed", "simsopt", "DESC", "DataFrame", "path"],
)
def test_the_same_orbits_in_any_form_get_the_same_classes(data):
    assert list(fluxmark.classify_orbits(data).table["class"]) == list(NCSX_CLASSES.values())


def test_orbits_give_figures_and_go_to_a_workspace(open_workspace, tmp_path):
    result = fluxmark.classify_orbits(ORBITS, name="<b>mine</b>", field_periods=1)
    assert result.axis == pytest.approx((1.5987, 0), abs=1e-3)
    assert result.features().shape[0] == 6
    assert isinstance(result.figure(), go.Figure)
    assert len(result.profile().data[0].x) == 4
    assert "<b>" not in result._repr_html_()
    assert [result.send(tmp_path / "sent").status for _ in range(2)] == ["imported", "unchanged"]
    assert items(client_of(open_workspace("sent")), "/plots")[0]["name"] == "<b>mine</b>"


def test_a_shot_from_arrays_or_a_frame(open_workspace):
    signals = shot_with("RTM", "ST").shot.signals
    time, arrays = (
        signals["sxr"].times,
        {"sxr": signals["sxr"].values, "probe": signals["mirnov"].values},
    )
    result = fluxmark.classify_shot(arrays, time, signals={"mirnov": "probe"}, name="7")
    assert list(dict.fromkeys(result.table["event"])) == ["RTM", "ST"]
    assert result.summary.sawtooth_period == pytest.approx(
        result.crashes["time"].diff().median(), rel=0.1
    )
    bands = [shape.label.text for shape in result.figure().layout.shapes]
    assert [text for text in bands if "cannot tell" not in text] == list(result.table["event"])
    frame = pd.DataFrame(arrays, index=pd.Index(1000 * time, name="time (ms)"))
    from_frame = fluxmark.classify_shot(frame, signals={"mirnov": "probe"})
    assert from_frame.table["start"].tolist() == pytest.approx(
        result.table["start"].tolist(), abs=1e-3
    )
    result.send()
    remapped = fluxmark.classify_shot(
        arrays, time, signals={"mirnov": "", "sxr": "probe"}, name="7"
    )
    assert remapped.send().status == "updated"
    assert items(client_of(open_workspace()), "/shots")[0]["name"] == "7"
    with pytest.raises(fluxmark.FluxmarkError, match="time"):
        fluxmark.classify_shot(arrays)

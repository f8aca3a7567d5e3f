from dataclasses import replace

import numpy as np
import pytest

from tests.support.data import answer, exported, import_files, items, label, npy, upload
from tests.support.pendulum import Pendulum

FIELD = Pendulum()
WALL = b"curve,R,Z\n<b>wall,2,-1\n<b>wall,4,-1\n\n<b>wall,4,1\nlimiter,3.9,0\nlimiter,3.9,0.1\n"


def test_a_stored_survey_follows_labels_and_their_undo(api):
    import_files(api, "orbits", {"field.npy": npy(FIELD.lines())})
    first = answer(api.get("/plots/1/chains"))
    assert first == answer(api.get("/plots/1/chains"))
    (chain,) = first["chains"]
    assert chain["area"]["value"] == pytest.approx(FIELD.area, rel=0.02)

    orbit = items(api, "/plots/1/orbits")[chain["lines"][0]]
    decision = label(api, orbit["orbit_id"], "quasiperiodic", orbit["points"])
    assert answer(api.get("/plots/1/chains"))["chains"] == []
    assert exported(api, "orbits", "chains") == []
    api.post(f"/actions/{decision['action']}/undo")
    assert answer(api.get("/plots/1/chains")) == first


def test_n_is_given_only_once_the_winding_is(api):
    files = {"field.npy": npy(Pendulum(4, 2, 0.02).lines())}
    (unknown,) = answer(api.post("/orbits/chains", files=upload(files)))["items"]
    assert [(chain["m"], chain["n"]) for chain in unknown["chains"]] == [(4, None)]
    import_files(api, "orbits", files, field_periods=1, axis_iota=1.43)
    assert [(row["m"], row["n"]) for row in exported(api, "orbits", "chains")] == [("4", "6")]


def test_a_series_is_followed_in_order_of_time(api):
    for name, field in {"a": replace(FIELD, half_width=0.03), "b": FIELD}.items():
        import_files(api, "orbits", {f"{name}.npy": npy(field.lines())}, dataset="scan")
    for plot, time in ((1, 2.0), (2, 1.0)):
        answer(api.patch(f"/plots/{plot}", json={"time": time}))
    series = answer(api.get("/datasets/1/series"))
    assert [(row["plot"], row["chain"]) for row in series["chains"]] == [("b", 0), ("a", 0)]
    assert np.diff([row["islands"] for row in series["plots"]]) > 0
    widths, bounds, *_ = answer(api.get("/datasets/1/series/figure"))["data"]
    assert (widths["x"], widths["y"]) == ([1, 2], [row["width"] for row in series["chains"]])
    assert bounds["y"] == [row["width_low"] for row in series["chains"]]
    assert len(exported(api, "orbits", "chain-points")) == 12
    assert len(exported(api, "orbits", "chain-lines")) == 48


def test_own_curves_are_added_replaced_and_removed(api):
    import_files(api, "orbits", {"field.npy": npy(FIELD.lines())})

    def add(content, status=201):
        return answer(api.post("/datasets/1/curves", files=upload({"vessel.csv": content})), status)

    wall, limiter = add(WALL)["items"]
    assert (wall["pieces"], limiter["name"]) == ([[[2, -1], [4, -1]], [[4, 1]]], "limiter")
    add(b"1 0\n2 0\n")
    assert add(b"R,Z\n5,0\n6,0\n")["items"][2]["pieces"] == [[[5, 0], [6, 0]]]
    assert "no column is named" in add(b"a,b\n1,2\n", 422)["error"]["message"]
    assert api.delete(f"/curves/{limiter['id']}").status_code == 204
    drawn = answer(api.get("/plots/1/overlays"))["curves"]
    assert [trace["name"] for trace in drawn] == ["&lt;b&gt;wall", "vessel"]

"""Searching the campaign, taking turns in it, and its k-means fits."""

import numpy as np
import pytest

from tests.support.data import answer, import_shots, items, run_job, shot_with

LOCKING = ("RTM", "LM", "RTM", "ST")


def set_lane(api, shot, *intervals, **more):
    lane = [dict(zip(("event", "start", "end"), each, strict=True)) for each in intervals]
    return answer(api.put(f"/shots/{shot}/intervals", json={"intervals": lane, **more}))


def names(api, path="/shots", **parameters):
    return "".join(shot["name"] for shot in items(api, path, **parameters))


def test_directly_followed_by_leaves_out_an_unrelated_lock(api):
    import_shots(api, **dict.fromkeys("abc", shot_with("ST")))
    set_lane(api, 1, ("RTM", 0.1, 0.2), ("LM", 0.378, 0.4))
    set_lane(api, 2, ("RTM", 0.1, 0.15), ("RTM", 0.2, 0.3), ("LM", 0.305, 0.4), ("ST", 0.45, 0.5))
    set_lane(api, 3, ("RTM", 0.1, 0.3), ("LM", 0.29, 0.4), ("ST", 0.4, 0.5))
    assert [shot["suggested"] for shot in items(api, "/shots", lane="default")] == [["ST"]] * 3
    assert [shot["suggested"] for shot in items(api, "/shots")] == [[]] * 3
    assert names(api, sequence="RTM,LM") == "abc"
    assert names(api, sequence="RTM,LM", max_gap=0.005) == "bc"
    assert names(api, sequence="RTM,LM,ST", max_gap=0.005) == "c"
    assert names(api, sequence="LM,RTM", max_gap=1) == ""
    assert api.get("/shots", params={"at_most": 0.3}).status_code == 422
    assert names(api, "/shots/order", event="ST", sort="duration", descending=True) == "cb"
    assert names(api, "/shots/queue", after=2, among=[3, 1]) == "ca"


def test_a_crowded_shot_is_listed_by_the_pixel(api):
    import_shots(api, a=shot_with("ST"))
    starts = np.append(np.linspace(0.1, 0.2, 600), np.linspace(0.3, 0.4, 600)).tolist()
    set_lane(api, 1, ("LM", 0.1, 0.2), ("LM", 0.2001, 0.3), *(("ST", t, t + 1e-5) for t in starts))
    (shot,) = items(api, "/shots")
    drawn = [(each["event"], round(each["end"], 3)) for each in shot["intervals"]]
    assert (shot["thinned"], drawn) == (True, [("LM", 0.2), ("ST", 0.2), ("LM", 0.3), ("ST", 0.4)])
    (whole,) = items(api, "/shots", width=2000)
    assert (whole["thinned"], len(whole["intervals"])) == (False, 1202)


def test_fits_are_kept_and_each_colours_the_shots_that_it_can(api):
    import_shots(api, a=shot_with(*LOCKING), b=shot_with("ST", "LM", "ST"))
    first = items(api, "/shots", lane="kmeans")
    run_job(api, "/shots/clusters", json={"variables": ["density"], "k": 5})
    assert set(answer(api.get("/shots/clusters"))["fit"]["named_by"]) == {"nothing"}
    assert names(api, lane="kmeans", event="LM") == ""
    assert names(api, set_aside=False) == "ab"
    colouring = answer(api.get("/shots/clusters/colouring", params={"shots": [1, 2]}))
    drawn = {each["event"] for its in colouring["timelines"].values() for each in its["intervals"]}
    assert drawn == set(colouring["colours"])
    assert len(set(colouring["colours"].values())) == 5

    run_job(api, "/shots/clusters")
    assert items(api, "/shots", lane="kmeans") == first
    run_job(api, "/shots/clusters/names", "PUT", json={"names": ["RTM", "LM", "ST"]})
    assert answer(api.get("/shots/clusters"))["analytic"]["rotation_sign"] == -1
    assert items(api, "/shots", lane="kmeans") != first
    run_job(api, "/shots/clusters/active", "PUT", json={"name": "fit-1"})
    assert items(api, "/shots", lane="kmeans") == first
    assert [fit["active"] for fit in items(api, "/shots/clusters/fits")] == [
        True,
        False,
        False,
        False,
    ]


def test_clustering_alone_gives_the_doubt_that_a_whole_prediction_gives(api):
    import_shots(api, **dict.fromkeys("abcd", shot_with(*LOCKING)))
    import_shots(api, e=shot_with(*LOCKING))  # too few for another fit
    assert len(items(api, "/shots/clusters/fits")) == 1
    *clustered, predicted = (shot["doubt"] for shot in items(api, "/shots"))
    assert predicted > 0
    assert clustered == pytest.approx([predicted] * 4, rel=1e-9)

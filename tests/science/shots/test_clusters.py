import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.science.shots.kmeans.boundaries import boundary_faces
from fluxmark.science.shots.kmeans.clusters import (
    PAPER_EVENTS,
    PUBLISHED,
    ClusterFit,
    cluster_colouring,
    cluster_timeline,
    confusion,
)
from fluxmark.science.shots.kmeans.fitting import fit_clusters, sse_curve
from fluxmark.science.shots.kmeans.naming import renamed
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, sample_shot
from fluxmark.science.shots.shot import Signal


def rescaled(samples, variable, factor):
    return replace(samples, values={**samples.values, variable: factor * samples.values[variable]})


def test_a_campaign_clusters_as_in_the_paper(campaign):
    samples, _, truth = campaign
    fit = fit_clusters(samples)
    assert (fit.names, fit.named_by) == (PAPER_EVENTS, ("published",) * 3)
    assert (len(fit.train), len(fit.test), set(fit.train) & set(fit.test)) == (48, 12, set())
    assert 0.975 <= confusion(fit, samples, dict(enumerate(truth))).test_accuracy < 0.995
    assert fit == fit_clusters(samples) == ClusterFit.from_dict(json.loads(json.dumps(asdict(fit))))
    curve = sse_curve(samples)
    assert (curve.ks, curve.elbow) == (list(range(2, 10)), 3)
    assert curve.sse[1] == pytest.approx(fit.sse, rel=0.1)


def test_gains_and_a_glitch_do_not_move_the_centres(campaign):
    samples = [rescaled(shot, "mirnov", 50) for shot in campaign[0]]
    fit = fit_clusters(campaign[0])
    samples[fit.train[0]].values["mirnov"][7] = 1e6
    assert np.allclose(fit_clusters(samples).centres, fit.centres, atol=0.01)


def test_marks_name_the_clusters(campaign):
    samples, _, truth = campaign
    swap = {"ST": "LM", "LM": "ST"}
    marks = {
        shot: [replace(mark, event=swap.get(mark.event, mark.event)) for mark in truth[shot]]
        for shot in range(9)
    }
    marked = fit_clusters(samples, marks=marks)
    assert marked.named_by == ("marks",) * 3
    assert marked.raw_centres[PAPER_EVENTS.index("ST"), 1] > 0


def test_a_fit_that_shares_no_evidence_is_unnamed_and_misleads_no_later_fit(campaign):
    samples = campaign[0]
    on_density = fit_clusters(samples, variables=["density"], previous=fit_clusters(samples))
    assert on_density.labels == ("cluster #1", "cluster #2", "cluster #3")
    timeline = cluster_timeline(on_density, samples[0])
    assert (timeline.intervals, len(timeline.cannot_tell)) == ((), 3)
    assert cluster_colouring(on_density, samples[0]).intervals
    for variables in (PAPER_VARIABLES, (*PAPER_VARIABLES, "density")):
        after = fit_clusters(samples, variables=variables, previous=on_density)
        assert after == fit_clusters(samples, variables=variables)


def test_marks_do_not_name_a_cluster_that_mixes_their_events(campaign):
    samples, _, truth = campaign
    fit = fit_clusters(samples, k=2, variables=["mirnov"], marks=dict(enumerate(truth)))
    assert fit.names[0] == "RTM"
    noise = np.random.default_rng(0).random
    blind = [replace(shot, values={"density": noise(len(shot.times))}) for shot in samples]
    locks = {shot: [mark for mark in its if mark.event == "LM"] for shot, its in enumerate(truth)}
    for marks in (dict(enumerate(truth)), locks):
        assert fit_clusters(blind, variables=["density"], marks=marks).names == ("", "", "")


def test_a_typed_name_stays_with_its_milliseconds(campaign):
    samples = campaign[0]
    typed = renamed(fit_clusters(samples), ["RTM", " quiet", "st"])
    assert typed.named_by == ("published", "reviewer", "reviewer")
    assert fit_clusters(samples, previous=typed, seed=5).names == ("RTM", "ST", "quiet")
    assert set(fit_clusters(samples, variables=["ip"], previous=typed).names) == {""}
    assert [each.event for each in cluster_timeline(typed, samples[0]).cannot_tell] == ["LM"]
    with pytest.raises(BadInput, match="3 names"):
        renamed(typed, ["RTM"])


def test_each_of_many_clusters_has_a_label_of_its_own(campaign):
    fit = fit_clusters(campaign[0], k=6)
    coloured = [cluster_colouring(fit, shot).intervals for shot in campaign[0]]
    assert len({interval.event for intervals in coloured for interval in intervals}) == 6


@pytest.mark.parametrize("k", [2, 3, 5])
def test_one_shot_can_be_clustered_and_no_name_repeats_before_all_are_used(campaign, k):
    fit = fit_clusters(campaign[0][:1], k=k)
    assert (len(fit.names), len(set(fit.names))) == (k, min(k, 3))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 1}, "k must"),
        ({"variables": ["x"]}, "variable"),
        ({"variables": ["locked_mode"]}, "no locked-mode"),
    ],
)
def test_an_impossible_fit_names_its_cause(campaign, options, cause):
    with pytest.raises(BadInput, match=cause):
        fit_clusters(campaign[0], **options)


def test_missing_or_slow_signals_give_no_confident_answer(make):
    signals = {"sxr": 0.5 + make.noise(0.01), "mirnov": Signal(make.noise(0.1)[::40], 0, 5e3)}
    timeline = cluster_timeline(PUBLISHED, sample_shot(make.shot(**signals)))
    assert (timeline.intervals, len(timeline.cannot_tell)) == ((), 3)
    samples = sample_shot(make.shot(**signals, rotation=Signal(np.full(15, -14.0), 0.01, 50)))
    (interval,) = cluster_timeline(PUBLISHED, samples).intervals
    assert interval.confidence < 0.5
    assert "5 kHz" in interval.reason


@pytest.mark.parametrize("k", [3, 5])
def test_every_corner_of_a_face_is_nearest_to_both_its_clusters(campaign, k):
    fit = fit_clusters(campaign[0], k=k)
    faces = [face for face in boundary_faces(fit) if face.polygon]
    assert len(faces) >= k
    for face in faces:
        corners = np.array(face.polygon)
        distances = fit.squared_distances(corners)
        assert np.allclose(distances[:, face.clusters], distances.min(axis=1, keepdims=True))
        assert np.allclose(corners @ face.coefficients + face.constant, 0)
        assert np.abs(corners - 0.5).max() < 0.5 + 1e-9

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.science.shots.kmeans.boundaries import boundary_faces
from fluxmark.science.shots.kmeans.clusters import (
    PUBLISHED,
    ClusterFit,
    cluster_timeline,
    confusion,
)
from fluxmark.science.shots.kmeans.fitting import fit_clusters, sse_curve
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, sample_shot
from fluxmark.science.shots.shot import EVENTS, Signal


def rescaled(samples, variable, factor):
    return replace(samples, values={**samples.values, variable: factor * samples.values[variable]})


def test_a_campaign_clusters_as_in_the_paper(campaign):
    samples, _, truth = campaign
    fit = fit_clusters(samples)
    assert (fit.names, fit.named_by) == (EVENTS, ("published",) * 3)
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


def test_marks_name_the_clusters_and_the_names_survive_a_refit(campaign):
    samples, _, truth = campaign
    swap = {"RTM": "RTM", "ST": "LM", "LM": "ST"}
    marks = {
        shot: [replace(mark, event=swap[mark.event]) for mark in truth[shot]] for shot in range(9)
    }
    marked = fit_clusters(samples, marks=marks)
    assert marked.named_by == ("marks",) * 3
    assert marked.raw_centres[EVENTS.index("ST"), 1] > 0
    again = fit_clusters(samples, previous=marked, seed=5, variables=(*PAPER_VARIABLES, "density"))
    assert again.named_by == ("previous",) * 3
    assert again.raw_centres[EVENTS.index("ST"), 1] > 0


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

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.science.shots.kmeans.analytic import (
    AnalyticModel,
    agreement,
    analytic_model,
    analytic_timeline,
)
from fluxmark.science.shots.kmeans.clusters import PUBLISHED, accuracy
from fluxmark.science.shots.kmeans.fitting import fit_clusters
from fluxmark.science.shots.kmeans.samples import Samples
from fluxmark.science.shots.timeline import milliseconds

PAPER = analytic_model(PUBLISHED)


def test_the_printed_constants_follow_from_tables_1_and_2():
    assert PAPER.c1 == pytest.approx(0.32185)
    assert PAPER.c2 == pytest.approx((0.3842, 0.362), abs=1e-4)
    assert (PAPER.c3, PAPER.c4) == pytest.approx((0.5138, 0.4014), abs=1e-4)
    assert PAPER.c_rtm == pytest.approx(0.799, abs=1e-3)
    assert AnalyticModel.from_dict(json.loads(json.dumps(asdict(PAPER)))) == PAPER


def test_the_errata():
    assert PAPER.c_lm == pytest.approx((12.20, -4.01), abs=0.005)  # printed: 12.23, −5.239
    table_3 = np.array([[12973, 0, 50], [242, 27849, 148], [54, 427, 6450]])
    table_4 = np.array([[2491, 0, 6], [0, 7553, 41], [0, 172, 1396]])
    assert accuracy(table_3) == pytest.approx(0.9809, abs=5e-5)
    assert accuracy(table_4) == pytest.approx(0.9812, abs=5e-5)  # printed: 98.05%


@pytest.mark.parametrize(
    ("values", "event", "unseen"),
    [
        ({"sxr": 0.33, "rotation": -4.5, "mirnov": 1.41}, "RTM", ""),
        ({"sxr": 0.55, "rotation": -13.6, "mirnov": 0.2}, "ST", ""),
        ({"sxr": 0.2, "rotation": 14.9, "mirnov": 0.17}, "LM", ""),
        ({"mirnov": 1.41}, "RTM", ""),
        ({"mirnov": 0.2}, "", "LM ST"),
        ({"rotation": 14.9, "mirnov": 0.17}, "LM", ""),
        ({"rotation": 2.0, "mirnov": 0.17}, "", "LM ST"),
        ({"sxr": 0.9}, "ST", "RTM"),
        ({"sxr": 0.55, "mirnov": 0.2}, "", "LM ST"),
    ],
)
def test_the_rule_and_what_is_left_of_it_without_a_signal(values, event, unseen):
    columns = {name: np.full(10, value) for name, value in values.items()}
    timeline = analytic_timeline(PAPER, Samples(milliseconds(0, 0.01), columns, (0, 0.01)))
    assert " ".join(interval.event for interval in timeline.intervals) == event
    assert " ".join(interval.event for interval in timeline.cannot_tell) == unseen


@pytest.mark.parametrize("sign", [1, -1])
def test_it_agrees_with_k_means_for_either_sign_of_rotation(campaign, sign):
    samples = [
        replace(shot, values={**shot.values, "rotation": sign * shot.values["rotation"]})
        for shot in campaign[0]
    ]
    fit = fit_clusters(samples, marks=dict(enumerate(campaign[2])))
    model = analytic_model(fit, samples)
    assert model.rotation_sign == sign
    assert agreement(model, fit, samples) >= 0.99


def test_a_fit_without_all_three_events_has_no_analytic_model(campaign):
    with pytest.raises(BadInput, match="each of RTM, ST and LM"):
        analytic_model(fit_clusters(campaign[0], k=2))

"""The rules of a run, on a detector whose model is just a shift in time."""

from types import SimpleNamespace

import numpy as np
import pytest

from fluxmark.science.results import Results
from fluxmark.science.shots.events.event_type import Detector, EventType
from fluxmark.science.shots.events.runs import Review, refit_models
from fluxmark.science.shots.events.scores import Score, score
from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.timeline import Interval, Timeline

RESULTS = Results.of(Shot("flat", {"x": Signal(np.zeros(1000), 0.0, 1000.0)}, {}))


def shifting(name, learned):
    """It ships with no shift, and learns `learned`."""

    def find(_, model):
        shift = model.shift if model else 0
        return Timeline([Interval(0.2 + shift, 0.4 + shift, name)])

    detector = Detector(find, learn=lambda *_: SimpleNamespace(shift=learned))
    return EventType(name, name, "grey", detector=detector)


def reviews(shift, count=3, is_new=True):
    marked = [Interval(0.2 + shift, 0.4 + shift, name) for name in "AB"]
    return [Review(RESULTS, marked, {"A": [(0, 1)], "B": [(0, 1)]}, is_new)] * count


def outcomes(result):
    return [report.outcome for report in result.reports]


def test_a_run_that_is_only_worse_says_so_and_keeps_what_it_learned():
    result = refit_models([shifting("A", 0.16), shifting("B", 0)], reviews(0.01), in_use={})
    assert result.is_worse and outcomes(result) == ["worse", "same"]
    assert result.models["A"].shift == 0.16
    assert (result.held_out_error, result.baseline_error) == pytest.approx((0.32, 0.02))
    assert [(each.precision, each.recall) for each in result.reports] == [(0, 0), (1, 1)]


def test_a_shipped_model_that_agrees_with_every_review_stays():
    result = refit_models([shifting("A", 0.1)], reviews(0), in_use={})
    assert outcomes(result) == ["same"] and not result.models and not result.is_worse


def test_a_worse_type_keeps_the_model_in_use_when_another_gains():
    in_use = {"A": SimpleNamespace(shift=0.05)}
    result = refit_models([shifting("A", 0.3), shifting("B", 0.05)], reviews(0.05), in_use=in_use)
    assert not result.is_worse and outcomes(result) == ["worse", "better"]
    assert result.models["A"] is in_use["A"] and result.held_out_error == 0


def test_the_model_in_use_gets_no_credit_for_the_shots_that_it_learned_from():
    in_use, shots = {"A": SimpleNamespace(shift=0.05)}, reviews(0.05, is_new=False)
    result = refit_models([shifting("A", 0.1)], shots + reviews(0.1, count=1), in_use=in_use)
    assert outcomes(result) == ["better"]


def test_one_shot_cannot_be_scored():
    result = refit_models([shifting("A", 0.1)], reviews(0.01, count=1), in_use={})
    assert outcomes(result) == ["unscored"] and result.held_out_error is None


def test_events_pair_off_one_to_one():
    points = [Interval(time, time, "p") for time in (0.1, 0.1005, 0.2, 0.302)]
    assert score(points, [Interval(t, t, "p") for t in (0.1, 0.201, 0.3)]) == Score(2, 4, 3)
    halves = [Interval(0, 0.4, "s"), Interval(0.4, 1, "s")]
    assert score(halves, [Interval(0, 1, "s")]) == Score(1, 2, 1)

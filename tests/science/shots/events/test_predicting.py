from dataclasses import replace

import pytest

from fluxmark.science.results import Results
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.outline import evidence_of
from fluxmark.science.shots.events.predicting import predict, searched, summary
from fluxmark.science.shots.events.runs import Review, refit_models
from fluxmark.science.shots.simulation.campaign import simulate_shot


def test_stored_evidence_gives_the_same_answer_without_the_signals():
    fresh = Results.of(simulate_shot(3, 0).shot)
    kept = {result.name: result.to_arrays(fresh[result]) for result in evidence_of(BUILT_IN)}
    stored = Results(lambda: pytest.fail("read the signals"), lambda result: kept[result.name])
    timeline = predict(BUILT_IN, stored, {})
    assert timeline.intervals and all(interval.reason for interval in timeline.intervals)
    assert timeline == predict(BUILT_IN, fresh, {})
    assert summary(BUILT_IN, timeline.intervals, stored) == summary(
        BUILT_IN, timeline.intervals, fresh
    )


def test_a_type_without_its_signals_cannot_be_told_anywhere(make):
    shot = make.shot(mirnov=make.noise(1))
    unseen = predict(BUILT_IN, Results.of(shot), {}).cannot_tell
    assert [(part.start, part.end) for part in unseen if part.event == "ST"] == [shot.span]


def test_an_untrained_type_is_searched_only_once_it_has_a_model():
    kind = replace(BUILT_IN[0], detector=replace(BUILT_IN[0].detector, untrained=True))
    assert searched([kind], {}) == []
    assert searched([kind], {kind.name: object()}) == [kind]


def test_a_refit_learns_only_the_types_that_were_covered():
    made = [simulate_shot(3, index) for index in range(2)]
    reviews = [Review(Results.of(m.shot), m.truth, {"ST": [m.shot.span]}) for m in made]
    refitted = refit_models(BUILT_IN, reviews)
    assert set(refitted.models) == {"ST"}
    assert refitted.held_out_error < 0.05
    assert predict(BUILT_IN, reviews[0].results, refitted.models).intervals

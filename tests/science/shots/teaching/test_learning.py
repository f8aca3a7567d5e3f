from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.science.learning.model import Model
from fluxmark.science.results import Results
from fluxmark.science.shots.events.event_type import Example
from fluxmark.science.shots.events.scores import Score, score
from fluxmark.science.shots.shot import Shot, Signal, single_channels
from fluxmark.science.shots.teaching import finding
from fluxmark.science.shots.teaching.digest import digest
from fluxmark.science.shots.teaching.finding import find
from fluxmark.science.shots.teaching.learning import learn
from fluxmark.science.shots.timeline import Interval
from tests.support.lessons import LENGTH, RATE, lesson, truth

WHOLE = [(0.0, LENGTH)]


def example(seed, event):
    return Example(Results.of(lesson(seed)[0]), truth(seed, event), WHOLE)


@cache
def model_of(event):
    learned = learn(event == "puff", [example(seed, event) for seed in range(3)], 0)
    return Model.from_bytes(learned.to_bytes())


def with_signals(seed, roles=(), **changed):
    signals = {name: s for name, s in {**lesson(seed)[0].signals, **changed}.items() if s}
    return Results.of(Shot("changed", signals, single_channels(dict(roles))))


@pytest.mark.parametrize(("event", "signal"), [("whistle", "coil"), ("puff", "gauge")])
def test_three_shots_teach_an_event_and_its_signal(event, signal):
    found = {seed: find(event, with_signals(seed), model_of(event)) for seed in range(3, 9)}
    total = sum((score(found[seed].intervals, truth(seed, event)) for seed in found), Score())
    assert total == Score(18, 18, 18)
    first = found[3].intervals[0]
    assert first.reason.endswith(f"of {signal}") and 0.5 < first.confidence < 0.95
    assert not found[3].cannot_tell


def test_it_cannot_be_told_without_its_signal_or_in_a_gap():
    lacking = find("puff", with_signals(3, gauge=None), model_of("puff"))
    assert [(part.start, part.end) for part in lacking.cannot_tell] == WHOLE
    assert "gauge" in lacking.cannot_tell[0].reason and not lacking.intervals

    values = lesson(3)[0].signals["gauge"].values.copy()
    values[2000:4000], values[-200:] = np.nan, 1e38
    broken = find("puff", with_signals(3, gauge=Signal(values, 0.0, RATE)), model_of("puff"))
    assert [(part.start, part.end) for part in broken.cannot_tell] == [(0.1, 0.2), (0.39, 0.4)]
    left = [each for each in truth(3, "puff") if not 0.1 <= each.start < 0.2]
    assert score(broken.intervals, left).mistakes == 0


def test_a_signal_is_known_by_its_role_under_another_name():
    examples = [
        Example(with_signals(seed, {"density": "gauge"}), truth(seed, "puff"), WHOLE)
        for seed in range(2)
    ]
    renamed = with_signals(3, {"density": "ne"}, gauge=None, ne=lesson(3)[0].signals["gauge"])
    found = find("puff", renamed, learn(True, examples, 0))
    assert score(found.intervals, truth(3, "puff")).mistakes == 0


def test_time_that_no_review_covered_teaches_nothing():
    def first_only(seed):
        first, second, _ = truth(seed, "whistle")
        return replace(example(seed, "whistle"), intervals=[first], covered=[(0, second.start)])

    model = learn(False, [first_only(seed) for seed in range(3)], 0)
    found = find("whistle", with_signals(0), model)
    assert score(found.intervals, truth(0, "whistle")).mistakes == 0


def test_marks_alone_or_absence_alone_are_too_little():
    whole = example(0, "whistle")
    marks = replace(whole, covered=[(each.start, each.end) for each in whole.intervals])
    beyond = replace(whole, intervals=[Interval(5, 5.01, "whistle")])
    for few in (marks, replace(whole, intervals=[]), beyond):
        assert learn(False, [few], 0) is None


def test_a_long_record_is_searched_in_parts_with_the_same_result(monkeypatch):
    whole = find("whistle", with_signals(4), model_of("whistle"))
    monkeypatch.setattr(finding, "STEPS_AT_ONCE", 150)
    parts = find("whistle", with_signals(4), model_of("whistle"))
    assert [(i.start, i.end) for i in parts.intervals] == [
        (i.start, i.end) for i in whole.intervals
    ]


def test_a_damaged_model_is_refused():
    model = model_of("puff")
    damaged = replace(
        model, settings=model.settings | {"columns": [["gauge", "level", "step", 999]]}
    )
    with pytest.raises(BadInput, match="damaged"):
        find("puff", with_signals(3), damaged)


@pytest.mark.parametrize("rate", [3, 700, 2000, 33_333, 1e6])
def test_a_digest_does_not_depend_on_unit_or_offset(rate):
    values = np.random.default_rng(0).standard_normal(20_000).cumsum()
    plain, other = (digest(Signal(each, -0.1, rate)) for each in (values, 1e19 * values + 3e21))
    np.testing.assert_allclose(plain.level, other.level, atol=0.01)
    assert np.abs(plain.power - other.power).max() < 0.15
    assert digest(Signal(np.ones(1000), 0, rate)) is None

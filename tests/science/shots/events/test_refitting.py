import numpy as np
import pytest

from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.event_type import Example
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.judging.judges import SHIPPED
from fluxmark.science.shots.events.rotating_mode.declaration import ROTATING_MODE
from fluxmark.science.shots.events.sawteeth.declaration import CRASH, SAWTEETH
from fluxmark.science.shots.events.training import train_default
from fluxmark.science.shots.timeline import Interval, event_mask, instants, milliseconds

RECORD = [(-1.0, 1.0)]
TIMES = milliseconds(0, 0.7)


def error(kind, model, examples):
    wrong = [
        event_mask(kind.detector.find(each.results, model).intervals, kind.name, TIMES)
        != event_mask(each.intervals, kind.name, TIMES)
        for each in examples
    ]
    return np.mean(wrong)


def examples_of(kind, campaign, count):
    return [
        Example(results, [mark for mark in truth if mark.event == kind.name], RECORD)
        for results, truth in zip(campaign[1][:count], campaign[2], strict=False)
    ]


def test_it_learns_a_labs_own_convention(campaign):
    def only_slow_modes(example):
        fast = np.count_nonzero(example.results[EVIDENCE].track.frequency > 4e3) > 20
        return Example(example.results, [] if fast else example.intervals, RECORD)

    examples = list(map(only_slow_modes, examples_of(ROTATING_MODE, campaign, 40)))
    model = Model.from_bytes(ROTATING_MODE.detector.learn(examples[::2], 0).to_bytes())
    assert (
        error(ROTATING_MODE, model, examples[1::2]) < error(ROTATING_MODE, None, examples[1::2]) / 2
    )


def test_one_shot_without_the_event_does_not_erase_it_from_the_others(campaign):
    examples = examples_of(SAWTEETH, campaign, 20)
    denied = next(each for each in examples if each.intervals)
    model = SAWTEETH.detector.learn([Example(denied.results, [], RECORD)], 0)
    assert not SAWTEETH.detector.find(denied.results, model).intervals
    assert error(SAWTEETH, model, [each for each in examples if each is not denied]) < 0.08


def test_time_that_was_not_covered_teaches_nothing(campaign):
    example = next(each for each in examples_of(SAWTEETH, campaign, 20) if each.intervals)
    model = SAWTEETH.detector.learn([Example(example.results, [], [(0.0, 0.05)])], 0)
    assert error(SAWTEETH, model, [example]) == error(SAWTEETH, None, [example])
    assert SAWTEETH.detector.learn([Example(example.results, [], [(5.0, 6.0)])], 0) is None


def test_instants_that_a_reviewer_added_are_found_afterwards(make):
    results = make.results(sxr=1 - 0.1 * (make.teeth(0.06) > 0.5) + make.noise(0.005))
    marked = 0.03 + 0.06 * np.arange(5)
    assert not CRASH.detector.find(results, None).intervals
    example = Example(results, [Interval(time, time, "crash") for time in marked], RECORD)
    found = CRASH.detector.find(results, CRASH.detector.learn([example], 0))
    assert instants(found.intervals, "crash") == pytest.approx(marked, abs=0.001)


def test_training_is_repeatable_and_gives_the_features_that_the_shipped_forests_read(tmp_path):
    for folder in ("first", "second"):
        train_default(tmp_path / folder, shots=5)
    for file in SHIPPED.iterdir():
        first, second = (
            (tmp_path / folder / file.name).read_bytes() for folder in ("first", "second")
        )
        assert first == second
        if file.name.endswith(".model"):
            assert Model.from_bytes(first).features == Model.from_bytes(file.read_bytes()).features

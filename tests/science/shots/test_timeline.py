import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.shots.timeline import (
    Interval,
    Timeline,
    class_intervals,
    disagreement,
    doubt,
    doubtful_times,
    event_mask,
    milliseconds,
)

EVENTS = ("RTM", "ST", "LM")
ROTATING_THEN_LOCKED = Timeline((Interval(0.1, 0.2, "RTM"), Interval(0.2, 0.3, "LM")))


@given(st.lists(st.integers(-1, 2), min_size=1, max_size=40), st.integers(-500, 500))
def test_classes_survive_the_trip_through_intervals(classes, first):
    times = milliseconds(first / 1000, (first + len(classes)) / 1000)
    intervals = class_intervals(np.array(classes), EVENTS, times, np.ones(len(times)))
    for index, event in enumerate(EVENTS):
        assert event_mask(intervals, event, times).tolist() == [c == index for c in classes]


def test_neighbours_meet_exactly_and_clusters_of_one_name_join():
    times = milliseconds(0.1, 0.104)
    first, second = class_intervals(np.array([0, 1, 2, 2]), ["ST", "ST", "LM"], times, np.ones(4))
    assert (first.start, first.end, second.start, second.end) == (0.1, 0.102, 0.102, 0.104)


def test_an_interval_holds_its_start_but_not_its_end():
    mask = event_mask(ROTATING_THEN_LOCKED.intervals, "RTM", np.array([0.1, 0.2]))
    assert mask.tolist() == [True, False]


def test_disagreement_is_a_share_of_the_time_with_events():
    later = Timeline((Interval(0.1, 0.25, "RTM"), Interval(0.25, 0.3, "LM")))
    assert disagreement(ROTATING_THEN_LOCKED, later) == pytest.approx(0.25)
    assert doubtful_times(ROTATING_THEN_LOCKED, later) == [0.2]
    assert doubt(ROTATING_THEN_LOCKED, later) > doubt(ROTATING_THEN_LOCKED, None) == 0
    assert disagreement(Timeline(), Timeline()) == 0


def test_what_cannot_be_told_is_no_disagreement():
    blind = Timeline((Interval(0.1, 0.2, "RTM"),), (Interval(0, 1, "LM"),))
    assert disagreement(ROTATING_THEN_LOCKED, blind) == 0


def test_the_edges_of_unsure_intervals_are_doubtful_once_each():
    unsure = Timeline((Interval(0.1, 0.2, "RTM", 0.6), Interval(0.2, 0.3, "LM", 0.7)))
    assert doubtful_times(unsure) == [0.1, 0.2, 0.3]
    assert doubt(unsure) == pytest.approx(0.4)
    assert Timeline.from_dict(json.loads(json.dumps(asdict(unsure)))) == unsure


def crashes(times, confidence=1.0):
    return tuple(Interval(time, time, "crash", confidence) for time in times)


def test_instants_agree_within_a_millisecond():
    ours, theirs = Timeline(crashes([0.1, 0.2, 0.3])), Timeline(crashes([0.1005, 0.201, 0.31]))
    assert disagreement(ours, theirs) == pytest.approx(1 / 3)
    assert doubtful_times(ours, theirs) == [0.3, 0.31]
    assert disagreement(ours, Timeline(theirs.intervals, (Interval(0.25, 1, "crash"),))) == 0


def test_any_event_name_can_disagree():
    assert disagreement(*(Timeline((Interval(t, t + 0.1, "pellet"),)) for t in (0.1, 0.3))) == 1


def test_one_unsure_instant_among_many_adds_little_doubt():
    many = Timeline(crashes(np.arange(100_000) / 250) + crashes([500.0], 0.5))
    assert doubt(many, ROTATING_THEN_LOCKED) > 0.5 > 0.001 > doubt(many) > 0
    assert doubtful_times(many) == [500.0]


def test_undecided_time_is_doubt_and_unexamined_time_is_not():
    assert doubt(Timeline((), (Interval(0, 1, "LM", 0.4),))) == pytest.approx(0.4)
    assert doubt(Timeline((), (Interval(0, 1, "LM"),))) == 0

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.independent_shots import score_events, score_modes, simulate
from fluxmark.science.shots.timeline import Interval

CROWDED = 3  # sawteeth, a mode that locks and unlocks, and a disruption


def test_the_arrays_change_no_main_signal():
    (single, _), (arrayed, _) = simulate(CROWDED), simulate(CROWDED, arrays=True)
    assert len(arrayed.roles["mirnov"]) == 18
    for role in single.roles:
        np.testing.assert_array_equal(single.signal(role).values, arrayed.signal(role).values)


def test_event_scores_tell_right_from_wrong_and_from_untold():
    _, truth = simulate(CROWDED)
    perfect = score_events(truth, truth.intervals + truth.points)
    assert (perfect.wrong, perfect.f1("crash"), perfect.right_when_sure) == (0, 1, 1)

    late = [replace(each, start=each.start + 0.002) for each in truth.points]
    silent = score_events(truth, late)
    assert silent.wrong > 0.3
    assert silent.f1("crash") == 0

    untold = score_events(truth, [], [Interval(*truth.record, e) for e in ("RTM", "ST", "LM")])
    assert (untold.wrong, untold.cannot_tell) == (0, pytest.approx(1, abs=0.02))


def test_mode_scores_tell_a_wrong_number_from_none():
    _, truth = simulate(CROWDED)
    scores = [
        score_modes(truth, [replace(mode, **change) for mode in truth.modes])
        for change in ({}, {"m": None}, {"m": 7})
    ]
    assert [(score.right, score.wrong) for score in scores] == [(1, 0), (0, 0), (0, 1)]

from dataclasses import replace

import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.finding import default_model, find_events
from fluxmark.science.shots.events.refitting import refit
from fluxmark.science.shots.events.scoring import wrong_milliseconds
from fluxmark.science.shots.events.states import ANCHORS_FILE, MODEL_FILE
from fluxmark.science.shots.events.training import train_default
from fluxmark.science.shots.timeline import Interval


def error(model, reviewed):
    wrong = [
        wrong_milliseconds(find_events(evidence, model), marks, evidence.times)
        for evidence, marks in reviewed
    ]
    return np.concatenate(wrong).mean()


def test_it_learns_a_labs_own_convention_and_says_how_well(campaign):
    def only_slow_modes(evidence, truth):
        fast = np.count_nonzero(evidence.track.frequency > 4e3) > 20
        return evidence, [mark for mark in truth if not (fast and mark.event == "RTM")]

    reviewed = list(map(only_slow_modes, *campaign[1:]))
    refitted = refit(reviewed[:24])
    assert refitted.held_out_error < refitted.baseline_error / 2
    stored = Model.from_bytes(refitted.model.to_bytes())
    assert error(stored, reviewed[24:]) < error(default_model(), reviewed[24:]) / 2


def test_one_shot_with_one_event_does_not_erase_the_others(campaign):
    reviewed = list(zip(*campaign[1:], strict=True))
    evidence, marks = next(shot for shot in reviewed if len(shot[1]) == 1)
    refitted = refit([(evidence, marks)])
    assert (refitted.held_out_error, refitted.baseline_error) == (None, None)
    assert error(refitted.model, reviewed) < error(default_model(), reviewed) + 0.002
    with_own_type = refit([(evidence, [*marks, Interval(0.2, 0.3, "ELM")])])
    assert with_own_type.model.to_bytes() == refitted.model.to_bytes()


def test_there_must_be_something_to_learn_from(campaign):
    with pytest.raises(BadInput, match="no reviewed shot"):
        refit([])
    with pytest.raises(BadInput, match="another version"):
        refit([(replace(campaign[1][0], feature_version=0), [])])


def test_training_is_repeatable(tmp_path):
    for folder in ("first", "second"):
        train_default(tmp_path / folder, shots=8)
    for name in (MODEL_FILE, ANCHORS_FILE):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()

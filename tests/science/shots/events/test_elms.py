import numpy as np
import pytest

from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.elm.declaration import ELM
from fluxmark.science.shots.events.predicting import predict, summary
from fluxmark.science.shots.timeline import instants


def bursts(make, times, decay=8e-4, rise=1e-4):
    since = make.times - np.reshape(times, (-1, 1))
    return (np.clip(since / rise, 0, 1) * np.exp(-np.maximum(since, 0) / decay)).sum(axis=0)


def found(make, event, **signals):
    return instants(predict(BUILT_IN, make.results(**signals), {}).intervals, event)


@pytest.mark.parametrize(("period", "gain"), [(0.003, 1), (0.03, -1e-9)])
def test_elms_have_their_times_and_frequency(make, period, gain):
    times = np.arange(0.05, 0.25, period)
    results = make.results(dalpha=gain * (1 + 3 * bursts(make, times, 4e-4) + make.noise(0.05)))
    intervals = predict(BUILT_IN, results, {}).intervals
    assert instants(intervals, "ELM") == pytest.approx(times, abs=3e-4)
    assert summary(BUILT_IN, intervals, results)["elm_frequency"] == pytest.approx(1 / period, 0.05)


IMPOSTORS = {
    "spikes": lambda make: 5.0 * (np.arange(len(make.times)) % 7001 == 0),
    "gas puffs": lambda make: 2 * bursts(make, [0.05, 0.15], decay=0.03, rise=0.01),
    "hum": lambda make: 0.3 * make.sine(300),
    "a step": lambda make: 2.0 * make.during(0.1, 0.2),
}


@pytest.mark.parametrize("impostor", IMPOSTORS)
def test_other_light_is_no_elm(make, impostor):
    assert not len(found(make, "ELM", dalpha=1 + IMPOSTORS[impostor](make) + make.noise(0.05)))


def test_a_lone_burst_is_not_ruled_out(make):
    results = make.results(dalpha=1 + 8 * bursts(make, [0.1], 5e-4) + make.noise(0.05))
    timeline = predict([ELM], results, {})
    (said,) = *timeline.intervals, *timeline.cannot_tell
    assert said.start == pytest.approx(0.1, abs=0.0015)


def test_crashes_that_trigger_elms_stay_in_their_train(make):
    crashes = 0.012 * np.arange(1, 25)
    elms = crashes[make.random.random(len(crashes)) < 0.5] + 3e-4
    signals = {
        "sxr": 1 + 0.2 * make.teeth(0.012) + make.noise(0.005),
        "dalpha": 1 + 4 * bursts(make, elms) + make.noise(0.05),
    }
    assert found(make, "crash", **signals) == pytest.approx(crashes, abs=3e-4)
    assert found(make, "ELM", **signals) == pytest.approx(elms, abs=3e-4)

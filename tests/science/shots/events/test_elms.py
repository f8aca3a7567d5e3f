import numpy as np
import pytest
from scipy.signal import lfilter

from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.elm.declaration import ELM
from fluxmark.science.shots.events.predicting import predict, summary
from fluxmark.science.shots.shot import Signal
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


@pytest.mark.parametrize("seed", range(6))
def test_bunches_of_elms_in_a_long_noisy_pulse_are_no_sawteeth(make, seed):
    random, rate = np.random.default_rng(seed), 5000
    times = np.arange(0, 30, 1 / rate)
    current = np.interp(times, [1, 3, 27, 29], [0, 1, 1, 0])
    kicks, places = np.zeros(len(times)), 5 + np.cumsum(random.normal(0.02, 0.004, 1000))
    kicks[np.searchsorted(times, places)] = random.uniform(0.6, 1.4, len(places))
    light, loss = (lfilter([1], [1, -np.exp(-1 / (rate * s))], kicks) for s in (0.0015, 0.01))
    signals = {"ip": current, "sxr": current * (1 - 0.08 * loss), "dalpha": 0.2 * current + light}
    noisy = {
        role: Signal(values + random.normal(0, 0.015, len(times)), 0, rate)
        for role, values in signals.items()
    }
    assert make.spans(**noisy) == {}

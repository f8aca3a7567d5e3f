from dataclasses import replace

import numpy as np
import pytest

from fluxmark.errors import TooLarge
from fluxmark.science.shots.kmeans.samples import Samples, mirnov_amplitude, sample_shot
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.signals.discharge import find_discharge


@pytest.fixture
def signals(make):
    return {
        "ip": np.interp(make.times, [0.01, 0.06, 0.25, 0.29], [0, 170, 170, 0]) + make.noise(1),
        "sxr": 0.5 + make.noise(0.01),
        "mirnov": 1.5 * make.sine(3e3) + 4,
        "rotation": Signal(np.arange(15.0), 0.01, 50),
    }


@pytest.mark.parametrize("sign", [1, -1])
def test_samples_cover_the_flat_top_at_1_khz(make, signals, sign):
    samples = sample_shot(make.shot(**signals | {"ip": sign * signals["ip"]}))
    assert samples.times[[0, -1]] == pytest.approx([0.06, 0.25], abs=0.002)
    assert np.diff(samples.times) == pytest.approx(0.001)
    assert samples.values["mirnov"] == pytest.approx(1.5, rel=0.01)
    assert samples.values["rotation"] == pytest.approx((samples.times - 0.01) * 50, abs=1e-5)
    assert samples.set_aside == ""


def test_a_flat_top_may_step_up(make, signals):
    signals["ip"] = np.interp(make.times, [0, 0.04, 0.15, 0.17, 0.3], [0, 160, 160, 200, 200])
    assert find_discharge(make.shot(**signals)).flat_top == pytest.approx((0.04, 0.3), abs=0.002)


@pytest.mark.parametrize("rate", [20e3, 250e3, 1e6])
def test_the_amplitude_does_not_depend_on_the_rate_or_a_spike(rate):
    values = 2 * np.sin(2 * np.pi * 2700 * np.arange(int(0.02 * rate)) / rate)
    values[len(values) // 2] = 500
    amplitude = mirnov_amplitude(Signal(values, 0.1, rate))
    assert (amplitude.rate, len(amplitude.values)) == (1000, 20)
    assert amplitude.values == pytest.approx(2, rel=0.05)


def test_nothing_is_interpolated_across_a_gap(make, signals):
    signals["rotation"].values[6:8] = np.nan
    samples = sample_shot(make.shot(**signals))
    missing = samples.times[np.isnan(samples.values["rotation"])]
    assert missing[[0, -1]] == pytest.approx([0.1205, 0.1595])


def test_nothing_is_interpolated_across_a_disruption(make, signals):
    signals["ip"] = np.interp(make.times, [0, 0.05, 0.2, 0.201, 0.205], [0, 170, 170, 200, 0])
    signals["rotation"].values[10:] = 1000
    shot = make.shot(**signals)
    assert find_discharge(shot).disruption == pytest.approx(0.2, abs=0.001)
    assert np.nanmax(sample_shot(shot).values["rotation"]) == 9
    assert sample_shot(replace(shot, disruption_time=0.15)).times[-1] < 0.15


def test_a_slow_signal_on_a_fast_time_base_is_interpolated(make, signals):
    sparse = np.full(len(make.times), np.nan)
    sparse[2000::4000] = signals["rotation"].values
    samples = sample_shot(make.shot(**signals | {"rotation": sparse}))
    assert samples.values["rotation"] == pytest.approx((samples.times - 0.01) * 50, abs=1e-5)


def test_shots_are_set_aside_with_the_reason(make, signals):
    blip = np.interp(make.times, [0.01, 0.02, 0.03], [0, 40, 0])
    for current in (blip, make.noise(1), 0 * blip):
        assert "current failed" in sample_shot(make.shot(**signals | {"ip": current})).set_aside
    del signals["rotation"]
    samples = sample_shot(make.shot(**signals))
    assert "no rotation signal" in samples.set_aside
    assert samples.unusable_for(["sxr", "mirnov"]) == ""


def test_samples_survive_storage(make, signals, tmp_path):
    samples = sample_shot(make.shot(**signals))
    np.savez(tmp_path / "samples.npz", **samples.to_arrays())
    loaded = Samples.from_arrays(dict(np.load(tmp_path / "samples.npz")))
    assert loaded.span == samples.span
    assert np.array_equal(loaded.times, samples.times)
    assert np.array_equal(loaded.matrix(["sxr", "ip"]), samples.matrix(["sxr", "ip"]))


def test_a_record_of_hours_is_refused(make):
    with pytest.raises(TooLarge, match="seconds"):
        sample_shot(make.shot(sxr=Signal(np.ones(1000), 0, 0.001)))

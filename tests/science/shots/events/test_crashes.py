import numpy as np
import pytest
from scipy.ndimage import uniform_filter1d

from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.evidence import find_crashes
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.timeline import event_masks


def crashes_of(make, sxr, **others):
    return find_crashes(make.shot(sxr=sxr + make.noise(0.01), **others))


@pytest.mark.parametrize("period", [0.0014, 0.0041, 0.019])
@pytest.mark.parametrize("fall_samples", [1, 45])
@pytest.mark.parametrize("drop", [0.07, 0.29, -0.15])
def test_crashes_have_their_times_and_sizes(make, period, fall_samples, drop):
    teeth = uniform_filter1d(make.teeth(period), fall_samples)
    crashes = crashes_of(make, 1 + drop * (teeth - (drop > 0)))
    expected = period * np.arange(1, 0.2997 / period)
    assert crashes.times == pytest.approx(expected, abs=1.5e-4)
    assert np.median(crashes.sizes) == pytest.approx(drop, rel=0.3)


def test_a_mode_larger_than_the_teeth_does_not_hide_them(make):
    mode = make.mode(0.1, 0.2, 3e3)
    sxr = 1 + 0.08 * make.teeth(0.0016) + 0.1 * mode
    assert len(crashes_of(make, sxr, mirnov=mode + make.noise(0.05)).times) >= 185


def test_clipped_tops_do_not_hide_them(make):
    sxr = np.minimum(1 + 0.2 * make.teeth(0.013) + make.noise(0.005), 1.15)
    assert len(find_crashes(make.shot(sxr=sxr)).times) >= 22


IMPOSTORS = {
    "spikes": lambda make: 1 - 0.8 * (np.arange(len(make.times)) % 1000 == 0),
    "wide spikes": lambda make: 1 + 0.8 * (np.arange(len(make.times)) % 1000 < 4),
    "hum": lambda make: 1 + 0.1 * make.sine(300),
    "square wave": lambda make: 1 + 0.2 * (make.teeth(0.01) > 0.5),
    "staircase": lambda make: 2 - 0.05 * (make.times // 0.02),
    "disruption": lambda make: (0.5 + make.times) * make.during(0, 0.2),
    "random walk": lambda make: 1 + np.cumsum(make.noise(5e-4)),
}


@pytest.mark.parametrize("impostor", IMPOSTORS)
def test_other_shapes_are_not_crashes(make, impostor):
    assert len(crashes_of(make, IMPOSTORS[impostor](make)).times) == 0


def test_the_disruption_that_ends_the_sawteeth_is_not_their_last_crash(make):
    crashes = crashes_of(make, (1 + 0.2 * make.teeth(0.01)) * make.during(0, 0.2))
    assert crashes.times[-1] == pytest.approx(0.19, abs=1e-4)


def test_pickup_at_the_soft_x_ray_sampling_rate_does_not_blunt_them(make):
    sxr = Signal((1 + 0.15 * make.teeth(0.03) + make.noise(0.003))[::20], 0, 1e4)
    shot = make.shot(sxr=sxr, mirnov=make.sine(9.9e3) + make.noise(0.05))
    assert find_crashes(shot).times == pytest.approx(0.03 * np.arange(1, 10), abs=2e-4)


def test_a_ramp_in_a_coarse_digitiser_has_no_crashes_and_is_not_dead(make):
    ramp = np.interp(make.times, [0, 0.03, 0.3], [0, 150, 135])
    timeline = make.timeline(sxr=np.round(ramp + make.noise(0.02)), mirnov=make.noise(0.05))
    assert timeline.intervals == ()
    assert not [part for part in timeline.cannot_tell if part.end > 0.1]


def test_a_pellet_on_the_beat_of_the_sawteeth_is_no_crash(make):
    pellet = make.approach(0.21, 3e-4) - make.approach(0.21, 0.02)
    sxr = (1 + 0.15 * make.teeth(0.015, 0, 0.195)) * (1 - 0.15 * pellet)
    crashes = crashes_of(make, sxr, density=1 + 0.2 * pellet + make.noise(0.01))
    assert crashes.times[-1] == pytest.approx(0.195, abs=2e-4)


@pytest.mark.parametrize("lag", [0, 5e-4])
def test_crashes_that_all_trigger_an_elm_are_not_ruled_out(make, lag):
    teeth = make.teeth(0.015)
    timeline = make.timeline(
        sxr=1 + 0.2 * teeth + make.noise(0.005),
        dalpha=0.2 + np.exp(-((make.times - lag) % 0.015) / 8e-4) + make.noise(0.01),
        mirnov=0.4 * make.sine(8e3) * teeth**8 + make.noise(0.05),
    )
    (found,) = timeline.intervals if lag else timeline.cannot_tell
    assert found.event == "ST" and found.end - found.start > 0.2


def test_without_dalpha_drops_that_may_be_elms_are_neither_crashes_nor_ruled_out(make):
    times = 0.03 + np.cumsum(make.random.normal(0.016, 0.003, 15))
    drops = sum(make.approach(time, 2e-4) - make.approach(time, 0.005) for time in times)
    signals = {"sxr": 1 - 0.05 * drops + make.noise(0.005), "mirnov": make.noise(0.03)}
    timeline = predict(BUILT_IN, make.results(**signals), {})
    assert timeline.intervals == ()
    assert event_masks(timeline.cannot_tell, ("ST", "crash"), times[1:-1]).all()
    assert any("no Dα signal" in part.reason for part in timeline.cannot_tell)


@pytest.mark.parametrize("seed", range(12))
def test_beam_notches_of_over_a_millisecond_are_no_crashes(make, seed):
    make.random = np.random.default_rng(seed)
    length, starts = make.random.uniform(0.0013, 0.0016), np.arange(0.04, 0.28, 0.03)
    loss = sum(make.approach(at, 0.012) - make.approach(at + length, 0.012) for at in starts)
    signals = {"sxr": 1 - 0.6 * loss + make.noise(0.007), "mirnov": make.noise(0.03)}
    slower = {role: Signal(values[::4], 0, 5e4) for role, values in signals.items()}
    timeline = make.timeline(**slower)
    assert (timeline.intervals, timeline.cannot_tell) == ((), ())

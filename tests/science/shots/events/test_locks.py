"""Locks beside the fields and the losses of heat that resemble them."""

import numpy as np
import pytest

from fluxmark.science.shots.events.activity import ACTIVITY
from fluxmark.science.shots.events.rotating_mode.edges import SLOWED
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.signals.demodulation import remove_tone
from fluxmark.science.shots.signals.waveform import Waveform
from fluxmark.science.shots.timeline import event_mask


def slow(values):
    return Signal(values[::20], 0, 1e4)


def locks(intervals):
    return [edge for each in intervals if each.event == "LM" for edge in (each.start, each.end)]


@pytest.fixture
def current(make):
    return np.interp(make.times, [0.03, 0.07, 0.26, 0.29], [0, 1, 1, 0])


@pytest.mark.parametrize("fading", [0.002, 0.006, 0.02])
def test_a_mode_that_fades_into_slow_noise_has_not_slowed(make, fading):
    size = np.interp(make.times, [0.15 - fading, 0.15], [1, 0])
    noise = make.noise(0.03) + np.repeat(make.noise(0.04)[:600], 100)
    (episode,) = make.results(mirnov=size * make.mode(0.05, 0.2, 9e3) + noise)[ACTIVITY].episodes
    assert episode.end.slowing < SLOWED


def test_a_mode_that_sags_and_fades_as_the_heating_goes_has_not_locked(make):
    speed = 1 - 0.55 * make.approach(0.12, 0.012)
    size = speed * np.interp(make.times, [0.03, 0.035, 0.145, 0.16], [0, 1, 1, 0])
    mirnov = size * np.sin(2 * np.pi * np.cumsum(8e3 * speed) / 200e3) + make.noise(0.02)
    assert make.spans(mirnov=mirnov, sxr=speed + make.noise(0.005)).keys() == {"RTM"}


@pytest.mark.parametrize("locked", [0, 1])
def test_the_fields_of_the_currents_and_drift_are_no_lock(make, current, locked):
    rmp = np.interp(make.times, [0.09, 0.1, 0.22, 0.225], [0, 1, 1, 0])
    lock = locked * (make.approach(0.15, 0.001) - make.approach(0.2, 0.001))
    field = 0.6 * rmp - 0.5 * current + make.times + lock + make.noise(0.02)
    timeline = make.timeline(
        ip=slow(current + make.noise(0.003)),
        rmp=slow(rmp + make.noise(0.003)),
        locked_mode=slow(field),
        sxr=current * (1 - 0.4 * lock) + make.noise(0.005),
        mirnov=make.noise(0.05),
    )
    assert locks(timeline.intervals) == pytest.approx([0.15, 0.2] * locked, abs=0.002)


def test_a_lock_may_last_all_through_the_flat_top(make, current):
    alive = make.during(0, 0.25)
    spans = make.spans(
        ip=slow(current * (1 - make.approach(0.2505, 0.001)) + make.noise(0.003)),
        locked_mode=slow(make.approach(0.07, 0.001) * alive + make.noise(0.02)),
        sxr=current * (1 - 0.5 * make.approach(0.07)) * alive + make.noise(0.005),
        mirnov=make.noise(0.05),
    )
    assert spans == {"LM": pytest.approx([0.07, 0.25], abs=0.002)}


def test_a_field_that_the_plasma_takes_no_notice_of_is_undecided(make):
    field = make.approach(0.1, 0.001) - make.approach(0.2, 0.001) + make.noise(0.02)
    timeline = make.timeline(
        locked_mode=slow(field), sxr=1 + make.noise(0.005), mirnov=make.noise(0.05)
    )
    assert timeline.intervals == ()
    assert locks(timeline.cannot_tell) == pytest.approx([0.1, 0.2], abs=0.002)
    assert "coil" in timeline.cannot_tell[0].reason


def test_a_mode_locks_when_it_stops_and_not_when_its_field_rises(make):
    spans = make.spans(
        mirnov=make.mode(0.05, 0.15, slowing=0.02) + make.noise(0.03),
        locked_mode=slow(np.interp(make.times, [0.13, 0.145], [0, 1]) + make.noise(0.02)),
        sxr=1 - 0.4 * make.approach(0.15) + make.noise(0.005),
    )
    assert spans["LM"] == pytest.approx([0.15, 0.3], abs=0.002)


@pytest.mark.parametrize("disrupts", [True, False])
def test_a_probe_alone_shows_that_a_lock_lasts_only_if_it_shows_its_end(make, current, disrupts):
    timeline = make.timeline(
        mirnov=make.mode(0.08, 0.15, slowing=0.02) + make.noise(0.03),
        ip=slow(current * (1 - disrupts * make.approach(0.24, 0.001)) + make.noise(0.003)),
    )
    assert locks(timeline.intervals) == pytest.approx([0.15, 0.24 if disrupts else 0.17], abs=0.002)
    assert event_mask(timeline.cannot_tell, "LM", np.array([0.2])).item() is not disrupts


@pytest.fixture
def locking(make, current):
    """A mode that stops at 0.15 s, and a disruption at 0.24 s."""
    alive = 1 - make.approach(0.24, 0.001)
    return {
        "ip": slow(current * alive + make.noise(0.003)),
        "sxr": current * (1 - 0.4 * make.approach(0.15)) * make.during(0, 0.24) + make.noise(0.005),
        "mirnov": make.mode(0.08, 0.15, slowing=0.02) + make.noise(0.04),
    }


@pytest.mark.parametrize("frequency", [300, 600])
@pytest.mark.parametrize("size", [0.15, 0.3, 0.5])
def test_a_mode_does_not_turn_on_at_the_rate_of_a_rectifier(make, locking, frequency, size):
    spans = make.spans(**locking | {"mirnov": locking["mirnov"] + size * make.sine(frequency)})
    assert spans["RTM"] == pytest.approx([0.08, 0.15], abs=0.004)
    assert spans["LM"] == pytest.approx([0.15, 0.24], abs=0.004)


@pytest.mark.parametrize("slowing", [1e-9, 0.01])
@pytest.mark.parametrize("frequency", [11e3, 15e3, 19e3])
def test_a_lock_begins_although_a_second_mode_ends_later(make, locking, frequency, slowing):
    second = 0.3 * make.mode(0.1, 0.2, frequency, slowing=slowing)
    spans = make.spans(**locking | {"mirnov": locking["mirnov"] + second})
    assert spans["LM"] == pytest.approx([0.15, 0.24], abs=0.004)


def test_a_coarse_probe_that_rests_after_a_fast_mode_is_not_dead(make, locking):
    probe = np.round(7 * (make.mode(0.08, 0.15, 8e3, slowing=0.02) + make.noise(0.01)))
    spans = make.spans(ip=locking["ip"], mirnov=Signal(probe[::4], 0, 5e4))
    assert spans["LM"] == pytest.approx([0.15, 0.24], abs=0.004)


def test_a_steady_tone_is_removed_and_a_mode_that_passes_it_is_spared(make):
    mode = make.mode(0.05, 0.15, slowing=0.02)
    waveform = Waveform((mode + 0.4 * make.sine(600)).astype(np.float32), 0.0, 200e3)
    remove_tone(waveform, 600)
    np.testing.assert_allclose(waveform.values, mode, atol=0.02)

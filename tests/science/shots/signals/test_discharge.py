from dataclasses import replace

import numpy as np
import pytest

from fluxmark.science.shots.shot import Hints
from fluxmark.science.shots.signals.discharge import find_discharge

PULSE = [0.02, 0.06, 0.2, 0.24], [0, 1, 1, 0]


def edges(shot):
    return np.ravel(find_discharge(shot).pulses)


def current(make, knots=PULSE):
    return np.interp(make.times, *knots) + make.noise(0.003)


FAULTS = {
    "none": lambda make, ip: ip,
    "reversed": lambda make, ip: -1e6 * ip,
    "drifts up": lambda make, ip: ip + 1.8 * make.times,
    "drifts down": lambda make, ip: ip - 1.8 * make.times,
    "sentinel": lambda make, ip: np.where(make.times > 0.29, 1e30, ip),
    "gap": lambda make, ip: np.where(make.during(0.1, 0.15), np.nan, ip),
    "zero for a while": lambda make, ip: np.where(make.during(0.1, 0.15), 0, ip),
    "noise for good": lambda make, ip: np.where(make.times > 0.12, make.noise(0.003), ip),
    "dead": lambda make, ip: make.noise(0.003),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_no_fault_of_the_current_hides_the_plasma_or_makes_a_disruption(make, fault):
    shot = make.shot(ip=FAULTS[fault](make, current(make)), sxr=current(make))
    assert edges(shot) == pytest.approx([0.02, 0.24], abs=0.005)
    assert find_discharge(shot).disruption is None


def test_a_record_may_hold_several_pulses_and_reversals(make):
    times = [0.01, 0.03, 0.06, 0.09, 0.12, 0.14, 0.19, 0.21, 0.26, 0.262]
    shot = make.shot(ip=current(make, (times, [0, 1, 1, -1, -1, 0, 0, 0.7, 0.7, 0])))
    assert edges(shot) == pytest.approx([0.01, 0.14, 0.19, 0.26], abs=0.002)
    assert find_discharge(shot).disruption == pytest.approx(0.26, abs=0.001)


def test_a_record_that_ends_at_a_lower_current_still_has_its_plasma(make):
    knots = [0.02, 0.06, 0.15, 0.18], [0, 1, 1, 0.5]
    shot = make.shot(ip=current(make, knots), sxr=current(make, knots))
    assert edges(shot) == pytest.approx([0.02, 0.3], abs=0.003)


def test_a_profile_may_state_the_window(make):
    shot = replace(make.shot(ip=current(make)), hints=Hints(plasma_window=(0.1, 0.28)))
    assert edges(shot) == pytest.approx([0.1, 0.28])


def test_each_direction_of_the_current_has_its_own_flat_top(make):
    knots = [0.01, 0.03, 0.1, 0.14, 0.25, 0.28], [0, 1, 1, -1, -1, 0]
    flat_tops = find_discharge(make.shot(ip=current(make, knots))).flat_tops
    assert np.ravel(flat_tops) == pytest.approx([0.03, 0.1, 0.14, 0.25], abs=0.003)


def test_without_a_current_the_light_shows_each_pulse_and_its_quench(make):
    times = [0.01, 0.03, 0.09, 0.095, 0.11, 0.1103, 0.16, 0.18, 0.25, 0.28]
    sxr = current(make, (times, [0, 1, 1, 0.3, 0.3, 0, 0, 1, 1, 0]))
    afterglow = [0.01, 0.03, 0.11, 0.125, 0.16, 0.18, 0.25, 0.28], [0, 1, 1, 0, 0, 1, 1, 0]
    found = find_discharge(make.shot(sxr=sxr, density=current(make, afterglow)))
    assert np.ravel(found.pulses) == pytest.approx([0.01, 0.11, 0.16, 0.28], abs=0.003)
    assert [quench.time for quench in found.quenches] == pytest.approx([0.11], abs=5e-4)


def test_hum_and_noise_alone_are_no_plasma(make):
    assert not len(edges(make.shot(sxr=make.sine(50) + make.noise(0.1), dalpha=make.noise(1))))

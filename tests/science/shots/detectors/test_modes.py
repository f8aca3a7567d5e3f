import numpy as np
import pytest

from fluxmark.science.shots.events.evidence import gather_evidence


@pytest.mark.parametrize("frequency", [2.5e3, 6e3, 18e3])
@pytest.mark.parametrize("role", ["mirnov", "sxr"])
def test_a_mode_is_tracked_in_either_signal(make, role, frequency):
    values = 1 + 0.1 * make.mode(0.1, 0.2, frequency) + make.noise(0.02)
    track = gather_evidence(make.shot(**{role: values})).track
    assert track.role == role
    assert np.nanmedian(track.frequency) == pytest.approx(frequency, rel=0.02)
    assert np.nanmedian(track.amplitude) == pytest.approx(0.1, rel=0.1)
    assert make.spans(**{role: values})["RTM"] == pytest.approx([0.1, 0.2], abs=0.001)


def test_the_fundamental_is_tracked_beside_a_harmonic_as_strong(make):
    mirnov = make.mode(0.1, 0.2, 5e3) + make.mode(0.1, 0.2, 10e3) + make.noise(0.05)
    assert np.nanmax(gather_evidence(make.shot(mirnov=mirnov)).track.frequency) < 5.5e3


IMPOSTORS = {
    "pickup": lambda make: 0.5 * make.sine(4e3),
    "interference": lambda make: make.noise(2) * (make.teeth(0.05) > 0.8),
    "ringing": lambda make: 2 * make.sine(9e3) * make.during(0.1, 0.1015),
    "slow precursors": lambda make: 0.5 * make.sine(7e3) * make.teeth(0.012) ** 6,
    "fast precursors": lambda make: 0.5 * make.sine(9e3) * make.teeth(0.0018) ** 4,
    "red noise": lambda make: np.cumsum(make.noise(0.03)),
}


@pytest.mark.parametrize("impostor", IMPOSTORS)
def test_other_oscillations_are_not_modes(make, impostor):
    mirnov = IMPOSTORS[impostor](make) * make.during(0, 1) + make.noise(0.05)
    assert make.spans(mirnov=mirnov) == {}


@pytest.mark.parametrize("period", [0.0016, 0.012])
def test_a_mode_is_told_from_the_precursors_about_it(make, period):
    teeth = make.teeth(period)
    mirnov = 0.4 * make.sine(8e3) * teeth**5 + make.mode(0.1, 0.2) + make.noise(0.05)
    spans = make.spans(sxr=1 + 0.15 * teeth + make.noise(0.01), mirnov=mirnov)
    assert spans.keys() == {"RTM", "ST"}
    assert spans["RTM"] == pytest.approx([0.1, 0.2], abs=0.002)


def test_a_mode_is_followed_past_a_pickup_line_and_through_interference(make):
    faults = 0.3 * make.sine(11e3) + make.noise(6) * make.during(0.14, 0.152)
    spans = make.spans(mirnov=make.mode(0.1, 0.2) + faults + make.noise(0.05))
    assert spans == {"RTM": pytest.approx([0.1, 0.2], abs=0.001)}


def test_a_steady_tone_that_also_moves_the_core_is_a_mode(make):
    tone = make.sine(4e3)
    spans = make.spans(mirnov=tone + make.noise(0.05), sxr=1 + 0.05 * tone + make.noise(0.01))
    assert spans == {"RTM": pytest.approx([0, 0.3], abs=0.001)}

from dataclasses import replace

import numpy as np
import pytest

from fluxmark.science.results import Results
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.events.rotating_mode import spectra
from fluxmark.science.shots.events.rotating_mode.declaration import ROTATING_MODE
from fluxmark.science.shots.shot import Hints, Signal


@pytest.mark.parametrize("frequency", [2.5e3, 18e3, 85e3])
@pytest.mark.parametrize("role", ["mirnov", "sxr"])
def test_a_mode_is_tracked_in_either_signal(make, role, frequency):
    values = 1 + 0.1 * make.mode(0.1, 0.2, frequency) + make.noise(0.02)
    track = make.results(**{role: values})[EVIDENCE].track
    assert track.role == role
    assert np.nanmedian(track.frequency) == pytest.approx(frequency, rel=0.02)
    assert np.nanmedian(track.amplitude) == pytest.approx(0.1, rel=0.1)
    assert make.spans(**{role: values})["RTM"] == pytest.approx([0.1, 0.2], abs=0.001)


def test_the_fundamental_is_tracked_beside_a_harmonic_as_strong(make):
    mirnov = make.mode(0.1, 0.2, 5e3) + make.mode(0.1, 0.2, 10e3) + make.noise(0.05)
    assert np.nanmax(make.results(mirnov=mirnov)[EVIDENCE].track.frequency) < 5.5e3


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


def test_two_modes_are_tracked_at_once(make):
    mirnov = make.mode(0.05, 0.2, 4e3) + 0.3 * make.mode(0.1, 0.25, 13e3) + make.noise(0.05)
    modes = make.results(mirnov=mirnov)[EVIDENCE].modes
    found = [(mode.times[0], mode.times[-1], np.median(mode.frequency) / 1e6) for mode in modes]
    assert np.ravel(found) == pytest.approx([0.05, 0.2, 0.004, 0.1, 0.25, 0.013], abs=0.001)


def test_a_line_just_under_the_nyquist_frequency_is_no_mode(make):
    assert make.spans(mirnov=make.mode(0.1, 0.2, 97e3) + make.noise(0.05)) == {}


def test_a_profile_rules_out_its_pickup_and_leaves_what_is_outside_its_band_untold(make):
    def timeline(mirnov, **hints):
        shot = replace(make.shot(mirnov=mirnov + make.noise(0.05)), hints=Hints(**hints))
        return predict([ROTATING_MODE], Results.of(shot), {})

    tone = make.sine(7e3) * make.during(0.1, 0.13)
    assert timeline(tone).intervals and not timeline(tone, pickup_lines=[7e3]).intervals
    outside = timeline(make.mode(0.1, 0.2, 20e3), mode_band=(1e3, 1e4))
    (unseen,) = outside.cannot_tell
    assert not outside.intervals and "outside the band" in unseen.reason
    assert (unseen.start, unseen.end) == pytest.approx((0.1, 0.2), abs=0.002)


def test_a_mode_that_takes_over_from_a_harmonic_is_kept(make):
    first = make.mode(0.02, 0.22, 4e3) + 0.3 * make.mode(0.02, 0.22, 8e3)
    mirnov = first + 0.3 * make.mode(0.02, 0.26, 8e3) * make.during(0.22, 1) + make.noise(0.03)
    assert make.spans(mirnov=mirnov) == {"RTM": pytest.approx([0.02, 0.26], abs=0.002)}


def test_a_slow_probe_is_trusted_only_if_it_shows_aliases(make):
    mirnov = make.mode(0.1, 0.2, 7e3) + make.noise(0.05)
    spectrum = np.fft.rfft(mirnov) * (np.fft.rfftfreq(len(mirnov), 1 / 200e3) < 4e3)
    raw, filtered = (
        predict([ROTATING_MODE], make.results(mirnov=Signal(values[::20], 0, 1e4)), {})
        for values in (mirnov, np.fft.irfft(spectrum))
    )
    assert len(raw.intervals) == 1 and not raw.cannot_tell
    assert not filtered.intervals and "too slowly" in filtered.cannot_tell[0].reason


@pytest.mark.parametrize(("loss", "is_told"), [(0, False), (0.2, True)])
def test_a_mode_that_shakes_the_core_may_be_a_kink_unless_it_drains_it(make, loss, is_told):
    mode = make.mode(0.1, 0.2)
    level = 1 - loss * (make.approach(0.1) - make.approach(0.2))
    sxr = level * (1 + 0.12 * mode) + make.noise(0.005)
    timeline = predict([ROTATING_MODE], make.results(mirnov=mode + make.noise(0.05), sxr=sxr), {})
    assert (len(timeline.intervals), len(timeline.cannot_tell)) == (is_told, not is_told)


def test_sifting_the_peaks_of_a_long_record_keeps_its_modes(make, monkeypatch):
    mirnov = make.mode(0.05, 0.25) + make.noise(0.3)
    whole = make.spans(mirnov=mirnov)
    monkeypatch.setattr(spectra, "BINS_AT_ONCE", 2**13)
    monkeypatch.setattr(spectra, "PEAKS_AT_ONCE", 100)
    assert make.spans(mirnov=mirnov) == whole == {"RTM": pytest.approx([0.05, 0.25], abs=0.002)}

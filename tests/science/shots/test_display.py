import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.signals.display import envelope, spectrogram


@given(st.integers(0, 49_999), st.integers(1, 3000), st.sampled_from([np.float32, np.float64]))
def test_a_one_sample_spike_always_shows(place, width, dtype):
    values = np.zeros(50_000, dtype)
    values[place] = 7
    values.flags.writeable = False
    drawn = envelope(Signal(values, -0.01, 500e3), -1, 1, width)
    assert (drawn.raw, len(drawn.times), drawn.high.max(), drawn.low.min()) == (False, width, 7, 0)


def test_a_close_zoom_gives_the_samples_themselves():
    drawn = envelope(Signal(np.arange(1000.0), 0, 1000), 0.1, 0.11, 800)
    assert drawn.raw
    assert drawn.low.tolist() == list(range(99, 111))


@pytest.mark.parametrize("width", [50, 5000])
def test_gaps_stay_gaps(width):
    times = np.delete(np.arange(3000) / 1000, slice(1000, 2000))
    holed = np.where(np.abs(np.arange(3000) - 1500) < 500, np.nan, 1)
    for signal in (Signal(np.ones(2000), 0, 1000, times), Signal(holed, 0, 1000)):
        drawn = envelope(signal, 0, 3, width)
        assert np.isnan(drawn.high[np.abs(drawn.times - 1.5) < 0.4]).all()
        assert np.isnan(drawn.high).any()
        assert not np.isnan(drawn.high[drawn.times < 0.9]).any()


@pytest.mark.parametrize("span", [(0, 0.3), (0.1, 0.11), (0.2, 0.2005)])
def test_the_spectrogram_shows_a_mode_at_any_zoom(make, span):
    drawn = spectrogram(Signal(make.sine(7e3) + make.noise(0.1), 0, 200e3), *span, 300, 64)
    assert drawn.levels.shape == (len(drawn.frequencies), len(drawn.times))
    assert drawn.levels.shape <= (64, 300)
    assert drawn.frequencies[drawn.levels.argmax(axis=0)] == pytest.approx(7e3, abs=600)


def test_there_is_no_spectrogram_where_there_is_no_signal(make):
    signal = Signal(np.where(make.times < 0.2, make.noise(1), np.nan), 0, 200e3)
    drawn = spectrogram(signal, 0, 0.3, 100, 64)
    assert not drawn.levels[:, drawn.times > 0.2].any()
    assert drawn.levels[:, drawn.times < 0.19].all()
    assert spectrogram(signal, 1, 2, 100, 64).levels.size == 0

import math

import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.orbit_features import plain_windows
from fluxmark.science.orbits.features.paper import alignment, figure_curves, paper_features
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.plot import CLASSES

WINDOW_STATISTICS = slice(0, 7)


def features_of(points, axis=(0.0, 0.0)):
    return np.array(paper_features(*Frame(axis).polar(points))[0])


def plain_alignment(curves):
    rises = np.sign(curves - np.roll(curves, 1, axis=1))
    error, conc = (rises - np.roll(rises, -1, axis=1)) / 2  # 1 at a peak, -1 in a valley
    extreme = np.abs(error) == 1
    same = np.mean(rises[0] * rises[1] > 0)
    return [
        np.mean(conc[extreme] == error[extreme]),
        np.mean(conc[extreme] == -error[extreme]),
        same,
    ]


def test_features_equal_a_plain_reading_of_the_paper(make):
    theta, r = Frame((0.0, 0.0)).polar(make.chaos())
    lserr, spread, conc = plain_windows(theta, r)
    curves = np.array([(curve - curve.min()) / np.ptp(curve) for curve in (lserr, conc)])
    curves = sum(np.roll(curves, shift, axis=1) for shift in (-1, 0, 1)) / 3
    fine, coarse = (
        pywt.wavedec(curves, "bior3.1", "periodization", level=level)[0] for level in (2, 4)
    )
    assert 250 <= fine.shape[1] < 500
    assert 50 <= coarse.shape[1] < 100
    expected = [lserr.max(), lserr.min(), lserr.mean(), lserr.std()]
    expected += [spread.mean(), spread.max(), spread.min()]
    expected += [*plain_alignment(fine), *plain_alignment(coarse), 0]
    np.testing.assert_allclose(paper_features(theta, r)[0], expected, atol=1e-7)


@given(scale=st.floats(1e-4, 1e4), shift=st.floats(-30, 30), label=st.sampled_from(CLASSES))
def test_scale_and_translation_change_nothing(make, scale, shift, label):
    points = np.add(make.of_class(label), (0.01, 0.02))
    axis = (shift * scale, -shift * scale)
    np.testing.assert_allclose(
        features_of(points * scale + axis, axis), features_of(points), atol=1e-5
    )


@given(angle=st.floats(0, math.tau))
def test_rotation_changes_only_where_the_wavelet_samples_fall(make, angle):
    points = make.chaos(3000)
    turned, plain = (
        features_of(make.points(points @ (1, 1j) * np.exp(1j * angle))),
        features_of(points),
    )
    np.testing.assert_allclose(turned[WINDOW_STATISTICS], plain[WINDOW_STATISTICS], atol=1e-7)
    np.testing.assert_allclose(turned, plain, atol=0.3)


@pytest.mark.parametrize(("gap", "flagged"), [(9.9, 0), (10.1, 1)])
def test_f16_sees_a_gap_across_pi(gap, flagged):
    theta = np.radians(np.linspace(-180 + gap / 2, 180 - gap / 2, 500))
    assert paper_features(theta, np.ones(500))[0][-1] == flagged


def test_alignment_tells_equal_curves_from_mirrored_ones():
    wave = np.sin(np.arange(40) * math.tau / 8)
    assert alignment(np.array([wave, wave])) == (1, 0, 1)
    assert alignment(np.array([wave, -wave])) == (0, 1, 0)


def test_a_perfect_circle_is_not_its_rounding_magnified(make):
    circle = make.points(np.exp(2.4j * np.arange(2000)))
    assert features_of(circle)[:4].max() < 1e-5


def test_the_smoothing_is_pywavelets_own_at_odd_lengths_too(make):
    curves = figure_curves(*Frame((0.0, 0.0)).polar(make.surface(1501)))
    expected = pywt.wavedec(curves.scaled, "bior3.1", "periodization", level=4)[0] / 4
    np.testing.assert_allclose(curves.coarse, expected, atol=1e-12)


def test_short_curves_are_not_decimated():
    theta = np.linspace(0, 0.2, 90)
    curves = figure_curves(theta, np.cos(900 * theta))
    assert curves.raw.shape == curves.fine.shape == curves.coarse.shape == (2, 90)

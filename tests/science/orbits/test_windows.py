import math

import numpy as np
import pytest

from benchmarks.orbit_features import plain_windows
from fluxmark.science.orbits.features.windows import local_features
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.plot import CLASSES


@pytest.mark.parametrize("label", CLASSES)
def test_windows_equal_the_plain_loop(make, label):
    theta, r = Frame((0.01, 0.02)).polar(make.of_class(label, 1100))
    windows = local_features(theta, r)
    np.testing.assert_allclose(windows[:3], plain_windows(theta, r), atol=1e-7)


def test_a_window_wraps_at_pi():
    theta = np.radians([179.6, 179.8, 179.9, -179.9, -179.7])
    windows = local_features(theta, np.array([1.0, 2, 1, 2, 1]))
    assert windows.conc.tolist() == [1.0] * 5
    assert windows.ldtheta.sum() == pytest.approx(math.tau)
    assert windows.ldtheta[0] == pytest.approx(math.radians(0.2))


def test_four_points_make_no_valid_window():
    windows = local_features(np.arange(4) / 1000, np.arange(4.0))
    assert (len(windows.lserr), len(windows.ldtheta)) == (0, 4)


def test_crowded_windows_stay_close_to_the_plain_loop():
    rng = np.random.default_rng(0)
    theta, r = rng.uniform(0, 0.04, 1200), rng.uniform(1, 2, 1200)
    windows, (lserr, spread, conc) = local_features(theta, r), plain_windows(theta, r)
    assert len(np.unique(windows.lserr)) < len(lserr) / 3
    assert np.abs(windows.lserr - lserr).max() < 0.03
    assert windows.spread.mean() == pytest.approx(spread.mean(), abs=0.01)
    np.testing.assert_allclose(windows.conc, conc)


def test_points_on_one_ray_have_the_error_of_their_mean():
    windows = local_features(np.full(5, 0.3), np.arange(1.0, 6))
    np.testing.assert_allclose(windows.lserr, 0.5)

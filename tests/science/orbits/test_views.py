import numpy as np
import pytest

from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.geometry.views import orbit_view, thumbnail
from fluxmark.science.orbits.plot import CLASSES

FRAME = Frame((0.0, 0.0))
WIDTH = 2e-3


def shown(view, window):
    left, right, bottom, top = window
    return (left <= view.theta) & (view.theta <= right) & (bottom <= view.r) & (view.r <= top)


def thin_separatrix(make, count=4000):
    rng = np.random.default_rng(0)
    angle, side = rng.uniform(-np.pi, np.pi, count), rng.choice([-1, 1], count)
    lobe = np.abs(np.sin(2.5 * angle))
    return make.points((1 + WIDTH / 2 * side * lobe) * np.exp(1j * angle)), side, lobe


@pytest.mark.parametrize("bend", [0, 3])
def test_the_flattened_view_opens_a_thin_separatrix_all_the_way_round(make, bend):
    points, side, lobe = thin_separatrix(make)
    view = orbit_view(make.bean(points, bend), FRAME)
    assert np.mean(np.sign(view.offset) == side, where=lobe > 0.5) > 0.97
    assert np.abs(view.offset).max() < 4 * WIDTH


def test_the_axis_range_keeps_noise_thin_and_opens_structure(make):
    frame = Frame((0.0, 0.0), noise=2e-5)
    noise = np.random.default_rng(0).normal(0, frame.noise, (4000, 2))
    surface, separatrix = (
        orbit_view(points + noise, frame)
        for points in (make.surface(4000), thin_separatrix(make)[0])
    )
    assert np.ptp(surface.offset) < 0.4 * np.ptp(surface.offset_range)
    assert 0.8 < np.ptp(separatrix.offset) / np.ptp(separatrix.offset_range) < 1


def test_offsets_are_in_the_plots_units(make):
    points, _, _ = thin_separatrix(make)
    view = orbit_view(100 * points, Frame((0.0, 0.0), size=70.0))
    assert np.ptp(view.offset) == pytest.approx(100 * WIDTH, rel=0.2)


@pytest.mark.parametrize("bend", [0, 3])
def test_the_first_window_shows_a_lobe_open_on_one_branch(make, bend):
    points, _, lobe = thin_separatrix(make)
    view = orbit_view(make.bean(points, bend), FRAME)
    inside = shown(view, view.windows[0])
    assert inside.sum() >= 12
    assert lobe[inside].max() > 0.6
    assert np.ptp(view.offset[inside]) > 0.15 * np.ptp(view.r[inside])
    assert np.ptp(view.along[inside]) < 1


@pytest.mark.parametrize("count", [1, 3, 30, 1500])
@pytest.mark.parametrize("label", CLASSES)
def test_there_are_three_to_six_distinct_windows_with_points(make, label, count):
    view = orbit_view(make.of_class(label, count), FRAME)
    assert 3 <= len(set(view.windows)) == len(view.windows) <= 6
    assert all(shown(view, window).any() for window in view.windows)


@pytest.mark.parametrize("count", [30, 1500])
def test_a_thumbnail_fills_the_unit_square(make, count):
    picture = thumbnail(make.chaos(count), FRAME)
    assert picture.min() >= 0
    assert picture.max() <= 1
    assert np.ptp(picture, axis=0).min() > 0.5

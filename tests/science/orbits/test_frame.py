import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.orbits.geometry.frame import Frame, find_frame
from fluxmark.science.orbits.geometry.views import orbit_view, window_curves
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import Orbit, Plot

RADII = (0.1, 0.3, 0.5, 0.7, 1.0)


def plot_of(orbits, **options):
    return Plot("plot", tuple(Orbit(str(i), each) for i, each in enumerate(orbits)), **options)


def nest(make, radii=RADII, centre=(0.0, 0.0)):
    return [make.surface(400, radius=radius) + centre for radius in radii]


def test_a_given_axis_is_kept_and_the_frame_survives_json(make):
    frame = find_frame(plot_of(nest(make), axis=(0.02, -0.01)))
    assert frame.axis == (0.02, -0.01)
    assert Frame.from_dict(json.loads(json.dumps(asdict(frame), allow_nan=False))) == frame


@given(bend=st.floats(0, 5), scale=st.floats(1e-3, 1e3), shuffled=st.booleans())
def test_the_axis_of_a_bean_is_found_in_any_units_and_order(make, bend, scale, shuffled):
    orbits = [scale * np.add(make.bean(points, bend), (9, 2)) for points in nest(make)]
    if shuffled:
        orbits = [np.random.default_rng(0).permutation(points) for points in orbits]
    assert np.array(find_frame(plot_of(orbits)).axis) / scale == pytest.approx((9, 2), abs=0.02)


def test_the_axis_of_one_deep_bean_lies_inside_it(make):
    bean = make.bean(make.surface(), bend=4)
    assert bean[:, 0].mean() < -1.5
    assert find_frame(plot_of([bean])).axis == pytest.approx((0, 0), abs=0.2)


def test_a_second_centre_below_the_x_point_is_outvoted(make):
    private = nest(make, (0.03, 0.1, 0.2, 0.3, 0.4), centre=(0, -1.5))
    both = [make.surface(400, radius=radius) * (1, 1.4) - (0, 0.45) for radius in (1.2, 1.3)]
    assert find_frame(plot_of(private + both + nest(make))).axis == pytest.approx((0, 0), abs=0.01)


def test_many_lines_in_one_island_are_outvoted(make):
    island = [points * (0.5, 2) + (0.85, 0) for points in nest(make, np.linspace(0.01, 0.15, 8))]
    assert find_frame(plot_of(island + nest(make))).axis == pytest.approx((0, 0), abs=0.01)


@pytest.mark.parametrize("islands", [2, 3, 5, 7])
def test_a_chain_alone_gives_its_middle(make, islands):
    chain = make.chain(turns=1, islands=islands) + np.array([3, 1])
    assert find_frame(plot_of([chain])).axis == pytest.approx((3, 1), abs=0.1)


def test_the_noise_level_is_that_of_the_surfaces_not_of_chaos(make):
    rng = np.random.default_rng(0)
    orbits = [each + rng.normal(0, 2e-3, each.shape) for each in [*nest(make), make.chaos()]]
    assert find_frame(plot_of(orbits)).noise == pytest.approx(2e-3, rel=0.2)


LINE = np.linspace(0, 1, 60)
DEGENERATE = {
    "no orbits": [],
    "empty orbits": [np.empty((0, 2))] * 2,
    "one point": [np.ones((1, 2))],
    "two points": [np.eye(2)],
    "all equal": [np.ones((60, 2))] * 2,
    "all zero": [np.zeros((60, 2))],
    "two places": [np.tile(np.eye(2), (30, 1))],
    "level line": [np.column_stack([LINE, 0 * LINE])],
    "upright line": [np.column_stack([0 * LINE, LINE])],
    "one outlier": [np.vstack([np.ones((60, 2)), [[1e30, -1e30]]])],
    "huge": [1e150 * np.column_stack([np.cos(99 * LINE), np.sin(99 * LINE)])],
    "tiny": [1e-150 * np.column_stack([np.cos(99 * LINE), np.sin(99 * LINE)])],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"axis": (0.0, 0.0)}, {"geometry": "slab"}], ids=str)
@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_plots_give_finite_results(name, options):
    plot = plot_of(DEGENERATE[name], **options)
    frame = find_frame(plot)
    assert np.isfinite([*frame.axis, frame.size, frame.noise, *frame.shape]).all()
    for orbit in plot.orbits:
        (measured,) = measure_orbit(orbit, frame, [len(orbit.points)])
        assert np.isfinite(measured.features[:14]).all() if measured.judged else measured.note
        assert not np.isinf(measured.features).any()
        view = orbit_view(orbit.points, frame)
        assert np.isfinite(view.offset).all()
        assert np.isfinite(view.windows).all()
        assert len(window_curves(orbit.points, frame).ldtheta) == len(orbit.points)

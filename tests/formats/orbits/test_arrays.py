from itertools import permutations

import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.formats.orbits import PlotOptions, plot_from_arrays, read_plot
from tests.formats.tracers import assert_orbits, circles, frame, hits, lost, padded


@pytest.mark.parametrize("axes", list(permutations(range(3))))
@pytest.mark.parametrize(
    "lengths", [[200] * 3, [60] * 150, [80] * 80, [90, 40, 70, 90], [20] * 60], ids=len
)
def test_a_stack_is_read_in_any_axis_order(axes, lengths):
    orbits = circles(lengths)
    assert_orbits(plot_from_arrays(padded(orbits).transpose(axes)), orbits)


def test_copies_of_one_orbit_are_not_mistaken_for_a_transposed_stack():
    orbits = circles([300]) * 100
    assert_orbits(plot_from_arrays(np.array(orbits)), orbits)


@pytest.mark.parametrize("axes", list(permutations(range(3))))
def test_a_scan_whose_outer_half_is_lost_keeps_its_order(axes):
    orbits = circles([*range(1250, 1210, -4), 2, 2, 2, 1, 1, *[0] * 8])
    assert_orbits(plot_from_arrays(padded(orbits).transpose(axes)), orbits)


def test_an_axis_beside_the_plot_is_noted_and_a_far_one_refused():
    for axis, is_noted in (((1.6, 0.0), False), ((2.0, 0.0), True)):
        notes = plot_from_arrays(circles(), "plot", PlotOptions(axis=axis)).notes
        assert ("outside" in "".join(notes)) == is_noted
    for axis in ((16.0, 0.0), (0.16, 0.0), (0.0, 1.6), (160.0, 0.0)):
        with pytest.raises(BadInput, match="far outside the points"):
            plot_from_arrays(circles(), "plot", PlotOptions(axis=axis))


def test_the_array_order_corrects_a_guess():
    stack = np.array(circles())
    options = PlotOptions(array_order=("points", "orbits", "coordinates"))
    assert_orbits(plot_from_arrays(stack, "plot", options), stack.transpose(1, 0, 2))


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    "hold",
    [
        list,
        np.array,
        frame,
        lambda orbits: [orbit.tolist() for orbit in orbits],
        lambda orbits: [orbit.T for orbit in orbits],
        lambda orbits: dict(enumerate(orbits)),
        lambda orbits: [hits(orbit) for orbit in orbits],
        lambda orbits: np.array([hits(orbit) for orbit in orbits]),
        lambda orbits: tuple(np.array(orbits).T[:, :, None, :]),
    ],
)
def test_what_a_notebook_holds(hold, count):
    orbits = circles([120] * count)
    assert_orbits(plot_from_arrays(hold(orbits)), orbits)


def test_one_orbit_and_an_array_with_an_orbit_column():
    (orbit,) = circles([120])
    for data in (orbit, orbit.T, orbit.tolist(), tuple(orbit.T)):
        assert_orbits(plot_from_arrays(data), [orbit])
    assert_orbits(plot_from_arrays(frame(circles()).to_numpy()), circles())


def test_desc_planes(tmp_path):
    plane = np.array(circles()).T
    major_radius, height = np.stack([plane, plane + 1], axis=2)
    np.savez(tmp_path / "desc.npz", R=major_radius, Z=height, time=2.5)
    options = PlotOptions(plane=1)
    from_file = read_plot(tmp_path / "desc.npz", options)
    for reading in (plot_from_arrays((major_radius, height), "desc", options), from_file):
        assert_orbits(reading, [orbit + 1 for orbit in circles()])
        assert (reading.format, reading.planes) == ("DESC", 2)
    assert from_file.time == 2.5


def test_a_simsopt_stop_is_no_puncture():
    orbits = circles()
    lines = [hits(orbit) for orbit in orbits]
    lines[1] = np.vstack([lines[1], [999, -1, 0.3, 2.5, 0.6]])
    reading = plot_from_arrays(lines)
    assert_orbits(reading, orbits)
    assert lost(reading) == ["1"]


def test_simsopt_planes_a_period_apart_merge_in_tracing_order():
    (orbit,) = circles([50])
    line = hits(orbit, phis=np.radians([0.1, 36, 72, 144, 216, 287.9]))
    reading = plot_from_arrays([line], "w7x", PlotOptions(field_periods=5))
    kept = line[line[:, 1] != 1]
    assert_orbits(reading, [np.column_stack([np.hypot(kept[:, 2], kept[:, 3]), kept[:, 4]])])
    assert (reading.planes, reading.plot.field_periods) == (2, 5)
    assert_orbits(plot_from_arrays([line]), [orbit])


def test_the_callers_arrays_are_neither_changed_nor_shared():
    orbits = circles()
    plot = plot_from_arrays(orbits).plot
    orbits[0][:] = 0
    np.testing.assert_array_equal(plot.orbits[0].points, circles()[0])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "no points"),
        (np.full((3, 9, 2), np.nan), "no points"),
        (np.ones((3, 9, 4)), "no axis of length 2"),
        (np.ones(9), r"shape \(9,\)"),
        ([np.ones((9, 2)), np.ones((9, 3))], r"orbit '1' has the shape \(9, 3\)"),
        ([[[1, 2], [3]]], "two numbers"),
        (np.ones((3, 9, 2), complex), "complex"),
    ],
)
def test_bad_arrays_are_refused(data, cause):
    with pytest.raises(BadInput, match=f"^mine: .*{cause}"):
        plot_from_arrays(data, "mine")

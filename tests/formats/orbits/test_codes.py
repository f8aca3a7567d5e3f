"""The tracers' less usual options, which must not be misread in silence."""

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fluxmark.errors import BadInput
from fluxmark.formats.orbits import PlotOptions, find_plots, plot_from_arrays, read_plot
from fluxmark.science.orbits.tracing.joins import find_joins
from tests.formats import tracers
from tests.formats.tracers import assert_orbits, circles, hits, lost, rows, written


def standard_map(start, count, kick=0.9):
    """A line of Chirikov's map, drawn round a centre."""
    (angle, action), points = start, []
    for _ in range(count):
        action += kick * np.sin(angle)
        angle += action
        points.append((4 + action) * np.array([np.cos(angle), np.sin(angle)]))
    return np.array(points)


@settings(max_examples=15)
@given(st.lists(st.integers(60, 1500), min_size=2, max_size=5, unique=True))
def test_joins_are_found_between_lines_of_any_length(lengths):
    block = np.concatenate(circles(lengths))
    assert find_joins([block]) == [np.cumsum(lengths)[:-1].tolist()]


def test_a_chaotic_line_is_not_cut_but_ends_where_a_regular_one_begins():
    chaotic = [standard_map((0.03 * i, 0.0), 900) for i in range(1, 7)]
    assert find_joins(chaotic) == [[]] * 6
    assert find_joins([np.concatenate([chaotic[0], circles([150])[0]])]) == [[900]]


def test_blocks_of_several_lines_are_split_for_each_code_that_writes_them(tmp_path):
    orbits = circles([120, 90, 150, 120])
    blocks = [np.concatenate(orbits[:2]), np.concatenate(orbits[2:])]
    paths = [tracers.jorek(tmp_path, blocks), tracers.m3dc1(tmp_path, blocks)]
    paths.append(tracers.nimrod_binary(tmp_path, [np.concatenate(orbits)]))
    paths.append(written(tmp_path / "nimfl.dat", rows(np.concatenate(orbits))))
    for path in paths:
        assert_orbits(read_plot(path), orbits)
    assert_orbits(read_plot(paths[0], PlotOptions(single_orbit=True)), blocks)


def test_a_nimrod_run_is_one_plot_whatever_else_its_folder_holds(tmp_path):
    orbits = circles([120] * 4)
    for rank in range(2):
        for write, suffix in ((tracers.nimrod_text, "dat"), (tracers.nimrod_binary, "bin")):
            write(tmp_path, orbits[2 * rank :][:2]).rename(tmp_path / f"nimfl00{rank}.{suffix}")
    written(tmp_path / "start_positions.dat", "2\n1.7 0\n1.8 0\n")
    written(tmp_path / "dump.00100", b"\0\0\0\x08" + bytes(40))
    assert find_plots(tmp_path) == [tmp_path]
    assert_orbits(read_plot(tmp_path), orbits)


def test_m3dc1_in_a_cylinder_writes_a_length_for_its_angle(tmp_path):
    for i, orbit in enumerate(circles()):
        text = "".join(f"{62.83 * n} {r} {z} 0 0\n" for n, (r, z) in enumerate(orbit.tolist()))
        written(tmp_path / f"out{i}", text)
    assert_orbits(read_plot(tmp_path), circles())


def test_a_simsopt_limit_is_no_loss_but_the_wall_is():
    orbits = circles([120, 100, 120, 30])
    stops = [[999, index, 0.3, 2.5, 0.6] for index in (-2, -2, -2, -1)]
    lines = [np.vstack([hits(orbit), stop]) for orbit, stop in zip(orbits, stops, strict=True)]
    assert lost(plot_from_arrays(lines)) == ["3"]


def test_simsopt_particles_keep_their_planes_and_one_direction():
    lines = [np.column_stack([hits(orbit), np.ones(240)]) for orbit in circles()]
    assert_orbits(plot_from_arrays(lines), circles())
    lines[0][2::4, 5] = -1
    assert_orbits(plot_from_arrays(lines), [circles()[0][::2], *circles()[1:]])


def fieldlines(path, starts, lengths, directions):
    """Ellipses that turn with the angle, so that every plane shows another shape."""
    steps = np.arange(max(lengths))[:, None]
    phi = (np.array(starts) + steps * np.array(directions)) * 2 * np.pi / 20
    place = 0.1 * np.arange(1, len(starts) + 1) * np.exp(0.87j * phi)
    place += 0.3 * place.conj() * np.exp(5j * phi)
    is_written = steps < lengths
    with h5py.File(path, "w") as file:
        file["R_lines"], file["Z_lines"] = (5 + place.real) * is_written, place.imag * is_written
        file["PHI_lines"], file["npoinc"] = np.where(is_written, phi, -1), [4]
    return path


def test_fieldlines_of_any_start_and_direction_meet_one_plane(tmp_path):
    path = fieldlines(tmp_path / "f.h5", [0, 2, 1, 0.5], [801, 401, 507, 801], [1, 1, -1, 1])
    reading = read_plot(path)
    assert (reading.planes, lost(reading)) == (8, ["2"])
    assert "The lines '3' start at other angles" in " ".join(reading.notes)
    for number, orbit in enumerate(reading.plot.orbits, 1):
        radii = np.hypot(*((orbit.points - (5, 0)) / (1.3, 0.7)).T)
        np.testing.assert_allclose(radii, 0.1 * number)
    assert [orbit.name for orbit in read_plot(path, PlotOptions(plane=4)).plot.orbits] == ["3"]


def test_flare_and_ascot5_say_which_lines_were_lost(tmp_path):
    orbits = circles([120, 70, 120])
    for path in (tracers.flare(tmp_path, orbits, (0.0, 18.0)), tracers.ascot5(tmp_path, orbits)):
        reading = read_plot(path)
        assert_orbits(reading, orbits)
        assert lost(reading) == ["1"]


def test_named_arrays_are_chosen_by_name_where_they_are_not_r_and_z(tmp_path):
    with h5py.File(tmp_path / "plot.h5", "w") as file:
        file["out/major"], file["out/up"] = np.moveaxis(tracers.padded(circles()), 2, 0)
    with pytest.raises(BadInput, match=r"no arrays named R and Z.*'out/major', 'out/up'"):
        read_plot(tmp_path / "plot.h5")
    assert_orbits(read_plot(tmp_path / "plot.h5", PlotOptions(columns="major,up")), circles())


@pytest.mark.parametrize("write", [tracers.jorek, tracers.mafot])
def test_a_stray_empty_line_splits_no_orbit(tmp_path, write):
    path = write(tmp_path, circles())
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join([*lines[:9], "\n", *lines[9:]]))
    assert_orbits(read_plot(path), circles())

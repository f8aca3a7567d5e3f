import pickle
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.formats.orbits import PlotOptions, find_plots, read_plot
from tests.formats import tracers
from tests.formats.tracers import WRITERS, assert_orbits, circles, lost, rows, written


@pytest.mark.parametrize("write", WRITERS)
def test_the_same_orbits_read_the_same_in_every_format(tmp_path, write):
    orbits = circles([120] * 12)
    reading = read_plot(write(tmp_path, orbits))
    assert_orbits(reading, orbits)
    assert [orbit.name for orbit in reading.plot.orbits] == [str(i) for i in range(12)]
    assert lost(reading) == []


@pytest.mark.parametrize(
    "name",
    [
        "npy",
        "pyoculus",
        "m3dc1",
        "jorek",
        "nimrod_text",
        "nimrod_binary",
        "spec",
        "fieldlines",
        "simsopt",
        "npz",
        "file_per_orbit",
    ],
)
@pytest.mark.parametrize("empty", [0, 1, 2])
def test_a_line_lost_at_once_keeps_its_number(tmp_path, name, empty):
    orbits = circles([0 if i == empty else 120 for i in range(3)])
    reading = read_plot(getattr(tracers, name)(tmp_path, orbits))
    assert_orbits(reading, orbits)
    assert lost(reading) == [str(empty)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("spec", ["1", "2"]),
        ("fieldlines", ["1", "2"]),
        ("m3dc1", ["1", "2"]),
        ("npy", ["2"]),
        ("csv", []),
    ],
)
def test_a_short_line_is_lost_only_on_evidence(tmp_path, name, expected):
    orbits = circles([300, 100, 7])
    reading = read_plot(getattr(tracers, name)(tmp_path, orbits))
    assert_orbits(reading, orbits)
    assert lost(reading) == expected


def test_long_m3dc1_lines_of_several_runs_are_not_lost(tmp_path):
    assert lost(read_plot(tracers.m3dc1(tmp_path, circles([4000, 1000])))) == []


def test_fieldlines_repeats_the_point_where_a_line_left_the_grid(tmp_path):
    orbits = circles()
    path = tracers.fieldlines(tmp_path, orbits)
    with h5py.File(path, "r+") as file:
        for name in ("R_lines", "Z_lines"):
            file[name][82:, 1] = file[name][82, 1]
    reading = read_plot(path)
    assert_orbits(reading, [orbits[0], orbits[1][:21], orbits[2]])
    assert lost(reading) == ["1"]
    assert (reading.planes, reading.plot.field_periods, reading.plot.axis) == (4, 5, None)


@pytest.mark.parametrize(
    ("name", "planes", "moved"),
    [
        ("simsopt", 2, lambda orbit: orbit + np.array([0, 1])),
        ("m3dc1", 2, lambda orbit: orbit + np.array([0, 90])),
        ("spec", 2, lambda orbit: 2 * orbit),
        ("fieldlines", 4, lambda orbit: 1.1 * orbit[:-1]),
    ],
)
def test_another_plane_can_be_chosen(tmp_path, name, planes, moved):
    path = getattr(tracers, name)(tmp_path, circles())
    reading = read_plot(path, PlotOptions(plane=1))
    assert_orbits(reading, [moved(orbit) for orbit in circles()])
    assert (reading.plane, reading.planes) == (1, planes)
    with pytest.raises(BadInput, match=f"no plane 9; it holds planes 0 to {planes - 1}"):
        read_plot(path, PlotOptions(plane=9))


def test_m3dc1_planes_merge_only_when_a_field_period_apart(tmp_path):
    (orbit,) = circles([120])
    lines = [f"{120 * i} {r} {z} 0 0\n" for i, (r, z) in enumerate(orbit)]
    folder = written(tmp_path / "out0", "".join(lines)).parent
    apart = read_plot(folder)
    assert_orbits(apart, [orbit[::3]])
    assert "3 field periods" in apart.notes[1]
    merged = read_plot(folder, PlotOptions(field_periods=3))
    assert_orbits(merged, [orbit])
    assert (merged.planes, merged.plot.field_periods) == (1, 3)
    assert read_plot(folder, PlotOptions(field_periods=2)).planes == 3


def polar(orbits):
    return [np.column_stack([np.hypot(*o.T), np.arctan2(o[:, 1], o[:, 0])]) for o in orbits]


def test_polar_formats_become_cartesian_about_the_pole(tmp_path):
    orbits = circles(centre=0)
    text = " # rho=sqrt(psi_n)\n" + "".join(rows(orbit) + "\n\n" for orbit in polar(orbits))
    jorek = written(tmp_path / "poinc_rho-theta.dat", text)
    for path in (jorek, tracers.spec(tmp_path, polar(orbits), geometry=2, names="Rt")):
        reading = read_plot(path)
        assert_orbits(reading, orbits)
        assert reading.plot.axis == (0, 0)


def test_a_stated_format_and_axis_are_used(tmp_path):
    path = tracers.nimrod_binary(tmp_path, circles()).rename(tmp_path / "run.raw")
    reading = read_plot(path, PlotOptions(format="NIMROD", axis=(1.6, 0)))
    assert_orbits(reading, circles())
    assert (reading.plot.name, reading.plot.axis) == ("run", (1.6, 0))
    with pytest.raises(BadInput, match=r"none of .*nimrod, .*table"):
        read_plot(path, PlotOptions(format="vmec"))


def test_a_folder_is_split_into_its_plots(tmp_path):
    for name in ("t10", "t2"):
        tracers.m3dc1(tmp_path / name, circles())
        tracers.csv(tmp_path / "tables", circles()).rename(tmp_path / "tables" / f"{name}.csv")
    tracers.file_per_orbit(tmp_path / "loose", circles())
    jorek = tracers.jorek(tmp_path / "jorek", circles())
    shutil.copy(jorek, jorek.with_name("poinc_rho-theta.dat"))
    for name in (".hidden.csv", "__MACOSX/a.csv", "tables/labels.csv", "tables/plot.png"):
        written(tmp_path / name, "orbit,class\n")
    written(tmp_path / "tables" / "broken.npy", "no array")
    assert [str(path.relative_to(tmp_path)) for path in find_plots(tmp_path)] == [
        *("jorek/poinc_R-Z.dat", "loose/plot", "t2/plot", "t10/plot"),
        *("tables/broken.npy", "tables/t2.csv", "tables/t10.csv"),
    ]
    with pytest.raises(BadInput, match="holds 7 plots, not one"):
        read_plot(tmp_path)


def test_orbit_files_without_numbers_keep_their_names(tmp_path):
    for name, orbit in zip(("core", "edge"), circles([60, 60]), strict=True):
        np.save(tmp_path / f"{name}.npy", orbit)
    assert [orbit.name for orbit in read_plot(tmp_path).plot.orbits] == ["core", "edge"]


def test_fortran_unit_files_are_orbits_by_their_numbers(tmp_path):
    for unit, orbit in zip((9, 10, 11), circles(), strict=True):
        written(tmp_path / f"fort.{unit}", rows(orbit))
    reading = read_plot(tmp_path)
    assert_orbits(reading, circles())
    assert [orbit.name for orbit in reading.plot.orbits] == ["9", "10", "11"]


def test_an_error_names_the_file_inside_the_zip_and_no_folder_outside(tmp_path):
    folder = tracers.m3dc1(tmp_path / "in", circles())
    written(folder / "out1", "0 1.5 0.1 0 0\n360 ***** 0.1 0 0\n")
    archive = shutil.make_archive(tmp_path / "run", "zip", folder.parent)
    with pytest.raises(BadInput, match=r"^run.zip/plot/out1: line 2, column 1 .*'\*\*\*\*\*'"):
        read_plot(archive)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("name", ["hits.pkl", "hits.dat", "hits.npy", "hits.npz"])
def test_pickles_are_refused_unopened(tmp_path, name):
    objects = np.array([Trap(tmp_path / "ran")], object)
    save = {"npy": np.save, "npz": np.savez}.get(
        name[-3:], lambda p, o: p.write_bytes(pickle.dumps(o))
    )
    save(tmp_path / name, objects)
    with pytest.raises(BadInput, match=rf"^{name}: .*np\.savez\("):
        read_plot(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "name", ["npy", "simsopt", "spec", "fieldlines", "parquet", "zipped", "nimrod_binary"]
)
def test_a_file_cut_short_is_refused_by_name(tmp_path, name):
    path = getattr(tracers, name)(tmp_path, circles())
    whole = path.read_bytes()
    for size in (0, 5, len(whole) // 2 + 1, len(whole) - 3):
        path.write_bytes(whole[:size])
        with pytest.raises(BadInput, match=f"^{path.name}: ") as refusal:
            read_plot(path)
        assert str(tmp_path) not in str(refusal.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"^gone.csv: cannot be read \(no such file"):
        read_plot(tmp_path / "gone.csv")


@pytest.mark.parametrize(
    "options",
    [
        {"plane": -1},
        {"field_periods": 0},
        {"axis": (np.nan, 0)},
        {"coordinates": "boozer"},
        {"columns": ("R",)},
        {"array_order": ("points", "points")},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(BadInput):
        PlotOptions(**options)


def test_plain_files_load_no_heavy_library(examples):
    script = (
        "import sys, fluxmark.formats.orbits as orbits, fluxmark.formats.shots\n"
        "for path in sys.argv[1:]: orbits.read_plot(path)\n"
        "print({'h5py', 'pandas', 'pyarrow', 'scipy'} & {*sys.modules})"
    )
    command = [sys.executable, "-c", script, *examples.glob("ncsx_*")]
    assert subprocess.check_output(command, text=True).strip() == "set()"

import numpy as np
import pytest

from fluxmark.formats.orbits import PlotOptions, find_plots, read_plot
from fluxmark.formats.shots import ShotOptions, read_shot
from tests.formats.tracers import lost


def test_ncsx_from_simsopt_and_from_its_table(examples):
    reading = read_plot(examples / "ncsx_simsopt.npz")
    assert (reading.format, reading.planes, len(reading.plot.orbits)) == ("simsopt", 2, 30)
    assert lost(reading) == ["25", "26", "27", "28", "29"]
    np.testing.assert_allclose(reading.plot.orbits[0].points.mean(axis=0), (1.5987, 0), atol=1e-3)
    # The second plane is half a period on, so it stays apart.
    assert read_plot(examples / "ncsx_simsopt.npz", PlotOptions(field_periods=3)).planes == 2

    small = read_plot(examples / "ncsx_small.csv").plot.orbits
    assert [orbit.name for orbit in small] == ["0", "4", "9", "13", "17", "20"]
    for orbit in small:
        whole = reading.plot.orbits[int(orbit.name)].points
        np.testing.assert_allclose(orbit.points, whole[:1000], atol=1e-7)


@pytest.mark.parametrize(
    ("name", "lines", "points", "planes", "lost_lines", "geometry"),
    [
        ("tokamak", 35, 200, 1, range(32, 35), "toroidal"),
        ("stellarator", 26, 50, 24, range(22, 26), "toroidal"),
        ("slab", 23, 500, 1, [0], "slab"),
    ],
)
def test_spec(samples, name, lines, points, planes, lost_lines, geometry):
    reading = read_plot(samples / "orbits" / f"spec_{name}.h5")
    plot = reading.plot
    assert (len(plot.orbits), reading.planes, plot.geometry) == (lines, planes, geometry)
    assert lost(reading) == [str(line) for line in lost_lines]
    assert {len(orbit.points) for orbit in plot.orbits if not orbit.lost} == {points}


@pytest.mark.parametrize(
    ("name", "role", "rate", "covers"),
    [
        ("17737.parquet", "sxr", 50e3, (0.3035, 0.436)),
        ("12386.parquet", "sxr", 50e3, (0.23, 0.33)),
        ("39915.csv", "mirnov", 250e3, (0.310, 0.327)),
    ],
)
def test_mast_and_vest(samples, name, role, rate, covers):
    shot = read_shot(samples / "shots" / name).shot
    assert (shot.name, shot.main_signals[role], shot.main_signals["ip"]) == (name[:5], role, "ip")
    signal = shot.signal(role)
    assert signal.rate == rate
    assert signal.start < covers[0] < covers[1] < signal.end
    assert "ip" not in shot.units  # these are amperes, not J-TEXT's kA


@pytest.mark.parametrize(
    ("name", "signals", "role", "channels", "rate"),
    [
        ("vest_39915_imas.nc", {}, "mirnov", 70, 250e3),
        ("imas_hdf5", {}, "sxr", 2, 1e5),
        ("imas_hdf5/master.h5", {}, "mirnov", 2, 1e5),
        ("aug_23418.sav", {"mirnov": "data"}, "mirnov", 4, 2e6),
        ("aug_30951.mat", {}, "sxr", 201, 5e5),
        ("globus_38515.parquet", {"sxr": "signal75"}, "sxr", 1, 1e6),
        ("jddb/1057002.hdf5", {}, "sxr", 1, 5e4),
        ("jddb/1057003.hdf5", {}, "density", 17, 1e3),
    ],
)
def test_other_machines(samples, name, signals, role, channels, rate):
    shot = read_shot(samples / "machines" / name, ShotOptions(signals=signals)).shot
    assert len(shot.roles[role]) == channels
    assert shot.signal(role).rate == pytest.approx(rate, rel=1e-4)
    if role == "mirnov":
        assert all(channel.phi is not None for channel in shot.roles[role])


def test_every_layout_is_one_plot_of_whole_lines(samples):
    counts = {"fieldlines": 4, "simsopt_transit": 4, "m3dc1": 12, "pyoculus": 10, "simsopt_part": 2}
    for path in (samples / "orbits" / "layouts").iterdir():
        (found,) = find_plots(path)
        orbits = read_plot(found).plot.orbits
        assert len(orbits) == next((n for name, n in counts.items() if name in path.name), 6)
        assert not any(orbit.lost for orbit in orbits)

"""The same shot, saved by each program in each of its usual layouts."""

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr
import zarr
from scipy.io import savemat

from fluxmark.errors import BadInput
from fluxmark.formats.shots import ShotOptions, find_shots, read_shot, shot_from_named
from fluxmark.science.shots.shot import Channel

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

FAST, SLOW = 0.1 + np.arange(600) / 1e5, 0.1 + np.arange(7) / 1e3
PROBES = np.sin(np.outer([1, 2, 3], np.arange(600)))
IP, PHI = np.arange(7.0), np.array([0, 22.5, 90])
FLAT = {"t": FAST, "mirnov": PROBES, "phi": PHI, "t_ip": SLOW, "ip": IP}
DATASET = xr.Dataset(
    {"mirnov": (("probe", "time"), PROBES), "ip": ("slow", IP, {"units": "kA"})},
    {
        "time": ("time", FAST * 1e3, {"units": "ms"}),
        "slow": ("slow", SLOW, {"units": "s"}),
        "phi": ("probe", np.radians(PHI), {"units": "rad"}),
    },
)


def hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            file[name] = values


def matlab_73(path, arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in arrays.items():
            file[name] = np.atleast_2d(values).T
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


STRUCTS = {
    "mirnov": {"data": PROBES.T, "time": FAST, "phi": np.radians(PHI)},
    "ip": {"data": IP, "time": SLOW},
}
GROUPS = {f"{name}/{key}": at for name, inner in STRUCTS.items() for key, at in inner.items()}
WRITERS = {
    "flat.npz": lambda path: np.savez(path, **FLAT),
    "flat.mat": lambda path: savemat(path, FLAT, oned_as="column"),
    "one_struct.mat": lambda path: savemat(path, {"shot": FLAT}, do_compression=True),
    "structs.mat": lambda path: savemat(path, STRUCTS),
    "new.mat": lambda path: matlab_73(path, {f"shot/{name}": at for name, at in FLAT.items()}),
    "groups.h5": lambda path: hdf5(path, GROUPS),
    "like_jddb.hdf5": lambda path: hdf5(path, {f"data/{name}": at for name, at in FLAT.items()}),
    "in_us.h5": lambda path: hdf5(
        path, {"time_us": FAST * 1e6, "ipTime": SLOW * 1e3, "ip": IP, "mirnov": PROBES, "phi": PHI}
    ),
    "three.nc": lambda path: DATASET.to_netcdf(path, engine="scipy"),
    "four.nc": lambda path: DATASET.to_netcdf(path, engine="h5netcdf"),
    "two.zarr": lambda path: DATASET.to_zarr(path, zarr_format=2),
    "three.zarr": lambda path: DATASET.to_zarr(path, zarr_format=3),
}


def assert_is_the_shot(shot, positions=True):
    channels = shot.channels("mirnov")
    np.testing.assert_allclose([signal.values for _, signal in channels], PROBES)
    np.testing.assert_allclose(channels[2][1].times, FAST)
    np.testing.assert_allclose(shot.signal("ip").times, SLOW)
    np.testing.assert_array_equal(shot.signal("ip").values, IP)
    if positions:
        np.testing.assert_allclose([channel.phi for channel, _ in channels], PHI)


@pytest.mark.parametrize("name", WRITERS)
def test_every_container_gives_the_same_shot(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert find_shots(tmp_path) == [tmp_path / name]
    reading = read_shot(tmp_path / name)
    assert_is_the_shot(reading.shot)
    assert (len(reading.time_axes), list(reading.arrays)) == (2, ["mirnov"])


def test_python_takes_xarray_and_signals_with_their_own_times():
    assert_is_the_shot(shot_from_named("7", DATASET).shot)
    assert_is_the_shot(shot_from_named("7", xr.DataTree.from_dict({"a/b": DATASET})).shot)
    mixed = {"mirnov": DATASET["mirnov"], "ip": pd.Series(IP, SLOW)}
    assert_is_the_shot(shot_from_named("7", mixed).shot)
    pairs = {"mirnov": (FAST, PROBES), "ip": (list(SLOW), list(IP))}
    assert_is_the_shot(shot_from_named("7", pairs).shot, positions=False)


def test_packed_values_and_fill_values_are_decoded(tmp_path):
    gappy = xr.Dataset({"sxr": ("time", np.where(IP == 3, np.nan, IP / 4))}, {"time": SLOW})
    packing = {"dtype": "i2", "scale_factor": 0.25, "_FillValue": -99}
    gappy.to_netcdf(tmp_path / "7.nc", encoding={"sxr": packing}, engine="h5netcdf")
    gappy.to_zarr(tmp_path / "7.zarr", encoding={"sxr": packing}, zarr_format=2)
    for name in ("7.nc", "7.zarr"):
        values = read_shot(tmp_path / name).shot.signal("sxr").values
        np.testing.assert_array_equal(values, gappy["sxr"])


def test_two_times_that_fit_are_not_guessed_between():
    arrays = {"time_a": FAST, "time_b": FAST + 1, "sxr": PROBES[0], "T_e": PROBES[1]}
    with pytest.raises(BadInput, match="could be 'time_a', 'time_b'"):
        shot_from_named("7", arrays)
    shot = shot_from_named("7", arrays, ShotOptions(time_column="time_b")).shot
    assert (shot.signal("sxr").start, list(shot.signals)) == (1.1, ["sxr", "T_e"])


def test_a_signal_without_times_is_refused_unless_it_has_a_rate():
    with pytest.raises(BadInput, match="no array of times fits 'sxr'"):
        shot_from_named("7", {"sxr": PROBES[0], "time": SLOW})
    signal = shot_from_named("7", {"sxr": PROBES[0], "fs": 1e5, "t0": 0.1}).shot.signal("sxr")
    np.testing.assert_allclose(signal.times, FAST)


def test_a_channel_goes_by_its_label_and_a_plain_phi_needs_one_owner():
    arrays = {"t": FAST, "data": PROBES, "channels": ["a", "b", "c"], "phi": PHI}
    options = ShotOptions(signals={"mirnov": "b"})
    assert shot_from_named("7", arrays, options).shot.roles["mirnov"] == [Channel("data[b]", 22.5)]
    shot = shot_from_named("7", FLAT | {"sxr": PROBES, "sxr_r": PHI}).shot
    assert {channel.phi for channel in shot.roles["mirnov"]} == {None}
    assert {channel.r for channel in shot.roles["sxr"]} == set(PHI)


def test_a_window_reads_only_its_part_of_a_record_past_the_limit(tmp_path):
    count, rate = 500_000_000, 5e5
    with h5py.File(tmp_path / "7.hdf5", "w") as file:
        signal = file.create_dataset("data/sxr", (count,), "f4", chunks=(10**5,), fillvalue=1)
        signal.attrs.update(SampleRate=rate, StartTime=-1.0)
    with pytest.raises(BadInput, match="Choose a time window"):
        read_shot(tmp_path / "7.hdf5")
    shot = read_shot(tmp_path / "7.hdf5", ShotOptions(window="600,600.5")).shot
    assert (shot.span, len(shot.signal("sxr").values)) == ((600, 600.5), 250_000)


def test_a_window_cuts_every_signal():
    shot = shot_from_named("7", DATASET, ShotOptions(window=(0.101995, 0.103995))).shot
    np.testing.assert_allclose(shot.signal("mirnov").values, PROBES[0, 200:400])
    np.testing.assert_allclose(shot.signal("ip").times, SLOW[2:4])
    with pytest.raises(BadInput, match="no signal with any samples from 5 to 6 s"):
        shot_from_named("7", DATASET, ShotOptions(window=(5, 6)))


def test_zarr_never_unpickles(tmp_path):
    from numcodecs import Pickle

    group = zarr.open_group(tmp_path / "7.zarr", mode="w", zarr_format=2)
    group.create_array("time", data=SLOW)
    group.create_array("sxr", shape=(7,), dtype="f8", compressors=Pickle())
    with pytest.raises(BadInput, match="pickle"):
        read_shot(tmp_path / "7.zarr")

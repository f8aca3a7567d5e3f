"""IMAS's two layouts, written after its conventions. Real files are in test_real_files."""

import h5py
import numpy as np
import pytest

from fluxmark.formats.shots import ShotOptions, find_shots, read_shot
from fluxmark.science.shots.shot import Channel

TIME = np.arange(50) / 1e5
WAVES = np.sin(np.outer([1, 2, 3], np.arange(50)))


def write(folder, is_netcdf):
    """The second probe is short, and the third is marked as invalid."""
    bands = np.stack([WAVES[:2], 0 * WAVES[:2]], axis=1)
    probes = {
        "ids_properties.homogeneous_time": 0,
        "b_field_pol_probe[].name": [b"north", b"east", b"south"],
        "b_field_pol_probe[].position.phi": [0, np.pi / 2, 9.97e36 if is_netcdf else -9e40],
        "b_field_pol_probe[].field.data": WAVES,
        "b_field_pol_probe[].field.data:shape": [[50], [40], [50]],
        "b_field_pol_probe[].field.time": [TIME, 2 * TIME, TIME],
        "b_field_pol_probe[].field.time:shape": [[50], [40], [50]],
        "b_field_pol_probe[].field.validity": [0, 0, -2],
    }
    camera = {
        "ids_properties.homogeneous_time": 1,
        "time": TIME,
        "channel[].brightness.data": bands if is_netcdf else bands.transpose(0, 2, 1),
    }
    folder.mkdir(parents=True)
    for ids, nodes in (("magnetics", probes), ("soft_x_rays", camera)):
        with h5py.File(folder / ("7.nc" if is_netcdf else f"{ids}.h5"), "a") as file:
            for node, values in nodes.items():
                in_backend = f"{ids}/{node.replace('.', '&').replace(':shape', '_SHAPE')}"
                file[f"{ids}/0/{node.replace('[]', '')}" if is_netcdf else in_backend] = values
    if not is_netcdf:
        with h5py.File(folder / "master.h5", "w") as file:
            file.attrs["HDF5_BACKEND_VERSION"] = "1.0"


@pytest.mark.parametrize(("is_netcdf", "name"), [(True, "7"), (False, "134173_2")])
def test_both_layouts_give_the_same_channels(tmp_path, is_netcdf, name):
    write(tmp_path / "134173" / "2", is_netcdf)
    (path,) = find_shots(tmp_path)
    reading = read_shot(path)
    shot = reading.shot
    assert (shot.name, reading.format, shot.units["mirnov"]) == (name, "IMAS", "T")
    assert [(c.phi, s.rate, len(s.values)) for c, s in shot.channels("mirnov")] == [
        (0, 1e5, 50),
        (90, 5e4, 40),
    ]
    assert "marks it as invalid" in reading.faults[0]
    np.testing.assert_array_equal(shot.signals["soft_x_rays.brightness[1]"].values, WAVES[1])
    east = read_shot(path, ShotOptions(signals={"mirnov": "east"})).shot.roles["mirnov"]
    assert east == [Channel("b_field_pol_probe.field[1]", 90)]

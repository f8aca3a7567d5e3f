"""FAIR-MAST's level 2 layout, from a store and from a web server of our own."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import xarray as xr

from fluxmark.errors import NotFound
from fluxmark.formats.shots import read_shot
from fluxmark.formats.shots.named.fair_mast import fetch_shot
from tests.support.data import items, run_job
from tests.support.fixtures import client_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

OMV, SADDLE = "b_field_pol_probe_omv", "b_field_tor_probe_saddle"
FAST, SLOW = 0.1 + np.arange(2000) / 5e5, 0.1 + np.arange(20) / 5e3
WAVES = np.sin(np.outer([0.1, 0.2], np.arange(2000)))


def level_2():
    built = f"{OMV}_geometry_channel"
    magnetics = xr.Dataset(
        {
            "ip": ("time", np.full(20, 7e5), {"units": "A"}),
            f"{OMV}_voltage": ((f"{OMV}_channel", "time_mirnov"), WAVES),
            f"{OMV}_phi": (built, [150.0, 150, 240, 330]),
            f"{OMV}_z": (built, [0.5, 0, 0, 0]),
            f"{SADDLE}_field": ((f"{SADDLE}_field_channel", "time_saddle"), WAVES[:, :200]),
            f"{SADDLE}_m_phi": (
                (f"{SADDLE}_m_geometry_channel", "corner"),
                [[350.0, 20], [30, 60]],
            ),
        },
        {
            "time": SLOW,
            "time_mirnov": FAST,
            "time_saddle": FAST[::10],
            f"{OMV}_channel": ["OMV/110", "OMV/310"],
            built: ["omv_109", "omv_110", "omv_210", "omv_310"],
        },
    )
    cameras = {
        "horizontal_cam_upper": (("upper", "time"), np.nan * WAVES),
        "horizontal_cam_lower": (("lower", "time"), 2 + WAVES),
    }
    soft_x_rays = xr.Dataset(cameras, {"time": FAST})
    return xr.DataTree.from_dict({"magnetics": magnetics, "soft_x_rays": soft_x_rays})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mast")
    level_2().to_zarr(folder / "30420.zarr")
    level_2().to_zarr(folder / "30421.zarr", zarr_format=2, consolidated=False)
    level_2().to_netcdf(folder / "30422.nc", engine="h5netcdf")
    return folder


@pytest.fixture
def address(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def assert_is_the_shot(shot):
    assert [(each.phi, each.z) for each in shot.roles["mirnov"]] == [(150, 0), (330, 0)]
    assert sorted(each.phi for each in shot.roles["saddle"]) == [5, 45]
    assert "horizontal_cam_lower" in shot.main_signals["sxr"]
    assert (shot.signal("mirnov").rate, shot.signal("ip").rate) == (5e5, 5e3)
    assert shot.units["ip"] == "A"
    np.testing.assert_array_equal(shot.signal("mirnov").values, WAVES[0])


@pytest.mark.parametrize("name", ["30420.zarr", "30421.zarr", "30422.nc"])
def test_a_file_needs_no_mapping(folder, name):
    reading = read_shot(folder / name)
    assert (reading.shot.name, reading.format) == (name[:5], "FAIR-MAST")
    assert_is_the_shot(reading.shot)


@pytest.mark.parametrize("number", [30420, 30421])
def test_a_shot_comes_by_its_number(address, number):
    assert_is_the_shot(fetch_shot(address, number).shot)
    with pytest.raises(NotFound, match="no shot 7"):
        fetch_shot(address, 7)


def test_the_owners_address_makes_it_a_source(open_workspace, address):
    api = client_of(open_workspace(fair_mast_url=address))
    assert items(api, "/shots/sources") == [{"name": "fair-mast", "words": "FAIR-MAST"}]
    outcomes = run_job(api, "/shots/fetch", params={"first": 30421, "last": 30422})["items"]
    assert [each["status"] for each in outcomes] == ["imported", "failed"]

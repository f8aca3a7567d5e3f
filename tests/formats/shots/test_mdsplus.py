import sys

import mdsthin
import numpy as np
import pytest

from fluxmark.errors import BadInput, FluxmarkError, NotFound, Unavailable
from fluxmark.formats.shots import ShotOptions
from fluxmark.formats.shots.mdsplus import fetch_shot
from fluxmark.formats.shots.profiles import Profile
from tests.formats.mdsplus_server import TIME, VALUES, Server

ADDRESS = "127.0.0.1:8000"


@pytest.fixture(autouse=True)
def server(monkeypatch):
    server = Server()
    monkeypatch.setattr(mdsthin, "Connection", server.connect)
    yield server
    assert server.open_connections == 0


def test_a_shot_is_fetched_by_its_profile():
    reading = fetch_shot(ADDRESS, 1057000, ShotOptions(signals={"rotation": "edge::top.v_phi"}))
    shot = reading.shot
    assert shot.main_signals == {"sxr": "\\sxr_cc_048", "rotation": "edge::top.v_phi", "ip": "\\ip"}
    assert (shot.name, shot.units) == ("1057000", {"ip": "kA"})
    assert (shot.signal("sxr").rate, shot.signal("sxr").uneven_times) == (5e5, None)
    assert len(shot.signal("ip").values) == 500
    assert any("500 samples but 501 times" in note for note in reading.notes)


def test_a_missing_shot_never_gets_the_previous_ones_data(server):
    fetch_shot(ADDRESS, 1057000)
    server.requests.clear()
    with pytest.raises(NotFound, match="no shot 1057001"):
        fetch_shot(ADDRESS, 1057001)
    assert server.requests == [ADDRESS]


def test_a_wrong_tree_or_tag_is_named():
    with pytest.raises(BadInput, match="no tree east"):
        fetch_shot(ADDRESS, 1057000, ShotOptions(profile=Profile(name="EAST", tree="east")))
    with pytest.raises(BadInput, match=r"^Shot 1057000: the tree has no tag 'vphi'"):
        fetch_shot(ADDRESS, 1057000, ShotOptions(signals={"rotation": "vphi"}))


def test_a_network_failure_is_not_a_missing_signal(server, monkeypatch):
    server.nodes["\\ip"] = TimeoutError("timed out")
    with pytest.raises(Unavailable, match="timed out"):
        fetch_shot(ADDRESS, 1057000)

    def refuse(address, timeout):
        raise ConnectionRefusedError

    monkeypatch.setattr(mdsthin, "Connection", refuse)
    with pytest.raises(Unavailable):
        fetch_shot(ADDRESS, 1057000)


@pytest.mark.parametrize(
    ("address", "number", "tag"),
    [
        ("ssh://127.0.0.1", 1057000, "ip"),
        ("sshp://127.0.0.1", 1057000, "ip"),
        ("", 1057000, "ip"),
        (ADDRESS, 0, "ip"),
        (ADDRESS, 1057000, "\\ip * 2"),
        (ADDRESS, 1057000, "abs(\\ip)"),
        (ADDRESS, 1057000, "\\ip\n"),
    ],
)
def test_only_plain_requests_leave_the_machine(server, address, number, tag):
    with pytest.raises(BadInput):
        fetch_shot(address, number, ShotOptions(signals={"ip": tag}))
    assert server.requests == []


def test_a_profiles_other_names_are_never_sent(server):
    fetch_shot(ADDRESS, 1057000)
    assert "\\exsad1" in server.requests
    assert not [request for request in server.requests if " " in request]


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mdsthin", None)
    with pytest.raises(FluxmarkError, match=r"\[mdsplus\]"):
        fetch_shot(ADDRESS, 1057000)


def test_a_time_base_is_in_the_unit_that_the_server_states_or_that_fits_the_shot(server):
    in_ms = 1000 * TIME.astype(float)
    server.nodes["\\sxr_cc_048"], server.time_units["\\sxr_cc_048"] = (VALUES, in_ms), "ms"
    server.nodes["\\ip"] = VALUES[:25], np.arange(25.0)
    shot = fetch_shot(ADDRESS, 1057000).shot
    assert [shot.signal(role).rate for role in ("sxr", "ip")] == pytest.approx([5e5, 1e3])


def test_a_bad_optional_signal_does_not_cost_the_shot(server):
    server.nodes["\\ip"] = np.ones((3, 3)), np.arange(3)
    reading = fetch_shot(ADDRESS, 1057000)
    assert list(reading.shot.roles) == ["sxr"]
    assert "not one number per time" in reading.faults[0]

"""A role holds a list of channels, with their positions."""

import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.formats.shots import ShotOptions, read_shot, shot_from_arrays
from fluxmark.formats.shots.jddb import write_shot
from fluxmark.formats.shots.profiles import Profile
from fluxmark.science.shots.shot import Channel
from tests.formats.shots.test_jddb import RAMP, jddb

TIME = np.arange(100) / 1e5
PROBES = {name: np.sin(RAMP + i) for i, name in enumerate(["p10", "p2", "p1", "ip"])}
OURS = {
    "name": "Ours",
    "tags": {"ip": ["ip"]},
    "arrays": {
        "mirnov": [
            {"signal": "P1", "phi": 0, "theta": 0},
            {"signal": "absent", "phi": 11},
            {"signal": "p2", "phi": 22, "theta": 5},
        ]
    },
}


def read(**options):
    return shot_from_arrays("7", TIME, PROBES, ShotOptions(**options))


def names(reading, role):
    return [channel.signal for channel in reading.shot.roles.get(role, ())]


def test_a_profile_places_channels_and_jddb_keeps_them(tmp_path):
    shot = read(profile=OURS).shot
    assert shot.roles["mirnov"] == [Channel("p1", 0, 0), Channel("p2", 22, 5)]
    write_shot(shot, tmp_path / "7.hdf5")
    assert read_shot(tmp_path / "7.hdf5").shot.roles == shot.roles


def test_a_tag_leads_the_profiles_array():
    reading = read(profile=OURS | {"tags": {"mirnov": ["absent", "p2"]}})
    assert reading.shot.roles["mirnov"] == [Channel("p2", 22, 5), Channel("p1", 0, 0)]


def test_a_choice_stands_alone_but_keeps_the_profiles_position():
    assert read(profile=OURS, signals=["mirnov=p2"]).shot.roles["mirnov"] == [Channel("p2", 22, 5)]


def test_many_channels_are_chosen_one_by_one_or_with_a_star():
    assert names(read(signals=["mirnov=p2", "Mirnov = p10"]), "mirnov") == ["p2", "p10"]
    assert names(read(signals={"mirnov": "P*"}), "mirnov") == ["p1", "p2", "p10"]
    with pytest.raises(BadInput, match=r"no signal is named 'q\*'"):
        read(signals={"mirnov": "q*"})


def test_a_choice_for_one_kind_of_file_leaves_the_others_alone():
    options = ShotOptions(signals=["sxr=p1", f"{read().kind}:sxr=p2"])
    assert names(shot_from_arrays("7", TIME, PROBES, options), "sxr") == ["p2"]
    assert names(shot_from_arrays("8", TIME, {"p1": RAMP, "p2": RAMP}, options), "sxr") == ["p1"]


@pytest.mark.parametrize("turned", [False, True])
def test_a_2d_array_gives_all_its_channels_with_the_brightest_first(tmp_path, turned):
    camera = np.outer([0, 1, 3, 2], RAMP)
    path = jddb(tmp_path / "7.hdf5", {"camera": camera.T if turned else camera})
    reading = read_shot(path, ShotOptions(signals={"sxr": "camera"}))
    assert names(reading, "sxr") == ["camera[2]", "camera[0]", "camera[1]", "camera[3]"]
    np.testing.assert_array_equal(reading.shot.signal("sxr").values, 3 * RAMP)


def test_a_bad_optional_signal_is_left_out_and_named_unless_it_was_asked_for(tmp_path):
    path = jddb(tmp_path / "7.hdf5", {"sxr": RAMP, "density": (RAMP, {"SampleRate": -1})})
    reading = read_shot(path)
    assert list(reading.shot.roles) == ["sxr"]
    assert "'density' was left out" in reading.faults[0]
    with pytest.raises(BadInput, match="must be positive"):
        read_shot(path, ShotOptions(signals={"density": "density"}))


def test_a_profile_of_the_first_release_loads():
    saved = {"name": "x", "tags": {"ip": ["a"]}, "units": {}, "tree": None, "saddle_loops": []}
    assert Profile.from_dict(saved) == Profile(name="x", tags={"ip": "a"})


def test_a_slip_in_a_profile_is_named():
    with pytest.raises(BadInput, match=r"arrays.mirnov.0.phi: .*number.*'north'"):
        Profile.from_dict({"name": "x", "arrays": {"mirnov": [{"signal": "a", "phi": "north"}]}})
    with pytest.raises(BadInput, match=r"arrays.mirnov.0.angle: "):
        Profile.from_dict({"name": "x", "arrays": {"mirnov": [{"signal": "a", "angle": 3}]}})


def test_a_profile_hands_its_hints_to_the_shot():
    hints = read(profile=OURS | {"pickup_lines": [5e3], "mode_band": [1e3, 9e3]}).shot.hints
    assert (hints.pickup_lines, hints.mode_band, hints.plasma_window) == ((5e3,), (1e3, 9e3), None)


def test_a_saturated_chord_is_not_the_main_one():
    camera = np.stack([RAMP, np.minimum(9 * RAMP, 300), 2 * RAMP])
    assert names(shot_from_arrays("7", TIME, {"sxr": camera}), "sxr")[0] == "sxr[2]"

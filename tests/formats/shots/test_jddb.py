import io
import json

import h5py
import numpy as np
import pytest

from fluxmark.errors import BadInput, TooLarge
from fluxmark.formats.shots import ShotOptions, find_shots, read_shot
from fluxmark.formats.shots.jddb import write_label_signals, write_shot
from fluxmark.formats.shots.profiles import Profile, default_profile
from fluxmark.science.shots.shot import Shot, Signal, single_channels

RAMP = np.arange(100, dtype=np.float32)


def jddb(path, signals, **meta):
    """Each signal is its values, or (values, attributes)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        for tag, signal in signals.items():
            values, attributes = signal if isinstance(signal, tuple) else (signal, {})
            file[f"data/{tag}"] = values
            file[f"data/{tag}"].attrs.update({"SampleRate": 1000, "StartTime": 0.0, **attributes})
        for name, value in meta.items():
            file[f"meta/{name}"] = value
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "1057000.hdf5"


def test_tags_get_their_roles_in_any_spelling(path):
    signals = {
        "plasma current": RAMP,
        "\\SXR_CC_049": np.empty(0),
        "sxr_cc_048": (RAMP[:, None], {"StartTime": -0.05, "SampleRate": 250000.0}),
        "\\ma_polb_p06": RAMP,
    }
    shot = read_shot(jddb(path, signals, StartTime=0.02, DownTime=0.08, IsDisrupt=True)).shot
    assert shot.main_signals == {
        "sxr": "sxr_cc_048",
        "mirnov": "\\ma_polb_p06",
        "ip": "plasma current",
    }
    sxr = shot.signal("sxr")
    assert (sxr.start, sxr.rate, sxr.values.dtype) == (-0.05, 250e3, np.float32)
    assert (shot.name, shot.flat_top_start, shot.disruption_time) == ("1057000", 0.02, 0.08)
    assert shot.units == {"ip": "kA", "mirnov": "V"}


def test_down_time_alone_is_no_disruption(path):
    shot = read_shot(jddb(path, {"ip": RAMP}, DownTime=0.08, IsDisrupt=0)).shot
    assert shot.disruption_time is None


def test_an_explicit_time_axis_wins(path):
    times = np.array([0.1, 0.11, 0.135, 0.2])
    reading = read_shot(jddb(path, {"rotation": (RAMP[:5], {"Dim": times})}))
    np.testing.assert_array_equal(reading.shot.signal("rotation").times, times)
    assert "5 samples but 4 times" in reading.notes[0]


def test_saddle_loops_are_aligned_by_time(path):
    loops = {"\\exsad1": RAMP, "\\exsad7": (-RAMP - 50, {"StartTime": 0.05})}
    values = read_shot(jddb(path, loops)).shot.signal("locked_mode").values
    assert np.isnan(values[:50]).all()
    np.testing.assert_allclose(values[51:], RAMP[51:], rtol=1e-6)


def test_of_many_channels_only_a_few_are_loaded(path):
    signals = {f"channel {i}": RAMP for i in range(40)} | {
        "a camera": np.ones((9, 9, 9)),
        "sxr": RAMP,
    }
    reading = read_shot(jddb(path, signals), ShotOptions(signals={"rotation": "Channel 39"}))
    assert len(reading.available) == 42
    assert len(reading.shot.signals) == 2 + 11
    assert reading.shot.main_signals == {"sxr": "sxr", "rotation": "channel 39"}
    assert any("'a camera' was left out" in note for note in reading.notes)


def test_a_users_profile_survives_json_and_maps_signals(path):
    profile = Profile(name="MAST", tags={"sxr": ("core",), "ip": "amc"}, units={"ip": "A"})
    for original in (profile, default_profile()):
        assert Profile.from_dict(json.loads(json.dumps(original.to_dict()))) == original
    jddb(path, {"core": RAMP, "sxr": RAMP, "AMC": RAMP, "mirnov": RAMP})
    shot = read_shot(path, ShotOptions(signals={"mirnov": ""}, profile=profile)).shot
    assert (shot.main_signals, shot.units) == ({"sxr": "core", "ip": "AMC"}, {"ip": "A"})


@pytest.mark.parametrize(
    "data",
    [
        {},
        [],
        {"name": "x", "tags": []},
        {"name": "x", "tags": {"bolo": ["b"]}},
        {"name": "x", "tags": {"ip": [3]}},
    ],
)
def test_a_bad_profile_is_refused(data):
    with pytest.raises(BadInput):
        Profile.from_dict(data)


@pytest.mark.parametrize(
    ("signals", "cause"),
    [
        ({"ip": np.full(9, np.nan)}, "no signal with any samples"),
        ({"ip": (RAMP, {"SampleRate": 0})}, "must be positive"),
        ({"ip": (RAMP, {"StartTime": "soon"})}, "no StartTime"),
        ({"ip": np.ones((9, 9))}, r"shape \(9, 9\)"),
        ({"ip": (RAMP[:3], {"Dim": [3.0, 2.0, 1.0]})}, "run backwards"),
    ],
)
def test_a_bad_shot_is_refused_with_its_cause(path, signals, cause):
    with pytest.raises(BadInput, match=f"^1057000.hdf5: .*{cause}"):
        read_shot(jddb(path, signals))


def test_a_wild_start_time_cannot_make_an_endless_timeline(path):
    far = (RAMP, {"StartTime": 1e9})
    assert read_shot(jddb(path, {"ip": RAMP, "other": far})).shot.span == (0, 0.1)
    with pytest.raises(TooLarge, match="seconds in a shot"):
        read_shot(jddb(path, {"sxr": RAMP, "mirnov": far}))


def test_nested_folders_give_their_shots_in_order(tmp_path):
    names = ["999000/999001.hdf5", "1057000/1057002.hdf5", "1057000/1057010.HDF5"]
    for name in (*names, "1057000/._1057002.hdf5", "shot-labels.csv"):
        jddb(tmp_path / name, {})
    assert find_shots(tmp_path) == [tmp_path / name for name in names]


@pytest.mark.parametrize("simulated", [True, False])
def test_a_written_shot_reads_back(path, simulated):
    times = np.cumsum(np.random.default_rng(0).uniform(0.005, 0.02, 9000))
    signals = {"coil": Signal(RAMP, -0.05, 5e5), "edge": Signal(times**2, times[0], 80, times)}
    roles = {"mirnov": "coil", "rotation": "edge"}
    write_shot(
        Shot("1057000", signals, single_channels(roles), 0.1, 0.4, simulated, {"rotation": "km/s"}),
        path,
    )
    shot = read_shot(path).shot
    assert (shot.main_signals, shot.units, shot.simulated) == (
        roles,
        {"rotation": "km/s"},
        simulated,
    )
    assert (shot.flat_top_start, shot.disruption_time) == (0.1, 0.4)
    for name, signal in signals.items():
        np.testing.assert_array_equal(shot.signals[name].values, signal.values)
        np.testing.assert_array_equal(shot.signals[name].times, signal.times)


def test_label_signals_are_jddb_at_one_kilohertz():
    signals = {"ST": np.array([0, 1, np.nan]), "H/L": np.zeros(3)}
    content = write_label_signals(0.1, signals, {"Author": "Zoë", "Model": None})
    with h5py.File(io.BytesIO(content)) as file:
        assert sorted(file["data"]) == ["H_L", "ST"]
        np.testing.assert_array_equal(file["data/ST"], signals["ST"])
        assert dict(file["data/ST"].attrs) == {"SampleRate": 1000, "StartTime": 0.1}
        assert {name: item.asstr()[()] for name, item in file["meta"].items()} == {"Author": "Zoë"}

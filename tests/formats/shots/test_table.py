import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.errors import BadInput
from fluxmark.formats.shots import ShotOptions, read_shot, shot_from_arrays, shot_from_frame
from tests.formats.tracers import written

TIME = 0.3 + np.arange(400) / 50e3
SXR = np.sin(np.arange(400.0))
ROTATION = np.where(np.arange(400) % 100 == 50, 4.5, np.nan)
FRAME = pd.DataFrame({"time": TIME, "sxr": SXR, "rotation": ROTATION})
IN_MS = FRAME.assign(time=TIME * 1000)


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def assert_is_the_shot(shot):
    sxr, rotation = shot.signal("sxr"), shot.signal("rotation")
    np.testing.assert_allclose(sxr.values, SXR, atol=1e-7)
    assert (sxr.start, sxr.rate, sxr.uneven_times) == (pytest.approx(0.3), 50e3, None)
    np.testing.assert_allclose(rotation.times, TIME[50::100])
    assert rotation.values.tolist() == [4.5] * 4


SPELLINGS = {
    "plain": csv(FRAME),
    "unstated ms": csv(IN_MS),
    "ms in the name": csv(IN_MS, header=["Time_ms", "SXR", "Rotation (km/s)"]),
    "ms in a row": csv(IN_MS).replace("\n", "\nms,a.u.,km/s\n", 1),
    "microseconds": csv(FRAME.assign(time=TIME * 1e6), header=["t [µs]", "sxr", "rotation"]),
    "decimal comma": csv(FRAME, sep=";", decimal=","),
    "title": "Shot,39915\nTime,12:05\n\n" + csv(FRAME),
    "newest first": csv(FRAME[::-1]),
    "tags": csv(FRAME, header=["time", "\\SXR_CC_049", "rotation"]),
    "other columns": FRAME.assign(shot=7, remark="sxr, mirnov ok", T=1.5).to_csv(),
    "names with spaces": csv(FRAME.assign(**{"ip of the sxr shot": 1}), sep="\t"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_tables_as_people_save_them(tmp_path, spelling):
    assert_is_the_shot(read_shot(written(tmp_path / "7.csv", SPELLINGS[spelling])).shot)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_index("time"),
        FRAME.set_index("time").rename_axis(None),
        FRAME.assign(time=pd.to_timedelta(np.round(TIME * 1e6), "us")).set_index("time"),
        FRAME.astype({"sxr": "float32", "rotation": "Float64"}),
    ],
)
def test_parquet_and_frames_with_time_as_column_or_index(tmp_path, frame):
    frame.to_parquet(tmp_path / "7.parquet")
    for shot in (read_shot(tmp_path / "7.parquet").shot, shot_from_frame("7", frame).shot):
        assert_is_the_shot(shot)
        assert shot.signal("sxr").values.dtype == frame["sxr"].dtype


def test_a_counting_index_is_time_only_if_it_is_named_so(tmp_path):
    frame = pd.DataFrame({"sxr": SXR}, pd.RangeIndex(100, 500, name="time_ms"))
    frame.to_parquet(tmp_path / "7.parquet")
    assert read_shot(tmp_path / "7.parquet").shot.span == (0.1, 0.5)
    frame.rename_axis(None).iloc[[0, 1, 5]].to_parquet(tmp_path / "7.parquet")
    with pytest.raises(BadInput, match="no time column"):
        read_shot(tmp_path / "7.parquet")


def test_arrays_and_lists_with_none():
    rotation = [None if np.isnan(value) else value for value in ROTATION]
    assert_is_the_shot(shot_from_arrays("7", TIME, {"sxr": SXR, "rotation": rotation}).shot)
    with pytest.raises(BadInput, match="one length"):
        shot_from_arrays("7", TIME, {"sxr": SXR[1:]})


def test_options_correct_the_guesses(tmp_path):
    path = written(tmp_path / "7.csv", csv(IN_MS, header=["clock", "diode", "rotation"]))
    options = ShotOptions(signals={"sxr": "diode"}, time_unit="ms", time_column="clock")
    assert_is_the_shot(read_shot(path, options).shot)
    with pytest.raises(BadInput, match=r"no signal is named 'bolo'. It has 'diode', 'rotation'"):
        read_shot(path, ShotOptions(signals={"sxr": "bolo"}, time_column=0))


def test_a_float32_time_base_at_500_khz_is_even():
    time = (-0.05 + np.arange(300_000) / 5e5).astype(np.float32)
    signal = shot_from_arrays("7", time, {"mirnov": time}).shot.signal("mirnov")
    assert (signal.rate, signal.uneven_times) == (5e5, None)


@given(st.sets(st.integers(0, 399), min_size=2), st.booleans())
def test_every_sample_keeps_its_time_whatever_is_missing(chosen, invert):
    present = np.isin(np.arange(400), list(chosen)) ^ invert
    shot = shot_from_arrays("7", TIME, {"sxr": np.where(present, SXR, np.nan)}).shot
    signal = shot.signal("sxr")
    kept = np.isfinite(signal.values)
    np.testing.assert_array_equal(signal.values[kept], SXR[present])
    np.testing.assert_allclose(signal.times[kept], TIME[present], atol=1e-7, rtol=0)


def test_rows_that_are_missing_become_a_gap():
    signal = shot_from_frame("7", FRAME.drop(range(100, 130))).shot.signal("sxr")
    assert np.flatnonzero(np.isnan(signal.values)).tolist() == list(range(100, 130))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (csv(FRAME[["sxr"]]), "no time column"),
        (csv(FRAME[:0]), "no samples"),
        (csv(FRAME) + ",0.5,\n", "line 402 has no time"),
        (csv(FRAME) + "0.4,high,\n", "line 402, column 'sxr': 'high' is not a number"),
        (csv(pd.concat([FRAME, FRAME[7:8].assign(sxr=-9.0)])), "0.30014 s occurs twice"),
        (csv(FRAME.assign(shot=[1, 2] * 200)), "the shots '1', '2'"),
        (csv(FRAME.assign(time=50 + np.arange(400) / 1000)), "could be s or ms"),
        (csv(FRAME, header=["time (min)", "sxr", "rotation"]), "'min', which is not s, ms or us"),
        (csv(FRAME, header=["time", "sxr", "sxr"]), "'sxr' occurs twice"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(BadInput, match=f"^7.csv: .*{cause}"):
        read_shot(written(tmp_path / "7.csv", text))


@pytest.mark.parametrize(
    ("last", "step", "rate"),
    [
        (0.8, 1e-3, 1e3),
        (8, 1e-3, 1e3),
        (25, 1e-4, 1e4),
        (6000, 1, 1e3),
        (400, 1e-4, 1e4),
        (600, 0.02, 5e4),
        (600, 1, 1e3),
        (500_000, 20, 5e4),
        (25, 0.004, None),
        (25_000, 4, None),
    ],
)
def test_an_unstated_time_unit_is_taken_only_where_it_is_plain(last, step, rate):
    time = last - step * np.arange(400)[::-1]
    if rate:
        assert shot_from_arrays("7", time, {"sxr": SXR}).shot.signal("sxr").rate == rate
    else:
        with pytest.raises(BadInput, match="Give the time unit"):
            shot_from_arrays("7", time, {"sxr": SXR})
    given = shot_from_arrays("7", time, {"sxr": SXR}, ShotOptions(time_unit="us"))
    assert given.shot.signal("sxr").start == pytest.approx(time[0] / 1e6)

"""With the batches made tiny, a usual shot goes the way of a long pulse."""

import sys
import tempfile

import h5py
import numpy as np
import pandas as pd
import psutil
import pytest

from fluxmark.errors import Unavailable
from fluxmark.formats.shots import read_shot
from fluxmark.formats.shots.jddb import write_shot
from fluxmark.notebook.shots import classify_shot
from fluxmark.science import large_arrays
from fluxmark.science.shots.signals.cleaning import bridged
from fluxmark.science.shots.signals.display import envelope
from fluxmark.science.shots.teaching.digest import digest
from tests.support.data import shot_with


def shrink(monkeypatch):
    for name, module in list(sys.modules.items()):
        for limit, size in ("MOST_IN_MEMORY", 20_000), ("BATCH", 8192), ("SHORTEST_MAPPED", 8192):
            if name.startswith("fluxmark") and hasattr(module, limit):
                monkeypatch.setattr(module, limit, size)


def is_mapped(values):
    return values is not None and (isinstance(values, np.memmap) or is_mapped(values.base))


@pytest.fixture(scope="module")
def shot():
    return shot_with("RTM", "ST").shot


def as_jddb(shot, path):
    write_shot(shot, path)


def with_time_axes(shot, path):
    with h5py.File(path, "w") as file:
        for name, signal in shot.signals.items():
            file[f"{name}/data"], file[f"{name}/time"] = signal.values, 1000 * signal.times
            file[f"{name}/time"].attrs["units"] = "ms"


def on_one_time_axis(shot):
    times = shot.signal("mirnov").times
    columns = {
        name: np.interp(times, each.times, each.values) for name, each in shot.signals.items()
    }
    return columns | {"time": times}


def as_parquet(shot, path):
    pd.DataFrame(on_one_time_axis(shot)).to_parquet(path, row_group_size=50_000)


def as_npz(shot, path):
    with path.open("wb") as file:
        np.savez(file, **on_one_time_axis(shot))


@pytest.mark.parametrize(
    ("write", "suffix"),
    [(as_jddb, "hdf5"), (with_time_axes, "h5"), (as_parquet, "parquet"), (as_npz, "npz")],
)
def test_a_shot_gives_the_same_events_in_batches(shot, write, suffix, tmp_path, monkeypatch):
    write(shot, path := tmp_path / f"1.{suffix}")
    whole = classify_shot(path).classified
    shrink(monkeypatch)
    read = read_shot(path).shot.signal("mirnov").values
    assert is_mapped(read)
    np.testing.assert_allclose(read, shot.signal("mirnov").values)
    batched = classify_shot(path).classified
    for ours, theirs in (
        (batched.intervals, whole.intervals),
        (batched.point_events, whole.point_events),
    ):
        assert [each.event for each in ours] == [each.event for each in theirs] != []
        times = [[(each.start, each.end) for each in its] for its in (ours, theirs)]
        np.testing.assert_allclose(*times, atol=2e-4)


def test_a_digest_is_the_same_in_batches(shot, monkeypatch):
    whole = digest(shot.signal("mirnov"))
    shrink(monkeypatch)
    batched = digest(shot.signal("mirnov"))
    np.testing.assert_allclose(batched.level, whole.level, atol=1e-3)
    assert np.mean(np.abs(batched.power - whole.power) > 0.5) < 0.02


@pytest.mark.parametrize("seed", range(5))
def test_gaps_are_bridged_by_straight_lines(seed):
    random = np.random.default_rng(seed)
    values = np.where(random.random(40) < 0.6, np.nan, random.normal(size=40))
    known = np.flatnonzero(~np.isnan(values))
    np.testing.assert_allclose(bridged(values), np.interp(range(40), known, values[known]))
    assert not bridged(values * np.nan).any()


def test_scattered_values_are_picked_in_batches(monkeypatch):
    shrink(monkeypatch)
    values = large_arrays.transformed(np.array, np.arange(100_001.0))
    np.testing.assert_array_equal(large_arrays.every(values, 37), np.arange(100_001.0)[::37])


def test_a_temporary_folder_without_room_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(Unavailable, match=r"needs room in .*gone.*TMPDIR"):
        large_arrays.in_temporary_file(iter([np.ones(3)]))


@pytest.mark.parametrize("view", [(0.0, 0.6), (0.21, 0.33), (0.5, 9.0)])
def test_an_envelope_is_the_same_in_batches(shot, view, monkeypatch):
    whole = envelope(shot.signal("mirnov"), *view, 700)
    shrink(monkeypatch)
    batched = envelope(shot.signal("mirnov"), *view, 700)
    np.testing.assert_array_equal((batched.low, batched.high), (whole.low, whole.high))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux releases the pages")
def test_a_quick_pass_over_a_mapped_signal_holds_only_a_batch_of_it(monkeypatch):
    monkeypatch.setattr(large_arrays._Releaser, "_run", lambda _: None)
    monkeypatch.setattr(large_arrays, "_RELEASER", large_arrays._Releaser())
    values = large_arrays.from_batches(lambda batch: np.ones(batch.stop - batch.start), 2**25)
    process = psutil.Process()
    before, resident = process.memory_info().rss, []
    for batch in large_arrays.batches(len(values)):
        assert values[batch].min() == 1
        resident.append(process.memory_info().rss - before)
    assert max(resident) < values.nbytes / 4

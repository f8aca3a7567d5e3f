"""Small files that claim to be huge are refused from their headers."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fluxmark.errors import TooLarge
from fluxmark.formats import limits
from fluxmark.formats.orbits import plot_from_arrays
from tests.formats.tracers import written

# Each file below would take more than this to load.
SPARE_MEMORY = 150 * 2**20
UNDER_A_CAP = f"""
import resource, sys
import h5py, psutil, pyarrow.parquet
from fluxmark.errors import TooLarge
from fluxmark.formats.labels import read_shot_labels
from fluxmark.formats.orbits import read_plot
from fluxmark.formats.shots import read_shot

cap = psutil.Process().memory_info().vms + {SPARE_MEMORY}
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for reader, path in zip(sys.argv[1::2], sys.argv[2::2]):
    try:
        globals()[reader](path)
    except TooLarge as error:
        print(error)
"""


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


def zip_file(path, content, claimed_size=None):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("arr_0.npy", content)
        file.filelist[0].file_size = claimed_size or len(content)
    return path


def hdf5(path, names, shape, **storage):
    with h5py.File(path, "w") as file:
        file["input/physics/Igeometry"], file["npoinc"] = [3], [1]
        for name in names:
            file.create_dataset(name, shape, "f8", **storage)
    return path


def parquet(path, rows):
    batch = pa.table({name: pa.nulls(rows // 62, pa.int8()) for name in ("time", "R", "Z")})
    pq.write_table(pa.concat_tables([batch] * 62), path)
    return path


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    huge, section = npy_header((1000, 10**6, 2)), ("poincare/R", "poincare/Z")
    table = parquet(tmp_path / "rows.parquet", 62_000_000)
    cases = [
        ("read_plot", written(tmp_path / "a.npy", huge), limits.POINTS_PER_PLOT),
        ("read_plot", zip_file(tmp_path / "a.npz", huge), limits.POINTS_PER_PLOT),
        ("read_plot", zip_file(tmp_path / "a.zip", b"0", 2**33), limits.UNPACKED_BYTES),
        ("read_plot", hdf5(tmp_path / "a.h5", section, (1000, 10**6, 2)), limits.POINTS_PER_PLOT),
        ("read_plot", hdf5(tmp_path / "b.h5", section, (10**8, 1, 1)), limits.ORBITS_PER_PLOT),
        (
            "read_plot",
            hdf5(tmp_path / "c.h5", ("R_lines", "Z_lines"), (10**8, 9)),
            limits.POINTS_PER_PLOT,
        ),
        ("read_plot", zip_file(tmp_path / "b.zip", b"0", 2**30), limits.PACKING_RATIO),
        ("read_plot", sparse(tmp_path / "nimfl.bin", 2**30), limits.POINTS_PER_PLOT),
        ("read_plot", sparse(tmp_path / "line.csv", 2**30), limits.LINE_CHARACTERS),
        ("read_plot", written(tmp_path / "a.csv", "1 2\n" * 20_000_001), limits.POINTS_PER_PLOT),
        ("read_plot", table, limits.POINTS_PER_PLOT),
        ("read_shot", table, limits.SAMPLES_PER_SIGNAL),
        ("read_shot", hdf5(tmp_path / "1.hdf5", ["data/ip"], (10**9,)), limits.SAMPLES_PER_BYTE),
        (
            "read_shot",
            hdf5(tmp_path / "4.hdf5", ["data/ip"], (10**10,)),
            limits.SAMPLES_PER_HDF5_SHOT,
        ),
        (
            "read_shot",
            hdf5(tmp_path / "2.hdf5", ["data/ip"], (10**7,), chunks=(1,)),
            limits.HDF5_CHUNKS,
        ),
        (
            "read_shot",
            hdf5(tmp_path / "3.hdf5", ["data/ip"], (9,), chunks=(10**9,), maxshape=(None,)),
            limits.SAMPLES_PER_SHOT,
        ),
        ("read_shot_labels", sparse(tmp_path / "a.json", 2**30), limits.JSON_BYTES),
    ]
    arguments = [part for reader, path, _ in cases for part in (reader, path)]
    output = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP, *arguments], text=True)
    assert [line.partition(". ")[0] for line in output.splitlines()] == [
        f"{path.name}: more than the limit of {limit.most:,} {limit.what}"
        for _, path, limit in cases
    ]


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert [limit for limit in stated if f"| {limit.most:,} | {limit.what}" not in manual] == []


def test_the_limit_itself_is_allowed():
    line = np.ones((3, 2))
    most = limits.ORBITS_PER_PLOT.most
    assert len(plot_from_arrays([line] * most).plot.orbits) == most
    with pytest.raises(TooLarge):
        plot_from_arrays([line] * (most + 1))

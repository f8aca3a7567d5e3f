"""An import says what it did not take."""

import io
import zipfile

import numpy as np
import pytest
import xarray as xr

from tests.support.data import answer, items, run_job, upload

TABLE = b"time,sxr\n" + b"".join(b"%g,%d\n" % (n / 1e4, n % 7) for n in range(200))


def test_every_other_file_is_named_with_its_folder(api):
    names = ("run/a/1.csv", "run/a/more.zip", "run/b/plot.png", "run/b/2.csv", "run/.DS_Store")
    files = dict.fromkeys(names, TABLE) | {"run/b/2.csv": b"sxr\n1\n"}
    report = run_job(api, "/shots/import", files=upload(files))
    assert [name.partition(" ")[0] for name in report["passed_over"]] == list(names[1:3])
    assert report["items"][1]["message"].startswith("b/2.csv: has no time column")
    preview = answer(api.post("/shots/preview", files=upload(files)))
    assert preview["passed_over"] == report["passed_over"]


def test_spaces_of_any_width_may_stand_in_a_name(api):
    names = ["放电\u30007", "shot\N{NO-BREAK SPACE}8"]
    run_job(api, "/shots/import", files=upload({f"{name}.csv": TABLE for name in names}))
    assert {shot["name"] for shot in items(api, "/shots")} == set(names)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_zipped_zarr_store_is_one_shot_and_its_lost_signal_is_remarked(api, tmp_path):
    signals = {"sxr": ("time", np.arange(600.0)), "ip": ("other", np.ones(700))}
    xr.Dataset(signals, {"time": np.arange(600) / 1e4}).to_zarr(tmp_path / "7.zarr", zarr_format=2)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in (tmp_path / "7.zarr").rglob("*"):
            archive.write(path, path.relative_to(tmp_path))
    report = run_job(api, "/shots/import", files=upload({"shots.zip": packed.getvalue()}))
    ((outcome,), others) = report["items"], report["passed_over"]
    assert (outcome["name"], outcome["status"], others) == ("7", "imported", [])
    assert outcome["message"].startswith("'ip' was left out: no array of times fits")

"""An event type and a reader from another package, installed into a workspace that is in use."""

import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from tests.support.data import (
    answer,
    exported,
    import_files,
    items,
    jddb,
    rows_of,
    run_job,
    shot_with,
)
from tests.support.fixtures import client_of
from tests.support.pages import saved, shown
from tests.support.server import Server


def test_they_work_everywhere_and_retire_nothing(open_workspace, open_page, tmp_path, monkeypatch):
    before = client_of(workspace := open_workspace())
    import_files(
        before, "shots", {"old.hdf5": jddb(replace(shot_with("ST").shot, simulated=False))}
    )
    before.post("/shots/1/accept")
    run_job(before, "/shots/retrain")
    run_job(before, "/shots/models/active", "PUT", json={"name": "run-1"})

    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "plugin"), prepend=os.pathsep)
    time, file = np.arange(500) / 1000, tmp_path / "7.puffs"
    density = np.where((time >= 0.2) & (time < 0.25), 2.0, 1.0)
    file.write_text(json.dumps({"time": time.tolist(), "density": density.tolist()}))
    with Server(workspace.folder) as server:
        api = server.api
        (outcome,) = import_files(api, "shots", {file.name: file.read_bytes()})
        found = items(api, "/shots", event="puff", measure="first_puff", at_least=0.19)
        assert [shot["name"] for shot in found] == ["7"]
        assert [run["name"] for run in items(api, "/shots/models") if run["active"]] == ["run-1"]

        page = open_page(server)
        page.goto("/shots")
        expect(page.locator("option", has_text="First puff").first).to_be_attached()
        page.goto(f"/shots/{outcome['id']}")
        shown(page)
        expect(page.locator("button[data-key=G]")).to_contain_text("puff")
        page.keyboard.press("a")
        expect(page.locator("#content[data-shown='2']:not([aria-busy=true])")).to_be_hidden()
        saved(page)

        (label,) = (row for row in exported(api, "shots") if row["shot"] == "7")
        assert [label[key] for key in ("start", "end", "event")] == ["0.2", "0.25", "puff"]
        signal = {(row["shot"], row["puff"]) for row in exported(api, "shots", "milliseconds")}
        assert signal == {("old", ""), ("7", "0"), ("7", "1")}
        assert exported(api, "shots", "summary")[1]["first_puff"] == "0.2"
        assert "puff" in answer(api.get("/shots/agreement"))["overall"]["kappa_by_class"]
        assert "puff" in {row["event"] for row in rows_of(server.run("shots", "classify", file))}

    assert [row["event"] for row in exported(before, "shots") if row["shot"] == "7"] == ["puff"]

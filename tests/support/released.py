"""Makes the fixture of a new storage format: `python -m tests.support.released`.

A fixture is written once, when its format is released, and never again.
"""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fluxmark.science.shots.shot import Signal
from fluxmark.services.safekeeping import backups
from fluxmark.services.workspace import Workspace
from fluxmark.settings import Settings
from fluxmark.storage.schema import REVISION
from tests.support import data
from tests.support.fixtures import client_of
from tests.support.server import TOKEN

TABLES = [(domain, table) for domain in ("orbits", "shots") for table in ("labels", "history")]
VIEWS = {
    "/datasets": ("name", "archived", "size"),
    "/plots": ("name", "field_periods", "time", "axis_given"),
    "/shots": ("name", "state", "start", "end"),
    "/shots/event-types": ("name",),
    "/shots/profiles": ("name",),
    "/orbits/models": ("name", "labels_seen"),
    "/reviewers": ("name", "role"),
}


def thinned(shot, step=100):
    def thin(signal):
        if signal.rate < 1000:
            return signal
        return Signal(signal.values[::step].astype(np.float32), signal.start, signal.rate / step)

    return replace(shot, signals={name: thin(signal) for name, signal in shot.signals.items()})


def _populate(api):
    data.import_files(api, "orbits", {"surfaces.npy": data.npy(data.circles(4, 300))}, axis="2,0")
    data.import_files(api, "orbits", {"old.npy": data.npy(data.circles(2, 50))})
    shot = thinned(data.shot_with("RTM", "LM", "RTM", "ST").shot)
    data.import_files(api, "shots", {"sim-a.hdf5": data.jddb(shot)})
    api.patch("/datasets/2", json={"archived": True})
    api.patch("/plots/1", json={"field_periods": 3, "time": 0.5})
    api.put("/shots/profiles", json={"name": "Ours", "tags": {"sxr": ["diode"]}})
    api.post("/shots/event-types", json={"name": "Fishbone"})
    token = api.post("/reviewers", json={"name": "second"}).json()["token"]

    first = data.label(api, 1, "quasiperiodic", 300, note="θ is smooth")
    slip = data.label(api, 1, "island", 300, base=first["id"])
    api.post(f"/actions/{slip['action']}/undo")
    data.label(api, 2, "quasiperiodic", 300)
    data.label(client_of(None, token, api.app), 2, "separatrix", 300, second_opinion=True)
    drawn = api.post(
        "/shots/1/labels", json={"start": 0.2, "end": 0.21, "event": "Fishbone"}
    ).json()
    api.post("/shots/1/accept", json={"base": drawn["id"]})
    data.run_job(api, "/orbits/retrain", json={"n_trees": 2, "with_shipped": False})
    api.post("/snapshots", json={"name": "First"})
    return token


def main():
    target = Path(__file__).parents[1] / "fixtures" / f"format-{REVISION}.zip"
    with (
        TemporaryDirectory() as folder,
        Workspace(Settings(workspace=folder, token=TOKEN, author="first")) as workspace,
    ):
        api = client_of(workspace)
        expected = {
            "token": _populate(api),
            "snapshot": api.get("/snapshots/1/orbit-labels.csv").text,
        }
        expected |= {
            f"{domain}/{table}": data.exported(api, domain, table) for domain, table in TABLES
        }
        for path, keys in VIEWS.items():
            expected[path] = [[item[key] for key in keys] for item in data.items(api, path)]
        backups.back_up(workspace, workspace.task(), target)
    target.with_suffix(".json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()

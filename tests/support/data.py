"""Small inputs, and shortcuts for getting them into a workspace over REST."""

import csv
import io
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fluxmark.formats.orbits import read_plot
from fluxmark.formats.shots.jddb import write_shot
from fluxmark.science.shots.simulation.campaign import simulate_shot
from fluxmark.settings import EXAMPLES

NCSX_SMALL = EXAMPLES / "ncsx_small.csv"
NCSX_CLASSES = {"0": "quasiperiodic", "4": "quasiperiodic", "9": "quasiperiodic"}
NCSX_CLASSES |= {"13": "quasiperiodic", "17": "island", "20": "island"}


def circles(orbits=3, points=1600, turns=0.3819660113):
    """Nested surfaces about (2, 0), as an array of (orbits, points, 2)."""
    place = np.arange(orbits)[:, None]
    angle = 2 * np.pi * (turns - 0.05 * np.sqrt(2) * place / orbits) * np.arange(points)
    radius = 0.5 * (place + 1) / orbits
    return np.stack([2 + radius * np.cos(angle), radius * np.sin(angle)], axis=-1)


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@cache
def shot_with(*events):
    """The first simulated shot whose known events come in just this order."""
    shots = (simulate_shot(11, index) for index in range(500))
    return next(each for each in shots if tuple(span.event for span in each.truth) == events)


def jddb(shot):
    with TemporaryDirectory() as folder:
        write_shot(shot, Path(folder) / "shot.hdf5")
        return (Path(folder) / "shot.hdf5").read_bytes()


def upload(files):
    return [("files", (name, content)) for name, content in files.items()]


def answer(response, status=None):
    assert response.status_code == status if status else response.is_success, response.text
    return response.json()


def job_result(response):
    job = answer(response, 200)
    assert job["state"] == "done", job
    return job["result"]


def run_job(api, path, method="POST", **request):
    parameters = {"wait": 300, **request.pop("params", {})}
    return job_result(api.request(method, path, params=parameters, **request))


def import_files(api, domain, files, **parameters):
    return run_job(api, f"/{domain}/import", files=upload(files), params=parameters)["items"]


@cache
def ncsx_table():
    """The six orbits of the small file, but long enough for three derived lengths each."""
    orbits = read_plot(EXAMPLES / "ncsx_simsopt.npz").plot.orbits
    rows = (f"{name},{r},{z}" for name in NCSX_CLASSES for r, z in orbits[int(name)].points[:1600])
    return "\n".join(["orbit,R,Z", *rows]).encode()


def import_ncsx(api):
    """The orbits' ids by name."""
    (outcome,) = import_files(api, "orbits", {"ncsx.csv": ncsx_table()})
    return {
        each["orbit"]: each["orbit_id"] for each in items(api, f"/plots/{outcome['id']}/orbits")
    }


def import_shots(api, **shots):
    """Their ids, in order."""
    files = {f"{name}.hdf5": jddb(simulated.shot) for name, simulated in shots.items()}
    ids = {each["name"]: each["id"] for each in import_files(api, "shots", files)}
    return [ids[name] for name in shots]


def items(api, path, **parameters):
    return answer(api.get(path, params={"limit": 5000, **parameters}))["items"]


def label(api, orbit_id, value, points=1000, status=201, **more):
    body = {"points": points, "class": value, **more}
    return answer(api.post(f"/orbits/{orbit_id}/labels", json=body), status)


def labels_of(api, orbit_id):
    lengths = answer(api.get(f"/orbits/{orbit_id}"))["lengths"]
    return [length["label"] for length in lengths]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def exported(api, domain, table="labels", **parameters):
    response = api.get(f"/{domain}/exports/{table}", params=parameters)
    assert response.is_success, response.text
    return rows_of(response.text)

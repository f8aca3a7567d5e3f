"""The same jobs on a real scheduler with two worker processes."""

import subprocess
import sys
from itertools import chain

import pytest
from distributed import Client

from tests.support.data import (
    answer,
    exported,
    import_ncsx,
    items,
    jddb,
    label,
    run_job,
    shot_with,
    upload,
)
from tests.support.fixtures import client_of
from tests.support.server import free_port, wait_until

KINDS = [("RTM", "LM", "RTM", "ST"), ("ST",), ("RTM", "ST")]


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the workers' processes."""
    port = free_port()
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"]
    commands = [[*dask, "scheduler", "--port", str(port), *local], worker, worker]
    with (tmp_path / "dask.log").open("w") as log:
        processes = [subprocess.Popen(c, cwd=tmp_path, stdout=log, stderr=log) for c in commands]
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def work(api, meanwhile=lambda: None):
    files = {f"{number}.hdf5": jddb(shot_with(*KINDS[number % 3]).shot) for number in range(24)}
    job = answer(api.post("/shots/import", files=upload(files)), 202)
    wait_until(lambda: len(items(api, "/shots")) >= 4)
    meanwhile()
    assert answer(api.get(f"/jobs/{job['id']}", params={"wait": 300}))["state"] == "done"
    for name, orbit in import_ncsx(api).items():
        label(api, orbit, "island" if int(name) > 15 else "quasiperiodic", scope="all")
    run_job(api, "/orbits/retrain")
    for shot in (1, 2, 3):
        api.post(f"/shots/{shot}/accept")
    run_job(api, "/shots/retrain")
    tables = [
        ("orbits", "features"),
        ("orbits", "predictions"),
        ("shots", "predictions"),
        ("shots", "clusters"),
    ]
    return [[row | {"trained": None} for row in exported(api, *table)] for table in tables]


def test_results_equal_a_local_runs_though_a_worker_is_killed(cluster, open_workspace):
    address, workers = cluster
    remote = client_of(open_workspace("remote", scheduler=address))

    def kill_one():
        workers[0].kill()
        assert answer(remote.get("/jobs/1"))["state"] == "running"

    on_cluster, at_home = work(remote, kill_one), work(client_of(open_workspace("local")))
    for rows in zip(chain(*on_cluster), chain(*at_home), strict=True):
        assert rows[0] == rows[1]
    with Client(address, set_as_default=False) as client:
        (imported,) = client.run(
            lambda: "fluxmark.science.shots.events.evidence" in sys.modules
        ).values()
    assert imported


def test_a_scheduler_that_is_away_fails_the_job_clearly(open_workspace, monkeypatch):
    monkeypatch.setattr("fluxmark.jobs.workers._CONNECT_SECONDS", 0.5)
    api = client_of(open_workspace(scheduler=f"tcp://127.0.0.1:{free_port()}"))
    files = upload({"1.hdf5": jddb(shot_with("ST").shot)})
    job = answer(api.post("/shots/import", files=files, params={"wait": 60}))
    assert "No Dask scheduler answers" in job["message"]
    assert items(api, "/shots") == []

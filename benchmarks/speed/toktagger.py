"""TokTagger on the same shots, at their full rate, in the same browser."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.pages import ZOOM_STEPS, medians, new_page, open_by_address, until_changed
from benchmarks.speed.tables import Row
from benchmarks.speed.timing import duration
from tests.support.server import wait_until

ADDRESS = "http://localhost:8002"  # its page calls this address, whatever it is served from

DRAWN = "(document.querySelector('.scatterlayer .js-line')?.getAttribute('d') ?? '').slice(0, 400)"
SAVES = "performance.getEntries().filter(({name}) => name.includes('annotations')).length"
WHEEL_TURN = -400


def measure(inputs: Inputs, command: Path) -> Iterator[Row]:
    yield "In Chromium (medians)", "3 × 300,000 samples"
    with (
        _running(command, inputs.scratch / "toktagger") as (client, start_up),
        new_page(ADDRESS) as page,
    ):
        yield "Server ready", duration(start_up)
        addresses = _sample_pages(client, inputs.peer_shots(1))
        yield "Open a shot by its address", open_by_address(page, addresses[::-1], DRAWN)
        onwards = page.get_by_role("button", name="Next Sample").click
        yield (
            "Next shot",
            medians([until_changed(page, onwards, DRAWN, DRAWN) for _ in addresses[1:]])[1],
        )
        page.mouse.move(720, 400)
        turn = partial(page.mouse.wheel, 0, WHEEL_TURN)
        yield (
            "Zoom step: sharp",
            medians([until_changed(page, turn, DRAWN) for _ in range(ZOOM_STEPS)])[1],
        )
        save = page.get_by_role("button", name="Save", exact=True).click
        yield (
            "Save, until the page is idle",
            medians([until_changed(page, save, SAVES) for _ in range(5)])[1],
        )


@contextmanager
def _running(command: Path, scratch: Path) -> Iterator[tuple[httpx2.Client, float]]:
    """Its client, and how long it took to start."""
    # Its defaults name remote data servers.
    local = {"UDA_HOST": "127.0.0.1", "SAL_HOST": ADDRESS}
    local |= {f"{name}_CACHE_DIR": str(scratch / name) for name in ("SERVER", "MODELS")}
    arguments = [command, "--host", "127.0.0.1", "--port", "8002", "--no-browser"]
    scratch.mkdir(exist_ok=True)
    client, start = httpx2.Client(base_url=ADDRESS, timeout=60), time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(arguments, cwd=scratch, env=os.environ | local, **quiet)

    def answers() -> bool:
        with suppress(httpx2.TransportError):
            return client.get("/projects").is_success
        return False

    try:
        wait_until(answers)
        yield client, time.perf_counter() - start
    finally:
        process.terminate()
        process.wait()


def _sample_pages(client: httpx2.Client, files: list[Path]) -> list[str]:
    settings = {"task": "time-series", "query_strategy": "sequential", "data_loader": "tabular"}
    project = client.post("/projects", json={"name": "bench", "min_time_step": None, **settings})
    path = f"/projects/{project.json()['_id']}/samples"
    data = {"type": "parquet", "protocol": "file", "signal_names": ["sxr", "mirnov", "ip"]}
    samples = [{"shot_id": int(f.stem), "data": data | {"file_name": str(f)}} for f in files]
    client.post(path, json=samples).raise_for_status()
    stored = sorted(client.get(path).json(), key=lambda sample: sample["shot_id"])
    return [f"/ui{path}/{sample['_id']}" for sample in stored]

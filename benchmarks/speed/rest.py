"""Requests to a running server, from another process."""

import random
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.speed.enlarging import enlarge
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import (
    Row,
    duration,
    megabytes,
    peak_memory,
    run_command,
    spread,
    timed,
)
from fluxmark.settings import EXAMPLES
from fluxmark.storage.database import Database
from tests.support.data import answer, items, run_job, upload
from tests.support.server import Server

REPEATS = 40
LISTS = {
    "The default queue": ["/orbits/queue"],
    "The other queues": [
        f"/orbits/queue?queue={name}"
        for name in (
            "least_certain",
            "changes_with_length",
            "disputed",
            "second_opinion",
            "disagreements",
        )
    ],
    "The queues' sizes": ["/orbits/queues"],
    "Plots, and datasets": ["/plots", "/datasets"],
    "A plot's orbits": ["/plots/2/orbits"],
    "Shots, 100 with their timelines": ["/shots", "/shots?sort=doubt&descending=true&offset=100"],
    "Shots that locked for over 20 ms": ["/shots?event=LM&min_duration=0.02"],
    "Shots with RTM then LM, longest first": [
        "/shots?sequence=RTM,LM&event=LM&sort=duration&descending=true"
    ],
    "The next shot to review": [
        "/shots/queue?state=open&sort=doubt&descending=true&after=9&limit=1"
    ],
}
VIEWS = {
    "An orbit's panels": "/orbits/{}/figure",
    "An orbit's explanation": "/orbits/{}/explanation",
    "A shot's traces": "/shots/{}/traces",
}


def usual_workspace(inputs: Inputs, name: str) -> Path:
    workspace, (plots, labels) = inputs.scratch / name, inputs.plots(1)
    run_command(workspace, "orbits", "import", plots)
    run_command(workspace, "orbits", "import-labels", labels)
    run_command(workspace, "shots", "import", inputs.campaign(1))
    return workspace


def measure(inputs: Inputs) -> Iterator[Row]:
    yield (
        "Request (median / 95th percentile)",
        "1,900 derived orbits, 236 shots",
        "100,000 and 5,000",
    )
    columns = []
    for is_large in (False, True):
        workspace = usual_workspace(inputs, f"rest-{is_large}")
        if is_large:
            with closing(Database(workspace / "fluxmark.db")) as database:
                enlarge(database, derived_orbits=100_000, shots=5000)
        with Server(workspace) as server:
            columns.append(dict(_requests(inputs, server)))
    for name in columns[0]:
        yield name, *(column[name] for column in columns)


def _repeated(act: Callable[[int], object]) -> str:
    return spread([timed(partial(act, number)) for number in range(REPEATS + 1)][1:])


def _requests(inputs: Inputs, server: Server) -> Iterator[tuple[str, str]]:
    api, chance = server.api, random.Random(0)
    unconfirmed = items(api, "/orbits/queue", queue="least_certain", limit=1800)
    chance.shuffle(unconfirmed)

    def get(path: str) -> None:
        api.get(path).raise_for_status()

    def label_orbit(_: int = 0) -> None:
        item = unconfirmed.pop()
        body = {"points": item["points"], "class": item["predicted"], "base": item["base"]}
        item["base"] = answer(api.post(f"/orbits/{item['orbit_id']}/labels", json=body))["id"]
        unconfirmed.insert(0, item)

    retraining = [
        timed(lambda: (run_job(api, "/orbits/retrain"), get("/orbits/queue"))) for _ in range(4)
    ]
    yield "Retrain and refresh the queue", duration(sorted(retraining[1:])[1])
    yield "Label an orbit", _repeated(label_orbit)
    yield "Accept a shot", _repeated(lambda n: answer(api.post(f"/shots/{n + 1}/accept")))
    for name, paths in LISTS.items():
        # The slowest of a row's requests stands for it.
        times = [[timed(partial(get, path)) for _ in range(REPEATS + 1)][1:] for path in paths]
        yield name, spread(max(times, key=sum))
    for name, path in VIEWS.items():
        yield name, _repeated(lambda n, path=path: get(path.format(5 * n + 1)))

    shots = sorted(inputs.campaign(10).iterdir())[-40:]
    files = upload({f"more-{path.name}": path.read_bytes() for path in shots})
    for name, start in {
        "retraining": partial(api.post, "/orbits/retrain"),
        "importing shots": partial(api.post, "/shots/import", files=files),
    }.items():
        job, times = answer(start()), []
        while answer(api.get(f"/jobs/{job['id']}"))["state"] == "running":
            times.append(timed(label_orbit))
        yield f"Label an orbit while {name}", spread(times)

    small = upload({"ncsx.csv": (EXAMPLES / "ncsx_small.csv").read_bytes()})
    yield (
        "Classify a small file",
        _repeated(lambda _: answer(api.post("/orbits/classify", files=small))),
    )
    yield "Export the orbit labels", duration(timed(partial(get, "/orbits/exports/labels")))
    yield "Refit k-means", duration(timed(partial(run_job, api, "/shots/clusters")))
    yield "The server's peak memory", megabytes(peak_memory(server.process.pid))

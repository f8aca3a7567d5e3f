"""Requests to a running server, from another process."""

import random
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.speed import workspaces
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.tables import Cells, Row, side_by_side
from benchmarks.speed.timing import megabytes, once, peak_memory, spread, timed
from fluxmark.settings import EXAMPLES
from tests.support.data import answer, items, run_job, upload
from tests.support.server import Server

GOALS = {"Retrain and refresh the queue": "3 s", "Refit k-means": "10 s"}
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


def measure(inputs: Inputs) -> Iterator[Row]:
    sizes = inputs.sizes
    yield (
        "Request (median / 95th percentile)",
        f"The paper's orbit set, {sizes.shots:,} shots",
        f"{sizes.most_orbits:,} derived orbits, {sizes.most_shots:,} shots",
        "Goal",
    )
    columns = _column(inputs), _column(inputs, sizes.most_orbits, sizes.most_shots)
    yield from side_by_side(columns, GOALS)


def _column(inputs: Inputs, orbits: int = 0, shots: int = 0) -> Cells:
    with Server(workspaces.enlarge(workspaces.usual(inputs), orbits, shots)) as server:
        yield from _requests(inputs, server)


def _requests(inputs: Inputs, server: Server) -> Cells:
    api, chance, repeats = server.api, random.Random(0), inputs.sizes.repeats

    def repeated(act: Callable[[int], object]) -> list[float]:
        return [timed(partial(act, number)) for number in range(repeats + 1)][1:]

    unconfirmed = items(api, "/orbits/queue", queue="least_certain", limit=1800)
    chance.shuffle(unconfirmed)

    def get(path: str) -> None:
        api.get(path).raise_for_status()

    def label_orbit(_: int = 0) -> None:
        item = unconfirmed.pop()
        body = {"points": item["points"], "class": item["predicted"], "base": item["base"]}
        item["base"] = answer(api.post(f"/orbits/{item['orbit_id']}/labels", json=body))["id"]
        unconfirmed.insert(0, item)

    def retrain() -> None:
        run = run_job(api, "/orbits/retrain")
        assert run["active"], "a run that is set aside predicts nothing, and would look quick"
        get("/orbits/queue")

    retrain()  # loads the kernels
    yield "Retrain and refresh the queue", once(retrain)
    yield "Label an orbit", spread(repeated(label_orbit))
    yield "Accept a shot", spread(repeated(lambda n: answer(api.post(f"/shots/{n + 1}/accept"))))
    for name, paths in LISTS.items():
        # The slowest of a row's requests stands for it.
        times = [repeated(lambda _, path=path: get(path)) for path in paths]
        yield name, spread(max(times, key=sum))
    for name, path in VIEWS.items():
        yield name, spread(repeated(lambda n, path=path: get(path.format(5 * n + 1))))
    small = upload({"ncsx.csv": (EXAMPLES / "ncsx_small.csv").read_bytes()})
    classifying = repeated(lambda _: answer(api.post("/orbits/classify", files=small)))
    yield "Classify a small file", spread(classifying)
    yield "Export the orbit labels", once(partial(get, "/orbits/exports/labels"))
    yield "Refit k-means", once(partial(run_job, api, "/shots/clusters"))

    shots = sorted(inputs.campaign(inputs.sizes.few_shots)[0].iterdir())
    files = upload({f"more-{path.name}": path.read_bytes() for path in shots})
    for name, start in {
        "retraining": partial(api.post, "/orbits/retrain"),
        "importing shots": partial(api.post, "/shots/import", files=files),
    }.items():
        job, times = answer(start()), [timed(label_orbit)]
        while answer(api.get(f"/jobs/{job['id']}"))["state"] == "running":
            times.append(timed(label_orbit))
        yield f"Label an orbit while {name}", spread(times)
    yield "The server's peak memory", megabytes(peak_memory(server.process.pid))

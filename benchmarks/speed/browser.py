"""The two review pages, as a reviewer meets them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from playwright.sync_api import Page

from benchmarks.speed import workspaces
from benchmarks.speed.inputs import PEER_SAMPLES, PEER_SHOTS, Inputs, orbits_of
from benchmarks.speed.pages import (
    SHOWN,
    ZOOM_STEPS,
    medians,
    open_by_address,
    serving,
    until_changed,
)
from benchmarks.speed.tables import Cells, Row, side_by_side
from benchmarks.speed.timing import megabytes, peak_memory, run_command
from tests.support.data import answer, items
from tests.support.server import Server

VIEW = "document.getElementById('signals').dataset.view"
SAVES = "performance.getEntries().filter(({name}) => /(labels|intervals)$/.test(name)).length"
ANSWERED = (
    "performance.getEntries().findLast(({name}) => /labels$/.test(name)).responseEnd - pressedAt"
)
IS_SAVED = "!document.body.dataset.saving"
ORBITS, POINTS = 12, 4000
INTERVALS = 6000
GOALS = {
    "Open the review page": "600 kB",
    "Key press until the next orbit is drawn": "80 ms",
    "Key press until the server has confirmed that label": "40 ms",
    "Key press until the frame after that": "40 ms",
    "Open a plot": "250 ms, 1 MB",
    "Open the campaign, when a shot has that many intervals": "Thinned to the pixels",
}


def measure(inputs: Inputs) -> Iterator[Row]:
    sizes = (
        f"3 × {scale * PEER_SAMPLES:,} samples; {scale * POINTS:,} points; "
        f"{scale * INTERVALS:,} intervals"
        for scale in inputs.sizes.scales
    )
    yield "In Chromium (medians)", *sizes, "Goal"
    yield from side_by_side((_column(inputs, scale) for scale in inputs.sizes.scales), GOALS)


def _column(inputs: Inputs, scale: int) -> Cells:
    workspace = workspaces.empty(inputs)
    np.save(plot := workspace.with_name("plot.npy"), orbits_of(scale * POINTS, ORBITS))
    run_command(workspace, "orbits", "import", plot)
    run_command(workspace, "shots", "import", *inputs.peer_shots(scale))
    with serving(workspace) as (server, page):
        yield from _shots(page)
        yield from _orbits(page, server)
        yield "The server's peak memory", megabytes(peak_memory(server.process.pid))
        yield from _campaign(page, server, scale * INTERVALS)


def _shots(page: Page) -> Cells:
    def press(key: str, value: str, also: str = "true") -> np.ndarray:
        return until_changed(page, partial(page.keyboard.press, key), value, also)

    addresses = [f"/shots/{number}" for number in range(PEER_SHOTS, 0, -1)]
    yield "Open a shot by its address", open_by_address(page, addresses, SHOWN)
    yield "Next shot", medians([press("n", SHOWN) for _ in range(PEER_SHOTS - 1)])[1]
    first, sharp = medians([press("+", VIEW) for _ in range(ZOOM_STEPS)])
    yield "Zoom step: first redraw", first
    yield "Zoom step: sharp", sharp
    press("0", VIEW)
    for key in "]l":  # selects the first interval, and gives it a type that the next key changes
        page.keyboard.press(key)
    yield (
        "Relabel an interval, until saved",
        medians([press(k, SAVES, IS_SAVED) for k in "slsls"])[1],
    )


def _campaign(page: Page, server: Server, count: int) -> Cells:
    edges = np.linspace(0, answer(server.api.get("/shots/2"))["end"], 2 * count).tolist()
    intervals = [
        {"start": start, "end": end, "event": "ST"}
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    base = answer(server.api.get("/shots/2/intervals"))["base"]
    answer(server.api.put("/shots/2/intervals", json={"base": base, "intervals": intervals}))
    yield (
        "Open the campaign, when a shot has that many intervals",
        open_by_address(page, ["/shots"] * 5, "document.querySelector('.timeline')"),
    )


def _orbits(page: Page, server: Server) -> Cells:
    whole = [
        {key: each[key] for key in ("orbit_id", "points")}
        for each in items(server.api, "/plots/1/orbits")
    ]
    page.evaluate(
        "(items) => sessionStorage.picked = JSON.stringify({title: 'Whole', items})", whole
    )
    yield "Open the review page", open_by_address(page, ["/orbits/review?queue=picked"] * 5, SHOWN)
    page.evaluate("addEventListener('keydown', (key) => { window.pressedAt = key.timeStamp; })")
    decide = partial(until_changed, page, partial(page.keyboard.press, "q"))
    yield "Key press until the next orbit is drawn", medians([decide(SHOWN) for _ in range(5)])[1]
    saves = [(decide(SAVES, IS_SAVED)[1], page.evaluate(ANSWERED) / 1000) for _ in range(5)]
    drawn, answered = medians(saves)
    yield "Key press until the server has confirmed that label", answered
    yield "Key press until the frame after that", drawn
    is_drawn = "document.querySelector('#profile svg')"
    yield "Open a plot", open_by_address(page, ["/orbits/plots/1"] * 5, is_drawn)

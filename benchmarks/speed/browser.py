"""The two review pages, as a reviewer meets them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from playwright.sync_api import Page

from benchmarks.speed.inputs import PEER_SHOTS, Inputs, orbits_of
from benchmarks.speed.pages import ZOOM_STEPS, medians, new_page, open_by_address, until_changed
from benchmarks.speed.timing import Row, megabytes, peak_memory, run_command
from tests.support.data import items
from tests.support.server import TOKEN, Server

SHOWN = "document.getElementById('content')?.dataset.shown"
VIEW = "document.getElementById('signals').dataset.view"
SAVES = "performance.getEntries().filter(({name}) => /(labels|intervals)$/.test(name)).length"
IS_SAVED = "!document.body.dataset.saving"
ORBITS = 16


def measure(inputs: Inputs) -> Iterator[Row]:
    yield "In Chromium (medians)", "3 × 300,000 samples; 4,000 points", "Ten times as many"
    columns = []
    for scale in (1, 10):
        workspace, plot = inputs.scratch / f"browser-{scale}", inputs.scratch / "plot.npy"
        np.save(plot, orbits_of(4000 * scale, ORBITS))
        run_command(workspace, "orbits", "import", plot)
        run_command(workspace, "shots", "import", *inputs.peer_shots(scale))
        with Server(workspace) as server, new_page(server.url) as page:
            page.goto(f"/?token={TOKEN}")
            columns.append({**dict(_shots(page)), **dict(_orbits(page, server))})
            columns[-1]["The server's peak memory"] = megabytes(peak_memory(server.process.pid))
    for name in columns[0]:
        yield name, *(column[name] for column in columns)


def _shots(page: Page) -> Iterator[tuple[str, str]]:
    def press(key: str, value: str, also: str = "true") -> np.ndarray:
        return until_changed(page, partial(page.keyboard.press, key), value, also)

    addresses = [f"/shots/{number}" for number in range(PEER_SHOTS, 0, -1)]
    yield "Open a shot by its address", open_by_address(page, addresses, SHOWN)
    yield "Next shot", medians([press("n", SHOWN) for _ in range(PEER_SHOTS - 1)])[1]
    first, sharp = medians([press("+", VIEW) for _ in range(ZOOM_STEPS)])
    yield "Zoom step: first redraw", first
    yield "Zoom step: sharp", sharp
    press("0", VIEW)
    page.keyboard.press("d")
    yield (
        "Relabel an interval, until saved",
        medians([press(k, SAVES, IS_SAVED) for k in "rslrslrsl"])[1],
    )
    yield (
        "Open the campaign",
        open_by_address(page, ["/shots"] * 6, "document.querySelector('.timeline')"),
    )


def _orbits(page: Page, server: Server) -> Iterator[tuple[str, str]]:
    whole = [
        {key: each[key] for key in ("orbit_id", "points")}
        for each in items(server.api, "/plots/1/orbits")
    ]
    page.evaluate(
        "(items) => sessionStorage.picked = JSON.stringify({title: 'Whole', items})", whole
    )
    yield "Open the review page", open_by_address(page, ["/orbits/review?queue=picked"] * 6, SHOWN)
    decide = partial(until_changed, page, partial(page.keyboard.press, "q"))
    yield "Key press until the next orbit is drawn", medians([decide(SHOWN) for _ in range(8)])[1]
    yield (
        "Key press until that label is saved",
        medians([decide(SAVES, IS_SAVED) for _ in range(7)])[1],
    )
    is_drawn = "document.querySelector('#profile svg')"
    yield "Open a plot", open_by_address(page, ["/orbits/plots/1"] * 6, is_drawn)

"""Timing a page in headless Chromium; alike for Fluxmark and for its peer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.timing import duration
from tests.support import chromium
from tests.support.server import TOKEN, Server

SHOWN = "document.getElementById('content')?.dataset.shown"
ZOOM_STEPS = 9  # from the whole shot down to raw samples
_PATIENCE_MS = 120_000
_GLANCE_MS = 500  # a person looks before the next key


@contextmanager
def new_page(address: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        page = browser.new_page(base_url=address, viewport={"width": 1440, "height": 900})
        page.set_default_timeout(_PATIENCE_MS)
        page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        yield page


@contextmanager
def serving(workspace: Path) -> Iterator[tuple[Server, Page]]:
    """With a page that is signed in, and has Plotly in its cache."""
    with Server(workspace) as server, new_page(server.url) as page:
        page.goto(f"/?token={TOKEN}")
        page.goto("/shots/models", wait_until="networkidle")
        yield server, page


def _opening(page: Page, address: str, is_drawn: str) -> tuple[float, float]:
    """Seconds, and the bytes that had arrived by then."""
    page.goto("about:blank")
    page.goto(address, wait_until="commit")
    milliseconds = page.evaluate(f"stopwatch.until(() => {is_drawn})")
    size = f"entry.responseEnd <= {milliseconds} && entry.transferSize || 0"
    sizes = page.evaluate(f"performance.getEntries().map((entry) => {size})")
    return milliseconds / 1000, sum(sizes)


def first_opening(page: Page, address: str, is_drawn: str) -> str:
    return duration(_opening(page, address, is_drawn)[0])


def open_by_address(page: Page, addresses: list[str], is_drawn: str) -> str:
    """The first two fill the browser's caches, and are not counted."""
    openings = []
    for address in addresses:
        openings.append(_opening(page, address, is_drawn))
        page.wait_for_timeout(_GLANCE_MS)
    seconds, size = np.median(openings[2:], axis=0)
    return f"{duration(seconds)}, {size / 1000:,.0f} kB"


def until_changed(
    page: Page, act: Callable[[], object], value: str, also: str = "true"
) -> np.ndarray:
    """Seconds until the next frame, and until the expression `value` differs and `also` holds."""
    page.wait_for_timeout(_GLANCE_MS)
    page.evaluate(
        f"() => {{ const was = {value}; stopwatch.arm(() => {value} !== was && {also}); }}"
    )
    act()
    return np.array(page.evaluate("stopwatch.result")) / 1000


def medians(runs: list[np.ndarray]) -> list[str]:
    return [duration(float(value)) for value in np.median(runs, axis=0)]

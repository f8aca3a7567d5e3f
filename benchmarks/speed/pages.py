"""Timing a page in headless Chromium; alike for Fluxmark and for its peer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.timing import duration
from tests.support import chromium

ZOOM_STEPS = 9  # from the whole shot down to raw samples
_PATIENCE_MS = 120_000
_GLANCE_MS = 700  # a person looks before the next key


@contextmanager
def new_page(address: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        page = browser.new_page(base_url=address, viewport={"width": 1440, "height": 900})
        page.set_default_timeout(_PATIENCE_MS)
        page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        yield page


def open_by_address(page: Page, addresses: list[str], is_drawn: str) -> str:
    """The first two fill the browser's caches, and are not counted."""
    seconds, sizes = [], []
    for address in addresses:
        page.goto("about:blank")
        page.goto(address, wait_until="commit")
        seconds.append(page.evaluate(f"stopwatch.until(() => {is_drawn})") / 1000)
        until = f"entry.responseEnd <= {1000 * seconds[-1]} && entry.transferSize"
        sizes.append(sum(page.evaluate(f"performance.getEntries().map((entry) => {until} || 0)")))
        page.wait_for_timeout(_GLANCE_MS)
    return f"{duration(float(np.median(seconds[2:])))}, {np.median(sizes[2:]) / 1000:,.0f} kB"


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

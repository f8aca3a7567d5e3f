import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import chromium
from tests.support.server import TOKEN
from tests.support.threaded_server import ThreadedServer

PATIENCE_MS = 90_000  # the first use of a kernel compiles it
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def server(tmp_path):
    with ThreadedServer(tmp_path / "served") as running:
        yield running


@pytest.fixture
def open_page(browser):
    """A signed-in page. The test fails if it throws, breaks its policy or asks another host."""
    contexts, faults = [], []

    def open_one(server, token=TOKEN, **options):
        options = {"viewport": {"width": 1440, "height": 900}, **options}
        contexts.append(browser.new_context(base_url=server.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        local = (server.url, "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
        page.on(
            "console", lambda said: "Content Security" in said.text and faults.append(said.text)
        )
        page.on("pageerror", lambda error: error.name == "ApiError" or faults.append(error.stack))
        page.goto(f"/?token={token}")
        return page

    yield open_one
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page, server):
    return open_page(server)

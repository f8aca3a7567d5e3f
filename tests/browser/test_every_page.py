"""Each page, empty and full, light and dark: it draws, fits, and is accessible."""

from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from fluxmark.web.pages.routes import PAGES
from tests.support.data import answer, items, run_job
from tests.support.pages import shown
from tests.support.server import Server

ADDRESSES = [path.replace("{id:int}", "1") for path in PAGES]
WITHOUT_SCROLLING = {"/orbits/review", "/orbits/grid", "/orbits/plots/1", "/shots/1"}
WINDOWS = (1920, 1080), (1280, 650), (1440, 900)
LAYOUT_FAULTS = (Path(__file__).parents[1] / "support" / "layout_faults.js").read_text()
REDRAW_MS = 400


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("demo") / "served", command="demo") as server:
        answer(server.api.get("/me", timeout=900))  # answered once the demo is filled
        yield server


@pytest.fixture(scope="module")
def evaluated(demo):
    run_job(demo.api, "/orbits/evaluation")
    return demo


def serious_faults(page):
    # Swagger UI's markup is its makers'.
    found = Axe().run(page, context={"exclude": ["#swagger"]}).response["violations"]
    serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
    return [
        (fault["id"], fault["nodes"][0]["html"], fault["nodes"][0]["failureSummary"])
        for fault in serious
    ]


def visit(page, address):
    page.goto(address, wait_until="networkidle")
    expect(page.locator(".notice.error")).to_have_count(0)
    assert serious_faults(page) == [], address


def test_the_demo_holds_real_work(demo, open_page):
    datasets = {each["name"]: each for each in items(demo.api, "/datasets")}
    assert [each["simulated"] for each in datasets.values()] == [False, True, True]
    simulated = [plot for plot in items(demo.api, "/plots") if plot["simulated"]]
    assert sum(plot["labelled"] for plot in simulated) == 264
    assert 1700 < items(demo.api, "/orbits/models")[-1]["labels_seen"] < 2100
    assert answer(demo.api.get("/orbits/queues"))["misclassified"] > 50
    page = open_page(demo)
    expect(page.locator("#telling-shot")).to_contain_text("LM")
    page.locator("#telling-orbit h3 a").click()
    shown(page)
    expect(page.locator("h1")).to_contain_text("simulated")
    expect(page.locator("#standing")).to_contain_text("first guessModelIisland")
    demo.restart()
    assert len(items(demo.api, "/orbits/models")) == 3


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_full_pages(evaluated, open_page, scheme):
    page = open_page(evaluated, color_scheme=scheme)
    for address in ADDRESSES:
        visit(page, address)


def test_every_page_is_whole_from_a_small_laptop_to_a_large_screen(evaluated, open_page):
    page = open_page(evaluated)

    def faults_at(width, height, address):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_timeout(REDRAW_MS)
        found = page.evaluate(LAYOUT_FAULTS, address not in WITHOUT_SCROLLING)
        return [f"{address} at {width}×{height}: {fault}" for fault in found]

    faults = []
    for address in ADDRESSES:
        page.goto(address)
        if address in ("/orbits/review", "/shots/1"):
            shown(page)
        page.wait_for_load_state("networkidle")
        faults += [fault for size in WINDOWS for fault in faults_at(*size, address)]
    assert faults == []
    assert faults_at(700, 400, ADDRESSES[-1]), "the check cannot fail"


def test_empty_pages_say_what_to_do(page):
    for address in (
        "/",
        "/orbits",
        "/orbits/review",
        "/orbits/grid",
        "/orbits/evaluation",
        "/shots",
        "/shots/clusters",
    ):
        visit(page, address)
        expect(page.locator("#empty")).to_be_visible()


def test_the_api_docs_work_offline(page):
    page.goto("/docs")
    page.get_by_text("Who Am I").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"role": "owner"')


def test_a_stranger_is_asked_for_a_token(open_page, server):
    page = open_page(server, token="wrong")
    assert serious_faults(page) == []
    page.get_by_label("Token").fill(server.api.headers["Authorization"].split()[1])
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing here yet")).to_be_visible()

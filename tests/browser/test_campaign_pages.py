from itertools import product

import pytest
from playwright.sync_api import expect

from tests.support.data import answer, import_shots, items, run_job, shot_with
from tests.support.pages import shown
from tests.support.shot_page import LOCKING, drag, view


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_campaign_is_searched_whatever_its_colouring(page, server):
    import_shots(
        server.api, a=shot_with("ST"), b=shot_with(*LOCKING), c=shot_with("ST", "LM", "ST")
    )
    run_job(server.api, "/shots/clusters", json={"k": 4, "variables": ["ip"]})
    page.goto("/shots")
    names = page.locator(".timeline .name")
    expect(names).to_have_count(3)
    page.get_by_label("Has").select_option("LM")
    page.get_by_label("for over").fill("20")
    page.get_by_label("for over").blur()
    expect(names).to_have_text(["b", "c"])
    page.keyboard.press("c")
    expect(page.locator("#legend .chip")).to_have_text([f"cluster #{n}" for n in (1, 2, 3, 4)])
    expect(names).to_have_text(["b", "c"])
    expect(page.locator("#timelines")).not_to_contain_text("Set aside")

    page.get_by_label("Sequence", exact=True).fill("RTM, ST")
    page.get_by_label("Gaps in the sequence").select_option("0.005")
    expect(names).to_have_text(["b"])
    page.locator("[name=at_most]").fill("0.3")
    page.locator("[name=at_most]").blur()
    expect(page.locator("#timelines")).to_contain_text("Choose the summary value")


def test_clusters_are_renamed_refitted_and_lead_to_their_shots(page, server):
    import_shots(server.api, a=shot_with(*LOCKING), b=shot_with("ST"))
    page.goto("/shots/clusters")
    expect(page.locator("#analytic")).to_contain_text("C_RTM")
    page.get_by_label("Name of cluster 2").fill("<quiet>")
    page.keyboard.press("Enter")
    expect(page.locator("#centres .chip")).to_have_text(["RTM", "<quiet>", "LM"])
    page.get_by_role("button", name="Refit").dblclick()
    expect(page.locator("#fits")).to_have_value("fit-3")
    page.get_by_label("Fit in use").select_option("fit-1")
    expect(page.locator("#centres .chip")).to_have_text(["RTM", "ST", "LM"])
    assert len(items(server.api, "/shots/clusters/fits")) == 3

    page.mouse.click(*middle(page.locator("#projections .point").first), delay=200)
    shown(page)
    start, end = view(page)
    assert end - start == pytest.approx(0.03)
    expect(page.locator("#others")).to_contain_text("k-means")


def test_in_three_dimensions_a_click_opens_a_shot_and_a_rotation_does_not(page, server):
    import_shots(server.api, a=shot_with(*LOCKING))
    figure = answer(server.api.get("/shots/clusters/figures"))["space"]
    assert {trace["type"] for trace in figure["data"]} == {"scatter3d"}  # no plane takes clicks
    page.goto("/shots/clusters")
    page.locator("#space canvas").first.wait_for()
    left, top = middle(page.locator("#space"))

    def point_at_a_sample():
        for down, across in product(range(-120, 160, 20), range(-120, 20, 20)):
            page.mouse.move(left + across, top + down)
            page.evaluate(
                "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
            )
            if page.locator("#space .hovertext", has_text=" s").count():
                return left + across, top + down
        raise AssertionError("No sample can be pointed at")

    x, y = point_at_a_sample()
    drag(page, (x, y), (x + 12, y))
    point_at_a_sample()
    assert page.url.endswith("/shots/clusters")
    page.mouse.down()
    page.mouse.up()
    assert shown(page) == "1"

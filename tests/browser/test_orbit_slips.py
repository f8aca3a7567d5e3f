"""Ordinary slips on the orbit pages save nothing that the reviewer did not mean."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.data import (
    answer,
    circles,
    exported,
    import_files,
    import_ncsx,
    items,
    label,
    labels_of,
    npy,
)
from tests.support.pages import orbit_labels, press_for_next, saved, shown


@pytest.fixture
def ncsx(server):
    import_ncsx(server.api)


def colleague_of(server):
    return answer(server.api.post("/reviewers", json={"name": "colleague"}))["token"]


def test_a_double_click_or_a_held_key_acts_once(page, server, ncsx):
    page.goto("/orbits/review")
    first = shown(page)
    page.locator("#accept").click()
    expect(page.locator("#content")).not_to_have_attribute("data-shown", first)
    second = shown(page)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.locator("#accept").focus()
    page.keyboard.down("Enter")
    expect(page.locator("#content")).not_to_have_attribute("data-shown", second)
    third = shown(page)
    page.keyboard.down("Enter")
    saved(page)
    assert (set(orbit_labels(server)), shown(page)) == ({first, second}, third)

    page.goto("/export")
    page.get_by_label("Name").fill("for the paper")
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    page.get_by_role("button", name="Freeze").dblclick()
    expect(page.locator("#snapshots")).to_contain_text("for the paper")
    assert len(sent) == 1


def test_an_error_leaves_the_menu_free_and_goes_with_its_cause(page, server):
    server.api.post("/snapshots", json={"name": "taken"})
    page.goto("/export")
    page.get_by_label("Name").fill("taken")
    page.keyboard.press("Enter")
    error, menu = (page.locator(part).bounding_box() for part in (".notice.error", ".top"))
    assert error["y"] >= menu["y"] + menu["height"]
    page.get_by_label("Name").fill("free")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.error")).to_have_count(0)


def test_undone_orbits_return_with_their_notes_and_the_counts_follow(page, server, ncsx):
    page.goto("/orbits/review")
    shown(page)
    page.get_by_label("Note").fill("on the skipped one")
    page.keyboard.press("Enter")
    press_for_next(page, " ")
    decided = [press_for_next(page, "a") for _ in range(3)]
    expect(page.locator("#queue")).to_contain_text("Unlabelled (15)")
    press_for_next(page, "u")
    press_for_next(page, "u")
    expect(page.locator("#left")).to_have_text("16 left, 1 skipped")
    assert [press_for_next(page, "a") for _ in range(2)] == decided[1:]
    saved(page)
    assert [row["note"] for row in exported(server.api, "orbits")] == [""] * 3


def test_an_empty_queue_says_who_holds_the_rest_and_what_limits_it(page, server, ncsx):
    items(server.client(colleague_of(server)), "/orbits/queue")
    page.goto("/orbits/review?plot_id=1")
    expect(page.locator("#empty")).to_contain_text("Colleagues have 18 open")
    expect(page.locator("#empty")).to_contain_text("limited to the plot “ncsx”")


def test_a_clash_is_asked_once_and_only_if_the_classes_differ(page, server, ncsx):
    for orbit, theirs in ((1, "stochastic"), (2, "island")):
        page.goto(f"/orbits/review?orbit={orbit}&points=1000")
        shown(page)
        label(server.api, orbit, theirs, scope="all")
        page.keyboard.press("3")
        page.keyboard.press("r")
        if theirs == "island":
            expect(page.locator("dialog tbody tr")).to_have_count(3)
            page.get_by_role("button", name="Use mine").click()
        saved(page)
        assert labels_of(server.api, orbit) == ["stochastic"] * 3


def test_a_lost_line_is_explained_and_takes_no_label(page, server):
    points = circles(3, 1000)
    points[1, 1:] = points[2] = np.nan
    import_files(server.api, "orbits", {"plot.npy": npy(points)})
    for orbit in (2, 3):
        page.goto(f"/orbits/review?orbit={orbit}")
        shown(page)
        expect(page.locator("#standing")).to_contain_text("lost")
        expect(page.locator("#island")).to_be_disabled()
        page.keyboard.press("z")
        page.keyboard.press("c")
        expect(page.locator("#curves")).to_contain_text("ldtheta")
        expect(page.locator(".notice.error")).to_have_count(0)


def test_a_long_orbit_comes_thinned_until_it_is_zoomed(page, server):
    import_files(server.api, "orbits", {"plot.npy": npy(circles(2, 7000))})
    page.goto("/orbits/review?orbit=1")
    expect(page.locator("#panels")).to_contain_text("6,000 points drawn")
    shown(page)
    page.keyboard.press("z")
    expect(page.locator("#panels")).to_contain_text("window 2 of")
    expect(page.locator("#panels")).not_to_contain_text("points drawn")


def test_the_grid_changes_only_the_card_that_was_meant(page, server, ncsx):
    page.goto("/orbits/grid")
    cards, framed = page.locator(".card"), page.locator(".card.chosen")
    expect(framed).to_have_count(18)

    def move_to_the_button_and_click():
        button = page.locator("#stochastic").bounding_box()
        page.mouse.move(button["x"] + 9, button["y"] + 9, steps=12)
        page.mouse.click(button["x"] + 9, button["y"] + 9)

    cards.nth(1).hover()
    move_to_the_button_and_click()
    expect(page.locator("#notices")).to_contain_text("Choose a card first")
    cards.nth(1).locator(".pictures").click()
    move_to_the_button_and_click()
    cards.nth(0).locator(".pictures").click()
    cards.nth(2).get_by_role("link").click()
    shown(page)
    page.go_back()
    expect(framed).to_have_count(17)

    page.set_viewport_size({"width": 1280, "height": 650})
    expect(cards).to_have_count(12)
    page.set_viewport_size({"width": 1440, "height": 900})
    expect(cards).to_have_count(18)
    page.set_viewport_size({"width": 1280, "height": 650})
    expect(cards).to_have_count(12)
    expect(cards.last).to_be_in_viewport(ratio=1)
    page.keyboard.press("a")
    expect(page.locator("#left")).to_have_text("6 left, 1 skipped")
    given = list(orbit_labels(server).values())
    assert (len(given), given.count("stochastic")) == (11, 1)
    page.keyboard.press("u")
    expect(framed).to_have_count(11)
    expect(cards.nth(1)).to_contain_text("yours")
    expect(page.locator("#left")).to_have_text("18 left")
    for left in (6, 0):
        page.keyboard.press("a")
        expect(page.locator("#left")).to_have_text(f"{left} left, 1 skipped")
        expect(cards).to_have_count(left)  # no key counts until they are drawn
    page.get_by_role("button", name="Go back to the 1 skipped or left out").click()
    expect(cards).to_have_count(1)


def test_a_blind_grid_stays_blind_and_undoes_no_label(open_page, server, ncsx):
    label(server.api, 5, "stochastic")
    page = open_page(server, colleague_of(server))
    page.goto("/orbits/review?orbit=1&points=1000")
    press_for_next(page, "q")
    page.goto("/orbits/grid?queue=second_opinion")
    page.locator(".card").get_by_role("link").click()
    assert shown(page) == "5/1000"
    expect(page.locator("#content .chip:visible")).to_have_count(0)
    page.keyboard.press("u")
    expect(page.locator("#notices")).to_contain_text("nothing to undo")
    press_for_next(page, "i")
    saved(page)
    assert orbit_labels(server) == {"1/1000": "quasiperiodic", "5/1000": "stochastic"}

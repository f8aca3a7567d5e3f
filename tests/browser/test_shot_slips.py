"""Ordinary slips on the shot page must save nothing that the reviewer did not mean."""

import pytest
from playwright.sync_api import expect

from tests.support.data import answer, exported, import_shots, items, shot_with
from tests.support.pages import press_for_next, saved, shown
from tests.support.shot_page import (
    LOCKING,
    bars,
    drag,
    labels,
    lane,
    open_shot,
    place,
    press,
    spans,
    type_times,
)


def states(page, server):
    saved(page)
    return [shot["state"] for shot in items(server.api, "/shots")]


def test_times_past_a_neighbour_are_kept_and_undo_keeps_the_selection(page, server):
    import_shots(server.api, a=shot_with(*LOCKING))
    open_shot(page)
    first, (_, start, end), neighbour, teeth = spans(labels(page, server)["suggested"])
    beyond = round(neighbour[2] + 0.02, 3)

    bars(page, "LM").click()
    type_times(page, end=beyond)
    assert lane(page, server) == [("LM", start, beyond)]
    assert spans(labels(page, server)["suggested"]) == [first, neighbour, teeth]
    expect(page.locator("#notices")).to_contain_text("stays as it was")
    press(page, "u")
    drag(page, place(page, "LM", end), place(page, "LM", beyond))
    assert lane(page, server) == [("LM", start, pytest.approx(beyond, abs=0.001))]
    press(page, "u")

    bars(page, "ST").click()
    press(page, "l", "u", "r")
    assert lane(page, server) == [("RTM", *teeth[1:])]


def test_accept_saves_the_rows_and_the_note_of_the_shot_in_view_alone(page, server):
    import_shots(server.api, a=shot_with(*LOCKING), b=shot_with("ST"), c=shot_with("RTM"))
    open_shot(page)
    suggested = spans(labels(page, server)["suggested"])
    press(page, "c")
    expect(page.locator("#others")).to_contain_text("k-means")
    page.get_by_role("button", name="Accept shot").dblclick(delay=150)
    expect(page.locator("#content")).to_have_attribute("data-shown", "2")
    assert states(page, server) == ["reviewed", "unreviewed", "unreviewed"]
    assert lane(page, server) == suggested

    page.locator("#note").fill("about b")
    press(page, "Enter", "n")
    expect(page.locator("#note")).to_have_value("")
    press(page, "]", "x")
    page.locator("#note").fill("about c")
    press(page, "Enter", "a")
    assert shown(page) == "2"
    saved(page)
    page.reload()
    expect(page.locator("#content")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#note")).to_have_value("about b")
    press(page, "a", "n")
    expect(page.locator("#notices")).to_contain_text("whole list is accepted")
    saved(page)
    rows = exported(server.api, "shots")
    notes = {(row["shot"], row[column]) for row in rows for column in ("note", "review_note")}
    assert {(shot, note) for shot, note in notes if note} == {("b", "about b"), ("c", "about c")}


def test_undo_in_a_blind_opinion_never_reaches_a_review(page, server):
    import_shots(server.api, a=shot_with("RTM"), b=shot_with("ST"))
    open_shot(page)
    press(page, "a")
    open_shot(page, "/shots/2?opinions=wanted")
    expect(bars(page, "ST")).to_have_count(0)
    press(page, "d", "u", "u")
    expect(page.locator("#notices")).to_contain_text("nothing to undo")
    assert states(page, server) == ["reviewed", "unreviewed"]


def test_an_edit_over_a_colleagues_acceptance_reopens_the_shot(page, server):
    import_shots(server.api, a=shot_with("ST"), b=shot_with("ST"))
    open_shot(page)
    server.api.post("/shots/1/labels", json={"start": 0.2, "end": 0.25, "event": "LM"})
    press(page, "]", "r")
    expect(page.get_by_role("dialog")).to_contain_text("0.2000 s to 0.2500 s")
    page.get_by_role("button", name="Keep theirs").click()
    expect(bars(page, "LM")).to_have_count(1)
    assert lane(page, server) == [("LM", 0.2, 0.25)]

    answer(server.api.post("/shots/1/accept", json={"base": labels(page, server)["base"]}))
    press(page, "]", "r")
    page.get_by_role("button", name="Use mine").click()
    assert [event for event, *_ in lane(page, server)] == ["RTM", "LM"]
    expect(page.locator("#state")).to_have_text("edited, not yet accepted")
    assert states(page, server)[0] == "edited"


def test_a_list_keeps_its_order_while_it_is_worked(page, server):
    import_shots(
        server.api, a=shot_with(*LOCKING), b=shot_with("ST", "LM", "ST"), c=shot_with("ST")
    )
    search = "?event=LM&state=open&sort=duration&descending=true"
    first, second = (str(shot["id"]) for shot in answer(server.api.get(f"/shots{search}"))["items"])
    page.goto(f"/shots{search}")
    expect(page.locator(".timeline")).to_have_count(2)
    page.keyboard.press("Enter")
    assert shown(page) == first
    bars(page, "LM").click()
    type_times(page, end=float(page.get_by_label("Start in seconds").input_value()) + 0.005)
    assert [press_for_next(page, key) for key in "aua"] == [first, second, first]
    saved(page)
    page.reload()
    assert (press_for_next(page, "p"), shown(page)) == (second, first)
    expect(page.locator("#place")).to_have_text("1 of 2")

    x, y = place(page, "LM", 0.02)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 30, y)
    press_for_next(page, "n")
    page.mouse.up()
    assert lane(page, server, second) == []
    page.get_by_role("link", name="Campaign").click()
    expect(page.get_by_label("Has")).to_have_value("LM")

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.data import answer, import_shots, jddb, shot_with
from tests.support.pages import painted_pixels, shown
from tests.support.shot_page import (
    LOCKING,
    bars,
    drag,
    labels,
    lane,
    open_shot,
    place,
    press,
    press_for_view,
    spans,
    type_times,
)


def test_import_zoom_move_a_boundary_relabel_undo_and_restart(page, server):
    page.goto("/import")
    file = {"name": "sim-a.hdf5", "mimeType": "", "buffer": jddb(shot_with(*LOCKING).shot)}
    page.locator("#shots-files").set_input_files(file)
    expect(page.locator("#files")).to_contain_text("500 kHz")
    page.get_by_role("button", name="Import", exact=True).click()
    shown(page)
    assert painted_pixels(page, "signals") > 20_000

    for _ in range(10):
        press_for_view(page, "+")
    with page.expect_response("**/figure*") as fetched:
        start, end = press_for_view(page, "+")
    assert end - start < 0.0005
    assert pytest.approx(min(trace.get("dx", 1) for trace in fetched.value.json()["data"])) == 2e-6
    press_for_view(page, "0")

    _, (_, locking, _), *untouched = spans(labels(page, server)["suggested"])
    assert lane(page, server) == []
    drag(page, place(page, "LM", locking), place(page, "LM", locking + 0.02))
    moved = lane(page, server)
    assert moved[0][2] == moved[1][1] == pytest.approx(locking + 0.02, abs=0.001)
    assert spans(labels(page, server)["suggested"]) == untouched
    expect(bars(page, "RTM")).to_have_text(["RTM", "RTM?"])

    bars(page, "ST").click()
    expect(page.locator("#reason")).to_contain_text("The model is")
    press(page, "l")
    relabelled = lane(page, server)
    assert [event for event, *_ in relabelled] == ["RTM", "LM", "LM"]
    expect(page.locator("[data-event=ST] .covered")).to_have_count(1)
    press(page, "Delete")
    assert len(lane(page, server)) == 2
    press(page, "u")
    expect(bars(page, "LM")).to_have_count(2)

    server.restart()
    page.reload()
    expect(bars(page, "LM")).to_have_count(2)
    assert lane(page, server) == relabelled
    press(page, "u")
    expect(bars(page, "ST")).to_have_text(["ST?"])


def test_split_merge_draw_type_and_own_events(page, server):
    import_shots(server.api, a=shot_with("RTM"))
    open_shot(page)
    press(page, "]", "x")
    expect(bars(page, "RTM").last).to_have_css("border-left-width", "1px")
    press(page, "]", "s")
    (_, start, cut), (second, same_cut, end) = lane(page, server)
    assert (second, same_cut) == ("ST", cut)

    type_times(page, start=0.4321)
    assert lane(page, server) == [("RTM", start, 0.4321), ("ST", 0.4321, end)]
    type_times(page, end=0.1)
    expect(page.locator("#notices")).to_contain_text("must end after")
    page.get_by_label("End in seconds").fill("500")
    page.get_by_role("button", name="Accept shot").click()
    expect(page.locator("#notices")).to_contain_text("times are in seconds")
    press(page, "[", "m")
    assert lane(page, server) == [("RTM", start, end)]

    page.get_by_label("Name of a new event type").fill("<burst>")
    page.keyboard.press("Enter")
    drag(page, place(page, "<burst>", 0.3), place(page, "<burst>", 0.35))
    assert [event for event, *_ in lane(page, server)] == ["RTM", "<burst>"]
    page.get_by_label("mirnov").uncheck()
    expect(page.locator("#signals")).not_to_contain_text("Mirnov (a.u.)")


def test_points_are_added_moved_and_removed_and_a_hidden_row_is_not_accepted(page, server):
    import_shots(server.api, a=shot_with("ST"))
    answer(server.api.post("/shots/event-types", json={"name": "pellet", "instant": True}))
    open_shot(page)

    def pellets():
        return labels(page, server)["points"].get("pellet", [])

    page.mouse.dblclick(*place(page, "pellet", 0.2))
    page.mouse.move(place(page, "pellet", 0.3)[0], 600)
    press(page, page.get_by_role("button", name="pellet").get_attribute("data-key"))
    assert pellets() == pytest.approx([0.2, 0.3], abs=0.001)
    drag(page, place(page, "pellet", 0.3), place(page, "pellet", 0.4))
    assert pellets() == pytest.approx([0.2, 0.4], abs=0.002)
    type_times(page, start=0.41)
    press(page, "[", "Delete")
    assert pellets() == [0.41]

    crashes = labels(page, server)["suggested_points"]["crash"]
    page.mouse.click(*place(page, "crash", crashes[5]))
    expect(page.locator("#reason")).to_contain_text("suggested. The model is")
    page.get_by_role("checkbox", name="crash").uncheck()
    expect(page.locator("#hidden-rows")).to_contain_text("left out of Accept: crash")
    press(page, "Delete", "a")
    accepted = labels(page, server)
    assert (accepted["state"], accepted["suggested_points"]) == ("reviewed", {"crash": crashes})
    assert "ST" in accepted["coverage"]
    assert "crash" not in accepted["coverage"]


def test_a_crowded_shot_is_drawn_by_the_pixel_and_takes_an_edit(page, server):
    import_shots(server.api, a=shot_with("RTM"))
    answer(server.api.post("/shots/event-types", json={"name": "burst"}))
    times = np.linspace(0.1, 0.5, 5001).round(6).tolist()
    bursts = [{"event": "burst", "start": time, "end": time + 4e-5} for time in times]
    answer(
        server.api.put("/shots/1/intervals", json={"intervals": bursts, "points": {"crash": times}})
    )
    open_shot(page)
    assert page.locator("#lanes *").count() < 100
    for event in ("crash", "burst"):
        page.mouse.click(*place(page, event, 0.3))
        press(page, "Delete")
    press(page, "a")
    accepted = labels(page, server)
    counts = len(accepted["intervals"]), len(accepted["points"]["crash"])
    assert (accepted["state"], counts) == ("reviewed", (5000, 5000))

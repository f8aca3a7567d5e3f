import pytest
from playwright.sync_api import expect

from tests.support.data import answer, import_shots, items, jddb, shot_with
from tests.support.pages import painted_pixels, press_for_next, saved, shown

LOCKING = ("RTM", "LM", "RTM", "ST")


def lane(page, server, shot=1):
    saved(page)
    intervals = answer(server.api.get(f"/shots/{shot}/intervals"))["intervals"]
    return [(each["event"], each["start"], each["end"]) for each in intervals]


def drag(page, start, pixels):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + pixels, start[1], steps=4)
    page.mouse.up()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press_for_view(page, key):
    """Returns the times in view once they are drawn sharp."""
    before = page.locator("#signals").get_attribute("data-view")
    page.keyboard.press(key)
    expect(page.locator("#signals")).not_to_have_attribute("data-view", before)
    return [float(time) for time in page.locator("#signals").get_attribute("data-view").split(",")]


def test_import_zoom_move_a_boundary_relabel_undo_and_restart(page, server):
    page.goto("/import")
    file = {"name": "sim-a.hdf5", "mimeType": "", "buffer": jddb(shot_with(*LOCKING).shot)}
    page.locator("#shots-files").set_input_files(file)
    expect(page.locator("#files")).to_contain_text("sxr: sxr, 500 kHz")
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

    suggested = answer(server.api.get("/shots/1"))["timelines"]["default"]["intervals"]
    assert lane(page, server) == []
    drag(page, middle(page.locator("[data-event=LM] .edge[data-side=start]")), 40)
    moved = lane(page, server)
    assert moved[0][2] == moved[1][1] == pytest.approx(suggested[1]["start"] + 0.024, abs=0.005)

    page.locator("[data-event=ST] .span").click()
    expect(page.locator("#reason")).to_contain_text("The model is")
    page.keyboard.press("l")
    relabelled = lane(page, server)
    assert [event for event, *_ in relabelled] == ["RTM", "LM", "RTM", "LM"]
    page.keyboard.press("Delete")
    assert len(lane(page, server)) == 3
    page.keyboard.press("u")
    expect(page.locator("[data-event=LM] .span")).to_have_count(2)

    server.restart()
    page.reload()
    expect(page.locator("[data-event=LM] .span")).to_have_count(2)
    assert lane(page, server) == relabelled
    page.keyboard.press("u")
    expect(page.locator("[data-event=LM] .span")).to_have_count(1)


def test_split_merge_draw_type_and_own_events(page, server):
    import_shots(server.api, a=shot_with("RTM"))
    page.goto("/shots/1")
    shown(page)
    for key in "]x]s":
        page.keyboard.press(key)
    (_, start, cut), (second, same_cut, end) = lane(page, server)
    assert (second, same_cut) == ("ST", cut)

    page.get_by_label("Start in seconds").fill("0.4321")
    page.keyboard.press("Enter")
    assert lane(page, server) == [("RTM", start, 0.4321), ("ST", 0.4321, end)]
    page.get_by_label("End in seconds").fill("0.1")
    page.keyboard.press("Enter")
    expect(page.locator("#notices")).to_contain_text("must end after")
    page.get_by_label("End in seconds").fill("500")
    page.get_by_role("button", name="Accept shot").click()
    expect(page.locator("#notices")).to_contain_text("times are in seconds")
    for key in ("Escape", "[", "m"):
        page.keyboard.press(key)
    assert lane(page, server) == [("RTM", start, end)]

    page.get_by_label("Name of a new event type").fill("<ELM>")
    page.keyboard.press("Enter")
    drag(page, middle(page.locator("[data-event='<ELM>']")), 60)
    assert [event for event, *_ in lane(page, server)] == ["RTM", "<ELM>"]
    page.get_by_label("mirnov").uncheck()
    expect(page.locator("#signals")).not_to_contain_text("Mirnov (a.u.)")


def test_the_campaign_is_searched_and_reviewed_in_turn(page, server):
    import_shots(
        server.api, a=shot_with("ST"), b=shot_with(*LOCKING), c=shot_with("ST", "LM", "ST")
    )
    page.goto("/shots")
    expect(page.locator(".timeline")).to_have_count(3)
    page.get_by_label("Has").select_option("LM")
    page.get_by_label("for over").fill("20")
    page.get_by_label("for over").blur()
    expect(page.locator(".timeline .name")).to_have_text(["b", "c"])
    page.keyboard.press("Enter")
    assert press_for_next(page, "n") == "2"
    press_for_next(page, "p")
    page.keyboard.press("c")
    expect(page.locator("#lanes")).to_contain_text("Model: k-means")
    page.keyboard.press("c")
    assert press_for_next(page, "a") == "2"
    saved(page)
    assert [shot["state"] for shot in items(server.api, "/shots")] == [
        "unreviewed",
        "reviewed",
        "unreviewed",
    ]
    assert press_for_next(page, "u") == "3"
    assert lane(page, server, 2) == []


def test_a_drag_never_reaches_the_next_shot(page, server):
    import_shots(server.api, a=shot_with("RTM"), b=shot_with("ST"))
    page.goto("/shots/1")
    shown(page)
    x, y = middle(page.locator("[data-event=RTM] .edge[data-side=start]"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 30, y)
    press_for_next(page, "n")
    page.mouse.up()
    assert lane(page, server, 2) == []


def test_a_stale_tab_is_shown_the_other_lane(page, server):
    import_shots(server.api, a=shot_with("ST"))
    page.goto("/shots/1")
    shown(page)
    server.api.post("/shots/1/labels", json={"start": 0.2, "end": 0.25, "event": "LM"})
    for key in "]r":
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("0.2000 s to 0.2500 s")
    page.get_by_role("button", name="Keep theirs").click()
    expect(page.locator("[data-event=LM] .span")).to_have_count(1)
    assert lane(page, server) == [("LM", 0.2, 0.25)]


def test_a_cluster_point_opens_its_shot_at_its_time(page, server):
    import_shots(server.api, a=shot_with(*LOCKING), b=shot_with("ST"))
    page.goto("/shots/clusters")
    expect(page.locator("#analytic")).to_contain_text("C_RTM")
    page.mouse.click(*middle(page.locator("#projections .point").first), delay=200)
    shown(page)
    start, end = map(float, page.locator("#signals").get_attribute("data-view").split(","))
    assert end - start == pytest.approx(0.03)
    expect(page.locator("#lanes")).to_contain_text("Model: k-means")

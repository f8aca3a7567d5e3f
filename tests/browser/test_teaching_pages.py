from playwright.sync_api import expect

from tests.support.data import exported, import_files, items
from tests.support.lessons import lesson_file, truth
from tests.support.shot_page import open_shot, place


def labelled(server):
    return [(row["shot"], row["event"]) for row in exported(server.api, "shots") if row["event"]]


def test_an_event_is_found_by_example_and_then_taught(page, server):
    import_files(server.api, "shots", {f"L{n}.csv": lesson_file(n) for n in range(1, 6)})
    server.api.post("/shots/event-types", json={"name": "<whistle>"})
    marks = [{"start": e.start, "end": e.end, "event": "<whistle>"} for e in truth(1, "whistle")]
    server.api.put("/shots/1/intervals", json={"base": None, "intervals": marks, "reviewed": True})
    open_shot(page)
    page.keyboard.press("i")
    expect(page.locator("#notices")).to_contain_text("Select an event")

    page.mouse.click(*place(page, "<whistle>", (marks[0]["start"] + marks[0]["end"]) / 2))
    page.keyboard.press("i")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("Alike in")).to_have_value("coil")
    page.keyboard.press("ArrowRight")
    seen = dialog.locator("[aria-current=true] a").inner_text()
    for key in "yynu":
        page.keyboard.press(key)
    dialog.get_by_role("button", name="Undo").click()
    expect(dialog.get_by_role("status")).to_contain_text("1 confirmed and 0 rejected")
    assert labelled(server)[3:] == [(seen, "<whistle>")]
    page.keyboard.press("Escape")

    page.goto("/shots/models")
    row = page.locator("#types tr", has_text="whistle")
    expect(row).to_contain_text("none yet")
    page.get_by_role("button", name="Train").dblclick()
    expect(row).to_contain_text("reads coil")
    assert [run["name"] for run in items(server.api, "/shots/models")] == ["default", "run-1"]
    expect(row.get_by_role("link")).to_have_count(3)
    row.get_by_role("button", name="Rename").click()
    page.keyboard.type("whistler\n")
    expect(row).to_contain_text("whistler")
    row.get_by_role("button", name="Retire").click()
    expect(row).to_contain_text("retired")

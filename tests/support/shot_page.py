"""What a person does on the shot page."""

from playwright.sync_api import expect

from tests.support.data import answer
from tests.support.pages import saved, shown

LOCKING = ("RTM", "LM", "RTM", "ST")


def open_shot(page, address="/shots/1"):
    page.goto(address)
    return shown(page)


def labels(page, server, shot=1):
    saved(page)
    return answer(server.api.get(f"/shots/{shot}/intervals"))


def spans(intervals):
    return [(each["event"], each["start"], each["end"]) for each in intervals]


def lane(page, server, shot=1):
    """The reviewer's own intervals."""
    return spans(labels(page, server, shot)["intervals"])


def bars(page, event):
    return page.locator(f"[data-event='{event}'] .span:not(.covered, .cannot-tell, .selected)")


def place(page, event, time):
    """The pixel of a time in an event's row."""
    box = page.locator(f"[data-event='{event}']").bounding_box()
    start, end = view(page)
    return box["x"] + box["width"] * (time - start) / (end - start), box["y"] + box["height"] / 2


def view(page):
    return [float(time) for time in page.locator("#signals").get_attribute("data-view").split(",")]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def press(page, *keys):
    """Each key waits until the page takes keys again."""
    for key in keys:
        shown(page)
        page.keyboard.press(key)
    shown(page)


def press_for_view(page, key):
    """Returns the times in view once they are drawn sharp."""
    before = page.locator("#signals").get_attribute("data-view")
    page.keyboard.press(key)
    expect(page.locator("#signals")).not_to_have_attribute("data-view", before)
    return view(page)


def type_times(page, **times):
    for side, time in times.items():
        page.get_by_label(f"{side.title()} in seconds").fill(str(time))
    page.keyboard.press("Enter")

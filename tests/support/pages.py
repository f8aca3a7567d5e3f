"""What a person does on the pages."""

from playwright.sync_api import expect

from tests.support.data import exported, items


def drop(page, kind, name, content):
    files = page.evaluate_handle(
        """([name, bytes]) => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([new Uint8Array(bytes)], name));
            return dropped;
        }""",
        [name, list(content)],
    )
    page.locator(f"[data-kind={kind}]").dispatch_event("drop", {"dataTransfer": files})


def shown(page):
    """The orbit and length, or the shot, that is drawn."""
    content = page.locator("#content[data-shown]:not([aria-busy=true])")
    return content.get_attribute("data-shown")


def press_for_next(page, key):
    """Presses a key, and returns what was shown before it moved on."""
    before = shown(page)
    page.keyboard.press(key)
    moved_on = f"#content[data-shown]:not([data-shown='{before}']):not([aria-busy=true])"
    page.locator(f"{moved_on}, #empty:visible").first.wait_for()
    return before


def saved(page):
    expect(page.locator("body")).not_to_have_attribute("data-saving", "true")


def painted_pixels(page, chart):
    return page.locator(f"#{chart} > canvas").evaluate(
        """(canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
            .data.filter((value, index) => index % 4 === 3 && value > 128).length"""
    )


def orbit_labels(server):
    """By "orbit id/points", as the page names what it shows."""
    rows = exported(server.api, "orbits")
    ids = {each["orbit"]: each["orbit_id"] for each in items(server.api, "/plots/1/orbits")}
    return {f"{ids[row['orbit']]}/{row['points']}": row["class"] for row in rows}

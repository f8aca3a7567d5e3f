from playwright.sync_api import expect

from tests.support.arrays import two_mode_shot
from tests.support.data import import_shots, items
from tests.support.pages import saved
from tests.support.shot_page import open_shot, press, view


def test_a_mode_is_found_explained_corrected_and_undone(page, server):
    import_shots(server.api, arrays=two_mode_shot())
    page.goto("/shots")
    page.get_by_label("Mode m/n").fill("3/2")
    page.get_by_label("Whether the mode locks").select_option("true")
    expect(page.locator("#found")).to_have_text("0 shots")
    page.get_by_label("Mode m/n").fill("2/1")
    page.keyboard.press("Tab")
    expect(page.locator(".timeline")).to_have_count(1)

    open_shot(page)
    modes = page.locator("#modes")
    expect(page.locator("#signals")).to_contain_text("n = 2")
    modes.get_by_role("button", name="3/2").click()
    expect(modes).to_contain_text("probes fit m = 3 and n = 2")
    expect(modes.locator(".mode-fit")).to_contain_text("θ (°), m = 3")

    modes.get_by_label("m", exact=True).fill("4")
    modes.get_by_label("n", exact=True).fill("3")
    page.keyboard.press("Enter")
    expect(modes.get_by_role("button", name="4/3")).to_contain_text("corrected")
    expect(page.locator("#signals")).to_contain_text("n = 3")
    press(page, "u")
    expect(modes.get_by_role("button", name="3/2")).not_to_contain_text("corrected")
    saved(page)
    assert items(server.api, "/shots", mode="4/3") == []

    modes.get_by_role("button", name="Show its cycles").click()
    expect(page.locator("#signals")).to_contain_text("Mirnov signal by θ")
    start, end = view(page)
    assert end - start < 0.001

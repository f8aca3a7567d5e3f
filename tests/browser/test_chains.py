from playwright.sync_api import expect

from tests.support.data import import_files, npy
from tests.support.pages import painted_pixels
from tests.support.pendulum import Pendulum


def test_chains_are_drawn_listed_and_followed(page, server):
    for name, half_width in (("narrow", 0.012), ("wide", 0.03)):
        lines = Pendulum(half_width=half_width).lines()
        import_files(server.api, "orbits", {f"{name}.npy": npy(lines)}, dataset="scan")
    page.goto("/orbits/plots/2")
    expect(page.locator("#shares")).to_contain_text("8% islands")

    page.get_by_text("Your own curves").click()
    wall = {"name": "wall.csv", "mimeType": "text/csv", "buffer": b"R,Z\n2.2,-1\n3.8,-1\n"}
    page.get_by_label("A table of curves").set_input_files(wall)
    expect(page.get_by_role("button", name="wall")).to_be_visible()
    drawn = painted_pixels(page, "section")
    page.keyboard.press("c")
    assert painted_pixels(page, "section") < drawn - 500

    shown_height = "() => { const [low, high] = document.querySelector('#section .plot').layout.yaxis.range; return high - low }"  # noqa: E501
    whole = page.evaluate(shown_height)
    page.get_by_role("button", name="m = 3").click()
    page.wait_for_function(f"() => ({shown_height})() < {0.8 * whole}")

    page.goto("/orbits")
    expect(page.get_by_text("plot, in order")).to_be_visible()
    page.get_by_label("Name of the parameter").fill("coil current")
    for name, value in (("narrow", "1"), ("wide", "2")):
        page.get_by_label(f"Time or parameter of {name}").fill(value)
        page.keyboard.press("Tab")
    expect(page.locator(".xtitle")).to_have_text("coil current")

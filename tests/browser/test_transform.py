import numpy as np
from playwright.sync_api import expect

from tests.support.data import circles, import_files, items, npy


def test_one_click_picks_iota_for_a_plot_and_another_for_its_dataset(page, server):
    files = {f"{n}.npy": npy(circles(n, 200, 0.6 * np.sqrt(2))) for n in (3, 4)}
    import_files(server.api, "orbits", files, dataset="scan")
    page.goto("/orbits/plots/1")
    page.get_by_label("Punctures per turn").fill("1")
    page.keyboard.press("Enter")
    right, first_row = page.get_by_role("button", name="0.849 to"), page.locator("#orbits tbody tr")
    expect(right).to_be_visible()
    expect(first_row.first).not_to_contain_text("0.848")

    right.dblclick()
    expect(first_row.first).to_contain_text("0.8485")
    page.get_by_role("button", name="Set for dataset").click()
    expect(page.locator("#iota-note")).to_contain_text("2 of the dataset's 2 plots")
    assert round(items(server.api, "/plots/2/orbits")[0]["iota"], 4) == 0.8485

    page.get_by_label("Rough value", exact=True).fill("1")
    page.keyboard.press("Enter")
    expect(page.locator("#iota-note")).to_contain_text("does not single out")
    expect(first_row.first).not_to_contain_text("0.848")

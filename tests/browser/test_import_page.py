import io

import numpy as np
from playwright.sync_api import expect

from tests.support.data import answer, circles, import_files, items, npy

TIME = np.arange(3000) / 1e5
WAVES = np.sin(np.outer([0.3, 0.4, 0.5], np.arange(3000)))


def choose(page, zone, files):
    given = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    page.locator(f"#{zone}-files").set_input_files(given)
    expect(page.locator("#preview")).to_be_visible()


def npz(**arrays):
    content = io.BytesIO()
    np.savez(content, time=TIME, **arrays)
    return content.getvalue()


def test_one_click_after_typing_imports_and_the_report_outlives_a_reload(page, server):
    page.goto("/import")
    choose(page, "orbits", {"a.npy": npy(circles()), "b.csv": b"orbit,R,Z\n0,1,oops\n"})
    page.get_by_label("Axis R,Z").fill("north")
    page.keyboard.press("Enter")
    expect(page.locator("#files")).to_contain_text("axis: Give two numbers")
    page.get_by_label("Axis R,Z").fill("")
    page.get_by_label("Field periods").fill("3")
    page.locator("#store").click()
    for _ in ("as imported", "after a reload"):
        expect(page.locator("#report h2")).to_have_text("1 imported, 1 failed")
        page.reload()
    assert answer(server.api.get("/plots/1"))["field_periods"] == 3


def test_each_kind_of_file_gets_its_roles_and_enter_saves_the_profile(page, server):
    page.goto("/import")
    probes = {f"probe {number}": wave for number, wave in enumerate(WAVES)}
    choose(page, "shots", {"1.npz": npz(**probes, other=TIME), "2.npz": npz(camera=2 + WAVES)})
    page.get_by_label("Several channels as mirnov").click()
    page.get_by_label("Show only names with").fill("probe")
    page.get_by_role("button", name="Tick all shown").click()
    page.get_by_role("button", name="Use these").click()
    expect(page.locator("#files")).to_contain_text("mirnov: probe 0, 100 kHz and 2 more")
    page.get_by_label("Kind of file").select_option(label="2 (npz)")
    expect(page.get_by_label("mirnov", exact=True)).to_have_value("")
    page.get_by_label("sxr", exact=True).select_option("camera")
    expect(page.locator("#files")).to_contain_text("sxr: camera[")

    page.locator("#profile-name").fill("Ours")
    page.keyboard.press("Enter")
    expect(page.locator("#options [name=profile]")).to_have_value("Ours")
    profile = items(server.api, "/shots/profiles")[-1]
    assert (profile["tags"]["sxr"], len(profile["arrays"]["mirnov"])) == (["camera"], 3)
    assert items(server.api, "/shots") == []

    page.locator("#store").click()
    expect(page.locator("#report h2")).to_have_text("2 imported")
    roles = [
        {each["role"] for each in answer(server.api.get(f"/shots/{n}"))["signals"]} for n in (1, 2)
    ]
    assert [each - {None} for each in roles] == [{"mirnov"}, {"sxr"}]


def test_an_open_page_shows_what_another_tab_corrects(page, server):
    files = {"1.npz": npz(first=WAVES[0], second=WAVES[1])}
    import_files(server.api, "shots", files, signal="sxr=first")
    with page.expect_response("**/jobs?state=done*"):
        page.goto("/shots/1")
    other = page.context.new_page()
    other.goto("/import")
    choose(other, "shots", files)
    other.get_by_label("sxr", exact=True).select_option("second")
    with page.expect_event("load"):
        other.locator("#store").click()
    expect(other.locator("#report h2")).to_have_text("1 updated")

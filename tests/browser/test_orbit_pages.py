import re

import pytest
from playwright.sync_api import expect

from tests.support.data import (
    NCSX_SMALL,
    answer,
    circles,
    exported,
    import_files,
    import_ncsx,
    items,
    label,
    labels_of,
    npy,
    upload,
)
from tests.support.pages import drop, orbit_labels, painted_pixels, press_for_next, saved, shown


def test_upload_relabel_undo_retrain_and_restart(page, server):
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    page.get_by_role("link", name="Import files").first.click()
    drop(page, "orbits", NCSX_SMALL.name, NCSX_SMALL.read_bytes())
    expect(page.locator("#files")).to_contain_text("6 of up to 1,000 points")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#summary")).to_contain_text("island 2")
    page.keyboard.press("Enter")

    first = press_for_next(page, "s")
    assert painted_pixels(page, "panels") > 2000
    expect(page.locator("#why")).to_contain_text("The path through one tree")
    skipped = press_for_next(page, " ")
    slip = press_for_next(page, "r")
    press_for_next(page, "u")
    assert shown(page) == slip
    page.keyboard.press("n")
    page.keyboard.type("it is <b>quite</b> regular")
    page.keyboard.press("Enter")
    press_for_next(page, "i")
    page.keyboard.press("t")
    expect(page.locator("#notices")).to_contain_text("Trained run-1 on 2 labels")

    server.restart()
    assert orbit_labels(server) == {first: "separatrix", slip: "island"}
    assert skipped not in orbit_labels(server)
    page.goto(f"/orbits/review?orbit={slip.split('/')[0]}")
    expect(page.locator("#standing")).to_contain_text("island confirmed")
    page.keyboard.press("h")
    expect(page.locator("#history li")).to_have_count(3)
    expect(page.locator("#history q")).to_have_text("it is <b>quite</b> regular")


def test_lengths_scopes_windows_and_the_last_decisions(page, server):
    import_ncsx(server.api)
    page.goto("/orbits/review?orbit=5")
    assert press_for_next(page, "ArrowLeft") == "5/1600"
    page.keyboard.press("z")
    expect(page.locator("#panels")).to_contain_text("window 2 of")
    page.keyboard.press("c")
    expect(page.locator("#curves")).to_contain_text("ldtheta")
    page.keyboard.press("2")
    press_for_next(page, "a")
    saved(page)
    assert labels_of(server.api, 5) == [None, "island", "island"]
    page.locator("#recent button").click()
    expect(page.locator("#content")).to_have_attribute("data-shown", "5/1500")
    page.keyboard.press("3")
    press_for_next(page, "s")
    saved(page)
    assert labels_of(server.api, 5) == ["separatrix"] * 3
    page.locator("#recent button").click()
    expect(page.locator("#content")).to_have_attribute("data-shown", "5/1500")
    press_for_next(page, "ArrowLeft")
    press_for_next(page, "r")
    expect(page.locator("#notices")).to_contain_text("keeps its confirmed label at 1,500 points")
    saved(page)
    assert labels_of(server.api, 5) == ["stochastic", "separatrix", "stochastic"]


def test_a_clash_shows_both_labels_and_overwrites_nothing_unseen(page, server):
    import_ncsx(server.api)
    for orbit, choice, expected in ((1, "Keep theirs", "island"), (2, "Use mine", "stochastic")):
        page.goto(f"/orbits/review?orbit={orbit}&points=1000")
        shown(page)
        label(server.api, orbit, "island", note="from another tab")
        page.keyboard.press("r")
        for text in ("island", "stochastic", "from another tab"):
            expect(page.get_by_role("dialog")).to_contain_text(text)
        assert labels_of(server.api, orbit)[0] == "island"
        page.get_by_role("button", name=choice).click()
        saved(page)
        assert labels_of(server.api, orbit)[0] == expected


def test_a_clash_left_unanswered_in_a_closed_tab_is_asked_again(page, server):
    import_ncsx(server.api)
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto("/orbits/review?orbit=1&points=1000")
        shown(tab)
    press_for_next(page, "q")
    saved(page)
    other.keyboard.press("r")
    expect(other.get_by_role("dialog")).to_be_visible()
    other.close()
    page.goto("/")
    expect(page.get_by_role("dialog")).to_contain_text("stochastic")
    assert labels_of(server.api, 1)[0] == "quasiperiodic"


def test_decisions_outlast_an_absent_server_and_a_lost_answer(page, server):
    import_ncsx(server.api)
    page.goto("/orbits/review")
    shown(page)
    page.wait_for_load_state("networkidle")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/orbits/labels", lose_the_answer, times=1)
    decided = {press_for_next(page, "s"): "separatrix"}
    saved(page)
    server.kill()
    decided[shown(page)] = "island"
    page.keyboard.press("i")
    expect(page.locator("#warning")).to_contain_text("1 decision kept in this browser")
    page.goto("about:blank")
    server.start()
    page.goto("/")
    expect(page.locator("#datasets")).to_contain_text("ncsx")
    saved(page)
    assert orbit_labels(server) == decided
    assert len(exported(server.api, "orbits", "history")) == 2


def test_reviewing_goes_on_by_itself_after_an_outage(page, server):
    import_ncsx(server.api)
    page.goto("/orbits/review")
    shown(page)
    page.route("**/api/**", lambda route: route.fulfill(status=500, body="a proxy's fault"))
    decided = set()
    while page.locator("#content[aria-busy=false]").count():
        decided.add(page.locator("#content").get_attribute("data-shown"))
        page.keyboard.press("i")
        page.wait_for_timeout(1000)
    page.unroute("**/api/**")
    decided.add(press_for_next(page, "i"))
    saved(page)
    assert set(orbit_labels(server)) == decided


def test_the_grid_confirms_only_what_is_framed(page, server):
    import_ncsx(server.api)
    page.goto("/orbits/grid?predicted=island")
    expect(page.locator(".card")).to_have_count(6)
    for key in ("x", "ArrowRight", "s", "a"):
        page.keyboard.press(key)
    expect(page.locator("#notices")).to_contain_text("Confirmed 5 labels")
    assert sorted(orbit_labels(server).values()) == ["island"] * 4 + ["separatrix"]
    page.keyboard.press("u")
    expect(page.locator(".card")).to_have_count(6)
    assert orbit_labels(server) == {}


def test_the_plot_page_moves_the_axis_saves_figures_and_opens_an_orbit(page, server):
    import_files(server.api, "orbits", {"<img src=x>.npy": npy(circles(1))})
    page.goto("/orbits/plots/1")
    expect(page.locator("h1")).to_have_text("<img src=x>")
    expect(page.locator("#profile svg").first).to_be_visible()
    for format, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with page.expect_download() as download:
            page.locator("#section").get_by_role("button", name=format).click()
        assert download.value.path().read_bytes().startswith(start)

    area = page.locator("#section .nsewdrag").bounding_box()
    middle = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2
    radius = min(area["width"], area["height"]) / 2 / 1.08
    page.keyboard.press("x")
    page.mouse.click(middle[0] + radius / 2, middle[1])
    expect(page.locator("#estimate")).to_be_enabled()
    assert answer(server.api.get("/plots/1"))["axis"] == pytest.approx([2.25, 0], abs=0.01)
    page.mouse.click(middle[0], middle[1] - radius)
    assert shown(page) == "1/1600"


def test_a_matrix_cell_a_leaf_and_a_comparison_open_their_orbits(page, server, examples):
    import_files(server.api, "orbits", {"ncsx.npz": (examples / "ncsx_simsopt.npz").read_bytes()})
    classes = {n: "I" if 16 <= n <= 21 or n == 3 else "Q" for n in range(23)}
    table = "orbit,class\n" + "\n".join(f"{n},{letter}" for n, letter in classes.items())
    server.api.post("/orbits/labels/import", files=upload({"labels.csv": table.encode()}))
    page.goto("/orbits/evaluation")
    page.get_by_role("button", name="Evaluate").click()
    expect(page.locator("#validation tbody tr")).to_have_count(4)
    page.get_by_role("button", name=re.compile("island to quasiperiodic")).first.click()
    shown(page)
    expect(page.locator("#queue")).to_contain_text("Labelled island, predicted quasiperiodic")
    expect(page.locator("#standing")).to_contain_text("island imported")
    expect(page.locator("#standing")).to_contain_text("quasiperiodic by the evaluation's 21 trees")
    orbit = press_for_next(page, "a").split("/")[0]
    saved(page)
    assert items(server.api, f"/orbits/{orbit}/labels")[0]["value"] == "quasiperiodic"
    page.go_back()
    page.locator("#tree .leaf button:visible").first.click()
    shown(page)

    page.goto("/orbits/models")
    page.get_by_role("button", name="Train on the labels").click()
    expect(page.locator("#rounds")).to_contain_text("held-out error")
    page.get_by_role("button", name="Compare").click()
    page.locator("#comparison .wrong").first.click()
    shown(page)
    expect(page.locator("#queue")).to_contain_text("by published")


def test_a_blind_second_opinion_shows_no_label_and_no_prediction(open_page, server):
    import_ncsx(server.api)
    label(server.api, 5, "stochastic")
    token = answer(server.api.post("/reviewers", json={"name": "colleague"}))["token"]
    page = open_page(server, token)
    page.goto("/orbits/review?queue=second_opinion")
    assert shown(page) == "5/1000"
    expect(page.locator("#content .chip:visible")).to_have_count(0)
    press_for_next(page, "i")
    saved(page)
    assert labels_of(server.api, 5)[0] == "stochastic"
    page.goto("/orbits/review?queue=disagreements")
    expect(page.locator("#standing")).to_contain_text("colleague's opinion")
    page.goto("/group")
    expect(page.locator("#orbits")).to_contain_text("colleague and owner")


def test_a_bad_file_is_explained_in_the_preview(page):
    page.goto("/import")
    drop(page, "orbits", "broken.csv", b"orbit,R,Z\n0,1,oops\n")
    expect(page.locator("#files .error")).to_contain_text(re.compile(r"broken\.csv.*oops"))
    expect(page.locator("#store")).to_be_disabled()

from playwright.sync_api import expect

from tests.support.data import circles, import_files, npy


def test_a_large_section_opens_thinned_and_is_completed_by_a_zoom(page, server):
    import_files(server.api, "orbits", {"large.npy": npy(circles(20, 4000))})
    with page.expect_response("**/figures?points=*") as first:
        page.goto("/orbits/plots/1")
    assert first.value.json()["thinned"]
    expect(page.locator("#profile svg").first).to_be_visible()
    page.locator("#section").hover()
    with page.expect_response("**/plots/1/figures*") as second:
        page.mouse.wheel(0, -300)
    assert not second.value.json()["thinned"]
    assert len(second.value.body()) > len(first.value.body())

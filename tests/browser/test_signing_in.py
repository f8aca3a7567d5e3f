"""A page saves only in the workspace and under the name that it shows."""

from playwright.sync_api import expect

from tests.support.data import answer, exported, import_ncsx
from tests.support.pages import press_for_next, saved, shown
from tests.support.server import TOKEN
from tests.support.threaded_server import ThreadedServer


def token_for(server, name):
    return answer(server.api.post("/reviewers", json={"name": name}))["token"]


def authors(server):
    return [row["author"] for row in exported(server.api, "orbits")]


def test_another_persons_link_in_a_second_tab_signs_nothing_in_the_first(page, server):
    import_ncsx(server.api)
    page.goto("/orbits/review")
    shown(page)
    second = page.context.new_page()
    second.goto(f"/?token={token_for(server, 'Zoë 李')}")
    expect(page.locator("#warning")).to_contain_text("now signed in as Zoë 李")
    page.keyboard.press("i")
    expect(page.locator("#warning")).to_contain_text("1 decision kept")
    expect(second.locator("#datasets")).to_contain_text("ncsx")
    assert authors(server) == []

    second.get_by_role("button", name="Sign out").click()
    expect(page.locator("#warning")).to_contain_text("You are not signed in")
    second.get_by_label("Token").fill(TOKEN)
    second.keyboard.press("Enter")
    saved(page)
    expect(page.locator("#warning")).to_be_hidden()
    assert authors(server) == ["owner"]


def test_decisions_wait_for_their_own_workspace(page, server, tmp_path):
    import_ncsx(server.api)
    page.goto("/orbits/review")
    shown(page)
    server.kill()
    page.keyboard.press("i")
    other = ThreadedServer(tmp_path / "another")
    other.port, other.url, other.api = server.port, server.url, server.client(TOKEN)
    with other:
        page.context.new_page().goto(f"/?token={TOKEN}")
        expect(page.locator("#warning")).to_contain_text("Another workspace now answers")
        expect(page.locator("#warning")).to_contain_text("1 decision kept")
    server.start()
    saved(page)
    assert authors(server) == ["owner"]


def test_a_wrong_token_and_a_revoked_one_are_told_and_the_link_is_kept(open_page, server):
    import_ncsx(server.api)
    page = open_page(server, token="")
    page.goto("/orbits/review?orbit=2&points=1500")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("Token").fill("mistyped")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("This token is not valid")
    page.get_by_label("Token").fill(token_for(server, "colleague"))
    page.keyboard.press("Enter")
    assert press_for_next(page, "i") == "2/1500"
    saved(page)

    server.api.post("/reviewers/revoke", json={"name": "colleague"})
    page.keyboard.press("i")
    expect(page.locator("#warning")).to_contain_text("Your token has been revoked")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Your token has been revoked")

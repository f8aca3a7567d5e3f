import re

import pytest

from fluxmark.web.assets import asset_folders
from fluxmark.web.pages.routes import PAGES
from tests.support.data import answer
from tests.support.fixtures import client_of
from tests.support.server import TOKEN, Server

SITE = "http://localhost"
# These POSTs store nothing but a search's cache.
READING = re.compile(
    r".*/(classify(/arrays)?|orbits/chains|shots/similar(/preparation)?|preview|cancel)"
)
OWNERS_ONLY = {
    "/reviewers",
    "/reviewers/revoke",
    "/datasets/1",
    "/orbits/labels/import",
    "/shots/labels/import",
    "/shots/event-types/merge",
    "/bin/1/restore",
    "/bin/empty",
    "/check",
    "/1/1/place",
    "/1/1/removal",
}


@pytest.fixture
def workspace(open_workspace):
    return open_workspace()


def routes(app):
    """Every operation in the API's description, and every page."""
    described = [(m.upper(), path) for path, its in app.openapi()["paths"].items() for m in its]
    for method, path in [*described, *(("GET", path) for path in [*PAGES, "/openapi.json"])]:
        filled = path.replace("{domain}", "orbits").replace("{undone}", "some-action")
        yield method, re.sub(r"{.*?}", "1", filled)


@pytest.mark.parametrize("token", [None, "wrong", TOKEN[:-1]])
def test_every_route_needs_a_token(workspace, token):
    stranger = client_of(workspace, token)
    walked = list(routes(stranger.app))
    assert len(walked) > 80
    for method, path in [*walked, ("GET", "/no/such/page")]:
        assert stranger.request(method, SITE + path).status_code == 401, path
    assert stranger.get(f"{SITE}/healthz").status_code == 200
    assert stranger.get(f"{SITE}/{asset_folders()['app']}/css/base.css").status_code == 200
    assert stranger.get(f"{SITE}/static/%2e%2e/api/v1/me").status_code == 404


def test_roles_are_enforced_on_every_write(api, invite):
    guest, reviewer = invite("guest", "read-only"), invite("colleague")
    for method, path in routes(api.app):
        if method != "GET" and not READING.fullmatch(path):
            assert guest.request(method, SITE + path).status_code == 403, path
            is_refused = reviewer.request(method, SITE + path).status_code == 403
            assert is_refused == (path.removeprefix("/api/v1") in OWNERS_ONLY), path


def test_the_link_moves_its_token_into_a_cookie(workspace):
    browser = client_of(workspace, None)
    assert browser.get("/me", params={"token": TOKEN}).status_code == 401
    response = browser.get(f"{SITE}/shots?event=LM&token={TOKEN}", follow_redirects=False)
    assert response.headers["location"] == "/shots?event=LM"
    assert "HttpOnly" in response.headers["set-cookie"]
    assert answer(browser.get("/me"))["role"] == "owner"
    elsewhere = browser.get(f"{SITE}//elsewhere.invalid/?token={TOKEN}", follow_redirects=False)
    assert elsewhere.headers["location"] == "/elsewhere.invalid/"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.invalid"}, 403),
        ({"Host": "localhost.rebound.invalid:80"}, 403),
        ({"Host": "[::1]:9000"}, 200),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": SITE}, 200),
    ],
)
def test_host_and_origin(api, headers, status):
    assert api.get("/me", headers=headers).status_code == status


def test_pages_carry_a_content_security_policy(api):
    policy = api.get(f"{SITE}/").headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "unsafe-eval" not in policy


@pytest.mark.parametrize("prefix_as_forwarded", ["", "/lab/fluxmark"])
def test_behind_a_proxys_path_prefix(open_workspace, prefix_as_forwarded):
    api = client_of(open_workspace(root_path="lab/fluxmark/", allowed_hosts="lab.invalid"))
    site = f"http://lab.invalid{prefix_as_forwarded}"
    assert '<base href="/lab/fluxmark/">' in api.get(f"{site}/orbits").text
    assert api.get(f"{site}/{asset_folders()['app']}/icon.png").status_code == 200
    assert api.get(f"{site}/api/v1/me", headers={"Origin": "https://lab.invalid"}).is_success
    link = api.get(f"{site}/shots?token={TOKEN}", follow_redirects=False)
    assert link.headers["location"] == "/lab/fluxmark/shots"


def test_by_default_a_private_token_is_made_and_stays_out_of_the_log(tmp_path):
    with Server(tmp_path / "workspace", token=None) as server:
        file = tmp_path / "workspace" / "token"
        token = file.read_text()
        assert server.api.get(f"{server.url}/?token={token}").status_code == 303
        server.restart()
        assert server.client(token).get("/me").is_success
    assert token not in server.log.read_text()
    assert "http://127.0.0.1" in server.log.read_text()
    for private in (file, file.parent, file.with_name("fluxmark.db")):
        assert private.stat().st_mode & 0o077 == 0

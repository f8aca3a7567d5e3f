import threading
from concurrent.futures import ThreadPoolExecutor, wait

from fluxmark.errors import Unavailable
from fluxmark.web.app import create_app
from tests.support.data import answer
from tests.support.fixtures import client_of

PAGE = "http://localhost/orbits/review"


def test_pages_show_the_progress_and_the_api_waits(open_workspace):
    workspace, may_end = open_workspace(), threading.Event()
    app = create_app(workspace, {"Simulating": lambda task: may_end.wait(60)})
    api = client_of(workspace, app=app)
    assert client_of(workspace, None, app).get(PAGE).status_code == 401
    assert api.get("http://localhost/healthz").is_success
    page = api.get(PAGE)
    assert "Simulating" in page.text
    assert "Refresh" in page.headers
    with ThreadPoolExecutor() as pool:
        call = pool.submit(api.get, "/datasets")
        assert wait([call], timeout=0.3).not_done
        may_end.set()
        assert answer(call.result())["items"] == []
    assert "Review orbits" in api.get(PAGE).text


def test_a_failed_preparation_gives_its_cause(open_workspace):
    def fail(task):
        raise Unavailable("The disk is full")

    workspace = open_workspace()
    api = client_of(workspace, app=create_app(workspace, {"Simulating": fail}))
    assert "The disk is full" in answer(api.get("/datasets"), 503)["error"]["message"]

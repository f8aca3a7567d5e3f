import http.client
import socket
from itertools import islice

import httpx2
import pytest

from fluxmark.errors import Unavailable
from fluxmark.services.exports import tables
from fluxmark.services.exports.tables import Export, in_batches
from fluxmark.services.shots.exports import EXPORTS
from tests.support.data import exported, import_ncsx, label
from tests.support.server import TOKEN
from tests.support.threaded_server import ThreadedServer

LONG = 30_000  # rows, which are more than the server holds back


@pytest.fixture
def server(tmp_path):
    with ThreadedServer(tmp_path / "served") as running:
        yield running


@pytest.fixture
def offer(monkeypatch):
    def offer_table(rows, then_fail):
        def batches(selection):
            yield from in_batches(({"text": f"{row:060}"} for row in range(rows)), ["text"])
            if then_fail:
                raise Unavailable("The disk is gone")

        monkeypatch.setitem(EXPORTS, "summary", Export("", batches))

    return offer_table


def as_a_proxy_asks(server):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        headers = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}"
        connection.sendall(
            f"GET /api/v1/shots/exports/summary HTTP/1.0\r\n{headers}\r\n\r\n".encode()
        )
        response = http.client.HTTPResponse(connection)
        response.begin()
        return response.status, response.getheader("Content-Length"), response.read()


def test_a_long_table_arrives_whole(server, offer):
    offer(LONG, then_fail=False)
    response = server.api.get("/shots/exports/summary")
    assert response.headers["Transfer-Encoding"] == "chunked"
    assert list(map(int, islice(response.text.splitlines(), 1, None))) == list(range(LONG))
    assert as_a_proxy_asks(server) == (200, str(len(response.content)), response.content)


def test_a_failure_never_passes_for_a_whole_file(server, offer):
    offer(10, then_fail=True)
    assert server.api.get("/shots/exports/summary").status_code == 503
    offer(LONG, then_fail=True)
    assert server.api.get("/shots/exports/summary?format=parquet").status_code == 503
    assert as_a_proxy_asks(server)[0] == 503
    with pytest.raises(httpx2.RemoteProtocolError):
        server.api.get("/shots/exports/summary")


def test_the_size_of_the_batches_changes_no_table(api, monkeypatch):
    for orbit_id in import_ncsx(api).values():
        label(api, orbit_id, "island", scope="longer")
    names = "labels", "history", "features", "predictions"
    at_once = [exported(api, "orbits", name) for name in names]
    monkeypatch.setattr(tables, "ROWS_PER_BATCH", 4)
    assert [exported(api, "orbits", name) for name in names] == at_once
    assert min(map(len, at_once)) > 4

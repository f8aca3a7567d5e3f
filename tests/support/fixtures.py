"""Workspaces on each database, and clients of their API."""

import os
import uuid

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import create_engine, make_url, text

from fluxmark.services.workspace import Workspace
from fluxmark.settings import Settings
from fluxmark.web.app import create_app
from tests.support.data import answer
from tests.support.server import TOKEN

POSTGRES = os.environ.get("FLUXMARK_TEST_POSTGRES")


@pytest.fixture(autouse=True)
def _no_real_workspace(monkeypatch, tmp_path):
    for name in Settings.model_fields:
        monkeypatch.delenv(f"FLUXMARK_{name.upper()}", raising=False)
    monkeypatch.setenv("FLUXMARK_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("FLUXMARK_AUTHOR", "owner")


@pytest.fixture
def new_postgres_database():
    """Makes empty databases on the server in FLUXMARK_TEST_POSTGRES, and gives their addresses."""
    if not POSTGRES:
        pytest.skip("FLUXMARK_TEST_POSTGRES names no PostgreSQL server")
    server = make_url(POSTGRES).set(drivername="postgresql+psycopg")
    engine, names = create_engine(server, isolation_level="AUTOCOMMIT"), []

    def create():
        names.append(f"fluxmark_test_{uuid.uuid4().hex}")
        with engine.connect() as connection:
            connection.execute(text(f"CREATE DATABASE {names[-1]}"))
        return server.set(database=names[-1]).render_as_string(hide_password=False)

    yield create
    with engine.connect() as connection:
        for name in names:
            connection.execute(text(f"DROP DATABASE {name} WITH (FORCE)"))
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database_url(request):
    """None stands for the workspace's own SQLite file."""
    is_default = request.param == "sqlite"
    return (lambda: None) if is_default else request.getfixturevalue("new_postgres_database")


@pytest.fixture
def open_workspace(tmp_path):
    opened = []

    def open_one(name="workspace", **settings):
        opened.append(Workspace(Settings(workspace=tmp_path / name, token=TOKEN, **settings)))
        return opened[-1]

    yield open_one
    for each in opened:
        each.close()


@pytest.fixture
def workspace(new_database_url, open_workspace):
    return open_workspace(database_url=new_database_url())


def client_of(workspace, token=TOKEN, app=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return TestClient(app or create_app(workspace), "http://localhost/api/v1", headers=headers)


@pytest.fixture
def api(workspace):
    return client_of(workspace)


@pytest.fixture
def invite(api):
    """A client for a new reviewer."""

    def invite_one(name, role="reviewer"):
        token = answer(api.post("/reviewers", json={"name": name, "role": role}))["token"]
        return client_of(None, token, api.app)

    return invite_one

"""Schemathesis against a served, populated workspace."""

import subprocess
import sys
from pathlib import Path

from tests.support.data import import_ncsx, import_shots, items, label, shot_with
from tests.support.server import TOKEN, Server

# Ids of things that exist, for the half of the requests that should get past a lookup.
CONFIGURATION = """
[parameters]
orbit_id = 1
plot_id = 1
shot_id = 1
"""


def fuzz(server, folder, configuration):
    (folder / "schemathesis.toml").write_text(configuration)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {TOKEN}", "--seed", "1", "--max-examples", "6"]
    command += ["--checks", "not_a_server_error,response_schema_conformance"]
    command += ["--phases", "examples,fuzzing", "--request-timeout", "120"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + server.log.read_text()[-4000:]


def test_no_request_causes_a_server_error(tmp_path, new_database_url):
    with Server(tmp_path / "served", database_url=new_database_url()) as server:
        label(server.api, import_ncsx(server.api)["4"], "island")
        import_shots(server.api, a=shot_with("RTM", "LM", "RTM", "ST"))
        for configuration in (CONFIGURATION, ""):
            fuzz(server, tmp_path, configuration)
        assert len(items(server.api, "/jobs")) > 10
        assert "Traceback" not in server.log.read_text()

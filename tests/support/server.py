"""A real server process on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx2

TOKEN = "the-owners-token"
COMMAND = [sys.executable, "-m", "fluxmark"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(settings):
    """Only these settings count, whatever the developer's shell has."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("FLUXMARK_")}
    given = {"token": TOKEN, "author": "owner", **settings}
    return inherited | {f"FLUXMARK_{k.upper()}": str(v) for k, v in given.items() if v}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class Server:
    def __init__(self, workspace, command="serve", **settings):
        self.settings = {"workspace": workspace, **settings}
        self.command = command
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = workspace.with_name(f"{workspace.name}.log")
        self.api = self.client(TOKEN)

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=300)

    def run(self, *arguments):
        """A command on the same workspace."""
        command = [*COMMAND, *map(str, arguments)]
        done = subprocess.run(
            command, env=environment(self.settings), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self):
        command = [*COMMAND, self.command, "--port", str(self.port), "--no-browser"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, env=environment(self.settings), stdout=log, stderr=log
            )
        wait_until(self._answers, seconds=300)
        return self

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx2.TransportError):
            return self.api.get(f"{self.url}/healthz").is_success

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self.api.close()

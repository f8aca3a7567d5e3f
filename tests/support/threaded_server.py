"""A server in the tests' own process, which spares them the seconds that a new one imports for."""

import threading

import uvicorn

from fluxmark.services.workspace import Workspace
from fluxmark.settings import Settings
from fluxmark.web.app import create_app
from tests.support.server import TOKEN, Server, wait_until


class ThreadedServer(Server):
    def start(self):
        self.workspace = Workspace(Settings(token=TOKEN, author="owner", **self.settings))
        config = uvicorn.Config(create_app(self.workspace), port=self.port, log_level="warning")
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, daemon=True)
        self._thread.start()
        wait_until(lambda: self._uvicorn.started)
        return self

    def kill(self):
        self._uvicorn.should_exit = True
        self._thread.join()
        self.workspace.close()

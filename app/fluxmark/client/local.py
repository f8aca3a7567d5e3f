"""A connection to a workspace folder, through the application itself."""

import secrets
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2
from pydantic import SecretStr

from fluxmark.client.connection import Connection, Location
from fluxmark.services.imports import uploads
from fluxmark.services.upkeep import catch_up
from fluxmark.services.workspace import Workspace
from fluxmark.settings import Settings
from fluxmark.web.app import create_app


class LocalConnection(Connection):
    def __init__(self, folder: Location | None, create: bool) -> None:
        token = secrets.token_urlsafe(24)
        settings = Settings(token=SecretStr(token), root_path="")
        if folder is not None:
            settings = settings.model_copy(
                update={"workspace": Path(folder).expanduser().absolute()}
            )
        with ExitStack() as resources:
            opened = Workspace(settings, "create" if create else "existing")
            self.workspace = resources.enter_context(opened)
            catch_up(opened, opened.task())
            transport = httpx2.ASGITransport(create_app(opened))
            super().__init__("http://localhost", token, resources.pop_all(), transport)
        self.address = str(opened.folder)

    def upload(self, paths: list[Path]) -> str:
        with suppress(OSError):  # Windows lets few users make links
            return uploads.link(self.workspace, paths)
        return super().upload(paths)

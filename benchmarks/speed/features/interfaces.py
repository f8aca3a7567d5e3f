"""What the tables of features share."""

from pathlib import Path

from tests.support.data import answer
from tests.support.server import Server

HEADING = "Work", "Size", "Browser", "REST", "Command", "Python"


def post_file(server: Server, path: str, file: Path, **parameters: object) -> object:
    with file.open("rb") as content:
        files = {"files": (file.name, content)}
        return answer(server.api.post(path, files=files, params=parameters))

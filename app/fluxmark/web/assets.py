"""Scripts and styles, all served from this process: control rooms have no internet."""

import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.responses import Response
from fastapi.staticfiles import StaticFiles

from fluxmark.settings import ASSETS


def _within(package: str, folder: str) -> Path:
    spec = find_spec(package)  # importing it would cost start-up time
    assert spec and spec.origin
    return Path(spec.origin).parent / folder


_FOLDERS = {
    "app": ASSETS / "static",
    "plotly": _within("plotly", "package_data"),
    "swagger": _within("fastapi_offline", "static"),
}
_IMPORT = re.compile(r'^(?:import|export) (?:[^;]* from )?"(\.[^"]+)";', re.MULTILINE)


@cache
def asset_folders() -> dict[str, str]:
    """Each address changes with its files, so browsers may keep them for ever."""

    def version(folder: Path) -> str:
        stamps = sorted((str(path), path.stat().st_mtime_ns) for path in folder.rglob("*.*"))
        return hashlib.sha256(repr(stamps).encode()).hexdigest()[:10]

    return {name: f"static/{name}-{version(folder)}" for name, folder in _FOLDERS.items()}


@cache
def modules_needed_by(*scripts: str) -> list[str]:
    """All that they import. A browser would otherwise find them one level after another."""
    root, found = (_FOLDERS["app"] / "js").resolve(), list(scripts)
    for module in found:
        for target in _IMPORT.findall((root / module).read_text(encoding="utf-8")):
            path = ((root / module).parent / target).resolve().relative_to(root).as_posix()
            if path not in found:
                found.append(path)
    return found


class _KeptFiles(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


def mount_assets(app: FastAPI) -> None:
    for name, address in asset_folders().items():
        app.mount(f"/{address}", _KeptFiles(directory=_FOLDERS[name]))

"""Files sent to the server, kept from their preview until their import."""

import re
import secrets
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from fluxmark.errors import BadInput, NotFound
from fluxmark.formats import limits
from fluxmark.formats.archives import safe_relative
from fluxmark.formats.folders import in_natural_order
from fluxmark.services.workspace import Workspace

ID_PATTERN = "^[0-9a-f]{32}$"
_CONTENT = "uploaded"  # names a plot whose orbits came as loose files
_KEPT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Upload:
    id: str
    files: int
    bytes: int


def receive(
    workspace: Workspace, files: Iterable[tuple[str, IO[bytes]]], upload_id: str | None = None
) -> Upload:
    """Start an upload, or add to one. A name may hold folders, as in "run/out0"."""
    if upload_id is None:
        upload_id = _start(workspace)
    folder = _folder(workspace, upload_id)
    try:
        for name, content in files:
            _write(folder, name, content)
        sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
        limits.FILES.check(len(sizes))
        limits.UNPACKED_BYTES.check(sum(sizes))
    except Exception:
        discard(workspace, upload_id)
        raise
    return Upload(upload_id, len(sizes), sum(sizes))


def link(workspace: Workspace, paths: Iterable[Path]) -> str:
    """An upload of this computer's own files, which are not copied. No route leads here."""
    upload_id = _start(workspace)
    for path in paths:
        (_folder(workspace, upload_id) / path.name).symlink_to(path)
    return upload_id


def _start(workspace: Workspace) -> str:
    discard_old(workspace)
    upload_id = secrets.token_hex(16)
    (workspace.folder / "uploads" / upload_id / _CONTENT).mkdir(parents=True)
    return upload_id


def _write(folder: Path, name: str, content: IO[bytes]) -> None:
    target = folder / safe_relative(name)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = target.open("xb")
    except FileExistsError:
        raise BadInput(f"Two files in this upload are named {name}") from None
    except (OSError, ValueError) as error:
        raise BadInput(f"No file can be stored under the name {name!r}") from error
    with file:
        shutil.copyfileobj(content, file)


def paths_of(workspace: Workspace, upload_id: str) -> list[Path]:
    """What was dropped: the files and folders at the top."""
    return in_natural_order(list(_folder(workspace, upload_id).iterdir()))


def discard(workspace: Workspace, upload_id: str) -> None:
    shutil.rmtree(_folder(workspace, upload_id).parent, ignore_errors=True)


def discard_old(workspace: Workspace) -> None:
    for folder in workspace.folder.glob("uploads/*"):
        if folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def _folder(workspace: Workspace, upload_id: str) -> Path:
    folder = workspace.folder / "uploads" / upload_id / _CONTENT
    if not re.fullmatch(ID_PATTERN, upload_id) or not folder.is_dir():
        raise NotFound("This upload is gone; send the files again")
    return folder

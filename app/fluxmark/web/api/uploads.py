"""Files reach the server only by upload: no route reads a path that a client names."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, File, Query, UploadFile

from fluxmark.errors import BadInput
from fluxmark.figures.axes import Figure
from fluxmark.services.imports import uploads
from fluxmark.services.imports.sources import Preview, Reading
from fluxmark.services.imports.uploads import Upload
from fluxmark.services.workspace import Workspace
from fluxmark.web.api.common import Reviewer, Space

router = APIRouter(tags=["Uploads"])

Files = Annotated[
    list[UploadFile] | None, File(description="Files or zips; a name may hold folders")
]
UploadId = Annotated[
    str | None, Query(pattern=uploads.ID_PATTERN, description="The id of an earlier upload")
]


@dataclass(frozen=True)
class DrawnPreview(Preview[Reading]):
    figure: Figure | None  # of the first item, as Plotly JSON


def _receive(workspace: Workspace, files: list[UploadFile] | None, upload: str | None) -> Upload:
    if not files:
        raise BadInput("Send one or more files in the form field “files”")
    return uploads.receive(workspace, ((file.filename or "", file.file) for file in files), upload)


@dataclass(frozen=True)
class _Sent:
    """The files of this very request, or those of an earlier upload."""

    workspace: Space
    files: Files = None
    upload: UploadId = None

    @property
    def previewed(self) -> bool:
        """An upload is kept so that it can be previewed, and its import applies what that shows."""
        return bool(self.upload and not self.files)

    def paths(self) -> AbstractContextManager[list[Path]]:
        """The files are taken in at once, so a job can enter this after the request is over."""
        if self.upload and not self.files:
            return nullcontext(uploads.paths_of(self.workspace, self.upload))
        return self._discarded_after_use(_receive(self.workspace, self.files, None).id)

    @contextmanager
    def _discarded_after_use(self, upload: str) -> Iterator[list[Path]]:
        try:
            yield uploads.paths_of(self.workspace, upload)
        finally:
            uploads.discard(self.workspace, upload)

    @contextmanager
    def one_path(self) -> Iterator[Path]:
        with self.paths() as paths:
            if len(paths) != 1 or not paths[0].is_file():
                raise BadInput("Send exactly one file")
            yield paths[0]


Sent = Annotated[_Sent, Depends()]


@router.post("/uploads", status_code=201)
def upload_files(
    workspace: Space, _: Reviewer, files: Files = None, upload: UploadId = None
) -> Upload:
    """Keep files for a day, to preview and then import them. With `upload`, add to those."""
    return _receive(workspace, files, upload)


@router.delete("/uploads/{upload_id}", status_code=204)
def discard_upload(workspace: Space, _: Reviewer, upload_id: str) -> None:
    """Free the space before the day is over."""
    uploads.discard(workspace, upload_id)

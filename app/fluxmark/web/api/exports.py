"""Tables to take away, and frozen snapshots of the labels."""

from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Request, Response

from fluxmark.services.domains import domain_named
from fluxmark.services.exports import downloads
from fluxmark.services.exports.downloads import Snapshot
from fluxmark.services.exports.tables import Selection
from fluxmark.services.paging import Page
from fluxmark.storage.label_log import Domain
from fluxmark.web.api.common import (
    GIVES_A_FILE,
    Body,
    Id,
    Name,
    Number,
    Paging,
    Reviewer,
    Space,
    example,
)
from fluxmark.web.downloads import download

router = APIRouter(tags=["Exports"])


@dataclass(frozen=True)
class ExportKind:
    name: str
    description: str
    formats: tuple[str, ...]


class NewSnapshot(Body):
    model_config = example({"name": "Submitted manuscript"})
    name: Name


@router.get("/{domain}/exports")
def list_exports(domain: Domain, window: Paging) -> Page[ExportKind]:
    """The tables that can be exported."""
    kinds = domain_named(domain).exports.items()
    return window.of_list(
        [ExportKind(name, kind.description, kind.formats) for name, kind in kinds]
    )


@router.get("/{domain}/exports/{table}", **GIVES_A_FILE)
def export_table(
    request: Request,
    workspace: Space,
    domain: Domain,
    table: str,
    format: Literal["csv", "parquet", "toktagger", "jddb"] = "csv",
    dataset_id: Number | None = None,
) -> Response:
    """Of one dataset, or of all that are not archived."""
    file = downloads.export(Selection(workspace, dataset_id), domain, table, format)
    return download(request, file)


@router.get("/snapshots")
def list_snapshots(workspace: Space, window: Paging) -> Page[Snapshot]:
    """Oldest first."""
    return downloads.list_snapshots(workspace, window)


@router.post("/snapshots", status_code=201)
def freeze_labels(workspace: Space, person: Reviewer, body: NewSnapshot) -> Snapshot:
    """Freezes the labels of both domains under a name."""
    return downloads.freeze(workspace, person, body.name)


@router.get("/snapshots/{snapshot_id}/{file}", **GIVES_A_FILE)
def snapshot_file(request: Request, workspace: Space, snapshot_id: Id, file: str) -> Response:
    """The same bytes for ever."""
    frozen = downloads.snapshot_file(workspace, snapshot_id, file)
    return download(request, frozen)

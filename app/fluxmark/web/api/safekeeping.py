"""Mend mistakes and damage: move, rename and remove, the bin, and checks."""

from fastapi import APIRouter

from fluxmark.services import members
from fluxmark.services.jobs import Job
from fluxmark.services.members import Members, Place
from fluxmark.services.paging import Page
from fluxmark.services.safekeeping import bin, checks
from fluxmark.services.safekeeping.bin import BinItem, Removable, Removal
from fluxmark.web.api.common import (
    STARTS_A_JOB,
    Background,
    Body,
    Id,
    Name,
    Number,
    Owner,
    Paging,
    Space,
    example,
)

router = APIRouter(tags=["Safekeeping"])


class NewPlace(Body):
    model_config = example({"dataset": "Spring campaign"})
    name: Name | None = None
    dataset: Name | None = None


@router.get("/bin")
def list_bin(workspace: Space, window: Paging) -> Page[BinItem]:
    """What was removed, newest first."""
    return bin.list_bin(workspace, window)


@router.post("/bin/{bin_id}/restore")
def put_back(workspace: Space, _: Owner, bin_id: Id) -> BinItem:
    """Puts it back where it was, with its labels."""
    return bin.put_back(workspace, bin_id)


@router.post("/bin/empty", **STARTS_A_JOB)
def empty_bin(workspace: Space, _: Owner, jobs: Background, item: Number | None = None) -> Job:
    """Deletes one item, or all, for good, and frees their disk space. Snapshots stay whole."""
    return jobs.start(
        "workspace.bin", "Emptying the bin", lambda task: bin.empty(workspace, task, item)
    )


@router.post("/check", **STARTS_A_JOB)
def check_workspace(workspace: Space, _: Owner, jobs: Background) -> Job:
    """Verifies the files and the database, mends what it can, and rebuilds what is derived."""
    return jobs.start("workspace.check", "Checking", lambda task: checks.check(workspace, task))


@router.patch("/{kind}/{item_id:int}/place")
def move_or_rename(workspace: Space, _: Owner, kind: Members, item_id: Id, body: NewPlace) -> Place:
    """Gives a plot or a shot a new name, or moves it to a dataset, which is made if need be."""
    return members.move(workspace, kind, item_id, body.name, body.dataset)


@router.get("/{kind}/{item_id:int}/removal")
def what_removing_takes(workspace: Space, kind: Removable, item_id: Id) -> Removal:
    """How many plots, shots and labels would go to the bin with it. Nothing is changed."""
    return bin.what_goes(workspace, kind, item_id)


@router.post("/{kind}/{item_id:int}/removal", status_code=201)
def remove_to_bin(workspace: Space, person: Owner, kind: Removable, item_id: Id) -> BinItem:
    """Moves a plot, a shot or a dataset to the bin, with its labels."""
    return bin.remove(workspace, person, kind, item_id)

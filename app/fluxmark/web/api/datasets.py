"""List, rename, archive and restore datasets."""

from fastapi import APIRouter

from fluxmark.services import datasets
from fluxmark.services.datasets import Dataset
from fluxmark.services.paging import Page
from fluxmark.storage.label_log import Domain
from fluxmark.web.api.common import Body, Id, Name, Owner, Paging, Space

router = APIRouter(tags=["Datasets"])


class DatasetChange(Body):
    name: Name | None = None
    archived: bool | None = None


@router.get("/datasets")
def list_datasets(workspace: Space, window: Paging, domain: Domain | None = None) -> Page[Dataset]:
    """Archived ones too."""
    return datasets.list_datasets(workspace, window, domain)


@router.patch("/datasets/{dataset_id}")
def change_dataset(workspace: Space, _: Owner, dataset_id: Id, change: DatasetChange) -> Dataset:
    """An archived dataset keeps its labels, but leaves the lists, queues, training and exports."""
    return datasets.change_dataset(workspace, dataset_id, change.name, change.archived)

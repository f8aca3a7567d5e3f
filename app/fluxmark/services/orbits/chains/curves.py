"""Users' own curves, such as a wall, which are drawn over every plot of a dataset."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from fluxmark.errors import BadInput
from fluxmark.formats.curves import read_curves
from fluxmark.services.names import checked_name
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import fetch, insert, shaped
from fluxmark.storage.schema import curves, datasets


@dataclass(frozen=True)
class Curve:
    id: int
    name: str
    pieces: list[list[list[float]]]  # each is a run of (R, Z) points


def list_curves(workspace: Workspace, dataset_id: int) -> list[Curve]:
    mine = select(curves).filter_by(dataset_id=dataset_id).order_by(curves.c.id)
    with workspace.database.read() as connection:
        fetch(connection, datasets, dataset_id)
        return [shaped(Curve, row) for row in connection.execute(mine)]


def add_curves(workspace: Workspace, dataset_id: int, path: Path) -> list[Curve]:
    """A curve replaces an earlier one of the same name. Returns all of the dataset's curves."""
    read = {checked_name(name): pieces for name, pieces in read_curves(path).items()}
    with workspace.database.write() as connection:
        if fetch(connection, datasets, dataset_id).domain != "orbits":
            raise BadInput("Curves are drawn over Poincaré plots, and this dataset holds shots.")
        earlier = curves.delete().filter_by(dataset_id=dataset_id).where(curves.c.name.in_(read))
        connection.execute(earlier)
        for name, pieces in read.items():
            insert(connection, curves, dataset_id=dataset_id, name=name, pieces=pieces)
    return list_curves(workspace, dataset_id)


def remove_curve(workspace: Workspace, curve_id: int) -> None:
    with workspace.database.write() as connection:
        fetch(connection, curves, curve_id)
        connection.execute(curves.delete().filter_by(id=curve_id))

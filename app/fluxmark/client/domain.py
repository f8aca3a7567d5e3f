"""What orbits and shots have in common."""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from fluxmark.client.connection import Connection, Json, Location, as_typed, table
from fluxmark.errors import NotFound
from fluxmark.formats.options import Options
from fluxmark.storage.files import write_new


class Models:
    """The training runs of one domain."""

    def __init__(self, connection: Connection, domain: str) -> None:
        self._api, self._route = connection, f"{domain}/models"

    def list(self) -> pd.DataFrame:
        """The built-in models, then every run, each with its error on held-out labels."""
        return table(self._api.items(self._route), "name", "active")

    def use(self, name: str) -> None:
        """Make a model the active one, and predict everything again."""
        self._api.run("PUT", f"{self._route}/active", {"name": name})

    def compare(self, before: str, after: str) -> pd.DataFrame:
        """The predictions that differ between two models."""
        query = {"before": before, "after": after}
        return table(self._api.call("GET", f"{self._route}/comparison", **query)["changed"])

    def export(self, name: str, path: Location) -> None:
        """Write a model as a new file, which `classify_orbits` or `classify_shot` takes."""
        write_new(Path(path), [self._api.send("GET", f"{self._route}/file", name=name).content])

    def labels(self, name: str) -> pd.DataFrame:
        """The labels that a run learned from."""
        content = self._api.send("GET", f"{self._route}/labels", name=name).content
        return pd.read_csv(io.BytesIO(content), dtype={"shot": str, "orbit": str})

    def import_file(self, path: Location) -> Json:
        """Store a model file under its name. It does not become active."""
        with self._api.uploaded(path) as upload:
            return dict(self._api.call("POST", self._route, upload=upload))


class Domain:
    name: ClassVar[str]
    members: ClassVar[str]
    reader_options: ClassVar[type[Options]]

    def __init__(self, connection: Connection) -> None:
        self._api = connection
        self.models = Models(connection, self.name)

    def _dataset_id(self, dataset: str | None) -> int | None:
        return None if dataset is None else dataset_id(self._api, dataset, self.name)

    def import_files(
        self, paths: Location | Iterable[Location], dataset: str | None = None, **options: Any
    ) -> pd.DataFrame:
        """Store files, folders or zips, with their predictions.

        Parameters
        ----------
        paths : path or iterable of paths
            On this computer, also when the workspace is on a server.
        dataset : str, optional
            The dataset to add them to. It is made if need be.
        **options
            The readers' options, such as ``axis=(1.6, 0)`` or ``signals={"mirnov": "probe 3"}``.

        Returns
        -------
        DataFrame
            Each file's `status` and `id`. A bad file gives a warning, and stops no other.

        Examples
        --------
        >>> workspace.shots.import_files("1057001.hdf5")["status"].tolist()
        ['imported']
        """
        query = as_typed(self.reader_options, options) | {"dataset": dataset}
        with self._api.uploaded(paths) as upload:
            return outcomes(self._api.run("POST", f"{self.name}/import", upload=upload, **query))

    def retrain(self, **options: Any) -> Json:
        """Train on the labels.

        Parameters
        ----------
        **options
            Those of the command `retrain`, such as ``seed``.

        Returns
        -------
        dict
            The new run, with its held-out `error`. It is `active` unless it did worse.
        """
        return dict(self._api.run("POST", f"{self.name}/retrain", options))

    def export(self, name: str = "labels", dataset: str | None = None) -> pd.DataFrame:
        """One of the tables of the Export page.

        Parameters
        ----------
        name : str, default "labels"
            Such as "predictions" or "history".
        dataset : str, optional
            By default, all that are not archived.

        Examples
        --------
        >>> "confidence" in workspace.shots.export("predictions")
        True
        """
        return pd.read_parquet(io.BytesIO(self._exported(name, "parquet", dataset)))

    def export_file(
        self, name: str, path: Location, format: str = "csv", dataset: str | None = None
    ) -> None:
        """Write a table as a new file: "csv" or "parquet", or for shots "toktagger" or "jddb"."""
        write_new(Path(path), [self._exported(name, format, dataset)])

    def _exported(self, name: str, format: str, dataset: str | None) -> bytes:
        query = {"format": format, "dataset_id": self._dataset_id(dataset)}
        return self._api.send("GET", f"{self.name}/exports/{name}", **query).content

    def agreement(self) -> pd.DataFrame:
        """Cohen's κ between labels and blind second opinions: of everyone, then of each pair."""
        report = self._api.call("GET", f"{self.name}/agreement")
        rows = [report["overall"], *report["pairs"]]
        return table(row | row["kappa_by_class"] for row in rows).drop(columns="kappa_by_class")

    def history(self, subject_id: int) -> pd.DataFrame:
        """Every row of the label log for one orbit or shot, newest first."""
        return table(self._api.items(f"{self.name}/{subject_id}/labels"), "id", "value")

    def rename(self, member_id: int, name: str) -> None:
        """Give a plot or a shot a new name."""
        self._api.call("PATCH", f"{self.members}/{member_id}/place", {"name": name})

    def move(self, member_id: int, dataset: str) -> None:
        """Move a plot or a shot to a dataset, which is made if need be."""
        self._api.call("PATCH", f"{self.members}/{member_id}/place", {"dataset": dataset})

    def remove(self, member_id: int) -> Json:
        """Move a plot or a shot to the bin. Returns its `id` there, and its number of `labels`."""
        return dict(self._api.call("POST", f"{self.members}/{member_id}/removal"))


def outcomes(report: Json) -> pd.DataFrame:
    for item in report["items"]:
        if item["status"] == "failed":
            warnings.warn(item["message"], stacklevel=3)
    for file in report.get("passed_over", ()):
        warnings.warn(f"Passed over: {file}", stacklevel=3)
    return table(report["items"], "file", "status", "id", "name")


def dataset_id(connection: Connection, name: str, domain: str) -> int:
    for dataset in connection.items("datasets", domain=domain):
        if dataset["name"] == name:
            return int(dataset["id"])
    raise NotFound(f"There is no dataset of {domain} named “{name}”")

"""A workspace's plots and their orbits."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from fluxmark.client.connection import Json, Location, table
from fluxmark.client.domain import Domain
from fluxmark.formats.orbits import PlotOptions


class Orbits(Domain):
    """Plots are renamed, moved and removed by their own ids, and orbits labelled by theirs."""

    name, members, reader_options = "orbits", "plots", PlotOptions

    def plots(self, dataset: str | None = None) -> pd.DataFrame:
        """A row for each plot, with its axis and its number of orbits in each class."""
        found = self._api.items("plots", dataset_id=self._dataset_id(dataset))
        return table((plot | plot["classes"] for plot in found), "id", "name", "dataset")

    def of_plot(self, plot_id: int) -> pd.DataFrame:
        """A row for each orbit at its whole length, with its label, prediction and physics."""
        return self._shown(self._api.items(f"plots/{plot_id}/orbits"))

    def queue(self, name: str = "default", limit: int | None = 100, **among: Any) -> pd.DataFrame:
        """The derived orbits that most need a look.

        Parameters
        ----------
        name : str, default "default"
            Such as "misclassified", "unlabelled" or "second_opinion".
        limit : int or None, default 100
            None gives them all.
        **among
            ``plot_id``, ``dataset_id`` or ``predicted``.

        Examples
        --------
        >>> len(workspace.orbits.queue(limit=2))
        2
        """
        return self._shown(self._api.items("orbits/queue", limit, queue=name, lease=False, **among))

    def _shown(self, rows: list[Json]) -> pd.DataFrame:
        for row in rows:
            self._api.seen["orbits", row["orbit_id"], row["points"], False] = row["base"]
        return table(rows, "orbit_id", "points", "label", "predicted", "confidence")

    def label(self, orbit_id: int, points: int, value: str, **options: Any) -> str:
        """Give a derived orbit its class.

        Parameters
        ----------
        orbit_id, points : int
            As `queue` and `of_plot` list them.
        value : {"quasiperiodic", "separatrix", "island", "stochastic"}
        **options
            ``note``, ``scope`` ("this", "longer" or "all"), ``second_opinion`` and ``base``.

        Returns
        -------
        str
            The decision's name, for `Workspace.undo`.

        Raises
        ------
        FluxmarkError
            If the orbit has a label that this program has not listed, so that nothing is
            replaced unseen.

        Examples
        --------
        >>> first = workspace.orbits.queue().iloc[0]
        >>> decision = workspace.orbits.label(first.orbit_id, first.points, "island")
        """
        return self.label_many([(orbit_id, points, value)], **options)

    def label_many(self, labels: Iterable[tuple[int, int, str]], **options: Any) -> str:
        """Save rows of ``(orbit_id, points, class)`` as one decision: all of them, or none."""
        seen = self._api.seen
        listed = [
            {"orbit_id": orbit_id, "points": points, "class": value}
            | {"base": seen.get(("orbits", orbit_id, points, False))}
            | options
            for orbit_id, points, value in labels
        ]
        return self._api.decide("POST", "orbits/labels", {"labels": listed})

    def import_labels(
        self, path: Location, plot_id: int | None = None, overwrite: bool = False
    ) -> Json:
        """Store a table of labels. `plot_id` is for one that names no plot."""
        with self._api.uploaded(path) as upload:
            query = {"upload": upload, "plot_id": plot_id, "overwrite": overwrite}
            return dict(self._api.call("POST", "orbits/labels/import", **query))

    def explain(self, orbit_id: int, points: int | None = None) -> Json:
        """The model's votes, the path through one tree, and the closest training orbits."""
        return dict(self._api.call("GET", f"orbits/{orbit_id}/explanation", points=points))

    def punctures(self, orbit_id: int) -> pd.DataFrame:
        """An orbit's points in the section, in the order of its file."""
        return pd.DataFrame(self._api.call("GET", f"orbits/{orbit_id}/points"), columns=["R", "Z"])

    def change_plot(self, plot_id: int, **changes: Any) -> None:
        """Set ``field_periods``, ``time``, or a rough ι or q such as ``axis_iota``."""
        self._api.call("PATCH", f"plots/{plot_id}", changes)

    def change_plots(self, dataset: str, **changes: Any) -> None:
        """Set ``field_periods``, or a rough ι or q, for every plot of a dataset."""
        self._api.call("PATCH", f"datasets/{self._dataset_id(dataset)}/plots", changes)

    def move_axis(self, plot_id: int, axis: tuple[float, float] | None) -> None:
        """Measure a plot again about this R and Z, or about an estimate. Its labels stay."""
        self._api.run("PUT", f"plots/{plot_id}/axis", {"axis": axis})

    def evaluate(self, dataset: str | None = None, **options: Any) -> Json:
        """The orbit paper's tables for your labels. It takes ``feature_set`` and ``seed``."""
        choice = options | {"dataset_id": self._dataset_id(dataset)}
        return dict(self._api.run("POST", "orbits/evaluation", choice))

    def curves(self, dataset: str) -> pd.DataFrame:
        """Your own curves, such as a wall, that are drawn over a dataset's plots."""
        return table(self._api.items(f"datasets/{self._dataset_id(dataset)}/curves"), "id", "name")

    def add_curves(self, dataset: str, path: Location) -> None:
        """From a table of R, Z and optionally curve. Each replaces one of the same name."""
        with self._api.uploaded(path) as upload:
            self._api.call("POST", f"datasets/{self._dataset_id(dataset)}/curves", upload=upload)

    def remove_curve(self, curve_id: int) -> None:
        """Take a curve off every plot of its dataset."""
        self._api.call("DELETE", f"curves/{curve_id}")

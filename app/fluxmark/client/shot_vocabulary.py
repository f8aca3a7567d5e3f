"""The words in which shots are described: event types, and the clusters of k-means."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from fluxmark.client.connection import Connection, Json, table


class EventTypes:
    """The built-in event types, those of plugins, and the workspace's own."""

    def __init__(self, connection: Connection) -> None:
        self._api = connection

    def list(self) -> pd.DataFrame:
        """A row for each type in use."""
        return table(self._api.items("shots/event-types"), "name", "instant")

    def add(self, name: str, instant: bool = False) -> None:
        """Add a type of your own. An `instant` happens at one time, and does not last."""
        self._api.call("POST", "shots/event-types", {"name": name, "instant": instant})

    def rename(self, event: str, name: str) -> None:
        """Its labels and models follow, and imports still know the former name."""
        self._api.run("POST", "shots/event-types/rename", {"event": event, "name": name})

    def merge(self, event: str, into: str) -> None:
        """Its labels and coverage become those of the other type. This cannot be undone."""
        self._api.run("POST", "shots/event-types/merge", {"event": event, "into": into})

    def retire(self, event: str, retired: bool = True) -> None:
        """Stop offering, learning and predicting a type, or with False start again."""
        self._api.run("POST", "shots/event-types/retire", {"event": event, "retired": retired})

    def scores(self) -> pd.DataFrame:
        """Each type's held-out precision and recall, run by run."""
        found = self._api.items("shots/teaching")
        rows = ({"event": each["event"]} | its for each in found for its in each["rounds"])
        return table(rows, "event", "run", "precision", "recall")

    def next(self, event: str, limit: int = 10) -> pd.DataFrame:
        """The shots whose review would teach most about this type."""
        found = self._api.call("GET", "shots/teaching/next", event=event, limit=limit)
        return table(found["items"], "shot_id", "shot", "reason")


class Clusters:
    """The k-means fits."""

    def __init__(self, connection: Connection) -> None:
        self._api = connection

    def fit(self, **settings: Any) -> Json:
        """Fit k-means, put it in use and give its `report`. It takes ``k`` and ``variables``."""
        self._api.run("POST", "shots/clusters", settings)
        return self.report()

    def report(self) -> Json:
        """The centres, planes, elbow, analytic model and confusion matrices of the fit in use."""
        return dict(self._api.call("GET", "shots/clusters"))

    def list(self) -> pd.DataFrame:
        """Every fit, oldest first."""
        return table(self._api.items("shots/clusters/fits"), "name")

    def use(self, name: str) -> None:
        """Return to an earlier fit."""
        self._api.run("PUT", "shots/clusters/active", {"name": name})

    def rename(self, names: Sequence[str]) -> None:
        """Name the clusters of the fit in use, in their order. An empty name leaves one unnamed."""
        self._api.run("PUT", "shots/clusters/names", {"names": names})

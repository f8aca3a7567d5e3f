"""What belongs to a workspace as a whole: datasets, the bin, snapshots and reviewers."""

import io

import pandas as pd

from fluxmark.client.connection import Connection, Json, table


class _Part:
    def __init__(self, connection: Connection) -> None:
        self._api = connection


class Datasets(_Part):
    """Named collections of plots or of shots."""

    def list(self) -> pd.DataFrame:
        """A row for each, archived ones too."""
        return table(self._api.items("datasets"), "id", "domain", "name", "size")

    def rename(self, dataset_id: int, name: str) -> None:
        """Give one a new name."""
        self._api.call("PATCH", f"datasets/{dataset_id}", {"name": name})

    def archive(self, dataset_id: int, archived: bool = True) -> None:
        """Keep one out of lists, queues, training and exports; or with False bring it back."""
        self._api.call("PATCH", f"datasets/{dataset_id}", {"archived": archived})

    def remove(self, dataset_id: int) -> Json:
        """Move one to the bin. Returns its `id` there, and its number of `labels`."""
        return dict(self._api.call("POST", f"datasets/{dataset_id}/removal"))


class Bin(_Part):
    """The plots, shots and datasets that were removed."""

    def list(self) -> pd.DataFrame:
        """A row for each, newest first."""
        return table(self._api.items("bin"), "id", "kind", "name", "labels")

    def restore(self, bin_id: int) -> None:
        """Put one back where it was, with its labels."""
        self._api.call("POST", f"bin/{bin_id}/restore")

    def empty(self, item: int | None = None) -> int:
        """Delete one item, or all, for good. Returns the bytes of disk space that were freed."""
        return int(self._api.run("POST", "bin/empty", item=item)["freed_bytes"])


class Snapshots(_Part):
    """The labels of both domains, frozen under a name."""

    def list(self) -> pd.DataFrame:
        """A row for each, oldest first."""
        return table(self._api.items("snapshots"), "id", "name")

    def freeze(self, name: str) -> int:
        """Freeze the labels as they are now, and return the snapshot's id."""
        return int(self._api.call("POST", "snapshots", {"name": name})["id"])

    def export(self, snapshot_id: int, domain: str) -> pd.DataFrame:
        """A snapshot's labels of "orbits" or of "shots"."""
        route = f"snapshots/{snapshot_id}/{domain.removesuffix('s')}-labels.parquet"
        return pd.read_parquet(io.BytesIO(self._api.send("GET", route).content))


class Reviewers(_Part):
    """The people who share the workspace."""

    def list(self) -> pd.DataFrame:
        """Everyone but the first owner."""
        return table(self._api.items("reviewers"), "name", "role")

    def add(self, name: str, role: str = "reviewer") -> str:
        """Return a new token for a "reviewer", an "owner" or a "read-only" colleague."""
        return str(self._api.call("POST", "reviewers", {"name": name, "role": role})["token"])

    def revoke(self, name: str) -> None:
        """Their token stops working at once; their labels stay."""
        self._api.call("POST", "reviewers/revoke", {"name": name})

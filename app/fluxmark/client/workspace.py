"""The workspace object."""

import os
from contextlib import ExitStack
from typing import Self
from urllib.parse import parse_qs, urlsplit

import pandas as pd

from fluxmark.client.connection import Connection, Location, table
from fluxmark.client.holdings import Bin, Datasets, Reviewers, Snapshots
from fluxmark.client.orbits import Orbits
from fluxmark.client.shots import Shots
from fluxmark.errors import Unauthenticated


class Workspace:
    """All that the pages do, in a local folder or on a running server.

    Parameters
    ----------
    location : path or str, optional
        A folder, or a server's address such as ``"http://127.0.0.1:8765"``. By default it is
        the folder in ``FLUXMARK_WORKSPACE``. A folder may be served at the same time.
    token : str, optional
        For a server. By default it is the one in the address, or else ``FLUXMARK_TOKEN``.
    create : bool, default False
        Start a new workspace if the folder holds none.

    Attributes
    ----------
    orbits, shots
        Import, search, label, retrain and export.
    datasets, bin, snapshots, reviewers
        What belongs to the workspace as a whole.

    Raises
    ------
    FluxmarkError
        From this and from every method, with the cause.

    Examples
    --------
    >>> with fluxmark.Workspace("campaign", create=True) as campaign:
    ...     campaign.shots.import_files("1057001.hdf5")["status"].tolist()
    ...     decision = campaign.shots.accept(1)
    ...     campaign.shots.search(state="reviewed")["name"].tolist()
    ['imported']
    ['1057001']
    """

    def __init__(
        self, location: Location | None = None, token: str | None = None, create: bool = False
    ) -> None:
        self._api = _connect(location, token, create)
        self.orbits = Orbits(self._api)
        self.shots = Shots(self._api)
        self.datasets = Datasets(self._api)
        self.bin = Bin(self._api)
        self.snapshots = Snapshots(self._api)
        self.reviewers = Reviewers(self._api)

    def undo(self, decision: str) -> str:
        """Take back a decision, by the name that saving it returned. Undo the result to redo."""
        return self._api.decide("POST", f"actions/{decision}/undo")

    def check(self) -> pd.DataFrame:
        """Verify the files and the database, mend what can be, and rebuild what is derived.

        Returns
        -------
        DataFrame
            A row for each damaged part, with whether it was `mended`, and its `remedy`.

        Examples
        --------
        >>> workspace.check().empty
        True
        """
        return table(self._api.run("POST", "check")["damage"], "what", "fault", "mended", "remedy")

    def close(self) -> None:
        """Let go of the folder or the server."""
        self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Workspace({self._api.address!r})"


def _connect(location: Location | None, token: str | None, create: bool) -> Connection:
    if not (isinstance(location, str) and location.startswith(("http://", "https://"))):
        from fluxmark.client.local import LocalConnection  # a server's user needs no science

        return LocalConnection(location, create)
    address = urlsplit(location)
    linked = parse_qs(address.query).get("token", [""])[0]
    if not (token := token or linked or os.environ.get("FLUXMARK_TOKEN")):
        raise Unauthenticated("A server needs a token: pass token=, or set FLUXMARK_TOKEN.")
    connection = Connection(address._replace(query="").geturl(), token, ExitStack())
    connection.call("GET", "me")
    return connection

"""A workspace's shots, and their reviews."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import pandas as pd

from fluxmark.client.connection import Connection, Json, Location, as_typed, table
from fluxmark.client.domain import Domain, outcomes
from fluxmark.client.shot_vocabulary import Clusters, EventTypes
from fluxmark.formats.shots import ShotOptions
from fluxmark.services.shots.labelling.shown_events import covered_spans, shown_events
from fluxmark.services.shots.options import LabelOptions, ShotFilter

Events: TypeAlias = pd.DataFrame | Iterable[tuple[float, float, str]]

_EVENT = ["start", "end", "event"]


class Shots(Domain):
    """Times are seconds. A point event starts and ends at the same time.

    Each method that saves a decision returns its name, for `Workspace.undo`, and takes ``note``,
    ``second_opinion`` and ``base``. It refuses a shot whose labels have changed since this
    program last saw them through `search` or `events`, so that nothing is replaced unseen.
    """

    name, members, reader_options = "shots", "shots", ShotOptions

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.types = EventTypes(connection)
        self.clusters = Clusters(connection)

    def search(
        self, dataset: str | None = None, limit: int | None = None, **filters: Any
    ) -> pd.DataFrame:
        """The shots that match.

        Parameters
        ----------
        dataset : str, optional
            By default, all that are not archived.
        limit : int, optional
            By default, all.
        **filters
            Those of the campaign page, such as ``event``, ``min_duration``, ``sequence``,
            ``state``, ``measure``, ``at_least``, ``sort`` and ``descending``.

        Returns
        -------
        DataFrame
            A row for each shot, with its `id`, its `state` and its summary values.

        Examples
        --------
        >>> workspace.shots.search(event="LM", min_duration=0.02)["name"].tolist()
        ['1057001']
        """
        query = {"dataset_id": self._dataset_id(dataset)} | as_typed(ShotFilter, filters)
        found = self._api.items("shots", limit, **query)
        self._api.seen |= {("shots", shot["id"], None, False): shot["base"] for shot in found}
        rows = (
            {key: fact for key, fact in shot.items() if not isinstance(fact, list | dict)}
            | shot["summary"]
            for shot in found
        )
        return table(rows, "id", "name", "state", "doubt")

    def events(self, shot_id: int, second_opinion: bool = False) -> pd.DataFrame:
        """What the shot page shows: the reviewer's events, and the model's that still stand.

        Returns
        -------
        DataFrame
            `start`, `end`, `event`, and `suggested`, which is true for the model's.

        Examples
        --------
        >>> bool(workspace.shots.events(1)["suggested"].all())
        True
        """
        return table(shown_events(self._lane(shot_id, second_opinion)), *_EVENT, "suggested")

    def coverage(self, shot_id: int) -> pd.DataFrame:
        """For each event type, the time that its review has searched."""
        return table(covered_spans(self._lane(shot_id, False)), *_EVENT)

    def _lane(self, shot_id: int, blind: bool) -> Json:
        lane = self._api.call("GET", f"shots/{shot_id}/intervals", second_opinion=blind)
        self._api.seen["shots", shot_id, None, blind] = lane["base"]
        return dict(lane)

    def _decide(self, method: str, shot_id: int, route: str, body: Json) -> str:
        base = self._api.seen.get(("shots", shot_id, None, bool(body.get("second_opinion"))))
        return self._api.decide(method, f"shots/{shot_id}/{route}", {"base": base} | body)

    def label(self, shot_id: int, start: float, end: float, event: str, **options: Any) -> str:
        """Add one event. That says nothing of any other time."""
        (added,) = _listed([(start, end, event)])
        return self._decide("POST", shot_id, "labels", added | options)

    def edit(self, shot_id: int, remove: Events = (), add: Events = (), **options: Any) -> str:
        """Remove and add events, the reviewer's or suggested ones.

        Parameters
        ----------
        shot_id : int
        remove, add : DataFrame, or iterable of (start, end, event)
            The review then covers their time, and no more.

        Examples
        --------
        >>> lock = workspace.shots.events(1).query("event == 'LM'")
        >>> decision = workspace.shots.edit(1, lock, lock.assign(start=lock.start + 0.002))
        """
        changes = {"remove": _listed(remove), "add": _listed(add)}
        return self._decide("PATCH", shot_id, "intervals", changes | options)

    def accept(self, shot_id: int, covers: Sequence[str] | None = None, **options: Any) -> str:
        """Mark a shot reviewed, for these event types or else all, and adopt their suggestions."""
        return self._decide("POST", shot_id, "accept", {"covers": covers} | options)

    def import_labels(self, path: Location, **options: Any) -> Json:
        """Store labels from a table, TokTagger or Label Studio.

        Parameters
        ----------
        path : path
        **options
            ``covers`` names the types of which the file holds every event in its shots. There
            are also ``add_events``, ``reviewed`` and ``overwrite``.
        """
        query = as_typed(LabelOptions, options)
        with self._api.uploaded(path) as upload:
            return dict(self._api.call("POST", "shots/labels/import", upload=upload, **query))

    def fetch(
        self,
        first: int,
        last: int,
        source: str | None = None,
        dataset: str | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """Store a range of shots from a server in the owner's settings, such as MDSplus."""
        query = {"first": first, "last": last, "source": source, "dataset": dataset}
        return outcomes(
            self._api.run("POST", "shots/fetch", **query, **as_typed(ShotOptions, options))
        )

    def traces(
        self, shot_id: int, start: float | None = None, end: float | None = None, width: int = 1200
    ) -> pd.DataFrame:
        """Each signal's least and greatest sample in `width` steps, or all if they are few."""
        view = {"start": start, "end": end, "width": width}
        signals = self._api.call("GET", f"shots/{shot_id}/traces", **view)["signals"]
        columns = ["name", "role", "times", "low", "high"]
        long = pd.concat(pd.DataFrame({key: each[key] for key in columns}) for each in signals)
        return long.rename(columns={"times": "time"}).reset_index(drop=True)

    def modes(self, shot_id: int) -> pd.DataFrame:
        """Each mode with its frequency, amplitude, m and n."""
        found = self._api.call("GET", f"shots/{shot_id}/modes")
        self._api.seen["modes", shot_id] = found["base"]
        return table(found["items"], "start", "end", "m", "n")

    def correct_mode(
        self, shot_id: int, number: int, m: int | None, n: int | None, **options: Any
    ) -> str:
        """Give other numbers to the mode in this row of `modes`. None leaves one open."""
        numbers = {"m": m, "n": n, "base": self._api.seen.get(("modes", shot_id))}
        decision = self._api.call(
            "POST", f"shots/{shot_id}/modes/{number}/labels", numbers | options
        )
        self._api.seen["modes", shot_id] = decision["id"] or numbers["base"]
        return str(decision["action"])

    def similar(
        self, shot_id: int, start: float, end: float | None = None, **options: Any
    ) -> pd.DataFrame:
        """The stretches or instants in all shots that are most like this one.

        Parameters
        ----------
        shot_id : int
        start, end : float
            Without `end`, it is an instant.
        **options
            ``signal``, ``limit``, and ``event`` to leave out the time that reviews cover for it.
        """
        example = {"shot_id": shot_id, "start": start, "end": start if end is None else end}
        found = self._api.call("POST", "shots/similar", {"examples": [example]} | options)
        return table(found["items"], "shot_id", "start", "end")

    def profiles(self) -> pd.DataFrame:
        """The machine profiles, which say which signal plays which role."""
        return table(self._api.items("shots/profiles"), "name")

    def save_profile(self, profile: Json) -> None:
        """Store a machine profile, in place of one with the same name."""
        self._api.call("PUT", "shots/profiles", profile)


def _listed(events: Events) -> list[Json]:
    rows = events[_EVENT].itertuples(index=False) if isinstance(events, pd.DataFrame) else events
    return [dict(zip(_EVENT, row, strict=True)) for row in rows]

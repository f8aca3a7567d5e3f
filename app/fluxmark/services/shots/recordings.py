"""A shot's signals as stored files, and the results that are worked out from them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, select

from fluxmark.errors import passing_over_damage
from fluxmark.science.arrays import Floats
from fluxmark.science.results import Result
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.kmeans.samples import Samples, sample_shot
from fluxmark.science.shots.shot import Channel, Hints, Shot, Signal
from fluxmark.services import stored_results
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record
from fluxmark.storage.files import FileStore
from fluxmark.storage.schema import recordings, shots

SAMPLES: Result[Shot, Samples] = Result(
    "samples",
    2,
    lambda results: sample_shot(results.subject, results[PLASMA].discharge),
    (PLASMA,),
    to_arrays=Samples.to_arrays,
    from_arrays=Samples.from_arrays,
)

# Never stored. To need it is to need the signals themselves.
SIGNALS: Result[Shot, Shot] = Result("signals", 1, lambda results: results.subject)

_SHOTS_PER_READ = 200  # on SQLite a long read holds up the reviewers' labels
_RECORDED = select(recordings, shots.c.name, shots.c.simulated).join(shots)


def results_of(files: FileStore, connection: Connection, shot_id: int) -> ShotResults:
    """They need the database no more, so they outlast the transaction."""
    return _results(files, connection, [shot_id])[shot_id]


def with_results(
    workspace: Workspace, rows: Sequence[Record], needing: stored_results.Wanted
) -> Iterator[tuple[Record, ShotResults]]:
    """A shot that is too damaged to give the results in `needing` is named, and left out."""
    for first in range(0, len(rows), _SHOTS_PER_READ):
        batch = rows[first : first + _SHOTS_PER_READ]
        with workspace.database.read() as connection:
            results = _results(workspace.files, connection, [row.id for row in batch])
        for row in batch:
            if (its := results.pop(row.id, None)) and _can_give(its, needing):
                yield row, its


def _can_give(results: ShotResults, needing: stored_results.Wanted) -> bool:
    with passing_over_damage():
        for result in needing:
            results[result]
        return True
    return False


def _results(
    files: FileStore, connection: Connection, ids: Sequence[int]
) -> dict[int, ShotResults]:
    indexes = stored_results.indexes(connection, "shots", ids)
    return {
        row.shot_id: stored_results.opened(
            files,
            indexes[row.shot_id],
            partial(shot_from, files, row.name, row.simulated, row._asdict()),
        )
        for row in connection.execute(_RECORDED.where(recordings.c.shot_id.in_(ids)))
    }


def recording_columns(files: FileStore, shot: Shot) -> dict[str, Any]:
    """Equal signals give equal entries, since their files are named by content."""
    values = {name: signal.values for name, signal in shot.signals.items()}
    times = {name: s.uneven_times for name, s in shot.signals.items() if s.uneven_times is not None}
    value_files, time_files = (
        dict(zip(arrays, files.put_each_array(arrays.values()), strict=True))
        for arrays in (values, times)
    )
    signals = {
        name: {
            "values": value_files[name],
            "start": float(signal.start),
            "rate": float(signal.rate),
            "times": time_files.get(name),
        }
        for name, signal in shot.signals.items()
    }
    roles = {
        role: [{key: fact for key, fact in vars(each).items() if fact is not None} for each in its]
        for role, its in shot.roles.items()
    }
    return {
        "signals": signals,
        "roles": roles,
        "units": dict(shot.units),
        "hints": shot.hints.model_dump(mode="json", exclude_defaults=True),
        "flat_top_start": shot.flat_top_start,
        "disruption_time": shot.disruption_time,
    }


def shot_from(files: FileStore, name: str, simulated: bool, recording: Mapping[Any, Any]) -> Shot:
    def read(signal: str, file: str) -> Floats:
        return files.array(file, f"the signal “{signal}” of shot “{name}”")

    signals = {
        signal: Signal(
            read(signal, entry["values"]),
            entry["start"],
            entry["rate"],
            read(signal, entry["times"]) if entry["times"] else None,
        )
        for signal, entry in recording["signals"].items()
    }
    roles = {
        role: tuple(Channel(**each) for each in its) for role, its in recording["roles"].items()
    }
    facts = {key: recording[key] for key in ("units", "flat_top_start", "disruption_time")}
    return Shot(
        name, signals, roles, simulated=simulated, hints=Hints(**recording["hints"]), **facts
    )

"""Shots into the workspace, each whole and with its predictions, and never twice."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput
from fluxmark.formats.shots import ShotOptions
from fluxmark.jobs.task import Task
from fluxmark.science.results import Arrays
from fluxmark.science.shots.shot import Shot
from fluxmark.services import stored_results
from fluxmark.services.datasets import dataset_named
from fluxmark.services.imports import sources
from fluxmark.services.imports.sources import Outcome
from fluxmark.services.names import checked_name, free_name
from fluxmark.services.shots.clusters.fits import refit_if_outgrown
from fluxmark.services.shots.predictions import Prediction, Predictor, from_arrays, predictor
from fluxmark.services.shots.recordings import recording_columns, shot_from
from fluxmark.services.shots.review_log import UNREVIEWED
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, insert, now, update
from fluxmark.storage.schema import recordings, shots

_NUMBER_WIDTH = 12

Analysis = tuple[dict[str, Arrays], Prediction]


@dataclass(frozen=True)
class _Arrival:
    file: str
    shot: Shot
    recording: dict[str, Any]
    known: Record | None  # the stored shot with the same name and the same signals


def store_shots(
    workspace: Workspace,
    task: Task,
    arriving: Iterable[tuple[str, Shot]],
    dataset: str,
    options: ShotOptions,
    total: int | None = None,
) -> list[Outcome]:
    """`arriving` pairs each shot with its file's name, and is read only as fast as it is stored."""
    dataset, active = checked_name(dataset), predictor(workspace)
    outcomes: list[Outcome] = []
    waiting: deque[_Arrival] = deque()

    def needing_analysis() -> Iterator[Shot]:
        for file, shot in task.track(arriving, "Importing shots", total):
            arrival = _arrival(workspace, file, shot, options)
            if (known := arrival.known) and arrival.recording == _recording(known):
                outcomes.append(Outcome(file, "unchanged", "", known.id, known.name))
            else:
                waiting.append(arrival)
                yield arrival.shot

    for analysis in task.map(partial(_analysis_or_fault, active), needing_analysis()):
        arrival = waiting.popleft()
        if isinstance(analysis, str):
            outcomes.append(Outcome(arrival.file, "failed", f"{arrival.file}: {analysis}"))
        else:
            outcomes.append(_store(workspace, active, arrival, analysis, dataset))
    if any(outcome.status not in ("unchanged", "failed") for outcome in outcomes):
        refit_if_outgrown(workspace, task)
    return outcomes


def _analysis_or_fault(active: Predictor, shot: Shot) -> Analysis | str:
    try:
        checked_name(shot.name)
        return active.analyse(shot)
    except BadInput as error:
        return str(error)


def _recording(row: Record) -> dict[str, Any]:
    return {name: row._mapping[name] for name in recordings.c.keys() if name != "shot_id"}  # noqa: SIM118


def _arrival(workspace: Workspace, file: str, shot: Shot, options: ShotOptions) -> _Arrival:
    recording = recording_columns(workspace.files, shot)
    with workspace.database.read() as connection:
        known = _same_shot(connection, shot.name, recording)
    if known is None:
        return _Arrival(file, shot, recording, None)
    # Another mapping loads other channels of the same file. Only a chosen role replaces one.
    chosen = {
        *options.signals,
        *(options.profile.tags.keys() & shot.roles if options.profile else ()),
    }
    roles = (
        recording["roles"] | known.roles | {role: recording["roles"].get(role) for role in chosen}
    )
    recording = _recording(known) | {
        "signals": known.signals | recording["signals"],
        "roles": {role: channels for role, channels in roles.items() if channels},
    }
    merged = shot_from(workspace.files, known.name, known.simulated, recording)
    return _Arrival(file, merged, recording, known)


def _same_shot(connection: Connection, name: str, recording: Mapping[str, Any]) -> Record | None:
    """One of that name that shares signals with it, all of them equal."""
    namesakes = (
        select(shots, recordings).join(recordings).where(shots.c.original_name == name.strip())
    )
    for row in connection.execute(namesakes):
        shared = row.signals.keys() & recording["signals"].keys()
        if shared and all(row.signals[name] == recording["signals"][name] for name in shared):
            return row
    return None


def _store(
    workspace: Workspace, active: Predictor, arrival: _Arrival, analysis: Analysis, dataset: str
) -> Outcome:
    file, shot, known = arrival.file, arrival.shot, arrival.known
    start, end = shot.span
    (arrays, prediction), wanted = analysis, shot.name.strip()
    saved = stored_results.save(workspace.files, active.kept_results, arrays)

    def write_analysis(connection: Connection, shot_id: int) -> None:
        stored_results.forget(connection, "shots", shot_id)
        saved.record(connection, "shots", shot_id)
        active.write(connection, shot_id, prediction, from_arrays(shot, arrays))

    with workspace.database.write() as connection:
        if known:
            update(connection, shots, known.id, start=start, end=end)
            connection.execute(recordings.update().filter_by(shot_id=known.id), arrival.recording)
            write_analysis(connection, known.id)
            message = "The stored signals are the same; took over the new roles and channels."
            return Outcome(file, "updated", message, known.id, known.name)
        if twin := _same_shot(connection, wanted, arrival.recording):  # twice in one batch
            return Outcome(file, "unchanged", "", twin.id, twin.name)
        dataset_id = dataset_named(connection, "shots", dataset)
        name = free_name(connection, shots, wanted, dataset_id=dataset_id)
        shot_id = insert(
            connection,
            shots,
            dataset_id=dataset_id,
            name=name,
            original_name=wanted,
            sort_name=re.sub(r"\d+", lambda digits: digits[0].zfill(_NUMBER_WIDTH), name.lower()),
            simulated=shot.simulated,
            created=now(),
            state=UNREVIEWED,
            start=start,
            end=end,
            set_aside="",
        )
        connection.execute(recordings.insert(), arrival.recording | {"shot_id": shot_id})
        write_analysis(connection, shot_id)
    return sources.stored(file, shot_id, name, wanted)

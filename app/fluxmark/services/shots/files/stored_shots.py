"""Shots into the workspace, each whole and with its predictions, and never twice."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput
from fluxmark.formats.shots import ShotOptions
from fluxmark.jobs.task import Task
from fluxmark.science.large_arrays import SHORTEST_MAPPED
from fluxmark.science.results import Arrays
from fluxmark.science.shots.shot import Shot
from fluxmark.services import stored_results
from fluxmark.services.datasets import dataset_named, diverted, in_use
from fluxmark.services.imports import sources
from fluxmark.services.imports.shot_corrections import (
    rescale_labels,
    time_ratio,
    with_earlier_choices,
)
from fluxmark.services.imports.sources import Outcome
from fluxmark.services.members import sort_name
from fluxmark.services.models.simulated_labels import withdraw_misplaced
from fluxmark.services.names import checked_name, free_name
from fluxmark.services.shots.clusters.fits import refit_if_outgrown
from fluxmark.services.shots.labelling.review_copies import copy_review
from fluxmark.services.shots.labelling.review_log import UNREVIEWED
from fluxmark.services.shots.predictions import (
    SHOTS_PER_WRITE,
    Prediction,
    Predictor,
    from_arrays,
    predictor,
    refresh_predictions,
)
from fluxmark.services.shots.recordings import recording_columns, shot_from
from fluxmark.services.stored_results import Saved
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, insert, now, update
from fluxmark.storage.schema import recordings, shots

Analysis = tuple[dict[str, Arrays], Prediction]


@dataclass(frozen=True)
class _Arrival:
    file: str
    shot: Shot
    recording: dict[str, Any]
    known: Record | None  # the stored shot with the same name and the same signals
    time_ratio: float = 1.0  # of the new times to the stored ones
    remark: str = ""


def store_shots(
    workspace: Workspace,
    task: Task,
    arriving: Iterable[tuple[str, Shot]],
    dataset: str,
    options: ShotOptions,
    total: int,
    previewed: bool = False,
) -> list[Outcome]:
    """`arriving` pairs each shot with its file's name, and is read only as fast as it is stored.

    A stored shot becomes what was read, if that was `previewed` or read with any option.
    """
    replacing = previewed or options != ShotOptions()
    dataset, active = checked_name(dataset), predictor(workspace)
    outcomes: list[Outcome] = []
    waiting: deque[_Arrival] = deque()
    analysed: list[tuple[_Arrival, Analysis]] = []

    def needing_analysis() -> Iterator[Shot]:
        for file, shot in task.track(arriving, "Importing shots", total):
            arrival = _arrival(workspace, file, shot, replacing)
            if (known := arrival.known) and arrival.recording == _recording(known):
                outcomes.append(Outcome(file, "unchanged", arrival.remark, known.id, known.name))
            else:
                waiting.append(arrival)
                yield arrival.shot

    analyse = partial(_analysis_or_fault, active)
    for analysis in task.map_many(analyse, needing_analysis(), total, _is_bulky):
        arrival = waiting.popleft()
        if isinstance(analysis, str):
            outcomes.append(Outcome(arrival.file, "failed", f"{arrival.file}: {analysis}"))
            continue
        analysed.append((arrival, analysis))
        if len(analysed) == SHOTS_PER_WRITE or _is_bulky(arrival.shot):
            outcomes.extend(_store_all(workspace, active, analysed, dataset))
            analysed.clear()
    outcomes.extend(_store_all(workspace, active, analysed, dataset))
    if any(outcome.status not in ("unchanged", "failed") for outcome in outcomes):
        if withdraw_misplaced(workspace, "shots", shots):
            refresh_predictions(workspace, task)
        refit_if_outgrown(workspace, task)
    return outcomes


def _is_bulky(shot: Shot) -> bool:
    return sum(len(signal.values) for signal in shot.signals.values()) >= SHORTEST_MAPPED


def _analysis_or_fault(active: Predictor, shot: Shot) -> Analysis | str:
    try:
        checked_name(shot.name)
        return active.analyse(shot)
    except BadInput as error:
        return str(error)


def _recording(row: Record) -> dict[str, Any]:
    return {name: row._mapping[name] for name in recordings.c.keys() if name != "shot_id"}  # noqa: SIM118


def _arrival(workspace: Workspace, file: str, shot: Shot, replacing: bool) -> _Arrival:
    read = recording_columns(workspace.files, shot)
    with workspace.database.read() as connection:
        known, ratio = _same_shot(connection, shot.name, read)
    if known is None or replacing or ratio != 1:
        return _Arrival(file, shot, read, known, ratio)
    recording = with_earlier_choices(_recording(known), read)
    remark = "It keeps the roles that it was given before." * (recording["roles"] != read["roles"])
    merged = shot_from(workspace.files, known.name, known.simulated, recording)
    return _Arrival(file, merged, recording, known, remark=remark)


def _same_shot(
    connection: Connection, name: str, recording: Mapping[str, Any]
) -> tuple[Record | None, float]:
    """One of that name, and not archived, that has the same samples; and the ratio of the times."""
    namesakes = select(shots, recordings).join(recordings)
    for row in connection.execute(
        namesakes.where(shots.c.original_name == name.strip(), in_use(shots))
    ):
        if ratio := time_ratio(_recording(row), recording):
            return row, ratio
    return None, 1.0


def _store_all(
    workspace: Workspace,
    active: Predictor,
    analysed: Sequence[tuple[_Arrival, Analysis]],
    dataset: str,
) -> list[Outcome]:
    """Together, so that they share their waits for the disk."""
    if not analysed:
        return []
    results = (arrays for _, (arrays, _) in analysed)
    saved = stored_results.save_each(workspace.files, active.kept_results, results)
    with workspace.database.write() as connection:
        return [
            _store(workspace, connection, active, arrival, analysis, its, dataset)
            for (arrival, analysis), its in zip(analysed, saved, strict=True)
        ]


def _store(
    workspace: Workspace,
    connection: Connection,
    active: Predictor,
    arrival: _Arrival,
    analysis: Analysis,
    saved: Saved,
    dataset: str,
) -> Outcome:
    file, shot, known = arrival.file, arrival.shot, arrival.known
    start, end = shot.span
    (arrays, prediction), wanted = analysis, shot.name.strip()

    def write_analysis(shot_id: int) -> None:
        stored_results.forget(connection, "shots", shot_id)
        saved.record(connection, "shots", shot_id)
        active.write(connection, shot_id, prediction, from_arrays(shot, arrays))

    if known:
        update(connection, shots, known.id, start=start, end=end)
        connection.execute(recordings.update().filter_by(shot_id=known.id), arrival.recording)
        message = "The samples are the same, so it now has the roles and options given."
        if arrival.time_ratio != 1:
            message += f" Its times were multiplied by {arrival.time_ratio:g}"
            has_labels = rescale_labels(connection, known.id, arrival.time_ratio)
            message += ", and so were those of its labels." if has_labels else "."
        write_analysis(known.id)
        if arrival.time_ratio != 1:
            copy_review(workspace, connection, known.id)
        return Outcome(file, "updated", message, known.id, known.name)
    if twin := _same_shot(connection, wanted, arrival.recording)[0]:  # twice in one batch
        return Outcome(file, "unchanged", "", twin.id, twin.name)
    dataset_id = dataset_named(connection, "shots", dataset)
    name = free_name(connection, shots, wanted, dataset_id=dataset_id)
    shot_id = insert(
        connection,
        shots,
        dataset_id=dataset_id,
        name=name,
        original_name=wanted,
        sort_name=sort_name(name),
        simulated=shot.simulated,
        created=now(),
        state=UNREVIEWED,
        start=start,
        end=end,
        set_aside="",
    )
    connection.execute(recordings.insert(), arrival.recording | {"shot_id": shot_id})
    write_analysis(shot_id)
    return sources.stored(file, shot_id, name, wanted, diverted(connection, dataset_id, dataset))

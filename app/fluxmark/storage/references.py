"""Which stored files the database names, and what each belongs to."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, select

from fluxmark.errors import Damaged
from fluxmark.storage.files import FileStore
from fluxmark.storage.schema import (
    datasets,
    jobs,
    models,
    plots,
    recordings,
    results,
    shots,
    snapshots,
)

Kind = Literal["data", "result", "model", "snapshot", "report"]


@dataclass(frozen=True)
class Reference:
    file: str
    kind: Kind
    owner: str  # in words


def references(connection: Connection, files: FileStore) -> Iterator[Reference]:
    dataset = datasets.c.name.label("dataset")
    owners = {}
    for plot in connection.execute(select(plots, dataset).join(datasets)):
        owners["orbits", plot.id] = owner = f"plot “{plot.name}” in “{plot.dataset}”"
        yield Reference(plot.points_file, "data", f"the points of {owner}")
    recorded = select(shots.c.id, shots.c.name, recordings.c.signals, dataset)
    for shot in connection.execute(recorded.join_from(shots, recordings).join(datasets)):
        owners["shots", shot.id] = owner = f"shot “{shot.name}” in “{shot.dataset}”"
        for name, signal in shot.signals.items():
            for file in filter(None, (signal["values"], signal["times"])):
                yield Reference(file, "data", f"the signal “{name}” of {owner}")
    for row in connection.execute(select(*results.c["file", "domain", "member_id"]).distinct()):
        yield Reference(
            row.file, "result", f"the results of {owners.get(row[1:], 'a removed item')}"
        )
    for run in connection.execute(select(*models.c["domain", "name", "model_file", "run_file"])):
        for file in files_of_run(files, run.model_file, run.run_file):
            yield Reference(file, "model", f"the model “{run.name}” of {run.domain}")
    for snapshot in connection.execute(select(snapshots)):
        for name, file in snapshot.files.items():
            yield Reference(file, "snapshot", f"{name} of the snapshot “{snapshot.name}”")
    for job in connection.execute(select(jobs).where(jobs.c.result_file.is_not(None))):
        yield Reference(job.result_file, "report", f"the report of job {job.id}, “{job.title}”")


def files_of_run(files: FileStore, model_file: str, run_file: str | None) -> list[str]:
    if run_file is None:
        return [model_file]
    folds = []
    with suppress(Damaged, KeyError):
        folds = files.arrays(run_file, "fold_files")["fold_files"].tolist()
    return [model_file, run_file, *folds]

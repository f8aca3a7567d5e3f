"""Long work that a server runs in the background, and its record."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import to_json
from sqlalchemy import select

from fluxmark.errors import FluxmarkError
from fluxmark.jobs.task import Cancelled, Progress, Task
from fluxmark.services.group.people import Person
from fluxmark.services.paging import Page, Window
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, fetch, insert, now, shaped, update
from fluxmark.storage.schema import jobs

log = logging.getLogger(__name__)

State = Literal["running", "done", "failed", "cancelled"]

_INTERRUPTED = {
    "state": "failed",
    "message": "It was interrupted. What it had stored is whole; run it again.",
}


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    title: str
    state: State
    message: str
    author: str
    created: str
    progress: Progress | None = None
    result: Any = None


def start_job(
    workspace: Workspace, person: Person, kind: str, title: str, work: Callable[[Task], object]
) -> int:
    """`kind` reads "line.name"; the jobs of one line run one after another."""

    line = kind.partition(".")[0]

    def run(task: Task) -> None:
        ending = _ending(workspace, line, work, task)
        workspace.copies.keep_up()
        with workspace.database.write() as connection:
            update(connection, jobs, job_id, **ending)

    facts = {"kind": kind, "title": title, "author": person.name, "created": now()}
    with workspace.database.write() as connection:
        job_id = insert(connection, jobs, state="running", message="", **facts)
        workspace.runner.start(job_id, line, run)  # before anyone sees the row
    return job_id


def _ending(
    workspace: Workspace, line: str, work: Callable[[Task], object], task: Task
) -> dict[str, str]:
    try:
        task.check()
        with workspace.turn(task, line):
            result = to_json(work(task), inf_nan_mode="null")
        return {"state": "done", "result_file": workspace.files.put(result)}
    except Cancelled:
        return {"state": "cancelled"}
    except FluxmarkError as error:
        return {"state": "failed", "message": str(error)}
    except OSError as error:
        return {"state": "failed", "message": f"The disk failed: {error.strerror}"}
    except Exception:
        log.exception("A job failed")
        return {"state": "failed", "message": "An unexpected error; the server's log has details"}


def get_job(workspace: Workspace, job_id: int, wait_seconds: float = 0) -> Job:
    workspace.runner.wait_for(job_id, wait_seconds)
    with workspace.database.read() as connection:
        row = fetch(connection, jobs, job_id)
    result = (
        json.loads(workspace.files.get(row.result_file, f"the report of job {job_id}"))
        if row.result_file
        else None
    )
    return _job(workspace, row, result)


def list_jobs(
    workspace: Workspace, window: Window, state: State | None, kind: str | None
) -> Page[Job]:
    wanted = {name: value for name, value in {"state": state, "kind": kind}.items() if value}
    query = select(jobs).filter_by(**wanted).order_by(jobs.c.id.desc())
    with workspace.database.read() as connection:
        return window.of_query(connection, query, lambda row: _job(workspace, row))


def cancel_job(workspace: Workspace, person: Person, job_id: int) -> Job:
    if get_job(workspace, job_id).author != person.name:
        person.require("owner")
    if task := workspace.runner.task_of(job_id):
        task.cancel()
    return get_job(workspace, job_id, wait_seconds=1)


def fail_interrupted_jobs(workspace: Workspace) -> None:
    with workspace.database.write() as connection:
        running = jobs.update().where(jobs.c.state == "running")
        connection.execute(running.values(**_INTERRUPTED))


def _job(workspace: Workspace, row: Record, result: Any = None) -> Job:
    if row.state != "running":
        return shaped(Job, row, result=result)
    if task := workspace.runner.task_of(row.id):
        return shaped(Job, row, progress=task.progress)
    return shaped(Job, row, **_INTERRUPTED)  # its end could not be recorded, or it was restored

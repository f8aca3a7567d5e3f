"""Close what a crash left open, and redo what a new release works out otherwise."""

import logging
from functools import partial
from typing import get_args

from sqlalchemy import select, union

from fluxmark.jobs.task import Task
from fluxmark.services.domains import DomainServices, domain_named
from fluxmark.services.group.reviewers import owner
from fluxmark.services.imports import uploads
from fluxmark.services.jobs import fail_interrupted_jobs, start_job
from fluxmark.services.workspace import Workspace
from fluxmark.storage.label_log import Domain
from fluxmark.storage.references import files_of_run
from fluxmark.storage.schema import active_models, datasets, models

log = logging.getLogger(__name__)


def start_upkeep(workspace: Workspace) -> None:
    """At a server's start, in the background."""
    fail_interrupted_jobs(workspace)
    uploads.discard_old(workspace)
    retire_damaged_models(workspace)
    for domain in _domains_in_use(workspace):
        if domain.is_behind(workspace):
            kind, title = f"{domain.name}.upkeep", f"Updating the predictions of {domain.name}"
            start_job(workspace, owner(workspace), kind, title, partial(domain.catch_up, workspace))


def catch_up(workspace: Workspace, task: Task) -> None:
    """The same, at once: a command must not give predictions that are out of date."""
    retire_damaged_models(workspace)
    for domain in _domains_in_use(workspace):
        if domain.is_behind(workspace):
            with workspace.turn(task, domain.name):
                domain.catch_up(workspace, task)


def _domains_in_use(workspace: Workspace) -> list[DomainServices]:
    """The others have nothing to be behind with, and are slow to import."""
    with workspace.database.read() as connection:
        names = connection.scalars(union(select(datasets.c.domain), select(models.c.domain))).all()
    return [domain_named(name) for name in get_args(Domain) if name in names]


def retire_damaged_models(workspace: Workspace) -> None:
    """A model that cannot be read would stop every import, so the built-in one takes its place."""
    same = (models.c.domain == active_models.c.domain) & (models.c.name == active_models.c.name)
    with workspace.database.read() as connection:
        active = connection.execute(select(models).join(active_models, same)).all()
    for run in active:
        if any(
            map(
                workspace.files.fault_of,
                files_of_run(workspace.files, run.model_file, run.run_file),
            )
        ):
            with workspace.database.write() as connection:
                connection.execute(active_models.delete().filter_by(domain=run.domain))
            log.warning(
                "The model “%s” of %s is damaged, so the built-in one is now in use. "
                "`fluxmark check` says how to mend it.",
                run.name,
                run.domain,
            )

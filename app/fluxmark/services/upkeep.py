"""Close what a crash left open, and redo what a new release works out otherwise."""

from functools import partial

from fluxmark.jobs.task import Task
from fluxmark.services.domains import all_domains
from fluxmark.services.group.reviewers import owner
from fluxmark.services.imports import uploads
from fluxmark.services.jobs import fail_interrupted_jobs, start_job
from fluxmark.services.workspace import Workspace


def start_upkeep(workspace: Workspace) -> None:
    """At a server's start, in the background."""
    fail_interrupted_jobs(workspace)
    uploads.discard_old(workspace)
    for domain in all_domains():
        if domain.is_behind(workspace):
            kind, title = f"{domain.name}.upkeep", f"Updating the predictions of {domain.name}"
            start_job(workspace, owner(workspace), kind, title, partial(domain.catch_up, workspace))


def catch_up(workspace: Workspace, task: Task) -> None:
    """The same, at once: a command must not give predictions that are out of date."""
    for domain in all_domains():
        if domain.is_behind(workspace):
            domain.catch_up(workspace, task)

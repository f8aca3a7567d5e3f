"""Follow and cancel long work."""

from fastapi import APIRouter

from fluxmark.services import jobs
from fluxmark.services.jobs import Job, State
from fluxmark.services.paging import Page
from fluxmark.web.api.common import Anyone, Id, Name, Paging, Space, Wait

router = APIRouter(tags=["Jobs"])


@router.get("/jobs")
def list_jobs(
    workspace: Space, window: Paging, state: State | None = None, kind: Name | None = None
) -> Page[Job]:
    """Newest first, without their results."""
    return jobs.list_jobs(workspace, window, state, kind)


@router.get("/jobs/{job_id}")
def get_job(workspace: Space, job_id: Id, wait: Wait = 0) -> Job:
    """Its progress while it runs; then its result, or the reason it failed."""
    return jobs.get_job(workspace, job_id, wait)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(workspace: Space, person: Anyone, job_id: Id) -> Job:
    """Plots and shots that an import has already stored stay, whole."""
    return jobs.cancel_job(workspace, person, job_id)

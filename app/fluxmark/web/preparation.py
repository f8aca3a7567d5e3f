"""Work that must end before the app is of use, such as filling the demo.

Meanwhile every page shows its progress, and calls of the API wait for it.
"""

import asyncio
from collections.abc import Callable, Mapping

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from fluxmark.errors import Unavailable
from fluxmark.jobs.task import Task
from fluxmark.services.group.reviewers import owner
from fluxmark.services.jobs import get_job, start_job
from fluxmark.services.workspace import Workspace
from fluxmark.web.errors import API_PREFIX, error_response, route_path
from fluxmark.web.pages.rendering import render

Steps = Mapping[str, Callable[[Task], object]]  # by their titles, in order

_POLL_SECONDS = 0.25


class Preparation:
    def __init__(self, workspace: Workspace, steps: Steps) -> None:
        self._workspace = workspace
        self._steps = steps
        self._steps_done = 0
        self._job_id = start_job(
            workspace, owner(workspace), "orbits.preparation", "Preparing the demo", self._run
        )

    def _run(self, task: Task) -> None:
        for step in self._steps.values():
            step(task)
            self._steps_done += 1

    def in_front_of(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            substitute = await self._substitute(Request(scope)) if scope["type"] == "http" else None
            await (substitute or app)(scope, receive, send)

        return guarded

    async def _substitute(self, request: Request) -> Response | None:
        path = route_path(request)
        while self._steps_done < len(self._steps) and not path.startswith(("/static/", "/healthz")):
            job = await run_in_threadpool(get_job, self._workspace, self._job_id)
            if job.state in ("failed", "cancelled"):
                return error_response(request, Unavailable(f"{job.title} stopped. {job.message}"))
            if not path.startswith(API_PREFIX):
                facts = {"job": job, "steps": list(self._steps), "done": self._steps_done}
                page = render(request, "preparing.html", 200, **facts)
                page.headers["Refresh"] = "1"
                return page
            await asyncio.sleep(_POLL_SECONDS)
        return None

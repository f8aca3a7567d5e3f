"""Parameters and answers that many routes share."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from fastapi import Depends, Path, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from fluxmark.figures.axes import Figure
from fluxmark.jobs.task import Task
from fluxmark.services.group.people import Person, Role
from fluxmark.services.jobs import Job, get_job, start_job
from fluxmark.services.paging import Window
from fluxmark.services.workspace import Workspace

LARGEST_ID = 2**31 - 1
MOST_ITEMS = 5000

Id = Annotated[int, Path(ge=0, le=LARGEST_ID)]
Number = Annotated[int, Field(ge=0, le=LARGEST_ID)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Note = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00]*$")]
Finite = Annotated[float, Field(allow_inf_nan=False, ge=-1e12, le=1e12)]
Action = Annotated[
    str,
    Field(
        pattern=r"^[A-Za-z0-9_-]{8,64}$",
        description="A new random name for this decision. Sent again, it is not saved twice.",
    ),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


def example(body: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


def _acting_as(role: Role) -> Any:
    async def person(request: Request) -> Person:
        signed_in: Person = request.state.person
        return signed_in.require(role)

    return Depends(person)


async def _window(
    limit: Annotated[int, Query(ge=1, le=MOST_ITEMS)] = 100, offset: Number = 0
) -> Window:
    return Window(limit, offset)


Space = Annotated[Workspace, Depends(_workspace)]
Paging = Annotated[Window, Depends(_window)]
Anyone = Annotated[Person, _acting_as("read-only")]
Reviewer = Annotated[Person, _acting_as("reviewer")]
Owner = Annotated[Person, _acting_as("owner")]
Wait = Annotated[float, Query(ge=0, le=3600, description="Seconds to wait for the job to end")]


@dataclass(frozen=True)
class _Background:
    workspace: Space
    person: Anyone
    response: Response
    wait: Wait = 0

    def start(self, kind: str, title: str, work: Callable[[Task], object]) -> Job:
        job_id = start_job(self.workspace, self.person, kind, title, work)
        job = get_job(self.workspace, job_id, self.wait)
        self.response.status_code = 202 if job.state == "running" else 200
        return job


Background = Annotated[_Background, Depends()]
STARTS_A_JOB: dict[str, Any] = {
    "status_code": 202,
    "responses": {200: {"model": Job, "description": "The job ended within `wait`"}},
}
GIVES_A_FIGURE: dict[str, Any] = {"response_model": Figure, "response_description": "Plotly JSON"}
GIVES_A_FILE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"description": "A file", "content": {"*/*": {}}}},
}


def figure_response(figure: Figure) -> Response:
    """Also for an answer that holds figures."""
    content = to_json(figure, fallback=_typed_array, inf_nan_mode="null")
    return Response(content, media_type="application/json")


def _typed_array(value: np.ndarray | np.generic) -> Any:
    """Plotly's binary form of an array, which is a third of the size and needs no parsing."""
    if isinstance(value, np.generic):
        return value.item()
    if value.dtype.str[1:] not in ("f4", "f8", "u1"):
        return value.tolist()
    encoded = {"dtype": value.dtype.str[1:], "bdata": base64.b64encode(value.tobytes()).decode()}
    return encoded if value.ndim == 1 else encoded | {"shape": ",".join(map(str, value.shape))}

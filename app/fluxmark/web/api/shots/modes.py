"""A shot's modes, and the correction of their numbers."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field

from fluxmark.figures.shot_arrays import phase_figure
from fluxmark.services.labels.decisions import Decision
from fluxmark.services.shots.modes import reviews
from fluxmark.services.shots.modes.reviews import Correction, ModeTrack, ShotModes
from fluxmark.web.api.common import (
    GIVES_A_FIGURE,
    Action,
    Body,
    Finite,
    Id,
    Note,
    Number,
    Reviewer,
    Space,
    example,
    figure_response,
)

router = APIRouter(prefix="/shots/{shot_id:int}/modes", tags=["Modes"])

ModeNumber = Annotated[int | None, Field(ge=0, le=99, description="Null leaves it open")]


class NewNumbers(Body):
    model_config = example({"m": 2, "n": 1, "base": None})
    m: ModeNumber
    n: ModeNumber
    base: Number | None = Field(None, description="The newest correction seen for this shot")
    start: Finite | None = Field(None, description="409 if the mode no longer starts then")
    note: Note = ""
    action: Action | None = None


@router.get("")
def list_modes(workspace: Space, shot_id: Id) -> ShotModes:
    """Each mode with its numbers and their reason, and the faults of the probes."""
    return reviews.modes_and_results(workspace, shot_id)[0]


@router.get("/{number:int}/track")
def mode_track(workspace: Space, shot_id: Id, number: Id) -> ModeTrack:
    """The frequency and the amplitude of one mode in each millisecond. Modes count from 0."""
    return reviews.mode_track(workspace, shot_id, number)


@router.get("/{number:int}/figure", **GIVES_A_FIGURE)
def mode_figure(workspace: Space, shot_id: Id, number: Id) -> Response:
    """Its phase on each probe, with the fit that gave its numbers."""
    return figure_response(phase_figure(*reviews.mode_phases(workspace, shot_id, number)))


@router.post("/{number:int}/labels", status_code=201)
def correct_mode(
    workspace: Space, person: Reviewer, shot_id: Id, number: Id, body: NewNumbers
) -> Decision:
    """Gives the mode other numbers. It is logged, and undone, like any other decision."""
    return reviews.correct_mode(workspace, person, shot_id, number, Correction(**body.model_dump()))

"""Search shots, and look at one."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from fluxmark.errors import BadInput
from fluxmark.figures.shot_signals import Overlays, shot_figure
from fluxmark.services.paging import Page
from fluxmark.services.shots import details, search
from fluxmark.services.shots.details import PointEvent, ShotDetail, ShotEvidence, Traces
from fluxmark.services.shots.files.previews import time_range
from fluxmark.services.shots.modes.reviews import lines_to_colour
from fluxmark.services.shots.options import Lane, ShotFilter
from fluxmark.services.shots.search import ListedShot, QueuedShot
from fluxmark.web.api.common import (
    GIVES_A_FIGURE,
    Anyone,
    Finite,
    Id,
    Name,
    Number,
    Paging,
    Space,
    figure_response,
)
from fluxmark.web.api.options import query_options

router = APIRouter(prefix="/shots", tags=["Shots"])

_KNOWN = {*ShotFilter.model_fields, "limit", "offset", "after", "before", "among", "width"}


async def _wanted(
    request: Request, wanted: Annotated[ShotFilter, query_options(ShotFilter)]
) -> ShotFilter:
    """A mistyped filter would otherwise match every shot."""
    if unknown := request.query_params.keys() - _KNOWN:
        raise BadInput(f"Shots have no filter named {', '.join(sorted(unknown))}")
    return wanted


Wanted = Annotated[ShotFilter, Depends(_wanted)]
Width = Annotated[int, Query(ge=2, le=10_000, description="Pixels")]


@router.get("")
def search_shots(
    workspace: Space, person: Anyone, wanted: Wanted, window: Paging, width: Width = 1000
) -> Page[ListedShot]:
    """Shots that locked for over 20 ms: `event=LM&min_duration=0.02`.

    - `sequence=RTM,LM`: these events start in this order. With `max_gap=0.005`, each directly
      follows the one before it.
    - `measure`, with `at_least` and `at_most`: a range of one value of the summary.
    - `lane`: `best` is the reviewer's intervals where there are any, and otherwise the model's.
    - `state=open`: not yet accepted.
    - `opinions`: `wanted` for your blind second opinion, or where reviewers `differ`.
    - `width`: an event with more intervals than this is thinned to that many pixels.
    """
    return search.search(workspace, person, wanted, window, width)


@router.get("/order")
def shot_order(
    workspace: Space, person: Anyone, wanted: Wanted, window: Paging
) -> Page[QueuedShot]:
    """The same search, with only the name and state of each shot."""
    return search.order(workspace, person, wanted, window)


@router.get("/queue")
def shot_queue(
    workspace: Space,
    person: Anyone,
    wanted: Wanted,
    window: Paging,
    after: Number | None = None,
    before: Number | None = None,
    among: Annotated[
        list[Number] | None, Query(max_length=200, description="Only these, in this order")
    ] = None,
) -> Page[QueuedShot]:
    """The same search from the shot `after` or `before`, without those that others have open."""
    return search.queue(workspace, person, wanted, window, after, before, among)


@router.get("/{shot_id:int}")
def get_shot(workspace: Space, shot_id: Id) -> ShotDetail:
    """Its signals, its summary, and each method's timeline with the reason for every interval."""
    return details.get_shot(workspace, shot_id)


@router.get("/{shot_id:int}/points")
def list_point_events(
    workspace: Space,
    shot_id: Id,
    window: Paging,
    lane: Lane = "best",
    event: Name | None = None,
    start: Finite | None = None,
    end: Finite | None = None,
) -> Page[PointEvent]:
    """Its crashes, ELMs, disruptions and other point events, each with its reason."""
    return details.point_events(workspace, shot_id, lane, event, (start, end), window)


@router.get("/{shot_id:int}/traces")
def shot_traces(
    workspace: Space,
    shot_id: Id,
    start: Finite | None = None,
    end: Finite | None = None,
    width: Width = 1200,
) -> Traces:
    """Each signal's least and greatest sample per pixel, or its raw samples if they are few."""
    return details.traces(workspace, shot_id, start, end, width)


@router.get("/{shot_id:int}/evidence")
def shot_evidence(workspace: Space, shot_id: Id) -> ShotEvidence:
    """The sawtooth crashes, and the track of the rotating mode."""
    return details.shot_evidence(workspace, shot_id)


@router.get("/{shot_id:int}/figure", **GIVES_A_FIGURE)
def shot_signals_figure(
    workspace: Space,
    shot_id: Id,
    start: Finite | None = None,
    end: Finite | None = None,
    width: Width = 1200,
    hide: Annotated[list[str] | None, Query(description="Of `layout.meta.channels`")] = None,
    evidence: Annotated[bool, Query(description="Draw crashes, track and thresholds")] = True,
    probes: Annotated[bool, Query(description="Draw the Mirnov arrays as images too")] = False,
) -> Response:
    """Every signal on one time axis, with a spectrogram."""
    held = details.content(workspace, shot_id)
    found = (held.samples, held.evidence, details.thresholds(workspace)) if evidence else ()
    times = time_range(held.shot, start, end)
    lines = lines_to_colour(workspace, shot_id, held.results) if evidence else None
    overlays = replace(Overlays(held.amplitude, *found), lines=lines, probes=probes)
    return figure_response(shot_figure(held.shot, overlays, times, width, hide or ()))

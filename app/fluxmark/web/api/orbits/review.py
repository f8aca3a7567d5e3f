"""Review orbits: queues, one orbit close up, and labels."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response
from pydantic import Field

from fluxmark.figures.orbit_panels import MOST_POINTS, curves_figure, review_figure
from fluxmark.services.labels.decisions import Decision
from fluxmark.services.orbits import details, explanations
from fluxmark.services.orbits.details import OrbitDetail, Thumbnail
from fluxmark.services.orbits.explanations import Explanation
from fluxmark.services.orbits.labelling import queues, reviews
from fluxmark.services.orbits.labelling.queues import QueueFilter, QueueName, QueuePage
from fluxmark.services.orbits.labelling.reviews import OrbitLabel, Scope
from fluxmark.services.paging import Page
from fluxmark.storage.label_log import LogRow
from fluxmark.web.api.common import (
    GIVES_A_FIGURE,
    MOST_ITEMS,
    Action,
    Anyone,
    Body,
    Id,
    Note,
    Number,
    Paging,
    Reviewer,
    Space,
    example,
    figure_response,
)

router = APIRouter(prefix="/orbits", tags=["Orbits"])

Among = Annotated[QueueFilter, Depends()]


class Label(Body):
    points: Number
    value: Literal["quasiperiodic", "separatrix", "island", "stochastic"] = Field(alias="class")
    base: Number | None = Field(None, description="The newest event seen for this derived orbit")
    scope: Scope = Field("this", description="Which other lengths get the label, unless confirmed")
    bases: dict[int, Number | None] = Field({}, description="`base` for the others, by points")
    note: Note = ""
    second_opinion: bool = Field(False, description="Keep it beside the label, as your own")

    def of_orbit(self, orbit_id: int) -> OrbitLabel:
        return OrbitLabel(orbit_id, **{name: getattr(self, name) for name in Label.model_fields})


class OneLabel(Label):
    model_config = example({"points": 1000, "class": "island", "base": None})
    action: Action | None = None


class ListedLabel(Label):
    orbit_id: Number


class ManyLabels(Body):
    model_config = example({"labels": [{"orbit_id": 1, "points": 1000, "class": "island"}]})
    labels: list[ListedLabel] = Field(min_length=1, max_length=MOST_ITEMS)
    action: Action | None = None


@router.get("/queue")
def orbit_queue(
    workspace: Space,
    person: Anyone,
    window: Paging,
    among: Among,
    queue: QueueName = "default",
    lease: bool = True,
) -> QueuePage:
    """By default the misclassified, likeliest error first; then the unlabelled, least sure first.

    For five minutes, the orbits of the first 50 items are left out of other reviewers' queues,
    unless `lease` is false. `held` counts the items that are left out of yours.
    """
    return queues.queue(workspace, person, queue, among, window, lease)


@router.get("/queues")
def orbit_queue_sizes(workspace: Space, person: Anyone, among: Among) -> dict[str, int]:
    """How many derived orbits each queue holds."""
    return queues.queue_sizes(workspace, person, among)


@router.post("/labels", status_code=201)
def label_many_orbits(workspace: Space, person: Reviewer, body: ManyLabels) -> Decision:
    """One decision: every label is saved, or none."""
    labels = [label.of_orbit(label.orbit_id) for label in body.labels]
    return reviews.label_orbits(workspace, person, labels, body.action)


@router.get("/{orbit_id:int}")
def get_orbit(workspace: Space, orbit_id: Id) -> OrbitDetail:
    """The label, prediction and physics of each derived length."""
    return details.get_orbit(workspace, orbit_id)


@router.post("/{orbit_id:int}/labels", status_code=201)
def label_orbit(workspace: Space, person: Reviewer, orbit_id: Id, body: OneLabel) -> Decision:
    """409, with the newer event as `details.current`, if `base` is not the newest.

    `details.clashes` lists every such event of the decision.
    """
    return reviews.label_orbits(workspace, person, [body.of_orbit(orbit_id)], body.action)


@router.get("/{orbit_id:int}/labels")
def orbit_history(workspace: Space, orbit_id: Id, window: Paging) -> Page[LogRow]:
    """Every event at every length, newest first."""
    return reviews.orbit_history(workspace, orbit_id, window)


@router.get("/{orbit_id:int}/explanation")
def explain_orbit(workspace: Space, orbit_id: Id, points: Number | None = None) -> Explanation:
    """The votes, the path through one tree, and the closest training orbits in its leaf."""
    return explanations.explain(workspace, orbit_id, points)


@router.get("/{orbit_id:int}/points")
def orbit_points(workspace: Space, orbit_id: Id, points: Number | None = None) -> list[list[float]]:
    """The punctures, in the order of the file."""
    return details.orbit_in_plot(workspace, orbit_id, points).points.tolist()


@router.get("/{orbit_id:int}/thumbnails")
def orbit_thumbnails(
    workspace: Space, orbit_id: Id, points: Number | None = None
) -> dict[str, Thumbnail]:
    """Small pictures of the orbit in its `section`, and `flattened`."""
    return details.thumbnails(workspace, orbit_id, points)


@router.get("/{orbit_id:int}/figure", **GIVES_A_FIGURE)
def orbit_figure(
    workspace: Space, orbit_id: Id, points: Number | None = None, most: Number = MOST_POINTS
) -> Response:
    """The four review panels. An orbit of over `most` points is thinned to that many."""
    orbit = details.orbit_in_plot(workspace, orbit_id, points)
    return figure_response(review_figure(**vars(orbit), most=most))


@router.get("/{orbit_id:int}/curves/figure", **GIVES_A_FIGURE)
def orbit_curves_figure(workspace: Space, orbit_id: Id, points: Number | None = None) -> Response:
    """The lserr, conc and ldtheta curves behind the paper's features."""
    orbit = details.orbit_in_plot(workspace, orbit_id, points)
    return figure_response(curves_figure(orbit.points, orbit.frame, orbit.simulated))

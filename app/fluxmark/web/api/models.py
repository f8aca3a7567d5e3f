"""The history of training runs, alike for orbits and shots."""

from fastapi import APIRouter, Request, Response

from fluxmark.figures.rounds import rounds_figure
from fluxmark.services.domains import domain_named
from fluxmark.services.exports import downloads
from fluxmark.services.jobs import Job
from fluxmark.services.models import model_history
from fluxmark.services.models.model_history import Run
from fluxmark.services.paging import EVERYTHING, Page
from fluxmark.storage.label_log import Domain
from fluxmark.web.api.common import (
    GIVES_A_FIGURE,
    GIVES_A_FILE,
    STARTS_A_JOB,
    Background,
    Body,
    Name,
    Paging,
    Reviewer,
    Space,
    example,
    figure_response,
)
from fluxmark.web.api.uploads import Sent
from fluxmark.web.downloads import download

router = APIRouter(prefix="/{domain}/models", tags=["Model history"])


class Choice(Body):
    model_config = example({"name": "default"})
    name: Name


@router.get("")
def list_models(workspace: Space, domain: Domain, window: Paging) -> Page[Run]:
    """The built-in models, then every run in order."""
    return model_history.list_runs(workspace, domain, window)


@router.post("", status_code=201)
def import_model(workspace: Space, person: Reviewer, domain: Domain, sent: Sent) -> Run:
    """One exported model file. It is named after the file, and is not yet active."""
    with sent.one_path() as path:
        return model_history.import_model(workspace, person.name, domain, path)


@router.put("/active", **STARTS_A_JOB)
def activate_model(
    workspace: Space, _: Reviewer, jobs: Background, domain: Domain, choice: Choice
) -> Job:
    """Predicts everything again with this model."""
    model_history.load_model(workspace, domain, choice.name)
    return jobs.start(
        f"{domain}.activate",
        f"Predicting with {choice.name}",
        lambda task: domain_named(domain).activate(workspace, task, choice.name),
    )


@router.get("/file", **GIVES_A_FILE)
def export_model(request: Request, workspace: Space, domain: Domain, name: Name) -> Response:
    """A file that `classify --model` takes."""
    model = model_history.load_model(workspace, domain, name)
    return download(request, downloads.File(f"{name}.model", [model.to_bytes()]))


@router.get("/labels", **GIVES_A_FILE)
def export_labels_seen(request: Request, workspace: Space, domain: Domain, name: Name) -> Response:
    """The labels as they stood when this run was trained, as CSV."""
    return download(request, downloads.labels_seen_by(workspace, domain, name))


@router.get("/figure", **GIVES_A_FIGURE)
def model_rounds_figure(workspace: Space, domain: Domain) -> Response:
    """Error and labels changed, round by round."""
    runs = model_history.list_runs(workspace, domain, EVERYTHING).items
    return figure_response(rounds_figure([vars(run) for run in runs if run.labels_seen]))

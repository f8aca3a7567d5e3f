"""Shots from files, arrays and servers: preview, import, or classify without storing."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from pydantic import Field

from fluxmark.figures.shot_signals import Overlays, shot_figure
from fluxmark.formats.shots import ShotOptions, shot_from_arrays
from fluxmark.formats.shots.profiles import Profile
from fluxmark.jobs.task import Task
from fluxmark.services.imports.sources import ImportReport
from fluxmark.services.jobs import Job
from fluxmark.services.labels.label_files import LabelImport
from fluxmark.services.models import model_history
from fluxmark.services.paging import Page
from fluxmark.services.shots.files import imports, previews, profiles
from fluxmark.services.shots.files.classifications import (
    ClassifiedShot,
    Method,
    OverShots,
    classify_shots,
    in_files,
)
from fluxmark.services.shots.files.previews import ShotPreview
from fluxmark.services.shots.labelling import label_import
from fluxmark.services.shots.options import LabelOptions
from fluxmark.web.api.common import (
    STARTS_A_JOB,
    Background,
    Body,
    Finite,
    Name,
    Number,
    Owner,
    Paging,
    Reviewer,
    Space,
    example,
    figure_response,
)
from fluxmark.web.api.options import query_options, typed_values
from fluxmark.web.api.uploads import DrawnPreview, Sent

router = APIRouter(prefix="/shots", tags=["Shot files"])


def _options(
    workspace: Space, typed: Annotated[dict[str, Any], typed_values(ShotOptions)]
) -> ShotOptions:
    profile = typed["profile"] and profiles.get_profile(workspace, typed["profile"])
    return ShotOptions.from_typed(**typed | {"profile": profile})


Options = Annotated[ShotOptions, Depends(_options)]


class Signals(Body):
    model_config = example({"time": [0.0, 0.001, 0.002], "signals": {"sxr": [0.5, 0.6, 0.4]}})
    time: list[Finite]
    signals: dict[Name, list[float | None]] = Field(description="By role or name; null in gaps")
    name: Name = "shot"


@dataclass(frozen=True)
class ClassifiedShots:
    items: list[ClassifiedShot]


@dataclass(frozen=True)
class _Classifier:
    workspace: Space
    method: Method = "default"
    model: Name = "default"

    def classify(self, over_shots: OverShots) -> ClassifiedShots:
        model = model_history.load_model(self.workspace, "shots", self.model)
        return ClassifiedShots(classify_shots(over_shots, self.method, model))


Classifier = Annotated[_Classifier, Depends()]


@router.post("/classify")
def classify_shot_files(classifier: Classifier, sent: Sent, options: Options) -> ClassifiedShots:
    """The events of each shot, and where they cannot be told. Nothing is stored."""
    with sent.paths() as paths, previews.opened_shots(paths, options) as found:
        over_shots = in_files(classifier.workspace.task(), found)
        return classifier.classify(lambda use: found.all_or_nothing(over_shots(use)))


@router.post("/classify/arrays")
def classify_shot_arrays(
    classifier: Classifier, body: Signals, options: Options
) -> ClassifiedShots:
    """The same for one shot sent as JSON."""
    shot = shot_from_arrays(body.name, body.time, body.signals, options).shot
    return classifier.classify(lambda use: [use(shot)])


@router.post("/preview", response_model=DrawnPreview[ShotPreview])
def preview_shots(
    sent: Sent,
    options: Options,
    kind: Annotated[Name | None, Query(description="Of file to draw")] = None,
) -> Response:
    """What an import with these options would understand."""
    with sent.paths() as paths:
        preview, shot = previews.preview_shots(paths, options, kind)
    figure = shot and shot_figure(shot, Overlays(), shot.span, hidden=["spectrogram"])
    return figure_response(vars(preview) | {"figure": figure})


@router.post("/import", **STARTS_A_JOB)
def import_shots(
    workspace: Space,
    _: Reviewer,
    jobs: Background,
    sent: Sent,
    options: Options,
    dataset: Name | None = None,
) -> Job:
    """The job's result lists each file with its outcome. A bad file stops no other."""
    received = sent.paths()

    def work(task: Task) -> ImportReport:
        with received as paths:
            return imports.import_shots(workspace, task, paths, options, dataset, sent.previewed)

    return jobs.start("shots.import", "Importing shots", work)


@dataclass(frozen=True)
class DataSource:
    name: str
    words: str


@router.get("/sources")
def list_sources(workspace: Space, window: Paging) -> Page[DataSource]:
    """The servers of shots that the owner has set up."""
    return window.of_list([DataSource(s.name, s.words) for s in imports.servers(workspace)])


@router.post("/fetch", **STARTS_A_JOB)
def fetch_shots(
    workspace: Space,
    _: Reviewer,
    jobs: Background,
    first: Number,
    last: Number,
    options: Options,
    source: Annotated[Name | None, Query(description="Needed if several are set up")] = None,
    dataset: Name | None = None,
) -> Job:
    """A range of shots from a server in the owner's settings."""
    return jobs.start(
        "shots.import",
        "Fetching shots",
        lambda task: imports.fetch_shots(workspace, task, first, last, options, dataset, source),
    )


@router.post("/mdsplus", **STARTS_A_JOB)
def fetch_from_mdsplus(
    workspace: Space,
    person: Reviewer,
    jobs: Background,
    first: Number,
    last: Number,
    options: Options,
    dataset: Name | None = None,
) -> Job:
    """The same, from the MDSplus server."""
    return fetch_shots(workspace, person, jobs, first, last, options, "mdsplus", dataset)


@router.post("/labels/import")
def import_shot_labels(
    workspace: Space,
    person: Owner,
    sent: Sent,
    options: Annotated[LabelOptions, query_options(LabelOptions)],
) -> LabelImport:
    """One table, TokTagger or Label Studio file, whole or not at all."""
    with sent.one_path() as path:
        return label_import.import_label_file(workspace, person, path, options)


@router.get("/profiles")
def list_profiles(workspace: Space, window: Paging) -> Page[Profile]:
    """Which signal plays which role, for each machine."""
    return window.of_list(profiles.list_profiles(workspace))


@router.put("/profiles")
def save_profile(workspace: Space, _: Reviewer, profile: Profile) -> Profile:
    """Replaces a saved profile of the same name."""
    return profiles.save_profile(workspace, profile)

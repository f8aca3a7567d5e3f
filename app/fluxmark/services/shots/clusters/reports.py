"""What the fit in use looks like, and how well it agrees with the reviews."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import select

from fluxmark.science.shots.kmeans.analytic import AnalyticModel
from fluxmark.science.shots.kmeans.boundaries import Face, boundary_faces
from fluxmark.science.shots.kmeans.clusters import ClusterFit, Confusion, confusion
from fluxmark.science.shots.kmeans.fitting import SseCurve
from fluxmark.services.datasets import in_use
from fluxmark.services.shots.clusters.assigning import read_samples
from fluxmark.services.shots.clusters.fits import active_fit, read_marks
from fluxmark.services.shots.labelling.review_log import REVIEWED
from fluxmark.services.workspace import Workspace
from fluxmark.storage.schema import shots


@dataclass(frozen=True)
class ClusterReport:
    name: str
    settings: dict[str, Any]
    simulated: bool
    fit: ClusterFit  # `train` and `test` are ids of shots
    labels: list[str]  # a different one for each cluster
    raw_centres: list[list[float]]
    faces: list[Face]
    curve: SseCurve
    analytic: AnalyticModel | None
    analytic_agreement: float | None
    confusion: Confusion  # against the shots that are reviewed now


def report(workspace: Workspace) -> ClusterReport:
    row, stored = active_fit(workspace)
    fitted = ClusterFit.from_dict(stored["fit"])
    with workspace.database.read() as connection:
        is_reviewed = in_use(shots) & (shots.c.state == REVIEWED)
        reviewed = connection.execute(select(shots).where(is_reviewed)).all()
    samples = read_samples(workspace, reviewed)
    reviewed = [shot for shot in reviewed if shot.id in samples]  # less any that are damaged
    with workspace.database.read() as connection:
        marks = read_marks(connection, reviewed)
    trained_on = set(fitted.train)
    train = tuple(place for place, shot in enumerate(reviewed) if shot.id in trained_on)
    return ClusterReport(
        name=row.name,
        settings=row.settings,
        simulated=stored["simulated"],
        fit=fitted,
        labels=list(fitted.labels),
        raw_centres=fitted.raw_centres.tolist(),
        faces=boundary_faces(fitted),
        curve=SseCurve(**stored["curve"]),
        analytic=stored["analytic"] and AnalyticModel.from_dict(stored["analytic"]),
        analytic_agreement=stored["agreement"],
        confusion=confusion(replace(fitted, train=train), list(samples.values()), marks),
    )


def scatter(workspace: Workspace) -> dict[str, Any]:
    """Normalised `points` drawn from the clustered shots, with their `times` and `shot_ids`."""
    return workspace.files.arrays(active_fit(workspace)[0].run_file)

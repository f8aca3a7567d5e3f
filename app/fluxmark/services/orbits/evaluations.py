"""The paper's tables, for the workspace's labels or for the simulated set."""

from dataclasses import dataclass

from sqlalchemy import select

from fluxmark.jobs.task import Task
from fluxmark.science.orbits.classifier.evaluation import Evaluation, evaluate
from fluxmark.science.orbits.classifier.labelled import UNLABELLED
from fluxmark.science.orbits.classifier.simulated_table import simulated_table
from fluxmark.science.orbits.features.catalogue import FEATURES
from fluxmark.science.orbits.measurement import FeatureSet
from fluxmark.services.datasets import in_use
from fluxmark.services.orbits.predictions import measured
from fluxmark.services.workspace import Workspace
from fluxmark.storage.schema import plots


@dataclass(frozen=True)
class EvaluationReport:
    evaluation: Evaluation
    rows: list[tuple[int, int]]  # the orbit's id and the points, for each row of the evaluation
    labels: list[int]
    meanings: dict[str, str]
    simulated: bool  # some of the orbits are


_MEANINGS = {feature.name: feature.meaning for feature in FEATURES}


def evaluate_labels(
    workspace: Workspace,
    task: Task,
    feature_set: FeatureSet = "paper",
    seed: int = 0,
    dataset_id: int | None = None,
) -> EvaluationReport:
    with workspace.database.read() as connection:
        chosen = select(plots.c.id, plots.c.simulated).where(in_use(plots, dataset_id))
        found = connection.execute(chosen.order_by(plots.c.id)).all()
    rows = measured(workspace, [plot.id for plot in found])
    rows = rows.where(rows.labels != UNLABELLED)
    evaluation = evaluate(
        rows.features, rows.labels, rows.orbit_ids, feature_set, seed, task.mapper("Evaluating")
    )
    names = list(zip(rows.orbit_ids.tolist(), rows.points.tolist(), strict=True))
    return EvaluationReport(
        evaluation, names, rows.labels.tolist(), _MEANINGS, any(plot.simulated for plot in found)
    )


def evaluate_simulated(
    task: Task, feature_set: FeatureSet = "paper", seed: int = 0
) -> EvaluationReport:
    """On the classes known from the dynamics. Orbits between two classes are left out."""
    table = simulated_table(map=task.mapper("Measuring"))
    evaluation = evaluate(
        table.features, table.truth, table.groups, feature_set, seed, task.mapper("Evaluating")
    )
    names = list(zip(table.groups.tolist(), table.points.tolist(), strict=True))
    return EvaluationReport(evaluation, names, table.truth.tolist(), _MEANINGS, simulated=True)

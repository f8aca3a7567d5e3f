"""The orbit paper's tables, printed."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from fluxmark.cli.options import OfDataset, OptionSet, taking
from fluxmark.cli.terminal import running, show, working

if TYPE_CHECKING:
    from fluxmark.science.learning.validation import ErrorRate
    from fluxmark.science.orbits.classifier.evaluation import Evaluation

app = typer.Typer()

_FOLDS = {True: "grouped by orbit", False: "ungrouped, as in the paper"}
_LETTERS = "QSIR"


def _options() -> OptionSet:
    from fluxmark.services.orbits.options import EvaluationOptions

    return OptionSet(EvaluationOptions)


@app.command()
@taking(_options)
def evaluate(
    options: Any,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="The simulated set's known classes; no workspace.")
    ] = False,
    dataset: OfDataset = None,
    format: Annotated[Literal["table", "json"], typer.Option(help="Of the output.")] = "table",
) -> None:
    """Print the paper's Tables 2 to 4 and Figures 11 and 12 for your labels."""
    from fluxmark.services.datasets import dataset_id_of
    from fluxmark.services.orbits import evaluations

    feature_set, seed = options.feature_set, options.seed
    if simulated:
        with running() as task:
            report = evaluations.evaluate_simulated(task, feature_set, seed)
    else:
        with working() as (workspace, task):
            dataset_id = dataset_id_of(workspace, "orbits", dataset) or options.dataset_id
            report = evaluations.evaluate_labels(workspace, task, feature_set, seed, dataset_id)
    if format == "json":
        print(json.dumps(asdict(report)))
        return
    result = report.evaluation
    origin = ", simulated" if simulated else ", some simulated" if report.simulated else ""
    print(f"{result.n_rows:,} derived orbits of {result.n_parents:,} parents{origin}\n")
    for title, rows in _tables(result).items():
        show(rows, rows[0], "table", title)
    print(f"A single tree, InfoGain (Figure 12)\n\n{result.tree_text}")


def _percent(rate: "ErrorRate") -> str:
    return f"{100 * rate.error:.2f} ({100 * rate.standard_error:.2f})"


def _tables(result: "Evaluation") -> dict[str, list[dict[str, Any]]]:
    rankings = result.rankings
    ranks = range(len(rankings[0].features))
    errors: dict[tuple[bool, str], dict[str, Any]] = {}
    for each in result.ensembles:
        heading = {"folds": _FOLDS[each.grouped], "splits": each.criterion}
        row = errors.setdefault((each.grouped, each.criterion), heading)
        row[f"{each.n_trees} trees"] = _percent(each.cross_validation)
    return {
        "Features by importance (Table 2)": [
            {"rank": rank + 1} | {each.filter: each.features[rank] for each in rankings}
            for rank in ranks
        ],
        "Error in % with the top k features, grouped / ungrouped (Figure 11)": [
            {"k": points[0].k}
            | {
                each.filter: f"{100 * point.grouped.error:.2f} / {100 * point.ungrouped.error:.2f}"
                for each, point in zip(rankings, points, strict=True)
            }
            for points in zip(*(each.top_k for each in rankings), strict=True)
        ],
        "Error in % of 5 × 5-fold cross-validation, with its standard error (Table 3)": list(
            errors.values()
        ),
        "Leave-one-out confusion: each label's orbits, predicted as Q S I R (Table 4)": [
            {"left out": each.left_out.method, "splits": each.criterion, "trees": each.n_trees}
            | {"error %": f"{100 * each.left_out.error:.2f}"}
            | {
                letter: " ".join(map(str, counts))
                for letter, counts in zip(_LETTERS, each.left_out.matrix, strict=True)
            }
            for each in result.ensembles
        ],
    }

"""How quickly the queue finds wrong labels, when the known classes answer it."""

import time

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.orbits.classifier.retraining import TrainingSettings, retrain
from fluxmark.science.orbits.classifier.simulated_table import SimulatedTable, simulated_table
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES
from fluxmark.science.orbits.plot import CLASSES

WRONG_SHARE = 0.10
GOAL = 0.95
LOOKS_PER_ROUND = 20
SETS = (0, 1, 2)


def random_mistakes(table: SimulatedTable) -> Ints:
    labels, random = table.truth.copy(), np.random.default_rng(0)
    rows = random.choice(len(labels), round(WRONG_SHARE * len(labels)), replace=False)
    labels[rows] = (labels[rows] + random.integers(1, len(CLASSES), len(rows))) % len(CLASSES)
    return labels


def systematic_mistakes(table: SimulatedTable) -> Ints:
    """Whole islands and separatrices are called quasiperiodic: first those that the simulated
    set's own first labels mistake, then the thinnest of the others."""
    labels = table.truth.copy()
    candidates = np.isin(labels, [CLASSES.index("island"), CLASSES.index("separatrix")])
    thickness = table.features[:, FEATURE_NAMES.index("thickness")]
    order = np.lexsort((thickness, table.first_labels == table.truth))
    for parent in table.groups[order[candidates[order]]]:
        if np.mean(labels != table.truth) < WRONG_SHARE:
            labels[candidates & (table.groups == parent)] = CLASSES.index("quasiperiodic")
    return labels


def queue(probabilities: Floats, labels: Ints, confirmed: Bools) -> Ints:
    """The misclassified queue: disputed and unconfirmed, the least likely label first."""
    rows = np.flatnonzero(~confirmed & (probabilities.argmax(axis=1) != labels))
    return rows[probabilities[rows, labels[rows]].argsort(kind="stable")]


def review(table: SimulatedTable, first_labels: Ints) -> tuple[Bools, list[float]]:
    """Empty the queue. Returns whether each look found a wrong label, and each round's CPU time."""
    labels, confirmed = first_labels.copy(), np.zeros(len(first_labels), bool)
    finds, seconds = [], []
    while True:
        start = time.process_time()
        result = retrain(table.features, labels, table.groups, confirmed, TrainingSettings())
        for model in (result.model, *result.fold_models):
            model.to_bytes()
        seconds.append(time.process_time() - start)
        rows = queue(result.probabilities, labels, confirmed)[:LOOKS_PER_ROUND]
        if len(rows) == 0:
            return np.array(finds), seconds
        finds.extend(labels[rows] != table.truth[rows])
        labels[rows], confirmed[rows] = table.truth[rows], True


def main() -> None:
    print(
        f"| Mistakes | Set | Wrong labels | Looks per wrong label found, at {GOAL:.0%} "
        "| Found when the queue is empty | Looks by then | Retrain and save (median CPU) |"
    )
    print("|---|---|---|---|---|---|---|")
    tables = {seed: simulated_table(seed) for seed in SETS}
    for kind, mistakes in (("random", random_mistakes), ("systematic", systematic_mistakes)):
        for seed, table in tables.items():
            labels = mistakes(table)
            n_wrong = np.sum(labels != table.truth)
            finds, seconds = review(table, labels)
            found = finds.cumsum()
            reached = np.flatnonzero(found >= GOAL * n_wrong)
            cost = f"{(reached[0] + 1) / found[reached[0]]:.2f}" if len(reached) else "not reached"
            print(
                f"| {kind} | {seed} | {n_wrong} of {len(labels):,} | {cost} "
                f"| {finds.sum() / n_wrong:.1%} | {len(finds)} | {np.median(seconds):.2f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()

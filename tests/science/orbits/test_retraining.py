import pickle

import numpy as np
import pytest

from benchmarks.review_loop import queue, random_mistakes, systematic_mistakes
from fluxmark.errors import BadInput
from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.classifier.models import default_model
from fluxmark.science.orbits.classifier.retraining import FINAL, TrainingSettings, retrain
from fluxmark.science.orbits.classifier.simulated_table import simulated_table
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, PAPER_FEATURES

DEFAULT = TrainingSettings()
EVERY_WAY = [
    DEFAULT,
    TrainingSettings(n_trees=11, with_shipped=False),
    TrainingSettings("paper", n_trees=11, criterion="gini"),
]


@pytest.fixture(scope="module")
def table():
    return simulated_table()


def trained(table, labels, confirmed, settings=DEFAULT, **options):
    marked = np.broadcast_to(confirmed, len(labels))
    return retrain(table.features, labels, table.groups, marked, settings, **options)


def classes(model, table):
    return model.probabilities(table.features, FEATURE_NAMES).argmax(axis=1)


@pytest.mark.parametrize("settings", EVERY_WAY)
def test_each_prediction_comes_from_a_saved_model_of_its_parents_fold(table, settings):
    labelled = (table.groups % 3 > 0) & (np.arange(len(table.groups)) % 4 > 0)
    result = trained(table, np.where(labelled, table.truth, -1), False, settings)
    has_labels = np.isin(table.groups, table.groups[labelled])
    np.testing.assert_array_equal(result.fold_of_row != FINAL, has_labels)
    assert len(set(zip(table.groups, result.fold_of_row, strict=True))) == len(set(table.groups))
    for fold, model in enumerate([result.model, *result.fold_models], start=FINAL):
        rows = result.fold_of_row == fold
        saved = Model.from_bytes(model.to_bytes())
        np.testing.assert_array_equal(
            saved.probabilities(table.features[rows], FEATURE_NAMES), result.probabilities[rows]
        )
    assert result.error == np.mean((result.probabilities.argmax(axis=1) != table.truth)[labelled])
    assert result.error < 0.1
    assert (result.model.features == PAPER_FEATURES) == (settings.feature_set == "paper")


@pytest.mark.parametrize("settings", EVERY_WAY)
def test_a_parents_own_labels_do_not_vouch_for_it(table, settings):
    wrong = table.groups % 20 == 0
    labels = np.where(wrong, (table.truth + 2) % 4, table.truth)
    result = trained(table, labels, True, settings)
    assert np.mean((result.probabilities.argmax(axis=1) == labels)[wrong]) < 0.2
    assert np.mean((classes(result.model, table) == labels)[wrong]) > 0.8


def test_no_labels_give_the_default_model(table):
    result = trained(table, np.full(len(table.truth), -1), False)
    assert (result.error, result.fold_models) == (None, ())
    np.testing.assert_array_equal(
        result.probabilities, default_model().probabilities(table.features, FEATURE_NAMES)
    )


@pytest.mark.parametrize("n_labels", [1, 10])
def test_a_handful_of_labels_makes_it_neither_worse_nor_bolder(table, n_labels):
    labels = np.full(len(table.truth), -1)
    rows = np.random.default_rng(0).choice(len(labels), n_labels)
    labels[rows] = table.truth[rows]
    before = default_model().probabilities(table.features, FEATURE_NAMES)
    after = trained(table, labels, True).probabilities
    right_before, right_after = (np.mean(p.argmax(axis=1) == table.truth) for p in (before, after))
    assert right_after > right_before - 0.003
    assert after.max(axis=1).mean() < before.max(axis=1).mean() + 0.003


def test_confirmed_labels_carry_over_to_other_orbits(table):
    """To a user who calls every separatrix stochastic."""
    separatrix = table.truth == 1
    taught = separatrix & (table.groups % 2 == 0)
    after = classes(trained(table, np.where(taught, 3, -1), True).model, table)
    before = classes(default_model(), table)
    assert (after[taught] == 3).all()
    assert np.mean(before[separatrix & ~taught] == 3) < 0.2
    assert np.mean(after[separatrix & ~taught] == 3) > 0.5
    assert np.mean((after != before)[table.truth == 0]) < 0.02


@pytest.mark.parametrize("mistakes", [random_mistakes, systematic_mistakes])
def test_the_first_queue_is_mostly_wrong_labels_and_holds_most_of_them(table, mistakes):
    labels = mistakes(table)
    wrong = labels != table.truth
    rows = queue(trained(table, labels, False).probabilities, labels, np.zeros_like(wrong))
    assert wrong[rows[:100]].mean() > 0.85
    assert wrong[rows].sum() > 0.7 * wrong.sum()


def test_the_result_is_repeatable_on_other_workers(table):
    def elsewhere(*job):
        return map(*pickle.loads(pickle.dumps(job)))

    here, there = (trained(table, table.first_labels, False, map=way) for way in (map, elsewhere))
    assert here.model.to_bytes() == there.model.to_bytes()
    np.testing.assert_array_equal(here.probabilities, there.probabilities)


def test_one_label_is_enough_unless_the_shipped_set_is_left_out(table):
    labels = np.where(np.arange(len(table.truth)) == 0, table.truth, -1)
    result = trained(table, labels, True, EVERY_WAY[2])
    accuracy = np.mean(result.probabilities.argmax(axis=1) == table.truth)
    assert accuracy > 0.75
    assert result.probabilities.max(axis=1).mean() < accuracy + 0.05
    with pytest.raises(BadInput, match="at least 2 different orbits, not 1"):
        trained(table, labels, True, EVERY_WAY[1])


@pytest.mark.parametrize(
    "change",
    [
        {"n_trees": 0},
        {"n_trees": 10**6},
        {"criterion": "best"},
        {"feature_set": "few"},
        {"seed": -1},
    ],
)
def test_bad_settings_are_refused(change):
    with pytest.raises(BadInput):
        TrainingSettings(**change)

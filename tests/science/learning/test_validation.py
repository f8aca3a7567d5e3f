import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from fluxmark.science.learning.validation import Experiment, cross_validate, leave_one_out


def look_alikes(n_groups, size=5):
    """Rows of a group are nearly equal and share a random label, so only leaks can predict it."""
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(n_groups), size)
    table = random.normal(size=(n_groups, 3))[groups] + random.normal(0, 1e-4, (len(groups), 3))
    grouped = Experiment(
        table, random.integers(2, size=n_groups)[groups], 2, groups, "gini", (1, 11), 0
    )
    return [grouped, replace(grouped, groups=np.arange(len(groups)))]


def test_grouped_folds_do_not_leak_as_ungrouped_ones_do():
    (_, grouped), (_, ungrouped) = cross_validate(look_alikes(100))
    assert grouped.error == pytest.approx(0.5, abs=0.12)
    assert ungrouped.error < 0.03
    assert 0 < grouped.standard_error < grouped.sampling_error < 0.5 / np.sqrt(99)


def test_leaving_out_a_group_does_not_leak_as_leaving_out_a_row_does():
    experiments = look_alikes(100)
    grouped, ungrouped = leave_one_out(experiments)
    assert (grouped.exact, grouped.n_folds, ungrouped.exact, ungrouped.n_folds) == (
        True,
        100,
        True,
        500,
    )
    assert np.mean(grouped.predictions[1] != experiments[0].labels) == pytest.approx(0.5, abs=0.15)
    assert np.mean(ungrouped.predictions[1] != experiments[0].labels) < 0.02


def test_a_large_table_is_left_out_in_tenths_and_says_so():
    (found,) = leave_one_out(look_alikes(600)[1:])
    assert (found.exact, found.n_folds) == (False, 10)
    assert np.isin(found.predictions, [0, 1]).all()


def test_a_smaller_ensemble_scores_as_if_it_were_grown_alone():
    experiment = look_alikes(30)[1]
    both, alone = cross_validate([experiment, replace(experiment, sizes=(1,))])
    assert both[0] == alone[0] != both[1]


def test_workers_change_nothing():
    experiments = look_alikes(30)
    with ThreadPoolExecutor(2) as pool:
        spread = cross_validate(
            experiments, lambda *job: pool.map(*pickle.loads(pickle.dumps(job)))
        )
    assert spread == cross_validate(experiments)

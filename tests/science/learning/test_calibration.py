import numpy as np
import pytest

from fluxmark.science.learning.calibration import Calibration, fit_calibration


@pytest.mark.parametrize("distortion", [0.5, 2.0])
def test_timid_and_bold_shares_are_brought_back_to_the_truth(distortion):
    random = np.random.default_rng(0)
    truth = random.dirichlet([1, 1, 1], 5000)
    labels = random.multinomial(1, truth).argmax(axis=1)
    shares = Calibration(distortion).apply(truth)
    calibrated = fit_calibration(shares, labels).apply(shares)
    assert np.abs(calibrated - truth).mean() < 0.015 < np.abs(shares - truth).mean() / 3
    np.testing.assert_array_equal(calibrated.argmax(axis=1), shares.argmax(axis=1))


def test_a_few_right_answers_do_not_make_certainty():
    shares = np.eye(4)
    assert fit_calibration(shares, np.arange(4)).apply(shares).max() == pytest.approx(
        5 / 6, abs=0.02
    )


def test_no_rows_leave_the_shares_alone():
    assert fit_calibration(np.empty((0, 4)), np.empty(0, int)) == Calibration()

"""The public metrics, against scikit-learn, statsmodels and plain sums."""

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.metrics import mean_poisson_deviance, roc_auc_score, root_mean_squared_error
from statsmodels.duration.hazard_regression import PHReg

from mtcnnlstm import InputError, metrics


def tied_rows(seed, n=150):
    rng = np.random.default_rng(seed)
    time, event = rng.integers(0, 8, n), rng.integers(0, 2, n)
    return time, event, rng.normal(size=n).round(seed % 3), rng.integers(0, 4, n)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_rmse_and_deviance_agree_with_scikit_learn(scale):
    count, _, link, weights = tied_rows(2)
    mean = scale * np.exp(link)
    expected = root_mean_squared_error(count, mean, sample_weight=weights)
    assert metrics.rmse(count, mean, weights) == pytest.approx(expected)
    expected = weights.sum() * mean_poisson_deviance(count, mean, sample_weight=weights)
    assert metrics.poisson_deviance(count, mean, weights) == pytest.approx(expected)


def test_a_mean_of_zero_fits_only_a_count_of_zero():
    assert metrics.poisson_deviance([0], [0]) == 0
    assert metrics.poisson_deviance([1], [0]) == np.inf


def test_the_partial_likelihood_agrees_with_statsmodels_under_ties():
    time, event, risk, _ = tied_rows(2)
    expected = PHReg(time, risk[:, None], event, ties="breslow").loglike(np.ones(1))
    assert metrics.cox_log_likelihood(time, event, risk) == pytest.approx(expected)


def test_the_partial_likelihood_survives_risks_that_overflow():
    time, event, risk, _ = tied_rows(2)
    risk = 1000 * risk
    expected = event @ (risk - [logsumexp(risk[time >= each]) for each in time])
    assert metrics.cox_log_likelihood(time, event, risk) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_the_c_index_counts_the_pairs_that_harrell_does(seed):
    time, event, risk, weights = tied_rows(seed)
    outlived = (time[:, None] < time) | ((time[:, None] == time) & (event == 0))
    pairs = np.outer(weights * event, weights) * outlived
    expected = np.average((1 + np.sign(risk[:, None] - risk)) / 2, weights=pairs)
    assert metrics.concordance(time, event, risk, weights) == pytest.approx(expected)


def test_the_c_index_of_a_binary_outcome_is_the_area_under_its_curve():
    _, event, risk, weights = tied_rows(1)
    expected = roc_auc_score(event, risk, sample_weight=weights)
    assert metrics.concordance(1 - event, event, risk, weights) == pytest.approx(expected)


@pytest.mark.parametrize("metric", [metrics.concordance, metrics.cox_log_likelihood])
def test_a_weight_acts_as_a_repeated_row(metric):
    *columns, weights = tied_rows(1)
    repeated = (np.repeat(column, weights) for column in columns)
    assert metric(*columns, weights) == pytest.approx(metric(*repeated))


@pytest.mark.parametrize("metric", [metrics.concordance, metrics.cox_log_likelihood])
def test_gaps_and_other_event_codes_never_give_a_number(metric):
    assert np.isnan(metric([1, np.nan, 3], [1, 1, 0], [3, 2, 1]))
    assert np.isnan(metric([1, 2, 3], [1, 1, 0], [3, np.nan, 1]))
    with pytest.raises(InputError, match="`event` must be 1"):
        metric([1, 2, 3], [2, 2, 1], [3, 2, 1])


def test_the_c_index_is_undefined_without_events():
    assert np.isnan(metrics.concordance([1, 2], [0, 0], [1, 2]))


def test_a_column_of_predictions_is_matched_row_by_row():
    assert metrics.rmse([1, 2, 3], [[1], [2], [3]]) == 0
    with pytest.raises(InputError, match="one value per row"):
        metrics.rmse([1, 2, 3], [1, 2])

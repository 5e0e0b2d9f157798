"""Tests of heterogeneity, on plain arrays."""

import numpy as np
import pytest
import statsmodels.api as sm

from mtcnnlstm.heterogeneity.calibration import calibration
from mtcnnlstm.heterogeneity.ranking import Ranking
from mtcnnlstm.heterogeneity.ranking import areas as ranked
from mtcnnlstm.inference.least_squares import regress
from mtcnnlstm.inference.pooling import combined
from tests.python.known_nuisance import covers, draw

FOLDS = np.arange(500) % 5


def test_the_calibration_test_holds_its_size_although_folds_train_on_each_other():
    studies = (draw(seed, 500, modifier=0, covariates=1) for seed in range(300))
    tables = [calibration([[(study.learned(FOLDS), FOLDS)]], study.ones) for study in studies]
    assert np.mean([table["p_value"][1] < 0.05 for table in tables]) <= 0.08


def test_rate_holds_its_size_although_folds_train_on_each_other():
    studies = (draw(seed, 500, modifier=0, covariates=1) for seed in range(50))
    tables = [ranked([(Ranking([FOLDS], study.ones), [study.learned(FOLDS)])]) for study in studies]
    assert np.mean([table["p_value"] < 0.05 for table in tables]) <= 0.08


def test_predictions_that_differ_only_between_folds_are_no_evidence():
    study = draw(1, 500, modifier=0)
    study.y += study.z * FOLDS
    scores = study.scores(study.means + np.outer(FOLDS, [0, 1]))
    slope = calibration([[(scores, FOLDS)]], study.ones).iloc[1]
    assert np.isnan(slope["estimate"]) and slope["p_value"] == 1
    areas = ranked([(Ranking([FOLDS], study.ones), [scores])])
    assert list(areas["estimate"]) == [0, 0] and list(areas["p_value"]) == [1, 1]


def test_real_heterogeneity_is_found_and_measured():
    study, folds = draw(2, 4000), np.arange(4000) % 5
    scores = study.learned(folds)
    table = calibration([[(scores, folds)]], study.ones)
    assert covers(table, 1).all() and (table["p_value"] < 1e-6).all()
    for sign in (1, -1):
        areas = ranked([(Ranking([folds], study.ones, sign=sign), [scores])])
        # For a standard normal effect, TOC(q) is the normal density at its quantile, over q.
        assert covers(areas, sign * np.array([0.9032, 1 / (2 * np.sqrt(np.pi))])).all()
        assert (areas["p_value"] < 1e-6).all()


def test_p_values_combine_by_bonferroni_within_a_split_and_the_median_between():
    assert combined([[0.01, 0.5]]) == pytest.approx(0.02)
    assert combined([[0.001, 0.5], [0.02, 0.5], [0.4, 0.5]]) == pytest.approx(0.04 * 3 / 2)


def test_least_squares_stays_exact_on_many_nearly_collinear_columns_of_any_scale():
    rng = np.random.default_rng(1)
    plain = rng.normal(size=(400, 40))
    values, mixing = plain[:, 0] + rng.normal(size=400), np.eye(40) * 1e-5 + np.eye(40)[0][:, None]
    mixing *= np.logspace(-6, 6, 40)
    found = regress(plain @ mixing, values, np.ones(400), None)
    theirs = sm.OLS(values, plain).fit(cov_type="HC3")
    assert mixing @ found.value == pytest.approx(theirs.params, abs=1e-7)
    assert np.diag(mixing @ found.covariance @ mixing.T) == pytest.approx(theirs.bse**2, rel=1e-3)


def test_the_clustered_covariance_is_that_of_leaving_out_each_cluster():
    study = draw(3, 60)
    clusters = np.repeat(np.arange(15), [1, 2, 9] * 5)
    design, weights = np.column_stack([study.ones, study.x]), 1 + np.arange(60) % 3
    found = regress(design, study.y, weights, clusters)
    left = [regress(design, study.y, weights * (clusters != g), None).value for g in range(15)]
    changes = np.array(left) - found.value
    assert found.covariance == pytest.approx(changes.T @ changes, rel=1e-5)

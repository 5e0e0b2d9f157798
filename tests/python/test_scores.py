"""Doubly robust scores with known nuisance functions, and no network."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from statsmodels.duration.survfunc import SurvfuncRight

from mtcnnlstm import Binary, Continuous, Count, Survival
from mtcnnlstm.learners.tasks import Prediction
from mtcnnlstm.scores.aipw import ArmScores
from mtcnnlstm.scores.residuals import Nuisance
from mtcnnlstm.study.sample import read_sample

ROWS, HORIZON = 40_000, 1.5
# Each keeps the hazards proportional, and "tied" has a sixth of its times at zero.
RECORDED = {
    "continuous": lambda time: time,
    "tied": lambda time: np.floor(4 * time) / 4,
    "zeros": lambda time: np.maximum(time - 0.2, 0),
}


@dataclass
class Models:
    folds: np.ndarray
    propensity: np.ndarray
    prediction: Prediction
    response: np.ndarray | float = 1.0
    censoring: np.ndarray | None = None
    person_time: np.ndarray | None = None


def residuals_of(data, outcome, models, estimand=None, **roles):
    sample = read_sample(data, [outcome], "z", ["x"], **roles)
    nuisance = Nuisance(models.prediction, models.folds, models.censoring, models.person_time)
    chosen = {each.name: each for each in outcome.estimands}[estimand or outcome.estimand]
    return chosen.residuals(sample.observed[0], sample, nuisance)


def scores_of(data, outcome, models, estimand=None, **roles):
    z = data.z.to_numpy()
    parts = residuals_of(data, outcome, models, estimand, **roles).conditional(z)
    return ArmScores.of(
        *parts, np.outer(models.propensity, [-1, 1]) + np.array([1, 0]), z, models.response
    ).pair(0, 1)


def confounded(n, seed=0):
    """Return a generator, a table, its true propensity, and a link that differs by arm."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1.5, 1.5, n)
    data = pd.DataFrame({"x": x, "z": rng.binomial(1, expit(x))})
    return rng, data, expit(x), np.column_stack([0.8 * x - 0.6, 0.5 * x - 1])


def censored_study(recorded, n=ROWS):
    rng, data, propensity, link = confounded(n)
    both = RECORDED[recorded](rng.exponential(np.exp(-link)))
    censoring = 0.9 * data.x.to_numpy() - 1.2 + 0.3 * data.z.to_numpy()
    time, lost = both[np.arange(n), data.z], RECORDED[recorded](rng.exponential(np.exp(-censoring)))
    data = data.assign(t=np.minimum(time, lost), e=time <= lost)
    return data, both, Models(np.arange(n) % 5, propensity, Prediction(link), 1.0, censoring)


def errors_in_standard_errors(scores, truth):
    gaps = scores.arms - truth
    return np.abs(gaps.mean(axis=0)) / gaps.std(axis=0) * np.sqrt(len(gaps))


def with_wrong_outcome_model(nuisance):
    return replace(nuisance, prediction=Prediction(-0.5 * nuisance.prediction.link))


def with_wrong_design(nuisance):
    half = np.full(len(nuisance.folds), 0.5)
    response = half if np.ndim(nuisance.response) else 1.0
    return replace(nuisance, propensity=half, censoring=None, response=response)


@pytest.mark.parametrize("estimand", ["rmst", "survival"])
@pytest.mark.parametrize("recorded", RECORDED)
def test_the_survival_score_is_unbiased_unless_both_sides_are_wrong(recorded, estimand):
    data, both, right = censored_study(recorded)
    truth = np.minimum(both, HORIZON) if estimand == "rmst" else both > HORIZON

    def error(nuisance):
        scores = scores_of(data, Survival("t", "e", HORIZON), nuisance, estimand)
        return errors_in_standard_errors(scores, truth).max()

    assert error(right) < 3.5
    assert error(with_wrong_outcome_model(right)) < 3.5
    assert error(with_wrong_design(right)) < 3.5
    assert error(with_wrong_design(with_wrong_outcome_model(right))) > 10


@pytest.mark.parametrize("recorded", RECORDED)
def test_without_censoring_the_score_is_that_of_the_restricted_time(recorded):
    data, both, nuisance = censored_study(recorded, 1000)
    data = data.assign(t=both[np.arange(1000), data.z], e=1)
    scores = scores_of(data, Survival("t", "e", HORIZON), with_wrong_outcome_model(nuisance))
    own = scores.fitted[np.arange(1000), data.z]
    np.testing.assert_allclose(own + scores.residual, np.minimum(data.t, HORIZON), atol=1e-9)


@pytest.mark.parametrize(("recorded", "tolerance"), [("tied", 1e-6), ("continuous", 2e-3)])
def test_without_covariates_the_score_gives_kaplan_meier_and_greenwood(recorded, tolerance):
    data = censored_study(recorded, 2000)[0]
    # With a copy of the data in each fold, the held-out baselines are those of the data.
    twice = pd.concat([data, data])
    flat = Prediction(np.zeros((4000, 2)))
    nuisance = Models(np.repeat([0, 1], 2000), np.full(4000, data.z.mean()), flat)
    outcome = Survival("t", "e", HORIZON)
    rmst, alive = (scores_of(twice, outcome, nuisance, name).arms for name in ("rmst", "survival"))
    for side, arm in data.groupby("z"):
        curve = SurvfuncRight(arm.t, arm.e)
        early = curve.surv_times <= HORIZON
        widths = np.diff([0, *curve.surv_times[early], HORIZON])
        area = widths @ [1, *curve.surv_prob[early]]
        assert rmst[:, side].mean() == pytest.approx(area, abs=tolerance)
        assert alive[:, side].mean() == pytest.approx(curve.surv_prob[early][-1], abs=tolerance)
        greenwood = curve.surv_prob_se[early][-1]
        assert alive[:, side].std() / np.sqrt(2000) == pytest.approx(greenwood, rel=0.02)


def test_a_rows_score_ignores_the_outcomes_of_its_own_fold():
    data, _, nuisance = censored_study("tied", 1000)
    others = (nuisance.folds == 0) & (data.index > 0)
    changed = data.assign(e=data.e ^ others, k=others * 9 + data.e, t=data.t * ~others)
    for outcome, estimand in [(Survival("t", "e", HORIZON), "rmst"), (Count("k", "nb"), "any")]:
        before, after = (
            scores_of(table, outcome, nuisance, estimand).arms
            for table in (data.assign(k=data.e), changed)
        )
        np.testing.assert_allclose(before[0], after[0], atol=1e-9)
        assert not np.allclose(before[1], after[1])


def test_a_weight_acts_as_a_repeated_row_in_the_survival_score():
    data, _, nuisance = censored_study("tied", 600)
    data = data.assign(w=1 + data.index % 3)
    rows, outcome = np.repeat(data.index, data.w), Survival("t", "e", HORIZON)
    parts = nuisance.folds[rows], nuisance.propensity[rows], nuisance.prediction.take(rows)
    repeated = scores_of(data.loc[rows], outcome, Models(*parts, 1.0, nuisance.censoring[rows]))
    weighted = scores_of(data, outcome, nuisance, weights="w")
    np.testing.assert_allclose(weighted.arms[rows], repeated.arms, atol=1e-6)


def test_extreme_risks_give_finite_scores_and_bounded_weights():
    data, _, nuisance = censored_study("continuous", 1000)
    wild = replace(
        nuisance,
        prediction=Prediction(30 * nuisance.prediction.link),
        censoring=-10 * nuisance.censoring,
    )
    for each in (wild, replace(wild, censoring=10 * nuisance.censoring + 15)):
        assert np.isfinite(scores_of(data, Survival("t", "e", HORIZON), each).arms).all()
    surprise = replace(nuisance, censoring=np.where(data.index == data.t.idxmax(), 9.0, 0.0))
    residual = residuals_of(data, Survival("t", "e", HORIZON), surprise, "survival").residual
    assert np.abs(residual).max() < 10


@pytest.mark.parametrize("kind", ["continuous", "binary", "rate", "censored"])
def test_scores_with_outcomes_missing_at_random_are_doubly_robust(kind):
    rng, data, propensity, link = confounded(ROWS, seed=1)
    mean, years = np.exp(link), rng.uniform(0.5, 2, ROWS) * (1 + data.z)
    own = mean[np.arange(ROWS), data.z]
    restricted = -np.expm1(-mean * HORIZON) / mean
    outcome, value, link, truth = {
        "continuous": (Continuous("y"), rng.normal(own), mean, mean),
        "binary": (Binary("y"), rng.binomial(1, own / 2), logit(mean / 2), mean / 2),
        "rate": (Count("y", exposure="years"), rng.poisson(own * years), link, mean),
        "censored": (Survival("y", "e", HORIZON), rng.exponential(1 / own), link, restricted),
    }[kind]
    response = expit(1 + data.x - 0.5 * data.z).to_numpy()
    data = data.assign(y=np.where(rng.random(ROWS) < response, value, np.nan), years=years, e=1)
    right = Models(np.arange(ROWS) % 5, propensity, Prediction(link), response)
    if kind == "rate":
        right.person_time = np.tile([1.25, 2.5], (ROWS, 1))

    def error(nuisance):
        return errors_in_standard_errors(scores_of(data, outcome, nuisance), truth).max()

    assert error(with_wrong_outcome_model(right)) < 3.5
    assert error(with_wrong_design(right)) < 3.5
    assert error(with_wrong_design(with_wrong_outcome_model(right))) > 10

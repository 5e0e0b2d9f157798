"""A list of imputed tables: every result is pooled."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mtcnnlstm import (
    Arms,
    Continuous,
    Control,
    Count,
    Dose,
    Fit,
    InputError,
    Survival,
    fit_mtcnnlstm,
    simulate_copula_paper,
)
from mtcnnlstm.crossfit.models import joined
from mtcnnlstm.inference.estimates import Estimates
from mtcnnlstm.inference.intervals import wald_test
from mtcnnlstm.inference.rubin import rubin
from tests.python.without_network import regression_fit

pytestmark = pytest.mark.filterwarnings("ignore:The study does not speak for")
STUDY = simulate_copula_paper(500, seed=2)
LOST = np.arange(500) % 3 == 0
LIMITS = ["estimate", "std_error", "conf_low", "conf_high", "p_value"]


def imputed(number):
    noise = np.random.default_rng(number).normal(size=(2, 500)) * LOST
    data = STUDY.data.assign(x1=STUDY.data.x1 + noise[0], x2=STUDY.data.x2 + noise[1])
    return data.assign(high=data.x2 > 0)


TABLES = [imputed(number) for number in range(3)]


def fitted(data, outcomes=STUDY.outcomes, **options):
    control = Control(steps=100, repeats=1)
    return fit_mtcnnlstm(
        data, outcomes, "z", STUDY.covariates, seed=1, control=control, progress=False, **options
    )


@pytest.fixture(scope="module")
def pooled():
    return fitted(TABLES)


def by_hand(estimates, errors, complete_df):
    """Rubin (1987), with Barnard and Rubin (1999)."""
    m, between = len(estimates), np.var(estimates, axis=0, ddof=1)
    total = np.mean(np.square(errors), axis=0) + (1 + 1 / m) * between
    share = (1 + 1 / m) * between / total
    observed = (complete_df + 1) / (complete_df + 3) * complete_df * (1 - share)
    df = 1 / (share**2 / (m - 1) + 1 / observed)
    mean, half = np.mean(estimates, axis=0), stats.t.ppf(0.975, df) * total**0.5
    p_value = 2 * stats.t.sf(np.abs(mean) / total**0.5, df)
    return np.transpose([mean, total**0.5, mean - half, mean + half, p_value, df])


def test_the_effects_are_rubins_of_the_separate_fits(pooled):
    fits = list(map(fitted, TABLES))
    parts, df = [each.ate() for each in fits], fits[0].glance()["df_residual"][0]
    expected = by_hand([t.estimate for t in parts], [t.std_error for t in parts], df)
    np.testing.assert_allclose(pooled.ate()[[*LIMITS, "df"]], expected, rtol=1e-9)
    np.testing.assert_allclose(np.diag(pooled.vcov()), expected[:, 1] ** 2)
    np.testing.assert_allclose(pooled.cate(), np.mean([each.cate() for each in fits], axis=0))


def test_ratios_are_pooled_as_logarithms(pooled):
    options = {"contrast": "ratio", "estimand": "risk", "outcomes": ["y2", "y3"]}
    parts = [each.ate(**options) for each in pooled.imputations]
    logs = by_hand(
        [np.log(t.estimate) for t in parts], [t.std_error / t.estimate for t in parts], 9
    )
    table = pooled.ate(**options)
    np.testing.assert_allclose(np.log(table.estimate), logs[:, 0])
    np.testing.assert_allclose(table.std_error / table.estimate, logs[:, 1])


ESTIMATED = {
    "ate": {"by": "high"},
    "arm_means": {"target": "treated"},
    "group_differences": {"by": "high"},
    "best_linear_projection": {"covariates": ["x1", "x2"]},
    "cate_groups": {"groups": 3},
    "cate_groups_test": {"groups": 3},
    "cate_interval": {},
    "misclassification_sensitivity": {"sensitivity": 0.95, "specificity": 1},
    "rate": {"priority": "x2"},
    "toc": {"priority": "x2", "shares": 0.5},
    "policy_value": {"labels": 1 * (STUDY.data.x3 > 0), "utility": {"y1": 1}},
}
AVERAGED = {
    "balance": {},
    "censoring_support": {},
    "cate_groups_profile": {"groups": 3},
    "compare_fit": {},
    "metrics": {},
    "numbers_at_risk": {},
    "overlap": {},
    "predict": {},
    "propensities": {},
    "rootogram": {},
    "shap_values": {"rows": 2, "background": 3},
    "table_one": {"formatted": False},
}
BUILT_ON_THOSE = {
    **{name: {} for name in ("augment", "calibration_test", "cate", "cate_summary", "checks")},
    **{name: {} for name in ("confounding_sensitivity", "covariate_support", "e_values")},
    **{name: {} for name in ("glance", "joint_test", "survival_curves", "vcov")},
    "effect_table": {"formatted": False},
    "group_test": {"by": "high"},
    "policy_budget": {"utility": {"y2": 1}, "budgets": [0.5]},
    "policy_tradeoff": {"utility": {"y1": 1, "y2": 1}, "points": 2},
    "subgroup_effects": {"by": "x2"},
}


@pytest.mark.parametrize("name", ESTIMATED)
def test_every_estimate_follows_rubins_rules(pooled, name):
    table, *parts = (getattr(f, name)(**ESTIMATED[name]) for f in (pooled, *pooled.imputations))
    expected = by_hand([t.estimate for t in parts], [t.std_error for t in parts], 9)
    np.testing.assert_allclose(table[LIMITS[:2]], expected[:, :2], rtol=1e-7, atol=1e-9)
    assert np.all(table.conf_high - table.conf_low > 3.9 * table.std_error)


@pytest.mark.parametrize("name", AVERAGED)
def test_every_description_is_the_mean(pooled, name):
    table, *parts = (
        getattr(each, name)(**AVERAGED[name]).select_dtypes("number")
        for each in (pooled, *pooled.imputations)
    )
    np.testing.assert_allclose(table, np.mean(parts, axis=0))


@pytest.mark.parametrize("name", BUILT_ON_THOSE)
def test_no_other_result_favours_the_first_table(pooled, name):
    """Only the complete-data degrees of freedom are the first's, and they move limits a little."""
    tables = (
        getattr(each, name)(**BUILT_ON_THOSE[name])
        for each in (pooled, joined(pooled.imputed[::-1]))
    )
    forwards, backwards = (each.select_dtypes(["number", "bool"]) * 1.0 for each in tables)
    for column in forwards.columns.drop(["df", "df_residual", "fmi"], errors="ignore"):
        rough = str(column).startswith(("conf", "p_", "ratio_")) or "interval" in str(column)
        np.testing.assert_allclose(
            forwards[column], backwards[column], rtol=0.03 * rough + 1e-6, atol=0.005 * rough + 1e-9
        )


def test_the_lists_above_name_every_result():
    others = {"describe", "summary", "plot", "write_report", "predictor", "learn_policy"}
    others |= {"compliers", "complier_profile", "intention_to_treat", "dose_response"}
    others |= {"history_curves", "history_importance", "row_scores"}
    methods = {name for name, each in vars(Fit).items() if callable(each) and name[0] != "_"}
    assert methods == others | {*ESTIMATED, *AVERAGED, *BUILT_ON_THOSE}


@pytest.mark.parametrize(
    ("options", "results"),
    [
        ({"treatment": Arms("arm")}, ["ate", "arm_means"]),
        ({"treatment": Dose("x4")}, ["ate", "dose_response"]),
        ({"treatment": "took", "instrument": "z"}, ["ate", "intention_to_treat", "compliers"]),
    ],
)
def test_other_designs_are_pooled_too(options, results):
    tables = [t.assign(arm=t.z + (t.x5 > 0), took=t.z * (t.x3 > -0.5)) for t in TABLES]
    fits = [regression_fit(each, Continuous("y1"), ["x1", "x3"], **options) for each in tables]
    for name in results:
        table, *parts = (
            getattr(each, name)().query("std_error > 0") for each in (joined(fits), *fits)
        )
        expected = by_hand([t.estimate for t in parts], [t.std_error for t in parts], 9)
        np.testing.assert_allclose(table[LIMITS[:2]], expected[:, :2], rtol=1e-7)


def test_the_joint_test_holds_its_size_with_few_imputations():
    rng, rejected = np.random.default_rng(0), []
    for _ in range(2000):  # A third of the information is missing, in six estimates.
        values = rng.normal(size=6) * 1.5**0.5 + rng.normal(size=(4, 6)) * 0.5**0.5
        parts = [Estimates(each, np.eye(6), np.full(6, np.inf)) for each in values]
        rejected.append(wald_test(rubin(parts))["p_value"] < 0.05)
    assert 0.03 < np.mean(rejected) < 0.065


def test_the_horizon_and_the_count_family_are_the_same_in_all():
    spread = np.random.default_rng(0).negative_binomial(0.5, 0.2, 500)
    tables = [TABLES[0], *(t.assign(y2=spread, y3=t.y3 * 0.8) for t in TABLES[1:])]
    outcomes = [Continuous("y1"), Count("y2"), Survival("y3", "event")]
    fit, first, last = (fitted(each, outcomes) for each in (tables, tables[0], tables[2]))
    assert first.calibrations[1]["family"] != last.calibrations[1]["family"]
    assert first.outcomes[2].horizon > last.outcomes[2].horizon
    for each in fit.imputations:
        assert each.calibrations[1]["family"] == last.calibrations[1]["family"]
        assert each.outcomes[2].horizon == last.outcomes[2].horizon


def test_it_is_saved_whole_and_serves_without_rows(pooled):
    restored, new = pickle.loads(pickle.dumps(pooled)), TABLES[0].head(3)
    assert restored.ate(by="high", data=TABLES).equals(pooled.ate(by="high"))
    predictor = pickle.loads(pickle.dumps(pooled.predictor()))
    assert predictor.cate_interval(new).equals(pooled.cate_interval(new))
    rule = pickle.loads(pickle.dumps(pooled.learn_policy({"y1": 1})))
    over_none = rule.value().set_index("term").loc["over_none"]
    assert over_none.estimate == pytest.approx(pooled.ate().estimate[0], abs=over_none.std_error)


def test_it_says_what_was_imputed_and_shows_no_one_imputation_as_the_data(pooled):
    text = " ".join(repr(pooled.summary()).split())
    assert "3 imputations, which differ in 'x1' (167 rows), 'x2' (167 rows)" in text
    assert "Rubin's rules" in text
    assert pooled.augment()["x1"].isna().tolist() == LOST.tolist()
    assert pooled.row_scores(outcomes="y1")["imputation"].value_counts().tolist() == [500] * 3


def test_the_summary_names_the_default_for_missing_covariates_and_its_assumption():
    text = " ".join(repr(fitted(STUDY.data.assign(x1=STUDY.data.x1.mask(LOST))).summary()).split())
    assert "in 167 rows get the missing-indicator method" in text
    assert "only if a value that is missing does not confound" in text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TABLES[:1], "at least 2 tables"),
        ([TABLES[0], TABLES[1].head(400)], "lengths are '500', '400'"),
        ([TABLES[0].assign(x1=TABLES[0].x1.mask(LOST)), *TABLES], "without the original"),
        ([TABLES[0], TABLES[1].assign(x6=np.where(LOST, "a", "b"))], "levels of 'x6' differ"),
        ([TABLES[0], "table"], "must be a pandas DataFrame"),
        (pd.concat(TABLES, keys=[1, 2, 3], names=[".imp"]).reset_index(0), "count 3 times"),
    ],
)
def test_what_is_not_a_list_of_completed_tables_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        fitted(data)

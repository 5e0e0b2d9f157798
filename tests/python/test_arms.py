"""Three or more arms, against known truths and against least squares."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax

from mtcnnlstm import Arms, Binary, Continuous, Control, Count, InputError, Survival, fit_mtcnnlstm
from mtcnnlstm.effects.folds import fold_effects
from tests.python.without_network import regression_fit

LABELS, X = np.array(["low", "none", "top"]), ["x1", "x2"]
ARMS, Y = Arms("z", reference="none"), Continuous("y")
QUICK = {"seed": 1, "progress": False, "control": Control(steps=150, repeats=1)}


def study(n=900, seed=0, confounding=0.7):
    """Against "none", "low" adds 1 + x2 to y, and "top" adds 1.5 - x2."""
    rng = np.random.default_rng(seed)
    x1, x2 = rng.normal(size=(2, n))
    chances = softmax(confounding * np.column_stack([x1, 0 * x1, -x1]), axis=1)
    arm = (rng.random((n, 1)) > chances.cumsum(axis=1)[:, :2]).sum(axis=1)
    death, lost = rng.exponential(np.array([1.5, 1, 2])[arm]), rng.exponential(4, n)
    return pd.DataFrame(
        {
            "x1": x1,
            "x2": x2,
            "z": LABELS[arm],
            "y": x1 + np.choose(arm, [1 + x2, 0 * x2, 1.5 - x2]) + rng.normal(size=n),
            "time": np.minimum(death, lost),
            "died": 1 * (death < lost),
            "old": x1 > 0,
            **dict(zip(LABELS, chances.T, strict=True)),
        }
    )


DATA = study()


@pytest.fixture(scope="module")
def fit():
    return fit_mtcnnlstm(DATA, [Y, Survival("time", "died", horizon=1)], ARMS, X, **QUICK)


def test_each_arm_is_compared_with_the_reference(fit):
    table, rmst = fit.ate(), lambda mean: mean * (1 - np.exp(-1 / mean))
    assert table[["arm", "reference"]].to_numpy().tolist() == [["low", "none"], ["top", "none"]] * 2
    truth = [1, 1.5, rmst(1.5) - rmst(1), rmst(2) - rmst(1)]
    assert np.all(np.abs(table["estimate"] - truth) < 3 * table["std_error"])


def test_all_pairs_are_differences_of_the_arm_means(fit):
    means = fit.arm_means(outcomes="y").set_index("arm")["estimate"]
    pairs = fit.ate(pairs="all", outcomes="y")
    assert len(pairs) == 3
    np.testing.assert_allclose(
        pairs["estimate"], means[pairs["arm"]].to_numpy() - means[pairs["reference"]].to_numpy()
    )
    wide = fit.ate(pairs="all", outcomes="y", simultaneous=True)
    critical = (wide["conf_high"] - wide["estimate"]) / wide["std_error"]
    np.testing.assert_allclose(critical, stats.studentized_range.ppf(0.95, 3, 600) / 2**0.5, 0.02)


def test_without_covariates_it_is_a_comparison_of_means():
    data = study(confounding=0)
    fit, groups = regression_fit(data, Y, [], treatment=ARMS), data.groupby("z")["y"]
    means, variances = groups.mean().to_numpy(), groups.sem().to_numpy() ** 2
    np.testing.assert_allclose(fit.ate()["estimate"], means[[0, 2]] - means[1], atol=1e-3)
    covariance = np.diag(variances[[0, 2]]) + variances[1]
    np.testing.assert_allclose(fit.vcov(), covariance, rtol=0.02)
    assert fit.joint_test()["df"].tolist() == [2]


def test_the_reference_changes_no_fit():
    first, second = (
        fit_mtcnnlstm(DATA, Y, Arms("z", reference=arm), X, **QUICK) for arm in ("none", "top")
    )
    np.testing.assert_allclose(first.cate(arm="top"), -second.cate(arm="none"), atol=1e-6)
    np.testing.assert_allclose(first.ate()["estimate"][1], -second.ate()["estimate"][1], atol=1e-6)


def test_two_arms_give_the_numbers_of_the_plain_column():
    two = DATA[DATA.z != "low"]
    named = fit_mtcnnlstm(two, Y, ARMS, X, **QUICK)
    plain = fit_mtcnnlstm(two, Y, "z", X, treated="top", **QUICK)
    pd.testing.assert_frame_equal(named.ate().drop(columns=["arm", "reference"]), plain.ate())
    np.testing.assert_array_equal(named.cate(two, arm="top"), plain.cate(two))


def test_individual_effects_follow_each_arms_own_modifier(fit):
    new = pd.DataFrame({"x1": 0.0, "x2": [-1.0, 1]})
    np.testing.assert_allclose(fit.cate(new, arm="low")["y"], [0, 2], atol=0.4)
    np.testing.assert_allclose(fit.cate(new, arm="top")["y"], [2.5, 0.5], atol=0.4)
    gap = fit.predict(new, arm="top") - fit.predict(new, arm="none")
    np.testing.assert_allclose(gap, fit.cate(new, arm="top"))


def test_a_rule_gives_each_arm_where_it_is_worth_its_cost(fit):
    new = pd.DataFrame({"x1": 0.0, "x2": [-2.0, 2]})
    assert list(fit.learn_policy({"y": 1}).predict(new)) == ["top", "low"]
    assert list(fit.learn_policy({"y": 1}, cost={"top": 20}).predict(new)) == ["none", "low"]


def test_a_fold_moves_the_effects_on_a_time_once_and_not_twice(fit):
    outcome, folds = fit.outcomes[1], fit.splits[0].folds
    refits = [regression_fit(DATA[folds != k], outcome, X, treatment=ARMS) for k in range(5)]
    expected = np.array([each.ate()["estimate"] for each in refits])
    predicted = fold_effects(fit).by_fold[0, :, 1].mean(axis=1)
    assert predicted.std(axis=0).sum() == pytest.approx(expected.std(axis=0).sum(), rel=0.35)


def test_the_value_of_one_arm_for_all_is_its_mean_less_its_cost(fit):
    value = fit.policy_value(["top"] * len(DATA), utility={"y": 1}, cost={"top": 0.25})
    mean = fit.arm_means(outcomes="y").set_index("arm").loc["top"]
    assert value["estimate"][0] == pytest.approx(mean.estimate - 0.25, abs=mean.std_error)


def test_weighting_balances_every_arm(fit):
    table = fit.balance().query("covariate == 'x1'")
    assert table["before"].abs().min() > 0.4
    assert table["after"].abs().max() < 0.03


def test_known_propensities_are_used():
    fit = regression_fit(DATA, Y, X, treatment=ARMS, propensity={arm: arm for arm in LABELS})
    np.testing.assert_allclose(fit.propensities().query("arm == 'top'")["propensity"], DATA["top"])
    with pytest.raises(InputError, match="sum to 1"):
        regression_fit(DATA, Y, X, treatment=ARMS, propensity=dict.fromkeys(LABELS, 0.5))


def test_a_right_propensity_mends_a_wrong_outcome_model():
    data = study(6000).assign(y=lambda d: d.y + 2 * d.x1**2)
    table = regression_fit(data, Y, X, treatment=ARMS).ate()
    crude = np.linalg.lstsq(
        np.column_stack([data.z == "low", data.z == "top", data[X], np.ones(6000)]), data.y, None
    )[0][:2]
    assert np.all(np.abs(crude - [1, 1.5]) > 0.25)
    assert np.all(np.abs(table["estimate"] - [1, 1.5]) < 3 * table["std_error"])


def test_ratios_of_rates_and_risks_are_those_of_the_table():
    rng, data = np.random.default_rng(1), study(3000, confounding=0)
    years = rng.uniform(0.5, 2, len(data))
    data = data.assign(years=years, n=rng.poisson(years * (1 + (data.z == "top"))))
    fit = regression_fit(data, [Count("n", exposure="years"), Binary("old")], [], treatment=ARMS)
    totals = data.assign(rows=1).groupby("z")[["n", "years", "old", "rows"]].sum()
    means = np.array([totals.n / totals.years, totals.old / totals.rows])
    expected = (means[:, [0, 2]] / means[:, [1]]).ravel()
    np.testing.assert_allclose(fit.ate(contrast="ratio")["estimate"], expected, rtol=0.01)


@pytest.mark.parametrize(
    "result", ["arm_means", "survival_curves", "balance", "overlap", "cate_interval"]
)
def test_tables_name_the_arms(fit, result):
    assert {"low", "top"} <= set(getattr(fit, result)()["arm"])


@pytest.mark.parametrize("kind", ["effects", "individual", "survival", "balance", "overlap"])
def test_plots_name_the_arms(fit, kind):
    texts = fit.plot(kind).findobj(lambda each: hasattr(each, "get_text"))
    assert all(any(arm in text.get_text() for text in texts) for arm in LABELS)


def test_a_saved_rule_keeps_its_arms(fit):
    rule = fit.learn_policy({"y": 1}, cost={"low": 0.5})
    assert list(pickle.loads(pickle.dumps(rule)).predict(DATA)) == list(rule.predict(DATA))


def test_a_small_arm_is_counted():
    small = pd.concat([DATA[DATA.z != "top"], DATA[DATA.z == "top"].head(3)])
    with pytest.raises(InputError, match=r"3 rows in its arm 'top'"):
        fit_mtcnnlstm(small, Y, ARMS, X)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.cate(arm="high"), "'low', 'none', 'top'"),
        (lambda fit: fit.cate(doses=(0, 1)), "doses"),
        (lambda fit: fit.ate(target="treated"), "target"),
        (lambda fit: fit.dose_response(), r"dose_response\(\) is not for a fit with three or more"),
        (lambda fit: fit.compliers(), "needs an instrument"),
        (lambda fit: fit.cate_summary(), "needs two arms"),
        (lambda fit: fit.shap_values(), "`arm`"),
    ],
)
def test_what_has_no_meaning_is_refused(fit, call, message):
    with pytest.raises(InputError, match=message):
        call(fit)

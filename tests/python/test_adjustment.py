"""The adjustment behind average effects, against classical estimators and known truths."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from statsmodels.duration.survfunc import SurvfuncRight

from mtcnnlstm import Binary, Continuous, Count, InputError, Survival
from mtcnnlstm.checks.weighting import own_weights
from mtcnnlstm.effects.positivity import width_note
from tests.python.known_nuisance import covers
from tests.python.without_network import regression_fit

Y = Continuous("y")


def table(seed, n, p=3, selection=0.6):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n, p))).add_prefix("x")
    names = list(data)
    data["z"] = rng.binomial(1, expit(selection * data.x0))
    data["y"] = data.z + data.x0 + 0.5 * data.x1 + rng.normal(size=n)
    return rng, data, names


def least_squares(data, names, **options):
    design = pd.get_dummies(data[["z", *names]], drop_first=True, dtype=float)
    return sm.OLS(data.y, sm.add_constant(design)).fit(**options)


def test_without_covariates_it_is_welchs_test():
    _, data, _ = table(0, 40)
    data["y"] *= 1 + data.z
    ours = regression_fit(data, Y, []).ate().iloc[0]
    welch = stats.ttest_ind(data.y[data.z == 1], data.y[data.z == 0], equal_var=False)
    assert ours.estimate / ours.std_error == pytest.approx(welch.statistic, rel=1e-5)
    assert ours.conf_high == pytest.approx(welch.confidence_interval().high, rel=0.02)


@pytest.mark.parametrize("digits", [1, 9])
def test_without_covariates_it_is_kaplan_meier_with_greenwoods_error(digits):
    rng, data, _ = table(1, 600)
    event, lost = (rng.exponential(scale, 600).round(digits) for scale in (1 + data.z, 3))
    data = data.assign(t=np.minimum(event, lost), e=event <= lost)
    fit = regression_fit(data, Survival("t", "e", 1.5), [])
    rmst, alive = fit.arm_means(), fit.arm_means(estimand="survival")
    for side, arm in data.groupby("z"):
        curve = SurvfuncRight(arm.t, arm.e)
        early = curve.surv_times <= 1.5
        area = np.diff([0, *curve.surv_times[early], 1.5]) @ [1, *curve.surv_prob[early]]
        assert rmst.estimate[side] == pytest.approx(area, abs=1e-6 if digits == 1 else 2e-3)
        assert alive.estimate[side] == pytest.approx(curve.surv_prob[early][-1], abs=2e-3)
        assert alive.std_error[side] == pytest.approx(curve.surv_prob_se[early][-1], rel=0.02)


def test_without_covariates_a_rate_is_events_over_person_time_even_if_events_end_follow_up():
    rng, data, _ = table(2, 800)
    death = rng.exponential(1 + 0.5 * data.z)
    data = data.assign(years=np.minimum(death, 2), died=1 * (death < 2))
    fit = regression_fit(data, Count("died", exposure="years"), [])
    totals = data.groupby("z")[["died", "years"]].sum()
    np.testing.assert_allclose(fit.arm_means().estimate, totals.died / totals.years, rtol=1e-5)
    design, family = sm.add_constant(data.z), sm.families.Poisson()
    poisson = sm.GLM(data.died, design, family, exposure=data.years).fit(cov_type="HC0")
    ratio = fit.ate(contrast="ratio").iloc[0]
    assert ratio.std_error / ratio.estimate == pytest.approx(poisson.bse["z"], rel=0.01)
    with pytest.raises(InputError, match="mean exposure of 'died'"):
        fit.ate(estimand="any")


@pytest.mark.parametrize("kind", ["trial", "weak confounders", "sites", "skewed"])
def test_it_is_as_precise_as_least_squares_where_that_is_right(kind):
    errors, hits = [], []
    for seed in range(40):
        rng, data, names = table(seed, 40 if kind == "trial" else 300, 30 if "weak" in kind else 3)
        confounder = {
            "trial": 0 * data.x0,
            "weak confounders": data[names].sum(axis=1) / 5,
            "sites": rng.normal(size=60)[data.index % 60],
            "skewed": data.x2,
        }[kind]
        data["z"] = rng.binomial(1, expit(0.7 * confounder))
        if kind == "skewed":
            data["x2"] = confounder = np.exp(1.5 * data.x2)
        data["y"] = data.z + data.x0 + confounder + rng.normal(size=len(data))
        if kind == "sites":
            data["site"], names = pd.Categorical(data.index % 60), [*names, "site"]
        ours = regression_fit(data, Y, names).ate()
        errors.append([ours.estimate[0] - 1, least_squares(data, names).params["z"] - 1])
        hits.append(covers(ours, 1))
    ours, theirs = np.sqrt(np.mean(np.square(errors), axis=0))
    assert ours < 1.15 * theirs
    assert np.mean(hits) >= 0.85


def hidden_confounding(kind, n=40_000):
    """The confounder is a product of three signs, which no term of the basis can express."""
    rng, data, names = table(3, n)
    u = np.sign(data[names]).prod(axis=1).to_numpy() + 0.3 * data.x0.to_numpy()
    data["z"] = z = rng.binomial(1, expit(u))
    link = np.column_stack([0.7 * u - 0.5, 0.4 * u - 0.9])
    mean, years = np.exp(link), rng.uniform(0.5, 2, n) * (1 + z)
    own, restricted = mean[np.arange(n), z], -np.expm1(-mean * 1.5) / mean
    event, lost = rng.exponential(1 / own), rng.exponential(np.exp(1 - 0.5 * data.x0))
    outcome, value, link, truth = {
        "continuous": (Y, rng.normal(own), mean, mean),
        "binary": (Binary("y"), rng.binomial(1, own / 4), logit(mean / 4), mean / 4),
        "rate": (Count("y", exposure="years"), rng.poisson(own * years), link, mean),
        "censored": (Survival("y", "e", 1.5), np.minimum(event, lost), link, restricted),
    }[kind]
    response = 1 + 0.8 * u[:, None] - [0, 0.5]
    known = rng.random(n) < expit(response[np.arange(n), z])
    data = data.assign(y=np.where(known, value, np.nan), years=years, e=event <= lost)
    return (
        data,
        names,
        outcome,
        truth,
        {"outcome 0": link},
        {"assignment:0": u, "response 0": response},
    )


@pytest.mark.parametrize("kind", ["continuous", "binary", "rate", "censored"])
def test_it_is_unbiased_if_either_the_outcome_model_or_those_of_selection_are_right(kind):
    data, names, outcome, truth, *right = hidden_confounding(kind)

    def error(links, target="all"):
        means = regression_fit(data, outcome, names, links).arm_means(target=target)
        rows = data.z == 1 if target == "treated" else slice(None)
        return np.abs((means.estimate - truth[rows].mean(axis=0)) / means.std_error).max()

    assert error(right[0]) < 3.5
    assert error(right[1]) < 3.5
    assert error(right[1], "treated") < 3.5
    assert error(None) > 10


@pytest.mark.parametrize("target", ["all", "treated", "overlap"])
def test_a_known_propensity_leaves_no_bias_whatever_the_outcome_model(target):
    errors = []
    for seed in range(60):
        rng, data, names = table(seed, 400)
        stratum = np.sign(data[names]).prod(axis=1) > 0
        data["e"] = e = np.where(stratum, 0.8, 0.3)
        data["z"], effect = rng.binomial(1, e), 1 + 2 * stratum
        data["y"] = 3 * stratum + data.z * effect + rng.normal(size=400)
        weights = {"all": None, "treated": data.z, "overlap": e * (1 - e)}[target]
        ours = regression_fit(data, Y, names, propensity="e").ate(target=target)
        errors.append(ours.estimate[0] - np.average(effect, weights=weights))
    assert abs(np.mean(errors)) < 3 * stats.sem(errors) < 0.08


def test_intervals_cover_the_population_or_with_sample_the_rows_at_hand():
    hits, widths = [], []
    for seed in range(150):
        _, data, names = table(seed, 300)
        data["y"] += 3 * data.z * data.x2
        fit = regression_fit(data, Y, names)
        population, sample = fit.ate(), fit.ate(sample=True)
        assert sample.estimate[0] == population.estimate[0]
        hits.append([covers(population, 1), covers(sample, 1 + 3 * data.x2.mean())])
        widths.append(sample.std_error[0] / population.std_error[0])
    assert np.all(np.abs(np.mean(hits, axis=0) - 0.95) < 0.045)
    assert np.mean(widths) < 0.7


@pytest.mark.parametrize("also_covariate", [False, True])
def test_intervals_cover_with_few_clusters(also_covariate):
    hits = []
    for seed in range(120):
        rng, data, names = table(seed, 240)
        site = data.index % 12
        level, effect = rng.normal(size=(2, 12))[:, site]
        data["z"] = rng.binomial(1, expit(level)) if also_covariate else site % 2
        data["y"] = data.x0 + level + data.z * (1 + 0.5 * effect) + rng.normal(size=240)
        data["site"] = pd.Categorical(site)
        fit = regression_fit(data, Y, names + ["site"] * also_covariate, cluster="site")
        hits.append(covers(fit.ate(), 1))
    assert 0.9 <= np.mean(hits) <= 0.995


def test_a_weight_acts_as_a_repeated_row_in_one_cluster():
    _, data, names = table(4, 500)
    data["w"] = 1 + data.index % 3
    weighted = regression_fit(data, Y, names, weights="w").ate().iloc[0]
    copies = data.loc[data.index.repeat(data.w)].reset_index()
    repeated = regression_fit(copies, Y, names, cluster="index").ate().iloc[0]
    assert repeated.estimate == pytest.approx(weighted.estimate, abs=0.05 * weighted.std_error)
    assert repeated.std_error == pytest.approx(weighted.std_error, rel=0.02)


@pytest.mark.parametrize("target", ["all", "treated", "overlap"])
def test_balance_reports_the_weights_that_give_the_estimate(target):
    _, data, names = table(5, 400, selection=2)
    fit = regression_fit(data, Y, names)
    weights = own_weights(fit, target)
    estimate = (weights * (2 * data.z - 1)) @ data.y
    assert estimate == pytest.approx(fit.ate(target=target).estimate[0], abs=1e-5)
    assert fit.overlap(target=target).negative.sum() == np.sum(weights < 0) > 0
    assert fit.balance(target=target).after.abs().max() < 0.01 < fit.balance().before.max()


def test_a_few_missing_outcomes_act_as_dropped_rows_and_leave_other_outcomes_alone():
    _, data, names = table(6, 2000)
    data = data.assign(gap=data.y.where(data.x0 < data.x0.max()), few=data.y.head(60))
    effects = regression_fit(data, [Y, Continuous("gap"), Continuous("few")], names).ate()
    dropped = regression_fit(data[data.gap.notna()], Y, names).ate()
    assert effects.estimate[1] == pytest.approx(dropped.estimate[0], abs=0.002)
    assert effects.std_error[1] == pytest.approx(dropped.std_error[0], rel=0.01)
    assert effects.estimate[0] == pytest.approx(regression_fit(data, Y, names).ate().estimate[0])


def test_a_noisy_subgroup_does_not_widen_a_quiet_one():
    rng, data, names = table(7, 1000, p=10)
    data["noisy"] = data.index % 2 == 1
    data["y"] += 30 * data.noisy * rng.normal(size=1000)
    together = regression_fit(data, Y, names).ate(by="noisy")
    alone = least_squares(data[~data.noisy], names)
    assert together.std_error[0] < 1.25 * alone.bse["z"]
    assert together.estimate[0] == pytest.approx(alone.params["z"], abs=alone.bse["z"])
    assert list(together.rows) == [500, 500]


@pytest.mark.parametrize("columns", [30, 55, 80])
def test_it_stays_least_squares_while_that_can_be_fitted(columns):
    _, data, names = table(20, 100, columns)
    fit, theirs = regression_fit(data, Y, names), least_squares(data, names)
    ours = fit.ate().iloc[0]
    assert ours.estimate == pytest.approx(theirs.params.z, abs=0.5 * theirs.bse.z)
    assert ours.std_error == pytest.approx(theirs.bse.z, rel=0.3)
    assert width_note(fit) is None


def test_more_columns_than_rows_are_named_and_leave_a_real_standard_error():
    _, data, names = table(21, 100, 300)
    fit = regression_fit(data, Y, names)
    assert "300 columns, too many to balance in 100 rows" in width_note(fit)
    assert fit.ate().std_error[0] > least_squares(data, names[:2]).bse.z


@pytest.mark.parametrize("columns", [3, 70, 150])
def test_the_origin_of_the_outcome_does_not_matter(columns):
    _, data, names = table(22, 100, columns)
    near, far = (regression_fit(data.assign(y=data.y + add), Y, names).ate() for add in (0, 1e6))
    assert far.estimate[0] == pytest.approx(near.estimate[0], abs=0.01 * near.std_error[0])

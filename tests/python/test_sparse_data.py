"""Average effects where some rows say little: poor overlap, heavy censoring, and few events."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from mtcnnlstm import Binary, Continuous, Count, InputError, MtcnnlstmWarning, Survival
from mtcnnlstm.effects.positivity import caveats
from tests.python.without_network import regression_fit

X = ["x0", "x1", "x2"]


def table(seed, n):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n, 3)), columns=X)
    return rng, data.assign(z=rng.binomial(1, expit(0.4 * data.x0)))


def censored(data, event, lost):
    return data.assign(t=np.minimum(event, lost), e=event <= lost)


def with_ineligible_rows(seed, kind):
    rng, data = table(seed, 2000)
    stage = rng.integers(1, 6, 2000) * (data.index % 2)
    data = data.assign(stage=stage, z=data.z * (stage > 0))
    data["y"] = data.z + data.x0 + 0.3 * stage + rng.normal(size=2000)
    if kind == "category":
        data["stage"] = pd.Categorical(np.where(stage > 0, "late", "early"))
    known = {"assignment:0": np.where(stage > 0, 0.4 * data.x0, -9)}
    return data[stage > 0], regression_fit(data, Continuous("y"), [*X, "stage"], known)


@pytest.mark.parametrize(("kind", "region"), [("number", "= 0"), ("category", "is 'early'")])
def test_rows_that_nobody_could_treat_widen_the_interval_and_are_named(kind, region):
    eligible, fit = with_ineligible_rows(0, kind)
    alone = regression_fit(eligible, Continuous("y"), [*X, "stage"]).ate()
    assert fit.ate().std_error[0] > alone.std_error[0]
    assert f"None of the 1,000 rows where 'stage' {region} is in the treated arm" in repr(fit)
    assert not fit.checks().set_index("check").passed["overlap"]


@pytest.mark.parametrize("target", ["treated", "overlap"])
def test_ineligible_rows_get_no_needless_weight(target):
    eligible, fit = with_ineligible_rows(1, "category")
    alone = regression_fit(eligible, Continuous("y"), X).ate(target=target).iloc[0]
    assert fit.balance(target=target).after.abs().max() < 0.01
    ours = fit.ate(target=target).iloc[0]
    assert ours.estimate == pytest.approx(alone.estimate, abs=alone.std_error / 3)


@pytest.mark.parametrize("share", [0.02, 0.97])
@pytest.mark.parametrize("known", [True, False])
def test_a_trial_with_a_rare_arm_has_good_overlap(share, known):
    rng, data = table(2, 3000)
    data = data.assign(z=rng.binomial(1, share, 3000), y=rng.normal(size=3000))
    fit = regression_fit(data, Continuous("y"), X, propensity=share if known else None)
    assert not caveats(fit)


@pytest.mark.parametrize("trend", [0, 0.05])
def test_the_year_of_entry_under_one_closing_date_hardly_widens_the_interval(trend):
    rng, data = table(3, 2000)
    entry = rng.uniform(0, 10, 2000)
    event = rng.exponential(10 * np.exp(0.4 * data.z - 0.5 * data.x0 + trend * (entry - 5)))
    data = censored(data, event, 11 - entry).assign(year=2010 + np.floor(entry))
    with_year, without = (regression_fit(data, Survival("t", "e"), x) for x in ([*X, "year"], X))
    assert with_year.ate().std_error[0] < 1.15 * without.ate().std_error[0]
    assert not caveats(with_year)


def test_censoring_is_modelled_only_up_to_the_horizon():
    rng, data = table(4, 4000)
    lost = np.minimum(rng.exponential(np.exp(2 - data.x1)), 2)
    data = censored(data, rng.exponential(np.exp(1.2 - 0.5 * data.x1)), lost)
    for horizon in (1.5, 2):
        link = regression_fit(data, Survival("t", "e", horizon), X).replicates[0].nuisance(0)
        assert np.polyfit(data.x1, link.censoring, 1)[0] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("unit", [0.1, np.float32(0.1), 0.7 / 7])
def test_a_time_that_differs_from_the_horizon_by_rounding_counts_as_at_it(unit):
    rng, data = table(5, 400)
    visit = np.ceil(rng.exponential(6, 400))
    data = data.assign(t=(visit.astype(type(unit)) * unit).astype(float), e=1)
    fit = regression_fit(data, Survival("t", "e", 0.7), [])
    for visits in (3, 7):
        alive = pd.Series(visit > visits).groupby(data.z).mean()
        means = fit.arm_means(estimand="survival", horizon=visits / 10)
        np.testing.assert_allclose(means.estimate, alive, atol=1e-6)
        np.testing.assert_allclose(fit.survival_curves([visits / 10]).estimate, alive, atol=1e-6)
    assert fit.censoring_support().events.sum() == np.sum(visit <= 7)


def test_before_any_event_a_hazard_ratio_is_refused_and_a_difference_keeps_a_width():
    rng, data = table(6, 400)
    fit = regression_fit(data.assign(t=1 + rng.exponential(size=400), e=1), Survival("t", "e"), X)
    with pytest.raises(InputError, match="needs events in both arms"):
        fit.ate(estimand="hazard_ratio", horizon=0.5)
    difference = fit.ate(estimand="survival", horizon=0.5).iloc[0]
    assert difference.estimate == pytest.approx(0, abs=1e-9)
    # The exact limit for none of 200 is 0.018.
    assert 0.012 < difference.conf_high < 0.025


@pytest.mark.parametrize("outcome", [Binary("y"), Count("y")])
def test_an_arm_without_events_has_about_the_exact_limit(outcome):
    rng, data = table(7, 2000)
    data = data.assign(site=data.index % 20, y=rng.binomial(1, expit(0.5 * data.x0 - 4)))
    fit = regression_fit(data, outcome, X)
    means = fit.arm_means(by="site")
    none = means[means.events == 0]
    assert len(none) > 5
    assert means[["estimate", "conf_low"]].min().min() >= 0
    assert none.conf_low.max() == 0
    np.testing.assert_allclose(none.conf_high, stats.beta.ppf(0.975, 1, none.rows), rtol=0.6)
    assert fit.ate(by="site").conf_high.sub(fit.ate(by="site").conf_low).min() > 0.1
    with pytest.warns(MtcnnlstmWarning, match="needs events in both arms"):
        ratios = fit.ate(by="site", contrast="ratio")
    assert not set(ratios.site) & set(none.site)


def test_a_small_subgroups_limits_stay_within_the_horizon():
    rng, data = table(8, 120)
    data = censored(data, rng.exponential(size=120) ** 3, rng.exponential(3, 120))
    data = data.assign(z=data.index % 2, group=data.index // 10)
    fit = regression_fit(data, Survival("t", "e", 0.5), X)
    effects, means = fit.ate(by="group", level=0.999), fit.arm_means(by="group", level=0.999)
    assert effects[["conf_low", "conf_high"]].abs().max().max() == 0.5
    assert means.conf_low.min() >= 0
    assert means.conf_high.max() <= 0.5
    assert list(effects.events) == list((data.e & (data.t <= 0.5)).groupby(data.group).sum())

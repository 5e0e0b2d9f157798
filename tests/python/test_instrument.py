"""Effects on compliers, against known truths, Wald's ratio and Anderson and Rubin's test."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from mtcnnlstm import (
    Binary,
    Continuous,
    Control,
    Count,
    InputError,
    MtcnnlstmWarning,
    Survival,
    fit_mtcnnlstm,
)
from tests.python.without_network import regression_fit

X, Y = ["x1", "x2"], Continuous("y")
QUICK = {"seed": 1, "progress": False, "control": Control(steps=150, repeats=1)}


def study(n=2000, seed=0, always=1.0, never=-0.7, selection=0.6):
    """Uptake follows a hidden u. The effect is 1 + x2 on compliers, and 3 more on the others."""
    rng = np.random.default_rng(seed)
    x1, x2, u = rng.normal(size=(3, n))
    offer = rng.binomial(1, expit(selection * x1))
    z, complier = 1 * (u > np.where(offer, never, always)), (u > never) & (u <= always)
    y = x1 + u + z * (1 + x2 + 3 * ~complier) + rng.normal(size=n)
    columns = {"x1": x1, "x2": x2, "u": u, "offer": offer, "z": z, "complier": complier, "y": y}
    return pd.DataFrame(columns)


def fitted(data, outcomes=Y, covariates=X, **roles):
    return regression_fit(data, outcomes, covariates, instrument="offer", **roles)


def near(table, truth):
    return np.all(np.abs(table["estimate"] - truth) <= 3 * table["std_error"])


DATA = study()


@pytest.fixture(scope="module")
def fit():
    return fit_mtcnnlstm(DATA, Y, "z", X, instrument="offer", **QUICK)


def test_the_effect_is_that_on_compliers(fit):
    assert near(fit.ate(), 1)
    assert not near(regression_fit(DATA, Y, X).ate(), 1)
    share = fit.compliers()["estimate"][0]
    assert fit.intention_to_treat()["estimate"][0] == pytest.approx(
        share * fit.ate()["estimate"][0], rel=0.01
    )


def test_individual_effects_are_those_on_compliers(fit):
    new = pd.DataFrame({"x1": 0.0, "x2": [-1.0, 1]})
    np.testing.assert_allclose(fit.cate(new)["y"], [0, 2], atol=0.6)


@pytest.mark.parametrize("always", [1.0, np.inf])
def test_the_shares_of_the_three_kinds_of_people(always):
    table = fitted(study(always=always)).compliers()
    takers, refusers = stats.norm.sf(always), stats.norm.cdf(-0.7)
    assert near(table, [1 - takers - refusers, takers, refusers])
    assert table["estimate"].sum() == pytest.approx(1)


def test_the_profile_gives_the_compliers_own_means():
    data = study(6000).assign(x2=lambda d: d.x2 + d.complier)
    table = fitted(data).complier_profile()
    assert near(table, [0, 1])
    np.testing.assert_allclose(table["mean"], data[X].mean(), atol=1e-6)
    assert table["conf_low"][1] > table["mean"][1]


@pytest.mark.parametrize("always", [1.0, -0.3])
def test_without_covariates_it_is_walds_ratio_with_anderson_and_rubins_interval(always):
    data = study(600, always=always, selection=0)
    row, (offered, others) = (
        fitted(data, covariates=[]).ate().iloc[0],
        (data[data.offer == each] for each in (1, 0)),
    )
    gaps = offered[["y", "z"]].mean() - others[["y", "z"]].mean()
    assert row.estimate == pytest.approx(gaps.y / gaps.z, rel=0.01)

    def p_value(effect):
        sides = (each.y - effect * each.z for each in (offered, others))
        return stats.ttest_ind(*sides, equal_var=False).pvalue

    np.testing.assert_allclose([p_value(row.conf_low), p_value(row.conf_high)], 0.05, rtol=0.06)
    assert row.p_value == pytest.approx(p_value(0), rel=0.1)


def test_an_instrument_that_moves_nobody_gives_the_whole_line_and_says_so():
    data = study(400, always=0, never=0)
    with pytest.warns(MtcnnlstmWarning, match="'offer' is weak"):
        fit = fit_mtcnnlstm(data, Y, "z", X, instrument="offer", **QUICK)
    assert fit.ate()[["conf_low", "conf_high"]].to_numpy().tolist() == [[-np.inf, np.inf]]
    assert fit.plot().axes


def test_full_compliance_gives_the_effect_of_the_treatment():
    data = study(always=np.inf, never=-np.inf)
    own, plain = fitted(data).ate(), regression_fit(data, Y, X).ate()
    columns = ["estimate", "std_error", "conf_low", "conf_high"]
    np.testing.assert_allclose(own[columns], plain[columns], atol=0.01)


def test_the_direction_of_the_instrument_does_not_matter():
    flipped = fitted(DATA.assign(offer=1 - DATA.offer))
    np.testing.assert_allclose(flipped.ate()["estimate"], fitted(DATA).ate()["estimate"], atol=0.03)
    assert near(flipped.compliers().head(1), DATA.complier.mean())


def test_gaps_and_censoring_may_depend_on_uptake():
    rng, data = np.random.default_rng(3), study(12_000)
    risk = np.exp(0.7 * data.u - 0.6 * data.z)
    death, lost = rng.exponential(1 / risk), rng.exponential(np.where(data.z, 1, 8))
    data = data.assign(
        y=data.y.where(rng.random(len(data)) < np.where(data.z, 0.4, 0.95)),
        time=np.minimum(death, lost),
        died=death < lost,
        n=rng.poisson(risk),
        b=rng.random(len(data)) < risk / (1 + risk),
    )
    outcomes = [Y, Survival("time", "died", horizon=1), Count("n"), Binary("b")]
    risks = np.exp(0.7 * data.u[data.complier].to_numpy() - [[0], [0.6]])
    truth = np.diff(np.mean([-np.expm1(-risks) / risks, risks, risks / (1 + risks)], axis=2))
    assert near(fitted(data, outcomes).ate(), [1, *truth.ravel()])


def test_the_summary_states_this_designs_assumptions(fit):
    text = " ".join(repr(fit.summary()).split())
    assert all(word in text for word in ("compliers", "exclusion", "monotonicity"))
    assert "unmeasured confound" not in text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.ate(target="treated"), "effect on compliers"),
        (lambda fit: fit.learn_policy({"y": 1}), "not for a fit with an instrument"),
        (lambda fit: fit.confounding_sensitivity(), "not for a fit with an instrument"),
        (lambda fit: fitted(DATA.assign(offer=DATA.x1.round())), "must have two values"),
        (lambda fit: fitted(DATA.assign(offer=DATA.offer.where(DATA.x1 < 2))), "is missing"),
        (lambda fit: fit_mtcnnlstm(DATA, Y, "z", ["x1", "offer"], instrument="offer"), "'offer'"),
    ],
)
def test_what_has_no_meaning_is_refused(fit, call, message):
    with pytest.raises(InputError, match=message):
        call(fit)

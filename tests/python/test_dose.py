"""Doses, against known curves and against least squares."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from mtcnnlstm import Binary, Continuous, Control, Count, Dose, InputError, Survival, fit_mtcnnlstm
from tests.python.without_network import regression_fit

X, Y, DOSE = ["x1", "x2"], Continuous("y"), Dose("z")
DOSES = {
    "normal": lambda rng, x: 2 + 0.4 * x + 0.6 * rng.normal(size=len(x)),
    "skewed": lambda rng, x: np.exp(0.4 * x + 0.7 * rng.normal(size=len(x))),
    "zeros": lambda rng, x: rng.gamma(2, 1, len(x)) * (rng.random(len(x)) < expit(x)),
    "few": lambda rng, x: rng.binomial(3, expit(0.5 * x)) ** 2 / 3,
}


def curve(z):
    return 2 * np.tanh(z - 1) + (z > 0)


def study(kind="normal", n=1500, seed=0, effect=curve):
    rng = np.random.default_rng(seed)
    x1, x2 = rng.normal(size=(2, n))
    z = DOSES[kind](rng, x1)
    return pd.DataFrame({"x1": x1, "x2": x2, "z": z, "y": x1 + effect(z) + rng.normal(size=n)})


DATA = study().assign(y=lambda d: d.y + 0.5 * d.z * d.x2)


@pytest.fixture(scope="module")
def fit():
    control = Control(steps=150, repeats=1)
    return fit_mtcnnlstm(DATA, Y, DOSE, X, seed=1, progress=False, control=control)


@pytest.mark.parametrize("kind", DOSES)
def test_the_band_and_the_slope_hold_the_truth(kind):
    data = study(kind)
    fit = regression_fit(data, Y, X, treatment=DOSE)
    at = np.unique(data.z.quantile(np.linspace(0.05, 0.95, 10), "nearest"))
    band = fit.dose_response(at, simultaneous=True, level=0.99)
    assert np.all((band["conf_low"] < curve(at)) & (curve(at) < band["conf_high"]))
    assert band["std_error"].max() < 0.2
    slope = fit.ate().iloc[0]
    assert abs(slope.estimate - np.polyfit(data.z, curve(data.z), 1)[0]) < 3 * slope.std_error


def test_on_a_line_the_slope_is_nearly_as_precise_as_least_squares():
    ours, plain = [], []
    for seed in range(40):
        data = study(n=400, seed=seed, effect=lambda z: 0.5 * z)
        design = np.column_stack([data.z, data[X], np.ones(len(data))])
        plain.append(np.linalg.lstsq(design, data.y, None)[0][0] - 0.5)
        ours.append(regression_fit(data, Y, X, treatment=DOSE).ate()["estimate"][0] - 0.5)
    assert np.linalg.norm(ours) < 1.2 * np.linalg.norm(plain)


def test_a_few_far_doses_do_not_blow_up_the_error_of_a_risks_slope():
    tables = [study("skewed", 1000, seed).assign(y=lambda d: d.y > 1) for seed in range(20)]
    slopes = pd.concat(
        regression_fit(each, Binary("y"), X, treatment=DOSE).ate() for each in tables
    )
    assert slopes["std_error"].max() < 3 * slopes["estimate"].std()


def test_few_doses_without_covariates_have_their_own_means():
    data = study("few")
    table, groups = regression_fit(data, Y, [], treatment=DOSE).dose_response(), data.groupby("z").y
    np.testing.assert_allclose(table["dose"], groups.mean().index)
    np.testing.assert_allclose(table["estimate"], groups.mean(), atol=2e-3)
    np.testing.assert_allclose(table["std_error"], groups.sem(), rtol=0.03)


def test_a_right_model_of_the_dose_mends_a_wrong_outcome_model():
    data = study(n=6000, effect=lambda z: 0 * z).assign(y=lambda d: d.y + 2 * np.abs(d.x1))
    table = regression_fit(data, Y, X, treatment=DOSE).dose_response([1, 3], reference=2)
    crude = np.polyfit(data.z, data.y - data.x1, 2)
    assert np.polyval(crude, 3) - np.polyval(crude, 2) > 0.3
    assert np.all(np.abs(table["estimate"]) < np.minimum(3 * table["std_error"], 0.15))


def test_every_outcome_type_has_a_curve():
    rng, data = np.random.default_rng(2), study(n=3000)
    link = np.sin(data.z) + 0.3 * data.x1
    death, lost = rng.exponential(np.exp(-link)), rng.exponential(data.z.clip(0.5))
    data = data.assign(
        b=rng.random(3000) < expit(link),
        n=rng.poisson(np.exp(link)),
        time=np.minimum(death, lost),
        died=death < lost,
    )
    outcomes = [Binary("b"), Count("n"), Survival("time", "died", horizon=0.5)]
    table = regression_fit(data, outcomes, X, treatment=DOSE).dose_response([1, 2, 3])
    links = np.sin([[1], [2], [3]]) + 0.3 * rng.normal(size=100_000)
    means = [expit(links), np.exp(links), -np.expm1(-0.5 * np.exp(links)) / np.exp(links)]
    assert np.all(np.abs(table["estimate"] - np.mean(means, 2).ravel()) < 3 * table["std_error"])


def test_units_scale_the_slope_and_leave_the_curve():
    data = study("skewed", 500)
    grams, shifted = (
        regression_fit(each, Y, X, treatment=DOSE)
        for each in (data, data.assign(z=1000 * data.z - 5))
    )
    np.testing.assert_allclose(grams.ate()["estimate"], 1000 * shifted.ate()["estimate"], 1e-4)
    np.testing.assert_allclose(
        grams.dose_response([1, 2])["estimate"],
        shifted.dose_response([995, 1995])["estimate"],
        1e-4,
    )


def test_one_far_dose_leaves_the_curve_among_the_others():
    data = study("skewed")
    data.loc[0, "z"], at = 500, np.array([0.4, 1, 2.5])
    table = regression_fit(data, Y, X, treatment=DOSE).dose_response(at)
    np.testing.assert_allclose(table["estimate"], curve(at), atol=0.25)


def test_each_row_has_its_own_effect_of_one_dose_against_another(fit):
    new = pd.DataFrame({"x1": 0.0, "x2": [-1.0, 1]})
    effects = fit.cate(new, doses=(1.5, 2.5))
    np.testing.assert_allclose(effects["y"], curve(2.5) - curve(1.5) + 0.5 * new.x2, atol=0.25)
    np.testing.assert_allclose(effects, fit.predict(new, arm=2.5) - fit.predict(new, arm=1.5))


def test_a_simultaneous_band_is_the_wider(fit):
    pointwise, band = (fit.dose_response(simultaneous=each) for each in (False, True))
    ratio = (band.conf_high - band.conf_low) / (pointwise.conf_high - pointwise.conf_low)
    bonferroni = stats.norm.isf(0.025 / len(band)) / stats.norm.isf(0.025)
    assert 1.2 < ratio.median() < bonferroni


def test_the_plot_draws_the_curve(fit):
    line = fit.plot("dose_response").axes[0].lines[0]
    np.testing.assert_allclose(line.get_ydata(), fit.dose_response()["estimate"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.dose_response([2, 99]), "says nothing about '?99"),
        (lambda fit: fit.cate(doses=(-9, 2)), "says nothing about '?-9"),
        (lambda fit: fit.predict(DATA.assign(z=99)), "says nothing about '?99"),
        (lambda fit: fit.cate(doses=2), "two numbers"),
        (lambda fit: fit.cate(arm=2), "two `doses`"),
        (lambda fit: fit.ate(target="treated"), "over all rows"),
        (lambda fit: fit.ate(contrast="ratio"), "dose"),
        (lambda fit: fit.arm_means(), r"arm_means\(\) is not for a fit with a dose"),
        (lambda fit: fit.learn_policy({"y": 1}), r"learn_policy\(\) is not for a fit with a dose"),
        (lambda fit: fit_mtcnnlstm(DATA, Y, DOSE, X, propensity=0.5), "takes no `propensity`"),
        (lambda fit: fit_mtcnnlstm(DATA.assign(z=1), Y, DOSE, X), "the same in all rows"),
        (lambda fit: fit_mtcnnlstm(DATA.assign(z="5 mg"), Y, DOSE, X), "5 mg"),
    ],
)
def test_what_has_no_meaning_is_refused(fit, call, message):
    with pytest.raises(InputError, match=message):
        call(fit)

"""What arms, a dose and an instrument all take: weights, clusters, gaps, and saving."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from mtcnnlstm import Arms, Continuous, Control, Dose, InputError, fit_mtcnnlstm, load
from tests.python.without_network import regression_fit

X, Y = ["x1", "x2"], Continuous("y")
DESIGNS = {
    "arms": {"treatment": Arms("z")},
    "dose": {"treatment": Dose("z")},
    "instrument": {"treatment": "z", "instrument": "offer"},
}
each_design = pytest.mark.parametrize("design", DESIGNS)


def study(design, n, seed=0):
    """Each unit of z adds 1 + x2 to y. Return the table, and the true `ate` over a mean x2 of 0."""
    rng = np.random.default_rng(seed)
    x1, x2 = rng.normal(size=(2, n))
    offer = rng.binomial(1, expit(0.5 * x1))
    z = {
        "arms": rng.binomial(2, expit(0.5 * x1)),
        "dose": 0.5 * x1 + rng.normal(size=n),
        "instrument": offer * (rng.random(n) < 0.8),
    }[design]
    y = x1 + z * (1 + x2) + rng.normal(size=n)
    data = pd.DataFrame({"x1": x1, "x2": x2, "offer": offer, "z": z, "y": y})
    return data, np.array([1, 2] if design == "arms" else [1])


def effects(design, data, **roles):
    return regression_fit(data, Y, X, **DESIGNS[design], **roles).ate()


def near(table, truth):
    return np.all(np.abs(table["estimate"] - truth) < 3 * table["std_error"])


@each_design
def test_weights_undo_a_biased_sample(design):
    data, truth = study(design, 6000)
    chance = np.where(data.x2 > 0, 1, 0.25)
    data = data.assign(w=1 / chance)[np.random.default_rng(1).random(6000) < chance]
    assert near(effects(design, data, weights="w"), truth)
    assert not near(effects(design, data), truth)


@each_design
def test_copies_of_rows_add_nothing_once_they_are_clusters(design):
    data = study(design, 500)[0].assign(person=range(500))
    once, thrice = effects(design, data), effects(design, pd.concat([data] * 3), cluster="person")
    np.testing.assert_allclose(thrice["std_error"], once["std_error"], rtol=0.15)
    assert np.all(np.abs(thrice["estimate"] - once["estimate"]) < 0.5 * once["std_error"])


@each_design
def test_rows_without_an_outcome_still_count_in_the_average(design):
    data, truth = study(design, 6000)
    data["y"] = data.y.where(np.random.default_rng(1).random(6000) < expit(0.5 + data.x2))
    assert near(effects(design, data), truth)
    assert not near(effects(design, data.dropna()), truth)


@each_design
def test_a_saved_fit_and_its_predictor_give_the_same_numbers(design, tmp_path):
    data, control = study(design, 300)[0], Control(steps=100, repeats=1)
    fit = fit_mtcnnlstm(
        data, Y, covariates=X, **DESIGNS[design], seed=1, control=control, progress=False
    )
    fit.save(tmp_path / "fit")
    fit.predictor().save(tmp_path / "predictor")
    again, predictor, new = load(tmp_path / "fit"), load(tmp_path / "predictor"), data.head(20)
    assert again.ate().equals(fit.ate())
    assert repr(again.summary()) == repr(fit.summary())
    assert again.augment().equals(fit.augment().filter(again.augment().columns))
    chosen = {"arm": 2} if design == "arms" else {}
    np.testing.assert_allclose(predictor.cate(new[X], **chosen), fit.cate(new, **chosen), atol=1e-3)
    np.testing.assert_allclose(predictor.predict(new), fit.predict(new), atol=1e-3)
    np.testing.assert_allclose(
        predictor.cate_interval(new[X])["conf_low"], fit.cate_interval(new)["conf_low"], atol=1e-3
    )


@each_design
def test_the_published_networks_refuse_it(design):
    with pytest.raises(InputError, match="two arms"):
        fit_mtcnnlstm(study(design, 300)[0], Y, covariates=X, **DESIGNS[design], model="copula")

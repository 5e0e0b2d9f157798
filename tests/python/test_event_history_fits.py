"""The same outcomes with the network: individual effects, rules, summaries and saving."""

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm import Control, InputError, Recurrent, Survival, fit_mtcnnlstm, fit_published, load
from mtcnnlstm.data.observed import FollowUp
from mtcnnlstm.learners.likelihoods import DelayedCox, Outputs
from tests.python.event_histories import first_events, rates, start_stop

NEW = pd.DataFrame({"x": [0, 1], "z": 1})
STUDIES = {
    "causes": (
        first_events(3000, late=True),
        Survival("time", "status", 2, cause=1, entry="entry"),
    ),
    "recurrent": (
        start_stop(3000),
        Recurrent("start", "stop", "event", id="id", terminal="died", horizon=2),
    ),
}


@pytest.fixture(scope="module", params=STUDIES)
def fit(request):
    control = Control(steps=150, repeats=1)
    return fit_mtcnnlstm(
        *STUDIES[request.param], "z", ["x"], seed=1, control=control, progress=False
    )


def test_individual_effects_allow_for_the_rival(fit):
    rate, rival = rates(NEW[["x"]].to_numpy(), np.array([0, 1]))
    rate, leaving = (3 * rate, rival) if "died" in fit.names else (rate, rate + rival)
    expected = np.diff(rate * -np.expm1(-2 * leaving) / leaving)[:, 0]
    table = fit.cate_interval(NEW).head(2)
    assert np.all((table["conf_low"] < expected) & (expected < table["conf_high"]))
    assert np.all(table["conf_high"] < 0)
    assert np.diff(table["estimate"]) == pytest.approx(np.diff(expected), rel=0.3)


def test_a_rows_curve_ends_at_its_mean(fit):
    curves = fit.predict(NEW, type="cumulative").query("time == 2")
    np.testing.assert_allclose(curves["cumulative"], fit.predict(NEW).to_numpy().ravel("F"))


def test_a_rule_that_treats_everybody_is_worth_the_average_effect(fit):
    value = fit.learn_policy({fit.names[0]: -1}).value().set_index("term").loc["over_none"]
    assert value.estimate == pytest.approx(-fit.ate()["estimate"][0], abs=value.std_error)


def test_the_summary_shows_the_rival_and_says_why(fit):
    text = " ".join(repr(fit.summary()).split())
    assert f"The risk of '{fit.names[1]}'" in text
    assert "a treatment can lower" in text
    assert ("covariates of those who entered" in text) == ("status_1" in fit.names)


def test_it_is_saved_whole(fit, tmp_path):
    fit.save(tmp_path / "fit")
    fit.predictor().save(tmp_path / "predictor")
    assert load(tmp_path / "fit").survival_curves().equals(fit.survival_curves())
    np.testing.assert_allclose(load(tmp_path / "predictor").cate(NEW), fit.cate(NEW), atol=1e-3)


def test_the_loss_and_its_derivatives_are_those_of_statsmodels():
    from statsmodels.duration.hazard_regression import PHReg

    data = first_events(200, late=True)
    model, ones = PHReg(data.time, data[["x"]], data.ended, entry=data.entry), np.ones(200)
    observed = FollowUp(*data[["time", "ended", "entry"]].to_numpy(float).T, 0 * ones)
    likelihood, link = DelayedCox(), 0.4 * data.x.to_numpy()
    labels = likelihood.labels(observed)
    loss = likelihood.loss(Outputs(link, None, 0), 1.0 * labels.value, labels.auxiliary, ones)
    assert -loss.sum() == pytest.approx(model.loglike([0.4]))
    assert likelihood.log_likelihood(observed, link, ones) == pytest.approx(model.loglike([0.4]))
    assert likelihood.derivatives(observed, link, ones)[0] @ data.x == pytest.approx(
        model.score([0.4])[0]
    )


@pytest.mark.parametrize("study", STUDIES)
def test_the_published_networks_refuse_it(study):
    with pytest.raises(InputError, match="only the default model"):
        fit_published(*STUDIES[study], "z", ["x"], model="copula")

"""Predictions of every type agree with each other and with the data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from mtcnnlstm import InputError, OverlapWarning, metrics
from mtcnnlstm.treatments.two_arms import TwoArms


@pytest.fixture(params=["held out", "new rows"])
def new(request, study):
    return None if request.param == "held out" else study.data.rename(index="p{}".format)


def test_an_effect_is_the_difference_between_the_arms_predictions(fit, new):
    treated, control = (fit.predict(new, arm=arm) for arm in ("treated", "control"))
    pd.testing.assert_frame_equal(treated - control, fit.cate(new))
    link = fit.cate(new, scale="link")
    np.testing.assert_allclose(link.y2, np.log(treated.y2 / control.y2), atol=1e-6)
    risks = [fit.predict(new, type="risk", arm=arm).y3 for arm in (0, 1)]
    np.testing.assert_allclose(link.y3, risks[1] - risks[0])


def test_a_row_is_predicted_in_its_own_arm_by_default(study, fit, new):
    own = np.where(study.data[["z"]], fit.predict(new, arm=1), fit.predict(new, arm=0))
    np.testing.assert_array_equal(fit.predict(new), own)
    assert fit.predict(new).index.equals((study.data if new is None else new).index)


def test_predictions_have_the_means_of_the_data(study, fit, new):
    data, mean = study.data, fit.predict(new)
    np.testing.assert_allclose(mean[["y1", "y2"]].mean(), data[["y1", "y2"]].mean(), atol=0.1)
    zero = fit.predict(new, type="zero").y2
    assert zero.mean() == pytest.approx((data.y2 == 0).mean(), abs=0.04)
    pd.testing.assert_series_equal(fit.predict(new, type="rate").y2, mean.y2)
    curve = SurvfuncRight(data.y3, data.event)
    survival = fit.predict(new, type="survival", times=1).survival
    assert survival.mean() == pytest.approx(curve.surv_prob[curve.surv_times <= 1][-1], abs=0.02)


def test_the_restricted_mean_is_the_area_under_a_falling_curve(fit, new):
    long = fit.predict(new, type="survival", arm="treated", times=np.linspace(0, 1.5, 301))
    assert list(long) == ["row", "outcome", "time", "survival"]
    curves, mean = long.survival.to_numpy().reshape(-1, 301), fit.predict(new, arm="treated").y3
    assert list(long.row[::301]) == list(mean.index)
    assert (curves[:, 0] == 1).all() and (np.diff(curves) <= 0).all()
    areas = 1.5 * (curves[:, 1:] + curves[:, :-1]).mean(axis=1) / 2
    np.testing.assert_allclose(areas, mean, atol=3e-3)
    assert fit.predict(new, type="risk", arm=1).y3.corr(mean, method="spearman") < -0.999


def test_a_rows_prediction_ignores_other_rows_and_the_order_of_columns(study, fit):
    some = study.data.iloc[[9, 3, 3], ::-1]
    pd.testing.assert_frame_equal(fit.cate(some), fit.cate(study.data).loc[some.index], atol=1e-5)


@pytest.mark.parametrize("kind", ["mean", "rate", "zero", "risk", "survival"])
def test_no_rows_give_an_empty_table_and_extreme_rows_a_finite_one(study, fit, kind):
    assert len(fit.predict(study.data.head(0), type=kind)) == 0
    extreme = study.data.head(3).assign(x1=[1e30, -1e30, np.nan], x2=[-1e30, 1e30, np.nan])
    with pytest.warns(OverlapWarning, match="does not speak for 3 rows of 3"):
        predicted = fit.predict(extreme, type=kind)
    assert np.isfinite(predicted.select_dtypes("number")).all(axis=None)


def test_metrics_are_those_of_the_held_out_predictions(study, fit):
    data, mean, risk = study.data, fit.predict(), fit.predict(type="risk").y3
    found = fit.metrics().set_index(["outcome", "metric"]).value
    assert found["y1", "rmse"] == pytest.approx(np.sqrt(np.mean((data.y1 - mean.y1) ** 2)))
    deviance = metrics.poisson_deviance(data.y2, mean.y2)
    assert found["y2", "poisson_deviance"] == pytest.approx(deviance)
    assert found["y3", "c_index"] == pytest.approx(metrics.concordance(data.y3, data.event, risk))


def test_augment_adds_predictions_by_position(study, fit):
    new = study.data.head(4).set_axis([1, 1, 0, 0])
    np.testing.assert_array_equal(fit.augment(new)[".cate_y1"], fit.cate(new).y1)
    np.testing.assert_array_equal(fit.augment()[".fitted_y2"], fit.predict().y2)
    assert ".fitted_y1" not in fit.augment(new.drop(columns="z"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": "hazard"}, "`type` must be one of"),
        ({"arm": "drug"}, "`arm` must be one of 'control', 'treated'"),
        ({"arm": np.ones(500)}, "`arm` must be one of"),
        ({"times": [1]}, "goes with type='survival'"),
        ({"type": "survival", "times": [99]}, "the end of follow-up"),
        ({"type": "survival", "times": ["soon"]}, "'times' must hold numbers"),
    ],
)
def test_a_bad_request_is_explained(fit, options, message):
    with pytest.raises(InputError, match=message):
        fit.predict(**options)


def test_new_rows_need_a_treatment_or_an_arm(study, fit):
    with pytest.raises(InputError, match=r"no column 'z'.*choose an `arm`"):
        fit.predict(study.data.drop(columns="z"))


def test_an_arm_is_not_named_by_a_number_that_labels_the_other_arm(fit):
    coded = replace(fit, treatment=TwoArms("z", ("1", "2")))
    with pytest.raises(InputError, match="labels the control arm"):
        coded.predict(arm=1)


def test_the_printed_fit_names_the_treated_arm_the_event_and_the_horizon(fit):
    for part in ("treated is '1'", "event: 'event' is '1'", "horizon 1.5"):
        assert part in repr(fit)

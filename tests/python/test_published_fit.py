"""The single published fit, the cross-fitted presets, and the summary of predicted effects."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mtcnnlstm import (
    Binary,
    Continuous,
    Control,
    Count,
    InputError,
    MtcnnlstmWarning,
    Survival,
    fit_mtcnnlstm,
    fit_published,
    plot_cate_summary,
    summarize_effects,
)


@pytest.fixture(scope="module")
def published(study):
    def fitted(data=study.data, outcomes=study.outcomes, **options):
        options = {"model": "copula", "seed": 1, "progress": False} | options
        return fit_published(data, outcomes, "z", study.covariates, **options)

    return fitted


@pytest.fixture(scope="module")
def single(published):
    return published()


@pytest.mark.parametrize("model", ["copula", "plain"])
def test_test_rows_change_nothing_that_is_learned(published, study, model):
    mask = np.arange(500) < 300
    changed = study.data.copy()
    changed.loc[~mask, ["x1", "y1", "y2", "y3"]] *= 3
    first, second = (published(data, model=model, train=mask) for data in (study.data, changed))
    pd.testing.assert_frame_equal(first.predict(study.data), second.predict(study.data))


def test_a_row_is_predicted_alike_alone_and_among_others(single, study):
    pd.testing.assert_frame_equal(single.cate(study.data[7:8]), single.cate()[7:8], atol=1e-5)


def test_metrics_and_summaries_use_the_split(single, study):
    assert single.training.sum() == 350
    rmse = single.metrics().query("outcome == 'y1' and metric == 'rmse'").set_index("rows")["value"]
    squares = (study.data["y1"] - single.predict()["y1"]) ** 2
    assert rmse["training"] == pytest.approx(np.sqrt(squares[single.training].mean()))
    assert rmse["test"] == pytest.approx(np.sqrt(squares[~single.training].mean()))
    expected = single.cate()[~single.training].mean()
    np.testing.assert_allclose(single.cate_summary()["mean"], expected, atol=1e-5)


def test_a_continuous_outcome_stays_on_its_raw_scale(published, study):
    # 120 Adam steps of 0.001 cannot travel to 1,000, as a standardised fit would.
    fit = published(study.data.assign(y1=study.data["y1"] + 1000))
    assert fit.predict()["y1"].max() < 100


def test_a_saved_single_fit_predicts_as_before(single, study):
    restored = pickle.loads(pickle.dumps(single))
    pd.testing.assert_frame_equal(restored.cate(study.data), single.cate(study.data))
    assert repr(restored) == repr(single)


def test_a_single_fit_refuses_inference(single):
    with pytest.raises(InputError, match="no valid interval"):
        single.ate()
    with pytest.raises(InputError, match="has no summary"):
        single.summary()


def test_a_circular_design_warns_and_both_arms_share_a_hazard(published, study):
    outcomes = [*study.outcomes[:2], Survival("y3", "z")]
    with pytest.warns(MtcnnlstmWarning, match="'z' is both the treatment and an outcome"):
        fit = published(outcomes=outcomes)
    with pytest.raises(InputError, match="No causal effect"):
        fit.ate()
    hazards = [
        -np.log(fit.predict(type="survival", arm=arm, times=[0.5])["survival"]) for arm in (0, 1)
    ]
    assert hazards[0].min() > 0
    np.testing.assert_allclose(np.log(hazards[1] / hazards[0]), fit.cate(scale="link")["y3"], 1e-5)


def test_predicted_survival_is_calibrated_to_kaplan_meier(single, study):
    rows = study.data[single.training]
    curve = stats.ecdf(stats.CensoredData.right_censored(rows["y3"], rows["event"] == 0)).sf
    predicted = single.predict(rows, type="survival", times=[0.3, 1]).groupby("time")["survival"]
    np.testing.assert_allclose(predicted.mean(), curve.evaluate([0.3, 1]), atol=0.015)


@pytest.mark.parametrize("train", [0, 1.5, 0.01, "all", [True] * 3, np.arange(500), [None] * 500])
def test_a_bad_split_is_refused(published, train):
    with pytest.raises(InputError, match="`train`"):
        published(train=train)


@pytest.mark.parametrize("model", ["functional", "copula"])
def test_a_preset_takes_every_outcome_type_and_is_doubly_robust(study, model):
    # After one epoch the outcome models know nothing. The known propensity must carry the estimate.
    data = study.data.assign(
        high=study.data["y1"] > 1,
        chance=stats.logistic.cdf(0.5 * study.data["x1"] - 0.3 * study.data["x2"]),
        **dict.fromkeys(["nb", "zip", "zinb"], study.data["y2"]),
    )
    counts = [Count("y2", "poisson"), *(Count(name, name) for name in ("nb", "zip", "zinb"))]
    outcomes = [Continuous("y1"), *counts, study.outcomes[2], Binary("high")]
    options = {"propensity": "chance", "seed": 1, "control": Control(epochs=1, steps=20)}
    fit = fit_mtcnnlstm(data, outcomes, "z", study.covariates, model=model, **options)
    table = fit.ate()
    risk = np.diff(stats.norm.sf([1, -0.5], scale=np.sqrt(1.16)))[0]
    truth = [1.5, *[study.ate["y2"]] * 4, study.ate["y3"], risk]
    assert np.all(np.abs(table["estimate"] - truth) < 3 * table["std_error"])
    assert fit.cate_summary()["mean"][0] < 0.75


def test_the_t_summary_is_scipys():
    effects = pd.DataFrame(np.random.default_rng(1).exponential(size=(30, 2)) - 0.7)
    table, expected = (
        summarize_effects(effects, method="t", level=0.9),
        stats.ttest_1samp(effects, 0),
    )
    np.testing.assert_allclose(table["t_statistic"], expected.statistic)
    np.testing.assert_allclose(table["t_p_value"], expected.pvalue)
    np.testing.assert_allclose(table[["low", "high"]].T, expected.confidence_interval(0.9))
    np.testing.assert_allclose(table["sd"], effects.std())


def test_the_bootstraps_agree_with_scipys():
    values = np.random.default_rng(2).lognormal(size=40)
    expected = stats.bootstrap([values], np.mean, n_resamples=20_000, method="percentile")
    error = expected.standard_error
    bounds = {
        "percentile": expected.confidence_interval,
        "normal": values.mean() + np.array([-1.96, 1.96]) * error,
    }
    for method, limits in bounds.items():
        table = summarize_effects(pd.DataFrame(values), method=method, draws=20_000, seed=1)
        np.testing.assert_allclose(
            table.loc[0, ["low", "high"]].tolist(), limits, atol=0.15 * error
        )


def test_a_weight_acts_as_a_repeated_row_in_the_mean():
    table = summarize_effects(pd.DataFrame({"a": [1, 4, 99]}), weights=[2, 1, 0], method="t")
    assert table.loc[0, ["n", "mean"]].tolist() == [2, 2]


def test_a_constant_effect_has_no_spread():
    table = summarize_effects(pd.DataFrame({"a": [0.1] * 7, "b": 0.0}), method="t")
    assert table["sd"].tolist() == [0, 0]


@pytest.mark.parametrize("options", [{"level": 95}, {"draws": 1}, {"method": "bca"}, {"seed": -1}])
def test_bad_options_of_a_summary_are_refused(single, options):
    with pytest.raises(InputError, match=f"`{next(iter(options))}`"):
        single.cate_summary(**options)


def test_the_plots_draw_the_numbers_of_their_tables(single):
    table = single.cate_summary()
    (line,) = plot_cate_summary(table).axes[1].collections[0].get_segments()
    np.testing.assert_allclose(line[:, 1], table.loc[1, ["low", "high"]].tolist())
    assert sum(bar.get_height() for bar in single.plot().axes[0].patches) == 500

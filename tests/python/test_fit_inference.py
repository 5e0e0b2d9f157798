"""Results of a real fit: their options, their agreement with each other, and their refusals."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from mtcnnlstm import Control, InputError, MtcnnlstmWarning, fit_mtcnnlstm, simulate_copula_paper
from mtcnnlstm.api.fit import Fit
from mtcnnlstm.checks.weighting import own_weights
from mtcnnlstm.crossfit.state import CrossFit
from mtcnnlstm.learners.glm import glm


def refit(study, data, repeats=1, **roles):
    control = Control(steps=150, repeats=repeats)
    return fit_mtcnnlstm(
        data,
        study.outcomes,
        "z",
        study.covariates,
        seed=1,
        control=control,
        progress=False,
        **roles,
    )


def test_effects_are_differences_and_ratios_of_the_arm_means(fit):
    options = {"target": "control", "estimand": ["any", "survival"], "horizon": 1}
    control, treated = fit.arm_means(**options)["estimate"].to_numpy().reshape(-1, 2).T
    table = fit.ate(**options)
    assert list(table["estimand"]) == ["mean", "any", "survival"]
    assert table["estimate"].to_numpy() == pytest.approx(treated - control)
    with pytest.warns(MtcnnlstmWarning, match="'y1'"):
        ratios = fit.ate(contrast="ratio", **options)
    assert ratios["estimate"].to_numpy() == pytest.approx((treated / control)[1:])
    assert np.allclose(ratios["conf_low"] * ratios["conf_high"], ratios["estimate"] ** 2)
    hazard = fit.ate(target="control", estimand="hazard_ratio", horizon=1)["estimate"][2]
    assert hazard == pytest.approx(np.log(treated[2]) / np.log(control[2]))
    curves = fit.survival_curves(1, target="control")
    assert list(curves["estimate"]) == pytest.approx([control[2], treated[2]])


def test_the_covariance_matches_the_errors_and_the_joint_test(fit):
    table, covariance = fit.ate(), fit.vcov().to_numpy()
    assert np.sqrt(np.diag(covariance)) == pytest.approx(table["std_error"].to_numpy())
    statistic = table["estimate"] @ np.linalg.solve(covariance, table["estimate"])
    assert fit.joint_test()["statistic"][0] == pytest.approx(statistic)


def test_subgroups_average_to_the_whole_and_agree_with_the_projection(fit, study):
    band = pd.cut(study.data["x2"], [-9, 0, 9], labels=["low", "high"]).where(study.data["x3"] < 1)
    data = study.data.assign(band=band)
    table = fit.ate(by="band", data=data, outcomes="y2")
    assert list(table["band"][:2]) == ["low", "high"] and pd.isna(table["band"][2])
    shares = band.value_counts(normalize=True, sort=False, dropna=False).to_numpy()
    whole = fit.ate().iloc[1]
    assert shares @ table["estimate"] == pytest.approx(
        whole["estimate"], abs=whole["std_error"] / 10
    )
    slopes = fit.best_linear_projection("band", data=data, outcomes="y2")["estimate"][1:]
    differences = fit.group_differences("band", data=data, outcomes="y2")
    # The projection divides by propensities, and the groups' effects do not.
    assert np.all(
        np.abs(slopes.to_numpy() - differences["estimate"]) < differences["std_error"] / 3
    )
    precision = np.linalg.inv(fit.vcov(by="band", data=data, outcomes="y2"))
    gaps = table["estimate"] - np.average(table["estimate"], weights=precision.sum(axis=0))
    cochran = gaps @ precision @ gaps
    assert fit.group_test("band", data=data)["statistic"][1] == pytest.approx(cochran)


def test_a_tiny_group_is_left_out_with_a_warning(fit, study):
    data = study.data.assign(site=["rare"] * 4 + ["a", "b"] * 248)
    with pytest.warns(MtcnnlstmWarning, match="'rare'"):
        assert list(fit.ate(by="site", data=data)["site"]) == ["a", "b"] * 3


def test_the_bootstrap_of_scores_agrees_with_the_formula(fit):
    options = {"target": "treated", "estimand": "hazard_ratio"}
    plain, resampled = fit.ate(**options), fit.ate(bootstrap="scores", **options)
    assert resampled["estimate"].equals(plain["estimate"])
    assert np.allclose(resampled["std_error"], plain["std_error"], rtol=0.1)
    assert resampled.equals(fit.ate(bootstrap="scores", **options))


def test_refits_keep_the_copies_of_a_row_in_one_fold(study, monkeypatch):
    fit, original, seen = refit(study, study.data), CrossFit.train, []

    def watched(*arguments):
        seen.append(original(*arguments))
        return seen[-1]

    monkeypatch.setattr(CrossFit, "train", watched)
    table = fit.ate(bootstrap="refit", draws=2, progress=False)
    spread = np.std([Fit.ate(each)["estimate"] for each in seen], axis=0, ddof=1)
    assert table["std_error"].to_numpy() == pytest.approx(spread, rel=0.01)
    folds = pd.Series(seen[0].splits[0].folds).groupby(seen[0].sample.covariates.values[:, 0])
    assert folds.size().max() > 1 and folds.nunique().max() == 1


def test_four_copies_of_each_row_in_a_cluster_leave_the_error_about_the_same(fit, study):
    copies = refit(study, pd.concat([study.data.reset_index()] * 4), cluster="index")
    assert np.allclose(copies.ate()["std_error"], fit.ate()["std_error"], rtol=0.15)


def test_weights_and_the_response_model_undo_selection_on_a_modifier():
    study, rng = simulate_copula_paper(4000, seed=2), np.random.default_rng(2)
    data = study.data.assign(known=expit(0.5 * study.data["x1"] - 0.3 * study.data["x2"]))
    modifier = np.tanh(data["x4"])
    data["y1"] = (data["y1"] + 2 * data["z"] * modifier).where(
        rng.random(4000) < 0.7 + modifier / 4
    )
    data["weight"] = 1 / (0.5 + 0.3 * modifier)
    data = data[rng.random(4000) < 1 / data["weight"]]
    fit = refit(study, data, repeats=2, weights="weight", propensity="known")
    table = fit.ate()
    assert (np.abs(table["estimate"] - list(study.ate.values())) < 3 * table["std_error"]).all()
    assert table["std_error"][0] < 0.15 and 2 * modifier[data.dropna().index].mean() > 0.5
    assert f"missing in {data['y1'].isna().sum()} rows" in " ".join(repr(fit.summary()).split())


def test_conditional_intervals_surround_cate_and_survive_saving(fit, study):
    new = study.data.iloc[[7, 3]]
    table = fit.cate_interval(new)
    assert list(table) == ["row", "outcome", "estimate", "std_error", "conf_low", "conf_high"]
    assert list(table["row"]) == [7, 3] * 3
    assert list(table["estimate"]) == list(fit.cate(new).T.to_numpy().ravel())
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fit)).cate_interval(new), table)
    assert fit.cate_interval(new.head(0)).empty
    own, truth = fit.cate_interval(), study.cate.T.to_numpy().ravel()
    assert np.mean((own["conf_low"] <= truth) & (truth <= own["conf_high"])) >= 0.9


def test_balance_and_overlap_equal_their_plain_formulas(fit, study):
    x, z, e = study.data["x1"], study.data["z"], fit.propensities()["propensity"]
    odds = (e / (1 - e))[z == 0]
    spread = np.sqrt(x.groupby(z).var().mean())
    row = fit.balance(target="treated").iloc[0]
    assert row["before"] == pytest.approx((x[z == 1].mean() - x[z == 0].mean()) / spread)
    signed = own_weights(fit, "treated") * (2 * z - 1)
    assert row["after"] == pytest.approx(signed @ x / spread, abs=1e-7)
    sizes = [odds.sum() ** 2 / (odds @ odds), z.sum()]
    assert list(fit.overlap(target="treated")["effective_rows"]) == pytest.approx(sizes)


def test_the_regressions_beside_the_model_are_those_of_statsmodels(fit, study):
    import statsmodels.api as sm

    data = study.data
    design = np.column_stack([np.ones(500), data[["z", *study.covariates]]])
    theirs = [
        sm.OLS(data["y1"], design).fit(),
        sm.GLM(data["y2"], design, sm.families.Poisson()).fit(),
        sm.PHReg(data["y3"], design[:, 1:], data["event"]).fit(),
    ]
    for outcome, observed, model in zip(fit.outcomes, fit.sample.observed, theirs, strict=True):
        ours = glm(outcome.likelihood, observed, design, np.ones(500))
        assert ours[1:] == pytest.approx(np.asarray(model.params)[-7:], abs=0.02)


def test_the_rootogram_accounts_for_every_row(fit):
    assert list(fit.rootogram(largest=60)[["observed", "expected"]].sum()) == pytest.approx(
        [500] * 2
    )


@pytest.mark.filterwarnings("ignore::mtcnnlstm.OverlapWarning")
def test_the_summary_reports_a_failed_check(fit, study):
    assert "Failed" not in repr(fit.summary())
    separated = refit(study, study.data.assign(x5=study.data["x5"] + 4 * study.data["z"]))
    assert "Failed (overlap)" in repr(separated.summary())


@pytest.mark.filterwarnings("ignore::mtcnnlstm.OverlapWarning")
def test_a_real_confounder_is_a_stronger_benchmark_than_noise(study):
    data = study.data.assign(x1=study.data["x1"] + study.data["z"])
    fit = refit(study, data.assign(y1=data["y1"] + data["x1"]))
    table = fit.confounding_sensitivity(["x1", "x6"], outcome_share=0, outcomes="y1")
    none, real, noise = table["bound_high"] - table["bound_low"]
    assert none == 0 and real > 5 * noise
    assert table["conf_low"][0] == pytest.approx(fit.ate()["conf_low"][0])


def test_perfect_recording_changes_nothing(fit):
    columns = ["estimate", "std_error"]
    assert np.allclose(fit.misclassification_sensitivity(1, 1)[columns], fit.ate()[columns])


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("ate", {"target": "att"}, "`target` must be one of"),
        ("ate", {"estimand": "time_lost"}, "`estimand` must be one of"),
        ("ate", {"estimand": ["rmst", "survival"]}, "both apply to 'y3'"),
        ("ate", {"horizon": 99}, "beyond the follow-up"),
        ("ate", {"horizon": 1, "outcomes": "y1"}, "there is none"),
        ("ate", {"contrast": "ratio", "outcomes": "y1"}, "Ask for a difference"),
        ("ate", {"level": 95}, "between 0 and 1"),
        ("ate", {"by": "x1"}, "Cut it into bands"),
        ("ate", {"by": "event"}, "before treatment"),
        ("ate", {"by": "g", "data": pd.DataFrame({"g": [1, 2]})}, "500 rows of the fit"),
        ("ate", {"draws": 10}, "go with bootstrap"),
        ("survival_curves", {"outcomes": "y1"}, "needs a survival outcome"),
        ("toc", {"shares": 10}, "at most 1"),
        ("confounding_sensitivity", {"benchmark": "age"}, "the covariates are"),
        ("misclassification_sensitivity", {"sensitivity": 0.5}, "rules out a `sensitivity`"),
        ("misclassification_sensitivity", {"specificity": 0.5}, "rules out a `specificity`"),
    ],
)
def test_bad_options_are_refused_with_a_remedy(fit, method, options, message):
    with pytest.raises(InputError, match=message):
        getattr(fit, method)(**options)


def test_a_plot_takes_labels_literally(fit, study):
    figure = fit.plot(by="$^$", data=study.data.assign(**{"$^$": ["$_$", "b"] * 250}))
    figure.draw_without_rendering()
    assert figure.axes[0].get_yticklabels()[0].get_text() == "$_$"

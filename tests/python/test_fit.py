"""The main call, end to end. Most tables have the shared study's shape, and so its program."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from mtcnnlstm import (
    Continuous,
    Control,
    Count,
    FitError,
    OverlapWarning,
    fit_mtcnnlstm,
    simulate_copula_paper,
)
from mtcnnlstm.learners.regression import Candidates
from mtcnnlstm.learners.tasks import Prediction

# A chance row may be clipped in any draw. One test below asks for the warning.
pytestmark = pytest.mark.filterwarnings("ignore::mtcnnlstm.OverlapWarning")


def refit(study, data=None, **changes):
    call = {"outcomes": study.outcomes, "treatment": "z", "covariates": study.covariates, "seed": 1}
    return fit_mtcnnlstm(study.data if data is None else data, **(call | changes), progress=False)


def distances(table, values):
    """Return how many standard errors each estimate lies from `values`."""
    return np.abs(table.estimate.to_numpy() - list(values)) / table.std_error.to_numpy()


def test_intervals_cover_on_the_copula_papers_simulation():
    studies = [simulate_copula_paper(1000, seed=seed) for seed in range(15)]
    tables = [refit(study, seed=seed).ate() for seed, study in enumerate(studies)]
    truth = list(studies[0].ate.values())
    missed = np.array([(table.conf_low > truth) | (table.conf_high < truth) for table in tables])
    errors = np.array([(table.estimate - truth) / table.std_error for table in tables])
    # Exact intervals break these bounds with chances of 0.2%, 0.2%, 0.3% and 0.1%.
    assert missed.sum() <= 7
    assert missed.sum(axis=0).max() <= 4
    assert np.abs(errors.mean(axis=0)).max() < 3.3 / np.sqrt(15)
    assert np.sqrt(np.mean(errors**2)) > 0.68


def test_nhefs_agrees_with_hernan_and_robins():
    if "MTCNNLSTM_DATA" not in os.environ:
        pytest.skip("MTCNNLSTM_DATA does not name the folder of public data.")
    data = pd.read_csv(Path(os.environ["MTCNNLSTM_DATA"], "nhefs.csv")).dropna(subset="wt82_71")
    groups = ["sex", "race", "education", "exercise", "active"]
    covariates = [*groups, "age", "smokeintensity", "smokeyrs", "wt71"]
    data = data.astype(dict.fromkeys(groups, "category"))
    fit = fit_mtcnnlstm(data, Continuous("wt82_71"), "qsmk", covariates, seed=1, progress=False)
    # What If, chapter 12: 3.4 kg, from 2.4 to 4.5.
    assert distances(fit.ate(), [3.4])[0] < 1
    assert fit.ate().std_error[0] == pytest.approx((4.5 - 2.4) / 3.92, rel=0.25)


def test_column_order_changes_nothing(study, fit):
    again = refit(study, study.data.iloc[:, ::-1], covariates=study.covariates[::-1])
    pd.testing.assert_frame_equal(again.ate(), fit.ate())
    pd.testing.assert_frame_equal(again.cate(), fit.cate())


def test_row_order_changes_no_conclusion(study, fit):
    again = refit(study, study.data.sample(frac=1, random_state=0))
    assert distances(again.ate(), fit.ate().estimate).max() < 1
    assert again.predict().y1.sort_index().corr(fit.predict().y1) > 0.95


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_units_and_origins_only_rescale_the_effects(study, fit, unit):
    data = study.data
    moved = (data[["x1", "x2", "y1"]] + 1e6) * unit
    data = data.assign(**moved, x3=data.x3 / unit, y3=data.y3 * unit)
    outcomes = [*study.outcomes[:2], replace(study.outcomes[2], horizon=1.5 * unit)]
    found = refit(study, data, outcomes=outcomes).ate()
    found[["estimate", "std_error"]] /= np.array([[unit], [1], [unit]])
    assert distances(found, fit.ate().estimate).max() < 0.2
    np.testing.assert_allclose(found.std_error, fit.ate().std_error, rtol=0.05)


def test_constant_empty_and_copied_covariates_change_nothing(study, fit):
    idle = {"one": 1, "site": "north", "unknown": np.nan, "x9": study.data.x6}
    again = refit(study, study.data.assign(**idle), covariates=[*study.covariates, *idle])
    pd.testing.assert_frame_equal(again.ate(), fit.ate())


def test_rows_with_missing_covariates_are_kept_and_their_gaps_adjusted_for(study):
    rng = np.random.default_rng(0)
    data = study.data.copy()
    # A gap is more common among the treated and raises the outcome, so it is a confounder.
    gap = rng.random(len(data)) < 0.15 + 0.4 * data.z
    data["x6"], data["y1"] = data.x6.mask(gap), data.y1 + 3 * gap
    fit = refit(study, data)
    assert fit.glance().nobs[0] == len(data)
    assert f"Missing covariates in {gap.sum()} rows" in repr(fit)
    assert distances(fit.ate(), study.ate.values()).max() < 3
    assert np.isfinite(fit.cate(data.assign(x1=np.nan, x6=None))).all(axis=None)


def test_outcomes_missing_at_random_are_adjusted_for(study):
    rng = np.random.default_rng(0)
    data = study.data.assign(y1=study.data.y1 + 2 * study.data.x4 * study.data.z)
    lost = rng.random(len(data)) < expit(1.2 * data.x4 - 0.7)
    fit = refit(study, data.assign(y1=data.y1.mask(lost)))
    assert f"missing in {lost.sum()} rows, taken as missing at random" in repr(fit)
    assert distances(fit.ate(), study.ate.values()).max() < 3
    # The effect among complete rows is another one, and the fit tells them apart.
    assert distances(fit.ate().head(1), [1.5 + 2 * data.x4[~lost].mean()])[0] > 3


@pytest.mark.parametrize("family", ["poisson", "nb", "zip", "zinb"])
def test_the_count_family_is_the_one_that_made_the_data(family):
    study, rng = simulate_copula_paper(1000, seed=0), np.random.default_rng(0)
    mean = np.exp(1.8 + 0.2 * study.data.z + 0.3 * study.data.x2)
    count = rng.poisson(mean * (rng.gamma(3, 1 / 3, 1000) if family.endswith("nb") else 1))
    kept = rng.random(1000) > 0.3 * family.startswith("zi")
    fit = refit(study, study.data.assign(y2=count * kept))
    assert f"count ({family}, chosen on held-out likelihood)" in repr(fit)
    zeros = np.mean(count * kept == 0)
    assert fit.predict(type="zero").y2.mean() == pytest.approx(zeros, abs=0.03)


def test_with_an_exposure_the_effect_is_on_the_rate(study):
    rng = np.random.default_rng(0)
    years = rng.uniform(1, 3, 500) * (1 + 2 * study.data.z)
    count = rng.poisson(years * np.exp(0.2 * study.data.z + 0.4 * study.data.x2))
    data = study.data.assign(years=years, y2=count)
    outcomes = [study.outcomes[0], Count("y2", exposure="years"), study.outcomes[2]]
    fit = refit(study, data, outcomes=outcomes)
    assert fit.ate().estimand[1] == "rate"
    assert distances(fit.ate(), study.ate.values())[1] < 3
    np.testing.assert_allclose(fit.predict(data).y2, fit.predict(data, type="rate").y2 * years)
    assert fit.predict().y2.mean() == pytest.approx(count.mean(), rel=0.1)
    treated, control = (fit.predict(type="rate", arm=arm).y2 for arm in (1, 0))
    np.testing.assert_allclose(treated - control, fit.cate().y2)
    assert ".fitted_y2" not in fit.augment(data.drop(columns="years"))


def test_poor_overlap_is_a_warning_that_counts_the_rows(study):
    with pytest.warns(OverlapWarning, match=r"\d+% of rows .* None of the \d+ rows where 'x1'"):
        refit(study, study.data.assign(z=study.data.x1 > 0))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_loss_that_is_not_finite_is_an_error(study):
    with pytest.raises(FitError, match=r"loss.*finite"):
        refit(study, control=Control(loss_weights={"y1": 1e60}))


def test_an_estimate_that_is_not_finite_is_an_error(fit):
    split = fit.splits[0]
    link = split.held_out[0].link.copy()
    link[7] = np.nan
    candidates = split.candidates | {"outcome 0": Candidates(1.0, link, link[None])}
    held_out = (Prediction(link), *split.held_out[1:])
    spoiled = replace(split, held_out=held_out, candidates=candidates, own_links=(), tables=())
    for result in ("ate", "cate", "predict"):
        with pytest.raises(FitError, match="'y1' are not finite"):
            getattr(replace(fit, splits=(spoiled,)), result)()


def heavy_tails(data, rng):
    wild = {name: rng.standard_cauchy(len(data)) ** 3 for name in ("x1", "x2", "x3", "y1")}
    return data.assign(**wild, y2=np.floor(rng.pareto(0.4, len(data))), y3=rng.pareto(0.3, 500))


ODD_TABLES = {
    "heavy tails": heavy_tails,
    "huge counts": lambda data, rng: data.assign(y2=rng.poisson(1e9 * np.exp(data.x1))),
    "no noise": lambda data, rng: data.assign(
        y1=data.z * 1.0, y2=1 + data.z, y3=1 + (data.x1 > 0), event=1
    ),
    "rare events": lambda data, rng: data.assign(y2=data.index < 12, event=data.index < 16),
    "tiny": lambda data, rng: data.groupby("z").head(10).assign(y3=rng.integers(0, 4, 20), event=1),
    "constant": lambda data, rng: data.assign(x1=0, x2=1e9, x3="a", x4=np.nan, x5=None, x6=True),
    "all missing": lambda data, rng: data.assign(**dict.fromkeys(data.filter(like="x"), np.nan)),
    "only categories": lambda data, rng: data.assign(
        x1=np.where(data.index == 0, "rare", "common"),
        **dict.fromkeys(["x2", "x3", "x4", "x5", "x6"], rng.choice(["a", "b", None], len(data))),
    ),
}


@pytest.mark.parametrize("name", ODD_TABLES)
def test_no_valid_table_gives_nan(study, name):
    data = ODD_TABLES[name](study.data, np.random.default_rng(0))
    outcomes = [*study.outcomes[:2], replace(study.outcomes[2], horizon=None)]
    fit = refit(study, data, outcomes=outcomes)
    tables = [fit.ate(), fit.metrics(), fit.cate(), fit.predict(data), fit.predict(type="survival")]
    for table in tables:
        assert np.isfinite(table.select_dtypes("number").filter(regex="^(?!horizon)")).all(
            axis=None
        )

"""Average effects and their inference, against known truths and DoubleML."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit

from mtcnnlstm import Continuous, Survival
from mtcnnlstm.inference.estimates import Estimates
from mtcnnlstm.inference.intervals import interval_table, wald_test
from mtcnnlstm.inference.pooling import pooled
from mtcnnlstm.learners.regression import Candidates
from mtcnnlstm.sensitivity.bounds import BiasScale
from tests.python.known_nuisance import aipw, covers, draw
from tests.python.without_network import regression_fit


def fit_to(study, links=None, **roles):
    data = pd.DataFrame(study.x).add_prefix("x")
    names = list(data)
    return regression_fit(data.assign(z=study.z, y=study.y), Continuous("y"), names, links, **roles)


def test_differences_and_ratios_cover_in_each_population():
    population, hits = draw(0, 500_000), []
    e = population.e
    tilts = {"all": None, "treated": e, "control": 1 - e, "overlap": e * (1 - e)}
    truths = {name: np.average(population.means, axis=0, weights=h) for name, h in tilts.items()}
    for fit in (fit_to(draw(seed, 500)) for seed in range(1, 301)):
        hits.append(
            [
                covers(fit.ate(target=target, contrast=contrast), truth)
                for target, (control, treated) in truths.items()
                for contrast, truth in (
                    ("difference", treated - control),
                    ("ratio", treated / control),
                )
            ]
        )
    assert np.all(np.abs(np.mean(hits, axis=0) - 0.95) <= 0.03)


def test_an_error_in_the_propensity_moves_the_overlap_effect_only_to_second_order():
    study = draw(1, 100_000, modifier=3)
    both = study.e, study.e + 0.04 * np.tanh(study.x[:, 0]) + 0.02
    fits = (fit_to(study, {"assignment:0": logit(e), "outcome 0": study.means}) for e in both)
    right, moved = (fit.ate(target="overlap").estimate[0] for fit in fits)
    naive = [np.average(np.diff(study.means)[:, 0], weights=e * (1 - e)) for e in both]
    assert abs(moved - right) < abs(naive[1] - naive[0]) / 4


def test_intervals_cover_with_ten_unequal_clusters_that_are_treated_whole():
    clusters, hits = np.repeat(np.arange(10), [10, 20, 30, 40, 100] * 2), []
    for rng in np.random.default_rng(3).spawn(500):
        noise = 0.5 * rng.normal(size=10)[clusters] + rng.normal(size=400)
        data = pd.DataFrame({"y": noise, "z": clusters < 5, "site": clusters})
        fit = regression_fit(data, Continuous("y"), [], cluster="site", propensity=0.5)
        hits.append(covers(fit.ate(), 0))
    assert 0.92 <= np.mean(hits) <= 0.99


def test_the_spread_between_splits_widens_the_interval():
    splits = [Estimates(np.array([value]), np.eye(1), np.array([np.inf])) for value in (0, 2)]
    assert (pooled(splits).value, pooled(splits).covariance) == (1, 2)


def test_simultaneous_intervals_have_the_joint_level_and_are_deterministic():
    covariance = 0.8 + 0.2 * np.eye(4)
    found = Estimates(np.array([0.0, 1, 2, 6]), covariance, np.full(4, np.inf))
    table = interval_table(found, 0.95, simultaneous=True)
    normal = stats.multivariate_normal(cov=covariance, seed=0)

    def inside(bound):
        return normal.cdf(np.full(4, bound), lower_limit=np.full(4, -bound))

    assert inside(table["conf_high"][0]) == pytest.approx(0.95, abs=0.003)
    assert table["p_value"][2] == pytest.approx(1 - inside(2), abs=0.004)
    assert table["p_value"][3] == pytest.approx(4 * 2 * stats.norm.sf(6))
    assert table.equals(interval_table(found, 0.95, simultaneous=True))


def test_a_duplicated_outcome_adds_nothing_to_the_joint_test():
    found = Estimates(np.array([2.0, 2.0]), np.ones((2, 2)), np.full(2, np.inf))
    expected = {"statistic": 4, "df": 1, "p_value": 2 * stats.norm.sf(2)}
    assert wald_test(found) == pytest.approx(expected)


def test_survival_bands_hold_both_curves_even_before_the_first_events():
    times, hits = np.array([0.002, 0.02, 0.2, 0.5, 1, 2]), []
    truth = np.exp(-np.outer([1, 0.5], times))
    for rng in np.random.default_rng(4).spawn(100):
        z = rng.binomial(1, 0.5, 400)
        data = pd.DataFrame({"z": z, "t": rng.exponential(1 + z), "e": 1})
        fit = regression_fit(data, Survival("t", "e", 2), [])
        hits.append(covers(fit.survival_curves(times), truth.ravel()).all())
    assert np.mean(hits) >= 0.9


def double_ml(study, scores, kind, **options):
    doubleml = pytest.importorskip("doubleml")
    from doubleml.utils import DMLDummyClassifier, DMLDummyRegressor

    data = doubleml.DoubleMLData.from_arrays(study.x, study.y, study.z)
    model = getattr(doubleml, kind)(data, DMLDummyRegressor(), DMLDummyClassifier(), **options)
    control, treated = scores.fitted.T
    given = {"ml_g0": control, "ml_g1": treated}
    if kind == "DoubleMLPLR":
        given = {"ml_l": control + study.e * (treated - control)}
    columns = {name: values[:, None] for name, values in (given | {"ml_m": study.e}).items()}
    return model.fit(external_predictions={"d": columns})


@pytest.mark.parametrize(
    ("target", "kind", "score"),
    [
        ("all", "DoubleMLIRM", "ATE"),
        ("treated", "DoubleMLIRM", "ATTE"),
        ("overlap", "DoubleMLPLR", "partialling out"),
    ],
)
def test_in_a_large_study_effects_approach_doublemls_on_the_true_models(target, kind, score):
    study = draw(5, 50_000)
    theirs = double_ml(study, study.scores(), kind, score=score)
    ours = fit_to(study, {"assignment:0": logit(study.e)}).ate(target=target).iloc[0]
    assert ours.estimate == pytest.approx(theirs.coef[0], abs=0.3 * ours.std_error)
    assert ours.std_error == pytest.approx(theirs.se[0], rel=0.03)


def test_the_rows_scores_equal_doublemls_given_the_same_nuisance_predictions():
    study = draw(5)
    scores = study.learned(np.arange(1000) % 5)
    theirs = double_ml(study, scores, "DoubleMLIRM")
    np.testing.assert_allclose(scores.effect, theirs.psi_elements["psi_b"].ravel())


def bias_scale(scores, weights, target="all"):
    return BiasScale.of([aipw(scores, weights, target)], [scores], weights, target=target)


@pytest.mark.parametrize(("target", "score"), [("all", "ATE"), ("treated", "ATTE")])
def test_confounding_bounds_equal_doubleml(target, score):
    study = draw(6)
    scores = study.learned(np.arange(1000) % 5)
    model = double_ml(study, scores, "DoubleMLIRM", score=score)
    theirs = model.sensitivity_analysis(cf_y=0.05, cf_d=0.1, level=0.975).sensitivity_params
    scale = bias_scale(scores, study.ones, target)
    ours = scale.bounds(np.array([0.05]), np.array([0.1]), 0.95).iloc[0]
    assert ours["robustness"] == pytest.approx(theirs["rv"][0], abs=1e-4)
    bounds, limits = (np.ravel([theirs[k]["lower"], theirs[k]["upper"]]) for k in ("theta", "ci"))
    assert [ours["bound_low"], ours["bound_high"]] == pytest.approx(bounds)
    # DoubleML 0.11 gives each bound the other's standard error, and takes the share of treated
    # people as known. The next test checks our covariance independently.
    if target == "all":
        width = (ours["conf_high"] - ours["conf_low"]) - np.ptp(bounds)
        assert width == pytest.approx(np.ptp(limits) - np.ptp(bounds))
    negated = replace(scores, fitted=-scores.fitted, residual=-scores.residual)
    mirrored = bias_scale(negated, study.ones, target).bounds(np.ones(1), np.zeros(1), 0.95)
    assert mirrored["robustness_interval"][0] == pytest.approx(ours["robustness_interval"])


@pytest.mark.parametrize("target", ["all", "treated", "control"])
def test_the_covariance_of_the_bounds_is_that_of_the_infinitesimal_jackknife(target):
    study = draw(7, 100)
    found, *nudged = (
        bias_scale(study.scores(), weights, target).estimates
        for weights in (study.ones, *(study.ones + 1e-6 * np.eye(100)))
    )
    slopes = np.array([each.value - found.value for each in nudged]) / 1e-6
    assert found.covariance == pytest.approx(slopes.T @ slopes, rel=1e-4)


def test_one_huge_weight_does_not_shrink_the_bounds():
    study = draw(8)
    e = study.e.copy()
    e[study.z.argmax()] = 0.015
    spoiled, clean = (bias_scale(study.scores(e=each), study.ones) for each in (e, study.e))
    assert spoiled.estimates.value[1] >= clean.estimates.value[1] * 0.95


@pytest.mark.parametrize("agreed", [True, False])
def test_an_effect_that_follows_selection_is_kept_only_if_the_folds_agree_on_it(agreed):
    """Nobody with x0 below 0 is treated. Networks see an effect there, rightly if they agree."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x0": rng.normal(size=2000)})
    log_odds, bend = np.clip(8 * data.x0 - 4, -9, 0), np.minimum(data.x0, 0).to_numpy()
    data["z"] = rng.binomial(1, expit(log_odds))
    data["y"] = data.z * (1 + agreed * bend) + 0.3 * rng.normal(size=2000)
    fit = regression_fit(data, Continuous("y"), ["x0"], {"assignment:0": log_odds.to_numpy()})
    sizes = 1 + (0.01 if agreed else 1) * np.linspace(-1, 1, 5)
    networks = (1 + np.outer(sizes, bend))[..., None] * [0, 1]
    split = fit.splits[0]
    candidates = split.candidates | {"outcome 0": Candidates(1.0, 0 * networks[0], networks)}
    fit = replace(fit, splits=(replace(split, candidates=candidates, tables=()),))
    assert fit.ate().estimate[0] == pytest.approx(1 + agreed * bend.mean(), abs=0.12)

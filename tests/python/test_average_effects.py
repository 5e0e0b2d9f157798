"""Average effects on plain arrays, against known truths and DoubleML."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from mtcnnlstm.effects.curves import curve_table
from mtcnnlstm.effects.influence import Estimates, pooled
from mtcnnlstm.effects.intervals import interval_table, wald_test
from mtcnnlstm.scores.aipw import Scores
from mtcnnlstm.sensitivity.bounds import BiasScale
from tests.python.known_nuisance import covers, draw, effect


@pytest.mark.parametrize("target", ["all", "treated", "control", "overlap"])
def test_differences_and_ratios_cover_in_each_population(target):
    population = draw(0, 500_000)
    e = population.e
    tilt = {"all": None, "treated": e, "control": 1 - e, "overlap": e * (1 - e)}[target]
    control, treated = np.average(population.means, axis=0, weights=tilt)
    hits = []
    for study in (draw(seed, 500) for seed in range(1, 301)):
        for ratio, truth in ((False, treated - control), (True, treated / control)):
            found = effect([study.scores()], study.ones, target, ratio=ratio)
            hits.append(covers(interval_table(found, 0.95, logged=ratio), truth))
    assert 0.92 <= np.mean(hits) <= 0.98


@pytest.mark.parametrize("target", ["treated", "control", "overlap"])
def test_an_error_in_the_propensity_moves_the_estimate_only_to_second_order(target):
    study = draw(1, 400_000, modifier=3)
    wrong = study.e + 0.04 * np.tanh(study.x[:, 0]) + 0.02
    right, moved = (effect([study.scores(e=e)], study.ones, target) for e in (study.e, wrong))
    tilts = {"treated": (study.e, wrong), "control": (1 - study.e, 1 - wrong)}
    tilts["overlap"] = (study.e * (1 - study.e), wrong * (1 - wrong))
    naive = [np.average(np.diff(study.means)[:, 0], weights=tilt) for tilt in tilts[target]]
    assert abs(moved.value - right.value) < abs(naive[1] - naive[0]) / 4


def test_a_weight_acts_as_a_repeated_row_in_one_cluster():
    study, weights = draw(2, 300), 1 + np.arange(300) % 3
    rows, scores = np.repeat(np.arange(300), weights), draw(2, 300).scores()
    copies = Scores(scores.fitted[rows], scores.residual[rows], study.e[rows], study.z[rows])
    weighted = effect([scores], weights * 1.0, "treated")
    repeated = effect([copies], np.ones(len(rows)), "treated", rows)
    assert weighted.value == pytest.approx(repeated.value)
    assert weighted.error == pytest.approx(repeated.error)


def test_intervals_cover_with_ten_unequal_clusters_that_are_treated_whole():
    clusters, hits = np.repeat(np.arange(10), [10, 20, 30, 40, 100] * 2), []
    z = (clusters < 5) * 1
    for rng in np.random.default_rng(3).spawn(500):
        noise = 0.5 * rng.normal(size=10)[clusters] + rng.normal(size=400)
        scores = Scores(np.zeros((400, 2)), noise, np.full(400, 0.5), z)
        hits.append(
            covers(interval_table(effect([scores], np.ones(400), "all", clusters), 0.95), 0)
        )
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
        alive = rng.exponential(1 + z)[:, None] > times
        scores = [
            Scores(np.tile(both, (400, 1)), column - both[z], np.full(400, 0.5), z)
            for both, column in zip(truth.T, alive.T, strict=True)
        ]
        hits.append(covers(curve_table([scores], times, np.ones(400)), truth.ravel()).all())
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
def test_effects_equal_doubleml_given_the_same_nuisance_predictions(target, kind, score):
    study = draw(5)
    scores = study.learned(np.arange(1000) % 5)
    theirs, ours = double_ml(study, scores, kind, score=score), effect([scores], study.ones, target)
    assert ours.value == pytest.approx(theirs.coef)
    assert ours.error == pytest.approx(theirs.se * np.sqrt(1000 / 999))


@pytest.mark.parametrize(("target", "score"), [("all", "ATE"), ("treated", "ATTE")])
def test_confounding_bounds_equal_doubleml(target, score):
    study = draw(6)
    scores = study.learned(np.arange(1000) % 5)
    model = double_ml(study, scores, "DoubleMLIRM", score=score)
    theirs = model.sensitivity_analysis(cf_y=0.05, cf_d=0.1, level=0.975).sensitivity_params
    scale = BiasScale.of([scores], study.ones, target=target)
    ours = scale.bounds(np.array([0.05]), np.array([0.1]), 0.95).iloc[0]
    assert ours["robustness"] == pytest.approx(theirs["rv"][0], abs=1e-4)
    bounds, limits = (np.ravel([theirs[k]["lower"], theirs[k]["upper"]]) for k in ("theta", "ci"))
    assert [ours["bound_low"], ours["bound_high"]] == pytest.approx(bounds)
    # DoubleML 0.11 gives each bound the other's standard error, and takes the share of treated
    # people as known. The next test checks our covariance independently.
    if target == "all":
        width = (ours["conf_high"] - ours["conf_low"]) - np.ptp(bounds)
        assert width == pytest.approx((np.ptp(limits) - np.ptp(bounds)) * np.sqrt(1000 / 999))
    negated = replace(scores, fitted=-scores.fitted, residual=-scores.residual)
    mirrored = BiasScale.of([negated], study.ones, target=target).bounds(
        np.ones(1), np.zeros(1), 0.95
    )
    assert mirrored["robustness_interval"][0] == pytest.approx(ours["robustness_interval"])


@pytest.mark.parametrize("target", ["all", "treated", "control"])
def test_the_covariance_of_the_bounds_is_that_of_the_infinitesimal_jackknife(target):
    study = draw(7, 100)
    found, *nudged = (
        BiasScale.of([study.scores()], weights, target=target).found
        for weights in (study.ones, *(study.ones + 1e-6 * np.eye(100)))
    )
    slopes = np.array([each.value - found.value for each in nudged]) / 1e-6
    assert found.covariance == pytest.approx(slopes.T @ slopes * 100 / 99, rel=1e-4)


def test_one_huge_weight_does_not_shrink_the_bounds():
    study = draw(8)
    e = study.e.copy()
    e[study.z.argmax()] = 0.015
    spoiled, clean = (BiasScale.of([study.scores(e=each)], study.ones) for each in (e, study.e))
    assert spoiled.found.value[1] >= clean.found.value[1] * 0.95

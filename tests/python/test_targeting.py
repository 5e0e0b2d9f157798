"""Individual effects, sorted groups, row scores and rules, on a study whose effects are known."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from mtcnnlstm import (
    Binary,
    Continuous,
    Control,
    InputError,
    MtcnnlstmWarning,
    fit_mtcnnlstm,
    load,
)
from tests.python.known_nuisance import covers

X = ["x0", "x1", "x2", "x3", "stage"]
ARMS = np.array(["usual care", "drug"])


def population(seed, n):
    """The drug helps `gain` in late stages and with x1, raises `harm`, and leaves `flat` even."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.uniform(-2, 2, (n, 4))).add_prefix("x")
    data["stage"] = rng.choice(["early", "middle", "late"], n)
    z = rng.binomial(1, expit(0.6 * data.x0))
    risks = expit(np.add.outer(0.5 * data.x2.to_numpy(), [-1, 0]))
    effects = {
        "gain": 0.6 * data.x1 + (data.stage == "late"),
        "flat": 0.5,
        "harm": np.diff(risks)[:, 0],
    }
    data = data.assign(
        arm=ARMS[z],
        gain=data.x0 + z * effects["gain"] + rng.normal(size=n),
        flat=data.x0 + 0.5 * z + rng.normal(size=n),
        harm=rng.binomial(1, risks[np.arange(n), z]),
    )
    return data, pd.DataFrame(effects)


DATA, EFFECTS = population(0, 2000)
NEW, NEW_EFFECTS = population(1, 10_000)


@pytest.fixture(scope="module")
def known():
    outcomes = [Continuous("gain"), Continuous("flat"), Binary("harm")]
    options = {"treated": "drug", "seed": 1, "control": Control(repeats=1), "progress": False}
    return fit_mtcnnlstm(DATA, outcomes, "arm", X, **options)


@pytest.fixture(scope="module")
def rule(known):
    return known.learn_policy({"gain": 1}, cost=0.5)


def test_intervals_cover_and_are_short_enough_to_tell_benefit_from_harm(known):
    for new, truth in ((NEW, NEW_EFFECTS), (None, EFFECTS)):
        table = known.cate_interval(new)
        assert covers(table, truth.T.to_numpy().ravel()).mean() > 0.9
        gain = table[table.outcome == "gain"]
        assert (gain.conf_low > 0).mean() > 0.4 and (gain.conf_high < 0).mean() > 0.1
        assert table.std_error[table.outcome == "flat"].mean() < 3 * known.ate().std_error[1]


def test_a_constant_effect_shrinks_to_the_average_in_every_fold(known):
    effects, average = known.cate().flat, known.ate(target="overlap").iloc[1]
    assert effects.std() < average.std_error
    by_fold = effects.groupby(known.splits[0].folds).mean()
    assert np.abs(by_fold - average.estimate).max() < 0.1 * average.std_error


def test_sorted_groups_hold_their_true_effects_and_differ_only_where_those_do(known):
    groups, scores = known.cate_groups(4, level=0.999), known.row_scores()
    ranks = scores.groupby(["outcome", "fold"]).predicted.rank(pct=True)
    scores = scores.assign(group=np.ceil(4 * ranks), truth=EFFECTS.T.to_numpy().ravel())
    means = scores.groupby(["outcome", "group"])[["score", "truth", "predicted"]].mean()
    means = means.loc[known.names]
    np.testing.assert_allclose(groups[["estimate", "predicted"]], means[["score", "predicted"]])
    assert covers(groups, means.truth.to_numpy()).all() and set(groups.rows) == {500}
    test = known.cate_groups_test(4).set_index("outcome")
    assert test.estimate["gain"] == pytest.approx(groups.estimate[3] - groups.estimate[0])
    assert test.p_value["gain"] < 1e-9 and test.p_value["flat"] > 0.01


def test_the_profile_is_the_groups_own_means(known):
    scores = known.row_scores(outcomes="gain")
    group = np.ceil(2 * scores.groupby("fold").predicted.rank(pct=True))
    profile = known.cate_groups_profile(2, outcomes="gain").set_index("covariate")
    np.testing.assert_allclose(profile["mean"]["x1"], DATA.x1.groupby(group).mean())
    late = (DATA.stage == "late").groupby(group).mean()
    np.testing.assert_allclose(profile["mean"]["stage: late"], late)
    assert profile.standardised.abs().idxmax() == "x1"


def test_row_scores_give_the_projection_in_another_tool(known):
    scores = known.row_scores(outcomes="gain")
    theirs = sm.WLS(scores.score, sm.add_constant(DATA.x1), scores.weight).fit(cov_type="HC3")
    ours = known.best_linear_projection("x1", outcomes="gain")
    np.testing.assert_allclose(ours[["estimate", "std_error"]].T, [theirs.params, theirs.bse], 1e-5)


def test_a_rule_is_near_the_best_and_its_value_covers_its_true_gains(rule):
    treats, gains = rule.predict(NEW) == "drug", NEW_EFFECTS.gain - 0.5
    assert np.mean(treats * gains) > 0.95 * np.mean(np.maximum(gains, 0))
    chances = [0, 1, 0, expit(0.6 * NEW.x0)]
    truth = np.array([np.mean((treats - each) * gains) for each in chances])
    assert covers(rule.value(level=0.999), truth).all()
    assert rule.tree.covariate_names == {"x1", "stage"}
    assert "arm = drug if" in repr(rule) and "do not show" not in repr(rule)


def test_without_heterogeneity_no_rule_is_claimed(known):
    everybody = known.learn_policy({"flat": 1})
    assert "arm = drug for everybody" in repr(everybody) and "support no rule" in repr(everybody)
    assert everybody.value().estimate[1] == 0
    assert set(everybody.predict(pd.DataFrame(index=[4, 2]))) == {"drug"}
    nobody = repr(known.learn_policy({"gain": -1}, cost=2, budget=0))
    assert "utility -1 * gain - 2 if treated" in nobody and "no rule within this budget" in nobody
    marginal = known.learn_policy({"flat": 1}, cost=known.ate().estimate[1])
    assert "support no rule" in repr(marginal) or "do not show" in repr(marginal)


def test_the_utility_weighs_outcomes_and_a_budget_caps_the_share(known):
    utilities = [{"gain": 1}, {"gain": 1, "harm": -3}]
    shares = [known.learn_policy(each).tree.share_treated(0) for each in utilities]
    assert shares[1] < shares[0] - 0.15
    capped = known.learn_policy({"gain": 1}, budget=0.2, covariates="x1")
    assert 0.18 < np.mean(capped.predict(DATA) == "drug") <= 0.2
    assert capped.tree.covariate_names == {"x1"}


def test_a_given_rules_value_is_its_mean_score(known):
    treats = DATA.x1 > 0
    table = known.policy_value(ARMS[1 * treats], utility={"gain": 2}, cost=0.5).set_index("term")
    gains = treats * (2 * known.row_scores(outcomes="gain").score - 0.5)
    assert table.estimate["over_none"] == pytest.approx(gains.mean())
    assert table.std_error["over_none"] == pytest.approx(gains.sem(), rel=1e-3)
    seen = np.mean(2 * DATA.gain - 0.5 * (DATA.arm == "drug"))
    assert table.estimate["value"] - table.estimate["over_observed"] == pytest.approx(seen)


def test_the_curves_are_the_values_of_their_rules(known):
    budgets = known.policy_budget({"gain": 1}, budgets=[0.2, 1])
    one = known.learn_policy({"gain": 1}, budget=0.2).value().iloc[2]
    assert budgets.estimate[0] == one.estimate > budgets.at_random[0]
    table = known.policy_tradeoff({"gain": 1, "harm": -1}, points=3)
    gain, harm = (table.estimate[table.outcome == name].to_numpy() for name in ("gain", "harm"))
    assert np.all(np.diff(gain) < 0) and np.all(np.diff(harm) < 0) and harm[-1] == 0
    (axes,) = known.plot("policy_tradeoff", utility={"gain": 1, "harm": -1}, points=3).axes
    np.testing.assert_allclose(axes.lines[0].get_xydata().T, [gain, harm])
    (axes,) = known.plot("policy_budget", utility={"gain": 1}, budgets=[0.2, 1]).axes
    np.testing.assert_allclose(axes.lines[0].get_xydata(), budgets[["budget", "estimate"]])
    axes = known.plot("cate_groups").axes[0]
    np.testing.assert_allclose(axes.lines[0].get_ydata(), known.cate_groups().estimate[:5])


def test_a_rule_is_drawn_and_saved_without_rows(rule, tmp_path):
    drawn = [text.get_text() for text in rule.plot().axes[0].texts]
    assert {"x1", "stage"} < set(drawn) and any(t.startswith("arm = usual care") for t in drawn)
    rule.save(tmp_path / "rule")
    again = load(tmp_path / "rule")
    assert again.predict(NEW[["x1", "stage"]]).equals(rule.predict(NEW))
    assert repr(again) == repr(rule) and (tmp_path / "rule").stat().st_size < 10_000


def test_a_row_that_lacks_a_deciding_value_gets_no_treatment(rule):
    with pytest.warns(MtcnnlstmWarning, match="no treatment to 1 row"):
        given = rule.predict(pd.DataFrame({"x1": [2, np.nan], "stage": "late"}, index=list("ab")))
    assert given["a"] == "drug" and pd.isna(given["b"])


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("no", "yes"), (2.5, 10.0)])
def test_a_rule_gives_labels_of_the_treatments_own_type(study, tmp_path, labels):
    data = study.data.assign(z=np.array(labels)[study.data.z])
    options = {"treated": labels[1], "seed": 1, "control": Control(steps=5), "progress": False}
    fit = fit_mtcnnlstm(data, study.outcomes[0], "z", "x1", **options)
    fit.save(tmp_path / "fit")
    for each in (fit, load(tmp_path / "fit")):
        given = each.learn_policy({"y1": 1}).predict(data)
        assert given.dtype == data.z.dtype and (given == labels[1]).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.learn_policy("gain"), "must give a number"),
        (lambda fit: fit.learn_policy({"gian": 1}), "no outcome 'gian'"),
        (lambda fit: fit.learn_policy({"gain": 0}), "other than zero"),
        (lambda fit: fit.learn_policy({"gain": 1}, cost=np.nan), "`cost` must be one number"),
        (lambda fit: fit.learn_policy({"gain": 1}, budget=30), "such as 0.3, not 30"),
        (lambda fit: fit.learn_policy({"gain": 1}, depth=5), "at most 4"),
        (lambda fit: fit.learn_policy({"gain": 1}, covariates="flat"), "cannot use 'flat'"),
        (lambda fit: fit.policy_tradeoff({"gain": 1}), "two outcomes"),
        (lambda fit: fit.policy_value(["drug"], utility={"gain": 1}), "2,000 rows"),
        (lambda fit: fit.policy_value(DATA.x1 > 0, utility={"gain": 1}), "own labels"),
        (lambda fit: fit.policy_value(DATA.arm[::-1], utility={"gain": 1}), "its order"),
        (lambda fit: fit.cate_groups(1), "at least 2"),
        (lambda fit: fit.cate_groups(300), "Use fewer"),
        (lambda fit: fit.row_scores(split=2), "at most 1"),
    ],
)
def test_bad_requests_are_refused(known, call, message):
    with pytest.raises(InputError, match=message):
        call(known)

"""Risks, competing causes, delayed entry and recurrent events, beside the classical estimators."""

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm import Arms, Binary, Continuous, InputError, MtcnnlstmWarning, Recurrent, Survival
from tests.python.event_histories import first_events, product_limit, start_stop, truth
from tests.python.without_network import regression_fit

CAUSES = Survival("time", "status", 2, censored=0)
LATE_CAUSES = Survival("time", "status", 2, censored=0, entry="entry")
LATE_DEATH = Survival("time", "ended", 2, entry="entry")
REPEATED = Recurrent("start", "stop", "event", id="id", terminal="died", horizon=2)


def by_arm(data, estimate):
    return np.array([estimate(data[data.z == arm]) for arm in (0, 1)])


def means(fit, **options):
    return fit.arm_means(**options)["estimate"].to_numpy()


@pytest.mark.parametrize("digits", [1, 8])
@pytest.mark.parametrize("outcome", [CAUSES, LATE_CAUSES])
def test_without_covariates_risks_are_aalen_and_johansens(outcome, digits):
    data = first_events(500, late=outcome.entry, digits=digits).assign(w=lambda d: 1 + d.x)
    fit = regression_fit(data, outcome, [], weights="w")
    for cause in (1, 2):
        name = f"status_{cause}"
        for horizon in (0.5, 2):
            expected = by_arm(data, lambda d, c=cause, t=horizon: product_limit(d, c, t)["risk"])
            np.testing.assert_allclose(means(fit, outcomes=name, horizon=horizon), expected, 1e-5)
        lost = by_arm(data, lambda d, c=cause: product_limit(d, c, 2)["lost"])
        np.testing.assert_allclose(means(fit, outcomes=name, estimand="time_lost"), lost, 1e-5)


@pytest.mark.parametrize("origin", [0, 0.5])
def test_without_covariates_delayed_entry_is_the_product_limit(origin):
    data = first_events(600, late=True, digits=1).assign(status=lambda d: d.ended)
    fit = regression_fit(data, Survival("time", "ended", 2, entry="entry", origin=origin), [])
    plain = pd.DataFrame(list(by_arm(data, lambda d: product_limit(d, 1, 2, origin))))
    table = fit.arm_means(estimand="risk")
    np.testing.assert_allclose(table["estimate"], plain["risk"], 1e-5)
    np.testing.assert_allclose(table["std_error"], plain["greenwood"], 0.05)
    np.testing.assert_allclose(means(fit), 2 - origin - plain["lost"], 1e-5)


@pytest.mark.parametrize("terminal", ["died", None])
def test_without_covariates_the_mean_count_is_ghosh_and_lins(terminal):
    data = start_stop(300, digits=1)
    outcome = Recurrent("start", "stop", "event", id="id", terminal=terminal, horizon=2)

    def count_and_time(rows):
        people, alive, count, time, before = rows.groupby("id").last(), 1, 0, 0, 0
        for now in np.unique([*rows.stop[rows.stop <= 2], 2]):
            at_risk, time, before = (people.stop >= now).sum(), time + alive * (now - before), now
            count += alive * rows.event[rows.stop == now].sum() / at_risk
            alive *= 1 - bool(terminal) * people.died[people.stop == now].sum() / at_risk
        return count, time

    fit, (count, time) = regression_fit(data, outcome, []), by_arm(data, count_and_time).T
    np.testing.assert_allclose(means(fit, outcomes="event"), count, 1e-5)
    np.testing.assert_allclose(means(fit, outcomes="event", estimand="rate"), count / time, 1e-5)


def test_with_no_censoring_a_mean_counts_error_is_that_of_a_mean():
    data = start_stop(600, censoring=0)
    counts = data[data.stop <= 2].groupby("id").event.sum().reindex(range(600), fill_value=0)
    groups = counts.groupby(data.groupby("id").z.first())
    table = regression_fit(data, REPEATED, []).arm_means(outcomes="event")
    np.testing.assert_allclose(table["std_error"], groups.sem(), 0.01)


CASES = {
    "causes": (CAUSES, lambda **how: first_events(30_000, **how), "status_1"),
    "late causes": (LATE_CAUSES, lambda **how: first_events(30_000, late=True, **how), "status_1"),
    "recurrent": (REPEATED, lambda **how: start_stop(30_000, **how), "event"),
}


@pytest.mark.parametrize("wrong", ["events", "following"])
@pytest.mark.parametrize("case", CASES)
def test_either_set_of_models_may_be_wrong(case, wrong):
    """Hazards that cross are beyond a proportional model, of the events or of being followed."""
    outcome, draw, name = CASES[case]
    data, expected = draw(crossing=wrong), truth(name, 2, crossing=wrong == "events")
    table = regression_fit(data, outcome, ["x"]).arm_means(outcomes=name)
    assert np.all(np.abs(table["estimate"] - expected) < 3 * table["std_error"])
    crude = regression_fit(data, outcome, []).arm_means(outcomes=name)
    assert np.any(np.abs(crude["estimate"] - expected) > 4 * table["std_error"])


def test_risks_and_survival_sum_to_one():
    curves = regression_fit(first_events(800), CAUSES, ["x"]).survival_curves()
    assert curves.groupby("outcome", sort=False)["estimand"].first().to_dict() == {
        "status_1": "risk",
        "status_2": "risk",
        "time": "survival",
    }
    np.testing.assert_allclose(curves.groupby(["arm", "time"])["estimate"].sum(), 1)
    assert curves.eval("0 <= conf_low <= estimate <= conf_high <= 1").all()


def test_one_cause_alone_is_an_ordinary_risk():
    data = first_events(400, digits=1)
    fit = regression_fit(data, Survival("time", "ended", 2, censored=0), ["x"])
    plain = regression_fit(data, Survival("time", "ended", 2), ["x"]).ate(estimand="risk")
    columns = ["estimate", "std_error"]
    np.testing.assert_allclose(fit.ate()[columns], plain[columns], atol=0.002)


def test_entry_at_zero_is_no_delayed_entry():
    data = first_events(400, digits=1)
    late, plain = (
        regression_fit(data, each, ["x"]) for each in (LATE_DEATH, Survival("time", "ended", 2))
    )
    assert (data.time == 0).any()
    np.testing.assert_allclose(late.ate().iloc[:, 2:7], plain.ate().iloc[:, 2:7], atol=1e-6)


def test_a_shift_of_the_time_scale_changes_nothing():
    data = first_events(600, late=True)
    aged = data.assign(time=data.time + 60, entry=np.where(data.entry > 0, data.entry + 60, 55))
    outcome = Survival("time", "status", 62, censored=0, entry="entry", origin=60)
    fits = regression_fit(data, LATE_CAUSES, ["x"]), regression_fit(aged, outcome, ["x"])
    np.testing.assert_allclose(*(each.ate().iloc[:, 2:4] for each in fits), atol=1e-3)


def test_a_few_extreme_covariates_do_not_blow_up_the_weights_of_entry():
    tables = [first_events(800, seed, late=True) for seed in range(10)]
    noise = np.random.default_rng(0).lognormal(0, 1.5, 800)
    adjusted, crude = (
        pd.concat(regression_fit(d.assign(u=noise), LATE_DEATH, names).ate() for d in tables)
        for names in (["x", "u"], [])
    )
    assert adjusted["std_error"].max() < 1.5 * crude["std_error"].max()


def test_the_order_of_start_stop_rows_does_not_matter():
    data = start_stop(300, digits=1)
    fits = (
        regression_fit(each, REPEATED, ["x"])
        for each in (data, data.sample(frac=1, random_state=0))
    )
    np.testing.assert_allclose(*(each.ate().iloc[:, 2:7] for each in fits), atol=1e-6)


def test_three_arms_have_their_own_risks():
    data = first_events(600, digits=1).assign(z=lambda d: d.z * (1 + d.index % 2))
    fit = regression_fit(data, CAUSES, [], treatment=Arms("z"))
    expected = [product_limit(rows, 1, 2)["risk"] for _, rows in data.groupby("z")]
    np.testing.assert_allclose(means(fit, outcomes="status_1"), expected, 1e-5)


def test_an_arm_may_have_no_event_of_a_cause():
    data = first_events(400).assign(status=lambda d: d.status.mask((d.status == 2) & (d.z == 1), 0))
    table = regression_fit(data, CAUSES, ["x"]).arm_means(outcomes="status_2")
    assert table["estimate"][1] == pytest.approx(0, abs=1e-3)
    assert 0.005 < table["conf_high"][1] < 0.05


@pytest.fixture(scope="module")
def plain():
    data = first_events(900).assign(early=lambda d: d.time < 0.3, cost=lambda d: d.x + d.time)
    outcomes = [Survival("time", "ended", 2), Binary("early"), Continuous("cost")]
    return regression_fit(data, outcomes, ["x"])


def test_several_horizons_are_each_ones_own_risk(plain):
    table = plain.ate(estimand="risk", horizon=[2, 1], contrast="ratio", outcomes="time")
    survival = [means(plain, estimand="survival", horizon=t, outcomes="time") for t in (1, 2)]
    assert table["horizon"].tolist() == [1, 2]
    np.testing.assert_allclose(table["estimate"], [(1 - s[1]) / (1 - s[0]) for s in survival])
    assert list(plain.vcov(horizon=[1, 2])) == ["time at 1", "time at 2", "early", "cost"]
    by_group = plain.group_differences("x", horizon=[1, 2], outcomes="time")
    assert by_group["estimate"][1] == pytest.approx(plain.group_differences("x")["estimate"][0])
    assert len(plain.plot(estimand="risk", horizon=[1, 2]).axes) == 4


@pytest.mark.parametrize("level", [0.5, 1 - 1e-12])
def test_the_number_needed_to_treat_inverts_the_fall_in_risk(plain, level):
    needed = plain.ate(contrast="nnt", outcomes="time", level=level).iloc[0]
    risk = plain.ate(estimand="risk", outcomes="time", level=level).iloc[0]
    np.testing.assert_allclose(
        [needed.estimate, needed.conf_low, needed.conf_high],
        [-1 / risk.estimate, -1 / risk.conf_low, -1 / risk.conf_high],
    )
    assert needed.through_infinity == (level > 0.5) == (needed.conf_high < 0 < needed.conf_low)
    same = plain.ate(contrast="nnt", estimand="survival", outcomes="time", level=level)
    assert same["estimate"][0] == pytest.approx(needed.estimate)


def test_only_a_risk_has_a_number_needed_to_treat(plain):
    with pytest.warns(MtcnnlstmWarning, match="'cost' does not have"):
        assert plain.ate(contrast="nnt")["outcome"].tolist() == ["time", "early"]
    with pytest.raises(InputError, match="not of 'rmst'"):
        plain.ate(contrast="nnt", estimand="rmst")


FIRST, ROWS = first_events(200, late=True), start_stop(100)
SECOND = ROWS.index[ROWS.id.duplicated()][0]


def changed(data, row, **values):
    data = data.astype(dict.fromkeys(values, float))
    data.loc[row, list(values)] = list(values.values())
    return data


@pytest.mark.parametrize(
    ("data", "outcome", "message"),
    [
        (
            changed(FIRST, [0, 1], entry=99),
            LATE_DEATH,
            "'time' is before the entry 'entry' in 2 rows",
        ),
        (FIRST, Survival("time", "status", cause=3), "'status' has the cause '3' in 0 rows"),
        (FIRST, Survival("time", "status"), "Competing risks need the code of censoring"),
        (
            FIRST.assign(status=FIRST.status + 1),
            Survival("time", "status", cause=1),
            "not clear which is censoring",
        ),
        (
            FIRST.assign(status=FIRST.status.map({0: "censored", 1: "cancer", 2: "other"})),
            Survival("time", "status", censored="cancer"),
            r"'censored' \(\d+ rows\).*not clear which is censoring",
        ),
        (
            FIRST.assign(time=FIRST.time + 60, entry=FIRST.entry + 60),
            Survival("time", "ended", 62, entry="entry"),
            "Too few are at risk early in 'time'.*later `origin`, such as 60",
        ),
        (changed(ROWS, SECOND, start=0), REPEATED, "'start' is before the 'stop' .* in 1 row"),
        (changed(ROWS, SECOND, start=ROWS.stop[SECOND]), REPEATED, "in 1 row.*gaps"),
        (
            changed(ROWS, SECOND - 1, died=1),
            REPEATED,
            "'died' marks a death that further rows follow in 1 row",
        ),
        (
            changed(ROWS, SECOND, z=1 - ROWS.z[SECOND]),
            REPEATED,
            r"'z' \(the treatment\) changes .* 1 row",
        ),
        (changed(ROWS, SECOND, event=np.nan), REPEATED, "'event' is missing in 1 row"),
        (changed(ROWS, SECOND, id=np.nan), REPEATED, "'id' is missing in 1 row"),
        (ROWS, [REPEATED, Survival("stop", "event")], "'event' has recurrent events"),
        (ROWS.assign(y=ROWS.stop), [REPEATED, Continuous("y")], "'y' changes within a 'id'"),
    ],
)
def test_bad_input_names_its_column(data, outcome, message):
    with pytest.raises(InputError, match=message):
        regression_fit(data, outcome, ["x"])


def test_a_covariate_that_changes_is_taken_at_the_start():
    with pytest.warns(MtcnnlstmWarning, match="earliest value"):
        later = regression_fit(ROWS.assign(x=ROWS.x + ROWS.start), REPEATED, ["x"])
    assert later.ate().equals(regression_fit(ROWS, REPEATED, ["x"]).ate())

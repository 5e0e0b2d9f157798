"""Histories from a clinic: visits near a schedule, and a few between them, of the ill."""

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm import Continuous, InputError, add_history
from tests.python.without_network import regression_fit

COUNT = 300


@pytest.fixture(scope="module")
def clinic():
    rng = np.random.default_rng(0)
    level, z = rng.normal(size=COUNT), rng.binomial(1, 0.5, COUNT)
    people = pd.DataFrame({"id": range(COUNT), "z": z, "y": level + z * level})
    days = np.append(
        np.add.outer([-720, -540, -360, -20], rng.uniform(0, 20, COUNT)), rng.uniform(-130, -90, 20)
    )
    person = np.append(np.tile(people.id, 4), range(20))
    flare = 2 * (np.arange(len(days)) >= 4 * COUNT)
    visits = pd.DataFrame({"id": person, "day": days, "other": rng.normal(size=len(days))})
    visits = visits.assign(lab=level[person] + flare + rng.normal(0, 0.2, len(days)))
    # Warnings are errors here, so there is none of binning.
    data, histories = add_history(people, visits, "id", "day", ["lab", "other"], index_time=0)
    return visits.sort_values("day"), data, histories


@pytest.fixture(scope="module")
def fit(clinic):
    return regression_fit(clinic[1], Continuous("y"), clinic[2])


def test_several_measures_are_those_of_one_call_each(clinic):
    visits, data, histories = clinic
    people = data[["id", "z", "y"]]
    alone = add_history(people, visits, "id", "day", "other", index_time=0)
    assert histories[1] == alone.trajectory
    assert data[list(alone.data)].equals(alone.data)
    again = add_history(people, visits, "id", "day", ["other", "lab"], index_time=0, like=histories)
    assert again.data[list(data)].equals(data)


def test_balance_is_on_four_summaries_and_gaps_between_visits_are_not_missing(clinic, fit):
    (visits, data, _), table = clinic, fit.balance().set_index("covariate")
    assert list(table.index[:4]) == ["lab: level", "lab: trend", "lab: last value", "lab: readings"]
    for name, each in (("last value", "last"), ("readings", "count")):
        means = visits.groupby("id").lab.agg(each).groupby(data.z).mean()
        np.testing.assert_allclose(table.loc[f"lab: {name}"].iloc[:2], means)
    assert table["after"].abs().max() < 0.01
    assert "Missing" not in repr(fit)


def test_the_projection_finds_the_slope_on_a_historys_level(fit):
    slope = fit.best_linear_projection("lab: level").iloc[1]
    assert slope.estimate == pytest.approx(1, abs=0.1)
    assert fit.best_linear_projection("lab")["term"].str.startswith("lab: ").sum() == 4
    with pytest.raises(InputError, match="Name one of its summaries"):
        fit.ate(by="lab")


def test_the_regression_beside_the_model_is_a_fair_rival(fit):
    # With main effects alone it misses half of the level's slope in each arm.
    assert fit.compare_fit()["regression"][0] < 0.6


def test_a_few_ill_people_off_schedule_draw_no_flare_in_the_cohort(fit):
    means = fit.history_curves("lab").groupby("time")["mean"].mean()
    assert np.ptp(means) < 0.5


def test_a_covariate_without_spread_in_either_arm_has_a_finite_difference(clinic):
    data = clinic[1].assign(rare=np.nan)
    data.loc[[data.z.idxmin(), data.z.idxmax()], "rare"] = [1.0, 2.5]
    assert abs(regression_fit(data, Continuous("y"), ["rare"]).balance()["before"][0]) < 2

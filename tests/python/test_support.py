"""Rows that a study does not speak for are named, counted, and shrunk to the average."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from mtcnnlstm import Control, OverlapWarning, Survival, fit_mtcnnlstm
from mtcnnlstm.storage.saving import from_bytes


@pytest.fixture(scope="module")
def registry():
    """Nobody over 70 is treated, nor anybody at site c, nor anybody whose x1 - x2 is above 1.5."""
    rng, n = np.random.default_rng(0), 2000
    data = pd.DataFrame(rng.normal(size=(n, 2)), columns=["x1", "x2"])
    data = data.assign(age=rng.integers(30, 91, n), site=rng.choice(list("aabbbc"), n))
    eligible = (data.age <= 70) & (data.site != "c") & (data.x1 - data.x2 < 1.5)
    data["z"] = eligible * rng.binomial(1, expit(0.3 * data.x1))
    death = rng.exponential(10 * np.exp(0.3 * data.z - (data.age - 50) / 25))
    data = data.assign(t=np.minimum(death, 6), died=death < 6)
    options = {"seed": 1, "control": Control(repeats=1), "progress": False}
    with pytest.warns(
        OverlapWarning, match="None of the .* where 'age' > 70 is in the treated arm"
    ):
        fit = fit_mtcnnlstm(
            data, Survival("t", "died", 5), "z", ["x1", "x2", "age", "site"], **options
        )
    return data, eligible, fit


NEW = pd.DataFrame(
    [
        (0, 0, 50, "a"),
        (0, 0, 450, "a"),
        (0, 0, 80, "a"),
        (0, 0, 50, "c"),
        (2, -2, 50, "a"),
        (np.nan, 0, 50, "a"),
    ],
    columns=["x1", "x2", "age", "site"],
    index=list("abcdef"),
)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_new_level_is_a_reason_for_its_rows_alone(registry, dtype):
    new = NEW.head(3).assign(site=pd.Series(["a", "z", "b"], list("abc"), dtype))
    table = registry[2].covariate_support(new)
    assert list(table.covariate) == ["", "site", "age"]
    assert table.reason["b"] == "'site' has a level that the study never saw"
    assert list(new.site) == ["a", "z", "b"]


def test_each_unsupported_row_has_its_reason_from_the_fit_and_its_predictor(registry):
    fit = registry[2]
    table = fit.covariate_support(NEW)
    assert list(table.reason) == [
        "",
        "'age' is outside its range, 30 to 90",
        "the treated arm has nobody where 'age' > 70",
        "the treated arm has nobody where 'site' is 'c'",
        "the treated arm has almost nobody with such covariates",
        "'x1' is missing, as it never was in the study",
    ]
    assert list(table.index[table.supported]) == ["a"]
    assert list(table.covariate) == ["", "age", "age", "site", "", "x1"]
    assert from_bytes(fit.predictor().to_bytes()).covariate_support(NEW).equals(table)


def test_the_fits_own_rows_are_supported_where_they_could_have_been_treated(registry):
    _, eligible, fit = registry
    assert np.mean(fit.covariate_support().supported == eligible) > 0.93


@pytest.mark.parametrize("call", ["cate", "cate_interval", "augment"])
def test_scoring_gives_one_warning_that_counts_them(registry, call):
    with pytest.warns(OverlapWarning, match="does not speak for 5 rows of 6") as caught:
        getattr(registry[2], call)(NEW.assign(z=1))
    assert len(caught) == 1
    getattr(registry[2], call)(NEW.head(1).assign(z=1))


def test_a_prediction_needs_support_only_in_its_own_arm(registry):
    registry[2].predict(NEW.loc[["c", "d"]], arm="control")
    with pytest.warns(OverlapWarning, match="2 rows of 2"):
        registry[2].predict(NEW.loc[["c", "d"]], arm="treated")


@pytest.mark.filterwarnings("ignore:The study does not speak for")
def test_effects_shrink_to_the_average_and_intervals_widen_where_an_arm_is_absent(registry):
    data, eligible, fit = registry
    table, old = fit.cate_interval(), data.age > 75
    average = fit.ate(target="overlap").iloc[0]
    assert np.abs(table.estimate[old] - average.estimate).max() < 0.5 * average.std_error
    assert table.std_error[old].mean() > 1.5 * table.std_error[eligible].mean()
    treated, control = (fit.predict(data, arm=arm) for arm in (1, 0))
    np.testing.assert_allclose(treated - control, fit.cate(data))


def test_an_ordinary_study_supports_its_own_rows(fit):
    assert fit.covariate_support().supported.all()

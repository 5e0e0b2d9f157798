"""The smoother and the empirical copula. The R tests compare the smoother with fda."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import make_smoothing_spline
from scipy.stats import rankdata

from mtcnnlstm import EmpiricalCopula, InputError, SplineSmoother

ROWS = np.random.default_rng(1).normal(3, 2, size=(40, 13))
TABLE = pd.DataFrame(ROWS, index=range(100, 140)).add_prefix("x")


def test_with_a_knot_at_every_point_the_smoother_is_a_smoothing_spline():
    grid, at = np.linspace(2, 8, 13), np.linspace(2, 8, 50)
    smoother = SplineSmoother(15, 0.3, grid, standardize=False).fit(ROWS)
    expected = make_smoothing_spline(grid, ROWS[0], lam=0.3)(at)
    np.testing.assert_allclose(smoother.curves(ROWS[:1], at)[0], expected, atol=1e-8)


def test_a_heavy_penalty_leaves_a_straight_line():
    assert SplineSmoother(penalty=1e6).fit(ROWS).degrees_of_freedom == pytest.approx(2, abs=1e-4)


@pytest.mark.parametrize("width", [1, 2])
def test_one_or_two_columns_pass_through_the_smoother(width):
    columns = TABLE.iloc[:, :width]
    expected = (columns - columns.mean()) / columns.std()
    np.testing.assert_allclose(SplineSmoother().fit(columns).curves(columns), expected, atol=1e-8)


def test_the_copula_is_the_mean_rank_over_n_plus_one():
    tied = np.where(ROWS > 6, np.nan, ROWS.round())
    expected = rankdata(tied, axis=0, nan_policy="omit") / (np.isfinite(tied).sum(axis=0) + 1)
    np.testing.assert_allclose(EmpiricalCopula().fit_transform(tied), expected)


@pytest.mark.parametrize("kind", [SplineSmoother, EmpiricalCopula])
def test_new_rows_go_through_the_training_data(kind):
    transformer = kind()
    whole = transformer.fit_transform(TABLE)
    pd.testing.assert_frame_equal(transformer.transform(TABLE.iloc[5:6, ::-1]), whole[5:6])


@pytest.mark.parametrize("kind", [SplineSmoother, EmpiricalCopula])
def test_unusable_tables_are_refused(kind):
    with pytest.raises(InputError, match="Call `fit` first"):
        kind().transform(ROWS)
    with pytest.raises(InputError, match="training data had 13"):
        kind().fit(ROWS).transform(ROWS[:, :3])
    with pytest.raises(InputError, match="'x2' must hold numbers"):
        kind().fit(TABLE.assign(x2="a"))
    with pytest.raises(InputError, match="'x2' is"):
        kind().fit(TABLE.assign(x2=np.nan))


@pytest.mark.parametrize("options", [{"n_basis": 4}, {"penalty": 0}, {"grid": range(13, 0, -1)}])
def test_bad_settings_of_the_smoother_are_refused(options):
    with pytest.raises(InputError, match=f"`{next(iter(options))}`"):
        SplineSmoother(**options).fit(ROWS)

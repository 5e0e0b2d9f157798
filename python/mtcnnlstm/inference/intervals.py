"""Intervals and tests from estimates and their covariance, one at a time or jointly."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, ndtr, ndtri, stdtr, stdtrit

from ..core.arrays import Array
from ..core.errors import FitError, InputError, require_level
from .estimates import Estimates, Support

_DRAWS, _BLOCKS = 10_000, 5
# A simulated tail probability below this is too rough to report.
_RESOLUTION = 0.002


def interval_table(
    estimates: Estimates,
    level: float,
    *,
    simultaneous: bool = False,
    logged: Array | bool = False,
    largest: Array | float = np.inf,
) -> pd.DataFrame:
    """Return estimate, std_error, conf_low, conf_high and p_value.

    A `logged` estimate is reported exponentiated, with the delta method's standard error. No limit
    is greater in size than `largest`.
    """
    value, error = estimates.value, estimates.error
    p_value, critical = tests(estimates, level, simultaneous)
    half = critical * error
    columns = np.clip([value, value - half, value + half], -largest, largest)
    estimate, low, high = np.exp(columns, out=columns, where=logged)
    return pd.DataFrame(
        {
            "estimate": estimate,
            "std_error": np.where(logged, estimate * error, error),
            "conf_low": low,
            "conf_high": high,
            "p_value": p_value,
        }
    )


def score_limits(
    estimates: Estimates, critical: Array, size: Array, support: Support
) -> tuple[Array, Array]:
    """Return limits for means, in the form of Wilson's and of a Poisson count's score interval.

    They keep a width where there have been few events, or none. `size` counts each mean's rows.
    """
    # This part of the variance is known, so it takes the normal quantile.
    pull = ndtri(stdtr(estimates.df, -critical)) ** 2 * support.event / size
    shrink = 1 + pull / support.high
    centre = (estimates.value + pull / 2) / shrink
    half = np.hypot(critical * estimates.error, pull / 2)
    low, high = np.clip([centre - half / shrink, centre + half / shrink], support.low, support.high)
    return np.minimum(low, estimates.value), np.maximum(high, estimates.value)


def tests(estimates: Estimates, level: float, simultaneous: bool = False) -> tuple[Array, Array]:
    """Return two-sided p-values, and the critical values of intervals."""
    require_level(level)
    if not isinstance(simultaneous, bool | np.bool_):
        raise InputError(f"`simultaneous` must be true or false, not {simultaneous!r}.")
    value, error = estimates.value, estimates.error
    if not np.isfinite([value, error]).all():
        raise FitError("An estimate is not finite. Look for extreme outcomes or weights.")
    statistic = np.divide(np.abs(value), error, np.where(value == 0, 0, np.inf), where=error > 0)
    p_value, alpha = 2 * stdtr(estimates.df, -statistic), 1 - level
    if simultaneous:
        p_value, alpha = _adjusted(estimates, p_value, alpha)
    return p_value, stdtrit(estimates.df, 1 - alpha / 2)


def wald_test(estimates: Estimates) -> dict[str, float]:
    """Test that all the estimates are zero: chi-squared, or Hotelling's F with few clusters."""
    estimates = estimates.for_joint_test()
    spread, axes, varies = _principal_axes(estimates)
    standard = (estimates.value[varies] / estimates.error[varies]) @ axes
    statistic, rank, df = float(standard**2 @ (1 / spread)), len(spread), estimates.df.min()
    if np.isinf(df):
        p_value = chdtrc(rank, statistic)
    else:
        left = max(df - rank + 1, 1)
        p_value = fdtrc(rank, left, statistic / rank * left / (left + rank - 1))
    return {"statistic": statistic, "df": rank, "p_value": float(p_value)}


def _principal_axes(estimates: Estimates) -> tuple[Array, Array, Array]:
    """Decompose the correlation matrix, which is singular if an estimate follows from others."""
    varies = estimates.error > 0
    error = estimates.error[varies]
    spread, axes = np.linalg.eigh(estimates.take(varies).covariance / np.outer(error, error))
    return spread[spread > 1e-9], axes[:, spread > 1e-9], varies


def _adjusted(estimates: Estimates, p_value: Array, alpha: float) -> tuple[Array, float]:
    """Adjust by the law of the smallest p-value, which is the single-step max-t method.

    The seed is fixed, so the answer is a function of the covariance. No adjustment and Sidak's
    are exact bounds on it.
    """
    spread, axes, varies = _principal_axes(estimates)
    count = int(varies.sum())
    if count < 2:
        return p_value, alpha
    # The symmetric root does not depend on the signs that the eigenvectors happen to have.
    root, rng = (axes * np.sqrt(spread)) @ axes.T, np.random.default_rng(0)
    largest = [np.abs(root @ rng.normal(size=(count, _DRAWS))).max(axis=0) for _ in range(_BLOCKS)]
    smallest = np.sort(2 * ndtr(-np.concatenate(largest)))
    simulated = np.maximum(np.searchsorted(smallest, p_value) / len(smallest), _RESOLUTION)
    sidak = -np.expm1(count * np.log1p(-np.minimum(p_value, 1 - 1e-16)))
    each = np.quantile(smallest, alpha) if alpha >= _RESOLUTION else 0
    return (
        np.maximum(np.minimum(simulated, sidak), p_value),
        float(np.clip(each, 1 - (1 - alpha) ** (1 / count), alpha)),
    )

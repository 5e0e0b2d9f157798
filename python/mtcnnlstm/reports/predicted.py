"""The papers' summaries of predicted effects, which are not inference on the average effect."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtr, stdtrit

from ..core.arrays import Array
from ..core.control import checked_seed
from ..core.errors import InputError, checked_count, require_choice, require_level
from ..crossfit.models import Trained
from ..data.columns import numbers, refuse_rows
from ..data.tables import as_pandas
from ..effects.individual import cate

# The functional paper takes percentiles of 1,000 resamples, the copula paper the spread of 200.
_DRAWS = {"percentile": 1000, "normal": 200, "t": 0}


def cate_summary(
    fit: Trained,
    new: pd.DataFrame | None = None,
    *,
    scale: str = "response",
    method: str = "percentile",
    draws: int | None = None,
    level: float = 0.95,
    seed: int | None = None,
) -> pd.DataFrame:
    """Summarise predicted effects as the papers do: mean, spread, bootstrap and t-test.

    The network is held fixed and only the rows are resampled, so `low` and `high` bound the mean
    *prediction*. They are far too narrow for the average effect: use `ate` for that.

    Parameters
    ----------
    new
        Rows with the fit's covariates. By default the fit's own rows, with their weights.
    scale
        "response", or "link" for log odds, log rates and log hazards. Effects are always treated
        minus control.
    method
        How `low` and `high` are found: the "percentile" or "normal" bootstrap, or Student's "t".
    draws
        Bootstrap resamples. By default as published: 1,000 for "percentile", 200 for "normal".
    level
        The probability between `low` and `high`.
    seed
        Of the resampling. By default, the fit's.

    Returns
    -------
    A row per outcome: outcome, scale, n, mean, sd, resampling_se, low, high, t_statistic and
    t_p_value. The last two test that the mean prediction is zero.

    Examples
    --------
    >>> fit.cate_summary(scale="link")["scale"].tolist()
    ['mean', 'log rate', 'log hazard']
    """
    table = summarize_effects(
        cate(fit, new, scale=scale),
        method=method,
        draws=draws,
        level=level,
        seed=fit.seed if seed is None else seed,
        weights=fit.sample.weights if new is None else None,
    )
    scales = [item.link_name if scale == "link" else item.estimand for item in fit.outcomes]
    table.insert(1, "scale", scales)
    return table


def summarize_effects(
    effects: pd.DataFrame,
    *,
    method: str = "percentile",
    draws: int | None = None,
    level: float = 0.95,
    seed: int | None = None,
    weights: ArrayLike | None = None,
) -> pd.DataFrame:
    """Give `cate_summary`'s table for any model's predicted effects, a column per outcome.

    Examples
    --------
    >>> import pandas as pd
    >>> table = summarize_effects(pd.DataFrame({"cost": [1.0, 2.0, 3.0]}), method="t")
    >>> table[["mean", "sd"]].to_numpy().tolist()
    [[2.0, 1.0]]
    """

    require_choice("method", method, _DRAWS)
    require_level(level)
    if draws is not None:
        checked_count("draws", draws, 2)
    effects = as_pandas(effects)
    values, weight = _read(effects, weights)
    count, tails = len(values), np.array([[1 - level], [1 + level]]) / 2
    mean = weight @ values
    # Rounding in the mean must not give a constant effect a spread.
    deviations = (values - mean) * (np.ptp(values, axis=0) > 0)
    sd = np.sqrt(weight @ deviations**2 * count / (count - 1))
    error = np.sqrt(weight**2 @ deviations**2 * count / (count - 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = mean / error
    if method == "t":
        bounds = mean + stdtrit(count - 1, tails) * error
    else:
        rng = np.random.default_rng(checked_seed(seed))
        means = _resampled_means(values, weight, draws or _DRAWS[method], rng)
        error = means.std(axis=0, ddof=1)
        normal = mean + ndtri(tails) * error
        bounds = normal if method == "normal" else np.quantile(means, tails[:, 0], axis=0)
    return pd.DataFrame(
        {
            "outcome": list(effects.columns),
            "n": count,
            "mean": mean,
            "sd": sd,
            "resampling_se": error,
            "low": bounds[0],
            "high": bounds[1],
            "t_statistic": statistic,
            "t_p_value": 2 * stdtr(count - 1, -np.abs(statistic)),
        }
    )


def _read(effects: pd.DataFrame, weights: ArrayLike | None) -> tuple[Array, Array]:
    """Return the rows that count, and their weights, which sum to 1."""
    if not isinstance(effects, pd.DataFrame) or effects.shape[1] == 0:
        raise InputError("`effects` must be a table with a column for each outcome.")
    values = np.column_stack([numbers(series) for _, series in effects.items()])
    for name, each in zip(effects.columns, values.T, strict=True):
        refuse_rows(np.isnan(each), name, "is missing", "Remove those rows.")
    weight = np.ones(len(values)) if weights is None else np.asarray(weights, dtype=float)
    if weight.shape != (len(values),) or not np.all((weight >= 0) & (weight < np.inf)):
        raise InputError("`weights` must be a number of at least 0 for each row.")
    if np.sum(weight > 0) < 2:
        raise InputError("A summary of predicted effects needs at least 2 rows.")
    return values[weight > 0], weight[weight > 0] / weight.sum()


def _resampled_means(values: Array, weight: Array, draws: int, rng: np.random.Generator) -> Array:
    count, means = len(values), []
    for _ in range(draws):
        drawn = weight * np.bincount(rng.integers(count, size=count), minlength=count)
        means.append(drawn @ values / drawn.sum())
    return np.array(means)

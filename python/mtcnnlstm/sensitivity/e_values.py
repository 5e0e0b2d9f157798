"""VanderWeele and Ding's E-values."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.errors import InputError, require_level
from ..crossfit.state import CrossFit
from ..effects.comparison import compare
from ..effects.options import Measure, Names, measures

# An effect of d standard deviations is like a risk ratio of exp(0.91 d).
_PER_SD = 0.91
_BASES = {"mean": "ratio of means", "rate": "rate ratio"}


def e_values(
    fit: CrossFit,
    *,
    target: str = "all",
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Give the least risk ratio, with both treatment and outcome, that could explain an effect.

    It is RR + sqrt(RR (RR - 1)), for a ratio RR of at least 1 or the inverse of one below. A
    censored time takes the risk ratio by its horizon, and a count the ratio of means or of rates. A
    continuous outcome takes exp(0.91 d) for its effect d in standard deviations of the outcome,
    which is an approximation. The options are those of `ate`.

    Returns
    -------
    A row per effect: the `basis`, its `ratio` from `ratio_low` to `ratio_high`, the `e_value`, and
    `e_value_interval` for the limit nearer to 1. They are missing where an arm has no events.

    Examples
    --------
    >>> fit.e_values()["basis"].tolist()
    ['standardised difference', 'ratio of means', 'risk ratio']
    """
    require_level(level)
    fit.treatment.checked_target(target)
    parts = [
        _ratios(fit, each, target, level) for each in measures(fit, outcomes, estimand, horizon)
    ]
    table = pd.concat(parts, ignore_index=True)
    nearer = np.clip(1, table["ratio_low"].to_numpy(), table["ratio_high"].to_numpy())
    return table.assign(e_value=e_value(table["ratio"]), e_value_interval=e_value(nearer))


def e_value(ratio: ArrayLike) -> Array:
    """Return the E-value of a risk ratio."""
    away = np.exp(np.abs(np.log(ratio)))
    return away + np.sqrt(away * (away - 1))


def _ratios(fit: CrossFit, measure: Measure, target: str, level: float) -> pd.DataFrame:
    outcome, estimand = fit.outcomes[measure.k], measure.estimand.name
    continuous = outcome.likelihood.identity_link
    used = "risk" if estimand in ("rmst", "survival", "time_lost") else estimand
    basis = "standardised difference" if continuous else _BASES.get(used, "risk ratio")
    table = pd.DataFrame({"outcome": [measure.name]}).merge(
        fit.treatment.contrasts().labels, "cross"
    )
    table = table.assign(estimand=estimand, horizon=measure.estimand.horizon, basis=basis)
    table = table.dropna(axis=1).assign(ratio=np.nan, ratio_low=np.nan, ratio_high=np.nan)
    contrast = "difference" if continuous else "ratio"
    try:
        comparison = compare(fit, target, contrast, used, measure.horizon, measure.name, None, None)
    except InputError:
        return table
    ratios = comparison.table(level, False)[["estimate", "conf_low", "conf_high"]].to_numpy()
    if continuous:
        ratios = np.exp(_PER_SD * ratios / _sd(fit, measure.k))
    rows = table["arm"].isin(comparison.cells["arm"]) if "arm" in table else [True]
    table.loc[rows, ["ratio", "ratio_low", "ratio_high"]] = ratios
    return table


def _sd(fit: CrossFit, k: int) -> float:
    observed, weights = [each.sample.observed[k] for each in fit.imputations], fit.sample.weights
    variances = [
        np.cov(each.value[each.present], aweights=weights[each.present]) for each in observed
    ]
    return float(np.sqrt(np.mean(variances)))

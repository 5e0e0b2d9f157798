"""Intervals for conditional average effects."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..effects.individual import cate
from ..effects.influence import degrees_of_freedom
from ..errors import require_level
from ..features.columns import Columns
from ..state import CrossFit
from .prediction_error import Basis, PredictionError


def cate_interval(
    fit: CrossFit, new: pd.DataFrame | None = None, *, level: float = 0.95
) -> pd.DataFrame:
    """Give an interval for the mean effect among people with each row's covariates.

    It is not an interval for one person's own effect, which no study can observe. The estimate is
    that of `cate`, and `std_error` allows for its bias as well as its variance. Coverage is aimed
    at on average over people like those in the study: it is lower where the true effect jumps, and
    nothing is promised outside the range of the data.

    Parameters
    ----------
    new
        Rows with the fit's covariates. Without it, the fit's own rows, from held-out models.
    level
        The confidence level.

    Returns
    -------
    Long form: row, outcome, estimate, std_error, conf_low, conf_high.

    Examples
    --------
    >>> list(fit.cate_interval(study.data.head(2))["row"])
    [0, 1, 0, 1, 0, 1]
    """
    require_level(level)
    sample, effects = fit.sample, cate(fit, new)
    columns = Columns.learn(sample.covariates)
    values = columns.transform(sample.covariates)
    wanted = values if new is None else columns.transform(sample.covariates.read(new))
    if "cate_interval" not in fit.cache:
        basis = Basis.learn(values, sample.weights, sample.clusters)
        fit.cache["cate_interval"] = [
            [
                PredictionError.learn(basis, values, scores, sample.weights, sample.clusters)
                for scores in fit.scores(k)
            ]
            for k in range(len(fit.outcomes))
        ]
    df = np.inf if sample.clusters is None else degrees_of_freedom(sample.weights, sample.clusters)
    critical, tables = stdtrit(df, (1 + level) / 2), []
    for name, splits in zip(fit.names, fit.cache["cate_interval"], strict=True):
        estimate = effects[name].to_numpy()
        error = np.sqrt(np.mean([split.variance(wanted) for split in splits], axis=0))
        long = {
            "row": effects.index.to_flat_index(),
            "outcome": name,
            "estimate": estimate,
            "std_error": error,
            "conf_low": estimate - critical * error,
            "conf_high": estimate + critical * error,
        }
        tables.append(pd.DataFrame(long))
    return pd.concat(tables, ignore_index=True)

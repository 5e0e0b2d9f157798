"""Intervals for conditional average effects."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..core.arrays import Array, chunks
from ..core.errors import require_level
from ..crossfit.models import Model
from ..data.covariates import Covariates
from ..data.tables import Table
from ..effects.individual import cate
from ..learners.network.stack import CHUNK
from ..learners.tasks import Prediction

# Of the jackknife's variance. Part of the folds' spread is noise that their mean does not have.
_JACKKNIFE = 0.9


def cate_interval(fit: Model, new: Table | None = None, *, level: float = 0.95) -> pd.DataFrame:
    """Give an interval for the mean effect among people with each row's covariates.

    It is not an interval for one person's own effect, which no study can observe. The estimate is
    that of `cate`, and `std_error` allows for its bias as well as its variance. Coverage is aimed
    at on average over people like those in the study: it is lower where the true effect jumps or
    varies in ways that the data cannot detect, and nothing is promised for unsupported rows.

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
    effects, covariates, tables = cate(fit, new), fit.rows_to_score(new)[0], []
    parts = (covariates.take(rows) for rows in chunks(len(covariates), CHUNK))
    errors = np.sqrt(np.hstack([_variances(fit, part, new is None) for part in parts]))
    for name, anchor, error in zip(fit.names, fit.anchors, errors, strict=True):
        estimate, half = effects[name].to_numpy(), stdtrit(anchor.df, (1 + level) / 2) * error
        long = {
            "row": effects.index.to_flat_index(),
            "outcome": name,
            "estimate": estimate,
            "std_error": error,
            "conf_low": np.maximum(estimate - half, -anchor.largest),
            "conf_high": np.minimum(estimate + half, anchor.largest),
        }
        tables.append(pd.DataFrame(long))
    return pd.concat(tables, ignore_index=True)


def _variances(fit: Model, covariates: Covariates, held_out: bool) -> Array:
    """Return the mean squared error of each outcome's effects, of shape (outcomes, rows)."""
    if not len(covariates):
        return np.empty((len(fit.outcomes), 0))
    overall, members = fit.all_predictions(covariates, aligned=True)
    variances, log_odds = [], fit.preference(covariates)
    for outcome, anchor, own, each in zip(fit.outcomes, fit.anchors, overall, members, strict=True):
        links = each.link + anchor.shift
        means = outcome.mean(Prediction(links.reshape(-1, links.shape[-1]), None, own.calibration))
        replicates, folds = links.shape[:2]
        spread = fit.treatment.effect(means.reshape(links.shape)).var(axis=1).mean(axis=0)
        # A row of the fit is predicted by one fold's network in each replicate, not by their mean.
        multiple = _JACKKNIFE * (folds - 1) + held_out / replicates
        variances.append(multiple * spread + anchor.shared_variance(outcome, own, log_odds))
    return np.array(variances)

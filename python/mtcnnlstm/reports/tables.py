"""A fit's plain tables: a one-row overview, and rows with their predictions."""

from __future__ import annotations

import warnings

import numpy as np
import pandas as pd

from ..core.errors import OverlapWarning
from ..crossfit.models import Trained
from ..crossfit.state import CrossFit
from ..data.tables import Table, as_pandas
from ..effects.individual import cate, predict


def glance(fit: CrossFit) -> pd.DataFrame:
    """Describe the fit in one row.

    `tree_weight` is the mean weight, over outcomes, of effects that trees corrected or replaced,
    and `network_weight` that of the network against the GLM. `monte_carlo_error` is the largest
    standard deviation over seeds of an effect on all or on the treated, in its standard errors.

    Examples
    --------
    >>> int(fit.glance()["nobs"].iloc[0])
    500
    """
    treated, propensity = int(fit.sample.treated.sum()), fit.splits[0].propensity
    row = {
        "model": fit.model,
        "nobs": len(fit.sample),
        "n_treated": treated,
        "n_control": len(fit.sample) - treated,
        "n_outcomes": len(fit.outcomes),
        "n_covariates": len(fit.sample.covariates.columns),
        "folds": fit.control.folds,
        "repeats": len(fit.splits),
        "propensity_min": propensity.min(),
        "propensity_max": propensity.max(),
        "tree_weight": np.mean(
            [list(map(e.tree_weight, range(len(e.blends)))) for e in fit.ensembles]
        ),
        "network_weight": np.mean([b.network_share for each in fit.ensembles for b in each.blends]),
        "monte_carlo_error": fit.monte_carlo_error,
    }
    return pd.DataFrame([row])


def augment(fit: Trained, new: Table | None = None) -> pd.DataFrame:
    """Add to each row its `.fitted_<outcome>` and `.cate_<outcome>`.

    Without `new` the rows are the fit's own, with held-out predictions. New rows get fitted values
    only if they have the treatment and any exposure.

    Examples
    --------
    >>> list(fit.augment())[-3:]
    ['.cate_y1', '.cate_y2', '.cate_y3']
    """
    new = as_pandas(new)
    table = fit.data if new is None else new
    if table is None:
        table = fit.sample.covariates.frame().set_axis(fit.index)
    added = {"cate": cate(fit, new)}
    exposures = [name for item in fit.outcomes for name in item.exposures]
    if new is None or {fit.sample.treatment.name, *exposures} <= set(new.columns):
        with warnings.catch_warnings():  # The effects have warned of the same rows.
            warnings.simplefilter("ignore", OverlapWarning)
            added = {"fitted": predict(fit, new), **added}
    return table.assign(
        **{
            f".{prefix}_{name}": values[name].to_numpy()
            for prefix, values in added.items()
            for name in values
        }
    )

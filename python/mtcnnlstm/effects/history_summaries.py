"""A history as a few numbers for each person, for tables, subgroups and regressions."""

from collections.abc import Iterable
from typing import cast

import numpy as np

from ..crossfit.models import Model, Trained
from ..crossfit.state import CrossFit
from ..data.covariates import Covariate, Covariates

PARTS = "level", "trend", "last value", "readings"


def summary_names(fit: Model, names: Iterable[str] | None = None) -> list[str]:
    """Put its summaries in place of each history, among some columns or all the covariates."""
    histories = {item.name for item in fit.covariates.columns if item.trajectory}
    names = [item.name for item in fit.covariates.columns] if names is None else names
    return [
        each
        for name in names
        for each in ([f"{name}: {part}" for part in PARTS] if name in histories else [name])
    ]


def summarised(fit: Trained) -> Covariates:
    """Return the covariates of the fit's rows, with each history as its `PARTS`.

    The level is the mean of a person's smoothed curve, and the trend its change over the span.
    """
    covariates = fit.sample.covariates
    if not any(item.trajectory for item in covariates.columns):
        return covariates
    smoothers = {
        each.name: each for each in cast(CrossFit, fit).default_features().histories.smoothers
    }
    columns, values = [], []
    for item, span in covariates.spans():
        own = covariates.values[:, span]
        if item.trajectory:
            smoother = smoothers[item.name]
            level, trend = smoother.spread * smoother.summaries(own)[:, :2].T
            last, count = smoother.last_readings(own), np.sum(~np.isnan(own), axis=1)
            own = np.column_stack([smoother.centre + level, trend, last, count])
            columns += [Covariate(name, "number") for name in summary_names(fit, [item.name])]
        else:
            columns.append(item)
        values.append(own)
    return Covariates(tuple(columns), np.hstack(values))

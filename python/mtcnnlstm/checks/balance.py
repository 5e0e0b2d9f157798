"""The covariates in each arm, before and after weighting."""

from typing import cast

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..crossfit.state import CrossFit
from ..data.covariates import Covariates
from ..effects.history_summaries import summarised
from ..effects.imputations import mean_over_imputations
from ..features.columns import Columns
from ..treatments.dose import DoseGrid
from ..treatments.labelled import Labelled
from .weighting import analysis_weights, arm_weights


@mean_over_imputations
def balance(fit: CrossFit, *, target: str = "all", outcome: str | None = None) -> pd.DataFrame:
    """Compare the arms' covariates before and after weighting for `target`.

    `before` and `after` are differences in means over one standard deviation, which is pooled
    from the arms before weighting. Each level of a category has a row, and so has being missing.
    A history has rows for its level, trend, last value and number of readings.

    The weights are those that the effect on `outcome`, by default the first, really uses, and some
    may be negative. They are chosen to balance the covariates, so judge overlap by `overlap`.

    With `Arms` or an instrument, each `arm` is compared with the `reference`. With a `Dose`,
    `before` and `after` are correlations with it.

    Examples
    --------
    >>> list(fit.balance())
    ['covariate', 'mean_control', 'mean_treated', 'before', 'after']
    """
    sample, k = fit.sample, 0 if outcome is None else fit.position(outcome)
    covariates = summarised(fit)
    columns = Columns.learn(covariates).as_shown(covariates)
    names = pd.DataFrame({"covariate": columns.names(covariates)})
    if isinstance(fit.treatment, DoseGrid):
        return names.join(along_dose(fit, covariates, columns, target, k))
    treatment, tables = cast(Labelled, fit.treatment), []
    labels, after = treatment.contrasts().labels, arm_weights(fit, target, k)
    for j, (reference, arm) in enumerate(treatment.pairs()):
        first, second = sample.assigned == reference, sample.assigned == arm
        weights = np.array(
            [sample.weights * first, sample.weights * second, *after[[reference, arm]]]
        )
        means = columns.moments(covariates, weights)[0]
        gaps = (means[1::2] - means[::2]) / pooled_sd(covariates, columns, weights[:2])
        sides = ("reference", "arm") if "arm" in labels else ("control", "treated")
        values = zip(
            [*map("mean_{}".format, sides), "before", "after"], [*means[:2], *gaps], strict=True
        )
        tables.append(names.assign(**{name: labels[name][j] for name in labels}, **dict(values)))
    return pd.concat(tables, ignore_index=True)


def are_shares(covariates: Covariates, columns: Columns) -> Array:
    """Mark the columns that hold only 0 and 1."""
    binary = np.all(
        (covariates.values == 0) | (covariates.values == 1) | np.isnan(covariates.values), 0
    )
    return ~np.isnan(columns.level) | binary[columns.source]


def arm_moments(covariates: Covariates, columns: Columns, weights: Array) -> tuple[Array, Array]:
    """Return means and SDs under each row of `weights`: a sample's SD, or that of a share."""
    means, sds = columns.moments(covariates, weights)
    known = ~np.isnan(covariates.values)
    totals, squares = (
        np.array([each @ column for column in known.T]).T for each in (weights, weights**2)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        unbiased = (
            sds / np.sqrt(1 - squares / totals**2).reshape(len(weights), -1)[:, columns.source]
        )
    return means, np.where(are_shares(covariates, columns), sds, unbiased)


def pooled_sd(covariates: Covariates, columns: Columns, weights: Array) -> Array:
    """Pool two arms' SDs. Where they have none, that of their rows together stands in."""
    sds = arm_moments(covariates, columns, np.vstack([weights, weights.sum(axis=0)]))[1]
    within = np.sqrt(np.mean(sds[:2] ** 2, axis=0))
    return np.where(within > 1e-6 * sds[2], within, np.where(sds[2] > 0, sds[2], np.inf))


def along_dose(
    fit: CrossFit, covariates: Covariates, columns: Columns, target: str, k: int = 0
) -> pd.DataFrame:
    """Scale each covariate's slope along the dose as a correlation, crude and adjusted."""
    grid = cast(DoseGrid, fit.treatment)
    slope = analysis_weights(fit, target, k) @ grid.contrasts().weights[0]
    weights, centred = fit.sample.weights, grid.doses_of(fit.sample.assigned) - grid.mean
    both = np.array([weights * centred / (weights @ centred**2), slope])
    sides = np.vstack([weights, np.maximum(both, 0), np.maximum(-both, 0)])
    means, sds = columns.moments(covariates, sides)
    slopes = (means[1:3] - means[3:]) * sides[1:3].sum(axis=1, keepdims=True)
    before, after = (
        slopes * np.average(centred**2, weights=weights) ** 0.5 / np.maximum(sds[0], 1e-9)
    )
    return pd.DataFrame({"mean": means[0], "before": before, "after": after})

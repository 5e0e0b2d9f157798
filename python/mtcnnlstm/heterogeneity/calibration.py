"""The calibration test: do held-out predicted effects track the true ones?"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..crossfit.state import CrossFit
from ..effects.options import Names, paired_measures, tabulated
from ..inference.estimates import Estimates
from ..inference.intervals import interval_table
from ..inference.least_squares import regress
from ..inference.pooling import combined, pooled
from ..scores.aipw import RowScores, pseudo_outcome
from .folds import DEPENDENCE, fold_rows, one_sided, varying_effect


def calibration_test(
    fit: CrossFit,
    *,
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Regress the effect on its held-out prediction, within folds.

    The term "mean" is 1 if the average prediction is right. The term "differential" is 1 if the
    differences between predictions are right, and its p-value tests that there is no
    heterogeneity. Both p-values are one-sided: the alternative hypothesis is that the coefficient
    is positive. If the model predicts one effect for everybody, "differential" has no estimate,
    and its p-value is 1.

    The options are those of `ate`.

    Examples
    --------
    >>> list(fit.calibration_test(outcomes="y2")["term"])
    ['mean', 'differential']
    """
    folds, sample = [split.folds for split in fit.splits], fit.sample
    return tabulated(
        paired_measures(fit, outcomes, estimand, horizon),
        lambda each: calibration(
            list(map(each.scores, fit.replicates)), folds, sample.weights, sample.clusters, level
        ),
    )


def calibration(
    splits: Sequence[RowScores],
    folds: Sequence[Array],
    weights: Array,
    clusters: Array | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Tabulate the two coefficients from each split's scores and folds."""
    means, slopes, p_values = zip(
        *(_split(*pair, weights, clusters) for pair in zip(splits, folds, strict=True)), strict=True
    )
    table = pd.DataFrame({"term": ["mean", "differential"]})
    terms = [[each for each in term if each is not None] for term in (means, slopes)]
    rows = [
        interval_table(pooled(term), level).set_axis([at]) for at, term in enumerate(terms) if term
    ]
    table = table.join(pd.concat(rows or [interval_table(_NOTHING, level)]))
    table["p_value"] = [one_sided(pooled(terms[0]), 0) if terms[0] else 1.0, combined(p_values)]
    return table


_NOTHING = Estimates(np.empty(0), np.empty((0, 0)), np.empty(0))


def _split(
    scores: RowScores, folds: Array, weights: Array, clusters: Array | None
) -> tuple[Estimates | None, Estimates | None, list[float]]:
    values, precision = pseudo_outcome(scores, "overlap")
    precision = precision * weights
    members = fold_rows(folds, weights, clusters)
    # Each fold has its own intercept. A fold's mean prediction is low when its own scores are
    # high, since only the other folds made it, and that must not count as a slope.
    design, average, p_values = np.zeros((len(values), len(members) + 1)), 0.0, []
    for fold, rows in enumerate(members):
        effect = varying_effect(scores, rows)
        average += weights[rows] @ effect / weights.sum()
        design[rows, fold] = 1
        if np.ptp(effect) == 0:
            p_values.append(1.0)
            continue
        design[rows, -1] = effect - np.average(effect, weights=weights[rows])
        units = None if clusters is None else clusters[rows]
        alone = regress(design[rows][:, [fold, -1]], values[rows], precision[rows], units)
        p_values.append(one_sided(alone, 1))
    varies = design[:, -1].any()
    estimates = regress(design if varies else design[:, :-1], values, precision, clusters)
    mean = slope = None
    if average != 0:
        shares = np.zeros((1, len(estimates.value)))
        shares[0, : len(members)] = weights @ design[:, :-1] / weights.sum() / average
        mean = estimates.mapped(shares @ estimates.value, shares)
        mean = Estimates(
            mean.value, mean.covariance, estimates.df[: len(members)].sum(keepdims=True)
        )
    if varies:
        slope = estimates.take(np.array([len(members)]))
        inflation = DEPENDENCE if len(members) > 1 else 1
        slope = Estimates(slope.value, inflation * slope.covariance, slope.df)
    return mean, slope, p_values

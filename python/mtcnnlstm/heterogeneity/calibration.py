"""The calibration test: do held-out predicted effects track the true ones?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..crossfit.state import CrossFit
from ..effects.options import Names, PairedMeasure, paired_measures, tabulated
from ..inference.estimates import Estimates
from ..inference.intervals import interval_table
from ..inference.least_squares import regress
from ..inference.pooling import combined, pooled
from ..inference.rubin import rubin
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
    weights, clusters = fit.sample.weights, fit.sample.clusters

    def table(measure: PairedMeasure) -> pd.DataFrame:
        splits = [
            [(measure.scores(each), each.split.folds) for each in imputation.replicates]
            for imputation in fit.imputations
        ]
        return calibration(splits, weights, clusters, level)

    return tabulated(paired_measures(fit, outcomes, estimand, horizon), table)


def calibration(
    imputations: Sequence[Sequence[tuple[RowScores, Array]]],
    weights: Array,
    clusters: Array | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Tabulate the two coefficients, from the scores and folds of each imputation's splits."""
    results = [[_split(*pair, weights, clusters) for pair in splits] for splits in imputations]
    mean = _pooled([[each[0] for each in splits] for splits in results])
    slope = _pooled([[each[1] for each in splits] for splits in results])
    p_values = [each[2] for splits in results for each in splits]
    table = pd.DataFrame({"term": ["mean", "differential"]})
    rows = [
        interval_table(term, level).set_axis([at]) for at, term in enumerate((mean, slope)) if term
    ]
    table = table.join(pd.concat(rows or [interval_table(_NOTHING, level)]))
    table["p_value"] = [one_sided(mean, 0) if mean else 1.0, combined(p_values)]
    return table


def _pooled(imputations: Sequence[Sequence[Estimates | None]]) -> Estimates | None:
    """Pool the splits, and then the imputations, in which a term has an estimate."""
    estimated = [pooled(list(filter(None, splits))) for splits in imputations if any(splits)]
    return rubin(estimated) if estimated else None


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

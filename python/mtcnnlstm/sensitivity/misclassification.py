"""The average effect when the treatment is sometimes recorded wrongly.

With sensitivity s and specificity c, u = (recorded arm - (1 - c)) / (s + c - 1) is unbiased for the
true arm, given the covariates and the outcome. So the true propensity is E[u | x], the true arm
means follow from the recorded ones, and the AIPW score holds with u in place of the treatment. That
score is orthogonal to errors in the propensity, so its variance accounts for estimating it. The
mean change in the rows' scores is added to the fit's own average effect.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array, own_arm
from ..core.errors import InputError
from ..crossfit.state import CrossFit
from ..effects.options import Names, PairedMeasure, as_numbers, paired_measures, tabulated
from ..inference.estimates import Estimates
from ..inference.intervals import interval_table
from ..inference.pooling import pooled
from ..inference.rubin import rubin
from ..scores.aipw import RowScores
from ..scores.table import Influence

_GRID = (1.0, 0.95, 0.9, 0.85)
# A fitted propensity is noisy, so this share of rows may lie beyond each limit that the rates set.
_TOLERATED = 0.025
_CLIP = 0.05


def misclassification_sensitivity(
    fit: CrossFit,
    sensitivity: ArrayLike | None = None,
    specificity: ArrayLike | None = None,
    *,
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Correct each average effect for a misrecorded treatment, over a grid of error rates.

    It assumes that, given the true arm, errors are unrelated to the covariates and the outcomes,
    and that censoring and missing outcomes are unrelated to the true arm, given the recorded one
    and the covariates. The rates are taken as known. A known `propensity` is that of the true arm.

    Parameters
    ----------
    sensitivity, specificity
        The chances that a treated person is recorded as treated, and a control as a control.
        Every pair is tried. The chance of being recorded as treated lies between 1 - specificity
        and the sensitivity, so rates that the fitted propensity rules out are refused. The default
        is those of 1, 0.95, 0.9 and 0.85 that it allows.
    estimand, horizon, outcomes, level
        As in `ate`.

    Examples
    --------
    >>> table = fit.misclassification_sensitivity([1, 0.95], 1, outcomes="y1")
    >>> bool(table["estimate"].is_monotonic_increasing)
    True
    """
    sample, known = fit.sample, fit.sample.propensity is not None
    recorded = fit.mean_propensities[:, 1]
    low, high = np.quantile(recorded[sample.weights > 0], [_TOLERATED, 1 - _TOLERATED])
    grid = list(
        product(
            _rates("sensitivity", sensitivity, 0 if known else high, "treated"),
            _rates("specificity", specificity, 0 if known else 1 - low, "a control"),
        )
    )
    if min(map(sum, grid)) <= 1:
        raise InputError("`sensitivity` and `specificity` must add up to more than 1.")

    def corrected(imputation: CrossFit, measure: PairedMeasure) -> Estimates:
        effects = [measure.effect(each) for each in imputation.replicates]
        scores = [measure.scores(each) for each in imputation.replicates]
        return corrected_effects(
            effects, scores, grid, sample.weights, sample.clusters, known=known
        )

    def table(measure: PairedMeasure) -> pd.DataFrame:
        estimates = rubin([corrected(each, measure) for each in fit.imputations])
        rates = pd.DataFrame(grid, columns=["sensitivity", "specificity"])
        return rates.join(interval_table(estimates, level))

    return tabulated(paired_measures(fit, outcomes, estimand, horizon), table, "all")


def corrected_effects(
    effects: Sequence[Influence],
    splits: Sequence[RowScores],
    grid: Sequence[tuple[float, float]],
    weights: Array,
    clusters: Array | None = None,
    *,
    known: bool = False,
) -> Estimates:
    """Estimate the true arm's effect at each pair of sensitivity and specificity."""
    share, ones, estimates = weights / weights.sum(), np.ones(len(grid)), []
    for effect, scores in zip(effects, splits, strict=True):
        change = np.column_stack(
            [_corrected(scores, *each, known) - scores.effect for each in grid]
        )
        rows = effect.rows + share[:, None] * (change - share @ change)
        imbalance = effect.imbalance * np.outer(ones, ones)
        corrected = Influence(effect.value + share @ change, rows, imbalance, effect.df * ones)
        estimates.append(corrected.estimates(clusters))
    return pooled(estimates)


def _corrected(scores: RowScores, sensitivity: float, specificity: float, known: bool) -> Array:
    youden, given = sensitivity + specificity - 1, scores.propensity
    true = given
    if not known:
        # Never tighter than the fit's own range, so that rates of 1 return the fit's own effect.
        limits = min(_CLIP, given.min()), max(1 - _CLIP, given.max())
        true = np.clip((given - (1 - specificity)) / youden, *limits)
    recorded = 1 - specificity + youden * true
    # Each recorded arm mixes the two true arms, which shrinks the difference between them.
    shrunk = scores.fitted[:, 1] - scores.fitted[:, 0]
    effect = shrunk * recorded * (1 - recorded) / (youden * true * (1 - true))
    control = scores.fitted[:, 0] + recorded * shrunk - true * effect
    value = own_arm(scores.fitted, scores.treated) + scores.residual
    arm = (scores.treated - (1 - specificity)) / youden
    return (
        effect
        + arm / true * (value - control - effect)
        - (1 - arm) / (1 - true) * (value - control)
    )


def _rates(name: str, given: ArrayLike | None, least: float, arm: str) -> list[float]:
    if given is None:
        return [rate for rate in _GRID if rate >= least]
    rates = as_numbers(name, given)
    if not np.all((rates > 0) & (rates <= 1)):
        raise InputError(f"`{name}` must be above 0 and at most 1.")
    if rates.min() < least:
        raise InputError(
            f"The fitted propensity rules out a `{name}` of {rates.min():g}. Nobody's chance of "
            f"being recorded as {arm} can exceed it, yet in {_TOLERATED:.1%} of rows that chance "
            f"is {least:.3f} or more. Use at least {np.ceil(least * 100) / 100:g}."
        )
    return rates.tolist()

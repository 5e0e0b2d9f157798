"""What weighting does: balance, overlap and the effective sample size."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import require_choice
from ..crossfit.state import CrossFit
from ..features.columns import Columns
from ..inference.estimates import effective_size
from ..scores.aipw import clipped
from ..study.treatment import ARMS, TARGETS


def analysis_weights(fit: CrossFit, target: str, k: int = 0) -> Array:
    """Return the weights of outcome k's residuals in its effect, averaged over the splits.

    A control's is subtracted, so most are positive.
    """
    require_choice("target", target, TARGETS)
    by_split = [
        each.balancing(k).residual_weights(each.target(target).weights)[0]
        for each in fit.replicates
    ]
    return np.diff(np.mean(by_split, axis=0))[:, 0] * (2 * fit.sample.treated - 1)


def inverse_probability_weights(fit: CrossFit, target: str) -> Array:
    """Return sampling weights times the weights that the propensities give for a target."""
    e = np.clip(fit.mean_propensity, 1e-9, 1 - 1e-9)
    return (
        fit.sample.weights
        * fit.treatment.population(target, e)
        / np.where(fit.sample.treated == 1, e, 1 - e)
    )


def balance(fit: CrossFit, *, target: str = "all", outcome: str | None = None) -> pd.DataFrame:
    """Compare the arms' covariates before and after weighting for `target`.

    `before` and `after` are differences in means over one standard deviation, which is pooled
    from the arms before weighting. Each level of a category has a row, and so has being missing.

    The weights are those that the effect on `outcome`, by default the first, really uses, and some
    may be negative. They are chosen to balance the covariates, so judge overlap by `overlap`.

    Examples
    --------
    >>> list(fit.balance())
    ['covariate', 'mean_control', 'mean_treated', 'before', 'after']
    """
    sample, k = fit.sample, 0 if outcome is None else fit.position(outcome)
    covariates, columns = sample.covariates, Columns.learn(sample.covariates)
    columns = columns.as_shown(covariates)
    both = (sample.weights, analysis_weights(fit, target, k))
    weights = np.array([each * (sample.treated == arm) for each in both for arm in (0, 1)])
    means, sds = columns.moments(covariates, weights)
    spread = np.sqrt(np.mean(sds[:2] ** 2, axis=0))
    gaps = means[1::2] - means[::2]
    # A constant has no spread and no gap. A covariate that is the treatment has only a gap.
    before, after = gaps / np.maximum(spread, 1e-9)
    return pd.DataFrame(
        {
            "covariate": columns.names(covariates),
            "mean_control": means[0],
            "mean_treated": means[1],
            "before": before,
            "after": after,
        }
    )


def propensities(fit: CrossFit) -> pd.DataFrame:
    """Give each row's arm and held-out probability of treatment.

    Examples
    --------
    >>> list(fit.propensities())
    ['arm', 'propensity']
    """
    arm = np.array(ARMS)[fit.sample.treated]
    return pd.DataFrame({"arm": arm, "propensity": fit.mean_propensity}, index=fit.index)


def overlap(fit: CrossFit, *, target: str = "all") -> pd.DataFrame:
    """Describe each arm's propensities, and their inverse probability weights for `target`.

    `effective_rows` is Kish's effective sample size, which takes no account of clusters.
    `largest_share` is the largest part of its arm's weight that one row carries. `clipped` counts
    the propensities that are clipped in the analyses of heterogeneity, and `negative` the rows
    whose weight in the first outcome's average effect is below zero, which means extrapolation.

    Examples
    --------
    >>> int(fit.overlap()["rows"].sum())
    500
    """
    weights, propensity = inverse_probability_weights(fit, target), fit.mean_propensity
    moved = (propensity != clipped(propensity)) & (fit.sample.propensity is None)
    negative = analysis_weights(fit, target) < -1e-12
    masks = [fit.sample.treated == side for side in (0, 1)]
    return pd.DataFrame(
        {
            "arm": arm,
            "rows": int(mine.sum()),
            "effective_rows": effective_size(weights[mine]),
            "largest_share": weights[mine].max() / weights[mine].sum(),
            "propensity_min": propensity[mine].min(),
            "propensity_median": np.median(propensity[mine]),
            "propensity_max": propensity[mine].max(),
            "clipped": int(moved[mine].sum()),
            "negative": int(negative[mine].sum()),
        }
        for arm, mine in zip(ARMS, masks, strict=True)
    )

"""What weighting does: balance, overlap and the effective sample size."""

from __future__ import annotations

from typing import cast

import numpy as np
import pandas as pd

from ..core.arrays import Array, own_arm
from ..crossfit.state import CrossFit
from ..features.columns import Columns
from ..inference.estimates import effective_size
from ..scores.aipw import clipped
from ..treatments.dose import DoseGrid
from ..treatments.labelled import Labelled


def analysis_weights(fit: CrossFit, target: str, k: int = 0) -> Array:
    """Return the weights of outcome k's residuals in each arm's mean, averaged over the splits."""
    target = fit.treatment.checked_target(target)
    by_split = [
        each.balancing(k).residual_weights(each.target(target).weights)[0]
        for each in fit.replicates
    ]
    return np.mean(by_split, axis=0)


def own_weights(fit: CrossFit, target: str) -> Array:
    """Return each row's weight in its own arm's mean less the others'. Most are positive."""
    weights = analysis_weights(fit, target)
    own = own_arm(weights, fit.sample.assigned)
    return own - (weights.sum(axis=1) - own) / (weights.shape[1] - 1)


def inverse_probability_weights(fit: CrossFit, target: str) -> Array:
    """Return sampling weights times the weights that the propensities give for a target."""
    chances, sample = np.clip(fit.mean_propensities, 1e-9, 1 - 1e-9), fit.sample
    population = fit.treatment.population(fit.treatment.checked_target(target), chances)
    return sample.weights * population / own_arm(chances, sample.assigned)


def balance(fit: CrossFit, *, target: str = "all", outcome: str | None = None) -> pd.DataFrame:
    """Compare the arms' covariates before and after weighting for `target`.

    `before` and `after` are differences in means over one standard deviation, which is pooled
    from the arms before weighting. Each level of a category has a row, and so has being missing.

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
    covariates, columns = sample.covariates, Columns.learn(sample.covariates)
    columns = columns.as_shown(covariates)
    by_contrast = fit.treatment.contrasts().weights @ analysis_weights(fit, target, k).T
    names = pd.DataFrame({"covariate": columns.names(covariates)})
    if isinstance(fit.treatment, DoseGrid):
        return names.join(_along_dose(fit, fit.treatment, columns, by_contrast[0]))
    treatment, tables = cast(Labelled, fit.treatment), []
    labels = treatment.contrasts().labels
    for j, (reference, arm) in enumerate(treatment.pairs()):
        first, second = sample.assigned == reference, sample.assigned == arm
        after = [-by_contrast[j] * first, by_contrast[j] * ~first]
        weights = np.array([sample.weights * first, sample.weights * second, *after])
        means, sds = columns.moments(covariates, weights)
        # A constant has no spread and no gap. A covariate that is the treatment has only a gap.
        gaps = (means[1::2] - means[::2]) / np.maximum(np.sqrt(np.mean(sds[:2] ** 2, axis=0)), 1e-9)
        sides = ("reference", "arm") if "arm" in labels else ("control", "treated")
        values = zip(
            [*map("mean_{}".format, sides), "before", "after"], [*means[:2], *gaps], strict=True
        )
        tables.append(names.assign(**{name: labels[name][j] for name in labels}, **dict(values)))
    return pd.concat(tables, ignore_index=True)


def _along_dose(fit: CrossFit, grid: DoseGrid, columns: Columns, slope: Array) -> pd.DataFrame:
    """Scale each covariate's slope along the dose as a correlation, crude and adjusted."""
    weights, centred = fit.sample.weights, grid.doses_of(fit.sample.assigned) - grid.mean
    both = np.array([weights * centred / (weights @ centred**2), slope])
    sides = np.vstack([weights, np.maximum(both, 0), np.maximum(-both, 0)])
    means, sds = columns.moments(fit.sample.covariates, sides)
    slopes = (means[1:3] - means[3:]) * sides[1:3].sum(axis=1, keepdims=True)
    before, after = (
        slopes * np.average(centred**2, weights=weights) ** 0.5 / np.maximum(sds[0], 1e-9)
    )
    return pd.DataFrame({"mean": means[0], "before": before, "after": after})


def propensities(fit: CrossFit) -> pd.DataFrame:
    """Give each row's arm and held-out probability of treatment: the second of `attrs["sides"]`.

    With three or more arms, each `row` has a line for each `arm`, and says whether it `had` that.

    Examples
    --------
    >>> list(fit.propensities())
    ['arm', 'propensity']
    """
    chances, assigned = fit.mean_propensities, fit.sample.assigned
    names = pd.Series(fit.treatment.stratum_names).array
    if len(names) == 2:
        table = pd.DataFrame({"arm": names[assigned], "propensity": chances[:, 1]}, fit.index)
        table.attrs["sides"] = list(fit.treatment.stratum_names)
        return table
    arm, row = np.indices(chances.T.shape).reshape(2, -1)
    labels = {"row": fit.index.to_flat_index()[row], "arm": names[arm]}
    return pd.DataFrame(labels | {"had": assigned[row] == arm, "propensity": chances[row, arm]})


def overlap(fit: CrossFit, *, target: str = "all") -> pd.DataFrame:
    """Describe each arm's propensities, and their inverse probability weights for `target`.

    `effective_rows` is Kish's effective sample size, which takes no account of clusters.
    `largest_share` is the largest part of its arm's weight that one row carries. `clipped` counts
    the propensities that are clipped in the analyses of heterogeneity, and `negative` the rows
    whose weight in the first outcome's average effect is below zero, which means extrapolation.
    The propensity is that of the second arm, or with three or more that of the row's own.

    Examples
    --------
    >>> int(fit.overlap()["rows"].sum())
    500
    """
    weights, chances = inverse_probability_weights(fit, target), fit.mean_propensities
    propensity = chances[:, 1] if chances.shape[1] == 2 else own_arm(chances, fit.sample.assigned)
    moved = (chances != clipped(chances)).any(axis=1) & (fit.sample.propensity is None)
    negative = own_weights(fit, target) < -1e-12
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
        for arm, _, mine in fit.sample.strata()
    )

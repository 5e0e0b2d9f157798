"""The weights, overlap and the effective sample size."""

import numpy as np
import pandas as pd

from ..core.arrays import Array, own_arm
from ..crossfit.state import CrossFit
from ..effects.imputations import mean_over_imputations
from ..inference.estimates import effective_size
from ..scores.aipw import clipped


def analysis_weights(fit: CrossFit, target: str, k: int = 0) -> Array:
    """Return the weights of outcome k's residuals in each arm's mean, averaged over the splits."""
    target = fit.treatment.checked_target(target)
    by_split = [
        each.balancing(k).residual_weights(each.target(target).weights)[0]
        for each in fit.replicates
    ]
    return np.mean(by_split, axis=0)


def own_weights(fit: CrossFit, target: str, k: int = 0) -> Array:
    """Return each row's weight in its own arm's mean less the others'. Most are positive."""
    weights = analysis_weights(fit, target, k)
    own = own_arm(weights, fit.sample.assigned)
    return own - (weights.sum(axis=1) - own) / (weights.shape[1] - 1)


def arm_weights(fit: CrossFit, target: str, k: int = 0) -> Array:
    """Return the weights that describe each arm after balancing, of shape (arms, rows).

    Two arms each have their own rows. Among more, each arm's mean also borrows from the others.
    """
    if fit.sample.coding.arms > 2:
        return analysis_weights(fit, target, k).T
    return own_weights(fit, target, k) * (fit.sample.assigned == np.arange(2)[:, None])


def inverse_probability_weights(fit: CrossFit, target: str) -> Array:
    """Return sampling weights times the weights that the propensities give for a target."""
    chances, sample = np.clip(fit.mean_propensities, 1e-9, 1 - 1e-9), fit.sample
    population = fit.treatment.population(fit.treatment.checked_target(target), chances)
    return sample.weights * population / own_arm(chances, sample.assigned)


@mean_over_imputations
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


@mean_over_imputations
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

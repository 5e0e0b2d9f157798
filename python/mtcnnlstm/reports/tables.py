"""A fit's plain tables: a one-row overview, and rows with their predictions."""

import warnings

import numpy as np
import pandas as pd

from ..core.errors import OverlapWarning
from ..crossfit.models import Trained
from ..crossfit.state import CrossFit
from ..data.columns import label
from ..data.tables import Table, as_pandas
from ..effects.comparison import residual_df
from ..effects.imputations import mean_over_imputations
from ..effects.individual import finite, predict, predicted_effects
from ..effects.support import warn_of_unsupported


def glance(fit: CrossFit) -> pd.DataFrame:
    """Describe the fit in one row.

    `tree_weight` is the mean weight, over outcomes, of effects that trees corrected or replaced,
    and `network_weight` that of the network against the GLM. `monte_carlo_error` is the largest
    standard deviation over seeds of an effect on all or on the treated, in its standard errors.
    `df_residual` is the fewest degrees of freedom among the average effects. With multiple
    imputation, the figures are those of a typical imputation.

    Examples
    --------
    >>> int(fit.glance()["nobs"].iloc[0])
    500
    """
    table = _overview(fit).assign(df_residual=residual_df(fit.imputations[0]))
    return table.assign(imputations=len(fit.imputed)) if fit.imputed else table


@mean_over_imputations
def _overview(fit: CrossFit) -> pd.DataFrame:
    sample, chances = fit.sample, fit.splits[0].propensity
    sizes, propensity = (
        {"n_arms": len(fit.treatment.stratum_names)} if chances is not None else {},
        {},
    )
    if sample.coding.arms == 2 and chances is not None:
        treated = int(np.sum(sample.assigned if sample.uptake is None else sample.uptake))
        sizes, chances = {"n_treated": treated, "n_control": len(sample) - treated}, chances[:, 1]
    if chances is not None:
        propensity = {"propensity_min": chances.min(), "propensity_max": chances.max()}
    row = {
        "model": fit.model,
        "nobs": len(sample),
        **sizes,
        "n_outcomes": len(fit.outcomes),
        "n_covariates": len(fit.sample.covariates.columns),
        "folds": fit.control.folds,
        "repeats": len(fit.splits),
        **propensity,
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
    only if they have the treatment and any exposure. With three or more arms, each has its own
    `.cate_<outcome>_<arm>`, against the reference. With a dose, the effect is the row's slope.
    With multiple imputation, the fit's own rows have gaps where the imputations differ.

    Examples
    --------
    >>> list(fit.augment())[-3:]
    ['.cate_y1', '.cate_y2', '.cate_y3']
    """
    new = as_pandas(new)
    table = _own_rows(fit) if new is None else new
    contrasts, (covariates, _) = fit.treatment.contrasts(), fit.rows_to_score(new)
    effects = predicted_effects(fit, None if new is None else covariates, contrasts)
    warn_of_unsupported(fit, covariates)
    exposures, added = [name for item in fit.outcomes for name in item.exposures], {}
    if new is None or {fit.sample.treatment.name, *exposures} <= set(new.columns):
        with warnings.catch_warnings():  # The effects have warned of the same rows.
            warnings.simplefilter("ignore", OverlapWarning)
            added = {f".fitted_{name}": each.to_numpy() for name, each in predict(fit, new).items()}
    arms = [""] if len(contrasts) == 1 else [f"_{label(arm)}" for arm in contrasts.labels["arm"]]
    for name, by_arm in zip(fit.names, effects, strict=True):
        added |= {
            f".cate_{name}{arm}": finite(name, each)
            for arm, each in zip(arms, by_arm.T, strict=True)
        }
    return table.assign(**added)


def _own_rows(fit: Trained) -> pd.DataFrame:
    first, *others = (
        each.sample.covariates.frame() if each.data is None else each.data
        for each in fit.imputations
    )
    table = first.set_axis(fit.index)
    for other in others:
        for name in table.columns.intersection(other.columns):
            codes = pd.factorize(pd.concat([table[name], other[name]]))[0].reshape(2, -1)
            table = table.assign(**{name: table[name].where(codes[0] == codes[1])})
    return table

"""The rows' doubly robust scores, as a table for other tools."""

from typing import Any

import pandas as pd

from ..core.errors import InputError, checked_count
from ..crossfit.state import CrossFit
from ..effects.options import Names, PairedMeasure, paired_measures, tabulated


def row_scores(
    fit: CrossFit,
    *,
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    split: int = 1,
) -> pd.DataFrame:
    """Give each row's cross-fitted score, whose mean given the covariates is its effect.

    The weighted mean of `score` is close to `ate`, and not equal to it. Regress it, or search it
    for a rule; but compare it with `predicted` only within a `fold`.

    Parameters
    ----------
    estimand, horizon, outcomes
        As in `ate`.
    split
        Which split into folds, if `glance` shows several `repeats`.

    Returns
    -------
    A row per outcome and `row`: `score`, which is `score_treated` less `score_control`; the
    held-out `predicted` effect and the clipped `propensity`; the sampling `weight`, of mean 1; the
    `fold`; and any `cluster`, as a number. With `Arms`, each `arm` has its rows: it counts as
    treated and the `reference` as control, and `propensity` is its probability. With multiple
    imputation, each `imputation` has its rows.

    Examples
    --------
    >>> fit.row_scores(outcomes="y1").shape
    (500, 10)
    """
    if fit.imputed:
        options: Any = {"estimand": estimand, "horizon": horizon, "outcomes": outcomes}
        parts = (row_scores(each, split=split, **options) for each in fit.imputed)
        return pd.concat(
            [each.assign(imputation=j + 1) for j, each in enumerate(parts)], ignore_index=True
        )
    if checked_count("split", split) > len(fit.splits):
        raise InputError(f"`split` must be at most {len(fit.splits)}, the fit's `repeats`.")
    replicate, sample = fit.replicates[split - 1], fit.sample

    def table(measure: PairedMeasure) -> pd.DataFrame:
        scores = measure.scores(replicate)
        control, treated = scores.arms.T
        columns = {
            "row": fit.index.to_flat_index(),
            "score": treated - control,
            "score_control": control,
            "score_treated": treated,
            "predicted": scores.predicted,
            "propensity": scores.propensity * scores.pair_chance,
            "weight": sample.weights,
            "fold": replicate.split.folds.astype(int) + 1,
        }
        clusters = {} if sample.clusters is None else {"cluster": sample.clusters + 1}
        return pd.DataFrame(columns | clusters)

    return tabulated(paired_measures(fit, outcomes, estimand, horizon), table)

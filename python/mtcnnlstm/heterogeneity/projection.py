"""The best linear projection of the effect on chosen covariates."""

from functools import partial

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing, require_choice, warn
from ..crossfit.replicate import Replicate
from ..crossfit.state import CrossFit
from ..data.columns import days, kind_of, numbers
from ..effects.groups import Groups, baseline_column, group_name
from ..effects.history_summaries import summary_names
from ..effects.options import Names, PairedMeasure, as_names, paired_measures, tabulated
from ..inference.estimates import Estimates
from ..inference.intervals import interval_table
from ..inference.least_squares import independent_columns, regress
from ..inference.rubin import rubin
from ..scores.aipw import pseudo_outcome

_FEWEST_ROWS = 5


def best_linear_projection(
    fit: CrossFit,
    covariates: Names = None,
    *,
    target: str = "all",
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    simultaneous: bool = False,
    level: float = 0.95,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Find the linear function of some covariates that is closest to the true effect.

    Parameters
    ----------
    covariates
        Columns measured before treatment. By default, the fit's covariates, less any histories.
        A category is compared with its first level. A number with gaps is filled with its median
        and gets a term for being missing. A history gives its four summaries, as in `balance`.
    target
        "all" or "overlap". With several arms, the overlap is that of each with the reference.
    simultaneous
        Whether intervals and p-values hold for all terms of an outcome at once.
    estimand, horizon, outcomes, level, data
        As in `ate`.

    Examples
    --------
    >>> list(fit.best_linear_projection("x2", outcomes="y2")["term"])
    ['(Intercept)', 'x2']
    """
    require_choice("target", target, ("all", "overlap"))
    asked, sample = paired_measures(fit, outcomes, estimand, horizon), fit.sample
    own = [item.name for item in sample.covariates.columns if not item.trajectory]
    wanted = summary_names(fit, as_names("covariates", covariates)) or own
    columns = [baseline_column(fit, name, data) for name in wanted]
    count = len(fit.imputations)
    names, design = _design(columns, np.tile(sample.weights, count), count)
    # Centred columns keep the regression accurate for dates and other large numbers.
    centre = np.append(0, design[:, 1:].mean(axis=0))
    uncentre = np.eye(len(centre)) - np.outer(np.arange(len(centre)) == 0, centre)

    def table(measure: PairedMeasure) -> pd.DataFrame:
        def project(centred: Array, replicate: Replicate) -> Estimates:
            values, weights = pseudo_outcome(measure.scores(replicate), target)
            return regress(centred, values, weights * sample.weights, sample.clusters)

        parts = zip(fit.imputations, np.split(design - centre, count), strict=True)
        estimates = rubin([each.estimate(partial(project, own)) for each, own in parts])
        estimates = estimates.mapped(uncentre @ estimates.value, uncentre)
        terms = pd.DataFrame({"term": names})
        return terms.join(interval_table(estimates, level, simultaneous=simultaneous))

    return tabulated(asked, table, target)


def _design(columns: list[pd.Series], weights: Array, tables: int) -> tuple[Array, Array]:
    """The rows are those of so many imputed `tables`."""
    terms = [("(Intercept)", np.ones(len(weights)))]
    terms += [term for series in columns for term in _terms(series)]
    names = np.array([name for name, _ in terms], dtype=object)
    design = np.column_stack([values for _, values in terms])
    counted = design[weights > 0]
    if design.shape[1] > len(counted) / tables / 2:
        raise InputError(f"{design.shape[1]:,} terms are too many. Name fewer `covariates`.")
    unusual = (counted != np.median(counted, axis=0)).sum(axis=0)
    centred = (design - counted.mean(axis=0)) * (unusual >= _FEWEST_ROWS * tables)
    kept = np.append(True, independent_columns(centred[:, 1:], weights))
    if not kept.all():
        warn(
            f"The terms {listing(names[~kept])} are left out: each varies in fewer than "
            f"{_FEWEST_ROWS} rows, or follows from the terms before it."
        )
    return names[kept], design[:, kept]


def _terms(series: pd.Series) -> list[tuple[str, Array]]:
    kind = kind_of(series)
    if series.nunique(dropna=False) < 2:
        return [(str(series.name), np.zeros(len(series)))]
    if kind == "category":
        groups = Groups.read(series)
        levels = list(map(group_name, groups.values))
        return [(f"{series.name}: {name}", groups.codes == j) for j, name in enumerate(levels)][1:]
    values = (days if kind == "date" else numbers)(series)
    gaps = np.isnan(values)
    filled = (str(series.name), np.where(gaps, np.nanmedian(values), values))
    return [filled, (f"{series.name}: missing", gaps)] if gaps.any() else [filled]

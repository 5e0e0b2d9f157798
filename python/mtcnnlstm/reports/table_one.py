"""Table 1: the covariates by arm, before and after weighting."""

from typing import Any, cast

import numpy as np
import pandas as pd

from ..checks.balance import along_dose, are_shares, arm_moments, pooled_sd
from ..checks.weighting import arm_weights, inverse_probability_weights
from ..core.arrays import Array
from ..core.errors import InputError, require_choice
from ..crossfit.state import CrossFit
from ..data.covariates import Covariates
from ..data.tables import Table
from ..effects.groups import baseline_column
from ..effects.history_summaries import summarised, summary_names
from ..effects.imputations import mean_table
from ..effects.options import Names, as_names
from ..features.columns import Columns
from ..plots.words import worded
from ..treatments.labelled import Labelled
from .description import arm_headings
from .numbers import rounded


def table_one(
    fit: CrossFit,
    covariates: Names = None,
    *,
    target: str = "all",
    weighting: str = "balancing",
    formatted: bool = True,
    data: Table | None = None,
) -> pd.DataFrame:
    """Describe the covariates in each arm, before and after weighting.

    A number has its mean and standard deviation where it is known, and a level its count and share.
    The standardised mean difference (SMD) is that of `balance`; with several arms, the table shows
    the largest against the reference. A dose has its correlations in their place. With multiple
    imputation, the figures are means over the imputations.

    Parameters
    ----------
    covariates
        Columns measured before treatment, in the order to show. By default, those of the fit.
    target, data
        As in `ate`.
    weighting
        "balancing" takes the weights that the first outcome's effect really uses, and "propensity"
        the inverse probability weights. Any sampling weights count both before and after.
    formatted
        Whether the cells are text, laid out as in a paper. If not, there is a row for each
        `covariate`, `arm` and `stage`, with its `count`, `mean`, `sd` and `smd`.

    Examples
    --------
    >>> fit.table_one(["x1", "x2"]).shape
    (2, 7)
    >>> list(fit.table_one(formatted=False))
    ['covariate', 'arm', 'stage', 'count', 'mean', 'sd', 'smd']
    """
    require_choice("weighting", weighting, ("balancing", "propensity"))
    if weighting == "propensity" and fit.sample.coding.ordered:
        raise InputError("A dose has no propensities. Leave out `weighting`.")
    tables = _chosen(fit, as_names("covariates", covariates), data)
    columns = Columns.learn(tables[0]).as_shown(tables[0])
    pairs = zip(fit.imputations, tables, strict=True)
    table = mean_table([_numbers(each, own, columns, target, weighting) for each, own in pairs])
    return _laid_out(fit, table, tables[0], columns) if formatted else table


def _chosen(fit: CrossFit, names: list[str], data: Table | None) -> list[Covariates]:
    """Return the covariates of each imputation."""
    if not names:
        return list(map(summarised, fit.imputations))
    names = summary_names(fit, names)
    frame = pd.DataFrame({name: baseline_column(fit, name, data).array for name in names})
    stacked = Covariates.learn(frame, names)
    return list(map(stacked.take, np.arange(len(frame)).reshape(len(fit.imputations), -1)))


def _numbers(
    fit: CrossFit, covariates: Covariates, columns: Columns, target: str, weighting: str
) -> pd.DataFrame:
    sample, names = fit.sample, columns.names(covariates)
    inside = np.array([mine for *_, mine in sample.strata()]) & (sample.weights > 0)
    shares, before = are_shares(covariates, columns), inside * sample.weights
    known = np.array([columns.known(covariates.take(mine)).sum(axis=0) for mine in inside])
    with_level = np.nan_to_num(columns.moments(covariates, 1.0 * inside)[0]) * known
    counts, tables = np.where(shares, with_level.round(), known).astype(int), []
    for stage in ("before", "after"):
        means, sds, balance = _stage(fit, covariates, columns, before, stage, target, weighting)
        for j, arm in enumerate(fit.treatment.stratum_names):
            numbers = {"count": counts[j], "mean": means[j], "sd": np.where(shares, np.nan, sds[j])}
            own = {name: each[j] for name, each in balance.items()}
            tables.append(
                pd.DataFrame({"covariate": names, "arm": arm, "stage": stage} | numbers | own)
            )
    return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)


def _stage(
    fit: CrossFit,
    covariates: Covariates,
    columns: Columns,
    before: Array,
    stage: str,
    target: str,
    weighting: str,
) -> tuple[Array, Array, dict[str, Any]]:
    """Return each arm's means, standard deviations and measure of balance."""
    if fit.sample.coding.ordered:  # Its weights give a slope, and describe no group.
        means, sds = np.array(arm_moments(covariates, columns, before)) * (
            stage == "before" or np.nan
        )
        correlation = along_dose(fit, covariates, columns, target)[stage].to_numpy()
        return means, sds, {"correlation": [correlation] * len(before)}
    if stage == "before":
        weights = before
    elif weighting == "balancing":
        weights = arm_weights(fit, target)
    else:
        weights = (before > 0) * inverse_probability_weights(fit, target)
    means, sds = arm_moments(covariates, columns, weights)
    differences = np.full(means.shape, np.nan)
    for reference, arm in cast(Labelled, fit.treatment).pairs():
        spread = pooled_sd(covariates, columns, before[[reference, arm]])
        differences[arm] = (means[arm] - means[reference]) / spread
    return means, sds, {"smd": differences}


def _laid_out(
    fit: CrossFit, table: pd.DataFrame, covariates: Covariates, columns: Columns
) -> pd.DataFrame:
    arms, measure = arm_headings(fit, fit.treatment), table.columns[-1]
    sizes = np.mean(
        [
            [np.sum(at & (f.sample.weights > 0)) for *_, at in f.sample.strata()]
            for f in fit.imputations
        ],
        0,
    )
    title = "SMD" if measure == "smd" else "Correlation"
    headings = ["Characteristic", *map("{} (n = {:,.0f})".format, arms, sizes, strict=True), title]
    weighted = [f"{each}, weighted" for each in [*arms * (measure == "smd"), title]]
    items = [item for item in covariates.columns for _ in item.sources]
    shape, records = (len(columns), 2, len(arms)), []
    count, mean, sd, balance = (
        table[name].to_numpy(float).reshape(shape) for name in table.columns[3:]
    )
    for j, (name, share) in enumerate(
        zip(columns.names(covariates), are_shares(covariates, columns), strict=True)
    ):
        if share:
            after = [_or_blank(f"{100 * max(each, 0):.1f}%") for each in mean[j, 1]]
            before = [
                _or_blank(f"{n:,.0f} ({each:.1%})")
                for n, each in zip(count[j, 0], mean[j, 0], strict=True)
            ]
        else:
            item, scale = items[columns.source[j]], np.fmax.reduce(sd[j, 0]) / 2
            before, after = (
                [
                    _mean_and_sd(item, scale, *each)
                    for each in zip(mean[j, s], sd[j, s], strict=True)
                ]
                for s in (0, 1)
            )
        gaps = [
            _or_blank(rounded(0.1, own[np.nan_to_num(np.abs(own), nan=-1).argmax()])[0])
            for own in balance[j]
        ]
        words = worded(name, {"labels": fit.labels}) + (", n (%)" if share else ", mean (SD)")
        records.append([words, *before, gaps[0], *after * (measure == "smd"), gaps[1]])
    return pd.DataFrame(records, columns=headings + weighted)


def _mean_and_sd(item: Any, scale: float, mean: float, sd: float) -> str:
    centre, spread = rounded(scale, mean, sd)
    if item.kind == "date":
        centre, spread = item.shown(mean), f"{spread} days"
    return "" if np.isnan(mean) else centre if np.isnan(sd) else f"{centre} ({spread})"


def _or_blank(text: str) -> str:
    return "" if "nan" in text else text

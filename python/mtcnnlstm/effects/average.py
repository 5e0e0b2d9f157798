"""Average effects, and the arm means that they compare."""

from functools import partial

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, require_choice, require_level
from ..core.progress import Progress
from ..crossfit.state import CrossFit
from ..inference.intervals import interval_table, tests
from ..inference.rubin import Imputed
from .bootstrap import bootstrapped
from .comparison import CONTRASTS, Comparison, compare
from .number_needed import numbers_needed, of_risks
from .options import Horizons, Names, measures
from .question import Question, with_subgroups


def ate(
    fit: CrossFit,
    *,
    target: str = "all",
    contrast: str = "difference",
    estimand: Names = None,
    horizon: Horizons = None,
    by: str | None = None,
    outcomes: Names = None,
    pairs: str = "reference",
    sample: bool = False,
    simultaneous: bool = False,
    level: float = 0.95,
    data: pd.DataFrame | None = None,
    bootstrap: str | None = None,
    draws: int | None = None,
    seed: int | None = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Estimate the average effect on each outcome, with a doubly robust interval.

    With `Arms`, each arm is compared with the reference. With a `Dose`, the effect is the slope of
    `dose_response` over the study's doses, by least squares. With an instrument, it is the effect
    on compliers, whose Anderson-Rubin interval is unbounded if the instrument is too weak.

    Parameters
    ----------
    target
        Whom to average over: "all", "treated", "control", or "overlap", which weights people by
        e (1 - e) for a propensity e. With `Arms`, an arm's label means those who had it.
    contrast
        "difference" or "ratio". A ratio's interval and p-value are worked out on the log scale;
        `std_error / estimate` is the standard error of its logarithm. "nnt" is the number needed to
        treat to prevent one event, and is negative for a harm. If the difference's interval holds
        zero, then `through_infinity` is true: the interval runs up from `conf_low` to infinity, and
        on from minus infinity to `conf_high`.
    estimand
        "any" is the risk that a count is above zero. For a censored time, "survival" and "risk"
        are probabilities at the horizon, and "hazard_ratio" the ratio of the arms' marginal
        cumulative hazards there. A competing cause also has "time_lost", and recurrent events have
        "rate". Several may be given. Outcomes that have none of them keep their default.
    horizon
        Another horizon for censored times, or several.
    by
        A column, measured before treatment, that defines subgroups.
    outcomes
        The outcomes to report. By default, all.
    pairs
        With `Arms`, "all" compares every arm with every other.
    sample
        Whether the interval is for the effect in these very rows, given their covariates, and not
        in the population that they come from. The estimate is the same.
    simultaneous
        Whether intervals and p-values hold for all rows of the table at once.
    level
        The confidence level.
    data
        The rows of the fit, if `by` is neither a covariate nor in the table that was fitted.
    bootstrap
        Take standard errors from resamples of rows, or of clusters: "scores" resamples their
        influence, and "refit" fits the model again on each. The estimates stay the same.
    draws, seed, progress
        The number of resamples (1,000 of scores, 100 refits), their seed (the fit's), and
        whether a long bootstrap shows a bar.

    Returns
    -------
    A row per outcome and group: outcome, estimand, estimate, std_error, conf_low, conf_high,
    p_value, and then its `contrast`, `target` and any `horizon`, so that tables stack. `Arms` add
    `arm` and `reference`. Subgroups add their own column, their name as `subgroup`, their `rows`
    with a known outcome, and the `events` among those. Multiple imputation adds Barnard and Rubin's
    `df`, and the fraction of missing information, `fmi`.

    Examples
    --------
    >>> list(fit.ate(target="treated", estimand=["any", "hazard_ratio"])["estimand"])
    ['mean', 'any', 'hazard_ratio']
    """
    require_level(level)
    if bootstrap is None and (draws is not None or seed is not None):
        raise InputError('`draws` and `seed` go with bootstrap="scores" or bootstrap="refit".')
    require_choice("contrast", contrast, (*CONTRASTS, "nnt"))
    if needed := contrast == "nnt":
        contrast, estimand, outcomes = "difference", *of_risks(fit, estimand, outcomes)
    asked = target, contrast, estimand, horizon, outcomes, by, data, sample, pairs
    resampled = partial(
        bootstrapped, kind=str(bootstrap), draws=draws, seed=seed, progress=progress
    )
    comparison = compare(fit, *asked, None if bootstrap is None else resampled)
    table = effects_table(comparison, level, simultaneous)
    return numbers_needed(table) if needed else table


def effects_table(comparison: Comparison, level: float, simultaneous: bool = False) -> pd.DataFrame:
    """Lay out a comparison as `ate` does."""
    table, answer = comparison.cells.join(comparison.table(level, simultaneous)), comparison.answer
    by = comparison.question.groups.name if comparison.question.groups else None
    if isinstance(estimates := comparison.estimates, Imputed):
        table = _beside(table, by, df=estimates.df, fmi=estimates.missing_information)
    return _with_counts(table, by, comparison.counts(answer.rows), comparison.counts(answer.events))


def arm_means(
    fit: CrossFit,
    *,
    target: str = "all",
    estimand: Names = None,
    horizon: Horizons = None,
    by: str | None = None,
    outcomes: Names = None,
    sample: bool = False,
    level: float = 0.95,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Estimate the mean outcome had everybody been in each arm.

    The options are those of `ate`, whose estimates are differences or ratios of these. With an
    instrument, they are the means of compliers.

    Examples
    --------
    >>> list(fit.arm_means(outcomes="y2")["arm"])
    ['control', 'treated']
    """
    asked = measures(fit, outcomes, estimand, horizon)
    question = Question.ask(fit, asked, target, by, data, sample)
    answer = question.answer(fit)
    table = interval_table(answer.estimates, level).drop(columns="p_value")
    table["conf_low"], table["conf_high"] = answer.limits(tests(answer.estimates, level)[1])
    low, high = np.repeat([[s.low, s.high] for s in answer.supports], answer.rows.shape[1], 0).T
    table["estimate"] = table["estimate"].clip(low, high)
    cells = question.cells(pd.DataFrame({"arm": question.treatment(fit).stratum_names}))
    if question.compliers:  # Nobody's row says whether they comply, so they cannot be counted.
        return with_subgroups(cells.join(table), by)
    for row in np.flatnonzero(answer.events == 0):  # Nothing rules out that there are never any.
        falls = table["estimate"][row] > high[row] / 2
        table.loc[row, "conf_high" if falls else "conf_low"] = high[row] if falls else 0
    return _with_counts(cells.join(table), by, answer.rows.ravel(), answer.events.ravel())


def _with_counts(table: pd.DataFrame, by: str | None, rows: Array, events: Array) -> pd.DataFrame:
    if by is None:
        return table
    counts = {"rows": rows} | ({} if np.isnan(events).all() else {"events": events})
    return with_subgroups(_beside(table, by, **counts), by)


def _beside(table: pd.DataFrame, by: str | None, **columns: Array) -> pd.DataFrame:
    """A group's own column keeps its name, even if that is one of these."""
    return table.assign(**{name + "_count" * (name == by): each for name, each in columns.items()})

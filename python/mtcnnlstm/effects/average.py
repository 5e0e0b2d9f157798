"""Average effects, and the arm means that they compare."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..errors import InputError, require_level
from ..outcomes.base import ARMS
from ..progress import Progress
from ..state import CrossFit
from .bootstrap import bootstrapped
from .comparison import compare
from .intervals import interval_table
from .options import Names, measures
from .question import Question


def ate(
    fit: CrossFit,
    *,
    target: str = "all",
    contrast: str = "difference",
    estimand: Names = None,
    horizon: float | None = None,
    by: str | None = None,
    outcomes: Names = None,
    simultaneous: bool = False,
    level: float = 0.95,
    data: pd.DataFrame | None = None,
    bootstrap: str | None = None,
    draws: int | None = None,
    seed: int | None = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Estimate the average effect on each outcome, from cross-fitted doubly robust scores.

    Parameters
    ----------
    target
        Whom to average over: "all", "treated", "control", or "overlap", which weights people by
        e (1 - e) for a propensity e.
    contrast
        "difference" or "ratio". A ratio's interval and p-value are worked out on the log scale;
        `std_error / estimate` is the standard error of its logarithm.
    estimand
        "any" is the risk that a count is above zero. For a censored time, "survival" is the
        probability at the horizon, and "hazard_ratio" the ratio of the arms' marginal cumulative
        hazards there. Several may be given. Outcomes that have none of them keep their default.
    horizon
        Another horizon for censored times.
    by
        A column, measured before treatment, that defines subgroups.
    outcomes
        The outcomes to report. By default, all.
    simultaneous
        Whether intervals and p-values hold for all rows of the table at once.
    level
        The confidence level.
    data
        The rows of the fit, if `by` is neither a covariate nor in the table that was fitted.
    bootstrap
        Take standard errors from resamples of rows, or of clusters: "scores" resamples the
        scores, and "refit" fits the model again on each. The estimates stay the same.
    draws, seed, progress
        The number of resamples (1,000 of scores, 100 refits), their seed (the fit's), and
        whether a long bootstrap shows a bar.

    Returns
    -------
    A row per outcome and group: outcome, estimand, estimate, std_error, conf_low, conf_high,
    p_value. The group, and a horizon, target or contrast that was asked for, have columns too.

    Examples
    --------
    >>> list(fit.ate(target="treated", estimand=["any", "hazard_ratio"])["estimand"])
    ['mean', 'any', 'hazard_ratio']
    """
    require_level(level)
    if bootstrap is None and (draws is not None or seed is not None):
        raise InputError('`draws` and `seed` go with bootstrap="scores" or bootstrap="refit".')
    comparison = compare(fit, target, contrast, estimand, horizon, outcomes, by, data)
    found = comparison.estimates
    if bootstrap is not None:
        found = bootstrapped(fit, comparison, bootstrap, draws, seed, progress)
    return comparison.cells.join(
        interval_table(found, level, simultaneous=simultaneous, logged=comparison.ratio)
    )


def arm_means(
    fit: CrossFit,
    *,
    target: str = "all",
    estimand: Names = None,
    horizon: float | None = None,
    by: str | None = None,
    outcomes: Names = None,
    level: float = 0.95,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Estimate the mean outcome had everybody been a control, and had everybody been treated.

    The options are those of `ate`, whose estimates are differences or ratios of these.

    Examples
    --------
    >>> list(fit.arm_means(outcomes="y2")["arm"])
    ['control', 'treated']
    """
    question = Question.ask(fit, measures(fit, outcomes, estimand, horizon), target, by, data)
    order = question.order()
    found = question.arm_means(fit).take((2 * order[:, None] + [0, 1]).ravel())
    cells = question.cells().iloc[order.repeat(2)].reset_index(drop=True)
    cells["arm"] = np.tile(ARMS, len(order))
    return cells.join(interval_table(found, level).drop(columns="p_value"))

"""Adjusted survival curves under each arm."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from ..core.arrays import Array
from ..core.errors import InputError
from ..crossfit.state import CrossFit
from ..inference.intervals import tests
from ..outcomes import Survival
from ..outcomes.estimands import Surviving
from .options import Measure, Names, as_numbers, outcomes_of_type
from .question import Question

_POINTS, _MOST_POINTS = 25, 500


def survival_curves(
    fit: CrossFit,
    times: ArrayLike | None = None,
    *,
    target: str = "all",
    outcomes: Names = None,
    simultaneous: bool = True,
    level: float = 0.95,
) -> pd.DataFrame:
    """Estimate survival had everybody been in each arm; with an instrument, that of compliers.

    Parameters
    ----------
    times
        By default, 25 times up to the horizon.
    target, outcomes, level
        As in `ate`.
    simultaneous
        Whether the band holds for all arms of an outcome at all the times at once.

    Returns
    -------
    outcome, arm, time, estimate, std_error, conf_low, conf_high.

    Examples
    --------
    >>> list(fit.survival_curves([0.5, 1])["arm"])
    ['control', 'control', 'treated', 'treated']
    """
    tables = []
    for k, outcome in outcomes_of_type(fit, Survival, outcomes):
        at = np.linspace(0, outcome.horizon or 0, _POINTS + 1)[1:]
        if times is not None:
            at = np.unique(as_numbers("times", times))
        if at[0] < 0 or at[-1] == 0 or len(at) > _MOST_POINTS:
            raise InputError(f"`times` must be at most {_MOST_POINTS} times after the start, 0.")
        outcome.until(at[-1], fit.sample.observed[k], fit.sample)
        measure = Measure(k, outcome.name, Surviving("survival", tuple(at), horizon=at[-1]))
        question = Question.ask(fit, [measure], target)
        answer, arms = question.answer(fit), question.treatment(fit).stratum_names
        means = answer.estimates
        low, high = answer.limits(tests(means, level, simultaneous)[1])
        for side, arm in enumerate(arms):
            own = slice(side, None, len(arms))
            columns = {
                "estimate": _falling(means.value[own]),
                "std_error": means.error[own],
                "conf_low": _falling(low[own]),
                "conf_high": _falling(high[own]),
            }
            tables.append(pd.DataFrame({"outcome": outcome.name, "arm": arm, "time": at} | columns))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(target="compliers") if fit.complier_effects else table


def _falling(values: Array) -> Array:
    """A band that holds a falling curve still holds it after this projection."""
    return np.clip(isotonic_regression(values, increasing=False).x, 0, 1)

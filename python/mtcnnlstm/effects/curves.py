"""Adjusted curves under each arm: of survival, of a cause's risk, and of the number of events."""

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from ..core.arrays import Array
from ..core.errors import InputError
from ..crossfit.state import CrossFit
from ..inference.estimates import PROBABILITY, Estimates
from ..inference.intervals import score_limits, tests
from ..outcomes.causes import Cause
from ..outcomes.estimands import Timed
from ..outcomes.followed import Followed
from .answer import Answer
from .at_risk import numbers_at_risk, round_times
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

    For a competing cause the curve is its risk, the cumulative incidence, and for recurrent events
    their mean number. All the causes of a time are followed by the survival free of any, which is 1
    less their risks.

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
    outcome, arm, time, estimate, std_error, conf_low, conf_high; and the `estimand`, unless all are
    of survival. `attrs["at_risk"]` has the `numbers_at_risk` that its plot shows.

    Examples
    --------
    >>> list(fit.survival_curves([0.5, 1])["arm"])
    ['control', 'control', 'treated', 'treated']
    """
    chosen, tables, counts = outcomes_of_type(fit, Followed, outcomes), [], []
    for number, (k, outcome) in enumerate(chosen):
        at = _times(outcome, times)
        question = Question.ask(fit, [_measure(fit, k, at)], target)
        answer, arms = question.answer(fit), question.treatment(fit).stratum_names
        cells = pd.DataFrame({"time": at}).merge(pd.DataFrame({"arm": arms}), "cross")
        limits = answer.limits(tests(answer.estimates, level, simultaneous)[1])
        tables.append(_curves(outcome.name, outcome.curve, cells, answer.estimates, limits))
        marks = round_times(outcome.origin, at[-1])
        counts.append(numbers_at_risk(fit, marks, outcomes=outcome.name))
        done = {each.name for _, each in chosen[:number]}
        if isinstance(outcome, Cause) and outcome.rivals and done >= {*outcome.rivals}:
            asked = [
                _measure(fit, fit.position(name), at) for name in (*outcome.rivals, outcome.name)
            ]
            risks = Question.ask(fit, asked, target).answer(fit)
            tables.append(_free_of_any(outcome.time, risks, cells, level, simultaneous))
            counts.append(counts[-1].assign(outcome=outcome.time))
    table = pd.concat(tables, ignore_index=True)
    table = table.drop(columns="estimand") if (table["estimand"] == "survival").all() else table
    whom = "compliers" if fit.complier_effects else question.target
    table = table if whom == "all" else table.assign(target=whom)
    if not fit.complier_effects:  # Compliers cannot be counted.
        table.attrs["at_risk"] = pd.concat(counts).drop(columns="events").to_dict("list")
    return table


def _times(outcome: Followed, times: ArrayLike | None) -> Array:
    if times is None:
        return np.linspace(*outcome.span, _POINTS + 1)[1:]
    at = np.unique(as_numbers("times", times))
    if at[0] < outcome.origin or at[-1] == outcome.origin or len(at) > _MOST_POINTS:
        raise InputError(
            f"`times` must be at most {_MOST_POINTS} times after the start, {outcome.origin:g}."
        )
    return at


def _measure(fit: CrossFit, k: int, at: Array) -> Measure:
    outcome = cast(Followed, fit.outcomes[k])
    for each in fit.imputations:
        outcome = outcome.until(at[-1], each.sample.observed[k], each.sample)
    estimand = cast(Timed, next(each for each in outcome.estimands if each.name == outcome.curve))
    return Measure(k, outcome.name, replace(estimand, times=tuple(at), horizon=at[-1]))


def _free_of_any(
    name: str, risks: Answer, cells: pd.DataFrame, level: float, simultaneous: bool
) -> pd.DataFrame:
    """The curves as they are shown sum to 1."""
    by_cause = risks.estimates.value.reshape(-1, len(cells))
    shown = sum(_monotone(each, cells, "risk") for each in by_cause)
    jacobian = -np.tile(np.eye(len(cells)), len(by_cause))
    free = risks.estimates.mapped(np.maximum(1 - shown, 0), jacobian)
    size = risks.of_means("size").reshape(by_cause.shape).min(axis=0)
    limits = score_limits(free, tests(free, level, simultaneous)[1], size, PROBABILITY)
    return _curves(name, "survival", cells, free, np.array(limits))


def _curves(
    name: str, estimand: str, cells: pd.DataFrame, means: Estimates, limits: Array
) -> pd.DataFrame:
    value, low, high = (_monotone(each, cells, estimand) for each in (means.value, *limits))
    table = cells[["arm", "time"]].assign(
        estimand=estimand, estimate=value, std_error=means.error, conf_low=low, conf_high=high
    )
    table.insert(0, "outcome", name)
    return table.iloc[np.argsort(pd.factorize(cells["arm"])[0], kind="stable")]


def _monotone(values: Array, cells: pd.DataFrame, estimand: str) -> Array:
    """A band that holds a monotone curve still holds it after this projection."""
    by_arm = values.reshape(-1, cells["arm"].nunique()).T
    curves = [isotonic_regression(each, increasing=estimand != "survival").x for each in by_arm]
    return np.clip(np.ravel(curves, "F"), 0, np.inf if estimand == "mean" else 1)

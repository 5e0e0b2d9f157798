"""The average effect by standardisation, and by augmented inverse probability weighting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.designs.base import OutcomeColumns
from benchmarks.yardsticks.regressions import (
    GAMMA,
    LINEAR,
    LOGISTIC,
    LOWEST_PROBABILITY,
    POISSON,
    Array,
    fit_cox,
    fit_glm,
)
from benchmarks.yardsticks.times import censored_residual, restricted_mean

FAMILIES = {"continuous": LINEAR, "binary": LOGISTIC, "count": POISSON}


@dataclass(frozen=True)
class Regression:
    """A fitted mean as a function of the columns, and the residuals of the rows fitted on."""

    mean: Callable[[Array], Array]
    residual: Array


def design_columns(data: pd.DataFrame, covariates: Sequence[str]) -> Array:
    """Return the treatment, then standardised numbers, then indicators of levels.

    A missing number takes its column's mean, and an indicator.
    """
    table = data[list(covariates)]
    numbers = table.select_dtypes("number")
    parts = [
        data["z"],
        ((numbers - numbers.mean()) / numbers.std()).fillna(0),
        numbers.isna().loc[:, numbers.isna().any()],
        *(pd.get_dummies(table[name]) for name in table.columns.difference(numbers.columns)),
    ]
    return pd.concat(parts, axis=1).to_numpy(float)


def _in_arm(x: Array, arm: int) -> Array:
    return np.column_stack([np.full(len(x), arm), x[:, 1:]])


def regressions_of(
    x: Array, rows: pd.DataFrame, outcome: OutcomeColumns
) -> tuple[Regression, Regression]:
    """Fit the outcome and the person-time, which is one for each row without an exposure."""
    y = rows[outcome.name].to_numpy(float)
    per_person = Regression(lambda new: np.ones(len(new)), np.zeros(len(x)))
    if outcome.event is not None and outcome.horizon is not None:
        event, horizon = rows[outcome.event].to_numpy(float), outcome.horizon
        cox = fit_cox(x, y, event)
        residual = censored_residual(cox, x, y, event, horizon)
        return Regression(lambda new: restricted_mean(cox, new, horizon), residual), per_person
    if outcome.exposure is not None:
        exposure = rows[outcome.exposure].to_numpy(float)
        rate, time = fit_glm(POISSON, x, y, np.log(exposure)), fit_glm(GAMMA, x, exposure)
        events = Regression(lambda new: rate(new) * time(new), y - rate(x) * time(x))
        return events, Regression(time, exposure - time(x))
    mean = fit_glm(GAMMA if outcome.log_linear else FAMILIES[outcome.kind], x, y)
    return Regression(mean, y - mean(x)), per_person


def _probability(x: Array, happened: Array) -> Array:
    if happened.all():
        return np.ones(len(x))
    return np.maximum(fit_glm(LOGISTIC, x, happened)(x), LOWEST_PROBABILITY)


def standardised_effect(
    data: pd.DataFrame, covariates: Sequence[str], outcome: OutcomeColumns, target: str = "all"
) -> float:
    """Regress the known outcomes on ``"z"`` and the covariates, and average each arm's fit.

    The average runs over ``"all"`` rows or the ``"treated"``. An arm's rate is its mean events
    over its mean person-time, and a censored time's mean is restricted to the horizon.
    """
    x, known = design_columns(data, covariates), data[outcome.name].notna().to_numpy()
    total, person_time = regressions_of(x[known], data[known], outcome)
    rows = {"all": x, "treated": x[x[:, 0] == 1]}[target]
    control, treated = (
        total.mean(_in_arm(rows, arm)).sum() / person_time.mean(_in_arm(rows, arm)).sum()
        for arm in (0, 1)
    )
    return float(treated - control)


def augmented_effect(
    data: pd.DataFrame, covariates: Sequence[str], outcome: OutcomeColumns
) -> float:
    """Add to each arm's standardised mean its residuals, weighted by inverse probabilities.

    The probabilities of the arm and of a known outcome come from logistic regressions, in a trial
    too. Nothing is cross-fitted.
    """
    x, known = design_columns(data, covariates), data[outcome.name].notna().to_numpy()
    regressions, response = regressions_of(x[known], data[known], outcome), _probability(x, known)
    means = []
    for arm in (0, 1):
        assigned = 1.0 * (x[:, 0] == arm)
        weights = (assigned / _probability(x[:, 1:], assigned) / response)[known]
        total, person_time = (
            each.mean(_in_arm(x, arm)).sum() + weights @ each.residual for each in regressions
        )
        means.append(total / person_time)
    return float(means[1] - means[0])

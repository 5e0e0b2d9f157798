"""Held-out fit beside that of a linear, logistic, count or Cox regression on the same folds."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..features.columns import Columns
from ..outcomes import Observed, Outcome, Prediction
from ..reports.tables import metrics, metrics_on
from ..state import CrossFit, averaged

_MOST_STEPS = 30
# One standard normal prior per standardised coefficient: enough to survive separation.
_RIDGE = 1.0


def compare_fit(fit: CrossFit) -> pd.DataFrame:
    """Set the held-out `metrics` of the `model` beside those of a `regression`.

    The regression is linear, logistic, log-linear or Cox, as suits the outcome. It has main
    effects of the treatment and the covariates, and is cross-fitted on the model's own folds.

    Examples
    --------
    >>> list(fit.compare_fit())
    ['outcome', 'metric', 'model', 'regression']
    """
    sample = fit.sample
    values = Columns.learn(sample.covariates).transform(sample.covariates)
    values = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)
    design = np.column_stack([np.ones(len(sample)), sample.treated - 0.5, values])
    pairs = list(zip(fit.outcomes, sample.observed, strict=True))
    predictions = averaged(
        [
            [_held_out(*pair, design, sample.weights, split.folds) for pair in pairs]
            for split in fit.splits
        ]
    )
    calibrated = tuple(
        outcome.calibrate(observed, sample, prediction)
        for (outcome, observed), prediction in zip(pairs, predictions, strict=True)
    )
    theirs = metrics_on(replace(fit, outcomes=calibrated), predictions, np.full(len(sample), True))
    return metrics(fit).rename(columns={"value": "model"}).assign(regression=theirs["value"])


def coefficients(outcome: Outcome, observed: Observed, design: Array, weights: Array) -> Array:
    """Solve the outcome's own score equations, so that every outcome type has its regression.

    The first column of `design` is the intercept.
    """
    target = outcome.target(observed)
    found = np.zeros(design.shape[1])
    found[0] = target.shift + target.scale * target.start
    ridge = _RIDGE * np.append(1e-9, np.ones(len(found) - 1))
    for _ in range(_MOST_STEPS):
        slope, curvature = outcome.working(observed, design @ found, weights)
        information = design.T @ ((weights * curvature)[:, None] * design) + np.diag(ridge)
        step = np.linalg.solve(information, design.T @ (weights * slope) - ridge * found)
        change = np.abs(design @ step).max() / target.scale
        # A full Newton step can overshoot through an exponential link.
        found += step / max(change / 3, 1)
        if change < 1e-3:
            break
    return found


def _held_out(
    outcome: Outcome, observed: Observed, design: Array, weights: Array, folds: Array
) -> Prediction:
    link = np.empty((len(folds), 2))
    for fold in np.unique(folds):
        held, train = folds == fold, (folds != fold) & observed.present
        found = coefficients(outcome, observed.take(train), design[train], weights[train])
        control = design[held] @ found - found[1] * (design[held, 1] + 0.5)
        seen = design[train] @ found
        link[held] = np.clip(
            control[:, None] + [0, found[1]], seen.min() - np.ptp(seen), seen.max() + np.ptp(seen)
        )
    return Prediction(link, np.zeros(link.shape))

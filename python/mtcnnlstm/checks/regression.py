"""Held-out fit beside that of a linear, logistic, count or Cox regression on the same folds."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.arrays import Array, of_arm
from ..core.threads import in_threads
from ..crossfit.state import CrossFit
from ..data.observed import Values
from ..effects.history_summaries import summarised
from ..effects.imputations import mean_over_imputations
from ..features.columns import Columns
from ..learners.glm import glm
from ..learners.tasks import Prediction, averaged
from ..outcomes import Outcome
from ..outcomes.base import with_rivals
from .held_out import metrics, metrics_on

# One standard normal prior per standardised coefficient: enough to survive separation.
_RIDGE = 1.0


@mean_over_imputations
def compare_fit(fit: CrossFit) -> pd.DataFrame:
    """Set the held-out `metrics` of the `model` beside those of a `regression`.

    The regression is linear, logistic, log-linear or Cox, as suits the outcome. It has main
    effects of the treatment and the covariates, and is cross-fitted on the model's own folds.
    A history enters it by its level, trend, last value and number of readings.

    Examples
    --------
    >>> list(fit.compare_fit())
    ['outcome', 'metric', 'model', 'regression']
    """
    theirs = fit.kept("regression's metrics", lambda: _regression_metrics(fit))
    return metrics(fit).rename(columns={"value": "model"}).assign(regression=theirs["value"])


def _regression_metrics(fit: CrossFit) -> pd.DataFrame:
    sample = fit.sample
    covariates = summarised(fit)
    values = Columns.learn(covariates).transform(covariates)
    values = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)
    codes = sample.coding.main_effects(sample.coding.values - sample.coding.values.mean(axis=0))[0]
    design = np.column_stack([np.ones(len(sample)), of_arm(codes, sample.assigned), values])
    pairs = list(zip(fit.outcomes, sample.observed, strict=True))

    def predicted(folds: Array) -> list[Prediction]:
        rest = design, codes, sample.weights, folds
        return in_threads(lambda pair: _held_out(*pair, *rest), pairs, fit.threads)

    predictions = averaged([predicted(split.folds) for split in fit.splits])
    calibrated = [
        replace(prediction, calibration=outcome.calibrate(observed, sample, prediction))
        for (outcome, observed), prediction in zip(
            pairs, with_rivals(fit.outcomes, predictions), strict=True
        )
    ]
    return metrics_on(fit, calibrated, np.full(len(sample), True))


def _held_out(
    outcome: Outcome, observed: Values, design: Array, codes: Array, weights: Array, folds: Array
) -> Prediction:
    link, arms = np.empty((len(folds), len(codes))), slice(1, 1 + codes.shape[1])
    for fold in np.unique(folds):
        held, train = folds == fold, (folds != fold) & observed.present
        coefficients = glm(
            outcome.likelihood, observed.take(train), design[train], weights[train], _RIDGE
        )
        base = design[held] @ coefficients - design[held, arms] @ coefficients[arms]
        seen = design[train] @ coefficients
        link[held] = np.clip(
            base[:, None] + codes @ coefficients[arms],
            seen.min() - np.ptp(seen),
            seen.max() + np.ptp(seen),
        )
    return Prediction(link, np.zeros(link.shape))

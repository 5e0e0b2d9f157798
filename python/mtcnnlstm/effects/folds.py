"""What each fold's models predict for all rows, which shows what that fold's outcomes changed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array, some_rows
from ..crossfit.state import CrossFit
from ..learners.tasks import Prediction
from .individual import individual_effects

_MOST_ROWS = 20_000


@dataclass(frozen=True)
class FoldEffects:
    """Predicted effects for some `rows` of the fit that have weight: all, up to 20,000.

    Attributes
    ----------
    overall : (outcomes, rows)
        As `cate` gives them for new rows.
    by_fold : (replicates, folds, outcomes, rows)
        By the models that never saw each fold.
    """

    rows: Array
    overall: Array
    by_fold: Array


def fold_effects(fit: CrossFit) -> FoldEffects:
    """Predict them, once for each fit."""
    return fit.kept("fold effects", lambda: _predicted(fit))


def _predicted(fit: CrossFit) -> FoldEffects:
    sample, counted = fit.sample, np.flatnonzero(fit.sample.weights)
    rows = counted[some_rows(len(counted), _MOST_ROWS)]
    overall, members = fit.all_predictions(sample.covariates.take(rows))

    def effects(predictions: list[Prediction]) -> list[Array]:
        return list(individual_effects(fit, predictions).values())

    def calibrated(k: int, number: int, fold: int) -> Prediction:
        """Each arm's baseline hazard holds the average effect, so it must not see the fold."""
        outcome, split, calibration = fit.outcomes[k], fit.splits[number], {}
        if outcome.likelihood.free_origin:
            others = sample.observed[k].only(split.folds != fold)
            calibration = outcome.calibrate(others, sample, split.held_out[k])
        return replace(members[k].take((number, fold)), calibration=calibration)

    by_fold = [
        [
            effects([calibrated(k, number, fold) for k in range(len(members))])
            for fold in range(fit.control.folds)
        ]
        for number in range(len(fit.splits))
    ]
    return FoldEffects(rows, np.array(effects(overall)), np.array(by_fold))

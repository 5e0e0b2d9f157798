"""What each fold's models predict for all rows, which shows what that fold's outcomes changed."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array, some_rows
from ..crossfit.state import CrossFit
from ..learners.tasks import Prediction
from .individual import effects_of

_MOST_ROWS = 20_000


@dataclass(frozen=True)
class FoldEffects:
    """Predicted effects for some `rows` of the fit that have weight: all, up to 20,000.

    Attributes
    ----------
    overall : (outcomes, rows, contrasts)
        As `cate` gives them for new rows.
    by_fold : (replicates, folds, outcomes, rows, contrasts)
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
    sample = sample.take(rows)
    overall, members = fit.all_predictions(sample.covariates)

    def effects(predictions: list[Prediction]) -> Array:
        return effects_of(fit, predictions, fit.treatment.contrasts())

    def calibrated(k: int, number: int, fold: int) -> Prediction:
        """Each arm's baseline hazard holds the average effect, so it must not see the fold.

        It goes with that fold's own link, or the two would each count what the fold changed.
        """
        outcome, own, calibration = fit.outcomes[k], members[k].take((number, fold)), {}
        if outcome.likelihood.free_origin:
            others = sample.observed[k].only(fit.splits[number].folds[rows] != fold)
            calibration = outcome.calibrate(others, sample, own)
        return replace(own, calibration=calibration)

    by_fold = [
        [
            effects([calibrated(k, number, fold) for k in range(len(members))])
            for fold in range(fit.control.folds)
        ]
        for number in range(len(fit.splits))
    ]
    return FoldEffects(rows, effects(overall), np.array(by_fold))

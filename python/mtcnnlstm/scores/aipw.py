"""The augmented inverse probability weighted (AIPW) score, in the parts that estimands share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array, own_arm
from .refit import Refit

if TYPE_CHECKING:
    from ..outcomes import Prediction


@dataclass(frozen=True)
class Scores:
    """The parts of one outcome's doubly robust score.

    Attributes
    ----------
    fitted : (rows, 2)
        Held-out expected outcome under control and under treatment.
    residual : (rows,)
        The outcome less its fitted value in the row's own arm, corrected for censoring and
        weighted for missing outcomes. A missing outcome counts as 0 before any refit.
    propensity, treated : (rows,)
    floored
        The number of rows whose chance of being uncensored was raised to the floor.
    refitted
        What a refit added to the difference between the arms of `fitted`.
    """

    fitted: Array
    residual: Array
    propensity: Array
    treated: Array
    floored: int = 0
    refitted: Array | float = 0.0

    @property
    def predicted(self) -> Array:
        """Each row's effect as its held-out models predict it, without the refit."""
        return self.fitted[:, 1] - self.fitted[:, 0] - self.refitted

    @property
    def arms(self) -> Array:
        """Scores of the two arm means, of shape (rows, 2)."""
        weights = [(1 - self.treated) / (1 - self.propensity), self.treated / self.propensity]
        return self.fitted + np.column_stack(weights) * self.residual[:, None]

    @property
    def effect(self) -> Array:
        """Scores of the average effect."""
        return np.diff(self.arms)[:, 0]


@dataclass(frozen=True)
class Nuisance:
    """The held-out predictions that one outcome's score needs.

    Attributes
    ----------
    folds, propensity : (rows,)
    prediction
        Of the outcome.
    response : (rows,), optional
        The probability that the outcome is known, in the row's own arm.
    censoring : (rows,), optional
        The log relative hazard of censoring, in the row's own arm.
    refit : optional
        Moves what the confounders explain from the residuals to the fitted values.
    """

    folds: Array
    propensity: Array
    prediction: Prediction
    response: Array | None = None
    censoring: Array | None = None
    refit: Refit | None = None

    def scores(self, fitted: Array, residual: Array, treated: Array, floored: int = 0) -> Scores:
        """Complete a score from residuals that are NaN where the outcome is missing."""
        if self.response is not None:
            residual = np.where(np.isnan(residual), 0.0, residual / self.response)
        if self.refit is None:
            return Scores(fitted, residual, self.propensity, treated, floored)
        correction = self.refit.correction(residual)
        fitted, residual = fitted + correction, residual - own_arm(correction, treated)
        return Scores(
            fitted, residual, self.propensity, treated, floored, np.diff(correction)[:, 0]
        )

"""An outcome model's fitted values and residuals, on the scale of an estimand."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, own_arm
from ..inference.estimates import UNBOUNDED, Support
from ..learners.tasks import Prediction


@dataclass(frozen=True)
class Nuisance:
    """The predictions that one outcome's residuals need.

    Attributes
    ----------
    prediction
        Of the outcome.
    folds : (rows,), optional
        With these, whatever else is estimated for a row comes from the other folds.
    censoring : (rows,), optional
        The log relative hazard of censoring, in the row's own arm.
    person_time : (rows, arms), optional
        The expected exposure of a count.
    entry : (rows,), optional
        The log relative hazard of delayed entry, in reversed time.
    """

    prediction: Prediction
    folds: Array | None = None
    censoring: Array | None = None
    person_time: Array | None = None
    entry: Array | None = None

    def parts(self) -> Iterator[tuple[Array, Array]]:
        """Yield a mask of rows, and a mask of the rows that they may learn from."""
        if self.folds is None:
            everybody = np.full(len(self.prediction.link), True)
            yield everybody, everybody
        else:
            yield from ((self.folds == fold, self.folds != fold) for fold in np.unique(self.folds))


@dataclass(frozen=True)
class Residuals:
    """One or more quantities, such as survival at several times, along the last axis.

    Attributes
    ----------
    fitted : (rows, arms, quantities)
        The expected value under each arm.
    residual : (rows, quantities)
        The value less its fitted one, corrected for censoring, and NaN where it is missing.
    derivative : (rows, arms, quantities)
        Of `fitted`, by the link.
    events : (rows,), optional
        The number of events in each row, where the outcome has events.
    ratio
        Whether the estimand is the mean of the first quantity over that of the second.
    floored
        The number of rows whose chance of being uncensored was raised to the floor.
    known : (rows,), optional
        Whether the outcome is known, if those that are not have been given a residual too.
    """

    fitted: Array
    residual: Array
    derivative: Array
    support: Support = UNBOUNDED
    events: Array | None = None
    ratio: bool = False
    floored: int = 0
    known: Array | None = None

    @classmethod
    def of(
        cls, value: Array, fitted: Array, derivative: Array, assigned: Array, support: Support
    ) -> Residuals:
        """Compare an uncensored value with its fitted one."""
        residual = value - own_arm(fitted, assigned)
        events = np.nan_to_num(value) if support.event else None
        return cls(fitted[..., None], residual[:, None], derivative[..., None], support, events)

    def excess(self, assigned: Array) -> Array:
        """Return the first residual; for a ratio, the events beyond those that the rate gives."""
        if not self.ratio:
            return self.residual[:, 0]
        events, time = own_arm(self.fitted, assigned).T
        return self.residual[:, 0] - events / time * self.residual[:, 1]

    def conditional(self, assigned: Array) -> tuple[Array, Array]:
        """Return the estimand given the covariates, of shape (rows, arms), and its residual."""
        per = self.fitted[..., 1] if self.ratio else np.ones(self.fitted.shape[:2])
        return self.fitted[..., 0] / per, self.excess(assigned) / own_arm(per, assigned)

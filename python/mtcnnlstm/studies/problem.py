"""What every estimator is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.control import Control
from ..features.columns import Columns
from ..outcomes import Outcome
from ..study.sample import Sample

SCALES = ("response", "link")


@dataclass(frozen=True)
class Problem:
    """A sample and its prepared outcomes, so that all estimators share one horizon."""

    sample: Sample
    outcomes: tuple[Outcome, ...]
    control: Control
    level: float
    seed: int

    def columns(self) -> Array:
        """Return the covariates as standardised numeric columns with no gaps."""
        covariates = self.sample.covariates
        values = Columns.learn(covariates).transform(covariates)
        values = values[:, np.ptp(values, axis=0) > 0]
        if not values.size:
            return np.zeros((len(values), 1))
        return (values - values.mean(axis=0)) / values.std(axis=0)


@dataclass(frozen=True)
class MethodResult:
    """One estimator's answer for one outcome on one scale. What it cannot give is NaN.

    Attributes
    ----------
    limits
        The confidence limits, unless they are normal ones.
    interval
        What the standard error and the limits come from.
    cate
        Each row's predicted effect, NaN for a row that was not predicted.
    """

    estimate: float = np.nan
    std_error: float = np.nan
    limits: tuple[float, float] | None = None
    interval: str = "none"
    cate: Array | None = None
    note: str = ""


# By outcome name and scale.
MethodResults = dict[tuple[str, str], MethodResult]
Estimator = Callable[[Problem], MethodResults]


def plug_in(cate: Array, weights: Array) -> MethodResult:
    """Average predicted effects. Their spread is not a standard error, so there is none."""
    note = "The mean of predicted effects, which has no valid standard error."
    return MethodResult(float(np.average(cate, weights=weights)), cate=cate, note=note)

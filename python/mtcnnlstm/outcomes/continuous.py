"""A continuous outcome."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import metrics
from ..core.arrays import Array, own_arm
from ..data.observed import Values
from ..learners.likelihoods import Gaussian
from ..learners.tasks import Prediction
from ..study.sample import Sample
from .base import Outcome
from .estimands import Mean


@dataclass(frozen=True)
class Continuous(Outcome):
    """A measurement. The effect is a difference in means.

    Parameters
    ----------
    name
        The column.
    label, unit
        Words for tables and figures, such as "Weight gain" and "kg".

    Examples
    --------
    >>> Continuous("cost").estimand
    'mean'
    """

    link_name = "mean"
    likelihood = Gaussian()
    estimands = (Mean("mean", np.asarray, np.ones_like),)

    def calibrate(self, observed: Values, sample: Sample, prediction: Prediction) -> dict[str, Any]:
        known = observed.present
        fitted = own_arm(prediction.link, sample.assigned)[known]
        return {"sd": metrics.rmse(observed.value[known], fitted, sample.weights[known])}

    def mean(self, prediction: Prediction) -> Array:
        return prediction.link

    def metrics(
        self, observed: Values, assigned: Array, prediction: Prediction, weights: Array
    ) -> dict[str, float]:
        from scipy.stats import norm

        fitted = own_arm(prediction.link, assigned)
        density = norm.logpdf(observed.value, fitted, prediction.calibration["sd"])
        return {
            "rmse": metrics.rmse(observed.value, fitted, weights),
            "log_likelihood": float(weights @ density),
        }

"""A linear, logistic, Poisson or Cox regression, by the outcome's type."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from .base import Observed, Outcome
from .count import Count

_LONGEST_STEP, _TOLERANCE, _MOST_STEPS = 3.0, 1e-4, 100


def glm(
    outcome: Outcome, observed: Observed, design: Array, weights: Array, ridge: float = 1e-6
) -> Array:
    """Return the coefficients of an outcome's link, by Newton steps on its own likelihood.

    One routine serves every type with weights, which the Cox models of statsmodels lack. The
    design must span a constant. The ridge settles collinear and separated columns.
    """
    used = observed.present & (weights > 0)
    observed, design, weights = observed.take(used), design[used], weights[used]
    target = outcome.target(observed)
    prior = ridge * np.eye(design.shape[1])
    constant = np.linalg.solve(design.T @ design + prior, design.sum(axis=0))
    start = coefficients = (target.shift + target.start) * constant
    for _ in range(_MOST_STEPS):
        slope, curvature = _working(outcome, observed, design @ coefficients, weights)
        step = np.linalg.solve(
            design.T @ (design * (weights * curvature)[:, None]) + prior,
            design.T @ (weights * slope) - ridge * (coefficients - start),
        )
        length = np.abs(design @ step).max() / target.scale
        coefficients = coefficients + step * _LONGEST_STEP / max(length, _LONGEST_STEP)
        if length < _TOLERANCE:
            break
    return coefficients


def _working(
    outcome: Outcome, observed: Observed, link: Array, weights: Array
) -> tuple[Array, Array]:
    if not isinstance(outcome, Count):
        return outcome.working(observed, link, weights)
    # Poisson's residuals sum to zero, so each arm's mean is right even if the model is wrong.
    mean = np.exp(link) * observed.extra
    return observed.value - mean, mean

"""A cross-fitted regression of the residuals on the covariates, for the rows' scores.

The penalties that make predictions accurate shrink the outcome model and the propensity in the same
directions, and the product of their errors is a bias. This removes the outcome model's error within
a flexible basis.
"""

import numpy as np

from ..core.arrays import Array, some_rows
from ..data.observed import Values
from ..features.basis import Basis
from ..learners.glm import penalised_glm
from ..learners.likelihoods import Gaussian
from ..numerics.ridge import FREE, Block, Terms
from ..study.sample import Sample
from .terms import nonlinear_blocks

_MOST_ROWS = 20_000


def residual_regression(basis: Basis, residual: Array, sample: Sample, folds: Array) -> Array:
    """Predict each fold's residuals from the other folds', under each arm."""
    ones, assigned, weights = np.ones((len(residual), 1)), sample.assigned, sample.weights
    terms = Terms(
        [
            Block(ones, FREE, by_arm=sample.coding.by_arm),
            Block(basis.linear, 20, 2),
            *nonlinear_blocks(basis),
        ]
    )
    known = np.flatnonzero(~np.isnan(residual) & (weights > 0))
    rows = known[some_rows(len(known), _MOST_ROWS)]
    design, observed = terms.matrix(rows, assigned[rows]), Values(residual[rows])
    coefficients = [
        penalised_glm(Gaussian(), observed, terms, design, (weights * trains)[rows]).coefficients
        for trains in (folds != fold for fold in range(folds.max() + 1))
    ]
    predicted = terms.predict_arms(np.column_stack(coefficients), sample.coding.arms)
    return predicted[np.arange(len(folds)), :, folds]

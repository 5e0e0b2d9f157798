"""Weights that combine the penalty levels, chosen for each fold on the other folds' rows."""

from __future__ import annotations

import numpy as np
from scipy.optimize import nnls

from ..arrays import Array, own_arm
from ..outcomes import Observed, Outcome


def blend_weights(
    outcome: Outcome, observed: Observed, links: Array, treated: Array, weights: Array, folds: Array
) -> Array:
    """Return weights of shape (folds, levels), from held-out links of shape (levels, rows, 2).

    They are at least 0, sum to 1, and take one Newton step on the outcome's likelihood.
    """
    count = folds.max() + 1
    if len(links) == 1:
        return np.ones((count, 1))
    known = observed.present
    own = np.column_stack([own_arm(link, treated) for link in links])[known]
    centre = own.mean(axis=1)
    slope, curvature = outcome.working(observed.take(known), centre, weights[known])
    apart = own - centre[:, None]
    blends = []
    for fold in range(count):
        weight = weights[known] * (folds[known] != fold)
        blends.append(
            simplex_minimum(
                apart.T @ (apart * (weight * curvature)[:, None]), apart.T @ (weight * slope)
            )
        )
    return np.array(blends)


def simplex_minimum(gram: Array, moment: Array) -> Array:
    """Minimise w'Gw - 2 m'w over weights that are at least 0 and sum to 1."""
    size = len(gram)
    scale = np.trace(gram) / size + 1e-300
    root = np.linalg.cholesky(gram / scale + 1e-3 * np.eye(size)).T
    # A heavy extra equation holds the sum at 1.
    found, _ = nnls(
        np.vstack([root, np.full(size, 1e4)]),
        np.append(np.linalg.solve(root.T, moment / scale), 1e4),
    )
    return found / found.sum() if found.any() else np.full(size, 1 / size)

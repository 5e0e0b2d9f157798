"""An almost unpenalised refit of the residuals on the main confounders.

The penalties that make predictions accurate shrink the outcome model and the propensity in the same
directions, and the product of their errors is a bias. Regressing the residuals on a flexible basis
removes the outcome model's error within that basis, at the cost of a little noise.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, chunks

_WAVES, _MOST_CONFOUNDERS, _ROWS_PER_TERM = 6, 8, 16
# The ridge penalty, as a number of rows that say there is nothing left to fit.
_PRIOR_ROWS = 20.0
# On this scale the ridge leaves the arms' intercepts nearly free.
_ARM_SCALE = 10
_CHUNK = 20_000


def confounder_count(rows: float) -> int:
    """Return how many confounders a basis can take with this many effective rows."""
    counts = np.arange(_MOST_CONFOUNDERS + 1)
    terms = counts * (_WAVES + 1) + counts * (counts - 1) / 2
    return int(counts[terms * _ROWS_PER_TERM <= max(rows, 0)].max())


@dataclass(frozen=True)
class Refit:
    """The regression of each fold's residuals, learned on the other folds.

    `confounders` has shape (rows, confounders), and is standardised.
    """

    confounders: Array
    treated: Array
    weights: Array
    folds: Array

    @cached_property
    def _basis(self) -> Array:
        """The arms, each confounder with cosines of its ranks, and the first cosines' products."""
        ranks = np.empty_like(self.confounders)
        for rank, values in zip(ranks.T, self.confounders.T, strict=True):
            _, position, ties = np.unique(values, return_inverse=True, return_counts=True)
            rank[:] = (ties.cumsum() - ties / 2)[position] / len(values)
        waves = [2**0.5 * np.cos(np.pi * wave * ranks) for wave in range(1, _WAVES + 1)]
        first, second = np.triu_indices(ranks.shape[1], 1)
        arms = _ARM_SCALE * np.eye(2, dtype=ranks.dtype)[self.treated]
        return np.hstack([arms, self.confounders, *waves, waves[0][:, first] * waves[0][:, second]])

    @cached_property
    def _blocks(self) -> list[tuple[int, Array]]:
        members = [np.flatnonzero(self.folds == fold) for fold in range(self.folds.max() + 1)]
        return [
            (fold, rows[part])
            for fold, rows in enumerate(members)
            for part in chunks(len(rows), _CHUNK)
        ]

    @cached_property
    def _inverses(self) -> Array:
        size = self._basis.shape[1]
        grams = np.zeros((self.folds.max() + 1, size, size))
        for fold, rows in self._blocks:
            grams[fold] += (self._basis[rows].T * self.weights[rows]) @ self._basis[rows]
        return np.linalg.inv(grams.sum(axis=0) - grams + _PRIOR_ROWS * np.eye(size))

    def correction(self, residual: Array) -> Array:
        """Return what to add to the fitted values of both arms, of shape (rows, 2)."""
        moments = np.zeros(self._inverses.shape[:2])
        for fold, rows in self._blocks:
            moments[fold] += (self.weights[rows] * residual[rows]) @ self._basis[rows]
        slopes = np.einsum("fij,fj->fi", self._inverses, moments.sum(axis=0) - moments)
        correction = np.empty((len(residual), 2))
        for fold, rows in self._blocks:
            shared = self._basis[rows, 2:] @ slopes[fold, 2:]
            correction[rows] = shared[:, None] + _ARM_SCALE * slopes[fold, :2]
        return correction

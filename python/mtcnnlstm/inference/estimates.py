"""Estimates with their covariance, and how weights and clusters bear on it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..core.arrays import Array, chunks


@dataclass(frozen=True)
class Estimates:
    """Estimates, their covariance, and each one's degrees of freedom (infinite if normal)."""

    value: Array
    covariance: Array
    df: Array

    @property
    def error(self) -> Array:
        """The standard errors."""
        return np.sqrt(np.diag(self.covariance))

    def take(self, kept: Array) -> Estimates:
        """Keep some of the estimates."""
        return Estimates(self.value[kept], self.covariance[np.ix_(kept, kept)], self.df[kept])

    def mapped(self, value: Array, jacobian: Array, separate: bool = False) -> Estimates:
        """Apply the delta method to functions with this `value` and `jacobian`.

        The degrees of freedom are the fewest among the parts, or Welch's if the parts' variances
        come from `separate` rows.
        """
        df = np.where(jacobian != 0, self.df, np.inf).min(axis=1, initial=np.inf)
        if separate:
            parts = jacobian**2 * (np.diag(self.covariance) + 1e-300)
            df = 1 / ((parts / parts.sum(axis=1, keepdims=True)) ** 2 @ (1 / self.df))
        return Estimates(value, jacobian @ self.covariance @ jacobian.T, df)

    def for_joint_test(self) -> Estimates:
        """Return them with the covariance that a test of all at once should use."""
        return self


@dataclass(frozen=True)
class Support:
    """The values that an arm's mean can take, and how far one event moves a row's outcome."""

    low: float = -np.inf
    high: float = np.inf
    event: float = 0.0


UNBOUNDED, PROBABILITY = Support(), Support(0, 1, 1)


def totals(values: Array, clusters: Array | None) -> Array:
    """Sum rows within clusters. Without clusters each row stands alone."""
    if clusters is None:
        return values
    if values.ndim == 1:
        return np.bincount(clusters, values)
    return csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters))))) @ values


def in_units(
    count: int, clusters: Array | None, size: int
) -> Iterator[tuple[slice, Array | slice, Array | None]]:
    """Cover `count` rows in chunks of about `size` that keep clusters whole.

    Yield each chunk's units, its rows, and their clusters as numbered within it.
    """
    if clusters is None:
        yield from ((rows, rows, None) for rows in chunks(count, size))
        return
    order, ends = np.argsort(clusters, kind="stable"), np.append(0, np.bincount(clusters).cumsum())
    for units in chunks(len(ends) - 1, max(size * (len(ends) - 1) // count, 1)):
        if len(rows := order[ends[units.start] : ends[units.stop]]):
            yield units, rows, clusters[rows] - units.start


def count_units(counted: Array, clusters: Array | None) -> int:
    """Count the independent rows or clusters among the rows that a mask selects."""
    return int(np.count_nonzero(totals(counted * 1.0, clusters)))


def effective_size(weights: Array) -> float:
    """Return Kish's number of equally weighted rows that would be as precise."""
    return float(weights.sum() ** 2 / (weights @ weights))


def degrees_of_freedom(contributions: Array, clusters: Array | None) -> float:
    """Return Satterthwaite's count of the clusters that carry a variance, less one.

    `contributions` are the weights of the rows' residuals. Equal clusters give G - 1.
    """
    return max(effective_size(totals(contributions**2, clusters)) - 1, 1.0)


def effective_rows(value: Array, weights: Array, clusters: Array | None) -> float:
    """Count the independent rows of equal weight that would give `value` as precise a mean."""
    known = ~np.isnan(value)
    value, weights = value[known], weights[known]
    rows = effective_size(weights)
    if clusters is None:
        return rows
    deviation = weights * (value - np.average(value, weights=weights))
    totals = np.bincount(clusters[known], deviation)
    inflation = (totals @ totals) / max(deviation @ deviation, 1e-300)
    return rows / max(float(inflation), 1.0)


def effective_weights(value: Array, weights: Array, clusters: Array | None) -> Array:
    """Scale the weights to sum to `effective_rows`, so that a penalty in rows keeps its meaning."""
    weights = weights * ~np.isnan(value)
    return weights * effective_rows(value, weights, clusters) / weights.sum()

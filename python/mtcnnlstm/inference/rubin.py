"""Rubin's rules for multiple imputation, with Barnard and Rubin's degrees of freedom."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from .estimates import Estimates


def rubin(imputations: Sequence[Estimates], most_df: float = np.inf) -> Estimates:
    """Pool them. As in mice, the first gives the complete-data degrees of freedom."""
    first, count = imputations[0], len(imputations)
    if count == 1:
        return first
    values = np.array([each.value for each in imputations])
    between = (1 + 1 / count) * np.atleast_2d(np.cov(values, rowvar=False))
    within = np.mean([each.covariance for each in imputations], axis=0)
    complete = Estimates(values.mean(axis=0), within, np.minimum(first.df, most_df))
    return Imputed.of(complete, between, count)


def barnard_rubin(share: Array, between_df: float, complete_df: Array | float) -> Array:
    """Return the degrees of freedom, where this `share` of a variance is between imputations."""
    observed = (1 - share) * complete_df * (1 - 2 / (complete_df + 3))
    with np.errstate(divide="ignore"):
        return 1 / (share**2 / between_df + 1 / observed)


def between_share(between: Array, total: Array) -> Array:
    """Return lambda, which is 0 for a constant and always below 1."""
    return np.clip(between / np.where(total > 0, total, 1), 0, 1 - 1e-9)


@dataclass(frozen=True)
class Imputed(Estimates):
    """Pooled estimates that keep both parts of their covariance, so a contrast gets its own df.

    Attributes
    ----------
    complete
        With the mean covariance within imputations, and the complete-data degrees of freedom.
    between, count
        The covariance between the m imputations, times 1 + 1 / m; and m.
    """

    complete: Estimates
    between: Array
    count: int

    @classmethod
    def of(cls, complete: Estimates, between: Array, count: int) -> Imputed:
        """Add up the two parts."""
        total = complete.covariance + between
        df = barnard_rubin(between_share(np.diag(between), np.diag(total)), count - 1, complete.df)
        return cls(complete.value, total, df, complete, between, count)

    @property
    def missing_information(self) -> Array:
        """The fraction of missing information, adjusted for the number of imputations."""
        share = between_share(np.diag(self.between), np.diag(self.covariance))
        return share + (1 - share) * 2 / (self.df + 3)

    def take(self, kept: Array) -> Estimates:
        return self.of(self.complete.take(kept), self.between[np.ix_(kept, kept)], self.count)

    def mapped(self, value: Array, jacobian: Array, separate: bool = False) -> Estimates:
        complete = self.complete.mapped(value, jacobian, separate)
        return self.of(complete, jacobian @ self.between @ jacobian.T, self.count)

    def for_joint_test(self) -> Estimates:
        """A few imputations cannot show a whole matrix, so one mean inflation serves, as in D1."""
        complete = self.complete
        scale = 1 / np.where(complete.error > 0, complete.error, np.inf)
        within, between = (
            each * np.outer(scale, scale) for each in (complete.covariance, self.between)
        )
        inverse = np.linalg.pinv(within, 1e-9, hermitian=True)
        rank = max(round(np.trace(inverse @ within)), 1)
        increase = np.trace(inverse @ between) / rank
        df = barnard_rubin(increase / (1 + increase), rank * (self.count - 1), complete.df)
        return Estimates(self.value, (1 + increase) * complete.covariance, df)

"""The score table: each arm's mean in a target and its subgroups, and each row's part in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from ..core.arrays import Array
from ..inference.estimates import Estimates, Support, count_units, degrees_of_freedom, totals
from ..study.sample import Sample
from .balancing import Balancing
from .residuals import Residuals

# An arm's variance is at least that of this many events, however few were seen.
_FEWEST_EVENTS = 1.5
_FEWEST_DF_FROM_TAILS = 10


@dataclass(frozen=True)
class Target:
    """Whom to average over.

    Attributes
    ----------
    weights : (rows, groups)
        Each column sums to 1.
    random : (rows, groups)
        The part of the weights that counts as random. That is all of them for a population, and
        for the rows at hand only the part that stands in for an unknown propensity.
    members : (rows, groups)
        The rows of each group, whether the target weighs them or not.
    """

    weights: Array
    random: Array
    members: Array

    @classmethod
    def of(
        cls, name: str, rows: Sample, propensities: Array, groups: Array | None, sample: bool
    ) -> Target:
        """Weigh each row. `groups` numbers each row's group, or is -1."""
        inside = rows.treatment.membership(name, propensities, rows.assigned)
        in_group = 1.0 if groups is None else groups[:, None] == np.arange(groups.max() + 1)
        member = rows.weights[:, None] * in_group
        member /= inside @ member
        unknown = (inside - rows.treatment.population(name, propensities)) * (name == "overlap")
        random = unknown if sample else inside
        return cls(member * inside[:, None], member * random[:, None], member > 0)


@dataclass(frozen=True)
class Influence:
    """Estimates with each row's part in their error.

    Attributes
    ----------
    rows : (rows, estimates)
    imbalance : (estimates, estimates)
        The covariance of the further error from what the weights leave unbalanced.
    """

    value: Array
    rows: Array
    imbalance: Array
    df: Array

    def estimates(self, clusters: Array | None) -> Estimates:
        """Sum the parts into a covariance."""
        parts = totals(self.rows, clusters)
        return Estimates(self.value, parts.T @ parts + self.imbalance, self.df)

    def effects(
        self, sample: Sample, contrasts: Array | None = None, fixed: bool = False
    ) -> Influence:
        """Compare each run of arm means, by the treatment's default contrasts or by others.

        If the rows are `fixed`, so are contrasts that they define, as they do a dose's slope.
        """
        means = self.value.reshape(-1, sample.coding.arms)
        own = sample.treatment.contrasts().weights if contrasts is None else contrasts
        jacobian = np.kron(np.eye(len(means)), own)
        rows, imbalance = self.rows @ jacobian.T, jacobian @ self.imbalance @ jacobian.T
        if contrasts is None and not fixed:
            further = sample.treatment.contrast_influence(means, sample.assigned, sample.weights)
            rows = rows if further is None else rows + further
        estimates = self.estimates(sample.clusters)
        df = estimates.mapped(
            jacobian @ self.value, jacobian, sample.separate_arms or sample.coding.ordered
        ).df
        if sample.coding.ordered:  # Neighbouring doses rest on the same rows.
            df = np.minimum(df, np.where(jacobian != 0, self.df, 0).max(axis=1, initial=1))
        return Influence(jacobian @ self.value, rows, imbalance, df)


@dataclass(frozen=True)
class ScoreTable(Influence):
    """Arm means that run through quantities, within those through groups, and last through arms.

    Attributes
    ----------
    size
        The number of equally weighted rows that would be as precise as each mean's weights.
    shortfall
        What a mean's variance lacks because its arm had hardly any events.
    known, events : (groups, arms)
        The rows with a known outcome, and their events; NaN if the outcome has no events.
    floored
        As in `Residuals`.
    """

    size: Array
    shortfall: Array
    support: Support
    known: Array
    events: Array
    floored: int

    @classmethod
    def of(cls, balancing: Balancing, residuals: Residuals, target: Target) -> ScoreTable:
        """Adjust one outcome's residuals, and average the result."""
        (adjusted, errors), clusters = balancing.applied(residuals), balancing.clusters
        weights, unbalanced = balancing.residual_weights(target.weights)
        dispersion = (errors.T * balancing.weights) @ errors / balancing.weights.sum()
        # Both parts of the influence are of shape (rows, quantities, groups * arms).
        value = np.einsum("ig,iaq->qga", target.weights, adjusted)
        noise = errors[:, :, None] * weights[:, None]
        units = np.array([count_units(each > 0, clusters) for each in target.weights.T])
        random = target.random * np.sqrt(units / np.maximum(units - 1, 1))
        spread = (adjusted.transpose(0, 2, 1)[:, :, None] - value) * random[:, None, :, None]
        value, spread = value.reshape(len(value), -1), spread.reshape(noise.shape)
        imbalance = np.kron(dispersion, unbalanced)
        if residuals.ratio:
            gradient = np.array([1 / value[1], -value[0] / value[1] ** 2])
            value, imbalance = value[:1] / value[1], gradient.T @ dispersion @ gradient * unbalanced
            noise, spread = np.sum(noise * gradient, axis=1), np.sum(spread * gradient, axis=1)
        noise, spread = noise.reshape(len(noise), -1), spread.reshape(len(noise), -1)
        squares, support = totals(noise, clusters) ** 2, residuals.support
        size = np.tile(1 / np.sum(weights**2, axis=0), len(value))
        df = np.tile([degrees_of_freedom(each, clusters) for each in weights.T], len(value))
        # A far dose can rest on less than a row, and yet an event is no larger there.
        least = _FEWEST_EVENTS * (support.event / np.maximum(size, 2)) ** 2
        shortfall = np.maximum(least - squares.sum(axis=0), 0)
        if np.isinf(support.high):
            df = np.where(shortfall > 0, df, _with_tails(df, squares))
        return cls(
            np.clip(value.ravel(), support.low, support.high),
            noise + spread,
            imbalance,
            np.maximum(df * balancing.residual_share, 1),
            size,
            shortfall,
            support,
            *_counts(balancing, residuals, target),
            residuals.floored,
        )


def side_by_side(tables: Sequence[Influence]) -> Influence:
    """Join several outcomes' tables."""
    value, rows, df = (
        np.hstack([getattr(table, name) for table in tables]) for name in ("value", "rows", "df")
    )
    return Influence(value, rows, block_diag(*(table.imbalance for table in tables)), df)


def _counts(balancing: Balancing, residuals: Residuals, target: Target) -> tuple[Array, Array]:
    counted = (balancing.weights > 0) & (True if residuals.known is None else residuals.known)
    nearest = balancing.assigned.round()[:, None] == np.arange(balancing.coding.arms)
    known = 1.0 * counted[:, None] * nearest
    events = np.nan if residuals.events is None else residuals.events[:, None]
    return (target.members.T @ known).astype(int), target.members.T @ (known * events)


def _with_tails(df: Array, squares: Array) -> Array:
    """Lower the degrees of freedom where heavy tails leave a variance to a few rows."""
    shares = squares / np.maximum(squares.sum(axis=0), 1e-300)
    excess = np.sum(shares**2, axis=0) - 1 / (df + 1)
    return np.minimum(df, np.maximum(2 / np.maximum(excess, 1e-300), _FEWEST_DF_FROM_TAILS))

"""The adjustment behind every average effect: one ridge regression of residuals, on all rows.

Adding its predictions to the outcome model's equals adding a weighted sum of the residuals, with
the least variable weights that nearly balance the regression's terms. This is augmented minimax
linear estimation (Hirshberg and Wager, 2021). docs/method.md has the formulas.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ..core.arrays import Array, of_arm, own_arm
from ..core.threads import in_parts
from ..features.coding import Coding
from ..inference.estimates import in_units, totals
from ..learners.tasks import Task
from ..numerics.ridge import Solver, Terms
from .residuals import Residuals

_ROUNDS = 6
_MOST_LEVERAGE = 0.999


@dataclass(frozen=True)
class Start:
    """What the adjustment needs to know about the outcome model's link, of shape (rows, arms).

    Attributes
    ----------
    replaced
        The part that the regression estimates again, and that it shrinks towards zero.
    optimism
        The part that is due to a row's own outcome. It is put back into the residuals whose
        squares give the variance.
    doubt
        How much is replaced, from 0 to 1, of the network's effect as it follows selection.
    """

    replaced: Array
    optimism: Array
    doubt: float


@dataclass(frozen=True)
class Balancing:
    """A weighted ridge regression, as a linear map that serves any residuals of one outcome.

    Attributes
    ----------
    weights : (rows,)
        Zero where the outcome is missing.
    derivative : (rows, arms)
        Multiplies the terms, so that they act on the scale of the link. Its mean is 1.
    penalties
        Of each block.
    solver
        Of the penalised Gram matrix.
    main, coefficients
        The residuals that it was learned from, and the regression of their `excess`.
    """

    terms: Terms
    start: Start
    coding: Coding
    assigned: Array
    weights: Array
    clusters: Array | None
    derivative: Array
    penalties: Array
    solver: Solver
    main: Residuals
    coefficients: Array

    @classmethod
    def learn(
        cls,
        terms: Terms,
        start: Start,
        residuals: Residuals,
        task: Task,
        weights: Array,
        penalties: Array | None = None,
    ) -> Balancing:
        """Learn it, and unless given its `penalties`, from the residuals of the main estimand."""
        assigned, residual = task.assigned, residuals.excess(task.assigned)
        weights, residual = weights * ~np.isnan(residual), np.nan_to_num(residual)
        signed = own_arm(residuals.derivative[..., 0], assigned)
        derivative = residuals.derivative[..., 0] / np.average(signed, weights=weights)
        working = residual + signed * own_arm(start.replaced, assigned)
        root = np.sqrt(weights * own_arm(derivative, assigned))

        def sums(rows: slice, matrix: Array) -> tuple[Array, Array]:
            moment = (weights[rows] * working[rows]) @ matrix
            matrix *= root[rows, None]
            return matrix.T @ matrix, moment

        gram, moment = reduce(_added, terms.by_chunk(sums, assigned))
        if penalties is None:
            held_out = residual + signed * own_arm(start.optimism, assigned)
            dispersion = np.average(held_out**2, weights=weights) + 1e-300
            penalties = terms.learn_penalties(gram, moment, dispersion, terms.penalties, _ROUNDS)
        solver = terms.solver(gram, penalties)
        rows_of = task.coding, assigned, weights, task.clusters
        return cls(
            terms, start, *rows_of, derivative, penalties, solver, residuals, solver.solve(moment)
        )

    def applied(self, residuals: Residuals) -> tuple[Array, Array]:
        """Return the `adjusted` values and the rows' noise. Several targets share the main ones."""
        return self._main_applied if residuals is self.main else self._applied(residuals)

    @cached_property
    def _main_applied(self) -> tuple[Array, Array]:
        return self._applied(self.main)

    def _applied(self, residuals: Residuals) -> tuple[Array, Array]:
        adjusted = self.adjusted(residuals)
        return adjusted, self._errors(residuals, adjusted)

    def adjusted(self, residuals: Residuals) -> Array:
        """Return the adjusted fitted values, of shape (rows, arms, quantities)."""
        replaced = self._on_scale(self.start.replaced, residuals)
        if residuals is self.main and not residuals.ratio:
            change = self._predicted(self.coefficients[:, None])
        else:
            change = self._regressed(residuals.residual + own_arm(replaced, self.assigned))
        return residuals.fitted - replaced + change

    def _errors(self, residuals: Residuals, adjusted: Array) -> Array:
        """Return what stands in for each row's noise, of shape (rows, quantities).

        That is its residual after adjustment, enlarged for its leverage as in HC2. With clusters,
        it is the cluster's mean and its contrasts between arms that are enlarged, as in CR2.
        """
        left = residuals.residual + own_arm(residuals.fitted - adjusted, self.assigned)
        if self.start.optimism.any():
            optimism = own_arm(self._on_scale(self.start.optimism, residuals), self.assigned)
            left += optimism - own_arm(self._regressed(optimism), self.assigned)
        left = np.where(self.weights[:, None] > 0, left, 0)
        own = own_arm(self.derivative, self.assigned)
        for direction, size, leverage in self._leverages:
            along = totals((self.weights * direction)[:, None] * left, self.clusters)
            extra = along * (((1 - leverage) ** -0.5 - 1) / size)[:, None]
            left = left + (own * direction)[:, None] * extra[self._units]
        return left

    def residual_weights(self, target: Array) -> tuple[Array, Array]:
        """Return the weights of the residuals in some targets' arm means, and what they leave.

        `target` is of shape (rows, targets), and its columns sum to 1. The weights are of shape
        (rows, targets * arms). The second result, times the noise variance, is the prior covariance
        of the error that comes from the terms that stay unbalanced.
        """
        means = self.terms.arm_totals(target, self.derivative)
        solved = self.solver.solve(means.reshape(len(means), -1))
        weights = self.weights[:, None] * self.terms.predict(solved, self.assigned)
        return weights, (solved.T * self.penalties[self.terms.membership]) @ solved

    @property
    def residual_share(self) -> float:
        """The share of the rows' degrees of freedom that the regression leaves."""
        df = np.sum(1 - self.penalties[self.terms.membership] * self.solver.diagonal)
        return max(1 - df / np.count_nonzero(self.weights), 0.1)

    def _on_scale(self, link: Array, residuals: Residuals) -> Array:
        own = own_arm(residuals.derivative, self.assigned)
        return (self.derivative * link)[..., None] * np.average(own, 0, self.weights)

    def _regressed(self, values: Array) -> Array:
        weighted = self.weights[:, None] * np.nan_to_num(values)
        moments = self.terms.by_chunk(lambda rows, each: each.T @ weighted[rows], self.assigned)
        return self._predicted(self.solver.solve(reduce(np.add, moments)))

    def _predicted(self, coefficients: Array) -> Array:
        return self.derivative[..., None] * self.terms.predict_arms(coefficients, self.coding.arms)

    @property
    def _units(self) -> Array:
        return np.arange(len(self.assigned)) if self.clusters is None else self.clusters

    @cached_property
    def _leverages(self) -> list[tuple[Array, Array, Array]]:
        """List directions within the units, with each unit's size and leverage along them."""
        units, weights = self._units, self.weights * own_arm(self.derivative, self.assigned)
        directions = [np.ones(len(units))]
        if self.clusters is not None:
            for code in of_arm(self.coding.values[:, : self.coding.modified], self.assigned).T:
                for earlier in directions:
                    along = np.bincount(units, weights * code * earlier)
                    code = code - earlier * (along / _positive(units, weights * earlier**2))[units]
                directions.append(code)
        squares = np.empty((len(directions), units.max() + 1))

        def fill(chunk: tuple[slice, Array | slice, Array | None]) -> None:
            some, rows, within = chunk
            matrix = self.terms.matrix(rows, self.assigned[rows])
            for square, direction in zip(squares, directions, strict=True):
                sums = totals((weights[rows] * direction[rows])[:, None] * matrix, within)
                square[some] = self.solver.leverages(sums)

        list(in_parts(fill, in_units(len(units), self.clusters, self.terms.chunk)))
        sizes = [_positive(units, weights * direction**2) for direction in directions]
        return [
            (direction, size, np.minimum(square / size, _MOST_LEVERAGE))
            for direction, size, square in zip(directions, sizes, squares, strict=True)
        ]


def _added(one: tuple[Array, Array], other: tuple[Array, Array]) -> tuple[Array, Array]:
    return one[0] + other[0], one[1] + other[1]


def _positive(units: Array, values: Array) -> Array:
    return np.maximum(np.bincount(units, values), 1e-12)

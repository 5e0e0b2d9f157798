"""Ridge regression whose penalties are learned, block by block, by empirical Bayes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np
from scipy.linalg import lapack

from ..core.arrays import Array, chunks, of_arm, own_arm
from ..core.rowwise import Rowwise
from ..core.threads import in_parts

FREE = 1e-6
_CHUNK_VALUES, _NARROWEST_BAND = 500_000, 48


@dataclass(frozen=True)
class Block:
    """Columns of a regression whose coefficients share one normal prior.

    Attributes
    ----------
    values : (rows, columns), or (rows, arms, columns) if they depend on the arm
    penalty
        The noise variance over the prior variance: the number of rows that the prior is worth.
    prior_df
        How many coefficients' worth of evidence stands behind `penalty`. If infinite, it is fixed.
    ceiling
        The most that learning may raise the penalty to.
    by_arm : (arms, copies), optional
        The columns enter once for each column of this, multiplied by its entry for the row's arm.
    by_group : (rows,), optional
        The columns enter once for each group, numbered from 0.
    """

    values: Rowwise
    penalty: float
    prior_df: float = np.inf
    ceiling: float = field(default=np.inf, kw_only=True)
    by_arm: Array | None = field(default=None, kw_only=True)
    by_group: Array | None = field(default=None, kw_only=True)

    @cached_property
    def _groups(self) -> Array:
        return np.arange(1 if self.by_group is None else self.by_group.max() + 1)

    @property
    def width(self) -> int:
        """The number of its coefficients."""
        copies = 1 if self.by_arm is None else self.by_arm.shape[1]
        return self.values.shape[-1] * copies * len(self._groups)

    def matrix(self, rows: Array | slice, arm: Array) -> Array:
        """Return its columns for some rows, had they been in these arms."""
        values = self.values[rows]
        values = values if values.ndim == 2 else own_arm(values, arm)
        if self.by_arm is not None:
            values = _interacted(of_arm(self.by_arm, arm), values)
        if self.by_group is not None:
            values = _interacted(self.by_group[rows, None] == self._groups, values)
        return values

    def predict_arms(self, rows: slice, coefficients: Array) -> Array:
        """Multiply by coefficients of shape (width, sets), for a result of (arms, rows, sets)."""
        codes = np.ones((1, 1)) if self.by_arm is None else self.by_arm
        shaped = coefficients.reshape(len(self._groups), codes.shape[1], self.values.shape[-1], -1)
        by_arm = np.einsum("ak,gkcs->agcs", codes, shaped)
        return self._uncoded(rows) @ by_arm.reshape(len(codes), -1, shaped.shape[-1])

    def arm_totals(self, rows: slice, weights: Array) -> Array:
        """Sum its columns under weights of shape (arms, rows, sets), into (width, sets, arms)."""
        arms, _, sets = weights.shape
        codes = np.ones((arms, 1)) if self.by_arm is None else self.by_arm
        sums = (self._uncoded(rows).swapaxes(1, 2) @ weights).reshape(
            arms, len(self._groups), -1, sets
        )
        return np.einsum("ak,agcs->gkcsa", codes, sums).reshape(-1, sets, arms)

    def _uncoded(self, rows: slice) -> Array:
        """Return its columns before `by_arm`, along a first axis of the arms or of length 1."""
        values = self.values[rows]
        each = values[None] if values.ndim == 2 else values.swapaxes(0, 1)
        if self.by_group is None:
            return each.astype(float)
        inside = self.by_group[rows, None] == self._groups
        return np.array([_interacted(inside, own) for own in each], float)


def _interacted(one: Array, other: Array) -> Array:
    width = one.shape[1] * other.shape[1]
    return (one[:, :, None] * other[:, None]).reshape(len(one), width)


@dataclass(frozen=True)
class Solver:
    """The inverse of `upper.T @ upper`, which is a Gram matrix with a `ridge` on its diagonal."""

    upper: Array
    ridge: Array

    def solve(self, moment: Array) -> Array:
        """Multiply by the inverse."""
        return lapack.dpotrs(self.upper, moment)[0]

    def leverages(self, matrix: Array) -> Array:
        """Return the diagonal of `matrix @ inverse @ matrix.T`."""
        # The root is triangular, so a band of its columns needs only the rows down to its end.
        bands = chunks(len(self.upper), max(len(self.upper) // 4 + 1, _NARROWEST_BAND))
        parts = (matrix[:, : each.stop] @ self._root[: each.stop, each] for each in bands)
        return reduce(np.add, (np.einsum("ij,ij->i", each, each) for each in parts))

    @cached_property
    def _root(self) -> Array:
        """The inverse is this times its transpose."""
        return lapack.dtrtri(self.upper)[0]

    @cached_property
    def diagonal(self) -> Array:
        """That of the inverse."""
        return np.einsum("ij,ij->i", self._root, self._root)

    @property
    def df(self) -> float:
        """The regression's degrees of freedom."""
        return float(np.sum(1 - self.ridge * self.diagonal))


@dataclass(frozen=True)
class Terms:
    """The blocks of one regression. Its matrix is built in chunks of rows, to bound the memory."""

    blocks: Sequence[Block]

    @cached_property
    def membership(self) -> Array:
        """The block of each coefficient."""
        return np.arange(len(self.blocks)).repeat([block.width for block in self.blocks])

    @property
    def penalties(self) -> Array:
        """Each block's penalty before any learning."""
        return np.array([block.penalty for block in self.blocks])

    @property
    def chunk(self) -> int:
        """The number of rows to build at a time."""
        return max(_CHUNK_VALUES // len(self.membership), 1000)

    def matrix(self, rows: Array | slice, arm: Array) -> Array:
        """Return all columns for some rows, had they been in these arms."""
        return np.hstack([block.matrix(rows, arm) for block in self.blocks], dtype=float)

    def by_chunk[Result](
        self, work: Callable[[slice, Array], Result], arm: Array
    ) -> Iterator[Result]:
        """Work on chunks of rows and their columns, where `arm` has an entry for every row."""
        some = chunks(len(arm), self.chunk)
        return in_parts(lambda rows: work(rows, self.matrix(rows, arm[rows])), some)

    def predict(self, coefficients: Array, arm: Array) -> Array:
        """Multiply every row's columns by the coefficients."""
        return np.concatenate(list(self.by_chunk(lambda _, matrix: matrix @ coefficients, arm)))

    def predict_arms(self, coefficients: Array, arms: int) -> Array:
        """Predict by coefficients of shape (width, sets), for a result of (rows, arms, sets)."""
        predicted = np.zeros((arms, len(self.blocks[0].values), coefficients.shape[1]))

        def fill(rows: slice) -> None:
            for block, own in self._spans:
                predicted[:, rows] += block.predict_arms(rows, coefficients[own])

        list(in_parts(fill, chunks(predicted.shape[1], self.chunk)))
        return predicted.swapaxes(0, 1)

    def arm_totals(self, weights: Array, by_arm: Array) -> Array:
        """Sum the columns under each arm, into shape (width, sets, arms).

        A row counts by its `weights` (rows, sets) times its entry of `by_arm` (rows, arms).
        """

        def totals(rows: slice) -> Array:
            both = by_arm[rows].T[..., None] * weights[rows]
            return np.concatenate([block.arm_totals(rows, both) for block, _ in self._spans])

        return reduce(np.add, in_parts(totals, chunks(len(weights), self.chunk)))

    @cached_property
    def _spans(self) -> list[tuple[Block, Array]]:
        """The blocks that have any coefficients, each with a mask of them."""
        return [(each, self.membership == j) for j, each in enumerate(self.blocks) if each.width]

    def solver(self, gram: Array, penalties: Array) -> Solver:
        """Factorise the penalised Gram matrix."""
        # The last term keeps collinear columns positive definite in spite of rounding.
        ridge = penalties[self.membership] + 1e-11 * np.diag(gram)
        penalised = gram.copy()
        penalised[np.diag_indices(len(gram))] += ridge
        return Solver(np.linalg.cholesky(penalised).T, ridge)

    def learn_penalties(
        self, gram: Array, moment: Array, dispersion: float, start: Array, rounds: int
    ) -> Array:
        """Take some `rounds` of `updated_penalties`. `gram` is X'WX and `moment` is X'Wy."""
        penalties = start
        for _ in range(rounds * any(np.isfinite(block.prior_df) for block in self.blocks)):
            solver = self.solver(gram, penalties)
            penalties = self.updated_penalties(penalties, solver, solver.solve(moment), dispersion)
        return np.minimum(penalties, [block.ceiling for block in self.blocks])

    def updated_penalties(
        self, penalties: Array, solver: Solver, coefficients: Array, dispersion: float
    ) -> Array:
        """Move the penalties behind some coefficients towards the mode of their marginal posterior.

        This is MacKay's update, degrees of freedom over the sum of squared coefficients, with
        `prior_df` added to both.
        """
        prior_df = np.array([block.prior_df for block in self.blocks])
        learned, updated, count = np.isfinite(prior_df), penalties.copy(), len(self.blocks)
        shares = 1 - penalties[self.membership] * solver.diagonal
        df = np.bincount(self.membership, shares, count) + prior_df
        squares = np.bincount(self.membership, coefficients**2, count) / dispersion
        updated[learned] = df[learned] / (squares + prior_df / self.penalties)[learned]
        return updated

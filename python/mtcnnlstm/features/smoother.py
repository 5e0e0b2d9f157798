"""Penalised B-spline smoothing of each row across its columns.

The coefficients are linear in the row, so one matrix smooths all rows.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.errors import InputError
from ..data.columns import refuse_rows
from .matrices import column_names, like, read_matrix

MapMaker = Callable[[Array, int, float], Array]
_DEGREE = 3


def basis(at: Array, ends: Array, size: int, derivative: int = 0) -> Array:
    """Evaluate `size` cubic B-splines, with even knots between `ends`: shape (points, size)."""
    from scipy.interpolate import BSpline

    knots = np.pad(np.linspace(ends[0], ends[1], size - _DEGREE + 1), _DEGREE, mode="edge")
    return BSpline(knots, np.eye(size), _DEGREE)(at, derivative)


def smoothing_map(grid: Array, size: int, penalty: float) -> Array:
    """Return the matrix, of shape (size, points), from values on `grid` to coefficients."""
    ends = grid[[0, -1]]
    breaks, step = np.linspace(ends[0], ends[1], size - _DEGREE + 1, retstep=True)
    # Second derivatives are linear between knots, so two Gauss points integrate products exactly.
    nodes = (breaks[:-1, None] + step * (1 + np.array([-1, 1]) / np.sqrt(3)) / 2).ravel()
    roughness = np.sqrt(penalty * step / 2) * basis(nodes, ends, size, 2)
    design = np.vstack([basis(grid, ends, size), roughness])
    if np.linalg.matrix_rank(design) < size:
        raise InputError(
            f"These {len(grid)} columns do not determine {size} splines. Lower `n_basis`, or give "
            "a moderate positive `penalty`."
        )
    return np.linalg.pinv(design)[:, : len(grid)]


_MAKER: ContextVar[MapMaker] = ContextVar("smoothing map", default=smoothing_map)


@contextmanager
def maps_from(maker: MapMaker) -> Iterator[None]:
    """Take smoothing maps from `maker` in place of `smoothing_map`. R passes fda's this way."""
    token = _MAKER.set(maker)
    try:
        yield
    finally:
        _MAKER.reset(token)


@dataclass(repr=False, eq=False)
class SplineSmoother:
    """Treats each row as a curve over its columns, and returns its cubic B-spline coefficients.

    They minimise the squared error plus `penalty` times the integral of the squared second
    derivative. This suits columns that are measurements along a real curve. On unordered columns
    it discards most of them (see `degrees_of_freedom`), and the result depends on their order.

    Parameters
    ----------
    n_basis, penalty
        The number of splines and the roughness penalty. The defaults are the functional paper's.
    grid
        Where the columns lie, in increasing order. By default, evenly on [0, 1].
    standardize
        Whether each column is first scaled by its training mean and standard deviation.

    Attributes
    ----------
    map : (n_basis, columns)
        Takes a scaled row to its coefficients.

    Examples
    --------
    >>> columns = study.data[list(study.covariates)]
    >>> smoother = SplineSmoother().fit(columns)
    >>> smoother.transform(columns.head(2)).shape
    (2, 15)
    >>> round(smoother.degrees_of_freedom, 1)
    2.9
    """

    n_basis: int = 15
    penalty: float = 0.01
    grid: ArrayLike | None = None
    standardize: bool = True
    names: tuple[str, ...] = ()
    centre: Array | None = None
    spread: Array | None = None
    map: Array | None = None

    def fit(self, data: Any, y: object = None) -> SplineSmoother:
        """Learn the scaling and the map from a table or a matrix. `y` is ignored."""
        # Four splines have no inner knot, and fda's penalty is then not the integral.
        if not isinstance(self.n_basis, Integral) or self.n_basis < 5:
            raise InputError(f"`n_basis` must be a whole number of at least 5: {self.n_basis!r}.")
        if not isinstance(self.penalty, Real) or not 0 <= self.penalty < np.inf:
            raise InputError(f"`penalty` must be a number of at least 0: {self.penalty!r}.")
        names = column_names(data)
        values = _complete(read_matrix(data, names), names)
        count, width = values.shape
        grid = self._points(width)
        centre, spread = np.zeros(width), np.ones(width)
        if self.standardize:
            if count < 2:
                raise InputError("Standardising needs two rows. Add rows, or turn it off.")
            centre = values.mean(axis=0)
            spread = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0, ddof=1), 1)
        matrix = np.ones((self.n_basis, 1))  # One point gives a constant curve.
        if width > 1:
            matrix = np.array(_MAKER.get()(grid, self.n_basis, self.penalty), dtype=float)
        self.names, self.centre, self.spread, self.map = names, centre, spread, matrix
        return self

    def transform(self, data: Any) -> Any:
        """Return each row's coefficients: a table for a table, and otherwise a matrix."""
        names = [f"spline_{k + 1}" for k in range(self.n_basis)]
        return like(data, self._coefficients(data), names)

    def fit_transform(self, data: Any, y: object = None) -> Any:
        """Learn from the data, and transform it."""
        return self.fit(data).transform(data)

    def curves(self, data: Any, at: ArrayLike | None = None) -> Array:
        """Evaluate each row's curve, on the standardised scale, at the grid or at other points."""
        return self._coefficients(data) @ self._basis(at).T

    @property
    def degrees_of_freedom(self) -> float:
        """How many of the columns' dimensions survive: the trace of the smoother's hat matrix."""
        return float(np.trace(self._basis(None) @ self._fitted_map()))

    def __repr__(self) -> str:
        kept = "" if self.map is None else f", degrees_of_freedom={self.degrees_of_freedom:.3g}"
        return f"SplineSmoother(n_basis={self.n_basis}, penalty={self.penalty}{kept})"

    def _fitted_map(self) -> Array:
        if self.map is None:
            raise InputError("The smoother has no training data. Call `fit` first.")
        return self.map

    def _coefficients(self, data: Any) -> Array:
        linear = self._fitted_map()
        values = _complete(read_matrix(data, self.names, linear.shape[1]), self.names)
        return (values - np.asarray(self.centre)) / np.asarray(self.spread) @ linear.T

    def _basis(self, at: ArrayLike | None) -> Array:
        grid = self._points(self._fitted_map().shape[1])
        ends = grid[[0, -1]] if len(grid) > 1 else grid[0] + np.arange(2)
        points = grid if at is None else np.asarray(at, dtype=float).ravel()
        if not np.all((points >= ends[0]) & (points <= ends[1])):
            raise InputError(f"`at` must lie within the grid, from {ends[0]:g} to {ends[1]:g}.")
        return basis(points, ends, self.n_basis)

    def _points(self, width: int) -> Array:
        if self.grid is None:
            return np.linspace(0, 1, width)
        grid = np.asarray(self.grid, dtype=float).ravel()
        if len(grid) != width or not (np.isfinite(grid).all() and np.all(np.diff(grid) > 0)):
            raise InputError(f"`grid` must be {width} increasing numbers, one for each column.")
        return grid


def _complete(values: Array, names: tuple[str, ...]) -> Array:
    remedy = "Fill in the gaps or remove those rows: the smoother needs every column."
    for name, column in zip(names or range(values.shape[1]), values.T, strict=True):
        refuse_rows(np.isnan(column), name, "is missing", remedy)
    return values

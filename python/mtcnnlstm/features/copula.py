"""The empirical copula: each column as its rank in the training data."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError
from ..data.tables import as_pandas
from .matrices import column_names, like, read_matrix


@dataclass(repr=False, eq=False)
class EmpiricalCopula:
    """Maps each numeric column to rank / (n + 1), where ties share their mean rank.

    New rows go through the training distribution, so a row's value does not depend on the rows
    that come with it. A value between two training values is half a rank above the lower one.
    Missing values stay missing.

    Attributes
    ----------
    names
        The training columns, if they had names.
    values, below
        For each column, its distinct training values, and the number of rows below each of them
        and in all.

    Examples
    --------
    >>> copula = EmpiricalCopula().fit([[10], [20], [20], [50]])
    >>> copula.transform([[10], [20], [30], [99]]).ravel().tolist()
    [0.2, 0.5, 0.7, 0.9]
    """

    names: tuple[str, ...] = ()
    values: tuple[Array, ...] = ()
    below: tuple[Array, ...] = ()

    def fit(self, data: Any, y: object = None) -> EmpiricalCopula:
        """Remember the distribution of each column of a table or a matrix. `y` is ignored."""
        names = column_names(data)
        tallies = [
            np.unique(column[~np.isnan(column)], return_counts=True)
            for column in read_matrix(data, names).T
        ]
        for j, (values, _) in enumerate(tallies):
            if len(values) == 0:
                raise InputError(f"Column '{names[j] if names else j}' is empty. Leave it out.")
        self.names, self.values = names, tuple(values for values, _ in tallies)
        self.below = tuple(np.append(0, counts.cumsum()) for _, counts in tallies)
        return self

    def transform(self, data: Any) -> Any:
        """Return values in (0, 1): a table for a table, and otherwise a matrix."""
        if not self.values:
            raise InputError("The copula has no training data. Call `fit` first.")
        matrix = read_matrix(data, self.names, len(self.values))
        ranks = np.empty(matrix.shape)
        for j, (values, below) in enumerate(zip(self.values, self.below, strict=True)):
            under = below[np.searchsorted(values, matrix[:, j], "left")]
            through = below[np.searchsorted(values, matrix[:, j], "right")]
            ranks[:, j] = (under + through + 1) / (2 * (below[-1] + 1))
        ranks[np.isnan(matrix)] = np.nan
        return like(data, ranks, self.names or getattr(as_pandas(data), "columns", None))

    def fit_transform(self, data: Any, y: object = None) -> Any:
        """Learn from the data, and transform it."""
        return self.fit(data).transform(data)

    def __repr__(self) -> str:
        return f"EmpiricalCopula({len(self.values)} columns)"

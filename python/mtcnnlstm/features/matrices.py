"""The tables that the public transformers take and return."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError
from ..data.columns import column, numbers
from ..data.tables import as_pandas


def column_names(data: Any) -> tuple[str, ...]:
    """Return a table's column names, or none for an array."""
    data = as_pandas(data)
    named = isinstance(data, pd.DataFrame) and all(isinstance(name, str) for name in data.columns)
    return tuple(data.columns) if named else ()


def read_matrix(data: Any, names: tuple[str, ...], width: int | None = None) -> Array:
    """Return numbers of shape (rows, columns). A table's columns are found by `names`."""
    data = as_pandas(data)
    if np.ndim(data) != 2 or np.shape(data)[1] == 0:
        raise InputError("The data must be a table or a matrix, with at least one column.")
    if isinstance(data, pd.DataFrame) and names:
        columns = [column(data, name) for name in names]
    else:
        columns = [series for _, series in pd.DataFrame(data).items()]
    if width not in (None, len(columns)):
        raise InputError(
            f"The data has {len(columns)} columns, and the training data had {width}. "
            "Give the same columns, in the same order."
        )
    return np.column_stack([numbers(series) for series in columns])


def like(data: Any, values: Array, names: Any) -> Any:
    """Return `values` as a table with the rows of `data` if that is a table, else as they are."""
    data = as_pandas(data)
    return pd.DataFrame(values, data.index, names) if isinstance(data, pd.DataFrame) else values

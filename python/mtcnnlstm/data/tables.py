"""Tables from pandas, pyarrow and polars, as pandas tables."""

import sys
from typing import Any

import pandas as pd

from ..core.errors import InputError

# A pandas or polars DataFrame, or a pyarrow Table. Neither polars nor pyarrow need be installed.
type Table = Any


def as_pandas(data: Table) -> Any:
    """Convert a pyarrow or polars table, and leave anything else as it is."""
    # Whoever holds such a table has imported its library.
    arrow, polars = sys.modules.get("pyarrow"), sys.modules.get("polars")
    if arrow and isinstance(data, arrow.Table | arrow.RecordBatch):
        # As floats, long identifiers with gaps would lose digits.
        return data.to_pandas(integer_object_nulls=True, ignore_metadata=True)
    if polars and isinstance(data, polars.DataFrame):
        columns = {series.name: _polars_column(series, polars) for series in data}
        return pd.DataFrame(columns, index=pd.RangeIndex(data.height))
    return data


def as_table(data: Table) -> pd.DataFrame:
    """Return a pandas table, and refuse what is not a table."""
    table = as_pandas(data)
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            "The data must be a pandas DataFrame, a polars DataFrame or a pyarrow Table, not "
            f"{type(data).__name__}."
        )
    return table


def _polars_column(series: Any, polars: Any) -> Any:
    """polars' own `to_pandas` needs pyarrow, and orders categories by their first appearance."""
    dtype = series.dtype
    if dtype == polars.Enum:
        return pd.Categorical(series.to_list(), dtype.categories.to_list())
    if dtype == polars.Categorical:
        return pd.Categorical(series.to_list())
    inexact = dtype.is_integer() and (series.null_count() or str(dtype).endswith("128"))
    if inexact or dtype.is_nested():
        return pd.Series(series.to_list(), dtype=object)
    return series.to_numpy()

"""One table, or a list of imputed ones."""

from collections.abc import Iterable, Sequence

import pandas as pd

from ..core.errors import InputError, listing
from .tables import Table, as_table

# What mice, Stata, SAS and SPSS call the number of the imputation, in a stacked table.
_NUMBERED = ".imp", "_mi_m", "_Imputation_", "Imputation_"


def as_tables(data: Table | Sequence[Table]) -> list[pd.DataFrame]:
    """Return one table, or several with the same rows."""
    if not isinstance(data, list | tuple):
        return [as_table(data)]
    tables = list(map(as_table, data))
    if len(tables) < 2:
        raise InputError(
            f"Multiple imputation needs at least 2 tables, and the list has {len(tables)}. Give "
            "one table by itself."
        )
    if len(sizes := dict.fromkeys(map(len, tables))) > 1:
        raise InputError(
            f"Imputed tables must hold the same rows, but their lengths are {listing(sizes)}. "
            "Select rows before imputing, or by a column that was not imputed."
        )
    return tables


def numbering_columns(names: Iterable[object]) -> list[str]:
    """Pick the columns that could number stacked imputations."""
    return [str(name) for name in names if name in _NUMBERED]


def refuse_stacked(data: pd.DataFrame) -> None:
    """As one table, m imputations would count everybody m times."""
    for name in numbering_columns(data.columns):
        if (count := data[name].nunique()) > 1:
            raise InputError(
                f"Column '{name}' numbers {count} imputations, so everybody would count {count} "
                f"times. Split the table by '{name}', and give the list of imputed tables."
            )

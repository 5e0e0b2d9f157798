"""A measured history as one covariate."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing, rows
from .columns import column, dates, days, kind_of, numbers, refuse_rows


@dataclass(frozen=True, init=False)
class Trajectory:
    """Readings of one quantity before treatment, a column for each time.

    Readings may be missing, and a person may have none. See `add_history` for records
    with a row per reading.

    Parameters
    ----------
    name
        The covariate's name in results.
    columns
        At least two columns of readings.
    times
        When each column was read: numbers in any unit, durations or dates. By default 1, 2, ...
    index_time
        When treatment began, on the scale of `times`: one value, or the name of a column. A
        later reading is an error, since the treatment may have changed it.
    basis, penalty
        Basis functions at `times`, of shape (times, functions), and their roughness penalty, of
        shape (functions, functions). By default, cubic B-splines and their squared curvature.
    dated
        Whether numbers in `times` count days since 1970. Dates are stored that way.

    Examples
    --------
    >>> Trajectory("sbp", ["sbp_2", "sbp_1"], times=[-1, -6], index_time=0)
    Trajectory(name='sbp', columns=('sbp_1', 'sbp_2'), times=(-6.0, -1.0), index_time=0.0)
    """

    name: str
    columns: tuple[str, ...]
    times: tuple[float, ...]
    index_time: float | str | None
    basis: Array | None = field(repr=False, compare=False)
    penalty: Array | None = field(repr=False, compare=False)
    dated: bool = field(repr=False)

    def __init__(
        self,
        name: str,
        columns: Iterable[str],
        times: Iterable[Any] | None = None,
        *,
        index_time: Any = None,
        basis: Array | None = None,
        penalty: Array | None = None,
        dated: bool = False,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise InputError(
                "A history's first argument is its name, as in Trajectory('sbp', ...)."
            )
        names = _column_names(name, columns)
        if times is None and index_time is not None:
            raise InputError(f"The history '{name}' has an `index_time`, so it needs `times` too.")
        at, dates = _times(name, range(1, len(names) + 1) if times is None else times, len(names))
        if not isinstance(index_time, str | None):
            index_time = one_time(index_time, dates or dated, allow_days=dated)
        order = np.argsort(at)
        if basis is not None or penalty is not None:
            basis, penalty = _splines(name, basis, penalty, len(at))
            basis = basis[order]
        settings = {
            "name": name,
            "columns": tuple(names[j] for j in order),
            "times": tuple(at[order].tolist()),
            "index_time": index_time,
            "basis": basis,
            "penalty": penalty,
            "dated": bool(dates or dated),
        }
        for key, value in settings.items():
            object.__setattr__(self, key, value)

    def read(self, data: pd.DataFrame) -> Array:
        """Return the readings, of shape (rows, times), with NaN where there is none.

        New rows need not have the column of index times, but are held to it if they do.
        """
        readings = np.column_stack([numbers(column(data, name)) for name in self.columns])
        if isinstance(self.index_time, float):
            self._refuse_late(readings, np.full(len(data), self.index_time))
        elif self.index_time is not None and self.index_time in data.columns:
            start = index_times(data, self.index_time, self.dated, ~np.isnan(readings).all(axis=1))
            self._refuse_late(readings, start)
        return readings

    def for_fitting(self, data: pd.DataFrame) -> Trajectory:
        """Return the history, if the rows of a fit have its column of index times."""
        if isinstance(self.index_time, str):
            column(data, self.index_time)
        return self

    def _refuse_late(self, readings: Array, start: Array) -> None:
        late = ~np.isnan(readings) & (np.array(self.times) > start[:, None])
        if late.any():
            raise InputError(
                f"The history '{self.name}' has readings after treatment began in "
                f"{rows(int(late.any(axis=1).sum()))}, in "
                f"{listing(np.array(self.columns)[late.any(axis=0)])}. They would bias the "
                "effect. Leave those columns out, or set the late readings to missing."
            )


def as_times(series: pd.Series) -> tuple[Array, bool]:
    """Return times as numbers, and whether they were dates. Dates and durations become days."""
    if kind_of(series) == "category" and series.notna().any():
        raise InputError(
            f"Column '{series.name}' must hold numbers or dates, but holds text such as "
            f"{listing(series.dropna(), 1)}. Convert it."
        )
    dated = kind_of(series) == "date"
    return (days if dated else numbers)(series), dated


def date_of(times: Any) -> Any:
    """Turn days since 1970 back into dates."""
    return pd.to_datetime(dates(np.asarray(times))).round("ms")


def one_time(value: object, dated: bool, *, allow_days: bool = False) -> float:
    """Return an index time that everybody shares, on the scale of the readings' times."""
    if not pd.api.types.is_scalar(value) or pd.isna(value):
        raise InputError("`index_time` must be one number or date, or the name of a column.")
    start, is_date = as_times(pd.Series([value], name="index_time"))
    _require_same_scale("`index_time`", is_date or allow_days, dated)
    return float(start[0])


def index_times(data: pd.DataFrame, name: str, dated: bool, needed: Array) -> Array:
    """Return each row's index time. It may be missing only where it is not `needed`."""
    start, is_date = as_times(column(data, name))
    refuse_rows(
        np.isnan(start) & needed,
        name,
        "(the index time) is missing",
        "Untreated people need one too: the time at which they could have been treated.",
    )
    if needed.any():
        _require_same_scale(f"the index time '{name}'", is_date, dated)
    return start


def _require_same_scale(what: str, is_date: bool, dated: bool) -> None:
    if is_date != dated:
        raise InputError(
            f"The readings' times are {'dates' if dated else 'numbers'}, but {what} is not. "
            "Give both as dates, or both as numbers in one unit."
        )


def _in_order(values: Any) -> Sequence[Any]:
    """List what has an order; a string, a set or a single value gives an empty list."""
    ordered = isinstance(values, Iterable) and not isinstance(values, str | Set | Mapping)
    return list(values) if ordered else []


def _column_names(name: str, columns: Iterable[str]) -> list[str]:
    ordered = _in_order(columns)
    if len(ordered) < 2 or not all(isinstance(item, str) for item in ordered):
        raise InputError(
            f"The history '{name}' needs a list of at least two column names. A single reading "
            "is an ordinary covariate."
        )
    names = pd.Index([str(item) for item in ordered])
    if names.has_duplicates:
        raise InputError(
            f"The history '{name}' lists {listing(names[names.duplicated()])} twice. List it once."
        )
    return list(names)


def _times(name: str, times: Iterable[Any], count: int) -> tuple[Array, bool]:
    series = pd.Series(_in_order(times), name="times")
    if len(series) != count:
        raise InputError(
            f"The history '{name}' has {count} columns and {len(series)} `times`. "
            "Give a time for each column."
        )
    if kind_of(series) == "category" or series.isna().any() or series.duplicated().any():
        raise InputError(
            f"The `times` of the history '{name}' must be distinct numbers or dates, none of them "
            f"missing, but are {listing(series)}. Average columns that share a time."
        )
    return as_times(series)


def _splines(name: str, basis: Any, penalty: Any, count: int) -> tuple[Array, Array]:
    basis, penalty = np.array(basis, dtype=float), np.array(penalty, dtype=float)
    fits = basis.ndim == 2 and len(basis) == count and penalty.shape == basis.shape[1:] * 2
    if fits and np.isfinite(basis).all() and np.isfinite(penalty).all() and np.trace(penalty) > 0:
        unit, gram = penalty / np.trace(penalty), basis.T @ basis
        if (
            np.allclose(unit, unit.T)
            and np.linalg.eigvalsh(unit)[0] > -1e-10
            and np.linalg.eigvalsh(gram + np.trace(gram) * unit)[0] > 1e-10 * np.trace(gram)
        ):
            return basis, penalty
    raise InputError(
        f"The history '{name}' needs a `basis` with a row for each of its {count} times, and a "
        "positive semi-definite `penalty` with a row and a column for each basis function, which "
        "together determine a curve. Leave both out for cubic B-splines."
    )

"""The covariates of a fit: what each one is, and their values as one matrix."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing
from .columns import (
    column,
    dates,
    days,
    kind_of,
    label,
    labels,
    numbers,
    refuse_disguised,
    refuse_extreme_units,
    refuse_near_twins,
)
from .tables import Table, as_table
from .trajectory import Trajectory

MOST_LEVELS = 1000


@dataclass(frozen=True)
class Covariate:
    """One covariate: a "number", a "date", a "category" with levels, or a "history".

    `levels` are sorted, and number a category's values, so that text and a factor with any order
    of levels give the same fit. `order` has them in the user's order, which results follow.
    """

    name: str
    kind: str
    levels: tuple[str, ...] = ()
    trajectory: Trajectory | None = None
    order: tuple[str, ...] = ()

    @property
    def shown_levels(self) -> tuple[str, ...]:
        """The levels in the order of results."""
        return self.order or self.levels

    @property
    def sources(self) -> tuple[str, ...]:
        """The columns of the user's table that it is read from."""
        return tuple(self.trajectory.columns) if self.trajectory else (self.name,)

    def shown(self, value: float, digits: int = 12) -> str:
        """Write one of its values as the user would."""
        if np.isnan(value):
            return "missing"
        if self.kind == "category":
            return self.levels[int(value)]
        if self.kind == "date":
            return str(np.datetime64(int(np.floor(value)), "D"))
        return f"{value:.{digits}g}"

    def read(self, data: pd.DataFrame) -> Array:
        """Return its values, with a column for each source. Categories are level numbers."""
        if self.trajectory:
            return self.trajectory.read(data)
        series = column(data, self.name)
        if self.kind != "category":
            return (days if self.kind == "date" else numbers)(series)[:, None]
        codes = self.level_numbers(series)
        if (codes < 0).any():
            raise InputError(
                f"Column '{self.name}' has levels that the fit has not seen: "
                f"{listing(labels(series[codes < 0])[1])}. Recode them as one of "
                f"{listing(self.shown_levels, 10)}, or set them to missing."
            )
        return codes[:, None]

    def level_numbers(self, series: pd.Series) -> Array:
        """Number a category's values: NaN where missing, and -1 for a level that it lacks."""
        codes, levels = labels(series)
        return np.append(pd.Index(map(label, self.levels)).get_indexer(levels), np.nan)[codes]


@dataclass(frozen=True)
class Covariates:
    """Covariates in the order given, and their values side by side, NaN where missing."""

    columns: tuple[Covariate, ...]
    values: Array

    @classmethod
    def learn(cls, data: pd.DataFrame, wanted: Sequence[str | Trajectory]) -> Covariates:
        """Find out what each covariate is, and read it."""
        covariates = cls(tuple(_describe(data, item) for item in wanted), np.empty(0)).read(data)
        for item, span in covariates.spans():
            refuse_extreme_units(item.name, covariates.values[:, span])
        return covariates

    def read(self, data: Table) -> Covariates:
        """Read the same covariates from other rows."""
        data = as_table(data)
        parts = [item.read(data) for item in self.columns]
        return replace(self, values=np.hstack(parts) if parts else np.empty((len(data), 0)))

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Array | slice) -> Covariates:
        """Keep some rows."""
        return replace(self, values=self.values[rows])

    def only(self, names: Collection[str]) -> Covariates:
        """Keep some covariates."""
        kept = [item.name in names for item in self.columns for _ in item.sources]
        columns = tuple(item for item in self.columns if item.name in names)
        return Covariates(columns, self.values[:, np.array(kept, bool)])

    def values_of(self, name: str) -> Array:
        """Return one covariate's columns."""
        return next(self.values[:, span] for item, span in self.spans() if item.name == name)

    def spans(self) -> Iterator[tuple[Covariate, slice]]:
        """Pair each covariate with its columns of `values`."""
        start = 0
        for item in self.columns:
            yield item, slice(start, start := start + len(item.sources))

    def frame(self) -> pd.DataFrame:
        """Return the values as a table that `read` accepts."""
        table = {}
        for item, span in self.spans():
            for name, values in zip(item.sources, self.values[:, span].T, strict=True):
                if item.kind == "category":
                    codes = np.nan_to_num(values, nan=-1).astype(int)
                    values = pd.Categorical.from_codes(codes, list(item.levels))
                    values = values.reorder_categories(list(item.shown_levels))
                elif item.kind == "date":
                    values = dates(values)
                table[name] = values
        return pd.DataFrame(table, index=pd.RangeIndex(len(self)))


def _describe(data: pd.DataFrame, item: str | Trajectory) -> Covariate:
    if isinstance(item, Trajectory):
        return Covariate(item.name, "history", trajectory=item.for_fitting(data))
    series = column(data, item)
    kind = kind_of(series)
    if kind != "category":
        return Covariate(item, kind)
    codes, levels = labels(series)
    refuse_disguised(series, codes, levels)
    if len(levels) > min(MOST_LEVELS, max(20, np.sum(codes >= 0) / 3), len(series) - 1):
        raise InputError(
            f"Column '{item}' has {len(levels):,} different labels in {len(series):,} rows, like "
            "an identifier. Leave it out, group its labels, convert it if it holds numbers, or "
            "name it as `cluster`."
        )
    refuse_near_twins(item, levels)
    return Covariate(item, kind, tuple(sorted(levels)), order=levels)

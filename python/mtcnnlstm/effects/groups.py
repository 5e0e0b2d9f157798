"""Columns that are named after the fit, and the subgroups that they define."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError
from ..inputs.columns import column, labels, refuse_near_twins
from ..state import Model

MOST_GROUPS = 100


def baseline_column(fit: Model, name: str, data: pd.DataFrame | None) -> pd.Series:
    """Find a column in `data`, else among the covariates, else in the table that was fitted."""
    sample = fit.sample
    if name == sample.treatment.name or any(name in each.columns for each in fit.outcomes):
        raise InputError(
            f"Column '{name}' is the treatment or an outcome. Choose a column that was measured "
            "before treatment."
        )
    covariate = any(name in item.sources for item in sample.covariates.columns)
    if data is not None and not (covariate and name not in getattr(data, "columns", [name])):
        found = column(data, name)
        if not _same_rows(fit, data):
            raise InputError(f"`data` must hold the {len(sample):,} rows of the fit, in order.")
        return found
    if covariate:
        stored = sample.covariates.frame()[name].set_axis(fit.index)
        if fit.data is None or name not in fit.data:
            return stored
        # The user's own column has their types and their order of levels.
        given = column(fit.data, name)
        return given if _same_groups(given, stored) else stored
    if fit.data is None:
        raise InputError(
            f"'{name}' is not a covariate, and a saved fit keeps no other column. Pass the table "
            "of the fit as `data`."
        )
    return column(fit.data, name)


def _same_rows(fit: Model, data: pd.DataFrame) -> bool:
    sample = fit.sample
    if len(data) != len(sample):
        return False
    if sample.treatment.name in data:
        return np.array_equal(sample.treatment.read(data), sample.treated)
    return data.index.equals(fit.index) or data.index.equals(pd.RangeIndex(len(data)))


def _same_groups(one: pd.Series, other: pd.Series) -> bool:
    return np.array_equal(pd.factorize(one)[0], pd.factorize(other)[0])


@dataclass(frozen=True)
class Groups:
    """A column's name, its distinct values, and each row's position among them."""

    name: str
    values: pd.Series
    codes: Array

    @classmethod
    def read(cls, series: pd.Series) -> Groups:
        """Group the rows by a column. Rows where it is missing form the last group."""
        codes, levels = labels(series)
        if not 2 <= len(levels) + (codes < 0).any() <= MOST_GROUPS:
            raise InputError(
                f"Column '{series.name}' has {len(levels):,} distinct values, and subgroups need "
                f"between 2 and {MOST_GROUPS}. Cut it into bands, or use best_linear_projection()."
            )
        refuse_near_twins(series.name, levels)
        series = series.reset_index(drop=True).where(codes >= 0)
        first = np.unique(codes, return_index=True)[1]
        key = (lambda values: values.map(str, "ignore")) if series.dtype == object else None
        values = series.iloc[first].sort_values(key=key)
        positions = pd.Index(codes[values.index]).get_indexer(codes)
        return cls(str(series.name), values.reset_index(drop=True), positions)

    @property
    def rows(self) -> list[Array]:
        """The row numbers of each group."""
        return [np.flatnonzero(self.codes == code) for code in range(len(self.values))]

    def keep(self, kept: Array) -> Groups:
        """Keep the groups that a mask selects. The rows of the others belong to none."""
        codes = pd.Index(np.flatnonzero(kept)).get_indexer(self.codes)
        return replace(self, values=self.values[kept].reset_index(drop=True), codes=codes)

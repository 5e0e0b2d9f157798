"""Columns that are named after the fit, and the subgroups that they define."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing
from ..crossfit.models import Trained
from ..data.columns import column, kind_of, label, labels, refuse_near_twins, refuse_rounded_ids
from ..data.tables import Table, as_table
from .history_summaries import summarised, summary_names

MOST_GROUPS = 100


def baseline_column(fit: Trained, name: str, data: Table | None) -> pd.Series:
    """Find a column in `data`, else among the covariates, else in the table that was fitted.

    With multiple imputation it runs through all the tables, and `data` may be a list of them.
    """
    count = len(fit.imputations)
    tables = list(data) if isinstance(data, list | tuple) else [data] * count
    if len(tables) != count:
        raise InputError(f"`data` must be one table, or one for each of the fit's {count}.")
    parts = [_column_of(each, name, own) for each, own in zip(fit.imputations, tables, strict=True)]
    return pd.concat(parts, ignore_index=True) if fit.imputed else parts[0]


def group_name(value: object) -> str:
    """Write a group's value as text."""
    return "missing" if pd.isna(value) else label(value)


def _column_of(fit: Trained, name: str, data: Table | None) -> pd.Series:
    sample = fit.sample
    if name in sample.treatment.columns or any(name in each.columns for each in fit.outcomes):
        raise InputError(
            f"Column '{name}' is the treatment or an outcome. Choose a column that was measured "
            "before treatment."
        )
    if (parts := summary_names(fit, [name])) != [name]:
        raise InputError(f"'{name}' is a history. Name one of its summaries: {listing(parts)}.")
    if name in set(summary_names(fit)) - {item.name for item in sample.covariates.columns}:
        return pd.Series(summarised(fit).values_of(name)[:, 0], fit.index, name=name)
    covariate = any(name in item.sources for item in sample.covariates.columns)
    data = None if data is None else as_table(data)
    if data is not None and (name in data or not covariate):
        series = column(data, name)
        if not _same_rows(fit, data):
            raise InputError(f"`data` must hold the {len(sample):,} rows of the fit, in order.")
        return series
    # The user's own column comes first, since it has their types.
    if covariate and (fit.data is None or name not in fit.data):
        owner = [item.name for item in sample.covariates.columns if name in item.sources]
        return sample.covariates.only(owner).frame()[name].set_axis(fit.index)
    if fit.data is None:
        raise InputError(
            f"'{name}' is not a covariate, and a saved fit keeps no other column. Pass the table "
            "of the fit as `data`."
        )
    return column(fit.data, name)


def _same_rows(fit: Trained, data: pd.DataFrame) -> bool:
    sample = fit.sample
    if len(data) != len(sample):
        return False
    if sample.treatment.name in data:
        return sample.has_treatment_of(data)
    return data.index.equals(fit.index) or data.index.equals(pd.RangeIndex(len(data)))


def _one_spelling(values: pd.Series) -> pd.Series:
    """Spell text in one Unicode form, so that it sorts and prints the same however it is stored."""

    def spelled(value: object) -> object:
        return label(value) if isinstance(value, str) else value

    categorical = isinstance(values.dtype, pd.CategoricalDtype)
    stored = list(values.cat.categories if categorical else values.dropna())
    levels = list(dict.fromkeys(map(spelled, stored)))
    if levels == stored:
        return values
    respelled = values.astype(object).map(spelled)
    if categorical:
        return respelled.astype(pd.CategoricalDtype(levels, values.cat.ordered))
    return respelled


@dataclass(frozen=True)
class Groups:
    """A column's name, its distinct values, and each row's position among them."""

    name: str
    values: pd.Series
    codes: Array

    @classmethod
    def read(cls, series: pd.Series) -> Groups:
        """Group the rows by a column. Rows where it is missing form the last group."""
        refuse_rounded_ids(series)
        codes, levels = labels(series)
        if not 2 <= len(levels) + (codes < 0).any() <= MOST_GROUPS:
            raise InputError(
                f"Column '{series.name}' has {len(levels):,} distinct values, and subgroups need "
                f"between 2 and {MOST_GROUPS}. Cut it into bands, or use best_linear_projection()."
            )
        refuse_near_twins(series.name, levels)
        series = series.reset_index(drop=True).where(codes >= 0)
        first = np.unique(codes, return_index=True)[1]
        if kind_of(series) == "category":
            values = _one_spelling(series.iloc[np.roll(first, -int((codes < 0).any()))])
        else:
            values = series.iloc[first].sort_values()
        positions = pd.Index(codes[values.index]).get_indexer(codes)
        return cls(str(series.name), values.reset_index(drop=True), positions)

    @property
    def rows(self) -> list[Array]:
        """The row numbers of each group."""
        return [np.flatnonzero(self.codes == code) for code in range(len(self.values))]

    def parts(self, count: int) -> list[Groups]:
        """Cut the rows into those of so many imputations."""
        return [replace(self, codes=codes) for codes in self.codes.reshape(count, -1)]

    def keep(self, kept: Array) -> Groups:
        """Keep the groups that a mask selects. The rows of the others belong to none."""
        codes = pd.Index(np.flatnonzero(kept)).get_indexer(self.codes)
        return replace(self, values=self.values[kept].reset_index(drop=True), codes=codes)

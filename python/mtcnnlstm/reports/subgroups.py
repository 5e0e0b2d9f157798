"""The table behind a forest plot: effects in the subgroups of several columns."""

from functools import partial

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..crossfit.state import CrossFit
from ..data.columns import days, kind_of, numbers
from ..data.covariates import Covariate
from ..data.tables import Table
from ..effects.average import effects_table
from ..effects.comparison import Comparison, compare
from ..effects.groups import Groups, baseline_column, group_name
from ..effects.history_summaries import summary_names
from ..effects.options import Names, as_names
from ..heterogeneity.subgroups import interaction_tests
from .numbers import p_value_text, with_interval

_MOST_COLUMNS, _MOST_VALUES = 6, 6


def subgroup_effects(
    fit: CrossFit,
    by: Names = None,
    *,
    target: str = "all",
    contrast: str = "difference",
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    level: float = 0.95,
    data: Table | None = None,
) -> pd.DataFrame:
    """Estimate the effect on all and in subgroups, with a test of interaction for each column.

    Nothing is adjusted for the number of tests. `plot("subgroups")` draws the forest plot.

    Parameters
    ----------
    by
        Columns measured before treatment. A number with over 6 values is cut at its median. By
        default, the first 6 covariates that give 2 to 6 groups large enough to compare.
    target, contrast, estimand, horizon, outcomes, level, data
        As in `ate`.

    Returns
    -------
    The table of `ate`, with the `variable`, its `group`, both as `subgroup`, the p-value of
    `group_test` as `p_interaction`, and the numbers as `text`.

    Examples
    --------
    >>> fit.subgroup_effects(["x1", "x2"], outcomes="y1")["variable"].tolist()
    ['', 'x1', 'x1', 'x2', 'x2']
    """
    compared = partial(compare, fit, target, contrast, estimand, horizon, outcomes, data=None)
    overall = compared(None)
    counts = {name: overall.counts(getattr(overall.answer, name)) for name in ("rows", "events")}
    whole = {"variable": "", "group": "All", "subgroup": "All", "p_interaction": np.nan}
    tables, named = [effects_table(overall, level).assign(**counts, **whole)], as_names("by", by)
    for name in summary_names(fit, named or None):
        try:
            groups = Groups.read(_banded(baseline_column(fit, name, data)))
            if named or len(groups.values) <= _MOST_VALUES:
                tables.append(_tabulated(compared(groups), name, level))
        except InputError:
            if named:
                raise
        if not named and len(tables) > _MOST_COLUMNS:
            break
    table = pd.concat(tables, ignore_index=True)
    effect = table.groupby(_keys(table), sort=False, dropna=False).ngroup()
    table = table.iloc[np.argsort(effect.to_numpy(), kind="stable")].reset_index(drop=True)
    first = ~table.duplicated([*_keys(table), "variable"]) & table["p_interaction"].notna()
    text = [
        with_interval(row) + (f"; interaction p {_equal(row.p_interaction)}" if shown else "")
        for row, shown in zip(table.itertuples(), first, strict=True)
    ]
    return table.assign(text=text)


def _keys(table: pd.DataFrame) -> list[str]:
    return [name for name in ("outcome", "arm", "horizon") if name in table]


def _equal(p_value: float) -> str:
    text = p_value_text(p_value)
    return f"< {text[1:]}" if text.startswith("<") else f"= {text}"


def _banded(series: pd.Series) -> pd.Series:
    if (kind := kind_of(series)) == "category" or series.nunique() <= _MOST_VALUES:
        return series
    values = (days if kind == "date" else numbers)(series)
    # The cut is rounded first, so that the labels are exact.
    median = np.nanmedian(values)
    step = 1 if kind == "date" else 10 ** np.floor(np.log10(np.nanstd(values) / 10))
    cut = float(f"{np.round(median / step) * step:.12g}")
    shown, low = Covariate("", kind).shown(cut), values < cut
    names = [f"under {shown}", f"{shown} or more"]
    if not low.any():
        names, low = [f"{shown} or less", f"over {shown}"], values <= cut
    names = [f"before {shown}", f"from {shown}"] if kind == "date" else names
    codes = np.where(np.isnan(values), -1, ~low)
    return pd.Series(pd.Categorical.from_codes(codes, names), name=series.name)


def _tabulated(comparison: Comparison, by: str, level: float) -> pd.DataFrame:
    table = effects_table(comparison, level)
    try:
        tests = interaction_tests(comparison, by)
        keys = _keys(tests)
        p_values = table[keys].merge(tests[[*keys, "p_value"]], "left")["p_value"].to_numpy()
    except InputError:  # Each group keeps its interval, even where they cannot be compared.
        p_values = np.nan
    groups = list(map(group_name, table.pop(by)))
    table = table.rename(columns={f"{by}_count": by})
    names = [f"{by}: {each}" for each in groups]
    return table.assign(variable=by, group=groups, subgroup=names, p_interaction=p_values)

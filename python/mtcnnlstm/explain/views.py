"""The tables behind the SHAP plots of both languages."""

from collections.abc import Hashable

import pandas as pd

from ..core.errors import InputError, checked_count, listing


def shap_importance(values: pd.DataFrame) -> pd.DataFrame:
    """Rank the covariates of each outcome by their mean absolute SHAP value.

    Examples
    --------
    >>> values = fit.shap_values(study.data.head(2), background=5)
    >>> list(shap_importance(values))
    ['outcome', 'covariate', 'importance']
    """
    sizes = _checked(values).assign(importance=values["shap"].abs())
    parts = {
        outcome: part.groupby("covariate")["importance"].mean().sort_values(ascending=False)
        for outcome, part in sizes.groupby("outcome", sort=False)
    }
    return pd.concat(parts, names=["outcome"]).reset_index()


def leading(values: pd.DataFrame, top: int) -> pd.DataFrame:
    """Return the importance of each outcome's `top` covariates."""
    return shap_importance(values).groupby("outcome").head(checked_count("top", top))


def dependence(values: pd.DataFrame, covariate: str | None = None) -> pd.DataFrame:
    """Keep the values of one covariate: by default, each outcome's most important."""
    if covariate is None:
        return values.merge(leading(values, 1)[["outcome", "covariate"]])
    return _having(values, "covariate", covariate)


def case(values: pd.DataFrame, row: Hashable = None, top: int = 10) -> pd.DataFrame:
    """Lay one row's values end to end, largest first, from the baseline to its effect."""
    own = _having(values, "row", _checked(values)["row"].iloc[0] if row is None else row)
    if own.duplicated(["outcome", "covariate"]).any():
        raise InputError("Several rows share this label. Give the rows a unique index.")
    parts, top = [], checked_count("top", top)
    for outcome, part in own.groupby("outcome", sort=False):
        part = part.sort_values("shap", key=abs, ascending=False)
        steps = pd.Series(part["shap"].to_numpy(), part["covariate"] + " = " + part["label"])
        if len(steps) > top + 1:
            rest = pd.Series({f"{len(steps) - top} others": steps.iloc[top:].sum()})
            steps = pd.concat([steps.iloc[:top], rest])
        end = part["baseline"].iloc[0] + steps.cumsum().to_numpy()
        columns = {"step": steps.index, "start": end - steps.to_numpy(), "end": end}
        parts.append(pd.DataFrame({"outcome": outcome, **columns}))
    return pd.concat(parts, ignore_index=True)


def _having(values: pd.DataFrame, column: str, wanted: Hashable) -> pd.DataFrame:
    rows = values[_checked(values)[column].isin([wanted])]
    if rows.empty:
        known = listing(values[column].unique(), 10)
        raise InputError(f"The SHAP values have no {column} '{wanted}'. Choose one of {known}.")
    return rows


def _checked(values: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(values, pd.DataFrame) or "shap" not in values.columns or values.empty:
        raise InputError("This needs the table that `shap_values()` returns.")
    return values

"""Results in a journal's words, from the labels and units in a table's `attrs`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..data.columns import label

_CONTRASTS = {
    "difference": "difference in ",
    "ratio": "ratio of ",
    "slope": "slope of ",
    "none": "",
}
_ESTIMANDS = {
    "rmst": "RMST",
    "time_lost": "time lost",
    "any": "risk of any event",
    "hazard_ratio": "cumulative hazards",
}
_TARGETS = {
    "all": "",
    "treated": " among the treated",
    "control": " among the controls",
    "overlap": " in the overlap population",
    "compliers": " among compliers",
}


def worded(name: str, attrs: Mapping[Any, Any]) -> str:
    """Label a column, or a row such as "sex: male"."""
    labels, (column, colon, level) = attrs.get("labels", {}), name.partition(": ")
    return labels.get(name) or labels.get(column, column) + colon + level


def title(row: pd.Series) -> str:
    """Name an outcome, and what was compared."""
    name = worded(row["outcome"], row.attrs)
    arms = f", {pair(row)}" if {"arm", "reference"} <= set(row.index) else ""
    if "estimand" not in row or {"time", "arm"} <= set(row.index):
        return name + arms
    return f"{name}: {_CONTRASTS[row.get('contrast', 'difference')]}{quantity(row)}{arms}"


def quantity(row: pd.Series) -> str:
    """Name an estimand, with its horizon, its unit and its target."""
    estimand, unit = row["estimand"], row.attrs.get("units", {}).get(row["outcome"])
    text = _ESTIMANDS.get(estimand, estimand)
    if not pd.isna(horizon := row.get("horizon")):
        text += f" {'up to' if estimand in ('rmst', 'time_lost') else 'at'} {horizon:g}"
        text += f" {unit}" if unit else ""
    elif unit and estimand in ("mean", "rate") and row.get("contrast") != "ratio":
        text += f" ({unit})"
    return text + whom(row.get("target", "all"))


def whom(target: str) -> str:
    """Name a target, to follow what was averaged."""
    return _TARGETS.get(target, f" among those who had {target}")


def pair(row: pd.Series) -> str:
    """Name the two arms of an effect."""
    return f"{label(row['arm'])} against {label(row['reference'])}"


def arm_name(arm: object, attrs: Mapping[Any, Any]) -> str:
    """Name an arm by the user's label, with its role if it is one of two."""
    arms = attrs.get("arms", {})
    return f"{arms[arm]} ({arm})" if arm in ("control", "treated") and arm in arms else label(arm)

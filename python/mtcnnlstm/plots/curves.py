"""Survival curves, with the numbers at risk below them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from .arms import arm_legend
from .panels import arm_styles, band, panels
from .words import arm_name, whom

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CURVES = {"survival": "survival", "risk": "risk", "mean": "mean number"}
# In points.
_BELOW_AXIS, _LINE = 42, 13


def survival(table: pd.DataFrame) -> Figure:
    """Draw `survival_curves` with their bands."""
    counts = pd.DataFrame(table.attrs.get("at_risk"), columns=["outcome", "arm", "time", "at_risk"])
    counts.attrs = table.attrs
    figure, parts = panels(table, "", 3.2 + 0.2 * counts["arm"].nunique())
    for axes, part in parts:
        first = part.iloc[0]
        shown, own = (
            first.get("estimand", "survival"),
            counts[counts["outcome"] == first["outcome"]],
        )
        start = dict.fromkeys(["estimate", "conf_low", "conf_high"], float(shown == "survival"))
        for arm, curve in part.groupby("arm", sort=False):
            if (origin := own["time"].min()) < curve["time"].min():
                curve = pd.concat([pd.DataFrame([start | {"time": origin}]), curve])
            band(axes, curve["time"], curve, arm, **arm_styles(part["arm"])[arm])
        unit = table.attrs.get("units", {}).get(first["outcome"])
        axes.set_xlabel(f"Time ({unit})" if unit else "Time", parse_math=False)
        axes.set_ylabel(
            f"Adjusted {_CURVES[shown]}{whom(first.get('target', 'all'))}", parse_math=False
        )
        arm_legend(axes, table)
        if len(own):
            _at_risk(axes, own)
    return figure


def _at_risk(axes: Axes, counts: pd.DataFrame) -> None:
    def write(text: str, x: float, across: str, line: int, **style: str) -> None:
        offset = -14 * (across != "data"), -_BELOW_AXIS - _LINE * line
        place = {"xycoords": (across, "axes fraction"), "textcoords": "offset points"}
        axes.annotate(text, (x, 0), offset, size="small", parse_math=False, **place | style)  # type: ignore[arg-type]

    axes.set_xticks(counts["time"].unique())
    write("Number at risk", 0, "axes fraction", 0, ha="right", weight="bold")
    for line, (arm, own) in enumerate(counts.groupby("arm", sort=False), 1):
        write(arm_name(arm, counts.attrs), 0, "axes fraction", line, ha="right")
        for time, count in zip(own["time"], own["at_risk"], strict=True):
            write(f"{count:,.0f}", time, "data", line, ha="center")

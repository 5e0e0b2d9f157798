"""Plots of comparisons and perturbation analyses."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.errors import require_choice
from .arms import captioned
from .panels import GUIDE, panel_grid, require_table
from .words import title

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKERS = "os^Dv<>ph*"


def plot_comparison(table: pd.DataFrame) -> Figure:
    """Draw each method's estimate and interval. See `compare_estimators` for an example."""
    require_table(table, "interval", "compare_estimators")
    panels, methods = _panels(table), pd.Index(table["method"].unique())
    figure, grid = panel_grid(len(panels), 1, 6.5, 0.9 + 0.27 * len(methods))
    for axes, (name, part) in zip(grid[:, 0], panels, strict=True):
        place = methods.get_indexer(part["method"])
        axes.axvline(0, **GUIDE)
        axes.hlines(place, part["conf_low"], part["conf_high"])
        axes.plot(part["estimate"], place, "o")
        for y in place[part["estimate"].isna()]:
            axes.text(0.02, y, "not estimated", transform=axes.get_yaxis_transform(), va="center")
        axes.set_yticks(range(len(methods)), methods)
        axes.set_ylim(len(methods) - 0.5, -0.5)
        axes.set_title(name, loc="left", parse_math=False)
    grid[-1, 0].set_xlabel("Treated minus control")
    return captioned(figure, table)


def plot_perturbation(table: pd.DataFrame, type: str = "effects") -> Figure:
    """Draw the estimates by the share flipped. See `perturbation_analysis` for an example.

    `type` is "effects" for the average effects with their intervals, or "individual" for the mean
    predicted effect with one standard deviation. A dashed line marks any truth.
    """
    require_table(table, "rate", "perturbation_analysis")
    require_choice("type", type, ("effects", "individual"))
    if type == "individual":
        mean, sd = table["cate_mean"], table["cate_sd"]
        table = table.assign(estimate=mean, conf_low=mean - sd, conf_high=mean + sd)
    panels, kinds, rates = _panels(table), table["kind"].unique(), np.unique(table["rate"])
    figure, grid = panel_grid(len(panels), len(kinds), 5.5, 2.2, sharey="row")
    for row, (name, panel) in zip(grid, panels, strict=True):
        for axes, kind in zip(row, kinds, strict=True):
            _dodged(axes, panel[panel["kind"] == kind], rates)
            axes.set_title(f"{name}, {kind}", loc="left", parse_math=False)
    for axes in grid[-1]:
        axes.set_xlabel("Treatment labels flipped")
    shown = "Average effect" if type == "effects" else "Mean and SD of predicted effects"
    figure.supylabel(shown, fontsize="medium")
    entries = grid[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper center", ncols=3, frameon=False)
    return captioned(figure, table)


def _dodged(axes: Any, part: pd.DataFrame, rates: Any) -> None:
    slot = part.groupby(["method", "draw"], sort=False).ngroup()
    x = np.searchsorted(rates, part["rate"]) + 0.6 * ((slot + 0.5) / (slot.max() + 1) - 0.5)
    for k, (method, own) in enumerate(part.assign(x=x).groupby("method", sort=False)):
        axes.vlines(own["x"], own["conf_low"], own["conf_high"], color=f"C{k}")
        axes.plot(own["x"], own["estimate"], _MARKERS[k % 10], color=f"C{k}", ms=4, label=method)
    if "truth" in part:
        axes.axhline(part["truth"].iloc[0], **GUIDE)
    axes.set_xticks(range(len(rates)), [f"{100 * rate:g}%" for rate in rates])


def _panels(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    groups = table.groupby(["outcome", "estimand"], sort=False)
    return [(title(part.iloc[0][["outcome", "estimand"]]), part) for _, part in groups]

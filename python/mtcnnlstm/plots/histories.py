"""Plots of a measured history."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from .arms import arm_legend, captioned
from .panels import arm_styles, require_table, stacked
from .words import worded

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_history_curves(table: pd.DataFrame) -> Figure:
    """Draw each arm's mean curve and middle half. See `Fit.history_curves` for an example."""
    require_table(table, "lower_quartile", "fit.history_curves")
    figure, (axes,) = stacked(
        ["Smoothed curves: mean and middle half"], 3.5, "Time (bars: share with a reading)"
    )
    for arm, part in table.groupby("arm", sort=False):
        style = arm_styles(table["arm"])[arm]
        band = part["time"], part["lower_quartile"], part["upper_quartile"]
        axes.fill_between(*band, color=style["color"], alpha=0.2, linewidth=0)
        axes.plot(part["time"], part["mean"], label=str(arm), **style)
    axes.set_ylabel(worded(table["history"].iloc[0], table.attrs), parse_math=False)
    arm_legend(axes, table)
    present, (low, high) = table.groupby("time")["present"].mean(), axes.get_ylim()
    axes.set_ylim(low - 0.2 * (high - low), high)
    heights, edge = 0.16 * present / present.max(), axes.get_xaxis_transform()
    axes.vlines(present.index, 0, heights, "0.6", linewidth=3, transform=edge)
    return captioned(_finished(figure, table["time"]), table)


def plot_history_importance(table: pd.DataFrame) -> Figure:
    """Draw how much each window moves the effects. See `Fit.history_curves` for an example."""
    require_table(table, "importance", "fit.history_importance")
    outcomes, parts = zip(*table.groupby("outcome", sort=False), strict=True)
    label = f"Time in the history of {worded(table['history'].iloc[0], table.attrs)}"
    figure, column = stacked([worded(each, table.attrs) for each in outcomes], 1.9, label)
    for axes, part in zip(column, parts, strict=True):
        widths = part["end"] - part["start"]
        axes.bar(part["start"], part["importance"], widths, align="edge", edgecolor="white")
    figure.supylabel("Change in predicted effects (RMS)", fontsize="medium")
    return captioned(_finished(figure, table["start"]), table)


def _finished(figure: Figure, times: pd.Series) -> Figure:
    if times.dtype.kind == "M":
        figure.autofmt_xdate()
    return figure

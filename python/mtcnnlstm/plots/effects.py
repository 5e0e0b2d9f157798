"""Plots of effects. Each takes the table of the method that its docstring names."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .arms import arm_legend
from .panels import ACCENT, ARM_COLOURS, GUIDE, band, intervals, panels, stacked, title

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def averages(table: pd.DataFrame) -> Figure:
    """Draw `ate`, with a row for each subgroup if it has any."""
    figure, parts = panels(table, "Treated against control, with its interval")
    by = table.columns[1]
    for axes, part in parts:
        intervals(axes, part, [""] if by == "estimand" else part[by])
        axes.set_ylabel("" if by == "estimand" else by, parse_math=False)
    return figure


def individual(effects: pd.DataFrame, average: pd.DataFrame | None = None) -> Figure:
    """Draw the distribution of `cate`, with a line at the `average` from `ate`."""
    titles, label = list(map(str, effects)), "Predicted effect"
    if average is not None:
        titles = [title(row) for _, row in average.iterrows()]
        label += " (solid line: average effect)"
    figure, column = stacked(titles, 1.7, label)
    for k, axes in enumerate(column):
        values = effects.iloc[:, k]
        # The bins reach zero, so that a nearly constant effect still shows as a bar.
        span = min(values.min(), 0), max(values.max(), 0)
        axes.hist(values, bins=40, range=span, color=ACCENT, alpha=0.7)
        axes.axvline(0, **GUIDE)
        if average is not None:
            axes.axvline(average["estimate"].iloc[k], color="black", linewidth=1)
        axes.set_ylabel("Rows")
    return figure


def conditional(table: pd.DataFrame) -> Figure:
    """Draw `cate_interval`, with the rows in order of their predicted effect."""
    figure, parts = panels(table, "Rows, in order of predicted effect", 1.9)
    for axes, part in parts:
        ordered, places = part.sort_values("estimate"), 1 + np.arange(len(part))
        axes.vlines(places, ordered["conf_low"], ordered["conf_high"], ACCENT, alpha=0.2)
        axes.plot(places, ordered["estimate"], ".", color=ACCENT, markersize=3)
        axes.axhline(0, **GUIDE)
        axes.set_ylabel("Effect")
    return figure


def projection(table: pd.DataFrame) -> Figure:
    """Draw the slopes of `best_linear_projection`."""
    slopes = table[table["term"] != "(Intercept)"]
    figure, parts = panels(slopes if len(slopes) else table, "Change in the effect per unit")
    for axes, part in parts:
        intervals(axes, part, part["term"])
    return figure


def survival(table: pd.DataFrame) -> Figure:
    """Draw `survival_curves` with their bands."""
    figure, parts = panels(table, "Time", 3)
    for axes, part in parts:
        for arm, curve in part.groupby("arm"):
            band(axes, curve["time"], curve, ARM_COLOURS[arm], arm)
        axes.set_ylabel("Adjusted survival")
        arm_legend(axes, table)
    return figure


def toc(table: pd.DataFrame) -> Figure:
    """Draw `toc`."""
    figure, parts = panels(table, "Share of people, taken in order of priority", 1.9)
    for axes, part in parts:
        band(axes, part["share"], part, ACCENT, "")
        axes.axhline(0, **GUIDE)
        axes.set_ylabel("Effect less average")
    return figure


def sorted_groups(table: pd.DataFrame) -> Figure:
    """Draw `cate_groups`."""
    figure, parts = panels(table, "Group, by predicted effect (crosses: mean prediction)", 2.1)
    for axes, part in parts:
        axes.vlines(part["group"], part["conf_low"], part["conf_high"], ACCENT)
        axes.plot(part["group"], part["estimate"], "o", color=ACCENT)
        axes.plot(part["group"] + 0.1, part["predicted"], "x", color="0.3")
        axes.axhline(0, **GUIDE)
        axes.set(xticks=part["group"], ylabel="Average effect")
    return figure

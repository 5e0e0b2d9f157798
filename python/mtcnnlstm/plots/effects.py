"""Plots of effects. Each takes the table of the method that its docstring names."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.errors import InputError
from .arms import arm_legend
from .panels import ACCENT, GUIDE, arm_styles, band, intervals, panels, stacked
from .words import pair, title, worded

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def averages(table: pd.DataFrame) -> Figure:
    """Draw `ate`, with a row for each subgroup and pair of arms, if it has any."""
    if "through_infinity" in table:
        raise InputError('A number needed to treat is drawn best as its estimand="risk".')
    label = "Arm against reference" if "arm" in table else "Treated against control"
    label = "Change per unit of dose" if table.iloc[0].get("contrast") == "slope" else label
    figure, parts = panels(table, f"{label}, with its interval", by_arm=False)
    by = "" if table.columns[1] in ("estimand", "arm") else table.columns[1]
    for axes, part in parts:
        names = [["missing" if pd.isna(each) else str(each) for each in part[by]]] if by else []
        names += [[pair(row) for _, row in part.iterrows()]] if "arm" in part else []
        intervals(axes, part, [": ".join(each) for each in zip(*names, strict=True)] or [""])
        axes.set_ylabel(worded(by, table.attrs), parse_math=False)
    return figure


def forest(table: pd.DataFrame) -> Figure:
    """Draw `subgroup_effects`, with its numbers beside the intervals."""
    figure, parts = panels(table, "Effect, with its interval (dotted line: that on all)")
    figure.set_figwidth(9)
    for axes, part in parts:
        pairs = zip(part["subgroup"], part["rows"], strict=True)
        intervals(axes, part, [f"{worded(name, table.attrs)} (n = {n:,.0f})" for name, n in pairs])
        axes.axvline(part["estimate"].iloc[0], color=ACCENT, linestyle=":", linewidth=0.8)
        beside = axes.get_yaxis_transform()
        for place, row in enumerate(part.itertuples()):
            axes.text(1.02, place, row.text, transform=beside, va="center", parse_math=False)
        for place in np.flatnonzero(~part["variable"].duplicated())[1:]:
            axes.axhline(place - 0.5, color="0.85", linewidth=0.6)
    return figure


def individual(effects: pd.DataFrame, average: pd.DataFrame) -> Figure:
    """Draw the distribution of each column of effects, which a row of `average` names.

    If that has an estimate, a line marks it.
    """
    titles, marked = [title(row) for _, row in average.iterrows()], "estimate" in average
    label = "Predicted effect" + " (solid line: average effect)" * marked
    figure, column = stacked(titles, 1.7, label)
    for k, axes in enumerate(column):
        values = effects.iloc[:, k]
        # The bins reach zero, so that a nearly constant effect still shows as a bar.
        span = min(values.min(), 0), max(values.max(), 0)
        axes.hist(values, bins=40, range=span, color=ACCENT, alpha=0.7)
        axes.axvline(0, **GUIDE)
        if marked:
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
        intervals(axes, part, [worded(term, table.attrs) for term in part["term"]])
    return figure


def dose_response(table: pd.DataFrame) -> Figure:
    """Draw `dose_response`, above bars that show where doses were given."""
    dose = worded(table.attrs["arms"]["treatment"], table.attrs)
    label = f"{dose} (band: {table.attrs['band']}; bars: doses given)"
    figure, parts = panels(table, label, 2.6)
    given, by = pd.DataFrame(table.attrs["doses"]), table.columns[1]
    given = given[given["dose"].between(table["dose"].min(), table["dose"].max())]
    for axes, part in parts:
        part = part.sort_values("dose", kind="stable")
        if by in ("estimand", "dose"):
            band(axes, part["dose"], part)
        else:
            names = part[by].astype(object).fillna("missing")
            for name, curve in part.groupby(names, sort=False):
                band(
                    axes,
                    curve["dose"],
                    curve,
                    worded(f"{by}: {name}", table.attrs),
                    **arm_styles(names)[name],
                )
            arm_legend(axes, table)
        if "reference" in part:
            axes.axhline(0, **GUIDE)
        axes.set_ylabel(
            f"Against dose {part['reference'].iloc[0]:g}"
            if "reference" in part
            else "Adjusted mean"
        )
        low, high = axes.get_ylim()
        axes.set_ylim(low - 0.2 * (high - low), high)
        heights = 0.17 * np.sqrt(given["share"] / given["share"].max())
        axes.vlines(
            given["dose"], 0, heights, "0.6", linewidth=4, transform=axes.get_xaxis_transform()
        )
    return figure


def toc(table: pd.DataFrame) -> Figure:
    """Draw `toc`."""
    figure, parts = panels(table, "Share of people, taken in order of priority", 1.9)
    for axes, part in parts:
        band(axes, part["share"], part)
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

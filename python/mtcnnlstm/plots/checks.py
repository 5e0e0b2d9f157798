"""Plots of checks and sensitivity analyses, each from the table that its docstring names."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.errors import InputError
from .arms import arm_legend
from .panels import ACCENT, GUIDE, arm_styles, intervals, name_rows, panels, stacked
from .words import pair, worded

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_COVARIATES = 40


def balance(table: pd.DataFrame) -> Figure:
    """Draw the 40 least balanced rows of `balance`."""
    if table.empty:
        raise InputError("The fit has no covariates, so there is no balance to draw.")
    gaps = table.set_index("covariate")[["before", "after"]].abs().reset_index()
    gaps["covariate"] = [worded(name, table.attrs) for name in gaps["covariate"]]
    if "arm" in table and table["arm"].nunique() > 1:
        gaps["covariate"] += [f" ({pair(row)})" for _, row in table.iterrows()]
    measure = "correlation with the dose" if "mean" in table else "standardised difference"
    shown = gaps.loc[gaps[["before", "after"]].max(axis=1).nlargest(_MOST_COVARIATES).index]
    figure, (axes,) = stacked([""], 0.8 + 0.22 * len(shown), f"Absolute {measure}")
    places = np.arange(len(shown))
    axes.plot(shown["before"], places, "o", color="0.4", fillstyle="none", label="before weighting")
    axes.plot(shown["after"], places, "o", color=ACCENT, label="after weighting")
    axes.axvline(0.1, **GUIDE)
    name_rows(axes, shown["covariate"])
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def overlap(table: pd.DataFrame) -> Figure:
    """Draw `propensities`, with the rows of an arm above the axis and the others below."""
    if "had" in table:
        parts = [
            (f"Arm {arm}", part.assign(arm=np.where(part["had"], "had it", "others")))
            for arm, part in table.groupby("arm", sort=False)
        ]
        label, sides = "Held-out probability of the arm", ["others", "had it"]
    else:
        sides = list(table.attrs.get("sides", ["control", "treated"]))
        names = table.attrs.get("arms", {})
        chosen = f"{names.get('instrument', names.get('treatment', 'arm'))} = {sides[1]}"
        label = "treatment" if sides[1] == "treated" else chosen
        parts, label = [("", table)], f"Held-out probability of {label}"
    figure, column = stacked([name for name, _ in parts], 3 if len(parts) == 1 else 1.9, label)
    for axes, (_, part) in zip(column, parts, strict=True):
        for arm, sign, alpha in ((sides[1], 1, 1), (sides[0], -1, 0.45)):
            counts, edges = np.histogram(part["propensity"][part["arm"] == arm], 50, (0, 1))
            colour = arm_styles(sides)[arm]["color"]
            axes.stairs(sign * counts, edges, fill=True, color=colour, alpha=alpha, label=str(arm))
        axes.yaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
        axes.set_ylabel("Rows")
        arm_legend(axes, table)
    return figure


def rootogram(table: pd.DataFrame) -> Figure:
    """Draw `rootogram`. Bars hang from the expected numbers, and end at zero if the model fits."""
    figure, parts = panels(table, "Count (line: expected; hanging bars: observed)", 2.5)
    for axes, part in parts:
        observed, expected = np.sqrt(part["observed"]), np.sqrt(part["expected"])
        axes.bar(part["count"], observed, bottom=expected - observed, color="0.8")
        axes.plot(part["count"], expected, "o-", color=ACCENT, markersize=4)
        axes.axhline(0, **GUIDE)
        axes.set_ylabel("Square root of rows")
    return figure


def confounding(table: pd.DataFrame) -> Figure:
    """Draw `confounding_sensitivity`."""
    figure, parts = panels(table, "Bounds on the effect (thick), with sampling error (thin)")
    for axes, part in parts:
        intervals(axes, part, part["confounder"])
        axes.hlines(
            range(len(part)), part["bound_low"], part["bound_high"], ACCENT, lw=5, alpha=0.5
        )
        axes.set_ylabel("Confounder")
        if np.isfinite((first := part.iloc[0])["e_value"]):
            note = (
                f"E-value {first['e_value']:.2f}; of the interval, {first['e_value_interval']:.2f}"
            )
            axes.annotate(
                note, (1, 1), xycoords="axes fraction", ha="right", va="top", size="small"
            )
            axes.set_ylim(top=-1.2)
    return figure


def misclassification(table: pd.DataFrame) -> Figure:
    """Draw `misclassification_sensitivity`."""
    figure, parts = panels(table, "Corrected effect, by sensitivity / specificity")
    for axes, part in parts:
        intervals(
            axes,
            part,
            map("{:g} / {:g}".format, part["sensitivity"], part["specificity"], strict=True),
        )
    return figure

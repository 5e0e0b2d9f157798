"""Plots of treatment rules, each from the table that its docstring names."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .arms import captioned
from .panels import ACCENT, GUIDE, arm_styles, band, panel_grid, stacked
from .words import title

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def tree(nodes: pd.DataFrame) -> Figure:
    """Draw `Rule.nodes`."""
    width, depth = nodes["x"].max() + 1, -nodes["y"].min()
    figure, ((axes,),) = panel_grid(1, 1, max(1.9 * width, 5), 0.9 + 1.3 * depth)
    centred = {"ha": "center", "va": "center", "parse_math": False}
    for node in nodes.itertuples():
        colour = arm_styles(filter(None, nodes["arm"]))[node.arm]["color"] if node.arm else "0.3"
        share = f"\n{node.share:.0%}" * bool(node.arm)
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour}
        axes.text(node.x, node.y, node.label + share, bbox=box, color=colour, **centred)
        if node.branch:
            axes.plot([node.parent_x, node.x], [node.parent_y, node.y], color="0.6", linewidth=1)
            middle = (node.parent_x + 2 * node.x) / 3, (node.parent_y + node.y) / 2
            axes.text(*middle, fill(node.branch, 22), backgroundcolor="white", size=9, **centred)
    axes.set(xlim=(-0.6, width - 0.4), ylim=(-depth - 0.35, 0.3))
    axes.set_axis_off()
    return captioned(figure, nodes)


def budget(table: pd.DataFrame) -> Figure:
    """Draw `policy_budget`."""
    figure, (axes,) = stacked([""], 3.2, "Budget: the greatest share treated")
    band(axes, table["budget"], table, "The rule for each budget")
    axes.plot(table["budget"], table["at_random"], ":", color="black", label="As many, at random")
    axes.axhline(0, **GUIDE)
    axes.set_ylabel("Gain over treating nobody")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def tradeoff(table: pd.DataFrame) -> Figure:
    """Draw `policy_tradeoff`, with the share that each rule treats."""
    across, up = (part for _, part in table.groupby("outcome", sort=False))
    figure, (axes,) = stacked(["Change from treating nobody, and share treated"], 4, "")
    x, y = across["estimate"], up["estimate"]
    axes.hlines(y, across["conf_low"], across["conf_high"], ACCENT, alpha=0.3)
    axes.vlines(x, up["conf_low"], up["conf_high"], ACCENT, alpha=0.3)
    axes.plot(x, y, "o-", color=ACCENT)
    places = np.column_stack([x, y])
    near = 0.06 * np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1)
    for number, share in enumerate(across["share_treated"]):
        if not np.all(np.abs(places[:number] - places[number]) < near, axis=1).any():
            axes.annotate(f"{share:.0%}", places[number], (4, 4), textcoords="offset points")
    axes.axhline(0, **GUIDE)
    axes.axvline(0, **GUIDE)
    axes.set_xlabel(title(across.iloc[0]), parse_math=False)
    axes.set_ylabel(title(up.iloc[0]), parse_math=False)
    return figure

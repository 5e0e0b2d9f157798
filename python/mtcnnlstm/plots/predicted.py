"""The papers' figure of mean predicted effects, as points or bars."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.errors import InputError, listing, require_choice
from .arms import captioned
from .panels import ACCENT, panel_grid
from .words import worded

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_cate_summary(table: pd.DataFrame, type: str = "interval") -> Figure:
    """Draw a `cate_summary`, or several stacked with a `model` column.

    `type` is "interval" for points with `low` and `high`, or "spread" for bars with 1.96 standard
    deviations of the predicted effects.

    Examples
    --------
    >>> len(plot_cate_summary(fit.cate_summary(), "spread").axes)
    3
    """
    require_choice("type", type, ("interval", "spread"))
    if absent := [name for name in ("outcome", "mean", "sd", "low", "high") if name not in table]:
        raise InputError(f"The table lacks {listing(absent)}. Give a result of cate_summary().")
    parts = table.assign(model=table.get("model", "")).groupby("outcome", sort=False, observed=True)
    figure, (panels,) = panel_grid(1, len(parts), 2.5 + 2 / len(parts), 2.9)
    for axes, (outcome, part) in zip(panels, parts, strict=True):
        at, half = np.arange(len(part)), 1.96 * part["sd"]
        if type == "interval":
            axes.vlines(at, part["low"], part["high"], ACCENT)
            axes.scatter(at, part["mean"], 16, color=ACCENT)
        else:
            axes.vlines(at, part["mean"] - half, part["mean"] + half, "black")
            axes.bar(at, part["mean"], color=ACCENT)
        axes.set_xticks(at, list(part["model"].astype(str)), parse_math=False)
        axes.set_xlim(-0.7, len(part) - 0.3)
        axes.set_title(worded(str(outcome), table.attrs), parse_math=False)
    panels[0].set_ylabel("Mean predicted effect")
    lines = "mean ± 1.96 SD of" if type == "spread" else "resampled"
    figure.supxlabel(f"Lines: {lines} predictions, not intervals for the ATE", fontsize="small")
    return captioned(figure, table)

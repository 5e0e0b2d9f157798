"""Plots of SHAP values."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.errors import require_choice
from ..explain import views
from .arms import captioned
from .panels import GUIDE, panel_grid
from .words import worded

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_shap(
    values: pd.DataFrame,
    type: str = "importance",
    *,
    covariate: str | None = None,
    row: Hashable = None,
    top: int = 10,
) -> Figure:
    """Draw the table of `shap_values`, with a panel for each outcome.

    Parameters
    ----------
    type
        "importance" ranks the covariates. "dependence" sets one covariate's SHAP values against
        its values. "case" goes from the baseline to one row's effect, a covariate at a time.
    covariate
        For "dependence". By default, each outcome's most important.
    row
        The index label of the row, for "case". By default, the first.
    top
        The most covariates to name.

    Examples
    --------
    >>> values = fit.shap_values(study.data.head(2), background=5)
    >>> len(plot_shap(values, "case", row=1).axes)
    3
    """
    require_choice("type", type, ("importance", "dependence", "case"))
    draw: Callable[[Any, pd.DataFrame], None]
    if type == "importance":
        table, draw = views.leading(values, top), _importance
    elif type == "dependence":
        table = views.dependence(values, covariate)
        draw = partial(_dependence, orders=values.attrs.get("levels", {}))
    else:
        table, draw = views.case(values, row, top), _case
    table.attrs = values.attrs
    outcomes = table.groupby("outcome", sort=False)
    height = 2.4 if type == "dependence" else 1 + 0.24 * outcomes.size().max()
    figure, grid = panel_grid(len(outcomes), 1, 6.5, height)
    for axes, (outcome, part) in zip(grid[:, 0], outcomes, strict=True):
        draw(axes, part)
        axes.set_title(f"Effect on {worded(outcome, values.attrs)}", loc="left", parse_math=False)
    return captioned(figure, values)


def _importance(axes: Any, part: pd.DataFrame) -> None:
    axes.barh(range(len(part)), part["importance"])
    names = [worded(name, part.attrs) for name in part["covariate"]]
    axes.set_yticks(range(len(part)), names, parse_math=False)
    axes.invert_yaxis()
    axes.set_xlabel("Mean absolute SHAP value")


def _dependence(axes: Any, part: pd.DataFrame, orders: dict[str, tuple[str, ...]]) -> None:
    x, gaps = part["value"], part["value"].isna()
    if gaps.all():
        order = dict.fromkeys([*orders.get(part["covariate"].iloc[0], ()), *sorted(part["label"])])
        x, levels = pd.factorize(pd.Categorical(part["label"], list(order)), sort=True)
        axes.set_xticks(range(len(levels)), levels, parse_math=False)
        axes.set_xlim(-0.5, len(levels) - 0.5)
    elif gaps.any():
        edge = axes.get_yaxis_transform()
        axes.plot([0.01] * gaps.sum(), part["shap"][gaps], "C1_", transform=edge, label="missing")
        axes.legend(frameon=False)
    axes.axhline(0, **GUIDE)
    axes.scatter(x, part["shap"], s=12, alpha=0.6)
    axes.set_xlabel(worded(part["covariate"].iloc[0], part.attrs), parse_math=False)
    axes.set_ylabel("SHAP value")


def _case(axes: Any, part: pd.DataFrame) -> None:
    change = part["end"] - part["start"]
    axes.use_sticky_edges = False
    axes.barh(range(len(part)), change, left=part["start"], color=np.where(change > 0, "C1", "C0"))
    axes.axvline(part["start"].iloc[0], **GUIDE)
    axes.axvline(part["end"].iloc[-1], color="black", linewidth=0.8)
    axes.set_yticks(range(len(part)), part["step"], parse_math=False)
    axes.invert_yaxis()
    axes.set_xlabel("From the baseline (dashed) to this row's effect (solid)")

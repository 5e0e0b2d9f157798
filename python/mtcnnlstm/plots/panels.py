"""What the plots share: panels, rows of intervals, and bands. matplotlib loads on first use."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from .words import title

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ACCENT = "#1f5f8b"
_COLOURS = "#D55E00", ACCENT, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "black"
_LINES = "--", "-", ":", "-."
GUIDE: dict[str, Any] = {"color": "0.4", "linestyle": "--", "linewidth": 0.8}


def arm_styles(arms: Iterable[Any]) -> dict[Any, dict[str, Any]]:
    """Give each arm a colour and a kind of line. Control and treated always have the first two."""
    listed = list(dict.fromkeys(arms))
    listed = ["control", "treated"] if set(listed) <= {"control", "treated"} else listed
    styles = zip(listed, cycle(_COLOURS), cycle(_LINES))
    return {arm: {"color": colour, "linestyle": line} for arm, colour, line in styles}


def require_table(table: pd.DataFrame, column: str, maker: str) -> None:
    """Refuse anything but rows of the table that `maker` returns."""
    if not isinstance(table, pd.DataFrame) or column not in table.columns or table.empty:
        raise InputError(f"This plot needs the table that `{maker}()` returns.")


def panel_grid(
    rows: int, columns: int, width: float, height: float, **options: Any
) -> tuple[Figure, Any]:
    """Make a figure with panels of this size in inches."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width * columns, height * rows + 0.5), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, **options)
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, grid


def stacked(titles: list[str], height: float, across: str) -> tuple[Figure, list[Axes]]:
    """Make a column of titled panels. `across` names the horizontal axis."""
    figure, grid = panel_grid(len(titles), 1, 6.5, height)
    for axes, text in zip(grid[:, 0], titles, strict=True):
        axes.set_title(text, loc="left", fontsize="medium", fontweight="bold", parse_math=False)
    grid[-1, 0].set_xlabel(across, parse_math=False)
    return figure, list(grid[:, 0])


def panels(
    table: pd.DataFrame, across: str, height: float | None = None, by_arm: bool = True
) -> tuple[Figure, Iterable[tuple[Axes, pd.DataFrame]]]:
    """Pair a panel with each outcome's rows, and if `by_arm` with each pair of arms'.

    Without a `height`, it grows with the rows.
    """
    arms = ["arm", "reference"] if {"arm", "reference"} <= set(table) else []
    keys = ["outcome", *table.columns.intersection(["horizon"]), *arms * by_arm]
    parts = [part for _, part in table.groupby(keys, sort=False, dropna=False)]
    height = height or 0.7 + 0.25 * max(map(len, parts))
    firsts = (part.iloc[0].drop([] if by_arm else arms) for part in parts)
    figure, column = stacked(list(map(title, firsts)), height, across)
    return figure, zip(column, parts, strict=True)


def intervals(axes: Axes, part: pd.DataFrame, names: Iterable[object]) -> None:
    """Draw a named interval for each row, the first on top, and a line at no effect."""
    places = np.arange(len(part))
    limits = part[["conf_low", "conf_high"]].to_numpy()
    bounded = np.isfinite(limits).all(axis=1)
    axes.hlines(places[bounded], limits[bounded, 0], limits[bounded, 1], ACCENT)
    for place in places[~bounded]:
        axes.axhline(place, color=ACCENT, linestyle=":")
    axes.plot(part["estimate"], places, "o", color=ACCENT)
    axes.axvline(float(part.iloc[0].get("contrast") == "ratio"), **GUIDE)
    name_rows(axes, names)


def name_rows(axes: Axes, names: Iterable[object]) -> None:
    """Label the rows of a panel from the top."""
    labels = ["missing" if pd.isna(name) else str(name) for name in names]
    axes.set_yticks(np.arange(len(labels)), labels, parse_math=False)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(left=False)


def band(
    axes: Axes,
    across: pd.Series,
    part: pd.DataFrame,
    name: object = "",
    color: str = ACCENT,
    **line: Any,
) -> None:
    """Draw estimates as a line, and their intervals as a band."""
    axes.fill_between(across, part["conf_low"], part["conf_high"], color=color, alpha=0.2, lw=0)
    axes.plot(across, part["estimate"], color=color, label=str(name), **line)

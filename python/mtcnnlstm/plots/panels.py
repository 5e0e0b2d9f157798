"""What the plots share: panels, rows of intervals, and bands. matplotlib loads on first use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ACCENT = "#1f5f8b"
ARM_COLOURS = {"control": "#D55E00", "treated": ACCENT}
GUIDE: dict[str, Any] = {"color": "0.4", "linestyle": "--", "linewidth": 0.8}
_ESTIMANDS = {"rmst": "RMST", "any": "risk of any event", "hazard_ratio": "cumulative hazards"}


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


def stacked(titles: list[str], height: float, label: str) -> tuple[Figure, list[Axes]]:
    """Make a column of titled panels. `label` names the horizontal axis."""
    figure, grid = panel_grid(len(titles), 1, 6.5, height)
    for axes, text in zip(grid[:, 0], titles, strict=True):
        axes.set_title(text, loc="left", fontsize="medium", fontweight="bold", parse_math=False)
    grid[-1, 0].set_xlabel(label, parse_math=False)
    return figure, list(grid[:, 0])


def panels(
    table: pd.DataFrame, label: str, height: float | None = None
) -> tuple[Figure, Iterable[tuple[Axes, pd.DataFrame]]]:
    """Pair a panel with each outcome's rows. Without a `height`, it grows with the rows."""
    parts = [part for _, part in table.groupby("outcome", sort=False)]
    height = height or 0.7 + 0.25 * max(map(len, parts))
    figure, column = stacked([title(part.iloc[0]) for part in parts], height, label)
    return figure, zip(column, parts, strict=True)


def title(row: pd.Series) -> str:
    """Name an outcome, and what was compared."""
    if "estimand" not in row:
        return str(row["outcome"])
    compared = "ratio of" if row.get("contrast") == "ratio" else "difference in"
    until = "" if pd.isna(row.get("horizon")) else f" at {row['horizon']:g}"
    return f"{row['outcome']}: {compared} {_ESTIMANDS.get(row['estimand'], row['estimand'])}{until}"


def intervals(axes: Axes, part: pd.DataFrame, names: Iterable[object]) -> None:
    """Draw a named interval for each row, the first on top, and a line at no effect."""
    places = np.arange(len(part))
    axes.hlines(places, part["conf_low"], part["conf_high"], ACCENT)
    axes.plot(part["estimate"], places, "o", color=ACCENT)
    axes.axvline(float(part.iloc[0].get("contrast") == "ratio"), **GUIDE)
    name_rows(axes, names)


def name_rows(axes: Axes, names: Iterable[object]) -> None:
    """Label the rows of a panel from the top."""
    labels = ["missing" if pd.isna(name) else str(name) for name in names]
    axes.set_yticks(np.arange(len(labels)), labels, parse_math=False)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(left=False)


def band(axes: Axes, across: pd.Series, part: pd.DataFrame, colour: str, name: str) -> None:
    """Draw estimates as a line, and their intervals as a band."""
    axes.fill_between(across, part["conf_low"], part["conf_high"], color=colour, alpha=0.2, lw=0)
    axes.plot(across, part["estimate"], color=colour, label=name)

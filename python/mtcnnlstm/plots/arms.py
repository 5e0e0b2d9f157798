"""Captions and legends that name the arms by the user's labels."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING

import pandas as pd

from .words import arm_name, worded

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def captioned(figure: Figure, table: pd.DataFrame) -> Figure:
    """Say below a figure which arms its table compares, if the table records them."""
    if arms := table.attrs.get("arms"):
        line = "Treatment '{treatment}': treated is '{treated}', control is '{control}'"
        line, name = arms.get("description") or line.format(**arms), arms.get("treatment", "")
        line = fill(line.replace(f"'{name}'", f"'{worded(name, table.attrs)}'", 1), 90)
        text = f"{figure.get_supxlabel()}\n{line}".lstrip()
        figure.supxlabel(text, fontsize="small", parse_math=False)
    return figure


def arm_legend(axes: Axes, table: pd.DataFrame) -> None:
    """Add a legend for marks that are labelled by their `arm`."""
    for text in axes.legend(frameon=False).get_texts():
        text.set(text=arm_name(text.get_text(), table.attrs), parse_math=False)

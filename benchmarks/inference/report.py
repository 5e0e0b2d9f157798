"""Lay the results out as the tables of docs/inference.md."""

import pandas as pd

from benchmarks.report.tables import NOT_MEASURED, markdown


def sections(results: pd.DataFrame) -> dict[str, str]:
    """Return each table by the name in its markers."""
    tables = {
        "coverage": _coverage,
        "uncorrected": _shares,
        "size": _shares,
        "targeting": _coverage,
        "copies": _copies,
    }
    parts = dict(list(results.groupby("kind"))) if len(results) else {}
    return {k: table(parts[k]) if k in parts else NOT_MEASURED for k, table in tables.items()}


def _cells(rows: pd.DataFrame) -> pd.DataFrame:
    grouped = rows.groupby(["question", "outcome"], sort=False)["value"]
    return grouped.agg(["mean", "size", "min", "max"]).reset_index()


def _shares(rows: pd.DataFrame) -> str:
    cells = _cells(rows)
    cells["text"] = cells["outcome"] + " " + cells["mean"].map("{:.1%}".format)
    table = cells.groupby("question", sort=False).agg({"size": "min", "text": ", ".join})
    columns = {"question": ("Result", ""), "size": ("Draws", "d"), "text": ("By outcome", "")}
    return markdown(table.reset_index(), columns)


def _coverage(rows: pd.DataFrame) -> str:
    lowest = _cells(rows)["mean"].min()
    return f"{_shares(rows)}\n\nPooled: {rows['value'].mean():.1%}. Lowest cell: {lowest:.1%}."


def _copies(rows: pd.DataFrame) -> str:
    figures = {key: (key.capitalize(), ".3f") for key in ("mean", "min", "max")}
    return markdown(_cells(rows), {"outcome": ("Outcome", ""), "size": ("Draws", "d"), **figures})

"""Lay out results that have a row for each draw, outcome and `result`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from benchmarks.measures import rmse
from benchmarks.paths import ROOT
from benchmarks.report.__main__ import with_section
from benchmarks.report.tables import CELL, markdown
from benchmarks.store import Cell


def write(page: str, name: str, table: str) -> None:
    """Put a table between its markers, in a page of the docs."""
    path = ROOT / "docs" / page
    path.write_text(with_section(path.read_text(), name, table))


def coverage_table(ours: pd.DataFrame) -> str:
    """Show the coverage of each design's results, by outcome."""
    groups = ours.groupby(["design", "n", "result"], sort=False)
    shares = groups.apply(
        lambda part: 100 * part.groupby("outcome")["covered"].mean().to_frame(),
        include_groups=False,
    )
    if shares.empty:
        return ""
    wide = shares["covered"].unstack()
    table = groups["draw"].nunique().to_frame("draws").join(wide).reset_index()
    columns = {
        "design": CELL["design"],
        "n": CELL["n"],
        "result": ("Result", ""),
        "draws": ("Draws", "d"),
    }
    text = markdown(table, columns | {name: (name, ".1f") for name in wide})
    cells = shares["covered"]
    return f"{text}\n\nPooled: {cells.mean():.1f}%. Lowest cell: {cells.min():.1f}%."


def _errors(ours: pd.DataFrame, peers: pd.DataFrame, result: str) -> pd.DataFrame:
    """Return each method's root mean squared error, on the draws that all of them have."""
    keys = [*Cell._fields[:3], "outcome"]
    named = peers["result"].where(peers["method"] == "yardsticks", peers["method"])
    theirs = peers.assign(method=named).pivot(index=keys, columns="method", values="error")
    both = (
        ours[ours["result"] == result]
        .set_index(keys)["error"]
        .to_frame("ours")
        .join(theirs, how="inner")
    )
    groups = both.groupby(["design", "n", "outcome"], sort=False)
    return groups.agg(rmse).assign(draws=groups.size()).reset_index()


def yardstick_table(
    ours: pd.DataFrame, peers: pd.DataFrame, titles: Mapping[str, str], judges: Sequence[str]
) -> str:
    """Set our errors beside the yardsticks', and over the largest of those of the `judges`."""
    table = _errors(ours, peers[peers["method"] == "yardsticks"], "effect")
    if table.empty:
        return ""
    table = table.assign(ratio=table["ours"] / table[list(judges)].max(axis=1))
    figures = {name: (title, ".4f") for name, title in {"ours": "mtcnnlstm", **titles}.items()}
    return markdown(table, CELL | {"draws": ("Draws", "d")} | figures | {"ratio": ("Ratio", ".2f")})


def peer_table(ours: pd.DataFrame, peers: pd.DataFrame, method: str, result: str) -> str:
    """Set our errors beside a peer's."""
    table = _errors(ours, peers[peers["method"] == method], result)
    if table.empty:
        return ""
    table = table.assign(ratio=table["ours"] / table[method])
    figures = {"draws": ("Draws", "d"), "ours": ("mtcnnlstm", ".3f"), method: (method, ".3f")}
    text = markdown(table, CELL | figures | {"ratio": ("Ratio", ".2f")})
    return f"{text}\n\nGeometric mean of the ratios: {np.exp(np.log(table['ratio']).mean()):.2f}."

"""Lay out the results for docs/treatments.md."""

import numpy as np
import pandas as pd

from benchmarks.measures import rmse
from benchmarks.paths import ROOT
from benchmarks.report.__main__ import with_section
from benchmarks.report.tables import CELL, markdown
from benchmarks.store import Cell
from benchmarks.treatments.designs import COVERAGE, POPULATIONS

_ORDER = {name: number for number, name in enumerate(POPULATIONS)}


def write(name: str, table: str) -> None:
    """Put a table between its markers."""
    page = ROOT / "docs" / "treatments.md"
    page.write_text(with_section(page.read_text(), name, table))


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("design", key=lambda names: names.map(_ORDER), kind="stable")


def coverage_table(ours: pd.DataFrame, individual: bool = False) -> str:
    """Show the coverage of each design's results, by outcome."""
    rows = ours[ours["design"].isin([each.name for each in COVERAGE])]
    groups = rows[(rows["result"] == "individual") == individual].groupby(
        ["design", "n", "result"], sort=False
    )
    shares = groups.apply(
        lambda part: 100 * part.groupby("outcome")["covered"].mean().to_frame(),
        include_groups=False,
    )
    if shares.empty:
        return ""
    wide = shares["covered"].unstack()
    table = _in_order(wide.assign(draws=groups["draw"].nunique()).reset_index())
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
    return _in_order(groups.agg(rmse).assign(draws=groups.size()).reset_index())


def yardstick_table(ours: pd.DataFrame, peers: pd.DataFrame) -> str:
    """Set our errors beside the yardsticks', where those are right."""
    table = _errors(ours, peers[peers["method"] == "yardsticks"], "effect")
    if table.empty:
        return ""
    table = table.assign(ratio=table["ours"] / table[["regression", "aipw"]].max(axis=1))
    figures = {"ours": "RMSE, mtcnnlstm", "regression": "Regression, or 2SLS", "aipw": "AIPW"}
    columns = (
        CELL | {"draws": ("Draws", "d")} | {name: (title, ".4f") for name, title in figures.items()}
    )
    return markdown(table, columns | {"ratio": ("Over the larger", ".2f")})


def peer_table(ours: pd.DataFrame, peers: pd.DataFrame, method: str, result: str) -> str:
    """Set our errors beside a peer's."""
    table = _errors(ours, peers[peers["method"] == method], result)
    if table.empty:
        return ""
    table = table.assign(ratio=table["ours"] / table[method])
    figures = {"draws": ("Draws", "d"), "ours": ("mtcnnlstm", ".3f"), method: (method, ".3f")}
    text = markdown(table, CELL | figures | {"ratio": ("Ratio", ".2f")})
    return f"{text}\n\nGeometric mean of the ratios: {np.exp(np.log(table['ratio']).mean()):.2f}."

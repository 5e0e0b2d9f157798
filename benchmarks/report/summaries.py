"""Average the per-draw results, and set them beside the peers' on the same draws."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmarks.designs import DESIGNS
from benchmarks.peers.cache import PEERS
from benchmarks.speed.scenarios import SCENARIOS

GROUP = ["design", "n", "outcome"]
ACCURACY_PEERS = ("grf", "bart", "grf_fpca", "bcf")
INTERVAL_PEERS = ("grf", "bcf")
TIMES = ["empty", "first", "later", "later_r", "grf", "later_two", "bart", "doubleml"]


def _peer_values(ours: pd.DataFrame, method: str, column: str) -> pd.Series:
    """Return a peer's figure for each of our rows; missing where it has not seen that draw."""
    peers = PEERS.read().reindex(columns=[*GROUP, "draw", "method", "checksum", column])
    paired = ours[[*GROUP, "draw", "checksum"]].merge(
        peers[peers["method"] == method], "left", on=[*GROUP, "draw"], suffixes=("", "_peer")
    )
    differs = paired["checksum_peer"].notna() & (paired["checksum"] != paired["checksum_peer"])
    if differs.any():
        designs = " ".join(paired.loc[differs, "design"].unique())
        raise ValueError(
            "The peers' cached results come from other data. "
            f"Run: python -m benchmarks.peers --fresh --designs {designs}"
        )
    return paired[column].astype(float).set_axis(ours.index)


def _paired_ratio(rows: pd.DataFrame, ours: str, theirs: str) -> float:
    both = rows[[ours, theirs]].dropna()
    return float(both[ours].mean() / both[theirs].mean()) if len(both) else np.nan


def in_design_order(rows: list[dict[str, object]], columns: list[str]) -> pd.DataFrame:
    """Return the rows as a table, in the order of `DESIGNS`."""
    position = {name: index for index, name in enumerate(DESIGNS)}
    rows = sorted(rows, key=lambda row: position[str(row["design"])])
    return pd.DataFrame(rows, columns=[*GROUP, *columns])


def accuracy_summary(ours: pd.DataFrame) -> pd.DataFrame:
    """Return mean root PEHE by design, size and outcome, and its ratio to each peer's."""
    ratios = [f"over_{peer}" for peer in ACCURACY_PEERS]
    measures, rows = ("cate_coverage", "cate_score"), []
    pairs = {f"{p}_{measure}": (p, measure) for p in INTERVAL_PEERS for measure in measures}
    intervals = [*measures, *pairs]
    if len(ours):
        pairs |= {p: (p, "root_pehe") for p in ACCURACY_PEERS}
        ours = ours.assign(**{name: _peer_values(ours, *pair) for name, pair in pairs.items()})
    for key, cell in ours.groupby(GROUP, sort=False):
        row = dict(zip(GROUP, key, strict=True)) | {"draws": len(cell)}
        row["ours"] = cell["root_pehe"].mean()
        row |= cell[intervals].mean(skipna=False).to_dict()
        for peer in ACCURACY_PEERS:
            # A mean over fewer draws than ours would not be comparable with it.
            row[peer] = cell[peer].mean(skipna=False)
            row[f"over_{peer}"] = row["ours"] / row[peer]
        rows.append(row)
    table = in_design_order(rows, ["draws", "ours", *ACCURACY_PEERS, *ratios, *intervals])
    return table.assign(
        **{
            f"score_over_{p}": table["cate_score"] / table[f"{p}_cate_score"]
            for p in INTERVAL_PEERS
        },
        **{name: 100 * table[name] for name in intervals if name.endswith("coverage")},
    )


def coverage_summary(ours: pd.DataFrame) -> pd.DataFrame:
    """Return the bias, coverage and width of the 95% intervals, by design, size and outcome."""
    rows = []
    if len(ours):
        ours = ours.assign(
            width=ours["conf_high"] - ours["conf_low"],
            grf_width=2 * ndtri(0.975) * _peer_values(ours, "grf", "std_error"),
        )
    for key, cell in ours.groupby(GROUP, sort=False):
        error, std_error = cell["estimate"] - cell["truth"], cell["std_error"].mean()
        figures = {
            "draws": len(cell),
            "truth": cell["truth"].mean(),
            "bias": error.mean() / std_error,
            "spread": error.std() / std_error,
            "coverage": 100 * cell["truth"].between(cell["conf_low"], cell["conf_high"]).mean(),
            "over_grf": _paired_ratio(cell, "width", "grf_width"),
        }
        rows.append(dict(zip(GROUP, key, strict=True)) | figures)
    return in_design_order(rows, ["draws", "truth", "bias", "spread", "coverage", "over_grf"])


def pooled_coverage(summary: pd.DataFrame) -> float:
    """Return the percentage of all the summarised intervals that cover."""
    rows = summary.dropna(subset="coverage")
    intervals = rows["draws"] - rows.get("refused", 0)
    return float(np.average(rows["coverage"], weights=intervals)) if len(rows) else np.nan


def speed_summary(stored: pd.DataFrame) -> pd.DataFrame:
    """Return the seconds that each method took, with a row for every scenario."""
    keys = [(scenario.design, scenario.n) for scenario in SCENARIOS.values()]
    table = stored.set_index(["design", "n"]).reindex(index=keys, columns=[*TIMES, "machine"])
    return table.set_axis(list(SCENARIOS)).astype(dict.fromkeys(TIMES, float))

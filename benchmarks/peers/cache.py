"""Which fits of the peers are cached, and what is kept of each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from benchmarks.designs import COVERAGE_ROWS, DESIGNS, Design, Draw
from benchmarks.measures import interval_measures, root_pehe
from benchmarks.paths import RESULTS
from benchmarks.peers.bcf import fit_bcf
from benchmarks.peers.bridge import fit_peer
from benchmarks.store import Cell, Row, Store

PEERS = Store(RESULTS / "peers.csv")

# The designs on which grf's intervals for conditional effects are judged too.
INTERVAL_DESIGNS = ("smooth_shared", "steps")
METHODS = {
    "mixed": ("grf", "bart"),
    "public": ("grf", "bart"),
    "survival": ("grf",),
    "grf": ("grf", "bcf"),
    "history": ("grf", "grf_fpca"),
    "paper": (),
    "ordinary": (),
}


def peer_cells(designs: Sequence[Design]) -> list[Cell]:
    """List the fits, with those that no target depends on last."""
    cells = []
    for design in designs:
        fits = [(n, method) for n in design.sizes for method in METHODS[design.group]]
        if design.coverage and design.group == "mixed":
            fits.append((COVERAGE_ROWS, "grf"))
        cells += [Cell(design.name, n, s, method) for n, method in fits for s in design.seeds(n)]

    def urgency(cell: Cell) -> tuple[bool, bool, int]:
        optional = cell.method == "bart" and DESIGNS[cell.design].group == "mixed"
        return cell.n >= 20_000, optional, cell.draw if optional else 0

    return sorted(cells, key=urgency)


def summarise(draw: Draw, result: dict[str, Any]) -> list[Row]:
    """Reduce a peer's fit to a row for each outcome."""
    rows = []
    for outcome in result["outcomes"]:
        truth, cate = draw.judged[1][outcome["outcome"]].to_numpy(), np.array(outcome["cate"])
        row = {name: outcome[name] for name in ("outcome", "estimate", "std_error")}
        row |= {"root_pehe": root_pehe(cate, truth), "checksum": draw.checksum}
        if outcome.get("cate_variance"):
            margin = ndtri(0.975) * np.sqrt(outcome["cate_variance"])
            row |= interval_measures(cate - margin, cate + margin, truth)
        elif "cate_limits" in outcome:
            row |= interval_measures(outcome["cate_limits"][0], outcome["cate_limits"][1], truth)
        rows.append(row)
    return rows


def measure(cell: Cell) -> list[Row]:
    """Fit a peer on one thread."""
    draw = DESIGNS[cell.design].draw(cell.n, cell.draw)
    if cell.method == "bcf":
        return summarise(draw, fit_bcf(draw, seed=cell.draw))
    intervals = cell.design in INTERVAL_DESIGNS and cell.n == 2000
    intervals |= DESIGNS[cell.design].group == "grf"
    return summarise(draw, fit_peer(cell.method, draw, seed=cell.draw, intervals=intervals))

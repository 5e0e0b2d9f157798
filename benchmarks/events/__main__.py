"""Measure competing risks, delayed entry and recurrent events, for docs/survival.md."""

import sys

import pandas as pd

from benchmarks.designs import COVERAGE_DRAWS
from benchmarks.events.designs import COVERAGE, POPULATIONS, RIGHT, WRONG
from benchmarks.events.measure import measure
from benchmarks.report import draws
from benchmarks.side_by_side import run
from benchmarks.store import Cell

_PEER_DRAWS, _COX_DRAWS = 60, 10


def cells() -> list[Cell]:
    """List every fit."""
    plans = [
        *((each, "yardsticks", _PEER_DRAWS) for each in (RIGHT, WRONG)),
        (WRONG, "cox", _COX_DRAWS),
        *((each, "mtcnnlstm", COVERAGE_DRAWS) for each in COVERAGE),
    ]
    return [
        Cell(each.name, each.rows, seed, method)
        for each, method, count in plans
        for seed in range(count)
    ]


def tables(ours: pd.DataFrame, peers: pd.DataFrame) -> dict[str, str]:
    """Lay out the results, by the markers of the page."""
    titles = {"doubly_robust": "Doubly robust ate()", "g_formula": "G-formula"}
    return {
        "coverage": draws.coverage_table(ours[ours["result"] != "individual"]),
        "yardsticks": draws.yardstick_table(ours, peers, titles, ["doubly_robust"]),
        "individual": draws.peer_table(ours, peers, "cox", "individual"),
        "intervals": draws.coverage_table(ours[ours["result"] == "individual"]),
    }


if __name__ == "__main__":
    sys.exit(run(__doc__, "events", "survival.md", cells(), POPULATIONS, measure, tables))

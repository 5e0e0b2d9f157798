"""Measure several arms, doses and instruments, and write the tables in docs/treatments.md."""

import sys

import pandas as pd

from benchmarks.designs import COVERAGE_DRAWS
from benchmarks.report import draws
from benchmarks.side_by_side import run
from benchmarks.store import Cell
from benchmarks.treatments.designs import COVERAGE, INDIVIDUAL, INTERACTING, POPULATIONS
from benchmarks.treatments.measure import measure

_INDIVIDUAL_DRAWS, _GAM_DRAWS = 3, 40


def cells() -> list[Cell]:
    """List every fit."""
    plans = [
        *((each, "grf", _INDIVIDUAL_DRAWS) for each in INDIVIDUAL),
        *((each, "yardsticks", COVERAGE_DRAWS) for each in COVERAGE if each.linear),
        (POPULATIONS["dose_nonlinear"], "gam", _GAM_DRAWS),
        *((INTERACTING, method, _GAM_DRAWS) for method in ("gam", "mtcnnlstm")),
        *((each, "mtcnnlstm", _INDIVIDUAL_DRAWS) for each in INDIVIDUAL),
        *((each, "mtcnnlstm", COVERAGE_DRAWS) for each in COVERAGE),
    ]
    return [
        Cell(each.name, each.rows, seed, method)
        for each, method, count in plans
        for seed in range(count)
    ]


def tables(ours: pd.DataFrame, peers: pd.DataFrame) -> dict[str, str]:
    """Lay out the results, by the markers of the page."""
    covering = ours[ours["design"].isin([each.name for each in COVERAGE])]
    titles = {"regression": "Regression, or 2SLS", "aipw": "AIPW"}
    return {
        "coverage": draws.coverage_table(covering[covering["result"] != "individual"]),
        "intervals": draws.coverage_table(covering[covering["result"] == "individual"]),
        "yardsticks": draws.yardstick_table(ours, peers, titles, list(titles)),
        "individual": draws.peer_table(ours, peers, "grf", "individual"),
        "curve": draws.peer_table(ours, peers, "gam", "curve"),
    }


if __name__ == "__main__":
    sys.exit(run(__doc__, "treatments", "treatments.md", cells(), POPULATIONS, measure, tables))

"""Measure the coverage of pooled intervals, for docs/imputation.md."""

import sys

import pandas as pd

from benchmarks.designs import COVERAGE_DRAWS
from benchmarks.imputation.designs import DESIGNS, ROWS
from benchmarks.imputation.measure import measure
from benchmarks.report.draws import coverage_table
from benchmarks.side_by_side import run
from benchmarks.store import Cell


def tables(ours: pd.DataFrame, peers: pd.DataFrame) -> dict[str, str]:
    """Lay out the results, by the markers of the page."""
    return {name: coverage_table(part) for name, part in ours.groupby("result", sort=False)}


if __name__ == "__main__":
    cells = [Cell(name, ROWS, seed) for name in DESIGNS for seed in range(COVERAGE_DRAWS)]
    sys.exit(run(__doc__, "imputation", "imputation.md", cells, DESIGNS, measure, tables))

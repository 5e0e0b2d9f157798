"""Measure how often our 95% intervals cover the true average effect."""

import sys

from benchmarks.designs import COVERAGE_DRAWS, COVERAGE_ROWS
from benchmarks.ours import measure, our_store
from benchmarks.report.summaries import coverage_summary
from benchmarks.report.tables import coverage_table
from benchmarks.runner import chosen_designs, option_parser, run_cells
from benchmarks.store import Cell


def main() -> int:
    """Run the fits that are not stored yet, and print the table."""
    parser = option_parser(__doc__)
    parser.set_defaults(draws=COVERAGE_DRAWS, sizes=[COVERAGE_ROWS])
    options = parser.parse_args()
    cells = [
        Cell(design.name, n, seed)
        for design in chosen_designs(options)
        if design.coverage or options.designs
        for n in options.sizes
        for seed in range(options.draws)
    ]
    store = our_store("coverage")
    status = run_cells(measure, cells, store, options)
    print(coverage_table(coverage_summary(store.select(cells))))
    return status


if __name__ == "__main__":
    sys.exit(main())

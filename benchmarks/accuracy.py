"""Measure the error of our individual effects, on the draws that the peers were given."""

import sys
from collections.abc import Iterable

from benchmarks.designs import Design
from benchmarks.ours import measure, our_store
from benchmarks.report.summaries import accuracy_summary
from benchmarks.report.tables import accuracy_table
from benchmarks.runner import chosen_cells, chosen_designs, option_parser, run_cells
from benchmarks.store import Cell


def accuracy_cells(designs: Iterable[Design]) -> list[Cell]:
    """List the fits, with those of one shape together so that they share a compiled program."""
    return [Cell(d.name, n, seed) for d in designs for n in d.sizes for seed in d.seeds(n)]


def main() -> int:
    """Run the fits that are not stored yet, and print the table."""
    options = option_parser(__doc__).parse_args()
    cells = chosen_cells(accuracy_cells(chosen_designs(options)), options)
    store = our_store("accuracy")
    status = run_cells(measure, cells, store, options)
    print(accuracy_table(accuracy_summary(store.select(cells))))
    return status


if __name__ == "__main__":
    sys.exit(main())

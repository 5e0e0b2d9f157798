"""Measure the error of our individual effects, on the draws that the peers were given."""

import sys
from collections.abc import Iterable

from benchmarks.designs import DESIGNS, Design
from benchmarks.measures import interval_measures, root_pehe
from benchmarks.ours import default_fit, our_store
from benchmarks.report.summaries import accuracy_summary
from benchmarks.report.tables import accuracy_table
from benchmarks.runner import chosen_cells, chosen_designs, option_parser, run_cells
from benchmarks.store import Cell, Row


def accuracy_cells(designs: Iterable[Design]) -> list[Cell]:
    """List the fits, with those of one shape together so that they share a compiled program."""
    return [Cell(d.name, n, seed) for d in designs for n in d.sizes for seed in d.seeds(n)]


def measure(cell: Cell) -> list[Row]:
    """Fit a draw, and judge the effects and their intervals on rows that it did not train on.

    Those are its test rows, or else the next draw's. IHDP and ACIC have only their own.
    """
    design = DESIGNS[cell.design]
    draw = design.draw(cell.n, cell.draw)
    own = draw.test is not None or design.group == "public"
    rows, truth = (draw if own else design.draw(cell.n, cell.draw + 1)).judged
    table = default_fit(draw.data, draw.outcomes, draw.covariates, cell.draw).cate_interval(rows)
    return [
        {
            "outcome": name,
            "root_pehe": root_pehe(part["estimate"], truth[name]),
            **interval_measures(part["conf_low"], part["conf_high"], truth[name]),
            "checksum": draw.checksum,
        }
        for name, part in table.groupby("outcome", sort=False)
    ]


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

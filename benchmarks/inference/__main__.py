"""Measure coverage and size, and write docs/inference.md."""

import sys

from benchmarks.designs import COVERAGE_DRAWS, COVERAGE_ROWS
from benchmarks.inference import measure, report
from benchmarks.ours import our_store
from benchmarks.paths import ROOT
from benchmarks.report.__main__ import with_section
from benchmarks.runner import chosen_cells, option_parser, run_cells
from benchmarks.store import Cell

PAGE = ROOT / "docs" / "inference.md"
# Rows and draws.
PARTS = {
    "copula": (COVERAGE_ROWS, COVERAGE_DRAWS),
    "flipped": (COVERAGE_ROWS, COVERAGE_DRAWS),
    "survey": (COVERAGE_ROWS, COVERAGE_DRAWS),
    "constant": (COVERAGE_ROWS, 500),
    "copies": (COVERAGE_ROWS, 5),
    "steps": (COVERAGE_ROWS, COVERAGE_DRAWS),
    "confounded": (COVERAGE_ROWS, COVERAGE_DRAWS),
}


def main() -> int:
    """Run the fits that are not stored yet, and report on all that are."""
    parser = option_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--print", action="store_true", help="leave the page as it is")
    options, store = parser.parse_args(), our_store("inference")
    chosen = {part: PARTS[part] for part in options.parts}
    cells = [Cell(part, n, s) for part, (n, draws) in chosen.items() for s in range(draws)]
    status = run_cells(measure.measure, chosen_cells(cells, options), store, options)
    tables = report.sections(store.read())
    print(*tables.values(), sep="\n\n")
    if not options.print:
        page = PAGE.read_text()
        for name, table in tables.items():
            page = with_section(page, name, table)
        PAGE.write_text(page)
    return status


if __name__ == "__main__":
    sys.exit(main())

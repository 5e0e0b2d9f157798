"""Measure several arms, doses and instruments, and write the tables in docs/treatments.md."""

import sys

from benchmarks.designs import COVERAGE_DRAWS
from benchmarks.ours import our_store
from benchmarks.paths import RESULTS
from benchmarks.runner import UNFINISHED, chosen_cells, option_parser, run_cells
from benchmarks.store import Cell, Store
from benchmarks.treatments import report
from benchmarks.treatments.designs import COVERAGE, INDIVIDUAL, INTERACTING, POPULATIONS
from benchmarks.treatments.measure import measure

PEERS = Store(RESULTS / "treatment-peers.csv")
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
        for each, method, draws in plans
        for seed in range(draws)
    ]


def main() -> int:
    """Run the fits that are not stored yet, and print the tables. A whole run also writes them."""
    parser = option_parser(__doc__, POPULATIONS)
    parser.add_argument("--only", choices=["peers", "ours"], help="leave out the other fits")
    options = parser.parse_args()
    chosen = [
        cell
        for cell in chosen_cells(cells(), options)
        if cell.design in (options.designs or POPULATIONS)
    ]
    own, store = [cell for cell in chosen if cell.method == "mtcnnlstm"], our_store("treatments")
    theirs = [cell for cell in chosen if cell.method != "mtcnnlstm" and options.only != "ours"]
    fresh, options.fresh = options.fresh, options.fresh and options.only == "peers"
    status = run_cells(measure, theirs, PEERS, options)
    if options.only == "peers" or status == UNFINISHED:
        return status
    options.fresh = fresh
    status = run_cells(measure, own, store, options) or status
    ours, peers = store.select(own), PEERS.read()
    tables = {
        "coverage": report.coverage_table(ours),
        "yardsticks": report.yardstick_table(ours, peers),
        "individual": report.peer_table(ours, peers, "grf", "individual"),
        "intervals": report.coverage_table(ours, individual=True),
        "curve": report.peer_table(ours, peers, "gam", "curve"),
    }
    print(*tables.values(), sep="\n\n")
    if not status and chosen == cells():
        for name, table in tables.items():
            report.write(name, table)
    return status


if __name__ == "__main__":
    sys.exit(main())

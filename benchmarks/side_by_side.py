"""Run our fits and the peers' on the same draws, and write a page's tables."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from benchmarks.ours import our_store
from benchmarks.paths import RESULTS
from benchmarks.report.draws import write
from benchmarks.runner import UNFINISHED, chosen_cells, option_parser, run_cells
from benchmarks.store import Cell, Row, Store


def run(
    description: str | None,
    part: str,
    page: str,
    cells: Sequence[Cell],
    designs: Mapping[str, object],
    measure: Callable[[Cell], list[Row]],
    tables: Callable[[pd.DataFrame, pd.DataFrame], dict[str, str]],
) -> int:
    """Run the fits that are not stored yet, and print the tables. A whole run also writes them."""
    parser = option_parser(description, designs)
    parser.add_argument("--only", choices=["peers", "ours"], help="leave out the other fits")
    options, peers = parser.parse_args(), Store(RESULTS / f"{part}-peers.csv")
    chosen = [c for c in chosen_cells(cells, options) if c.design in (options.designs or designs)]
    own, store = [cell for cell in chosen if cell.method == "mtcnnlstm"], our_store(part)
    theirs = [cell for cell in chosen if cell.method != "mtcnnlstm" and options.only != "ours"]
    fresh, options.fresh = options.fresh, options.fresh and options.only == "peers"
    status = run_cells(measure, theirs, peers, options)
    if options.only == "peers" or status == UNFINISHED:
        return status
    options.fresh = fresh
    status = run_cells(measure, own, store, options) or status
    results = store.select(own).sort_values(
        "design", key=lambda names: names.map(list(designs).index), kind="stable"
    )
    for name, table in tables(results, peers.read()).items():
        print(table, end="\n\n")
        if not status and chosen == cells:
            write(page, name, table)
    return status

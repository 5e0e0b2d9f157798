"""Time each call, and write the tables in docs/benchmarks.md. Run it on a quiet machine."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import pandas as pd

from benchmarks.ours import our_store
from benchmarks.paths import ROOT
from benchmarks.report.__main__ import PAGE, with_section
from benchmarks.store import Cell
from benchmarks.timings.calls import Calls, fitting, others, results
from benchmarks.timings.registry import registry
from benchmarks.timings.tables import calls_table, designs_table
from mtcnnlstm import Control, InputError

SIZES = (500, 20_000, 200_000)
DESIGNS = ("two arms", "three arms", "dose", "instrument", "history", "imputations")
Times = Iterator[tuple[str, float]]


def _timed(calls: Calls) -> Times:
    for name, call in calls:
        with suppress(InputError):
            start = time.perf_counter()
            call()
            yield name, time.perf_counter() - start


def _python(path: Path, design: str) -> Times:
    data = pd.read_csv(path)
    fitting(data.head(500), design)(control=Control(steps=1))
    start = time.perf_counter()
    fit = fitting(data, design)()
    yield "fit_mtcnnlstm", time.perf_counter() - start
    yield from _timed(results(fit, data, path.parent))
    if design == DESIGNS[0]:
        yield from _timed(others(fit, len(data)))


def _r(path: Path, design: str) -> Times:
    command = ["Rscript", str(Path(__file__).with_name("calls.R")), str(ROOT), str(path), design]
    environment = {"RETICULATE_PYTHON": sys.executable} | dict(os.environ)
    run = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=environment)
    return ((name, float(seconds)) for name, seconds in map(str.split, run.stdout.splitlines()))


def main() -> None:
    """Time the designs and sizes that are not stored yet, in Python and then in R."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=DESIGNS)
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    parser.add_argument("--fresh", action="store_true", help="time the chosen ones again")
    options, store, timers = parser.parse_args(), our_store("timings"), {"Python": _python, "R": _r}
    warnings.simplefilter("ignore")
    chosen = product(options.sizes, options.designs, timers)
    cells = [Cell(design, rows, 0, language) for rows, design, language in chosen]
    for cell in cells if options.fresh else store.missing(cells):
        with tempfile.TemporaryDirectory() as folder:
            registry(cell.n).to_csv(path := Path(folder) / "registry.csv", index=False)
            times = timers[cell.method](path, cell.design)
            store.add(cell, [{"outcome": name, "seconds": seconds} for name, seconds in times])
    stored, page = store.read().rename(columns={"outcome": "call"}), PAGE.read_text()
    for name, table in (
        ("timings", calls_table(stored[stored["design"] == DESIGNS[0]])),
        ("designs", designs_table(stored, DESIGNS)),
    ):
        print(table, end="\n\n")
        page = with_section(page, name, table)
    PAGE.write_text(page)


if __name__ == "__main__":
    main()

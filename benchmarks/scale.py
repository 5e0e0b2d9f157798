"""Measure time and memory on large tables and over many fits. Run it on a quiet machine."""

import argparse
import multiprocessing
import os
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import psutil

from benchmarks.designs import DESIGNS, Draw
from benchmarks.measures import root_pehe
from benchmarks.ours import our_store
from benchmarks.paths import ROOT
from benchmarks.report.__main__ import with_section
from benchmarks.report.tables import markdown
from benchmarks.store import Cell, Row
from benchmarks.timings.calls import fitting
from benchmarks.timings.registry import registry
from mtcnnlstm import Control, Fit, fit_mtcnnlstm

PAGE = ROOT / "docs" / "limits.md"
DESIGN = DESIGNS["smooth_shared"]


def _fit(draw: Draw, noise: int = 0, control: Control | None = None) -> Fit:
    values = np.random.default_rng(0).normal(size=(len(draw.data), noise))
    extra = pd.DataFrame(values).add_prefix("noise")
    data, covariates = draw.data.join(extra), [*draw.covariates, *extra]
    return fit_mtcnnlstm(
        data, draw.outcomes, "z", covariates, seed=0, control=control, progress=False
    )


def _measured(fitted: Callable[[], Fit]) -> tuple[Fit, Row]:
    """Time a process's first fit."""
    start, busy = time.perf_counter(), time.process_time()
    fit = fitted()
    seconds, busy = time.perf_counter() - start, time.process_time() - busy
    return fit, {"seconds": seconds, "cores": busy / seconds}


def _peak() -> Row:
    """Report the most memory that the process has held, with the table and TensorFlow."""
    return {"peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


def _one_fit(rows: int, noise: int = 0, threads: int | None = None) -> Row:
    draw = DESIGN.draw(rows, 0)
    fit, row = _measured(partial(_fit, draw, noise, Control(threads=threads)))
    return row | {"error": root_pehe(fit.cate()["score"], draw.cate["score"])} | _peak()


def _dose_fit(rows: int) -> Row:
    return _measured(fitting(registry(rows), "dose"))[1] | _peak()


def _many_fits() -> Row:
    """Report the growth in memory from the 20th to the 200th fit, with rows that vary."""
    sizes, start = [], time.perf_counter()
    for seed in range(200):
        _fit(DESIGN.draw(200 + seed, seed), control=Control(steps=50)).ate()
        sizes.append(psutil.Process().memory_info().rss / 1e6)
    return {"seconds": time.perf_counter() - start, "growth": sizes[-1] - sizes[19]}


CASES: dict[str, tuple[str, Callable[[], Row]]] = {
    "100k": ("100,000 rows, 16 covariates", partial(_one_fit, 100_000)),
    "million": ("1,000,000 rows, 16 covariates", partial(_one_fit, 1_000_000)),
    "dose": ("200,000 rows, 121 columns, a dose", partial(_dose_fit, 200_000)),
    "wide": ("2,000 rows, 1,000 covariates", partial(_one_fit, 2000, 984)),
    "thread": ("10,000 rows, `threads=1`", partial(_one_fit, 10_000, threads=1)),
    "many": ("200 short fits of 200 to 399 rows", _many_fits),
}


def main() -> None:
    """Run each case in a process of its own, and write the table in docs/limits.md."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=list(CASES), help="measure these again")
    store, again = our_store("scale"), parser.parse_args().cases
    os.environ["MTCNNLSTM_PROGRAM_CACHE"] = "off"
    for name, (label, case) in CASES.items():
        cell = Cell(name, 0, 0)
        if name in again if again else store.missing([cell]):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                store.add(cell, [{"outcome": label} | pool.submit(case).result()])
    columns = {
        "outcome": ("Three outcomes", ""),
        "seconds": ("Seconds", ".0f"),
        "cores": ("Cores in use", ".2f"),
        "peak": ("Peak memory, GB", ".2f"),
        "growth": ("Memory growth, MB", ".0f"),
        "error": ("Held-out root PEHE, continuous outcome", ".3f"),
    }
    results = store.read().set_index("design").reindex(list(CASES), columns=list(columns))
    print(table := markdown(results.dropna(how="all"), columns))
    PAGE.write_text(with_section(PAGE.read_text(), "scale", table))


if __name__ == "__main__":
    main()

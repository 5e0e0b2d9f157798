"""Time each call, and write the table in docs/benchmarks.md. Run it on a quiet machine."""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.paths import ROOT
from benchmarks.report.__main__ import PAGE, with_section
from benchmarks.report.tables import markdown
from benchmarks.timings.calls import calls

SIZES = (500, 20_000)


def _python() -> Iterator[tuple[str, int, float]]:
    with tempfile.TemporaryDirectory() as folder:
        for rows in SIZES:
            for name, call in calls(rows, Path(folder)):
                start = time.perf_counter()
                call()
                yield name, rows, time.perf_counter() - start


def _r() -> pd.DataFrame:
    command = ["Rscript", str(Path(__file__).with_name("calls.R")), str(ROOT), *map(str, SIZES)]
    environment = {"RETICULATE_PYTHON": sys.executable} | dict(os.environ)
    run = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=environment)
    return pd.read_csv(io.StringIO(run.stdout), sep=r"\s+", names=["call", "rows", "seconds"])


def main() -> None:
    """Time R, then Python."""
    in_r = _r()
    both = {"Python": pd.DataFrame(_python(), columns=in_r.columns), "R": in_r}
    table = pd.DataFrame(
        {
            f"{language}, {rows:,} rows": times[times["rows"] == rows].set_index("call")["seconds"]
            for rows in SIZES
            for language, times in both.items()
        }
    )
    columns = {"call": ("Seconds", "")} | {name: (name, ".2f") for name in table}
    print(text := markdown(table.rename("`{}`".format).reset_index(), columns))
    PAGE.write_text(with_section(PAGE.read_text(), "timings", text))


if __name__ == "__main__":
    main()

"""Time two causes with standard errors beside riskRegression, for docs/survival.md."""

import argparse
import resource
import time
import warnings

import pandas as pd

from benchmarks.events.designs import RIGHT
from benchmarks.events.measure import fit_peer
from benchmarks.report.draws import write
from benchmarks.report.tables import markdown
from benchmarks.speed.timers import machine


def main() -> None:
    """Print the table, and write it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[2_000, 20_000, 60_000])
    parser.add_argument("--peer-up-to", type=int, default=20_000, help="its memory is quadratic")
    options, rows = parser.parse_args(), []
    warnings.simplefilter("ignore")
    RIGHT.fit(RIGHT.draw(2_000, 1), 1, threads=None)
    for n in options.sizes:
        data, start = RIGHT.draw(n, 0), time.perf_counter()
        RIGHT.fit(data, 0, threads=None).ate()
        row = {"n": n, "ours": time.perf_counter() - start}
        row["memory"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        if n <= options.peer_up_to:
            row["peer"] = fit_peer(RIGHT, data, errors=True)["seconds"]
            row["peer_memory"] = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
            row["ratio"] = row["peer"] / row["ours"]
        rows.append(row)
    columns = {
        "n": ("Rows", ",d"),
        "ours": ("mtcnnlstm, seconds", ".1f"),
        "memory": ("Peak GB", ".2f"),
        "peer": ("riskRegression, seconds", ".1f"),
        "peer_memory": ("Peak GB", ".2f"),
        "ratio": ("Times as fast", ".1f"),
    }
    print(text := f"{markdown(pd.DataFrame(rows), columns)}\n\nOn {machine()}.")
    write("survival.md", "speed", text)


if __name__ == "__main__":
    main()

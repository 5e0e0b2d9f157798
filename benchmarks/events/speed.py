"""Time two causes with standard errors beside riskRegression, for docs/survival.md."""

import resource
import subprocess
import time
import warnings

import pandas as pd

from benchmarks.events.designs import RIGHT
from benchmarks.events.measure import fit_peer
from benchmarks.report.draws import write
from benchmarks.report.tables import markdown
from benchmarks.speed.timers import machine

# The peer is stopped after this many times our seconds, and is not run on more rows than this.
_PATIENCE, _MOST_ROWS = 10, 20_000


def _peer(data: pd.DataFrame, ours: float) -> str:
    try:
        return f"{fit_peer(RIGHT, data, _PATIENCE * ours + 5, errors=True)['seconds']:.1f}"
    except subprocess.TimeoutExpired:
        return f"stopped at {_PATIENCE * ours + 5:.0f}"


def main() -> None:
    """Print the table, and write it."""
    warnings.simplefilter("ignore")
    RIGHT.fit(RIGHT.draw(2_000, 1), 1, threads=None)
    rows = []
    for n in (2_000, 20_000, 60_000):
        data, start = RIGHT.draw(n, 0), time.perf_counter()
        RIGHT.fit(data, 0, threads=None).ate()
        ours, memory = (
            time.perf_counter() - start,
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
        )
        peer = _peer(data, ours) if n <= _MOST_ROWS else ""
        rows.append({"n": n, "ours": ours, "memory": memory / 1e6, "peer": peer})
    columns = {
        "n": ("Rows", ",d"),
        "ours": ("mtcnnlstm, seconds", ".1f"),
        "memory": ("Its peak memory, GB", ".2f"),
        "peer": ("riskRegression, seconds", ""),
    }
    print(text := f"{markdown(pd.DataFrame(rows), columns)}\n\nOn {machine()}.")
    write("survival.md", "speed", text)


if __name__ == "__main__":
    main()

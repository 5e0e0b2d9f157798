"""Time three arms and three outcomes beside grf, on all cores, for docs/treatments.md."""

import time
import warnings

import pandas as pd

from benchmarks.report.draws import write
from benchmarks.report.tables import markdown
from benchmarks.speed.timers import cores, machine
from benchmarks.treatments.designs import POPULATIONS, Population
from benchmarks.treatments.measure import fit_peer

_DRAWS = 3


def _seconds(population: Population, seed: int) -> dict[str, float]:
    """Each side gives the average effects and every row's own."""
    data, start = population.draw(population.rows, seed), time.perf_counter()
    fit = population.fit(data, seed, threads=None)
    fit.ate()
    for arm in population.points[1:]:
        fit.cate(arm=arm)
    ours = time.perf_counter() - start
    return {"ours": ours, "grf": fit_peer("grf", population, data, seed, cores())["seconds"]}


def main() -> None:
    """Print the medians over a few draws, after one fit that compiles, and write them."""
    warnings.simplefilter("ignore")
    chosen = [POPULATIONS[name] for name in ("3_arms_shared", "3_arms_separate")]
    chosen[0].fit(chosen[0].draw(chosen[0].rows, _DRAWS), 0, threads=None)
    times = pd.DataFrame(
        {"design": each.name, **_seconds(each, seed)} for each in chosen for seed in range(_DRAWS)
    )
    table = times.groupby("design", sort=False, as_index=False).median()
    columns = {
        "design": ("Design", ""),
        "ours": ("mtcnnlstm, seconds", ".1f"),
        "grf": ("grf, seconds", ".1f"),
        "ratio": ("Times as fast", ".1f"),
    }
    text = markdown(table.assign(ratio=table["grf"] / table["ours"]), columns)
    print(text := f"{text}\n\nOn {machine()}.")
    write("treatments.md", "speed", text)


if __name__ == "__main__":
    main()

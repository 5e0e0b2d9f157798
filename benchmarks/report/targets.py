"""Judge the summaries against the project's targets."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.designs import COVERAGE_DRAWS, COVERAGE_ROWS, DESIGNS, Design
from benchmarks.report.tables import markdown


@dataclass(frozen=True)
class Target:
    """A figure and the range that it should lie in. It is `complete` if every draw was run."""

    measure: str
    value: float
    low: float = -math.inf
    high: float = math.inf
    complete: bool = True
    digits: int = 2

    @property
    def goal(self) -> str:
        """The range, in words."""
        if math.isinf(self.low):
            return f"{self.high:g} or less"
        return (
            f"{self.low:g} or more" if math.isinf(self.high) else f"{self.low:g} to {self.high:g}"
        )

    @property
    def verdict(self) -> str:
        """Whether the target is met."""
        if math.isnan(self.value):
            return "not measured"
        verdict = "yes" if self.low <= round(self.value, 9) <= self.high else "**no**"
        return verdict if self.complete else f"incomplete run ({verdict} so far)"


def _geometric_mean(values: pd.Series) -> float:
    return float(np.exp(values.astype(float).map(math.log).mean()))


def _accuracy_targets(summary: pd.DataFrame) -> Iterator[Target]:
    def judge(
        measure: str,
        wanted: Callable[[Design, int], bool],
        column: str,
        high: float,
        reduce: Callable[[pd.Series], float] = _geometric_mean,
    ) -> Target:
        draws = {
            (d.name, n): len(d.seeds(n)) for d in DESIGNS.values() for n in d.sizes if wanted(d, n)
        }
        rows = summary.dropna(subset=column).set_index(["design", "n"])
        rows = rows[rows.index.isin(list(draws))]
        complete = rows["draws"].to_dict() == draws
        return Target(measure, reduce(rows[column]), high=high, complete=complete)

    yield judge("IHDP, root PEHE on the training rows", lambda d, n: d.name == "ihdp", "ours", 0.35)
    yield judge(
        "IHDP, root PEHE on a held-out tenth, over BART's",
        lambda d, n: d.name == "ihdp_holdout",
        "over_bart",
        0.3,
    )
    yield judge("ACIC, root PEHE on the training rows", lambda d, n: d.name == "acic", "ours", 0.7)
    yield judge(
        "Smooth mixed designs, root PEHE over grf's, geometric mean over every size",
        lambda d, n: d.group == "mixed" and d.smooth,
        "over_grf",
        0.6,
    )
    yield judge(
        "Worst design and outcome at 2,000 rows, root PEHE over grf's",
        lambda d, n: n == 2000,
        "over_grf",
        1.1,
        pd.Series.max,
    )
    for peer, readings, high in (
        ("grf", "the raw readings", 0.6),
        ("grf_fpca", "functional principal components", 1.0),
    ):
        yield judge(
            f"Histories, root PEHE over grf's on {readings}, geometric mean",
            lambda d, n: d.group == "history",
            f"over_{peer}",
            high,
        )


def _coverage_targets(summary: pd.DataFrame) -> Iterator[Target]:
    labels = {"mixed": "Six mixed designs", "paper": "Copula simulation", "history": "Histories"}
    for group, label in labels.items():
        names = {name for name, d in DESIGNS.items() if d.coverage and d.group == group}
        rows = summary[summary["design"].isin(names) & (summary["n"] == COVERAGE_ROWS)]
        complete = set(rows["design"]) == names and bool((rows["draws"] >= COVERAGE_DRAWS).all())
        pooled = np.average(rows["coverage"], weights=rows["draws"]) if len(rows) else math.nan
        yield Target(f"{label}, pooled coverage, %", float(pooled), 93, 97, complete, digits=1)
        lowest = rows["coverage"].min()
        yield Target(f"{label}, lowest coverage, %", lowest, low=90, complete=complete, digits=1)
        if group == "mixed":
            widths = rows["over_grf"]
            complete = complete and bool(widths.notna().all())
            for how, width in (
                ("geometric mean", _geometric_mean(widths)),
                ("worst", widths.max()),
            ):
                measure = f"{label}, interval width over grf's, {how}"
                yield Target(measure, width, high=1.1, complete=complete)


def _speed_targets(seconds: pd.DataFrame) -> Iterator[Target]:
    for scenario, fit, label, low in (
        ("small", "first", "2,000 rows, first fit with imports", 2),
        ("small", "later", "2,000 rows, second fit (the minimum)", 5),
        ("small", "later", "2,000 rows, later fits", 8),
        ("large", "first", "20,000 rows, first fit with imports", 20),
        ("history", "first", "5,000 people with 50 readings, first fit with imports", 1),
    ):
        speed = (seconds["grf"] / seconds[fit])[scenario]
        yield Target(f"Speed over grf's, {label}", speed, low=low, digits=1)


def targets_table(accuracy: pd.DataFrame, coverage: pd.DataFrame, speed: pd.DataFrame) -> str:
    """Show each target, the measured figure, and whether it is met."""
    targets = [*_coverage_targets(coverage), *_accuracy_targets(accuracy), *_speed_targets(speed)]
    table = pd.DataFrame(
        {
            "Measure": target.measure,
            "Target": target.goal,
            "Measured": "" if math.isnan(target.value) else f"{target.value:.{target.digits}f}",
            "Met": target.verdict,
        }
        for target in targets
    )
    return markdown(table, {name: (name, "") for name in table.columns})

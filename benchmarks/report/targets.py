"""Judge the summaries against the project's targets."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.competitions.report import ALL_2016, ALL_2017, OURS, STRONG_2017
from benchmarks.competitions.sets import COMPETITIONS, STRONG_SELECTION
from benchmarks.designs import COVERAGE_DRAWS, COVERAGE_ROWS, DESIGNS, Design
from benchmarks.real_studies.studies import SEEDS, STUDIES
from benchmarks.report.summaries import INTERVAL_PEERS, pooled_coverage
from benchmarks.report.tables import NOT_MEASURED, markdown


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
        low: float = -math.inf,
    ) -> Target:
        draws = {
            (d.name, n): len(d.seeds(n)) for d in DESIGNS.values() for n in d.sizes if wanted(d, n)
        }
        rows = summary.dropna(subset=column).set_index(["design", "n"])
        rows = rows[rows.index.isin(list(draws))]
        complete = rows["draws"].to_dict() == draws
        digits = 1 if column == "cate_coverage" else 2
        return Target(measure, reduce(rows[column]), low, high, complete, digits)

    def of_grf(design: Design, n: int) -> bool:
        return design.group == "grf"

    for name, column, high in (("root PEHE", "over", 0.75), ("interval score", "score_over", 0.85)):
        measure = f"grf's designs, {name} over the better peer's, geometric mean"
        against = [judge(measure, of_grf, f"{column}_{peer}", high) for peer in INTERVAL_PEERS]
        yield max(against, key=lambda target: target.value)
    measure = "grf's designs, {} coverage of individual effects, %"
    yield judge(measure.format("mean"), of_grf, "cate_coverage", 98, pd.Series.mean, 92)
    yield judge(measure.format("lowest"), of_grf, "cate_coverage", math.inf, pd.Series.min, 85)
    yield from _interval_targets(summary)
    yield judge(
        "Held-back mixed designs, root PEHE over grf's, geometric mean",
        lambda d, n: d.group == "mixed" and d.held_back,
        "over_grf",
        0.7,
    )
    yield judge("IHDP, root PEHE on the training rows", lambda d, n: d.name == "ihdp", "ours", 0.35)
    yield judge(
        "IHDP, root PEHE on a held-out tenth, over BART's",
        lambda d, n: d.name == "ihdp_holdout",
        "over_bart",
        0.3,
    )
    yield judge("ACIC, root PEHE on the training rows", lambda d, n: d.name == "acic", "ours", 0.65)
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


def _interval_targets(summary: pd.DataFrame) -> Iterator[Target]:
    mixed = [name for name, design in DESIGNS.items() if design.group == "mixed"]
    kinds = {
        (name, outcome.name): outcome.kind
        for name in mixed
        for outcome in DESIGNS[name].draw(100, 0).outcome_columns
    }
    rows = summary[summary["design"].isin(mixed)].set_index(["design", "outcome"])
    for kind, coverage in rows["cate_coverage"].groupby(rows.index.map(kinds)).mean().items():
        yield Target(
            f"Mixed designs, coverage of {kind} individual effects, %", coverage, 92, 98, digits=1
        )


def _covers(label: str, rows: pd.DataFrame, complete: bool) -> Iterator[Target]:
    yield Target(f"{label}, pooled coverage, %", pooled_coverage(rows), 93, 97, complete, digits=1)
    lowest = rows["coverage"].min(skipna=False)
    yield Target(f"{label}, lowest coverage, %", lowest, low=90, complete=complete, digits=1)


def _has_every_draw(rows: pd.DataFrame, designs: set[str]) -> bool:
    return set(rows["design"]) == designs and bool((rows["draws"] >= COVERAGE_DRAWS).all())


def _coverage_targets(summary: pd.DataFrame) -> Iterator[Target]:
    labels = {"mixed": "Six mixed designs", "paper": "Copula simulation", "history": "Histories"}
    for group, label in labels.items():
        names = {name for name, d in DESIGNS.items() if d.coverage and d.group == group}
        rows = summary[summary["design"].isin(names) & (summary["n"] == COVERAGE_ROWS)]
        complete = _has_every_draw(rows, names)
        yield from _covers(label, rows, complete)
        if group == "mixed":
            # grf's intervals miss on this design, so their width there is nothing to aim at.
            widths = rows.loc[rows["design"] != "confounded", "over_grf"]
            yield Target(
                f"{label}, interval width over grf's, geometric mean over the five where it covers",
                _geometric_mean(widths),
                high=1.05,
                complete=complete and bool(widths.notna().all()),
            )


def _ordinary_targets(summary: pd.DataFrame) -> Iterator[Target]:
    rows = summary.dropna(subset="refused")  # the others have only the yardsticks
    complete = _has_every_draw(rows, {n for n, d in DESIGNS.items() if d.group == "ordinary"})
    measure = "Ordinary designs, worst RMSE over the yardstick's"
    yield Target(measure, rows["over_yardstick"].max(skipna=False), high=1.15, complete=complete)
    yield from _covers("Ordinary designs", rows, complete)


def _competition_targets(summary: pd.DataFrame) -> Iterator[Target]:
    sets = {
        ALL_2016: len(COMPETITIONS["acic_2016"].settings),
        ALL_2017: len(COMPETITIONS["acic_2017"].settings),
        STRONG_2017: len(STRONG_SELECTION),
    }
    ours = summary[summary["method"] == OURS].set_index("competition").reindex(list(sets))
    for name, column, measure, low, high, digits in (
        (ALL_2016, "over_best", "RMSE over the best entry's", -math.inf, 0.6, 2),
        (ALL_2016, "length", "interval length in SDs", -math.inf, 0.034, 4),
        (ALL_2016, "covered", f"sets covered of {sets[ALL_2016]}", 24, math.inf, 0),
        (ALL_2017, "rmse", "RMSE in SDs", -math.inf, 0.085, 3),
        (ALL_2017, "covered", f"sets covered of {sets[ALL_2017]}", 21, math.inf, 0),
        (STRONG_2017, "rmse", "RMSE in SDs", -math.inf, 0.1, 3),
        (STRONG_2017, "covered", f"sets covered of {sets[STRONG_2017]}", 10, math.inf, 0),
    ):
        complete = ours.at[name, "sets"] == sets[name]
        yield Target(f"{name}, {measure}", ours.at[name, column], low, high, complete, digits)


def _real_study_targets(summary: pd.DataFrame) -> Iterator[Target]:
    def judge(name: str, measure: str, column: str, high: float) -> Target:
        rows = summary[summary["study"] == STUDIES[name].label]
        complete = bool((rows["seeds"] == len(SEEDS)).all())
        worst = rows[column].abs().max(skipna=False)  # over the study's targets
        return Target(f"{STUDIES[name].label}, {measure}", worst, high=high, complete=complete)

    for name in ("colon", "rotterdam", "nsw", "nhefs", "pension"):
        yield judge(name, f"SD over {len(SEEDS)} seeds, in SEs", "seed_spread", 0.1)
    for name in ("nsw_cps", "pension"):
        yield judge(name, "distance from the reference, in SEs", "gap", 1)


def _speed_targets(seconds: pd.DataFrame) -> Iterator[Target]:
    for scenario, fit, label, low in (
        ("small", "empty", "2,000 rows, first fit ever", 2),
        ("small", "first", "2,000 rows, first in a process", 4),
        ("small", "later", "2,000 rows, later fits", 18),
        ("large", "first", "20,000 rows, first in a process", 20),
        ("large", "later", "20,000 rows, later fits", 70),
        ("history", "first", "5,000 people with 50 readings, first in a process", 1),
    ):
        speed = (seconds["grf"] / seconds[fit])[scenario]
        yield Target(f"Speed over grf's, {label}", speed, low=low, digits=1)
    for scenario, rows, low in (("small", "2,000", 2), ("large", "20,000", 1)):
        speed = (seconds["doubleml"] / seconds["later_two"])[scenario]
        yield Target(f"Speed over DoubleML's, {rows} rows, two outcomes", speed, low=low, digits=1)


def targets_table(summaries: Mapping[str, pd.DataFrame]) -> str:
    """Show each target, the measured figure, and whether it is met, given each part's summary."""
    targets = [
        *_ordinary_targets(summaries["ordinary"]),
        *_coverage_targets(summaries["coverage"]),
        *_competition_targets(summaries["competitions"]),
        *_real_study_targets(summaries["real_studies"]),
        *_accuracy_targets(summaries["accuracy"]),
        *_speed_targets(summaries["speed"]),
    ]
    if all(math.isnan(target.value) for target in targets):
        return NOT_MEASURED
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

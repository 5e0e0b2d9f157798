"""The copula paper's simulation, which the package ships. It is used for coverage alone."""

from typing import Any

import pandas as pd

from benchmarks.designs.base import Design, Draw, Kind, OutcomeColumns

KINDS: dict[str, Kind] = {"Continuous": "continuous", "Binary": "binary", "Count": "count"}


def _describe(name: str, outcome: Any) -> OutcomeColumns:
    if type(outcome).__name__ == "Survival":
        return OutcomeColumns(name, "survival", outcome.event, outcome.horizon)
    return OutcomeColumns(name, KINDS[type(outcome).__name__])


def _draw(n: int, seed: int) -> Draw:
    from mtcnnlstm import simulate_copula_paper

    study = simulate_copula_paper(n, seed=seed)
    return Draw(
        data=study.data.rename(columns={study.treatment: "z"}),
        static=list(map(str, study.covariates)),
        outcome_columns=[_describe(outcome.name, outcome) for outcome in study.outcomes],
        cate=study.cate,
        population_effects=lambda: pd.Series(study.ate),
    )


DESIGNS = [Design("copula_paper", "paper", _draw, sizes=(), smooth=True, coverage=True)]

"""Measure one draw: by our fit, or by riskRegression."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.designs.laws import Values
from benchmarks.events.designs import HORIZON, POPULATIONS, TIMES, Population
from benchmarks.measures import judged, rmse
from benchmarks.peers.rscript import run_r
from benchmarks.store import Cell, Row


def measure(cell: Cell) -> list[Row]:
    """Return a row for the event and its rival and each `result`, with its `error`."""
    population = POPULATIONS[cell.design]
    data, method = population.draw(cell.n, cell.draw), _METHODS[cell.method]
    roles = dict(zip(population.outcomes, ("event", "rival"), strict=True))
    with threadpool_limits(1):
        rows = list(method(population, data, cell.draw))
    return [row | {"outcome": roles[row["outcome"]]} for row in rows]


def fit_peer(
    population: Population, data: pd.DataFrame, timeout: float | None = None, **options: bool
) -> dict[str, Any]:
    """Give average effects, with or without standard `errors`, or else `individual` ones."""
    job = {"covariates": population.covariates, "horizon": HORIZON}
    job |= {"individual": False, "errors": False} | options
    return run_r(Path(__file__).with_name("peers.R"), job, timeout, data=data)


def _individual(population: Population, people: pd.DataFrame) -> Values:
    return np.diff(population.expected(people, HORIZON)[:, :, 0], axis=1)[:, 0]


def _ours(population: Population, data: pd.DataFrame, seed: int) -> Iterator[Row]:
    warnings.simplefilter("ignore")
    fit, names = population.fit(data, seed), population.outcomes

    def by_name(values: Values) -> dict[str, Values]:
        return dict(zip(names, values, strict=True))

    truths = {key: by_name(each) for key, each in population.truths.items()}
    yield from judged("effect", fit.ate(), truths["effect"])
    for name in names:
        other = "rate" if name == "event" else "time_lost"
        yield from judged(
            "time lost, or rate", fit.ate(estimand=other, outcomes=name), truths[other]
        )
        yield from judged("band", fit.survival_curves(TIMES, outcomes=name), truths["curves"], True)
    yield from judged("individual", fit.cate_interval(), by_name(_individual(population, fit.data)))


def _average(population: Population, data: pd.DataFrame, seed: int) -> Iterator[Row]:
    for result, estimates in fit_peer(population, data)["values"].items():
        errors = np.abs(estimates - population.truths["effect"])
        for name, error in zip(population.outcomes, errors, strict=True):
            yield {"outcome": name, "result": result, "error": error}


def _cox(population: Population, data: pd.DataFrame, seed: int) -> Iterator[Row]:
    errors = fit_peer(population, data, individual=True)["values"] - _individual(population, data)
    for name, own in zip(population.outcomes, errors, strict=True):
        yield {"outcome": name, "result": "individual", "error": rmse(own)}


_METHODS = {"mtcnnlstm": _ours, "yardsticks": _average, "cox": _cox}

"""Measure one draw: by our fit, by the yardsticks, or by a peer."""

import warnings
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.designs.laws import Law, Values
from benchmarks.measures import judged, rmse
from benchmarks.peers.rscript import run_r
from benchmarks.store import Cell, Row
from benchmarks.treatments.designs import POPULATIONS, Population
from benchmarks.treatments.yardsticks import yardsticks


def measure(cell: Cell) -> list[Row]:
    """Return a row for each outcome and `result`, with its `error` and whether it `covered`."""
    population = POPULATIONS[cell.design]
    data = population.draw(cell.n, cell.draw)
    with threadpool_limits(1):
        return list(_METHODS[cell.method](population, data, cell.draw))


def fit_peer(
    method: str, population: Population, data: pd.DataFrame, seed: int, threads: int = 1
) -> dict[str, Any]:
    """Fit ``"grf"`` or ``"gam"`` to each outcome that is not censored."""
    job = {
        "method": method,
        "seed": seed,
        "threads": threads,
        "covariates": population.covariates,
        "at": population.points.tolist(),
        "outcomes": [asdict(law.columns) for law in _uncensored(population)],
    }
    return run_r(Path(__file__).with_name("peers.R"), job, data=data)


def _uncensored(population: Population) -> list[Law]:
    return [law for law in population.laws if law.kind != "survival"]


def _individual(population: Population, law: Law, data: pd.DataFrame) -> Values:
    """Return the rows' true effects, of shape (contrasts, rows). A dose compares two points."""
    points = population.points if population.kind == "arms" else _two_doses(population)
    return np.array([law.mean(data, z) - law.mean(data, points[0]) for z in points[1:]])


def _two_doses(population: Population) -> Values:
    return np.quantile(population.points, [0.2, 0.8], method="nearest")


def _ours(population: Population, data: pd.DataFrame, seed: int) -> Iterator[Row]:
    from mtcnnlstm import MtcnnlstmWarning

    warnings.simplefilter("ignore", MtcnnlstmWarning)
    fit = population.fit(data, seed)

    yield from judged("effect", fit.ate(), population.effects)
    if population.kind == "arms":
        pairs = np.transpose(np.triu_indices(len(population.points), 1))
        truth = {y: np.diff(m.to_numpy()[pairs]) for y, m in population.means.items()}
        tables = [fit.ate(pairs="all", simultaneous=True, outcomes=name) for name in fit.names]
        yield from judged("all pairs at once", pd.concat(tables), truth, jointly=True)
    if population.kind == "dose":
        yield from judged("curve", fit.dose_response(population.points), population.means)
        band = fit.dose_response(population.points, simultaneous=True)
        yield from judged("band", band, population.means, jointly=True)
    if population.kind == "instrument":
        yield from judged("compliers' means", fit.arm_means(), population.means)
    else:
        doses = _two_doses(population) if population.kind == "dose" else None
        truth = {law.name: _individual(population, law, data) for law in population.laws}
        yield from judged("individual", fit.cate_interval(doses=doses), truth)


def _yardsticks(population: Population, data: pd.DataFrame, seed: int) -> Iterator[Row]:
    for law in population.laws:
        for name, estimate in yardsticks(population, data, law.columns).items():
            yield {
                "outcome": law.name,
                "result": name,
                "error": rmse(estimate - population.effects[law.name]),
            }


def _grf(population: Population, data: pd.DataFrame, seed: int) -> Iterator[Row]:
    for law, effects in zip(
        population.laws, fit_peer("grf", population, data, seed)["values"], strict=True
    ):
        error = rmse(np.transpose(effects) - _individual(population, law, data))
        yield {"outcome": law.name, "result": "individual", "error": error}


def _gam(population: Population, data: pd.DataFrame, seed: int) -> Iterator[Row]:
    curves = fit_peer("gam", population, data, seed)["values"]
    for law, curve in zip(_uncensored(population), curves, strict=True):
        yield {
            "outcome": law.name,
            "result": "curve",
            "error": rmse(curve - population.means[law.name]),
        }


_METHODS = {"mtcnnlstm": _ours, "yardsticks": _yardsticks, "grf": _grf, "gam": _gam}

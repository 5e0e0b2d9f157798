"""The regret of a rule of depth 2: the true value of the best such tree, less its own.

The cost of treatment is the true average effect, so that only a rule that targets can gain.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.designs import DESIGNS, Draw
from benchmarks.ours import default_fit
from benchmarks.store import Cell, Row

ROWS, DRAWS, _POPULATION = 2000, 3, 20_000


def measure(cell: Cell) -> list[Row]:
    """Return the regret on each outcome that is not censored, and whose effect varies."""
    design = DESIGNS[cell.design]
    draw, population = design.draw(cell.n, cell.draw), design.draw(_POPULATION, 1000)
    names = [each.name for each in draw.outcome_columns if each.kind != "survival"]
    costs = {n: population.cate[n].mean() for n in names if population.cate[n].std() > 1e-9}
    rules = (_ours if cell.method == "mtcnnlstm" else _econml)(draw, population, costs, cell.draw)
    rows = []
    for (name, cost), treats in zip(costs.items(), rules, strict=True):
        gains = population.cate[name].to_numpy() - cost
        rows.append({"outcome": name, "regret": _best(population, gains) - np.mean(treats * gains)})
    return rows


def _ours(draw: Draw, population: Draw, costs: dict[str, float], seed: int) -> Iterator[pd.Series]:
    fit = default_fit(draw.data, draw.outcomes, draw.covariates, seed)
    for name, cost in costs.items():
        yield fit.learn_policy({name: 1}, cost=cost).predict(population.data)


def _econml(
    draw: Draw, population: Draw, costs: dict[str, float], seed: int
) -> Iterator[pd.Series]:
    from econml.policy import DRPolicyTree

    x, new = (pd.get_dummies(each.data[draw.static], dtype=float) for each in (draw, population))
    for name, cost in costs.items():
        tree = DRPolicyTree(max_depth=2, random_state=seed)
        tree.fit(draw.data[name] - cost * draw.data["z"], draw.data["z"], X=x)
        yield tree.predict(new)


def _best(population: Draw, gains: np.ndarray) -> float:
    from mtcnnlstm.data.covariates import Covariates
    from mtcnnlstm.policy.bins import binned
    from mtcnnlstm.policy.search import Search, treats

    shares = np.full(len(gains), 1 / len(gains))
    rewards = (gains * shares)[:, None]
    columns = binned(Covariates.learn(population.data, population.static), rewards, shares)
    codes = np.column_stack([each.codes for each in columns])
    return float(np.mean(treats(Search(codes, rewards, shares).best(2), codes) * gains))

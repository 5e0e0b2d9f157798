"""The copula paper's simulation, with its true effects."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from ..arrays import Array
from ..outcomes import Continuous, Count, Outcome, Survival

HORIZON, CENSORED, COVARIATES, CORRELATION = 1.5, 0.2, 6, 0.6


@dataclass(frozen=True)
class Simulation:
    """A simulated study, with each row's true effects in `cate` and the population's in `ate`."""

    data: pd.DataFrame
    outcomes: tuple[Outcome, ...]
    treatment: str
    covariates: tuple[str, ...]
    cate: pd.DataFrame
    ate: dict[str, float]


def simulate_copula_paper(n: int = 1000, *, seed: int | None = None) -> Simulation:
    """Draw the copula paper's study: a continuous `y1`, a count `y2` and a censored time `y3`.

    Examples
    --------
    >>> round(simulate_copula_paper(100, seed=1).ate["y2"], 3)
    0.24
    """
    rng = np.random.default_rng(seed)
    x = np.sqrt(CORRELATION) * rng.normal(size=(n, 1))
    x = x + np.sqrt(1 - CORRELATION) * rng.normal(size=(n, COVARIATES))
    z = rng.binomial(1, _propensity(x[:, 0], x[:, 1]))
    event_time = rng.exponential(1 / _hazard(x[:, 1], z))
    censoring_time = rng.uniform(0, _censoring_bound(), n)
    names = tuple(f"x{j + 1}" for j in range(COVARIATES))
    data = pd.DataFrame(x, columns=names).assign(
        z=z,
        y1=1.5 * z + 0.3 * x[:, 0] - 0.5 * x[:, 2] + rng.normal(size=n),
        y2=rng.poisson(np.exp(0.2 * z + 0.4 * x[:, 1])),
        y3=np.minimum(event_time, censoring_time),
        event=(event_time <= censoring_time).astype(int),
    )
    nodes, weights = _quadrature()
    return Simulation(
        data,
        (Continuous("y1"), Count("y2"), Survival("y3", "event", HORIZON)),
        "z",
        names,
        pd.DataFrame(_effects(x[:, 1])),
        {name: float(weights @ effect) for name, effect in _effects(nodes).items()},
    )


def _propensity(x1: Array, x2: Array) -> Array:
    return expit(0.5 * x1 - 0.3 * x2)


def _hazard(x2: Array, z: Array | int) -> Array:
    return np.exp(-0.3 * x2 + 0.5 * z)


def _effects(x2: Array) -> dict[str, Array]:
    rmst = [-np.expm1(-_hazard(x2, z) * HORIZON) / _hazard(x2, z) for z in (0, 1)]
    return {
        "y1": np.full(len(x2), 1.5),
        "y2": np.exp(0.4 * x2) * np.expm1(0.2),
        "y3": rmst[1] - rmst[0],
    }


def _quadrature() -> tuple[Array, Array]:
    """Nodes and weights for a mean over the standard normal."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    return nodes, weights / weights.sum()


@cache
def _censoring_bound() -> float:
    """Find the upper end of uniform censoring that censors the share that the paper states."""
    x2, weights = _quadrature()
    x1 = CORRELATION * x2 + np.sqrt(1 - CORRELATION**2) * x2[:, None]
    treated = weights @ _propensity(x1, x2)

    def censored(bound: float) -> float:
        each = [-np.expm1(-_hazard(x2, z) * bound) / (_hazard(x2, z) * bound) for z in (0, 1)]
        return weights @ ((1 - treated) * each[0] + treated * each[1]) - CENSORED

    return brentq(censored, 0.1, 100)

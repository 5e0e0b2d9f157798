"""The copula paper's simulation, with its true effects."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from ..core.arrays import Array
from ..core.errors import InputError, checked_count
from ..data.tables import as_pandas
from ..data.trajectory import Trajectory
from ..outcomes import Continuous, Count, Outcome, Survival
from ..outcomes.roles import as_outcomes

HORIZON, CENSORED, COVARIATES, CORRELATION = 1.5, 0.2, 6, 0.6
_NAMES = tuple(f"x{j + 1}" for j in range(COVARIATES))
_LINK_EFFECTS = {"y1": 1.5, "y2": 0.2, "y3": 0.5}


@dataclass(frozen=True, repr=False, eq=False)
class Simulation:
    """A simulated study and its true effects. Make one to run a study on a design of your own.

    Attributes
    ----------
    data, outcomes, treatment, covariates
        As `fit_mtcnnlstm` takes them.
    cate, ate
        Each row's true effects, a column per outcome, or None; and the population's, by name.
    link_cate, link_ate
        The same as differences in means, log odds, log rates and log hazards. Optional.
    counterfactual
        The rows of `data` in the other arm, with outcomes drawn for that arm. Optional.

    Examples
    --------
    >>> study
    Simulation of 500 rows. True average effects: y1 1.5, y2 0.24, y3 -0.21
    """

    data: pd.DataFrame
    outcomes: tuple[Outcome, ...]
    treatment: str
    covariates: tuple[str | Trajectory, ...]
    cate: pd.DataFrame | None
    ate: dict[str, float]
    link_cate: pd.DataFrame | None = None
    link_ate: dict[str, float] | None = None
    counterfactual: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        for name in ("data", "cate", "link_cate", "counterfactual"):
            object.__setattr__(self, name, as_pandas(getattr(self, name)))
        for outcome in as_outcomes(self.outcomes):
            if outcome.name not in self.ate:
                raise InputError(
                    f"The simulation's `ate` must give the effect on '{outcome.name}'."
                )
        for name in ("cate", "link_cate", "counterfactual"):
            table = getattr(self, name)
            if table is not None and len(table) != len(self.data):
                raise InputError(f"The simulation's `{name}` must have a row for each of `data`.")

    def __repr__(self) -> str:
        effects = ", ".join(f"{name} {effect:.2g}" for name, effect in self.ate.items())
        return f"Simulation of {len(self.data):,} rows. True average effects: {effects}"

    def truth(self, outcome: str, scale: str) -> tuple[float, Array]:
        """Return an outcome's true average and individual effects, NaN where they are unknown."""
        ate, cate = (self.link_ate, self.link_cate) if scale == "link" else (self.ate, self.cate)
        unknown = np.full(len(self.data), np.nan)
        each = unknown if cate is None else cate.get(outcome, unknown)
        return float((ate or {}).get(outcome, np.nan)), np.asarray(each, dtype=float)


def simulate_copula_paper(n: int = 1000, *, seed: int | None = None) -> Simulation:
    """Draw the copula paper's study: a continuous `y1`, a count `y2` and a censored time `y3`.

    Six correlated normal covariates confound the treatment `z`. A fifth of the times are censored,
    and the effect on them is on the restricted mean up to time 1.5.

    Parameters
    ----------
    n
        The number of rows.
    seed
        Makes the draw repeatable.

    Examples
    --------
    >>> study = simulate_copula_paper(100, seed=1)
    >>> round(study.ate["y2"], 3), study.link_ate["y2"]
    (0.24, 0.2)
    """
    n = checked_count("n", n)
    rng = np.random.default_rng(None if seed is None else checked_count("seed", seed, 0))
    x = np.sqrt(CORRELATION) * rng.normal(size=(n, 1))
    x = x + np.sqrt(1 - CORRELATION) * rng.normal(size=(n, COVARIATES))
    z = rng.binomial(1, _propensity(x[:, 0], x[:, 1]))
    nodes, weights = _quadrature()
    return Simulation(
        _rows(x, z, rng),
        (Continuous("y1"), Count("y2"), Survival("y3", "event", HORIZON)),
        "z",
        _NAMES,
        pd.DataFrame(_effects(x[:, 1])),
        {name: float(weights @ effect) for name, effect in _effects(nodes).items()},
        pd.DataFrame(_LINK_EFFECTS, index=pd.RangeIndex(n)),
        dict(_LINK_EFFECTS),
        _rows(x, 1 - z, rng),
    )


def _rows(x: Array, z: Array, rng: np.random.Generator) -> pd.DataFrame:
    event_time = rng.exponential(1 / _hazard(x[:, 1], z))
    censoring_time = rng.uniform(0, _censoring_bound(), len(z))
    return pd.DataFrame(x, columns=_NAMES).assign(
        z=z,
        y1=1.5 * z + 0.3 * x[:, 0] - 0.5 * x[:, 2] + rng.normal(size=len(z)),
        y2=rng.poisson(np.exp(0.2 * z + 0.4 * x[:, 1])),
        y3=np.minimum(event_time, censoring_time),
        event=(event_time <= censoring_time).astype(int),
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

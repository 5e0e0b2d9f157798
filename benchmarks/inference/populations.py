"""The populations of the inference benchmarks, and the true value of every estimand."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.designs.laws import Additive, Bernoulli, Counts, Weibull
from benchmarks.designs.simulation import Simulation, bounded, normals
from mtcnnlstm import simulate_copula_paper

HORIZON = 1.5
CLUSTERS = 40


def propensity(x: pd.DataFrame) -> pd.Series:
    """Return the probability of treatment in all the populations below."""
    return bounded(0.6 * x.x1 - 0.4 * x.x2)


# Each effect is the same for everybody, on the scale on which it is reported. Two are zero.
CONSTANT = Simulation(
    "constant",
    lambda rng, n: normals(rng, n, 6, correlation=0.3),
    propensity,
    [
        Additive("score", lambda x, z: x.x1 + np.sin(1.5 * x.x3) + z),
        Counts("visits", lambda x, z: np.log(np.exp(0.3 + 0.4 * np.tanh(x.x2)) + 0.4 * z), size=4),
        Bernoulli("relapse", lambda x, z: -0.5 + 0.7 * x.x1),
        Weibull("time", HORIZON, lambda x, z: -1.6, lambda x, z: -0.5 + 0.4 * x.x1 - 0.3 * x.x4),
    ],
)


def _surveyed(rng: np.random.Generator, n: int) -> pd.DataFrame:
    # The true effects are averaged over large draws, so the sites then multiply.
    site = np.arange(n) % (CLUSTERS if n <= 10_000 else n)
    return normals(rng, n, 6, correlation=0.3).assign(site=site, _site=rng.normal(size=n)[site])


# Sites differ in their effect, and so do the people whom the survey tends to reach.
SURVEY = Simulation(
    "survey",
    _surveyed,
    propensity,
    [
        Additive("score", lambda x, z: x.x1 + 0.4 * x._site + z * (1 + 0.6 * x.x3 + 0.4 * x._site)),
        Counts("visits", lambda x, z: 0.3 + 0.3 * x.x2 + z * (0.2 + 0.2 * x.x3 + 0.15 * x._site)),
        Bernoulli("relapse", lambda x, z: -0.5 + 0.7 * x.x1 + z * (0.5 * x.x3 + 0.4 * x._site)),
        Weibull(
            "time",
            HORIZON,
            lambda x, z: -1.6,
            lambda x, z: -0.5 + 0.4 * x.x1 - z * (0.3 + 0.3 * x.x3 + 0.3 * x._site),
        ),
    ],
)


def survey_sample(data: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Keep about half of the rows, with their weights, and lose a fifth of two outcomes."""
    rng = np.random.default_rng([seed, 1])
    reached = bounded(data.x3, 0.2, 0.8)
    data = data.assign(weight=1 / reached)[rng.random(len(data)) < reached]
    for name in ("score", "time"):
        known = rng.random(len(data)) < bounded(1 + data.x3 - 0.5 * data.z, 0.3, 1)
        data = data.assign(**{name: data[name].where(known)})
    return data


@cache
def copula_means(
    target: str = "all", estimand: str = "", horizon: float = HORIZON, high: bool | None = None
) -> pd.DataFrame:
    """Return the true arm means of the copula paper's simulation, a column per outcome.

    `high` keeps the people with x2 above, or below, zero.
    """
    x = _copula_population()
    e, z = expit(0.5 * x.x1 - 0.3 * x.x2).to_numpy(), np.array([[0], [1]])
    weights = {"all": 1 + 0 * e, "treated": e, "control": 1 - e, "overlap": e * (1 - e)}[target]
    x2 = x.x2.to_numpy()
    if high is not None:
        weights = weights * ((x2 > 0) == high)
    rate, hazard = np.exp(0.2 * z + 0.4 * x2), np.exp(-0.3 * x2 + 0.5 * z)
    survival = np.exp(-hazard * horizon)
    means = {
        "y1": 1.5 * z + (0.3 * x.x1 - 0.5 * x.x3).to_numpy(),
        "y2": -np.expm1(-rate) if estimand == "any" else rate,
        "y3": survival if estimand == "survival" else (1 - survival) / hazard,
    }
    return pd.DataFrame({name: each @ weights / weights.sum() for name, each in means.items()})


@cache
def copula_slopes() -> pd.Series:
    """Return the slope of each true effect on x2, which is standard normal."""
    study = simulate_copula_paper(400_000, seed=0)
    assert study.cate is not None
    return (study.cate - study.cate.mean()).mul(study.data.x2, axis=0).mean()


@cache
def _copula_population() -> pd.DataFrame:
    return simulate_copula_paper(400_000, seed=0).data[["x1", "x2", "x3"]]

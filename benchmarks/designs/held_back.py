"""Three mixed-outcome designs kept out of tuning. Read no further if you tune the defaults."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, ndtr

from benchmarks.designs.base import Design
from benchmarks.designs.laws import (
    Accelerated,
    Additive,
    Bernoulli,
    Counts,
    Skewed,
    Values,
    Weibull,
)
from benchmarks.designs.simulation import Simulation, bounded, normals, step


def _bump(x: pd.DataFrame) -> Values:
    return np.exp(-(x.x1**2 + (x.x2 - 0.5) ** 2) / 2)


# Smooth effects that rise and fall, shared by two outcomes of three; heavy-tailed noise.
FIRST = Simulation(
    "held_back_1",
    lambda rng, n: normals(rng, n, 12, correlation=0.4),
    lambda x: bounded(0.8 * np.tanh(x.x3) + 0.4 * (x.x4**2 - 1) - 0.4 * x.x1),
    [
        Additive(
            "score",
            lambda x, z: (
                np.logaddexp(0, 1.5 * x.x3) + 0.35 * x.x4**2 - 0.4 * x.x8 + 1.8 * z * _bump(x)
            ),
            scale=0.8,
            df=5,
        ),
        Weibull(
            "time",
            horizon=3,
            log_dropout=lambda x, z: -2.1 + 0.5 * np.tanh(x.x3) - 0.4 * z,
            log_hazard=lambda x, z: (
                -0.9 + 0.5 * x.x3 + 0.3 * np.abs(x.x4) + z * (0.1 - 1.3 * _bump(x))
            ),
            shape=lambda x, z: 0.85,
        ),
        Counts(
            "visits",
            lambda x, z: 1.0 + 0.25 * x.x3 - 0.2 * x.x9 + 0.35 * z * np.sin(1.2 * x.x6),
            size=5,
            zero_logit=lambda x, z: -1.3 + 0.6 * x.x1,
        ),
    ],
)


def _registry(rng: Generator, n: int) -> pd.DataFrame:
    x = normals(rng, n, 10, correlation=0.25)
    return x.assign(
        x1=np.round(30 + 55 * ndtr(x.x1)),
        x2=np.exp(0.7 * x.x2),
        x3=step(x.x3 > 0),
        x4=np.digitize(x.x4, [-0.6, 0.3, 1.1]),
        x9=rng.choice(list("abcd"), n),
    )


# Treatment follows a guideline, and helps subgroups with sharp edges.
SECOND = Simulation(
    "held_back_2",
    _registry,
    lambda x: bounded(-0.9 + 1.5 * step((x.x1 < 68) & (x.x4 >= 1)) + 0.5 * np.log(x.x2)),
    [
        Bernoulli(
            "relapse",
            lambda x, z: -0.9 + 0.4 * x.x4 + 0.02 * (x.x1 - 58) - 1.3 * z * x.x3 * step(x.x2 > 0.8),
        ),
        Skewed(
            "cost",
            lambda x, z: (
                0.2 * x.x4
                + 0.25 * np.log(x.x2)
                + 0.2 * step(x.x9 == "b")
                + z * (0.4 * step(x.x5 > 0.4) - 0.2 * step(x.x9 == "d"))
            ),
            sigma=0.5,
        ),
        Accelerated(
            "time",
            horizon=4,
            log_dropout=lambda x, z: -2.6 + 0.2 * x.x4 + 0.4 * z,
            log_median=lambda x, z: (
                1.5 - 0.3 * x.x4 - 0.015 * (x.x1 - 58) + z * (0.7 * step(x.x1 < 62) - 0.15)
            ),
        ),
    ],
)

# Little to find: no effect, a constant effect, and one that saturates.
THIRD = Simulation(
    "held_back_3",
    lambda rng, n: 2 * normals(rng, n, 11, correlation=0.5).apply(ndtr) - 1,
    lambda x: bounded(-0.7 + 1.2 * x.x1 + 1.2 * x.x2 * x.x5),
    [
        Counts("visits", lambda x, z: 0.4 + 0.6 * x.x1 + 0.5 * x.x2 * x.x5 - 0.3 * x.x8, size=1.5),
        Additive("score", lambda x, z: np.exp(x.x1) + np.cos(3 * x.x3) + x.x2 * x.x5 + 0.5 * z),
        Bernoulli(
            "relapse",
            lambda x, z: 0.2 + x.x1 - 0.8 * x.x7**2 - 1.5 * z * expit(4 * (x.x4 + x.x10)),
        ),
    ],
)

DESIGNS = [
    Design(FIRST.name, "mixed", FIRST.draw, smooth=True, coverage=True, held_back=True),
    Design(SECOND.name, "mixed", SECOND.draw, coverage=True, held_back=True),
    Design(THIRD.name, "mixed", THIRD.draw, smooth=True, held_back=True),
]

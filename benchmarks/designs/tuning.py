"""The six mixed-outcome designs on which the defaults are tuned."""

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


def _clinical(rng: Generator, n: int) -> pd.DataFrame:
    x = normals(rng, n, 16, correlation=0.3)
    return x.assign(**{name: step(x[name] > 0.3) for name in ("x6", "x14", "x15", "x16")})


def _benefit(x: pd.DataFrame) -> Values:
    return 0.5 + 0.7 * np.tanh(x.x1) + 0.3 * x.x2


# One smooth benefit drives the effect on all three outcomes.
SMOOTH_SHARED = Simulation(
    "smooth_shared",
    _clinical,
    lambda x: bounded(0.6 * x.x1 - 0.5 * x.x3 + 0.5 * x.x6 - 0.2),
    [
        Additive(
            "score",
            lambda x, z: (
                0.8 * x.x1 + np.sin(1.5 * x.x3) + 0.3 * x.x4**2 + 0.5 * x.x6 + z * _benefit(x)
            ),
        ),
        Counts(
            "visits",
            lambda x, z: (
                0.8 + 0.3 * x.x3 + 0.4 * np.tanh(x.x5) + 0.2 * x.x6 - 0.4 * z * _benefit(x)
            ),
            size=4,
        ),
        Weibull(
            "time",
            horizon=2,
            log_dropout=lambda x, z: -1.8,
            log_hazard=lambda x, z: (
                -0.8 + 0.4 * x.x1 + 0.4 * x.x3 - 0.3 * x.x7 - 0.6 * z * _benefit(x)
            ),
            shape=lambda x, z: 1.2,
        ),
    ],
)

# Thresholds and their interactions, a different set for each outcome; the hazards cross.
STEPS = Simulation(
    "steps",
    lambda rng, n: normals(rng, n, 10).apply(ndtr),
    lambda x: 0.3 + 0.3 * step(x.x1 > 0.5) + 0.15 * step(x.x4 > 0.7) - 0.1 * step(x.x7 < 0.3),
    [
        Additive(
            "score",
            lambda x, z: (
                step(x.x1 > 0.5) + x.x4 + z * (1.5 * step(x.x2 > 0.4) * step(x.x3 > 0.45) - 0.3)
            ),
        ),
        Counts(
            "visits",
            lambda x, z: (
                0.5
                + 0.5 * step(x.x4 > 0.7)
                + 0.3 * x.x1
                + z * (0.5 * step(x.x5 > 0.62) - 0.4 * step(x.x6 < 0.27))
            ),
        ),
        Weibull(
            "time",
            horizon=2,
            log_dropout=lambda x, z: -1.9 + 0.5 * x.x9,
            log_hazard=lambda x, z: -0.8 + 0.6 * step(x.x7 < 0.3) + z * (0.3 - step(x.x8 > 0.55)),
            shape=lambda x, z: 1.5 - 0.7 * z,
        ),
    ],
)


def _severity(x: pd.DataFrame) -> Values:
    return 1.2 * (np.abs(x.x1) - 0.8) + np.sin(1.5 * x.x2) + 0.7 * np.tanh(x.x3 * x.x4) + 0.4 * x.x5


# The hardest confounding: a nonlinear severity decides the treatment and every outcome.
CONFOUNDED = Simulation(
    "confounded",
    lambda rng, n: normals(rng, n, 10, correlation=0.2),
    lambda x: bounded(1.3 * _severity(x)),
    [
        Additive("score", lambda x, z: 1.2 * _severity(x) + 0.5 * x.x6 + z * (0.5 + 0.5 * x.x5)),
        Bernoulli(
            "relapse",
            lambda x, z: -0.4 + 0.8 * _severity(x) - z * (0.6 + 0.7 * np.tanh(x.x6)),
        ),
        Counts(
            "visits",
            lambda x, z: (
                0.6 + 0.35 * _severity(x) + 0.15 * x.x7 - z * (0.6 * expit(2 * x.x7) - 0.1)
            ),
            size=5,
        ),
    ],
)

# The hardest censoring: heavy, and dependent on the arm and on what predicts the event.
# The effects are smooth interactions, and the count is zero-inflated.
CENSORED = Simulation(
    "censored",
    lambda rng, n: normals(rng, n, 10, correlation=0.2),
    lambda x: bounded(0.7 * x.x1 + 0.5 * x.x2 - 0.3 * x.x5),
    [
        Accelerated(
            "time",
            horizon=2,
            log_dropout=lambda x, z: -1.4 + 0.7 * np.tanh(x.x1) + z * (0.5 + 0.4 * np.tanh(x.x3)),
            log_median=lambda x, z: (
                0.3 - 0.6 * x.x1 - 0.3 * x.x2 + z * (0.3 + 0.4 * x.x3 + 0.3 * np.tanh(x.x3 * x.x4))
            ),
            sigma=0.9,
        ),
        Counts(
            "visits",
            lambda x, z: 1.0 + 0.3 * x.x2 + 0.2 * x.x6 + z * (0.1 + 0.3 * np.tanh(x.x5)),
            zero_logit=lambda x, z: -0.6 - 0.7 * x.x1 - 0.5 * z,
        ),
        Additive(
            "score",
            lambda x, z: (
                0.7 * x.x1 + 0.4 * x.x2 * x.x5 + z * (0.3 + 0.4 * x.x3 + 0.5 * x.x3 * x.x4)
            ),
        ),
    ],
)


def _skewed(rng: Generator, n: int) -> pd.DataFrame:
    x = normals(rng, n, 10, correlation=0.3)
    return x.assign(
        **{name: np.exp(0.9 * x[name]) for name in ("x1", "x2", "x3", "x7")},
        x4=rng.poisson(np.exp(0.2 + 0.6 * x.x4)),
        x5=step(x.x5 > 1),
        x10=rng.choice(["north", "south", "west"], n, p=[0.6, 0.3, 0.1]),
    )


# About one in seven is treated. Covariates and outcomes are skewed, and one effect is nil.
RARE_SKEWED = Simulation(
    "rare_skewed",
    _skewed,
    lambda x: bounded(-1.7 + 0.8 * np.log(x.x1) + 0.6 * x.x5 + 0.3 * x.x6, high=0.55),
    [
        Skewed(
            "cost",
            lambda x, z: (
                0.4 * np.log(x.x1)
                + 0.3 * np.log1p(x.x4)
                + 0.2 * step(x.x10 == "south")
                + z * (0.25 + 0.25 * np.log(x.x2))
            ),
            sigma=0.6,
        ),
        Counts(
            "visits",
            lambda x, z: 0.6 + 0.4 * np.log1p(x.x1) + 0.3 * x.x5 - z * x.x3 / (1 + x.x3),
            size=2,
            zero_logit=lambda x, z: -0.8 - 0.5 * x.x6,
        ),
        Bernoulli("relapse", lambda x, z: -1 + 0.6 * np.log(x.x1) + 0.4 * x.x6 + 0.5 * x.x5),
    ],
)


def _diffuse(x: pd.DataFrame, first: int, last: int) -> Values:
    """Add up a run of covariates, with signs that vary, to a variance near one."""
    block = x.iloc[:, first - 1 : last]
    signs = np.where(np.arange(first, last + 1) % 3 == 0, -1.0, 1.0)
    return block @ signs / np.sqrt(block.shape[1])


# Forty covariates, of which none matters much and nearly all matter a little.
MANY_WEAK = Simulation(
    "many_weak",
    lambda rng, n: normals(rng, n, 40, correlation=0.1),
    lambda x: bounded(0.7 * _diffuse(x, 1, 20)),
    [
        Additive("score", lambda x, z: _diffuse(x, 1, 36) + z * (0.4 + 0.5 * _diffuse(x, 15, 30))),
        Bernoulli(
            "relapse",
            lambda x, z: -0.3 + 0.8 * _diffuse(x, 5, 30) - z * (0.4 + 0.5 * _diffuse(x, 15, 30)),
        ),
        Counts(
            "visits",
            lambda x, z: 0.7 + 0.35 * _diffuse(x, 10, 36) + z * (0.2 * _diffuse(x, 1, 12) - 0.2),
            size=6,
        ),
    ],
)

DESIGNS = [
    Design("smooth_shared", "mixed", SMOOTH_SHARED.draw, (150, 500, 2000, 20_000), smooth=True),
    Design("steps", "mixed", STEPS.draw, (500, 2000), coverage=True),
    Design("confounded", "mixed", CONFOUNDED.draw, smooth=True, coverage=True),
    Design("censored", "mixed", CENSORED.draw, smooth=True, coverage=True),
    Design("rare_skewed", "mixed", RARE_SKEWED.draw, smooth=True, coverage=True),
    Design("many_weak", "mixed", MANY_WEAK.draw, smooth=True),
]

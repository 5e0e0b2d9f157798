"""Designs in which one feature of a measured history confounds and modifies the effect.

The outcomes depend on the feature's true value, which the readings only estimate, so no method
can reach zero error. Treatment depends on the readings as observed, so they remove all confounding.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.designs.base import Design, HistoryColumns
from benchmarks.designs.laws import Additive, Counts, Values, Weibull
from benchmarks.designs.simulation import Simulation, bounded, normals, step

TIMES = np.linspace(0, 1, 50)
HISTORY = HistoryColumns("h", [f"h{j + 1:02d}" for j in range(len(TIMES))], TIMES.tolist())
MISSING_SHARE = 0.1

# Maps a column of true features, each of unit variance, to complete readings.
Curves = Callable[[Generator, Values], Values]
# Estimates the feature from the observed readings, as the person who decides on treatment would.
Impression = Callable[[pd.DataFrame], Values]


def _background(rng: Generator, n: int, level: float = 0.7, slope: float = 1.0) -> Values:
    """Draw the features that do not matter: a level, a slope and a slow wave."""
    a, b, c = rng.normal(size=(3, n, 1))
    wave = np.cos(4 * np.pi * TIMES + rng.uniform(0, 2 * np.pi, (n, 1)))
    return level * a + slope * b * (TIMES - 0.5) + 0.4 * c * wave


def _level(rng: Generator, feature: Values) -> Values:
    return rng.normal(0.7 * feature + _background(rng, len(feature), level=0), 1.0)


def _trend(rng: Generator, feature: Values) -> Values:
    return rng.normal(2 * feature * (TIMES - 0.5) + _background(rng, len(feature), slope=0), 0.7)


def _volatility(rng: Generator, feature: Values) -> Values:
    return rng.normal(_background(rng, len(feature)), 0.7 * np.exp(0.45 * feature))


def _episode(rng: Generator, feature: Values) -> Values:
    peak = rng.uniform(0.1, 0.9, feature.shape)
    episode = 2.5 * np.logaddexp(0, 1.5 * feature) * np.exp(-(((TIMES - peak) / 0.05) ** 2) / 2)
    return rng.normal(episode + _background(rng, len(feature)), 0.5)


def _seen_level(readings: pd.DataFrame) -> Values:
    return readings.mean(axis=1) / 0.7


def _seen_trend(readings: pd.DataFrame) -> Values:
    return readings.loc[:, TIMES > 0.5].mean(axis=1) - readings.loc[:, TIMES < 0.5].mean(axis=1)


def _seen_volatility(readings: pd.DataFrame) -> Values:
    return np.log(readings.diff(axis=1).abs().mean(axis=1) / 0.8) / 0.45


def _seen_episode(readings: pd.DataFrame) -> Values:
    return (readings.max(axis=1) - readings.median(axis=1) - 2.8) / 1.8


def _covariates(curves: Curves, rng: Generator, n: int) -> pd.DataFrame:
    x = normals(rng, n, 4)
    feature = rng.normal(size=n)
    readings = curves(rng, feature[:, None])
    readings[rng.random(readings.shape) < MISSING_SHARE] = np.nan
    static = x.assign(x4=step(x.x4 > 0), _feature=feature)
    return pd.concat([static, pd.DataFrame(readings, columns=list(HISTORY.columns))], axis=1)


def _benefit(x: pd.DataFrame) -> Values:
    return 0.5 + 0.9 * np.tanh(x["_feature"]) + 0.2 * x.x2


LAWS = [
    Additive("score", lambda x, z: 0.8 * x["_feature"] + 0.5 * x.x1 + 0.4 * x.x4 + z * _benefit(x)),
    Counts(
        "visits",
        lambda x, z: 0.8 + 0.3 * x["_feature"] + 0.2 * x.x3 - 0.4 * z * _benefit(x),
        size=4,
    ),
    Weibull(
        "time",
        horizon=2,
        log_dropout=lambda x, z: -1.8 + 0.3 * x.x1,
        log_hazard=lambda x, z: -0.7 + 0.5 * x["_feature"] + 0.3 * x.x1 - 0.6 * z * _benefit(x),
        shape=lambda x, z: 1.2,
    ),
]


def _design(name: str, curves: Curves, impression: Impression) -> Design:
    simulation = Simulation(
        name,
        partial(_covariates, curves),
        lambda x: bounded(0.9 * impression(x[list(HISTORY.columns)]) + 0.3 * x.x1),
        LAWS,
        HISTORY,
    )
    return Design(name, "history", simulation.draw, draws=3, smooth=True, coverage=True)


DESIGNS = [
    _design("history_level", _level, _seen_level),
    _design("history_trend", _trend, _seen_trend),
    _design("history_volatility", _volatility, _seen_volatility),
    _design("history_episode", _episode, _seen_episode),
]

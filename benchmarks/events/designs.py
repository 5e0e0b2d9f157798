"""Populations with competing risks, delayed entry or recurrent events, and their true effects.

The event and its rival have cumulative hazards rate * t^1.2. The treatment is the column ``"z"``.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from benchmarks.designs.laws import Parameter, Values
from benchmarks.designs.simulation import bounded, normals

HORIZON, _SHAPE, _POPULATION_ROWS = 2.0, 1.2, 100_000
TIMES = np.linspace(0, HORIZON, 9)[1:]


@dataclass(frozen=True)
class Population:
    """Covariates ``x1`` to ``x6``, and the log rates of the event, its rival and censoring."""

    name: str
    kind: Literal["causes", "late", "recurrent"]
    rows: int
    propensity: Callable[[pd.DataFrame], Values]
    event: Parameter
    rival: Parameter
    censoring: Parameter

    covariates = tuple(f"x{j + 1}" for j in range(6))

    @property
    def outcomes(self) -> tuple[str, str]:
        """The names that a fit gives to the event and to its rival."""
        return ("event", "died") if self.kind == "recurrent" else ("status_1", "status_2")

    def draw(self, n: int, seed: int) -> pd.DataFrame:
        """Draw a study of so many people."""
        rng = np.random.default_rng([zlib.crc32(self.name.encode()), n, seed])
        x = normals(rng, n, len(self.covariates), correlation=0.2)
        x["z"] = rng.binomial(1, self.propensity(x))
        return self._start_stop(rng, x) if self.kind == "recurrent" else self._first_events(rng, x)

    def fit(self, data: pd.DataFrame, seed: int, threads: int | None = 1) -> Any:
        """Fit with the default settings."""
        import mtcnnlstm as mt

        outcome = (
            mt.Recurrent("start", "stop", "event", id="id", terminal="died", horizon=HORIZON)
            if self.kind == "recurrent"
            else mt.Survival(
                "time", "status", HORIZON, cause=1, entry="entry" if self.kind == "late" else None
            )
        )
        control = mt.Control(threads=threads)
        return mt.fit_mtcnnlstm(
            data, outcome, "z", self.covariates, seed=seed, control=control, progress=False
        )

    def expected(self, x: pd.DataFrame, times: Any) -> Values:
        """Return each row's events by some times, of shape (outcomes, arms, times, rows)."""
        rates = np.stack([self._rates(x, z) for z in (0, 1)], axis=1)[:, :, None]
        leaving = rates[1] + rates[0] * (self.kind != "recurrent")
        return rates * -np.expm1(-leaving * np.reshape(times, (-1, 1)) ** _SHAPE) / leaving

    @cached_property
    def truths(self) -> dict[str, Values]:
        """The curves at `TIMES`, and by estimand the effects, each with an axis for outcomes."""
        x = normals(np.random.default_rng(0), _POPULATION_ROWS, 6, correlation=0.2)
        fine = np.linspace(0, HORIZON, 41)
        curves = self.expected(x, fine).mean(axis=3)
        lost = (curves[..., 1:] + curves[..., :-1]).mean(axis=2) / 2 * HORIZON
        means = {
            "effect": curves[..., -1],
            "time_lost": lost,
            "rate": curves[..., -1] / (HORIZON - lost[1]),
        }
        effects = {name: np.diff(each)[:, 0] for name, each in means.items()}
        return effects | {"curves": self.expected(x, TIMES).mean(axis=3)}

    def _rates(self, x: pd.DataFrame, z: Any) -> Values:
        return np.exp([self.event(x, z), self.rival(x, z)])

    def _lost(self, rng: Generator, x: pd.DataFrame) -> Values:
        return rng.exponential(size=len(x)) / np.exp(np.asarray(self.censoring(x, x.z)))

    def _first_events(self, rng: Generator, x: pd.DataFrame) -> pd.DataFrame:
        """Whoever leaves before entry is drawn again, so the entrants keep their covariates."""
        entry, time, status = np.zeros((3, len(x)))
        while (unseen := np.flatnonzero(time <= entry)).size:
            own, size = x.iloc[unseen], len(unseen)
            times = (rng.exponential(size=(2, size)) / self._rates(own, own.z)) ** (1 / _SHAPE)
            reach = 2 * expit(0.7 * own.x1 + 0.6 * own.z).to_numpy()
            start = (self.kind == "late") * np.maximum(rng.uniform(-0.5, reach), 0)
            lost = start + self._lost(rng, own)
            entry[unseen], time[unseen] = start, np.minimum(times.min(axis=0), lost)
            status[unseen] = (1 + times.argmin(axis=0)) * (times.min(axis=0) < lost)
        return x.assign(entry=entry, time=time, status=status.astype(int))

    def _start_stop(self, rng: Generator, x: pd.DataFrame) -> pd.DataFrame:
        """A gamma frailty makes some people's events come in runs."""
        n, (rate, dying) = len(x), self._rates(x, x.z)
        death = (rng.exponential(size=n) / dying) ** (1 / _SHAPE)
        end = np.minimum(np.minimum(self._lost(rng, x), 1.5 * HORIZON), death)
        who = np.repeat(np.arange(n), rng.poisson(rate * rng.gamma(2, 0.5, n) * end**_SHAPE))
        times = end[who] * rng.random(len(who)) ** (1 / _SHAPE)
        events = pd.DataFrame({"id": who, "stop": times, "event": 1, "died": 0})
        ends = pd.DataFrame({"id": range(n), "stop": end, "event": 0, "died": 1 * (end == death)})
        rows = pd.concat([events, ends]).sort_values(["id", "stop"]).join(x, on="id")
        return rows.assign(start=rows.groupby("id")["stop"].shift(fill_value=0))


def _severity(x: pd.DataFrame) -> Values:
    return 1.2 * (np.abs(x.x1) - 0.8) + np.sin(1.5 * x.x2) + 0.7 * np.tanh(x.x3 * x.x4)


_LINEAR: dict[str, Any] = {
    "propensity": lambda x: expit(0.6 * x.x1 - 0.4 * x.x2 + 0.3 * x.x5),
    "event": lambda x, z: -1.4 + 0.5 * x.x1 - 0.4 * x.x2 + 0.3 * x.x3 - 0.5 * z,
    "rival": lambda x, z: -2 + 0.3 * x.x1 + 0.5 * x.x4 + 0.3 * z,
    "censoring": lambda x, z: -1.9 + 0.4 * x.x1 + 0.5 * z,
}
_NONLINEAR: dict[str, Any] = {
    "propensity": lambda x: bounded(_severity(x), 0.1, 0.9),
    "event": lambda x, z: -1.4 + 0.7 * _severity(x) - z * (0.5 + 0.7 * np.tanh(x.x5)),
    "rival": lambda x, z: -2.2 + 0.4 * np.abs(x.x6) + 0.2 * _severity(x) + 0.3 * z,
    "censoring": lambda x, z: -2 + 0.4 * np.tanh(_severity(x)) + 0.5 * z,
}
_REPEATED: dict[str, Any] = _LINEAR | {
    "event": lambda x, z: 0.4 * x.x1 + 0.3 * np.abs(x.x2) - 0.4 * z - 0.2
}

RIGHT, WRONG, *_ = COVERAGE = [
    Population("causes_linear", "causes", 600, **_LINEAR),
    Population("causes_nonlinear", "causes", 1000, **_NONLINEAR),
    Population("late_entry", "late", 600, **_LINEAR),
    Population("recurrent", "recurrent", 600, **_REPEATED),
]
POPULATIONS = {each.name: each for each in COVERAGE}

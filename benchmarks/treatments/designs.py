"""Populations with several arms, a dose or an instrument, and their true effects.

The treatment is the column ``"z"``, and an instrument is ``"offer"``.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, softmax

from benchmarks.designs.laws import Additive, Bernoulli, Counts, Law, Parameter, Values, Weibull
from benchmarks.designs.simulation import bounded, normals, step

POPULATION_ROWS = 200_000


@dataclass(frozen=True)
class Population:
    """Covariates ``x1`` to ``x8``, a hidden ``_u``, a treatment and outcomes.

    Attributes
    ----------
    assign
        Draws the treatment's columns. With an instrument, ``_complier`` marks the compliers.
    linear
        Whether main-effects regressions are right for it.
    response
        For each outcome that can be missing, the log odds that it is recorded.
    """

    name: str
    kind: Literal["arms", "dose", "instrument"]
    rows: int
    assign: Callable[[Generator, pd.DataFrame], dict[str, Values]]
    laws: Sequence[Law]
    linear: bool = False
    response: Mapping[str, Parameter] = field(default_factory=dict)

    covariates = tuple(f"x{j + 1}" for j in range(8))

    def people(self, rng: Generator, n: int) -> pd.DataFrame:
        """Draw the covariates and the treatment."""
        x = normals(rng, n, len(self.covariates), correlation=0.2).assign(_u=rng.normal(size=n))
        return x.assign(**self.assign(rng, x))

    def draw(self, n: int, seed: int) -> pd.DataFrame:
        """Draw a study. Its hidden columns start with an underscore."""
        rng = np.random.default_rng([zlib.crc32(self.name.encode()), n, seed])
        data = self.people(rng, n)
        for law in self.laws:
            data = data.assign(**law.sample(rng, data, data["z"]))
            if law.name in self.response:
                known = rng.random(n) < expit(self.response[law.name](data, data["z"]))
                data[law.name] = data[law.name].where(known)
        return data

    def fit(self, data: pd.DataFrame, seed: int, threads: int | None = 1) -> Any:
        """Fit with the default settings."""
        import mtcnnlstm as mt

        treatments: dict[str, Any] = {"arms": mt.Arms("z"), "dose": mt.Dose("z")}
        return mt.fit_mtcnnlstm(
            data,
            [law.columns.declared() for law in self.laws],
            treatments.get(self.kind, "z"),
            self.covariates,
            instrument="offer" if self.kind == "instrument" else None,
            seed=seed,
            control=mt.Control(threads=threads),
            progress=False,
        )

    @cached_property
    def everybody(self) -> pd.DataFrame:
        """Those whom effects are averaged over."""
        people = self.people(np.random.default_rng(0), POPULATION_ROWS)
        return people[people["_complier"]] if self.kind == "instrument" else people

    @cached_property
    def points(self) -> Values:
        """The treatment's values, or for a dose its 5th, 10th, ..., 95th percentiles."""
        doses = self.everybody["z"]
        return np.unique(doses if doses.nunique() < 10 else doses.quantile(np.arange(1, 20) / 20))

    @cached_property
    def means(self) -> pd.DataFrame:
        """The true mean of each outcome at each of the `points`."""
        return self._means(self.points)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The true values of what ``ate()`` estimates, with a column for each outcome."""
        if self.kind != "dose":
            return self.means.iloc[1:] - self.means.iloc[0]
        doses = self.everybody["z"]
        grid = np.unique(
            [
                *doses.quantile(np.linspace(0, 1, 60), "nearest"),
                *np.linspace(doses.min(), doses.max(), 20),
            ]
        )
        curves = self._means(grid).items()
        return pd.DataFrame(
            {y: np.polyfit(doses, np.interp(doses, grid, m), 1)[:1] for y, m in curves}
        )

    def _means(self, points: Values) -> pd.DataFrame:
        x = self.everybody
        return pd.DataFrame(
            {law.name: [np.mean(law.mean(x, z)) for z in points] for law in self.laws}
        )


def _plain(x: pd.DataFrame) -> Values:
    return 0.7 * x.x1 - 0.5 * x.x2 + 0.4 * x.x3


def _severity(x: pd.DataFrame) -> Values:
    return 1.2 * (np.abs(x.x1) - 0.8) + np.sin(1.5 * x.x2) + 0.7 * np.tanh(x.x3 * x.x4) + 0.4 * x.x5


def _outcomes(risk: Callable[[pd.DataFrame], Values], effect: Parameter) -> list[Law]:
    """One outcome of each type. Drop-out depends on a covariate and on the treatment."""
    return [
        Additive("score", lambda x, z: risk(x) + 0.5 * x.x6 + effect(x, z)),
        Bernoulli("relapse", lambda x, z: -0.4 + 0.8 * risk(x) - 0.8 * effect(x, z)),
        Counts("visits", lambda x, z: 0.6 + 0.35 * risk(x) - 0.3 * effect(x, z), size=4),
        Weibull(
            "time",
            horizon=2,
            log_dropout=lambda x, z: -1.9 + 0.4 * x.x1 + 0.7 * np.clip(z, -1, 1),
            log_hazard=lambda x, z: -0.8 + 0.5 * risk(x) - 0.5 * effect(x, z),
            shape=lambda x, z: 1.2,
        ),
    ]


def _arms(*scores: Callable[[pd.DataFrame], Values]) -> Any:
    """Assign by a multinomial logit, in which the first arm's score is zero."""

    def assign(rng: Generator, x: pd.DataFrame) -> dict[str, Values]:
        chances = softmax(np.column_stack([0 * x.x1, *(score(x) for score in scores)]), axis=1)
        return {"z": (rng.random((len(x), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)}

    return assign


def _by_arm(*effects: Callable[[pd.DataFrame], Values]) -> Parameter:
    return lambda x, z: sum((z == arm + 1) * effect(x) for arm, effect in enumerate(effects))


def _offered(chance: Callable[[pd.DataFrame], Values], always: float, never: float) -> Any:
    """Uptake follows the hidden ``_u``, with one threshold if offered and another if not."""

    def assign(rng: Generator, x: pd.DataFrame) -> dict[str, Values]:
        offer, keen = rng.binomial(1, chance(x)), x._u + 0.4 * x.x2 + 0.5 * rng.normal(size=len(x))
        uptake = 1 * (keen > np.where(offer, never, always))
        return {"offer": offer, "z": uptake, "_complier": (keen > never) & (keen <= always)}

    return assign


def _with_zeros(rng: Generator, x: pd.DataFrame) -> dict[str, Values]:
    amount = np.exp(0.3 * _plain(x) + 0.6 * rng.normal(size=len(x)))
    return {"z": amount * (rng.random(len(x)) < expit(0.6 + 0.7 * x.x1 + 0.5 * x.x6))}


def _four_doses(rng: Generator, x: pd.DataFrame) -> dict[str, Values]:
    level = np.digitize(0.6 * _plain(x) + rng.normal(size=len(x)), [-0.7, 0.1, 0.9])
    return {"z": np.array([0, 0.5, 1, 3])[level]}


def _benefit(x: pd.DataFrame) -> Values:
    return 0.5 + 0.7 * np.tanh(x.x5) + 0.3 * x.x2


_SELECTIVE = (
    lambda x: 0.9 * np.tanh(_severity(x)),
    lambda x: 0.5 * np.tanh(x.x6) - 0.7 * np.tanh(_severity(x)),
)
_LINEAR = (lambda x: 0.6 * x.x1 - 0.3 * x.x3, lambda x: 0.5 * x.x2 + 0.4 * x.x6 - 0.3)

COVERAGE = [
    Population(
        "arms_linear",
        "arms",
        600,
        _arms(*_LINEAR),
        _outcomes(_plain, _by_arm(lambda x: 0.4, lambda x: 0.8)),
        True,
    ),
    Population(
        "arms_nonlinear",
        "arms",
        1000,
        _arms(*_SELECTIVE),
        _outcomes(_severity, _by_arm(_benefit, lambda x: 0.3 - 0.5 * np.tanh(x.x6))),
    ),
    Population(
        "dose_linear",
        "dose",
        600,
        lambda rng, x: {"z": 0.5 * _plain(x) + rng.normal(size=len(x))},
        _outcomes(_plain, lambda x, z: 0.4 * z),
        True,
    ),
    Population(
        "dose_nonlinear",
        "dose",
        1000,
        lambda rng, x: {"z": np.exp(0.3 * _severity(x) + 0.45 * rng.normal(size=len(x)))},
        _outcomes(
            _severity, lambda x, z: np.sin(1.6 * np.minimum(z, 3)) * (1 + 0.3 * np.tanh(x.x6))
        ),
    ),
    Population(
        "dose_with_zeros",
        "dose",
        600,
        _with_zeros,
        _outcomes(_plain, lambda x, z: 0.3 * (z > 0) + 0.6 * np.log1p(z))[::3],
    ),
    Population(
        "dose_four_values",
        "dose",
        600,
        _four_doses,
        _outcomes(_plain, lambda x, z: np.tanh(1.5 * z))[1:3],
    ),
    Population(
        "instrument_linear",
        "instrument",
        600,
        _offered(lambda x: expit(0.5 * x.x1), 1.0, -0.8),
        _outcomes(lambda x: _plain(x) + 0.7 * x._u, lambda x, z: 0.8 * z),
        True,
    ),
    Population(
        "instrument_nonlinear",
        "instrument",
        1000,
        _offered(lambda x: bounded(_severity(x), 0.15, 0.85), np.inf, -0.3),
        _outcomes(lambda x: _severity(x) + 0.7 * x._u, lambda x, z: z * _benefit(x)),
        response={"score": lambda x, z: 2 - 1.5 * z + 0.5 * x.x6},
    ),
    Population(
        "instrument_weak",
        "instrument",
        600,
        _offered(lambda x: expit(0.5 * x.x1), 0.1, -0.1),
        _outcomes(lambda x: _plain(x) + 1.5 * x._u, lambda x, z: 0.8 * z)[::2],
    ),
]


def _interacting(x: pd.DataFrame) -> Values:
    return np.tanh(x.x1 * x.x2) + 1.2 * step(x.x3 > 0) * np.tanh(x.x4) + 0.5 * np.abs(x.x5 - x.x6)


# Its confounders act together, where those of "dose_nonlinear" are nearly additive.
INTERACTING = Population(
    "dose_interacting",
    "dose",
    1000,
    lambda rng, x: {"z": 0.7 * _interacting(x) + rng.normal(size=len(x))},
    _outcomes(_interacting, lambda x, z: 1.2 * np.tanh(z) - 0.1 * z**2)[:3],
)

_OWN_MODIFIERS = (
    lambda x: 0.5 + 0.6 * x.x6,
    lambda x: 1.2 * step(x.x7 > 0.2) - 0.3,
    lambda x: 0.6 * np.sin(1.5 * x.x5),
    lambda x: 0.4,
)
_MULTIPLES = [lambda x, times=times: times * _benefit(x) for times in (0.6, 1.2, -0.5, 0.9)]
# Effects that are multiples of one benefit, or that each have their own modifier.
INDIVIDUAL = [
    Population(
        f"{count}_arms_{name}",
        "arms",
        2000,
        _arms(*(*scores, *_LINEAR)[: count - 1]),
        _outcomes(risk, _by_arm(*effects[: count - 1]))[:3],
    )
    for count in (3, 5)
    for name, risk, scores, effects in (
        ("shared", _plain, _LINEAR, _MULTIPLES),
        ("separate", _severity, _SELECTIVE, _OWN_MODIFIERS),
    )
]
POPULATIONS = {each.name: each for each in (*COVERAGE, INTERACTING, *INDIVIDUAL)}

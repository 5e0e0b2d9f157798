"""Turn covariates, a propensity and outcome laws into draws with known effects."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import special

from benchmarks.designs.base import Draw, HistoryColumns
from benchmarks.designs.laws import Law, Values

# The true average effect's Monte Carlo error is under 5% of a standard error at 1,000 rows.
POPULATION_ROWS = 400_000


@dataclass(frozen=True)
class Simulation:
    """A population to draw from. Covariates named with a leading underscore stay unobserved."""

    name: str
    covariates: Callable[[Generator, int], pd.DataFrame]
    propensity: Callable[[pd.DataFrame], Values]
    laws: Sequence[Law]
    history: HistoryColumns | None = None

    def draw(self, n: int, seed: int) -> Draw:
        """Draw `n` rows. Different designs, sizes and seeds are independent."""
        rng = np.random.default_rng([zlib.crc32(self.name.encode()), n, seed])
        x = self.covariates(rng, n)
        z = rng.binomial(1, self.propensity(x))
        observed = [column for column in x.columns if not column.startswith("_")]
        columns = {"z": z}
        for law in self.laws:
            columns |= law.sample(rng, x, z)
        readings = self.history.columns if self.history else ()
        return Draw(
            data=pd.concat([x[observed], pd.DataFrame(columns)], axis=1),
            static=[column for column in observed if column not in readings],
            outcome_columns=[law.columns for law in self.laws],
            cate=self._effects(x),
            population_effects=lambda: self._population_effects,
            history=self.history,
        )

    def _effects(self, x: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({law.name: law.mean(x, 1) - law.mean(x, 0) for law in self.laws})

    @cached_property
    def _population_effects(self) -> pd.Series:
        rng, chunk = np.random.default_rng(0), 50_000
        means = [
            self._effects(self.covariates(rng, chunk)).mean()
            for _ in range(POPULATION_ROWS // chunk)
        ]
        return pd.DataFrame(means).mean()


def normals(rng: Generator, n: int, p: int, correlation: float = 0.0) -> pd.DataFrame:
    """Draw standard normal ``x1`` to ``xp``, whose correlation decays along the columns."""
    lags = np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
    values: NDArray[np.float64] = rng.normal(size=(n, p)) @ np.linalg.cholesky(correlation**lags).T
    return pd.DataFrame(values, columns=[f"x{j + 1}" for j in range(p)])


def bounded(logit: Values, low: float = 0.05, high: float = 0.95) -> Values:
    """Map a score to a propensity between `low` and `high`."""
    return low + (high - low) * special.expit(logit)


def step(condition: Values) -> Values:
    """Return one where the condition holds, and zero elsewhere."""
    return 1.0 * condition

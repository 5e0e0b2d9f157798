"""What a design is, and what one draw from it holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

COVERAGE_ROWS = 1000
COVERAGE_DRAWS = 200

Kind = Literal["continuous", "binary", "count", "survival"]
Group = Literal["mixed", "public", "survival", "grf", "history", "paper", "ordinary"]


@dataclass(frozen=True)
class OutcomeColumns:
    """An outcome in plain terms, which the peers can read too.

    `log_linear` marks a positive outcome whose mean is modelled on the log scale. Only the
    yardsticks are told this.
    """

    name: str
    kind: Kind
    event: str | None = None
    horizon: float | None = None
    exposure: str | None = None
    log_linear: bool = False

    def declared(self) -> Any:
        """Return the outcome as ``fit_mtcnnlstm`` takes it."""
        # Imported here so that the peers run, and are timed, without the package.
        from mtcnnlstm import Binary, Continuous, Count, Survival

        if self.event is not None:
            return Survival(self.name, self.event, horizon=self.horizon)
        if self.kind == "count":
            return Count(self.name, exposure=self.exposure)
        return Binary(self.name) if self.kind == "binary" else Continuous(self.name)


@dataclass(frozen=True)
class HistoryColumns:
    """The columns that hold a history's readings, and the times at which they were taken."""

    name: str
    columns: Sequence[str]
    times: Sequence[float]


@dataclass(frozen=True)
class Draw:
    """One data set, with the truth behind it.

    Attributes
    ----------
    data
        The rows to fit on. The treatment is the column ``"z"``.
    cate
        Each row's true effect, a column per outcome; RMST for a survival outcome.
    population_effects
        Computes `ate`, which can be slow and which accuracy does not need.
    test, test_cate
        Rows kept out of the fit and their true effects, where accuracy is judged on new rows.
    """

    data: pd.DataFrame
    static: Sequence[str]
    outcome_columns: Sequence[OutcomeColumns]
    cate: pd.DataFrame
    population_effects: Callable[[], pd.Series]
    history: HistoryColumns | None = None
    test: pd.DataFrame | None = None
    test_cate: pd.DataFrame | None = None

    @property
    def ate(self) -> pd.Series:
        """The true average effect in the population, by outcome."""
        return self.population_effects()

    @property
    def covariates(self) -> list[Any]:
        """The ``covariates`` argument of ``fit_mtcnnlstm``."""
        if self.history is None:
            return list(self.static)
        from mtcnnlstm import Trajectory

        name, columns, times = self.history.name, self.history.columns, self.history.times
        return [*self.static, Trajectory(name, columns=list(columns), times=list(times))]

    @property
    def outcomes(self) -> list[Any]:
        """The ``outcomes`` argument of ``fit_mtcnnlstm``."""
        return [outcome.declared() for outcome in self.outcome_columns]

    @property
    def judged(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows on which predicted effects are judged, and their true effects."""
        if self.test is None or self.test_cate is None:
            return self.data, self.cate
        return self.test, self.test_cate

    @property
    def checksum(self) -> int:
        """Tell this draw from others, so that results are only compared on the same data."""
        return int(self.data["z"].to_numpy().nonzero()[0].sum())


@dataclass(frozen=True)
class Design:
    """A source of data sets, and the part that it plays in the benchmarks.

    Attributes
    ----------
    draw
        Maps ``(n, seed)`` to a `Draw`.
    sizes
        The row counts at which accuracy is measured.
    draws
        Accuracy is averaged over seeds 0 to ``draws - 1``.
    smooth
        Whether the true effects are smooth in the covariates.
    coverage
        Whether interval coverage is measured, at `COVERAGE_ROWS` rows.
    held_back
        Whether the design is kept out of tuning.
    """

    name: str
    group: Group
    draw: Callable[[int, int], Draw]
    sizes: tuple[int, ...] = (2000,)
    draws: int = 5
    smooth: bool = False
    coverage: bool = False
    held_back: bool = False

    def seeds(self, n: int) -> range:
        """Return the seeds of the draws on which methods are compared at `n` rows."""
        return range(1 if n >= 20_000 else self.draws)

"""What every outcome type provides. docs/architecture.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from .. import metrics
from ..core.arrays import Array, own_arm
from ..core.errors import InputError, rows
from ..data.columns import column, numbers, refuse_extreme_units
from ..data.observed import Values
from ..features.basis import Basis
from ..learners.likelihoods import Likelihood
from ..learners.regression import Candidates
from ..learners.tasks import Prediction
from ..scores.residuals import Nuisance
from ..study.sample import Sample
from .estimands import Estimand

FEWEST_OBSERVED = 5


@dataclass(frozen=True)
class Models:
    """One split's models of an outcome, from which its further nuisance models are fitted.

    `nuisances` has the candidates for the outcome's `nuisance_tasks`.
    """

    sample: Sample
    basis: Basis
    folds: Array
    prediction: Prediction
    nuisances: Mapping[str, Candidates]


@dataclass(frozen=True)
class Outcome(ABC):
    """The specification of an outcome. It holds nothing that is fitted.

    Every type takes a `label` and a `unit`, which are the words of tables and figures. The unit of
    a censored time or of recurrent events is that of the times.
    """

    name: str
    label: str | None = field(default=None, kw_only=True, repr=False)
    unit: str | None = field(default=None, kw_only=True, repr=False)

    link_name: ClassVar[str]
    prediction_types: ClassVar[tuple[str, ...]] = ("mean",)
    # What its effects assume, beyond what all outcomes' do.
    assumption: ClassVar[str] = ""
    # Every type by name, so that a saved fit can name one.
    types: ClassVar[dict[str, type[Outcome]]] = {}

    def __init_subclass__(cls) -> None:
        Outcome.types.setdefault(cls.__name__, cls)

    def __post_init__(self) -> None:
        for name in self.columns:
            if not isinstance(name, str):
                raise InputError(
                    f"{type(self).__name__}(...) takes the names of columns, not "
                    f"{type(name).__name__}. Give each outcome its own, with names in quotes."
                )
        for argument, words in (("label", self.label), ("unit", self.unit)):
            if not isinstance(words, str | None):
                raise InputError(f"The `{argument}` of '{self.name}' must be text, not {words!r}.")

    @property
    @abstractmethod
    def likelihood(self) -> Likelihood:
        """What its models are fitted by."""

    @property
    @abstractmethod
    def estimands(self) -> Sequence[Estimand]:
        """What can be compared between arms. The first is the default."""

    @property
    def estimand(self) -> str:
        """The name of the default estimand."""
        return self.estimands[0].name

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that record it."""
        return (self.name,)

    @property
    def exposures(self) -> tuple[str, ...]:
        """The columns that new rows need for its mean, beside the covariates."""
        return ()

    @property
    def rivals(self) -> tuple[str, ...]:
        """The names of the outcomes whose events prevent its own."""
        return ()

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What a summary says of its effects, beyond what holds for all outcomes."""
        return (self.assumption,) if self.assumption else ()

    def read(self, data: pd.DataFrame) -> Values:
        """Read and check its columns."""
        value = numbers(column(data, self.name))
        refuse_extreme_units(self.name, value)
        return Values(value)

    def as_columns(self, observed: Any) -> tuple[Outcome, dict[str, Array]]:
        """Return values as columns, and an outcome that reads those."""
        return self, dict(zip(self.columns + self.exposures, vars(observed).values(), strict=False))

    def labelled(self, data: pd.DataFrame) -> Outcome:
        """Remember which label of `data` counts as the event, to report it."""
        return self

    def with_unit(self, data: pd.DataFrame) -> Outcome:
        """Name the unit of a duration, which counts in days."""
        return (
            replace(self, unit="days") if column(data, self.columns[0]).dtype.kind == "m" else self
        )

    def prepare(self, observed: Any, sample: Sample) -> Outcome:
        """Check that an effect can be estimated, and settle the defaults that need the data."""
        self._require(observed.present, sample, "is known")
        if np.nanmin(observed.value) == np.nanmax(observed.value):
            raise InputError(f"The outcome '{self.name}' has one value in all rows. Leave it out.")
        return self

    def until(self, horizon: float | None, observed: Any, sample: Sample) -> Outcome:
        """Return the outcome with another horizon, or with its default one, if it has any."""
        return self

    def agreed(self, imputations: Sequence[Outcome]) -> Outcome:
        """Give it the defaults that suit all imputed tables, from what each has `prepare`d."""
        return self

    def settled_by(self, calibrations: Sequence[Mapping[str, Any]]) -> Outcome:
        """Give it one choice of what the fits of imputed tables chose for themselves."""
        return self

    def nuisance_tasks(self, observed: Any) -> dict[str, tuple[Likelihood, Values]]:
        """Name what else the learner must predict for it."""
        return {}

    def nuisance(self, observed: Any, models: Models) -> Nuisance:
        """Return all the predictions that its residuals need."""
        return Nuisance(models.prediction)

    def calibrate(self, observed: Any, sample: Sample, prediction: Prediction) -> dict[str, Any]:
        """Return what a link does not say, such as a baseline hazard. Predictions carry it."""
        return {}

    @abstractmethod
    def mean(self, prediction: Prediction) -> Array:
        """Return the default estimand given the covariates, of shape (rows, arms)."""

    def predict(self, type: str, prediction: Prediction, rows: Values | pd.DataFrame) -> Array:
        """Return one of its `prediction_types` under each arm, for the fit's rows or new ones."""
        return self.mean(prediction)

    def metrics(
        self, observed: Any, assigned: Array, prediction: Prediction, weights: Array
    ) -> dict[str, float]:
        """Measure the fit on rows that are all present."""
        fitted = own_arm(self.mean(prediction), assigned)
        return {"rmse": metrics.rmse(observed.value, fitted, weights)}

    def crude(self, observed: Any, weights: Array) -> float:
        """Return the default estimand in some weighted rows, with no model."""
        return weights @ observed.value / weights.sum()

    def draw(
        self, observed: Any, prediction: Prediction, arm: Array, rng: np.random.Generator
    ) -> Values:
        """Draw it under `arm`, the opposite of each row's own."""
        # A row keeps its own residual, so the noise need not be normal.
        mean = self.mean(prediction)
        return Values(observed.value + own_arm(mean, arm) - own_arm(mean, 1 - arm))

    def describe(self, calibration: Mapping[str, Any]) -> str:
        """Say what was compared."""
        return f"{type(self).__name__.lower()}, difference in {self.estimand}"

    def quantity(self, observed: Any) -> str:
        """Name the default estimand, to begin a sentence."""
        return f"The {self.estimand} of '{self.name}'"

    def _require(
        self, has: Array, sample: Sample, what: str, fewest: int = FEWEST_OBSERVED
    ) -> None:
        for _, phrase, inside in sample.strata():
            count = int(np.sum(has & inside & (sample.weights > 0)))
            if count < fewest:
                raise InputError(
                    f"The outcome '{self.name}' {what} in {rows(count)} of the {phrase}, and an "
                    f"effect needs at least {fewest}. Check its coding, add data, or leave it out."
                )


def with_rivals(outcomes: Sequence[Outcome], predictions: Sequence[Prediction]) -> list[Prediction]:
    """Give each outcome's prediction the links of its rivals."""
    links = {each.name: own.link for each, own in zip(outcomes, predictions, strict=True)}
    return [
        replace(own, rivals=np.stack([links[name] for name in each.rivals], axis=-1))
        if each.rivals
        else own
        for each, own in zip(outcomes, predictions, strict=True)
    ]

"""A count, possibly overdispersed or zero-inflated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from .. import metrics
from ..core.arrays import Array, own_arm
from ..core.errors import require_choice
from ..data.columns import column, numbers, refuse_rows
from ..data.observed import Counts, Values
from ..inference.estimates import Support
from ..learners.likelihoods import CountLikelihood, Likelihood
from ..learners.regression import Regression
from ..learners.tasks import Prediction
from ..numerics.families import FAMILIES, Family
from ..scores.residuals import Nuisance
from ..study.sample import Sample
from .base import Models, Outcome
from .estimands import AnyEvent, Estimand, Mean, Rate, count_family


@dataclass(frozen=True)
class Count(Outcome):
    """A count. The effect is a difference in mean counts, or in rates with an exposure.

    An arm's rate is its standardised mean count over its standardised mean exposure.

    Parameters
    ----------
    name
        The column.
    family
        "poisson", "nb", "zip" or "zinb". By default it is chosen on held-out likelihood.
    exposure
        A positive column of time at risk.
    label, unit
        Words for tables and figures.

    Examples
    --------
    >>> Count("visits", family="zinb", exposure="years").estimand
    'rate'
    """

    family: str | None = None
    exposure: str | None = None
    chosen_family: str | None = field(default=None, kw_only=True, repr=False, compare=False)

    link_name = "log rate"
    prediction_types = ("mean", "rate", "zero")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.family is not None:
            require_choice("family", self.family, FAMILIES)

    @property
    def likelihood(self) -> Likelihood:
        # The ZINB contains the other three, so one training serves the choice between all four.
        return CountLikelihood(self.family or "zinb")

    @property
    def estimands(self) -> Sequence[Estimand]:
        mean = Mean("mean", np.exp, np.asarray, Support(0, np.inf, 1))
        return Rate("rate") if self.exposure else mean, AnyEvent("any", self._families)

    @property
    def exposures(self) -> tuple[str, ...]:
        return (self.exposure,) if self.exposure else ()

    @property
    def _families(self) -> tuple[str, ...]:
        family = self.family or self.chosen_family
        return (family,) if family else FAMILIES

    @property
    def _unit(self) -> str:
        return f" per unit of '{self.exposure}'" if self.exposure else ""

    def describe(self, calibration: Mapping[str, Any]) -> str:
        chosen = "" if self.family else ", chosen on held-out likelihood"
        return f"count ({calibration['family']}{chosen}), difference in {self.estimand}{self._unit}"

    def quantity(self, observed: Counts) -> str:
        return super().quantity(observed) + self._unit

    def read(self, data: pd.DataFrame) -> Counts:
        value = numbers(column(data, self.name))
        # The rounding error of single precision, in a count that was computed as rate times time.
        noise = np.clip(1e-6 * value, 1e-6, 0.01)
        remedy = "Correct them, or set them to missing."
        refuse_rows(value < -noise, self.name, "is negative", remedy)
        refuse_rows(
            np.abs(value - value.round()) > noise,
            self.name,
            "is not a whole number",
            "Give the count with its `exposure`, or model the column as continuous.",
        )
        return Counts(np.abs(value.round()), self.read_exposure(data, ~np.isnan(value)))

    def read_exposure(self, data: pd.DataFrame, needed: Array | bool = True) -> Array:
        """Return each row's time at risk, which must be known where `needed`."""
        if self.exposure is None:
            return np.ones(len(data))
        exposure = numbers(column(data, self.exposure))
        remedy = "An exposure must be positive: correct or remove those rows."
        refuse_rows(~(exposure > 0) & needed, self.exposure, "is missing or not positive", remedy)
        return np.where(exposure > 0, exposure, 1.0)

    def prepare(self, observed: Counts, sample: Sample) -> Outcome:
        prepared = super().prepare(observed, sample)
        self._require(observed.value > 0, sample, "is above zero", 2)
        return prepared

    def settled_by(self, calibrations: Sequence[Mapping[str, Any]]) -> Outcome:
        """Take the family that most imputations chose, and in a tie the richer."""
        votes = [each["family"] for each in calibrations]
        return replace(self, chosen_family=max(reversed(FAMILIES), key=votes.count))

    def nuisance(self, observed: Counts, models: Models) -> Nuisance:
        if self.exposure is None:
            return Nuisance(models.prediction)
        usual, ones = observed.exposure[observed.present].mean(), np.ones(len(models.folds), int)
        relative = Counts(observed.exposure / usual, ones).only(observed.present)
        task = models.sample.task(CountLikelihood(), relative, models.folds)
        link = Regression.learn(task, models.basis, 0).fitted(models.basis, 0 * ones)
        return Nuisance(models.prediction, person_time=usual * np.exp(link))

    def calibrate(self, observed: Counts, sample: Sample, prediction: Prediction) -> dict[str, Any]:
        return vars(count_family(self._families, observed, sample, prediction))

    def mean(self, prediction: Prediction) -> Array:
        return np.exp(prediction.link)

    def predict(self, type: str, prediction: Prediction, rows: Values | pd.DataFrame) -> Array:
        if type == "rate":
            return self.mean(prediction)
        exposure = rows.exposure if isinstance(rows, Counts) else self.read_exposure(rows)
        if type == "zero":
            return np.exp(_log_probability(0, prediction, exposure))
        return self.mean(prediction) * exposure[:, None]

    def expected_rows(
        self, count: int, observed: Any, sample: Sample, prediction: Prediction
    ) -> float:
        """Return the weight of the rows with a known outcome that should have this count."""
        chance = np.exp(_log_probability(count, prediction, observed.exposure))
        return (sample.weights * observed.present) @ own_arm(chance, sample.assigned)

    def metrics(
        self, observed: Counts, assigned: Array, prediction: Prediction, weights: Array
    ) -> dict[str, float]:
        mean = own_arm(self.predict("mean", prediction, observed), assigned)
        density = _log_probability(observed.value[:, None], prediction, observed.exposure)
        return {
            "poisson_deviance": metrics.poisson_deviance(observed.value, mean, weights),
            "rmse": metrics.rmse(observed.value, mean, weights),
            "log_likelihood": float(weights @ own_arm(density, assigned)),
        }

    def crude(self, observed: Counts, weights: Array) -> float:
        return weights @ observed.value / (weights @ observed.exposure)

    def draw(
        self, observed: Counts, prediction: Prediction, arm: Array, rng: np.random.Generator
    ) -> Counts:
        mean = own_arm(self.predict("mean", prediction, observed), arm)
        zero = None if prediction.zero is None else own_arm(prediction.zero, arm)
        return replace(observed, value=Family(**prediction.calibration).draw(mean, zero, rng))


def _log_probability(count: Array | int, prediction: Prediction, exposure: Array) -> Array:
    log_mean = prediction.link + np.log(exposure)[:, None]
    return Family(**prediction.calibration).log_probability(count, log_mean, prediction.zero)

"""A count, possibly overdispersed or zero-inflated."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .. import metrics
from ..arrays import Array, own_arm
from ..errors import require_choice
from ..inputs.columns import column, numbers, refuse_rows
from ..scores.aipw import Nuisance
from .base import Observed, Outcome, Prediction, Target
from .families import FAMILIES, Family, choose_family

if TYPE_CHECKING:
    from ..inputs.sample import Sample


@dataclass(frozen=True)
class Count(Outcome):
    """A count. The effect is a difference in mean counts, or in rates with an exposure.

    Parameters
    ----------
    name
        The column.
    family
        "poisson", "nb", "zip" or "zinb". By default it is chosen on held-out likelihood.
    exposure
        A positive column of time at risk.

    Examples
    --------
    >>> Count("visits", family="zinb", exposure="years").estimand
    'rate'
    """

    family: str | None = None
    exposure: str | None = None

    link_name = "log rate"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.family is not None:
            require_choice("family", self.family, FAMILIES)

    @property
    def estimands(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("rate" if self.exposure else "mean", "any")

    @property
    def distribution(self) -> Family:
        """The fitted family."""
        return Family(FAMILIES[int(self.learned["family"])], *self.learned["parameters"])

    def describe(self) -> str:
        chosen = "" if self.family else ", chosen on held-out likelihood"
        unit = f" per unit of '{self.exposure}'" if self.exposure else ""
        return f"count ({self.distribution.name}{chosen}), difference in {self.estimand}{unit}"

    def read(self, data: pd.DataFrame) -> Observed:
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
        return Observed(np.abs(value.round()), self.read_exposure(data, ~np.isnan(value)))

    def read_exposure(self, data: pd.DataFrame, needed: Array | bool = True) -> Array:
        """Return each row's time at risk, which must be known where `needed`."""
        if self.exposure is None:
            return np.ones(len(data))
        exposure = numbers(column(data, self.exposure))
        remedy = "An exposure must be positive: correct or remove those rows."
        refuse_rows(~(exposure > 0) & needed, self.exposure, "is missing or not positive", remedy)
        return np.where(exposure > 0, exposure, 1.0)

    def prepare(self, observed: Observed, sample: Sample) -> Outcome:
        prepared = super().prepare(observed, sample)
        self._require(observed.value > 0, sample, "is above zero", 2)
        return prepared

    def target(self, observed: Observed) -> Target:
        # The ZINB contains the other three, so one training serves the choice between all four.
        rate = (np.nansum(observed.value) + 0.5) / observed.extra[observed.present].sum()
        return Target(
            self.family or "zinb", observed.value, np.log(observed.extra), float(np.log(rate))
        )

    def working(self, observed: Observed, link: Array, weights: Array) -> tuple[Array, Array]:
        mean = np.exp(link) * observed.extra
        # Quasi-likelihood with variance mean + excess * mean^2, by moments.
        squares = ((observed.value - mean) ** 2 - observed.value) / (1 + mean) ** 2
        excess = max(weights @ squares / (weights @ (mean / (1 + mean)) ** 2), 0)
        return (observed.value - mean) / (1 + excess * mean), mean / (1 + excess * mean)

    def calibrate(self, observed: Observed, sample: Sample, prediction: Prediction) -> Outcome:
        return self._calibrated(observed, sample, prediction, observed.present)

    def _calibrated(
        self, observed: Observed, sample: Sample, prediction: Prediction, known: Array
    ) -> Count:
        log_mean, zero = _own(observed, sample.treated, prediction)
        family = choose_family(
            (self.family,) if self.family else FAMILIES,
            observed.value[known],
            log_mean[known],
            None if zero is None else zero[known],
            sample.weights[known],
        )
        parameters = [family.log_dispersion, family.zero_shift, family.zero_slope]
        return self._learn(family=FAMILIES.index(family.name), parameters=np.array(parameters))

    def mean(self, prediction: Prediction) -> Array:
        return np.exp(prediction.link)

    def probability(self, count: int, prediction: Prediction, exposure: Array) -> Array:
        """Return the probability of `count` under both arms, of shape (rows, 2)."""
        log_mean = prediction.link + np.log(exposure)[:, None]
        return np.exp(self.distribution.log_probability(count, log_mean, prediction.zero))

    def _fitted_and_value(
        self, observed: Observed, sample: Sample, nuisance: Nuisance, estimand: str | None
    ) -> tuple[Array, Array]:
        if estimand != "any":
            return super()._fitted_and_value(observed, sample, nuisance, estimand)
        # A row's own exposure may follow from its arm, so the model uses the typical one.
        typical = np.full(len(observed.extra), np.median(observed.extra[observed.present]))
        fitted, prediction = np.empty((len(typical), 2)), nuisance.prediction
        for fold in np.unique(nuisance.folds):
            own = nuisance.folds == fold
            others = self._calibrated(observed, sample, prediction, observed.present & ~own)
            fitted[own] = 1 - others.probability(0, prediction.take(own), typical[own])
        return fitted, np.minimum(observed.value, 1)

    def metrics(
        self, observed: Observed, treated: Array, prediction: Prediction, weights: Array
    ) -> dict[str, float]:
        log_mean, zero = _own(observed, treated, prediction)
        density = self.distribution.log_probability(observed.value, log_mean, zero)
        return {
            "poisson_deviance": metrics.poisson_deviance(observed.value, np.exp(log_mean), weights),
            "rmse": metrics.rmse(observed.value, np.exp(log_mean), weights),
            "log_likelihood": float(weights @ density),
        }


def _own(observed: Observed, treated: Array, prediction: Prediction) -> tuple[Array, Array | None]:
    zero = None if prediction.zero is None else own_arm(prediction.zero, treated)
    return own_arm(prediction.link, treated) + np.log(observed.extra), zero

"""A yes/no outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from .. import metrics
from ..core.arrays import Array, own_arm
from ..core.errors import rows
from ..data.columns import column
from ..data.indicators import Indicator, indicator, is_numbered, unclear
from ..data.observed import Values
from ..inference.estimates import PROBABILITY
from ..learners.likelihoods import Bernoulli
from ..learners.tasks import Prediction
from ..study.sample import Sample
from .base import Outcome
from .estimands import Mean


@dataclass(frozen=True)
class Binary(Outcome):
    """A yes/no outcome. The effect is a difference in risk.

    Parameters
    ----------
    name
        The column.
    event
        The label that counts as the event. By default 1, true or yes, and failing that a
        categorical's second used level. The codes 1 and 2 need it.
    label
        Words for tables and figures.

    Examples
    --------
    >>> Binary("status", event="relapsed").estimand
    'risk'
    """

    event: str | int | bool | None = None

    likelihood = Bernoulli()
    estimands = (Mean("risk", expit, lambda risk: risk * (1 - risk), PROBABILITY),)
    link_name = "log odds"

    def describe(self, calibration: Mapping[str, Any]) -> str:
        return f"{super().describe(calibration)} of '{self.event}'"

    def quantity(self, observed: Values) -> str:
        return f"{super().quantity(observed)} (seen in {rows(int(np.nansum(observed.value)))})"

    def read(self, data: pd.DataFrame) -> Values:
        return Values(self._indicator(data)[0])

    def labelled(self, data: pd.DataFrame) -> Outcome:
        return replace(self, event=self._indicator(data)[1][1] or self.event)

    def _indicator(self, data: pd.DataFrame) -> Indicator:
        remedy = "Name the value that counts as the event with `event`."
        values, levels = indicator(column(data, self.name), self.event, "outcome", remedy)
        if self.event is None and is_numbered(*levels):
            raise unclear("outcome", self.name, levels[::-1], remedy)
        return values, levels

    def prepare(self, observed: Values, sample: Sample) -> Outcome:
        prepared = super().prepare(observed, sample)
        self._require(observed.value == 1, sample, "has the event", 2)
        self._require(observed.value == 0, sample, "lacks the event", 2)
        return prepared

    def as_columns(self, observed: Values) -> tuple[Outcome, dict[str, Array]]:
        return replace(self, event=None), {self.name: observed.value}

    def mean(self, prediction: Prediction) -> Array:
        return expit(prediction.link)

    def draw(
        self, observed: Values, prediction: Prediction, arm: Array, rng: np.random.Generator
    ) -> Values:
        return Values(rng.binomial(1, own_arm(self.mean(prediction), arm)) * 1.0)

    def metrics(
        self, observed: Values, assigned: Array, prediction: Prediction, weights: Array
    ) -> dict[str, float]:
        link = own_arm(prediction.link, assigned)
        return {
            "rmse": metrics.rmse(observed.value, expit(link), weights),
            "log_likelihood": float(weights @ log_expit(link * (2 * observed.value - 1))),
            "c_index": metrics.concordance(1 - observed.value, observed.value, link, weights),
        }

"""A right-censored time, with or without delayed entry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from .. import metrics
from ..core.arrays import Array, chunks, own_arm
from ..core.errors import InputError
from ..core.threads import in_parts
from ..data.columns import column
from ..data.indicators import event_indicator
from ..data.observed import Events, FollowUp
from ..data.times import follow_up, read_times
from ..learners.likelihoods import Cox, DelayedCox, Likelihood
from ..learners.tasks import Prediction
from ..numerics.hazards import CHUNK, Grid, survival_curves
from ..numerics.risk_sets import RiskSets
from ..study.sample import Sample
from .base import Outcome
from .estimands import Estimand, Failing, HazardRatio, Surviving
from .followed import Followed


@dataclass(frozen=True)
class Survival(Followed):
    """A right-censored time. The effect is a difference in restricted mean survival time (RMST).

    With `cause` or `censored`, it has competing risks. Each cause is then an outcome, named after
    its label, or as "status_1" if that is a number, and its effect is on the risk by the horizon.

    Parameters
    ----------
    name
        The column of follow-up times. Zero is valid. Durations count in days.
    event
        The column that is 1, true or yes where follow-up ended in the event, and 0, false or no
        where it was censored. With competing risks, it has a code for each cause.
    horizon
        The end of the RMST. By default, the last time at which 10% of each arm is at risk.
    event_value
        The value of `event` that marks the event, where it is another, such as "dead". A column
        whose name suggests censoring needs it: CDISC's CNSR has `event_value=0`.
    cause, censored
        The codes in `event` of the cause of interest, and of censoring, which by default is 0. The
        other causes follow it as outcomes, since a treatment can prevent one by causing another.
    entry
        The column of the times after which people were followed, on the scale of `name`.
    origin
        Ask about those who reach this time. The horizon stays on the scale of `name`.
    label, unit
        Words for tables and figures, such as "Death" and "months". With `cause`, the label is that
        cause's.

    Examples
    --------
    >>> Survival("time", "died", horizon=365).name
    'time'
    >>> Survival("age", "status", cause=1, entry="age_in", origin=60).origin
    60
    """

    event: str = ""
    horizon: float | None = None
    event_value: str | int | bool | None = field(default=None, kw_only=True)
    event_label: str = field(default="1", kw_only=True, repr=False, compare=False)

    cause: str | int | None = field(default=None, kw_only=True)
    censored: str | int | None = field(default=None, kw_only=True)
    entry: str | None = field(default=None, kw_only=True)
    origin: float = field(default=0.0, kw_only=True)

    prediction_types = ("mean", "risk", "survival")
    curve = "survival"

    @property
    def columns(self) -> tuple[str, ...]:
        return self.name, self.event, *([] if self.entry is None else [self.entry])

    @property
    def delayed(self) -> bool:
        return self.entry is not None or self.origin > 0

    @property
    def competing(self) -> bool:
        """Whether it stands for several causes."""
        return self.cause is not None or self.censored is not None

    @property
    def likelihood(self) -> Likelihood:
        return DelayedCox() if self.delayed else Cox()

    @property
    def estimands(self) -> Sequence[Estimand]:
        return (
            self.timed(Surviving, "rmst", at_end=False),
            self.timed(Surviving, "survival"),
            self.timed(Failing, "risk"),
            self.timed(HazardRatio, "hazard_ratio"),
        )

    def quantity(self, observed: Events) -> str:
        events = self.events(observed).sum()
        return f"The restricted mean of '{self.name}' {self.period('up to')} ({events:,} events)"

    def as_columns(self, observed: Events) -> tuple[Outcome, dict[str, Array]]:
        return replace(self, event_value=1), super().as_columns(observed)[1]

    def describe(self, calibration: Mapping[str, Any]) -> str:
        return (
            f"censored time (event: '{self.event}' is '{self.event_label}'"
            f"{f'; entry at {self.entry!r}' if self.entry else ''}), "
            f"difference in RMST {self.period('up to the horizon')}"
        )

    def read(self, data: pd.DataFrame) -> Events:
        event, _ = event_indicator(self.status(data), self.event_value)
        times = read_times(data, self.name, self.entry)
        if self.delayed:
            return follow_up(times, event, np.zeros(len(event)), self.origin)
        return Events(np.where(np.isnan(event), np.nan, times[1]), np.nan_to_num(event))

    def status(self, data: pd.DataFrame) -> pd.Series:
        """Return the column that says how follow-up ended."""
        if not self.event:
            raise InputError(
                f"The censored time '{self.name}' needs its event column, as in "
                f"Survival('{self.name}', 'died')."
            )
        return column(data, self.event)

    def labelled(self, data: pd.DataFrame) -> Outcome:
        _, (_, label) = event_indicator(column(data, self.event), self.event_value)
        return replace(self, event_label=label)

    def prepare(self, observed: Events, sample: Sample) -> Survival:
        Outcome.prepare(self, observed, sample)
        prepared = super().prepare(observed, sample)
        ended = prepared.events(observed) > 0
        self._require(ended, sample, f"has an event ('{self.event}') by the horizon", 2)
        return prepared

    def mean(self, prediction: Prediction) -> Array:
        baseline = prediction.calibration
        start, widths = Grid(baseline["edges"], baseline["centres"]).areas(self.span[1])
        hazards = baseline["hazards"][:, : len(widths)]
        links = (prediction.link[rows] for rows in chunks(len(prediction.link), CHUNK))
        areas = in_parts(lambda link: survival_curves(link, hazards) @ widths, links)
        return start + np.concatenate(list(areas))

    def curves(self, prediction: Prediction, times: Array) -> Array:
        cumulative = np.pad(prediction.calibration["hazards"].cumsum(axis=1), [(0, 0), (1, 0)])
        passed = cumulative[:, self._passed(prediction, times)]
        return np.exp(-np.exp(prediction.link)[:, :, None] * passed)

    def crude(self, observed: Events, weights: Array) -> float:
        sets = RiskSets.of(observed.value)
        survival = np.cumprod(1 - sets.hazard(weights * observed.event, weights))
        edges = np.minimum(np.concatenate([[0], sets.times, [np.inf]]), self.span[1])
        return np.diff(edges) @ np.append(1, survival)

    def draw(
        self, observed: Events, prediction: Prediction, arm: Array, rng: np.random.Generator
    ) -> Events:
        """Draw events from the fitted hazards, and censoring from its Kaplan-Meier curve."""
        needed = rng.exponential(size=len(arm)) / np.exp(own_arm(prediction.link, arm))
        cumulative = prediction.calibration["hazards"].cumsum(axis=1)
        bins = own_arm(np.transpose([np.searchsorted(each, needed) for each in cumulative]), arm)
        event = np.append(prediction.calibration["centres"], np.inf)[bins]
        known = observed.take(observed.present)
        sets = RiskSets.of(known.value)
        censored = 1 - np.cumprod(1 - sets.hazard(1 - known.event, np.ones(len(known.value))))
        censoring = sets.times.take(np.searchsorted(censored, rng.random(len(arm))), mode="clip")
        return Events(np.minimum(event, censoring), (event <= censoring) * 1.0)

    def metrics(
        self, observed: Events, assigned: Array, prediction: Prediction, weights: Array
    ) -> dict[str, float]:
        if isinstance(observed, FollowUp):
            return super().metrics(observed, assigned, prediction, weights)
        link = own_arm(prediction.link, assigned)
        return {
            "log_likelihood": metrics.cox_log_likelihood(
                observed.value, observed.event, link, weights
            ),
            "c_index": metrics.concordance(observed.value, observed.event, link, weights),
        }

"""A right-censored time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .. import metrics
from ..core.arrays import Array, chunks, own_arm
from ..core.errors import InputError
from ..data.columns import column, numbers, refuse_extreme_units, refuse_rows
from ..data.indicators import event_indicator
from ..data.observed import Events, Values
from ..inference.estimates import effective_weights
from ..learners.likelihoods import Cox, Likelihood
from ..learners.tasks import Prediction
from ..numerics.hazards import CHUNK, ROUNDING, Grid, baseline_hazards, snapped, survival_curves
from ..numerics.risk_sets import RiskSets
from ..scores.censoring import censoring_link, censoring_times
from ..scores.residuals import Nuisance
from ..study.sample import Sample
from .base import Models, Outcome
from .estimands import Estimand, HazardRatio, Surviving

_AT_RISK = 0.1


@dataclass(frozen=True)
class Survival(Outcome):
    """A right-censored time. The effect is a difference in restricted mean survival time (RMST).

    Parameters
    ----------
    name
        The column of follow-up times. Zero is valid. Durations count in days.
    event
        The column that is 1, true or yes where follow-up ended in the event, and 0, false or no
        where it was censored.
    horizon
        The end of the RMST. By default, the last time at which 10% of each arm is at risk.
    event_value
        The value of `event` that marks the event, where it is another, such as "dead". A column
        whose name suggests censoring needs it: CDISC's CNSR has `event_value=0`.

    Examples
    --------
    >>> Survival("time", "died", horizon=365).name
    'time'
    """

    event: str = ""
    horizon: float | None = None
    event_value: str | int | bool | None = field(default=None, kw_only=True)
    event_label: str = field(default="1", kw_only=True, repr=False, compare=False)

    likelihood = Cox()
    prediction_types = ("mean", "risk", "survival")
    assumption = "Censoring is taken as independent, given the arm and the covariates."
    link_name = "log hazard"

    def __post_init__(self) -> None:
        super().__post_init__()
        horizon: object = self.horizon
        if horizon is not None and not (isinstance(horizon, Real) and 0 < float(horizon) < np.inf):
            raise InputError(
                f"The horizon of '{self.name}' must be a positive number in the units of that "
                f"column (days for durations), not {horizon!r}."
            )

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name, self.event)

    @property
    def estimands(self) -> Sequence[Estimand]:
        end = self.horizon
        at_end = None if end is None else (end,)
        return (
            Surviving("rmst", horizon=end),
            Surviving("survival", at_end, horizon=end),
            HazardRatio("hazard_ratio", at_end, horizon=end),
        )

    @property
    def _end(self) -> float:
        assert self.horizon is not None, "`prepare` settles the horizon."
        return self.horizon

    def quantity(self, observed: Events) -> str:
        events = int(self.ended(observed).sum())
        return f"The restricted mean of '{self.name}' up to {self.horizon:g} ({events:,} events)"

    def as_columns(self, observed: Events) -> tuple[Outcome, dict[str, Array]]:
        return replace(self, event_value=1), super().as_columns(observed)[1]

    def describe(self, calibration: Mapping[str, Any]) -> str:
        return (
            f"censored time (event: '{self.event}' is '{self.event_label}'), "
            f"difference in RMST up to the horizon {self.horizon:g}"
        )

    def read(self, data: pd.DataFrame) -> Events:
        if not self.event:
            raise InputError(
                f"The censored time '{self.name}' needs its event column, as in "
                f"Survival('{self.name}', 'died')."
            )
        time = numbers(column(data, self.name))
        refuse_rows(time < 0, self.name, "is negative", "Count time from the start of follow-up.")
        refuse_extreme_units(self.name, time)
        event, _ = event_indicator(column(data, self.event), self.event_value)
        return Events(np.where(np.isnan(event), np.nan, _tied(time)), np.nan_to_num(event))

    def labelled(self, data: pd.DataFrame) -> Outcome:
        _, (_, label) = event_indicator(column(data, self.event), self.event_value)
        return replace(self, event_label=label)

    def prepare(self, observed: Events, sample: Sample) -> Outcome:
        super().prepare(observed, sample)
        prepared = self.until(self.horizon, observed, sample)
        ended = prepared.ended(observed)
        self._require(ended, sample, f"has an event ('{self.event}') by the horizon", 2)
        return prepared

    def until(self, horizon: float | None, observed: Any, sample: Sample) -> Survival:
        """Return the outcome with another horizon, or the default one, if the data supports it."""
        counted = observed.present & (sample.weights > 0)
        arms = [np.sort(observed.value[counted & inside]) for *_, inside in sample.strata()]
        if sample.uptake is not None:  # Uptake may bear on censoring, so its groups count too.
            cells = sample.cells[sample.assigned, sample.uptake]
            groups = (observed.take(counted & (cells == cell)) for cell in np.unique(cells))
            arms += [np.sort(each.value) for each in groups if _ends_censored(each)]
        if horizon is None:
            horizon = min(times[-int(np.ceil(_AT_RISK * len(times) - 1e-9))] for times in arms)
            if horizon == 0:
                raise InputError(
                    f"Over 90% of an arm has time zero in '{self.name}'. Give a `horizon`."
                )
        changed = replace(self, horizon=horizon)
        end = min(times[-1] for times in arms)
        if horizon > end * ROUNDING:
            raise InputError(
                f"The horizon {horizon:g} of '{self.name}' is beyond the follow-up of one arm. "
                f"Choose a horizon of at most {end:.10g}."
            )
        return replace(changed, horizon=float(min(horizon, end)))

    def nuisance_tasks(self, observed: Events) -> dict[str, tuple[Likelihood, Values]]:
        censoring = censoring_times(observed, self._end)
        return {} if censoring is None else {"censoring": (Cox(), censoring)}

    def nuisance(self, observed: Events, models: Models) -> Nuisance:
        if (censoring := censoring_times(observed, self._end)) is None:
            return Nuisance(models.prediction)
        sample, modelled = models.sample, models.nuisances.get("censoring")
        network = (
            own_arm(modelled.network, sample.assigned) if modelled and modelled.share else None
        )
        weights = effective_weights(censoring.value, sample.weights, sample.clusters)
        event, events = own_arm(models.prediction.link, sample.assigned), weights @ observed.event
        link = censoring_link(
            models.basis, censoring, event, network, sample, weights, float(events)
        )
        return Nuisance(models.prediction, censoring=link)

    def calibrate(self, observed: Events, sample: Sample, prediction: Prediction) -> dict[str, Any]:
        known = observed.present
        time, event, assigned = observed.value[known], observed.event[known], sample.assigned[known]
        time = snapped(time, [self._end])
        grid = Grid.over(time, event, self._end, to_end=True)
        link = own_arm(prediction.link[known], assigned)
        by_arm, weights = sample.coding.strata, sample.weights[known]
        strata, shape = by_arm[assigned.astype(int)], (by_arm.max() + 1, len(grid.edges))
        hazards = baseline_hazards(*grid.place(time, event), link, strata, weights, shape)[by_arm]
        return {"edges": grid.edges, "centres": grid.centres, "hazards": hazards}

    def mean(self, prediction: Prediction) -> Array:
        baseline = prediction.calibration
        start, widths = Grid(baseline["edges"], baseline["centres"]).areas(self._end)
        hazards = baseline["hazards"][:, : len(widths)]
        return start + np.concatenate(
            [
                survival_curves(prediction.link[rows], hazards) @ widths
                for rows in chunks(len(prediction.link), CHUNK)
            ]
        )

    def curves(self, prediction: Prediction, times: Array) -> Array:
        """Return survival at `times` under each arm, of shape (rows, arms, times)."""
        baseline = prediction.calibration
        edges, centres = baseline["edges"], baseline["centres"]
        if not np.all((times >= 0) & (times <= edges[-1] * ROUNDING)):
            raise InputError(
                f"Times for '{self.name}' must lie between 0 and {edges[-1]:.10g}, the end of "
                "follow-up."
            )
        passed = np.searchsorted(centres, times * ROUNDING, side="right")
        cumulative = np.pad(baseline["hazards"].cumsum(axis=1), [(0, 0), (1, 0)])[:, passed]
        return np.exp(-np.exp(prediction.link)[:, :, None] * cumulative)

    def predict(self, type: str, prediction: Prediction, rows: Values | pd.DataFrame) -> Array:
        return prediction.link if type == "risk" else self.mean(prediction)

    def ended(self, observed: Any) -> Array:
        """Mark the rows whose event came by the horizon."""
        return (observed.event == 1) & (observed.value <= self._end * ROUNDING)

    def crude(self, observed: Events, weights: Array) -> float:
        sets = RiskSets.of(observed.value)
        survival = np.cumprod(1 - sets.hazard(weights * observed.event, weights))
        edges = np.minimum(np.concatenate([[0], sets.times, [np.inf]]), self._end)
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
        link = own_arm(prediction.link, assigned)
        return {
            "log_likelihood": metrics.cox_log_likelihood(
                observed.value, observed.event, link, weights
            ),
            "c_index": metrics.concordance(observed.value, observed.event, link, weights),
        }


def _ends_censored(observed: Events) -> bool:
    return not observed.event[observed.value == observed.value.max(initial=0)].all()


def _tied(time: Array) -> Array:
    """Join times that differ by rounding error, which must not order events and censoring."""
    distinct, position = np.unique(time, return_inverse=True)
    starts = ~(np.diff(distinct, prepend=-np.inf) <= 1e-10 * distinct)
    return distinct[starts][np.cumsum(starts) - 1][position]

"""Estimands: the quantities of an outcome that are averaged and compared between arms."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from scipy.special import entr

from ..core.arrays import Array, own_arm
from ..data.observed import Counts, Events, FollowUp, Values
from ..inference.estimates import PROBABILITY, UNBOUNDED, Support
from ..learners.tasks import Prediction
from ..numerics.families import Family, choose_family
from ..scores.censored import censored_residuals, cumulative_residuals
from ..scores.residuals import Nuisance, Residuals
from ..study.sample import Sample


@dataclass(frozen=True)
class Estimand(ABC):
    """A quantity with a fitted value for each row and arm, and a residual for each row."""

    name: str
    horizon: float | None = field(default=None, kw_only=True)

    # Whether the arms are compared by their cumulative hazards, which only a ratio can do.
    compares_hazards: ClassVar[bool] = False
    # Whether a ratio is defined for an arm without events.
    survives_without_events: ClassVar[bool] = False
    # Whether it is biased by a difference in exposure between the arms.
    needs_equal_exposure: ClassVar[bool] = False

    @property
    def key(self) -> tuple[object, ...]:
        """What tells it from the outcome's others."""
        return self.name, self.horizon

    @abstractmethod
    def residuals(self, observed: Any, sample: Sample, nuisance: Nuisance) -> Residuals:
        """Return its fitted values and residuals."""


@dataclass(frozen=True)
class Mean(Estimand):
    """The mean of an outcome that is seen in full.

    Attributes
    ----------
    inverse_link
        Gives the mean from the link.
    derivative
        Gives, from the mean, its derivative by the link.
    """

    inverse_link: Callable[[Array], Array]
    derivative: Callable[[Array], Array]
    support: Support = UNBOUNDED

    def residuals(self, observed: Values, sample: Sample, nuisance: Nuisance) -> Residuals:
        mean = self.inverse_link(nuisance.prediction.link)
        return Residuals.of(
            observed.value, mean, self.derivative(mean), sample.assigned, self.support
        )


class Rate(Estimand):
    """Mean events over mean person-time."""

    def residuals(self, observed: Counts, sample: Sample, nuisance: Nuisance) -> Residuals:
        time, known = nuisance.person_time, observed.present
        assert time is not None
        fitted = np.stack([np.exp(nuisance.prediction.link) * time, time], axis=2)
        values = np.column_stack([observed.value, np.where(known, observed.exposure, np.nan)])
        return Residuals(
            fitted,
            values - own_arm(fitted, sample.assigned),
            fitted * [1, 0],
            Support(0, np.inf, 1 / observed.exposure[known].mean()),
            np.nan_to_num(observed.value),
            ratio=True,
        )


@dataclass(frozen=True)
class AnyEvent(Estimand):
    """The risk that a count of one of some `families` is above zero."""

    families: tuple[str, ...]

    needs_equal_exposure = True

    def residuals(self, observed: Counts, sample: Sample, nuisance: Nuisance) -> Residuals:
        prediction, time = nuisance.prediction, nuisance.person_time
        none = np.empty(prediction.link.shape)
        log_mean = prediction.link + (0 if time is None else np.log(time))
        for own, others in nuisance.parts():
            family = count_family(self.families, observed.only(others), sample, prediction)
            none[own] = np.exp(family.log_probability(0, log_mean[own], prediction.take(own).zero))
        value = np.minimum(observed.value, 1)
        return Residuals.of(value, 1 - none, entr(none), sample.assigned, PROBABILITY)


def count_family(
    names: tuple[str, ...], observed: Counts, sample: Sample, prediction: Prediction
) -> Family:
    """Choose and fit a count's family around the predictions for the rows where it is known."""
    known = observed.present
    log_mean = own_arm(prediction.link, sample.assigned) + np.log(observed.exposure)
    zero = None if prediction.zero is None else own_arm(prediction.zero, sample.assigned)[known]
    return choose_family(names, observed.value[known], log_mean[known], zero, sample.weights[known])


@dataclass(frozen=True)
class Timed(Estimand):
    """A quantity of follow-up from an `origin`: at each of `times`, or up to the horizon."""

    times: tuple[float, ...] | None = None
    origin: float = field(default=0.0, kw_only=True)

    @property
    def key(self) -> tuple[object, ...]:
        return *super().key, self.times

    @property
    def span(self) -> tuple[float, float]:
        """The origin and the horizon."""
        assert self.horizon is not None
        return self.origin, self.horizon


class Surviving(Timed):
    """The probability of surviving, or the restricted mean."""

    survives_without_events = True

    def residuals(self, observed: Events, sample: Sample, nuisance: Nuisance) -> Residuals:
        return censored_residuals(observed, sample, nuisance, self.span, self.times)


class Failing(Timed):
    """The probability of not surviving."""

    def residuals(self, observed: Events, sample: Sample, nuisance: Nuisance) -> Residuals:
        own = censored_residuals(observed, sample, nuisance, self.span, self.times)
        return replace(
            own, fitted=1 - own.fitted, residual=-own.residual, derivative=-own.derivative
        )


class Cumulative(Timed):
    """The expected events, which rivals can prevent; or the time that is lost to them."""

    def residuals(self, observed: Events, sample: Sample, nuisance: Nuisance) -> Residuals:
        return cumulative_residuals(observed, sample, nuisance, self.span, self.times)


class RateWhileAlive(Cumulative):
    """The expected events over the expected time alive."""

    def residuals(self, observed: Any, sample: Sample, nuisance: Nuisance) -> Residuals:
        events, prediction = super().residuals(observed, sample, nuisance), nuisance.prediction
        deaths = FollowUp(observed.value, observed.rival, observed.entry, 0 * observed.rival)
        dying = replace(nuisance, prediction=Prediction(prediction.links[..., -1]))
        alive = censored_residuals(deaths, sample, dying, self.span)
        return replace(
            events,
            fitted=np.dstack([events.fitted, alive.fitted]),
            residual=np.hstack([events.residual, alive.residual]),
            derivative=np.dstack([events.derivative, 0 * alive.derivative]),
            support=Support(0, np.inf, 1 / alive.fitted.mean()),
            ratio=True,
        )


class HazardRatio(Surviving):
    """The ratio of the arms' marginal cumulative hazards."""

    compares_hazards, survives_without_events = True, False

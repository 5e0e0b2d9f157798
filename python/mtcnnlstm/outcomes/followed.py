"""What all outcomes share that are followed in time: their span, censoring, entry and baselines."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd

from ..core.arrays import Array, chunks, own_arm
from ..core.errors import InputError
from ..core.threads import in_parts
from ..data.observed import Events, FollowUp, Values
from ..inference.estimates import effective_weights
from ..learners.likelihoods import DelayedCox, Likelihood, partial_likelihood
from ..learners.tasks import Prediction
from ..numerics.hazards import CHUNK, ROUNDING, increments
from ..numerics.risk_sets import totals_between
from ..scores.binned import Binned
from ..scores.censoring import censoring_link, censoring_times, entry_times
from ..scores.residuals import Nuisance
from ..study.sample import Sample
from .base import Models, Outcome
from .estimands import Timed

_AT_RISK = 0.1
# With delayed entry, so many of each arm must be at risk in all but this first share of the span.
_FEWEST_AT_RISK, _GRACE = 10, 0.05


class Followed(Outcome):
    """An outcome whose events are counted from an `origin` to a `horizon`."""

    horizon: float | None
    origin: float

    assumption = "Censoring is taken as independent, given the arm and the covariates."
    link_name = "log hazard"
    # The estimand that its curves show, and whether its event can come again.
    curve: ClassVar[str]
    recurs: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        horizon, origin = (_number(each) for each in (self.horizon, self.origin))
        if self.horizon is not None and not 0 < horizon < np.inf:
            raise InputError(
                f"The horizon of '{self.name}' must be a positive number in the units of its "
                f"times (days for durations), not {self.horizon!r}."
            )
        if not 0 <= origin < np.inf or origin >= horizon:
            raise InputError(
                f"The origin of '{self.name}' must be a number from 0 to before its horizon, not "
                f"{self.origin!r}. Both are on the scale of its times."
            )

    @property
    def span(self) -> tuple[float, float]:
        """The origin and the horizon."""
        assert self.horizon is not None, "`prepare` settles the horizon."
        return float(self.origin), self.horizon

    @property
    @abstractmethod
    def delayed(self) -> bool:
        """Whether people may come under observation after time zero."""

    @property
    def assumptions(self) -> tuple[str, ...]:
        entry = (
            "Entry is taken as independent of the events, given the arm and the covariates. "
            "Effects are standardised to the covariates of those who entered."
        )
        return (self.assumption, entry) if self.delayed else (self.assumption,)

    def timed(self, kind: type[Timed], name: str, at_end: bool = True) -> Timed:
        """Make an estimand at the horizon, or else up to it."""
        times = (self.horizon,) if at_end and self.horizon is not None else None
        return kind(name, times, horizon=self.horizon, origin=float(self.origin))

    def period(self, end: str) -> str:
        """Name the span, in which `end` leads to the horizon."""
        return f"{f'from {self.origin:g} ' if self.origin else ''}{end} {self.horizon:g}"

    def events(self, observed: Any) -> Array:
        """Count each row's events by the horizon."""
        rows, times = observed.occurrences()
        return np.bincount(rows[times <= self.span[1] * ROUNDING], minlength=len(observed.value))

    def prepare(self, observed: Events, sample: Sample) -> Self:
        self._require(observed.present, sample, "is known")
        if sample.uptake is not None and isinstance(observed, FollowUp):
            raise InputError(
                f"'{self.name}' has delayed entry, competing risks or recurrent events, which "
                "cannot go with an instrument. Fit the offer as the treatment, for its own effect."
            )
        return self.until(self.horizon, observed, sample)

    def until(self, horizon: float | None, observed: Any, sample: Sample) -> Self:
        """Return the outcome with another horizon, or the default one, if the data supports it."""
        counted = observed.present & (sample.weights > 0)
        arms = [observed.take(counted & inside) for *_, inside in sample.strata()]
        if sample.uptake is not None:  # Uptake may bear on censoring, so its groups count too.
            cells = sample.cells[sample.assigned, sample.uptake]
            groups = (observed.take(counted & (cells == cell)) for cell in np.unique(cells))
            arms += filter(_ends_censored, groups)
        numbers = list(map(_numbers_at_risk, arms))
        if horizon is None:
            horizon = min(
                times[size >= _AT_RISK * size.max() - 1e-9].max() for times, size in numbers
            )
            if horizon <= self.origin:
                raise InputError(
                    f"Over 90% of an arm has left '{self.name}' by time {self.origin:g}. Give a "
                    f"`horizon`{', or an earlier `origin`' if self.origin else ''}."
                )
        changed: Any = replace(cast(Any, self), horizon=horizon)
        end = min(each.value.max() for each in arms)
        if horizon > end * ROUNDING:
            raise InputError(
                f"The horizon {horizon:g} of '{self.name}' is beyond the follow-up of one arm. "
                f"Choose a horizon of at most {end:.10g}."
            )
        changed = replace(changed, horizon=float(min(horizon, end)))
        if isinstance(observed, FollowUp) and np.any(observed.entry >= 0):
            changed._require_at_risk(numbers)
        return changed

    def agreed(self, imputations: Sequence[Any]) -> Outcome:
        return replace(cast(Any, self), horizon=min(each.horizon for each in imputations))

    def _require_at_risk(self, numbers: Sequence[tuple[Array, Array]]) -> None:
        """All later risks rest on the hazard before anybody had entered, which is unknown."""
        (origin, horizon), starts = self.span, []
        for times, size in numbers:
            enough, before = size >= min(_FEWEST_AT_RISK, size.max()), np.append(origin, times[:-1])
            empty = (
                (size == 0) & (before < horizon) & (times - before > _GRACE * (horizon - origin))
            )
            after_gaps = times > times[empty].max(initial=-1)
            starts.append(before[enough & after_gaps].min(initial=np.inf))
        if (start := max(starts)) > origin + _GRACE * (horizon - origin):
            remedy = "Give an `origin` and a `horizon` between which both arms are followed."
            if start < horizon:
                step = 10 ** np.floor(np.log10((horizon - start) / 10))
                later = (start // step + 1) * step
                remedy = (
                    f"Give a later `origin`, such as {later:g}, to ask about those who reach it."
                )
            raise InputError(
                f"Too few are at risk early in '{self.name}': one arm has under {_FEWEST_AT_RISK} "
                f"until time {min(start, horizon):.4g}, so risks from time {origin:g} cannot be "
                f"estimated. {remedy}"
            )

    def nuisance_tasks(self, observed: Events) -> dict[str, tuple[Likelihood, Values]]:
        censoring = censoring_times(observed, self.span[1])
        return (
            {} if censoring is None else {"censoring": (partial_likelihood(censoring), censoring)}
        )

    def nuisance(self, observed: Events, models: Models) -> Nuisance:
        sample, links = models.sample, {}
        event = own_arm(models.prediction.links, sample.assigned)
        kinds = np.array(
            [observed.event, *(observed.ends == 2 + np.arange(len(event.T) - 1)[:, None])]
        )
        for role, times_of in (("censoring", censoring_times), ("entry", entry_times)):
            if (times := times_of(observed, self.span[1])) is None:
                continue
            model = models.nuisances.get(role)
            network = own_arm(model.network, sample.assigned) if model and model.share else None
            weights = effective_weights(times.value, sample.weights, sample.clusters)
            links[role] = censoring_link(
                models.basis, times, event, network, sample, weights, kinds @ weights
            )
        return Nuisance(models.prediction, **links)

    def calibrate(self, observed: Events, sample: Sample, prediction: Prediction) -> dict[str, Any]:
        origin, horizon = self.span
        binned = Binned.of(observed, horizon, to_end=True, origin=origin)
        hazards = binned.hazards(prediction, sample, sample.weights * observed.present)
        grid = {"edges": binned.grid.edges, "centres": binned.grid.centres}
        return grid | {"hazards": hazards[0]} | ({"rivals": hazards[1:]} if self.rivals else {})

    def mean(self, prediction: Prediction) -> Array:
        some = (prediction.take(rows) for rows in chunks(len(prediction.link), CHUNK))
        ends = in_parts(lambda each: self.curves(each, np.array(self.span[1:]))[..., 0], some)
        return np.concatenate(list(ends))

    def curves(self, prediction: Prediction, times: Array) -> Array:
        """Return its `curve` at `times` under each arm, of shape (rows, arms, times)."""
        baseline, passed = prediction.calibration, self._passed(prediction, times)
        hazards = np.array([baseline["hazards"], *baseline.get("rivals", [])])[..., : passed.max()]
        counted = 1.0 * (np.arange(passed.max())[:, None] < passed)
        by_arm = zip(
            np.exp(prediction.links).transpose(1, 2, 0), hazards.swapaxes(0, 1), strict=True
        )
        return np.stack(
            [increments(own, each[..., None], self.recurs).T @ counted for own, each in by_arm], 1
        )

    def _passed(self, prediction: Prediction, times: Array) -> Array:
        """Count the bins whose events have come by each time."""
        edges, centres = prediction.calibration["edges"], prediction.calibration["centres"]
        if not np.all((times * ROUNDING >= edges[0]) & (times <= edges[-1] * ROUNDING)):
            raise InputError(
                f"Times for '{self.name}' must lie between {edges[0]:g} and {edges[-1]:.10g}, the "
                "end of follow-up."
            )
        return np.searchsorted(centres, times * ROUNDING, side="right")

    def predict(self, type: str, prediction: Prediction, rows: Values | pd.DataFrame) -> Array:
        return prediction.link if type == "risk" else self.mean(prediction)

    def metrics(
        self, observed: Any, assigned: Array, prediction: Prediction, weights: Array
    ) -> dict[str, float]:
        link = own_arm(prediction.link, assigned)
        return {"log_likelihood": DelayedCox().log_likelihood(observed, link, weights)}


def _number(value: object) -> float:
    return float(value) if isinstance(value, Real) else np.nan


def _numbers_at_risk(observed: Events) -> tuple[Array, Array]:
    """Return the times at which people enter or leave, and the number at risk just up to each."""
    ones = np.ones(len(observed.value))
    entry = observed.entry if isinstance(observed, FollowUp) else -ones
    times = np.unique(np.append(observed.value, entry[entry >= 0]))
    return times, totals_between(entry, observed.value, ones, times)


def _ends_censored(observed: Events) -> bool:
    return not observed.event[observed.value == observed.value.max(initial=0)].all()

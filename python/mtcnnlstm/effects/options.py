"""Options that results share: which outcomes, and which estimand of each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.errors import InputError, listing, require_choice
from ..crossfit.models import Model
from ..crossfit.replicate import Replicate
from ..crossfit.state import CrossFit
from ..outcomes import Outcome
from ..outcomes.estimands import Estimand
from ..outcomes.followed import Followed
from ..scores.aipw import RowScores
from ..scores.residuals import Residuals
from ..scores.table import Influence, ScoreTable
from ..treatments.base import SEVERAL_ARMS, TWO_ARMS
from ..treatments.labelled import Labelled

Names = str | Sequence[str] | None
Horizons = float | Sequence[float] | None
# In standard errors.
_CLEARLY = 3


@dataclass(frozen=True)
class Measure:
    """One outcome of a fit, by its number, with an estimand and perhaps another horizon."""

    k: int
    name: str
    estimand: Estimand
    horizon: float | None = None


@dataclass(frozen=True)
class PairedMeasure(Measure):
    """A measure of one arm against the reference: their numbers, and the columns that name them."""

    pair: tuple[int, int] = (0, 1)
    names: Mapping[str, object] = field(default_factory=dict)

    def scores(self, replicate: Replicate) -> RowScores:
        """Return the rows' scores."""
        return replicate.scores(self.k, self.estimand).pair(*self.pair)

    def effect(self, replicate: Replicate, target: str = "all") -> Influence:
        """Return the average effect."""
        contrast = np.diff(np.eye(replicate.sample.coding.arms)[list(self.pair)], axis=0)
        return replicate.table(self.k, self.estimand, target).effects(replicate.sample, contrast)

    def labelled(self, table: pd.DataFrame, target: str | None = None) -> pd.DataFrame:
        """Say in a result what it is of. One with a `target` is a table of effects."""
        labels = {"outcome": self.name, **self.names, "estimand": self.estimand.name}
        if target is not None:
            labels |= {"contrast": "difference", "target": target}
        if (horizon := self.horizon if target is None else self.estimand.horizon) is not None:
            labels["horizon"] = float(horizon)
        return pd.DataFrame(labels, index=table.index).join(table)


def as_names(argument: str, names: Names) -> list[str]:
    """Accept one name or several."""
    if names is None:
        return []
    listed = list(names) if pd.api.types.is_list_like(names) else [names]
    if not listed or not all(isinstance(name, str) for name in listed):
        raise InputError(f"`{argument}` must be one or more names, not {names!r}.")
    return list(dict.fromkeys(map(str, listed)))


def as_numbers(argument: str, values: ArrayLike) -> Array:
    """Accept one finite number or several."""
    numbers = np.ravel(values)
    if numbers.dtype.kind not in "iuf" or not len(numbers) or not np.isfinite(numbers).all():
        raise InputError(f"`{argument}` must be one or more numbers, not {values!r}.")
    return numbers.astype(float)


def outcomes_of_type[Kind: Outcome](
    fit: CrossFit, kind: Callable[..., Kind], outcomes: Names
) -> list[tuple[int, Kind]]:
    """Number the outcomes of one type among those named."""
    chosen = [fit.position(name) for name in as_names("outcomes", outcomes) or fit.names]
    matching = [
        (k, outcome) for k in chosen if isinstance(outcome := fit.outcomes[k], cast(Any, kind))
    ]
    if not matching:
        wanted = "survival" if kind is Followed else kind.__name__.lower()
        raise InputError(
            f"This needs a {wanted} outcome, and there is none among "
            f"{listing(fit.names[k] for k in chosen)}."
        )
    return matching


def measures(
    fit: CrossFit,
    outcomes: Names = None,
    estimand: Names = None,
    horizon: Horizons = None,
    *,
    hazards: bool = False,
) -> list[Measure]:
    """Give `estimand` and `horizon` to the outcomes that have them; the rest keep their own."""
    chosen = [fit.position(name) for name in as_names("outcomes", outcomes) or fit.names]
    offered = {k: _estimands(fit.outcomes[k], hazards) for k in chosen}
    wanted = as_names("estimand", estimand)
    for name in wanted:
        require_choice("estimand", name, {each: None for k in chosen for each in offered[k]})
    timed = [k for k in chosen if fit.outcomes[k].estimands[0].horizon is not None]
    if horizon is not None and not timed:
        raise InputError("`horizon` applies to a censored time, and there is none. Leave it out.")
    horizons: Sequence[Any] = [horizon]
    if pd.api.types.is_list_like(horizon):
        horizons = np.unique(as_numbers("horizon", np.asarray(horizon))).tolist()
    asked = []
    for k in chosen:
        outcome = fit.outcomes[k]
        mine = [name for name in wanted if name in offered[k]] or [outcome.estimand]
        if len(mine) > 1:
            raise InputError(
                f"The estimands {listing(mine)} both apply to '{outcome.name}'. Ask for them in "
                "separate calls."
            )
        for own in horizons if k in timed else [None]:
            for each in fit.imputations if own is not None else ():
                outcome = outcome.until(own, each.sample.observed[k], each.sample)
            asked.append(Measure(k, outcome.name, _estimands(outcome, hazards)[mine[0]], own))
        if asked[-1].estimand.needs_equal_exposure and outcome.exposures:
            _refuse_unequal_exposure(fit.imputations[0], k)
    return asked


def labelled_arms(fit: Model) -> Labelled:
    """Return the treatment, for a result that needs separate arms and their rows' scores."""
    fit.treatment.require("This result", (TWO_ARMS, SEVERAL_ARMS))
    return cast(Labelled, fit.treatment)


def paired_measures(
    fit: CrossFit, outcomes: Names = None, estimand: Names = None, horizon: float | None = None
) -> list[PairedMeasure]:
    """Give each of the `measures` each arm that is compared with the reference."""
    arms = labelled_arms(fit)
    labels = arms.contrasts().labels
    return [
        PairedMeasure(**vars(measure), pair=pair, names={name: labels[name][j] for name in labels})
        for measure in measures(fit, outcomes, estimand, horizon)
        for j, pair in enumerate(arms.pairs())
    ]


def tabulated(
    asked: Sequence[PairedMeasure],
    table: Callable[[PairedMeasure], pd.DataFrame],
    target: str | None = None,
) -> pd.DataFrame:
    """Stack a labelled table for each measure."""
    parts = [measure.labelled(table(measure), target) for measure in asked]
    return pd.concat(parts, ignore_index=True)[max((part.columns for part in parts), key=len)]


def _estimands(outcome: Outcome, hazards: bool) -> dict[str, Estimand]:
    return {each.name: each for each in outcome.estimands if hazards or not each.compares_hazards}


def _refuse_unequal_exposure(fit: CrossFit, k: int) -> None:
    """The arm that is followed for longer has more chance of an event, whatever the effect."""
    replicate = fit.replicates[0]
    residuals = replicate.residuals(k)
    time = Residuals(
        residuals.fitted[..., 1:], residuals.residual[:, 1:], residuals.derivative[..., 1:]
    )
    means = ScoreTable.of(replicate.balancing(k), time, replicate.target("all"))
    gaps = means.effects(fit.sample).estimates(fit.sample.clusters)
    if np.any(np.abs(gaps.value) > _CLEARLY * gaps.error + 1e-6 * means.value[0]):
        low, high = np.sort(means.value)[[0, -1]]
        raise InputError(
            f"The mean exposure of '{fit.names[k]}' ranges from {low:.3g} to {high:.3g} with "
            f"'{fit.treatment.name}', so the risks of any event cannot be compared. Compare the "
            "rates, or model the time to the first event."
        )

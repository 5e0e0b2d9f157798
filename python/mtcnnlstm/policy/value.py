"""The value of a treatment rule: the mean utility, were everybody treated as it says."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array, own_arm
from ..core.errors import InputError, listing, rows
from ..crossfit.replicate import Replicate
from ..crossfit.state import CrossFit
from ..inference.estimates import Estimates
from ..inference.intervals import interval_table
from ..inference.least_squares import regress

TERMS = ("value", "over_all", "over_none", "over_observed")


@dataclass(frozen=True)
class Utility:
    """A weighted sum of outcomes, by their names, less a `cost` for each person treated."""

    weights: Mapping[str, float]
    cost: float = 0.0

    @classmethod
    def checked(cls, fit: CrossFit, weights: Any, cost: Any) -> Utility:
        """Check the user's arguments."""
        weights = weights.to_dict() if isinstance(weights, pd.Series) else weights
        if not isinstance(weights, Mapping) or not all(map(_is_number, weights.values())):
            raise InputError(
                f"`utility` must give a number for some of {listing(fit.names, 20)}, by name: what "
                "one unit of it is worth, which is negative for a harm."
            )
        for name in weights:
            fit.position(name)
        if not any(weights.values()):
            raise InputError("`utility` must give some outcome a weight other than zero.")
        if not _is_number(cost):
            raise InputError(f"`cost` must be one number, in the utility's units, not {cost!r}.")
        return cls({name: float(weight) for name, weight in weights.items()}, float(cost))

    def text(self) -> str:
        """Write it as a formula."""
        terms = [f"{weight:+g} * {name}" for name, weight in self.weights.items()]
        terms += [f"{-self.cost:+g} if treated"] if self.cost else []
        return " ".join([terms[0].removeprefix("+"), *(f"{t[0]} {t[1:]}" for t in terms[1:])])


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and np.isfinite(float(value))


def policy_value(
    fit: CrossFit,
    labels: Any,
    *,
    utility: Mapping[str, float],
    cost: float = 0.0,
    level: float = 0.95,
) -> pd.DataFrame:
    """Estimate the value of a rule that you bring, such as a guideline.

    The rule must rest only on the fit's covariates, and must not have been chosen with these
    outcomes: for a rule from `learn_policy`, use its own `value`.

    Parameters
    ----------
    labels
        For each row of the fit, in order, the treatment that the rule gives, in the treatment
        column's own labels.
    utility, cost
        As in `learn_policy`.
    level
        The confidence level.

    Returns
    -------
    The table of `Rule.value`.

    Examples
    --------
    >>> list(fit.policy_value(1 * (study.data["x2"] > 0), utility={"y2": 1})["term"])
    ['value', 'over_all', 'over_none', 'over_observed']
    """
    worth, sample = Utility.checked(fit, utility, cost), fit.sample
    labels = labels.squeeze(axis=1) if isinstance(labels, pd.DataFrame) else labels
    if not pd.api.types.is_list_like(labels) or np.shape(labels) != (len(sample),):
        raise InputError(
            f"`labels` must give a treatment for each of the fit's {rows(len(sample))}."
        )
    series = pd.Series(labels, name="labels")
    if not any(series.index.equals(each) for each in (fit.index, pd.RangeIndex(len(sample)))):
        raise InputError("The index of `labels` is not that of the fit. Put them in its order.")
    arms = fit.treatment.arms_in(series, "Give each row one of the treatment's own labels.")
    estimates = values(fit, worth, arms, [arms] * len(fit.replicates))
    return value_table(estimates, np.average(arms, weights=sample.weights), level)


def values(
    fit: CrossFit,
    utility: Utility,
    arms: Array,
    held_out: Sequence[Array],
    terms: Sequence[str] = TERMS,
) -> list[Estimates]:
    """Estimate `terms` for a rule that gives these `arms`.

    `held_out` has, for each replicate, each row's arm under a rule that was chosen without its
    fold. The scores judge those, and the variance grows by that of their difference from `arms`.
    """
    sample, ones = fit.sample, np.ones((len(arms), 1))
    by_split = dict(zip(map(id, fit.replicates), held_out, strict=True))

    def mean(scores: Array) -> Estimates:
        return regress(ones, scores, sample.weights, sample.clusters)

    def estimate(replicate: Replicate, term: str) -> Estimates:
        by_arm, observed = _scores(fit, replicate, utility)
        ruled = own_arm(by_arm, by_split[id(replicate)])
        if term == ("over_none", "over_all")[arms[0]] and not np.ptp(arms):  # The same rule.
            return mean(0 * observed)
        against = dict(zip(TERMS, (0, by_arm[:, 1], by_arm[:, 0], observed), strict=True))
        gain, gap = mean(ruled - against[term]), mean(ruled - own_arm(by_arm, arms))
        return Estimates(gain.value, gain.covariance + gap.covariance, gain.df)

    return [fit.estimate(partial(estimate, term=term)) for term in terms]


def _scores(fit: CrossFit, replicate: Replicate, utility: Utility) -> tuple[Array, Array]:
    """Return each row's score of the utility under each arm, and as it was treated."""
    treated = fit.sample.treated
    by_arm, observed = -utility.cost * np.arange(2), -utility.cost * treated
    for name, weight in utility.weights.items():
        scores = replicate.scores(fit.position(name))
        by_arm = by_arm + weight * scores.arms
        observed = observed + weight * (own_arm(scores.fitted, treated) + scores.residual)
    return by_arm, observed


def value_table(estimates: Sequence[Estimates], share: float, level: float) -> pd.DataFrame:
    """Tabulate the `TERMS` of a rule that treats this `share`."""
    table = pd.concat([interval_table(each, level) for each in estimates], ignore_index=True)
    table.loc[0, "p_value"] = np.nan
    return pd.DataFrame({"term": TERMS}).join(table).assign(share_treated=share)

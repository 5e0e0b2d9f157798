"""The value of a treatment rule: the mean utility, were everybody treated as it says."""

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
from ..effects.options import labelled_arms
from ..inference.estimates import Estimates
from ..inference.intervals import interval_table
from ..inference.least_squares import regress
from ..inference.rubin import rubin
from ..treatments.labelled import Labelled
from ..treatments.two_arms import TwoArms


@dataclass(frozen=True)
class Utility:
    """A weighted sum of outcomes, by their names, less the cost of each person's arm."""

    weights: Mapping[str, float]
    costs: tuple[float, ...]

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
        return cls(
            {name: float(each) for name, each in weights.items()}, _costs(labelled_arms(fit), cost)
        )

    def text(self, treatment: Labelled) -> str:
        """Write it as a formula."""
        terms = [f"{weight:+g} * {name}" for name, weight in self.weights.items()]
        for arm, name in enumerate(treatment.stratum_names):
            whom = name if isinstance(treatment, TwoArms) else f"'{treatment.arm_names[arm]}'"
            terms += [f"{-self.costs[arm]:+g} if {whom}"] if self.costs[arm] else []
        return " ".join([terms[0].removeprefix("+"), *(f"{t[0]} {t[1:]}" for t in terms[1:])])


@dataclass(frozen=True)
class Assignment:
    """Each row's arm under a rule and, in each replicate, under one chosen without its fold."""

    arms: Array
    held_out: Sequence[Array] | None = None


def _costs(treatment: Labelled, cost: Any) -> tuple[float, ...]:
    cost, arms = (
        cost.to_dict() if isinstance(cost, pd.Series) else cost,
        range(len(treatment.labels)),
    )
    if _is_number(cost):
        return tuple(float(cost) * (arm != treatment.reference) + 0.0 for arm in arms)
    if not isinstance(cost, Mapping) or not all(map(_is_number, cost.values())):
        raise InputError(
            f"`cost` must be one number in the utility's units, or one for each of some arms by "
            f"their labels, not {cost!r}."
        )
    given = {Labelled.position(treatment, arm, "cost"): each for arm, each in cost.items()}
    return tuple(float(given.get(arm, 0)) for arm in arms)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and np.isfinite(float(value))


def policy_value(
    fit: CrossFit,
    labels: Any,
    *,
    utility: Mapping[str, float],
    cost: float | Mapping[Any, float] = 0.0,
    level: float = 0.95,
) -> pd.DataFrame:
    """Estimate the value of a rule that you bring, such as a guideline.

    The rule must rest only on the fit's covariates, and must not have been chosen with these
    outcomes: for a rule from `learn_policy`, use its own `value`.

    Parameters
    ----------
    labels
        For each row of the fit, in order, the treatment that the rule gives, in the treatment
        column's own labels. With multiple imputation, it may be a table with a column for each.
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
    count, table = len(fit.imputations), isinstance(labels, pd.DataFrame)
    if table and labels.shape[1] == count:
        assignments = [_given(fit, each) for _, each in labels.items()]
    else:
        assignments = [_given(fit, labels.squeeze(axis=1) if table else labels)] * count
    treatment = labelled_arms(fit)
    treated = np.mean([each.arms != treatment.reference for each in assignments], axis=0)
    share = np.average(treated, weights=sample.weights)
    return value_table(values(fit, worth, assignments), treatment, share, level)


def _given(fit: CrossFit, labels: Any) -> Assignment:
    count = len(fit.sample)
    if not pd.api.types.is_list_like(labels) or np.shape(labels) != (count,):
        raise InputError(f"`labels` must give a treatment for each of the fit's {rows(count)}.")
    series = pd.Series(labels, name="labels")
    if not any(series.index.equals(each) for each in (fit.index, pd.RangeIndex(count))):
        raise InputError("The index of `labels` is not that of the fit. Put them in its order.")
    remedy = "Give each row one of the treatment's own labels."
    return Assignment(fit.treatment.arms_in(series, remedy))


def terms_of(treatment: Labelled) -> list[tuple[str, int | None]]:
    """List the terms of a value, each with the arm that its rival rule gives to everybody."""
    others = [("over_all", arm) for _, arm in treatment.pairs()]
    return [("value", None), *others, ("over_none", treatment.reference), ("over_observed", None)]


def values(
    fit: CrossFit, utility: Utility, assignments: Sequence[Assignment], only: str | None = None
) -> list[Estimates]:
    """Estimate the terms, or `only` one, for a rule with these assignments in the imputations."""
    pairs = zip(fit.imputations, assignments, strict=True)
    by_term = zip(*(_values(each, utility, own, only) for each, own in pairs), strict=True)
    return [Estimates(each.value, each.covariance, each.df) for each in map(rubin, by_term)]


def _values(
    fit: CrossFit, utility: Utility, assignment: Assignment, only: str | None
) -> list[Estimates]:
    """The scores judge the held-out arms, and the variance grows by that of their difference."""
    sample, arms, ones = fit.sample, assignment.arms, np.ones((len(fit.sample), 1))
    held_out = assignment.held_out or [arms] * len(fit.replicates)
    by_split = dict(zip(map(id, fit.replicates), held_out, strict=True))

    def mean(scores: Array) -> Estimates:
        return regress(ones, scores, sample.weights, sample.clusters)

    def estimate(replicate: Replicate, term: str, rival: int | None) -> Estimates:
        by_arm, observed = _scores(fit, replicate, utility)
        ruled = own_arm(by_arm, by_split[id(replicate)])
        if np.all(arms == rival):  # The same rule.
            return mean(0 * observed)
        against = observed * (term != "value") if rival is None else by_arm[:, rival]
        gain, gap = mean(ruled - against), mean(ruled - own_arm(by_arm, arms))
        return Estimates(gain.value, gain.covariance + gap.covariance, gain.df)

    return [
        fit.estimate(partial(estimate, term=term, rival=rival))
        for term, rival in terms_of(labelled_arms(fit))
        if only in (None, term)
    ]


def _scores(fit: CrossFit, replicate: Replicate, utility: Utility) -> tuple[Array, Array]:
    """Return each row's score of the utility under each arm, and as it was treated."""
    by_arm = -np.array(utility.costs)
    observed = by_arm[fit.sample.assigned]
    for name, weight in utility.weights.items():
        scores = replicate.scores(fit.position(name))
        by_arm, observed = by_arm + weight * scores.arms, observed + weight * scores.observed
    return by_arm, observed


def value_table(
    estimates: Sequence[Estimates], treatment: Labelled, share: float, level: float
) -> pd.DataFrame:
    """Tabulate the terms of a rule that treats this `share`."""
    table = pd.concat([interval_table(each, level) for each in estimates], ignore_index=True)
    table.loc[0, "p_value"] = np.nan
    terms, rivals = zip(*terms_of(treatment), strict=True)
    labels = pd.DataFrame({"term": terms})
    if not isinstance(treatment, TwoArms):
        labels["arm"] = pd.Series(treatment.stratum_names).convert_dtypes().reindex(rivals).array
    return labels.join(table).assign(share_treated=share)

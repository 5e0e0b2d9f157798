"""A learned treatment rule, which holds no rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.errors import rows, warn
from ..crossfit.state import CrossFit
from ..data.columns import label
from ..data.covariates import Covariates
from ..data.tables import Table, as_table
from ..effects.options import Names, labelled_arms
from ..effects.positivity import overlap_note
from ..inference.estimates import Estimates
from ..plots import policies
from ..policy.learning import learn_rules
from ..policy.tree import Node
from ..policy.value import Utility, value_table, values
from ..reports.results import giving_results
from ..reports.rules import rule_lines, rule_nodes
from ..storage.saving import Saved
from ..treatments.arms import NamedArms
from ..treatments.labelled import Labelled

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@giving_results
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Rule(Saved, kind="rule"):
    """The result of `Fit.learn_policy`, which has an example.

    Attributes
    ----------
    labels
        The treatment column's own values for its arms.
    covariates
        Those that the tree reads, with no rows.
    estimates
        Of the terms of its `value`.
    """

    treatment: Labelled
    labels: tuple[Any, ...]
    covariates: Covariates
    tree: Node
    utility: Utility
    budget: float | None
    estimates: tuple[Estimates, ...]
    caveat: str | None
    metadata: dict[str, Any] = field(default_factory=dict)

    def predict(self, new: Table) -> pd.Series:
        """Give each new row its treatment, in the treatment column's own labels.

        The rows need only the covariates that the rule names. A row gets none, with a warning, if
        it lacks a value that decides its treatment and that nobody in the study lacked.
        """
        new = as_table(new)
        arms = self.tree.arms(self.covariates.read(new))
        if undecided := int(np.isnan(arms).sum()):
            warn(f"The rule gives no treatment to {rows(undecided)}, for want of a covariate.")
        given = pd.Series(self.labels, name=self.treatment.name).reindex(arms)
        return given.set_axis(new.index)

    def value(self, *, level: float = 0.95) -> pd.DataFrame:
        """Estimate the mean utility under the rule, and its gain over three others.

        The tree was chosen again without each fold, and each row is judged under the tree that
        never saw it. So the estimate is not flattered by the search.

        Returns
        -------
        The terms "value", "over_all" (treating everybody), "over_none" and "over_observed" (the
        treatment that people had), with intervals, and the rule's share_treated. A gain of exactly
        zero, with no interval, means that the two rules are the same. With `Arms`, "over_none"
        is against giving everybody the reference, and each other `arm` has an "over_all".
        """
        share = self.tree.share_treated(self.treatment.reference)
        return value_table(self.estimates, self.treatment, share, level)

    def nodes(self) -> pd.DataFrame:
        """Lay the tree out: a row per node, with its place, its parent's, and its labels."""
        return rule_nodes(self.tree, self.treatment)

    def plot(self) -> Figure:
        """Draw the tree."""
        return policies.tree(self.nodes())

    def describe(self) -> list[str]:
        """State the rule, and what the data say for it."""
        lines = rule_lines(self.tree, self.treatment, self.utility, self.budget, self.value())
        return lines + ([self.caveat] if self.caveat else [])

    def __repr__(self) -> str:
        return "\n".join(self.describe())


def learn_policy(
    fit: CrossFit,
    utility: Mapping[str, float],
    *,
    cost: float | Mapping[Any, float] = 0.0,
    depth: int = 2,
    budget: float | None = None,
    covariates: Names = None,
) -> Rule:
    """Find a shallow tree that says who gets which arm, for the greatest predicted mean utility.

    Parameters
    ----------
    utility
        What one unit of each of some outcomes is worth, on the scale of `ate`. More utility is
        better, so a harm has a negative weight.
    cost
        Of treating one person, in the utility's units; or a cost for each of some arms, by label.
    depth
        The most conditions on the way to a decision, up to 4.
    budget
        The greatest share of the study that it may treat, by any arm but the reference.
    covariates
        Those of the fit that it may use. By default all, except histories.

    Returns
    -------
    A `Rule`, to print, `plot`, `predict` from, `save`, and judge by its `value`.

    Examples
    --------
    >>> rule = fit.learn_policy({"y1": 1, "y3": 2}, cost=0.2)
    >>> rule.predict(study.data.head(3)).tolist()
    [1, 1, 1]
    >>> list(rule.value()["term"])
    ['value', 'over_all', 'over_none', 'over_observed']
    """
    worth = Utility.checked(fit, utility, cost)
    (learned,) = learn_rules(fit, worth, [budget], depth, covariates)
    return Rule(
        treatment=labelled_arms(fit),
        labels=_own_labels(fit),
        covariates=fit.covariates.only(learned.tree.covariate_names),
        tree=learned.tree,
        utility=worth,
        budget=None if budget is None else float(budget),
        estimates=tuple(values(fit, worth, learned.assignments)),
        caveat=overlap_note(fit),
        metadata=dict(fit.metadata),
    )


def _own_labels(fit: CrossFit) -> tuple[Any, ...]:
    """Return the labels in the column's own type. A loaded fit has only their spelling."""
    if isinstance(fit.treatment, NamedArms):
        return fit.treatment.values
    names = labelled_arms(fit).labels
    own: list[Any] = list(names)
    if fit.data is not None:
        first = np.unique(fit.sample.assigned, return_index=True)[1]
        own = fit.data[fit.treatment.name].iloc[first].tolist()
    elif set(names) == {"False", "True"}:
        own = [name == "True" for name in names]
    elif tuple(map(label, numbers := pd.to_numeric(own, errors="coerce"))) == names:
        own = numbers.tolist()
    return (own[0], own[1]) if isinstance(own[1], str | int | float) else names

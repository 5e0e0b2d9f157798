"""Choose a rule on predicted effects, and again without each fold, so that it can be judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError, checked_count, listing
from ..core.threads import in_threads
from ..crossfit.state import CrossFit
from ..data.covariates import Covariates
from ..effects.folds import fold_effects
from ..effects.options import Names, as_names, labelled_arms
from .bins import binned
from .search import Search
from .tree import Node
from .value import Assignment, Utility

_MOST_DEPTH = 4
# A leaf holds this share of the study and this many rows.
_LEAST_LEAF, _FEWEST_IN_LEAF = 0.02, 10
# A split must add this share of the mean absolute predicted gain of the best arm.
_LEAST_GAIN = 0.005


@dataclass(frozen=True)
class Learned:
    """A tree, and for each imputation the arms that it assigns."""

    tree: Node
    assignments: list[Assignment]


def learn_rules(
    fit: CrossFit, utility: Utility, budgets: Sequence[Any], depth: int, covariates: Names
) -> list[Learned]:
    """Learn a rule for each budget, which may be None."""
    if checked_count("depth", depth) > _MOST_DEPTH:
        raise InputError(f"`depth` must be at most {_MOST_DEPTH}, not {depth}.")
    shares = [_checked_budget(each) for each in budgets]
    worth = np.array([utility.weights.get(name, 0) for name in fit.names])
    costs = fit.treatment.contrasts().weights @ utility.costs
    usable = [_usable(each.sample.covariates, covariates) for each in fit.imputations]
    effects = list(map(fold_effects, fit.imputations))
    rows = effects[0].rows

    def trees(tables: Sequence[Covariates], predicted: Sequence[Array]) -> list[Node]:
        """Search the rows of some imputations together."""
        searched = replace(tables[0], values=np.vstack([each.values[rows] for each in tables]))
        gains = np.tensordot(worth, np.hstack(predicted), 1) - costs
        weights = np.tile(fit.sample.weights[rows], len(tables))
        least = max(_LEAST_LEAF, _FEWEST_IN_LEAF / len(rows))
        return _trees(searched, gains, weights, least, depth, shares, labelled_arms(fit).reference)

    def arms(tree: Node, table: Covariates) -> Array:
        # Only a value that was missing in none of the searched rows can leave a row undecided.
        return np.nan_to_num(tree.arms(table)).astype(int)

    learned = [Learned(tree, []) for tree in trees(usable, [each.overall for each in effects])]
    for imputation, table, own in zip(fit.imputations, usable, effects, strict=True):
        held_out = np.empty((len(shares), len(imputation.splits), len(table)), np.int8)
        for number, (split, by_fold) in enumerate(zip(imputation.splits, own.by_fold, strict=True)):
            alone = [[predicted] for predicted in by_fold]
            for fold, found in enumerate(in_threads(partial(trees, [table]), alone, fit.threads)):
                at = split.folds == fold
                held_out[:, number, at] = [arms(tree, table.take(at)) for tree in found]
        for rule, each in zip(learned, held_out, strict=True):
            rule.assignments.append(Assignment(arms(rule.tree, table), list(each)))
    return learned


def _trees(
    covariates: Covariates,
    gains: Array,
    weights: Array,
    least: float,
    depth: int,
    budgets: Sequence[float],
    reference: int,
) -> list[Node]:
    shares = weights / weights.sum()
    rewards = gains * shares[:, None]
    columns = binned(covariates, rewards, shares)
    codes = np.array([each.codes for each in columns], int).reshape(-1, len(shares)).T
    search = Search(codes, rewards, shares, least, _LEAST_GAIN * np.abs(rewards.max(axis=1)).sum())
    return [
        Node.of(search.best(depth, budget), columns, shares, gains, reference) for budget in budgets
    ]


def _checked_budget(budget: Any) -> float:
    if budget is None:
        return 1.0
    if isinstance(budget, bool) or not isinstance(budget, Real) or not 0 <= float(budget) <= 1:
        raise InputError(
            f"A budget is the greatest share to treat, from 0 to 1, such as 0.3, not {budget!r}."
        )
    return float(budget)


def _usable(covariates: Covariates, names: Names) -> Covariates:
    static = [item.name for item in covariates.columns if not item.trajectory]
    wanted = as_names("covariates", names) or static
    if unknown := [name for name in wanted if name not in static]:
        raise InputError(
            f"A rule cannot use {listing(unknown)}. It can use the fit's covariates other than "
            f"histories: {listing(static, 20) or 'it has none'}."
        )
    return covariates.only(wanted)

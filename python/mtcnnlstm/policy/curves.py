"""Many rules at once: the gain against the budget, and the trade-off between two outcomes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.errors import InputError, checked_count, require_level
from ..core.threads import in_turn
from ..crossfit.state import CrossFit
from ..effects.folds import fold_effects
from ..effects.options import Names, as_numbers, labelled_arms
from ..inference.intervals import interval_table
from .learning import Learned, learn_rules
from .value import Assignment, Utility, values


def policy_budget(
    fit: CrossFit,
    utility: Mapping[str, float],
    *,
    cost: float | Mapping[Any, float] = 0.0,
    budgets: ArrayLike | None = None,
    depth: int = 2,
    covariates: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Learn a rule for each budget, and estimate its gain in mean utility over treating nobody.

    `budgets` are shares, by default 0.1, 0.2, ..., 1. The other options are those of
    `learn_policy`. The intervals hold one at a time.

    Returns
    -------
    A row per budget: budget, share_treated, the gain's estimate and interval, and `at_random`, the
    gain from treating as many people chosen at random, by the arm that is best on average.

    Examples
    --------
    >>> table = fit.policy_budget({"y2": 1}, budgets=[0.25, 0.5])
    >>> bool((table["share_treated"] <= table["budget"] + 1e-9).all())
    True
    """
    require_level(level)
    worth = Utility.checked(fit, utility, cost)
    shares = np.arange(1, 11) / 10 if budgets is None else np.unique(as_numbers("budgets", budgets))
    rules = learn_rules(fit, worth, shares.tolist(), depth, covariates)
    gains = pd.concat([_gain(fit, worth, rule, level) for rule in rules], ignore_index=True)
    everybody = [np.full(len(fit.sample), arm) for _, arm in labelled_arms(fit).pairs()]
    of_all = [
        values(fit, worth, [Assignment(each)] * len(fit.imputations), "over_none")[0]
        for each in everybody
    ]
    table = pd.DataFrame({"budget": shares}).join(gains)
    return table.assign(at_random=table["share_treated"] * max(each.value[0] for each in of_all))


def policy_tradeoff(
    fit: CrossFit,
    utility: Mapping[str, float],
    *,
    budget: float | None = None,
    points: int = 7,
    depth: int = 2,
    covariates: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Learn rules that weigh two outcomes differently, and estimate what each does to both.

    Parameters
    ----------
    utility
        Two outcomes, each with 1 if more is better or -1 if it is worse.
    points
        The number of rules. The first heeds only the first outcome, and the last only the second.
    budget, depth, covariates, level
        As in `learn_policy`. The intervals hold one at a time.

    Returns
    -------
    A row per `rule` and outcome: the outcome's `weight` in that rule's utility, which
    `learn_policy` takes, share_treated, and the change in its mean from treating nobody.

    Examples
    --------
    >>> list(fit.policy_tradeoff({"y2": 1, "y3": 1}, points=2)["outcome"])
    ['y2', 'y3', 'y2', 'y3']
    """
    require_level(level)
    free = Utility.checked(fit, utility, 0)
    given = free.weights
    if len(given) != 2 or not all(given.values()):
        raise InputError("A trade-off needs a `utility` of two outcomes, each with 1 or -1.")
    overall = np.mean([fold_effects(each).overall for each in fit.imputations], axis=0)
    predicted = overall[[fit.position(name) for name in given]]
    # Even steps in the outcomes' own scales would give one of them all the say.
    sizes = np.linalg.norm(predicted, axis=(1, 2)) + 1e-300
    scaled, tables = np.sign(list(given.values())) * sizes[0] / sizes, []
    parts = np.linspace(0, 1, checked_count("points", points, 2))
    mixes = [dict(zip(given, scaled * [1 - part, part] + 0.0, strict=True)) for part in parts]

    def learned(weights: dict[str, float]) -> Learned:
        return learn_rules(fit, Utility(weights, free.costs), [budget], depth, covariates)[0]

    for number, (weights, rule) in enumerate(zip(mixes, in_turn(learned, mixes), strict=True)):
        for name, weight in weights.items():
            estimand = fit.outcomes[fit.position(name)].estimand
            cell = {"rule": number + 1, "outcome": name, "estimand": estimand, "weight": weight}
            gain = _gain(fit, Utility({name: 1}, free.costs), rule, level)
            tables.append(pd.DataFrame([cell]).join(gain))
    return pd.concat(tables, ignore_index=True)


def _gain(fit: CrossFit, utility: Utility, rule: Learned, level: float) -> pd.DataFrame:
    (gain,) = values(fit, utility, rule.assignments, "over_none")
    share = pd.DataFrame({"share_treated": [rule.tree.share_treated(labelled_arms(fit).reference)]})
    return share.join(interval_table(gain, level))

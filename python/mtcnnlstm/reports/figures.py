"""One call that computes a result and draws it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.errors import require_choice
from ..crossfit.state import CrossFit
from ..effects.average import ate
from ..effects.individual import described, predicted_effects
from ..effects.support import warn_of_unsupported
from ..plots import checks, curves, effects, policies
from ..plots.arms import captioned
from .results import finished

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# For each type, the fit's method that makes the table, and what draws it.
_TYPES: dict[str, tuple[str, Callable[[pd.DataFrame], Figure]]] = {
    "effects": ("ate", effects.averages),
    "subgroups": ("subgroup_effects", effects.forest),
    "cate_interval": ("cate_interval", effects.conditional),
    "survival": ("survival_curves", curves.survival),
    "dose_response": ("dose_response", effects.dose_response),
    "projection": ("best_linear_projection", effects.projection),
    "toc": ("toc", effects.toc),
    "cate_groups": ("cate_groups", effects.sorted_groups),
    "policy_budget": ("policy_budget", policies.budget),
    "policy_tradeoff": ("policy_tradeoff", policies.tradeoff),
    "balance": ("balance", checks.balance),
    "overlap": ("propensities", checks.overlap),
    "rootogram": ("rootogram", checks.rootogram),
    "confounding": ("confounding_sensitivity", checks.confounding),
    "misclassification": ("misclassification_sensitivity", checks.misclassification),
}


def plot(fit: CrossFit, type: str = "effects", **options: Any) -> Figure:
    """Draw a result, with a panel for each outcome.

    Parameters
    ----------
    type
        "effects" (from `ate`), "subgroups" (`subgroup_effects`), "individual" (the held-out
        `cate`), "cate_interval", "survival" (`survival_curves`), "dose_response", "projection"
        (`best_linear_projection`), "toc", "cate_groups", "policy_budget", "policy_tradeoff",
        "balance", "overlap" (`propensities`), "rootogram", "confounding" or "misclassification".
    **options
        Passed to the method that makes the table, such as `by=` for "effects".

    Examples
    --------
    >>> len(fit.plot(type="individual").axes)
    3
    """
    require_choice("type", type, [*_TYPES, "individual"])
    if type == "individual":
        return _individual(fit, **options)
    method, draw = _TYPES[type]
    table = getattr(fit, method)(**options)
    return captioned(draw(table), table)


def _individual(
    fit: CrossFit, new: Any = None, scale: str = "response", arm: object = None, doses: Any = None
) -> Figure:
    contrasts, covariates = fit.treatment.compared.chosen(arm, doses), fit.rows_to_score(new)[0]
    predicted = predicted_effects(fit, None if new is None else covariates, contrasts, scale)
    warn_of_unsupported(fit, covariates)
    cells = pd.DataFrame({"outcome": fit.names}).merge(contrasts.labels, "cross")
    if scale == "response" and doses is None:
        cells = cells.merge(ate(fit))
    table = described(pd.DataFrame(np.hstack(list(predicted))), fit, contrasts)
    return captioned(effects.individual(table, finished(cells, fit)), finished(table, fit))

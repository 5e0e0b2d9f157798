"""One call that computes a result and draws it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..checks.rootogram import rootogram
from ..checks.weighting import balance, propensities
from ..core.errors import require_choice
from ..crossfit.state import CrossFit
from ..effects.average import ate
from ..effects.curves import survival_curves
from ..effects.individual import cate
from ..heterogeneity.conditional import cate_interval
from ..heterogeneity.projection import best_linear_projection
from ..heterogeneity.ranking import toc
from ..heterogeneity.sorted_groups import cate_groups
from ..plots import checks, effects, policies
from ..plots.arms import captioned
from ..policy.curves import policy_budget, policy_tradeoff
from ..sensitivity.confounding import confounding_sensitivity
from ..sensitivity.misclassification import misclassification_sensitivity
from .arms import with_arms

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(fit: CrossFit, type: str = "effects", **options: Any) -> Figure:
    """Draw a result, with a panel for each outcome.

    Parameters
    ----------
    type
        "effects" (from `ate`), "individual" (the held-out `cate`), "cate_interval", "survival"
        (`survival_curves`), "projection" (`best_linear_projection`), "toc", "cate_groups",
        "policy_budget", "policy_tradeoff", "balance", "overlap" (`propensities`), "rootogram",
        "confounding" or "misclassification".
    **options
        Passed to the method that makes the table, such as `by=` for "effects".

    Examples
    --------
    >>> len(fit.plot(type="individual").axes)
    3
    """
    kinds: dict[str, tuple[Any, Any]] = {
        "effects": (ate, effects.averages),
        "individual": (cate, effects.individual),
        "cate_interval": (cate_interval, effects.conditional),
        "survival": (survival_curves, effects.survival),
        "projection": (best_linear_projection, effects.projection),
        "toc": (toc, effects.toc),
        "cate_groups": (cate_groups, effects.sorted_groups),
        "policy_budget": (policy_budget, policies.budget),
        "policy_tradeoff": (policy_tradeoff, policies.tradeoff),
        "balance": (balance, checks.balance),
        "overlap": (propensities, checks.overlap),
        "rootogram": (rootogram, checks.rootogram),
        "confounding": (confounding_sensitivity, checks.confounding),
        "misclassification": (misclassification_sensitivity, checks.misclassification),
    }
    require_choice("type", type, kinds)
    compute, draw = kinds[type]
    table = with_arms(compute(fit, **options), fit.sample.treatment)
    if type == "individual" and options.get("scale", "response") == "response":
        return captioned(draw(table, ate(fit)), table)
    return captioned(draw(table), table)

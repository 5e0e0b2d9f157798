"""Estimators that are written in R. R/peers.R is the other side.

A task names an R function and never holds it, so that the task can travel to another process.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..data.observed import Values
from ..outcomes import Outcome
from .networks import papers_interval, refuse_weights
from .problem import MethodResult, MethodResults, Problem

FUNCTIONS: dict[str, Callable[..., Any]] = {}
_TRAINING_SHARE = 0.7


def peer(name: str, problem: Problem) -> MethodResults:
    """Run grf or BART on each outcome."""
    x = problem.columns()
    return {
        (outcome.name, "response"): _peer(name, problem, x, outcome, observed, observed.present)
        for outcome, observed in zip(problem.outcomes, problem.sample.observed, strict=True)
    }


def published_forest(problem: Problem) -> MethodResults:
    """Grow the forest on the copula paper's split, and give that paper's interval."""
    refuse_weights(problem)
    x, results = problem.columns(), {}
    # The same stream as `fit_published` splits by, so all published methods share test rows.
    order = np.random.default_rng(problem.seed).spawn(1)[0].permutation(len(x))
    training = order < int(_TRAINING_SHARE * len(x) + 1e-9)
    for outcome, observed in zip(problem.outcomes, problem.sample.observed, strict=True):
        estimate = _peer("grf", problem, x, outcome, observed, observed.present & training)
        if estimate.cate is not None:
            estimate = papers_interval(np.where(training, np.nan, estimate.cate), "normal", problem)
        results[outcome.name, "response"] = estimate
    return results


def _peer(
    name: str, problem: Problem, x: Array, outcome: Outcome, observed: Values, used: Array
) -> MethodResult:
    sample = problem.sample
    given = {
        "type": type(outcome).__name__,
        "x": x,
        "z": sample.assigned,
        "y": observed.value / getattr(observed, "exposure", 1),
        "event": getattr(observed, "event", None),
        "horizon": getattr(outcome, "horizon", None),
        "used": used.astype(int),
        "weights": sample.weights if "weights" in sample.roles else None,
        "clusters": sample.clusters,
        "propensity": None if sample.propensity is None else sample.propensity[:, 1],
        "threads": problem.control.threads,
        "seed": problem.seed % 2**31,
    }
    estimate = MethodResult(**FUNCTIONS[name](given))
    return estimate if estimate.cate is None else replace(estimate, cate=np.ravel(estimate.cate))

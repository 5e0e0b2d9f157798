"""Estimators and simulators that are written in R. R/peers.R and R/study.R are the other side.

A task names an R function and never holds it, so that the task can travel to another process.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..inputs.roles import as_covariates, as_outcomes
from ..outcomes import Observed, Outcome, Survival
from .networks import papers_interval, refuse_weights
from .problem import Estimate, Estimates, Problem
from .simulation import HORIZON, Simulation, simulate_copula_paper

FUNCTIONS: dict[str, Callable[..., Any]] = {}
_TRAINING_SHARE = 0.7


def attach(functions: dict[str, Callable[..., Any]]) -> None:
    """Take the functions of this process's R session."""
    FUNCTIONS.update(functions)


def copula_paper(n: int, seed: int) -> dict[str, Any]:
    """Return the parts of the copula paper's simulation that R keeps."""
    parts = dict(vars(simulate_copula_paper(n, seed=seed)), horizon=HORIZON)
    del parts["outcomes"], parts["covariates"]
    return parts


def simulation(data: Any, outcomes: list, covariates: list, **parts: Any) -> Simulation:
    """Build a simulation from R's lists."""
    parts = {"cate": None, **parts, "covariates": as_covariates(covariates)}
    return Simulation(data, as_outcomes(outcomes), **parts)


def simulator() -> Callable[..., Simulation]:
    """Return the simulator that R has attached, in a form that can be pickled."""
    return _simulate


def _simulate(n: int, *, seed: int) -> Simulation:
    return _call("simulate", {"n": n, "seed": seed})


def peer(name: str, problem: Problem) -> Estimates:
    """Run grf or BART on each outcome."""
    x = problem.columns()
    return {
        (outcome.name, "response"): _peer(name, problem, x, outcome, observed, observed.present)
        for outcome, observed in zip(problem.outcomes, problem.sample.observed, strict=True)
    }


def published_forest(problem: Problem) -> Estimates:
    """Grow the forest on the copula paper's split, and give that paper's interval."""
    refuse_weights(problem)
    x, found = problem.columns(), {}
    # The same stream as `fit_published` splits by, so all published methods share test rows.
    order = np.random.default_rng(problem.seed).spawn(1)[0].permutation(len(x))
    training = order < int(_TRAINING_SHARE * len(x) + 1e-9)
    for outcome, observed in zip(problem.outcomes, problem.sample.observed, strict=True):
        estimate = _peer("grf", problem, x, outcome, observed, observed.present & training)
        if estimate.cate is not None:
            estimate = papers_interval(np.where(training, np.nan, estimate.cate), "normal", problem)
        found[outcome.name, "response"] = estimate
    return found


def _peer(
    name: str, problem: Problem, x: Array, outcome: Outcome, observed: Observed, used: Array
) -> Estimate:
    sample, censored = problem.sample, isinstance(outcome, Survival)
    given = {
        "type": type(outcome).__name__,
        "x": x,
        "z": sample.treated,
        "y": observed.value if censored else observed.value / observed.extra,
        "event": observed.extra,
        "horizon": getattr(outcome, "horizon", None),
        "used": used.astype(int),
        "weights": sample.weights if "weights" in sample.roles else None,
        "clusters": sample.clusters,
        "propensity": sample.propensity,
        "threads": problem.control.threads,
        "seed": problem.seed % 2**31,
    }
    estimate = Estimate(**_call(name, given))
    return estimate if estimate.cate is None else replace(estimate, cate=np.ravel(estimate.cate))


def _call(name: str, argument: dict[str, Any]) -> Any:
    from ..bridge import from_r, to_r

    result = from_r(FUNCTIONS[name](to_r(argument)))
    if "error" in result:
        raise InputError(result["error"])
    return result["value"]

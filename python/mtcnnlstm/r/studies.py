"""Simulators and estimators that are written in R, as studies take them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..core.errors import InputError
from ..data.trajectory import Trajectory, date_of
from ..outcomes import Binary, Continuous, Count, Survival
from ..outcomes.roles import as_covariates, as_outcomes
from ..studies import peers
from ..studies.simulation import HORIZON, Simulation, simulate_copula_paper
from .convert import from_r, to_r


def attach(functions: dict[str, Callable[..., Any]]) -> None:
    """Take the functions of this process's R session."""
    peers.FUNCTIONS.update({name: partial(_called, each) for name, each in functions.items()})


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
    return peers.FUNCTIONS["simulate"]({"n": n, "seed": seed})


def _called(function: Callable[..., Any], argument: dict[str, Any]) -> Any:
    result = from_r(function(to_r(argument)), _BUILDERS)
    if "error" in result:
        raise InputError(result["error"])
    return result["value"]


_BUILDERS: dict[str, Any] = {
    each.__name__: each
    for each in (simulation, Binary, Continuous, Count, Survival, Trajectory, date_of)
}

"""Tuning settings. The defaults are meant to serve all data."""

import math
import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from .errors import InputError, listing

_LEAST = {
    "folds": 2,
    "repeats": 1,
    "threads": 1,
    "steps": 1,
    "epochs": 1,
    "ramps": 0,
    "filters": 1,
    "units": 0,
    "trees": 0,
}


@dataclass(frozen=True)
class Control:
    """Tuning settings of a fit.

    Parameters
    ----------
    folds
        Number of cross-fitting folds.
    repeats
        Number of independent splits into folds. The spread between them widens the interval. By
        default one, and up to three where the answer would depend on the seed.
    threads
        Most threads to compute on. By default, every core that the process may use.
    loss_weights
        Weight of an outcome's loss, by outcome name. The others have weight 1.
    steps
        Training steps of the default model. By default they grow with the rows.
    epochs
        Training epochs of a published model. By default, as published.
    penalty
        Multiplies every penalty level of the default model.
    sparse
        Whether the penalty removes covariates. If false it only shrinks them.
    ramps
        Spline terms per numeric covariate.
    filters, units
        Widths of the convolution and the LSTM. With no units the LSTM is left out.
    trees
        Most trees in each boosted set. With none, the network stands alone.

    Examples
    --------
    >>> Control(repeats=3, loss_weights={"cost": 2}).repeats
    3
    """

    folds: int = 5
    repeats: int | None = None
    threads: int | None = None
    loss_weights: Mapping[str, float] | None = None
    steps: int | None = None
    epochs: int | None = None
    penalty: float = 1.0
    sparse: bool = True
    ramps: int = 10
    filters: int = 16
    units: int = 16
    trees: int = 60

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if value is None and name in ("repeats", "threads", "steps", "epochs"):
                continue
            if not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"`{name}` must be a whole number of at least {least}: {value!r}.")
        if not isinstance(self.loss_weights, Mapping | None):
            raise InputError("`loss_weights` must give a weight for each of some outcome names.")
        for name, value in [("penalty", self.penalty), *(self.loss_weights or {}).items()]:
            if not isinstance(value, Real) or not 0 < float(value) < math.inf:
                raise InputError(f"The setting for '{name}' must be a positive number: {value!r}.")

    def loss_weights_of(self, names: Iterable[str]) -> list[float]:
        """Return the weight of each of these outcomes' losses."""
        return [(self.loss_weights or {}).get(name, 1) for name in names]


def checked_seed(seed: int | None) -> int:
    """Return the seed, or draw one."""
    if seed is None:
        return secrets.randbits(31)
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"`seed` must be a whole number of at least 0, not {seed!r}.")
    return int(seed)


def checked_control(control: Control | None, names: Sequence[str]) -> Control:
    """Return the settings, if they suit the outcomes of these names."""
    if control is None:
        return Control()
    if not isinstance(control, Control):
        raise InputError("`control` must be made by Control(...).")
    if unknown := set(control.loss_weights or {}) - set(names):
        raise InputError(
            f"`loss_weights` names {listing(unknown)}, but the outcomes are {listing(names, 20)}."
        )
    return control


def thread_count(control: Control) -> int:
    """Return the threads that a fit may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return control.threads or (len(affinity(0)) if affinity else os.cpu_count() or 1)

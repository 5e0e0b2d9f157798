"""Risk sets: a row is at risk at every time up to and including its own."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Array


def at_risk(time: Any) -> Any:
    """Say whether row i is at risk at the time of row j, for an array or a tensor of few rows."""
    return time[:, None] >= time[None, :]


def remaining(leaving: Array, axis: int = 0, add: np.ufunc = np.add) -> Array:
    """Turn what leaves at each of some ordered times into what is at risk at each."""
    return np.flip(add.accumulate(np.flip(leaving, axis), axis), axis)


def totals_between(entry: Array, exit: Array, values: Array, times: Array) -> Array:
    """Sum values over the rows that entered before each of some times, and had not yet left."""

    def from_then(bounds: Array) -> Array:
        order = np.argsort(bounds)
        return np.append(remaining(values[order]), 0)[np.searchsorted(bounds[order], times)]

    return np.maximum(from_then(exit) - from_then(entry), 0)


def accumulated(entry: Array, exit: Array, steps: Array, times: Array) -> Array:
    """Sum for each row the `steps` at those `times` at which it was at risk."""
    order = np.argsort(times)
    until = np.append(0, steps[order].cumsum())[
        np.searchsorted(times[order], [entry, exit], "right")
    ]
    return until[1] - until[0]


@dataclass(frozen=True)
class RiskSets:
    """The distinct `times`, and each row's `position` among them."""

    times: Array
    position: Array

    @classmethod
    def of(cls, time: Array) -> RiskSets:
        """Number the times."""
        return cls(*np.unique(time, return_inverse=True))

    def totals(self, values: Array) -> Array:
        """Sum values over the rows at risk at each time."""
        return remaining(np.bincount(self.position, values))

    def log_totals(self, logs: Array) -> Array:
        """Do the same on the log scale, for values that may be too far apart to add."""
        leaving = np.full(len(self.times), -np.inf)
        np.logaddexp.at(leaving, self.position, logs)
        return remaining(leaving, add=np.logaddexp)

    def hazard(self, events: Array, weights: Array) -> Array:
        """Return the events at each time over the weight at risk: Nelson's, or Breslow's."""
        return np.bincount(self.position, events) / np.maximum(self.totals(weights), 1e-300)

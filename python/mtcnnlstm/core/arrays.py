"""The array type of the package, and iteration over rows in bounded memory."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def chunks(count: int, size: int) -> Iterator[slice]:
    """Cover `count` rows with slices of at most `size`; no rows give one empty slice."""
    return (slice(start, min(start + size, count)) for start in range(0, max(count, 1), size))


def some_rows(count: int, most: int) -> Array:
    """Choose at most `most` rows, in order: at random, since tables often repeat in cycles."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def softplus(values: Array) -> Array:
    """Return log(1 + exp(values)). NumPy vectorises these steps, and not its `logaddexp`."""
    with np.errstate(under="ignore"):
        return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))


def own_arm(by_arm: Array, assigned: Array) -> Array:
    """Pick each row's own arm from an array of shape (rows, arms, ...).

    Arms go by their numbers. The arms of a dose are the points of a grid, and a fractional number
    interpolates between two of them.
    """
    return _interpolated(lambda arm: by_arm[np.arange(len(arm)), arm], assigned)


def of_arm(table: Array, assigned: Array) -> Array:
    """Do the same from an array of shape (arms, ...), which all rows share."""
    return _interpolated(table.__getitem__, assigned)


def _interpolated(pick: Callable[[Array], Array], assigned: Array) -> Array:
    if assigned.dtype.kind != "f":
        return pick(assigned)
    below, above = pick(assigned.astype(int)), pick(np.ceil(assigned).astype(int))
    return below + ((above - below).T * (assigned % 1)).T

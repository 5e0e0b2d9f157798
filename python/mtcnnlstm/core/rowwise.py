"""Functions of each row, which a large table computes on demand and a small one stores."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .arrays import Array, chunks

_MOST_STORED, _CHUNK_VALUES = 16_000_000, 250_000
# An array or a `Computed`. Both have a shape and a length, and are indexed by rows alone.
type Rowwise = Any


@dataclass(frozen=True)
class Computed:
    """The values of `function` for the rows of its `sources`."""

    function: Callable[..., Array]
    sources: tuple[Rowwise, ...]
    shape: tuple[int, ...]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Array | slice) -> Array:
        return self.function(*(each[rows] for each in self.sources))


def rowwise(function: Callable[..., Array], *sources: Rowwise) -> Rowwise:
    """Apply a function that treats each row by itself. It must pickle, to reach other processes."""
    none = function(*(each[:0] for each in sources))
    computed = Computed(function, sources, (len(sources[0]), *none.shape[1:]))
    if math.prod(computed.shape) > _MOST_STORED:
        return computed
    stored = np.empty(computed.shape, none.dtype)
    for rows in chunks(len(stored), 1 + _CHUNK_VALUES // (1 + math.prod(none.shape[1:]))):
        stored[rows] = computed[rows]
    return stored


def some_columns(values: Rowwise, columns: Array) -> Rowwise:
    """Keep the columns with these numbers."""
    return rowwise(partial(np.take, indices=columns, axis=1), values)

"""Checks of the arguments that studies share, and the seeds of their parts."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from ..core.errors import InputError, require_choice


def several(argument: str, values: Any) -> tuple:
    """Return one or several values as a tuple, in their order and each once."""
    single = isinstance(values, str) or not isinstance(values, Iterable)
    distinct = (values,) if single else tuple(dict.fromkeys(values))
    if not distinct:
        raise InputError(f"`{argument}` is empty. Give at least one value.")
    return distinct


def several_of(argument: str, values: Any, choices: Collection[str]) -> tuple[str, ...]:
    """Return one or several of `choices`."""
    chosen = several(argument, values)
    for value in chosen:
        require_choice(argument, value, choices)
    return chosen


def child_seed(seed: int, *numbers: int) -> int:
    """Derive the seed of a part from its numbers alone. It fits in R's integers."""
    return int(np.random.SeedSequence(seed, spawn_key=numbers).generate_state(1)[0] >> 1)

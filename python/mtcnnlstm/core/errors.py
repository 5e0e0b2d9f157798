"""The errors and warnings that the package raises."""

import warnings
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any


class InputError(ValueError):
    """The data or an argument cannot be used. The message names the cause and the remedy."""


class FitError(ArithmeticError):
    """A loss or an estimate was not finite."""


class MtcnnlstmWarning(UserWarning):
    """A result was computed, and there is a reason to doubt it."""


class OverlapWarning(MtcnnlstmWarning):
    """Some rows have almost no chance of one arm, or of being observed."""


def warn(message: str, category: type[Warning] = MtcnnlstmWarning) -> None:
    """Issue one of the package's warnings."""
    warnings.warn(message, category, stacklevel=3)


def listing(values: Iterable[object], most: int = 5) -> str:
    """Quote the first few values for a message."""
    head = [f"'{value}'" for value in islice(values, most + 1)]
    return ", ".join(head[:most]) + (", ..." if len(head) > most else "")


def rows(count: int) -> str:
    """Count rows in words."""
    return "1 row" if count == 1 else f"{count:,} rows"


def require_choice(argument: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"`{argument}` must be one of {listing(choices, 20)}, not {value!r}.")


def require_level(level: float) -> None:
    """Refuse a confidence level that is not a proportion."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"`level` must lie between 0 and 1, such as 0.95, not {level!r}.")


def checked_count(argument: str, value: Any, least: int = 1) -> int:
    """Return a whole number that is at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"`{argument}` must be a whole number of at least {least}, not {value!r}.")
    return int(value)

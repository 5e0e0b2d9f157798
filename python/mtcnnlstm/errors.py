"""The errors and warnings that the package raises."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterable
from itertools import islice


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

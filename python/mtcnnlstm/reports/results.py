"""What all public results share: one BLAS thread, and the user's names in `DataFrame.attrs`."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

import pandas as pd

from ..core.threads import one_blas_thread
from ..treatments.base import Treatment

Kind = TypeVar("Kind", bound=type)


def with_arms(table: pd.DataFrame, treatment: Treatment) -> pd.DataFrame:
    """Record in a result which arms it compares, unless it has said so itself."""
    table.attrs.setdefault("arms", treatment.names)
    return table


def giving_results(cls: Kind) -> Kind:
    """Give that to every public method of a model."""
    for name, method in list(vars(cls).items()):
        if isfunction(method) and not name.startswith("_"):
            setattr(cls, name, _naming(method))
    return cls


def _naming(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def named(fit: Any, *args: Any, **options: Any) -> Any:
        with one_blas_thread():
            result = method(fit, *args, **options)
        is_table = isinstance(result, pd.DataFrame)
        return with_arms(result, fit.treatment) if is_table else result

    return named

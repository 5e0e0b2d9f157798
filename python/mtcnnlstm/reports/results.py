"""What all public results share: one BLAS thread, progress, and the user's names in `attrs`."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from inspect import isfunction
from typing import Any

import pandas as pd

from ..core.progress import watching
from ..core.threads import one_blas_thread
from ..crossfit.models import Model
from ..outcomes import Outcome
from ..outcomes.causes import Cause
from ..treatments.base import Treatment

# What an effect is, on which scale and for whom. They come last, after the numbers.
SCOPE = "contrast", "target", "horizon"


def with_words(
    table: pd.DataFrame,
    treatment: Treatment,
    outcomes: Sequence[Outcome] = (),
    labels: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Record in a result its arms, unless it has said so itself, and any labels and units."""
    labels = labels or {each.name: each.label for each in outcomes if each.label}
    units = {each.name: each.unit for each in outcomes if each.unit}
    units |= {each.time: each.unit for each in outcomes if isinstance(each, Cause) and each.unit}
    table.attrs |= {name: each for name, each in (("labels", labels), ("units", units)) if each}
    table.attrs.setdefault("arms", treatment.names)
    return table


def finished(table: pd.DataFrame, model: Any) -> pd.DataFrame:
    """Order the columns of a model's result, and give it the model's words."""
    if {"estimand", "estimate", "contrast"} <= set(table.columns):
        last = [name for name in SCOPE if name in table]
        table = table[[*table.columns.drop(last), *last]]
    words = (model.outcomes, model.labels) if isinstance(model, Model) else ()
    return with_words(table, model.treatment, *words)


def giving_results[Kind: type](cls: Kind) -> Kind:
    """Give that to every public method of a model."""
    for name, method in list(vars(cls).items()):
        if isfunction(method) and not name.startswith("_"):
            setattr(cls, name, _naming(method))
    return cls


def _naming(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def named(fit: Any, *args: Any, **options: Any) -> Any:
        shown = options.get("progress") is not False
        with one_blas_thread(), watching(f"{method.__name__}()" * shown):
            result = method(fit, *args, **options)
        is_table = isinstance(result, pd.DataFrame)
        return finished(result, fit) if is_table else result

    return named

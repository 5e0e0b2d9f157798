"""Tables that describe a fit, and are averaged over its imputations."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, cast

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..crossfit.models import Model
from ..treatments.dose import DoseGrid


def mean_over_imputations[Method: Callable[..., pd.DataFrame]](method: Method) -> Method:
    """Make a result the `mean_table` of those of the imputations."""

    @wraps(method)
    def pooled(fit: Model, *args: Any, **options: Any) -> pd.DataFrame:
        return mean_table([method(each, *args, **options) for each in fit.imputations])

    return cast(Method, pooled)


def mean_table(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Average tables cell by cell. Where text differs, the commonest stands."""
    first, *others = tables
    if not others:
        return first
    if any(each.shape != first.shape for each in others):
        raise InputError("This result has different rows in different imputations: fit one alone.")
    table = first.copy()
    for name, own in first.items():
        columns = [each[name].set_axis(own.index) for each in tables]
        if all(map(own.equals, columns)):
            continue
        if own.dtype.kind in "iuf":
            table[name] = np.mean(columns, axis=0)
            continue
        codes, levels = pd.factorize(pd.concat(columns), use_na_sentinel=False)
        codes = codes.reshape(len(tables), -1)
        votes = np.array([np.sum(codes == each, axis=0) for each in codes])
        table[name] = levels[codes[votes.argmax(axis=0), np.arange(len(own))]]
    return table


def require_one_grid(fit: Model) -> None:
    """Refuse a result at given doses, if each imputation has its own grid of them."""
    if isinstance(grid := fit.treatment, DoseGrid) and not all(
        np.array_equal(grid.points, each.treatment.points) for each in fit.imputed
    ):
        raise InputError(
            f"The dose '{grid.name}' was itself imputed, so only its slopes can be pooled: see "
            "ate(). For this result, leave out the rows that lack a dose."
        )

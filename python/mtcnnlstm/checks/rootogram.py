"""Observed counts against those that the held-out model expects."""

from typing import cast

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..crossfit.state import CrossFit
from ..effects.imputations import mean_over_imputations
from ..effects.options import Names, outcomes_of_type
from ..outcomes import Count

_SHOWN, _MOST = 50, 1000


def rootogram(fit: CrossFit, *, largest: int | None = None, outcomes: Names = None) -> pd.DataFrame:
    """Tabulate the rows `observed` at each count, and the rows `expected` from held-out models.

    Counts run from 0 to `largest`: by default their 99th percentile, or 50 if that is less.

    Examples
    --------
    >>> list(fit.rootogram(largest=2)["count"])
    [0, 1, 2]
    """
    if largest is not None and largest not in range(_MOST + 1):
        raise InputError(f"`largest` must be a whole number from 0 to {_MOST}, not {largest!r}.")
    last = {}
    for k, _ in outcomes_of_type(fit, Count, outcomes):
        counts = [each.sample.observed[k].value for each in fit.imputations]
        usual = np.clip(np.ceil(np.nanquantile(counts, 0.99)), 1, _SHOWN)
        last[k] = int(usual if largest is None else largest)
    return _tabulated(fit, last)


@mean_over_imputations
def _tabulated(fit: CrossFit, last: dict[int, int]) -> pd.DataFrame:
    sample, predictions, rows = fit.sample, fit.training_predictions(), []
    for k, largest in last.items():
        outcome, observed = cast(Count, fit.outcomes[k]), sample.observed[k]
        weights = sample.weights * observed.present
        for count in range(largest + 1):
            expected = outcome.expected_rows(count, observed, sample, predictions[k])
            rows.append((outcome.name, count, weights @ (observed.value == count), expected))
    return pd.DataFrame(rows, columns=["outcome", "count", "observed", "expected"])

"""The numbers at risk, which go below survival curves."""

from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..crossfit.state import CrossFit
from ..data.observed import Events
from ..numerics.hazards import ROUNDING
from ..outcomes.followed import Followed
from .imputations import mean_over_imputations
from .options import Names, as_numbers, outcomes_of_type

_MOST_STEPS = 6


@mean_over_imputations
def numbers_at_risk(
    fit: CrossFit, times: ArrayLike | None = None, *, outcomes: Names = None
) -> pd.DataFrame:
    """Count each arm's people `at_risk` at some times, and its `events` by then, with no weights.

    By default the times are round numbers, from the origin to the horizon.

    Examples
    --------
    >>> int(fit.numbers_at_risk(0)["at_risk"].sum())
    500
    """
    records = []
    for k, outcome in outcomes_of_type(fit, Followed, outcomes):
        at = round_times(*outcome.span) if times is None else np.unique(as_numbers("times", times))
        for arm, _, inside in fit.sample.strata():
            observed = cast(Events, fit.sample.observed[k]).counted(fit.sample.weights * inside)
            entry, events = getattr(observed, "entry", -np.inf), observed.occurrences()[1]
            for time in at:
                at_risk = np.sum((entry < time) & (observed.value * ROUNDING >= time))
                records.append(
                    (outcome.name, arm, time, at_risk, np.sum(events <= time * ROUNDING))
                )
    return pd.DataFrame(records, columns=["outcome", "arm", "time", "at_risk", "events"])


def round_times(start: float, end: float) -> Array:
    """Return the start, and a few round times up to the end."""
    steps = 10 ** np.floor(np.log10((end - start) / _MOST_STEPS)) * np.array([1, 2, 2.5, 5, 10])
    step = steps[(end - start) / steps <= _MOST_STEPS * ROUNDING][0]
    later = step * np.arange(np.ceil(start / step + 0.5), np.floor(end / step * ROUNDING) + 1)
    return np.append(start, later.round(12))

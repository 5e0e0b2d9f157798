"""Read the times at which follow-up begins and ends."""

import numpy as np
import pandas as pd

from ..core.arrays import Array
from .columns import column, numbers, refuse_extreme_units, refuse_rows
from .observed import FollowUp


def read_times(data: pd.DataFrame, exit: str, entry: str | None = None) -> Array:
    """Return each row's entry and exit. Without a column of them, entries are zero."""
    times = np.zeros((2, len(data)))
    for row, name in enumerate((entry, exit)):
        if name is not None:
            times[row] = numbers(column(data, name))
            refuse_rows(
                times[row] < 0, name, "is negative", "Count time from the start of follow-up."
            )
            refuse_extreme_units(name, times[row])
    times = _tied(times.ravel()).reshape(2, -1)
    remedy = "Check that both are on one scale, and in that order."
    refuse_rows(times[1] < times[0], exit, f"is before the entry '{entry}'", remedy)
    return times


def follow_up(times: Array, event: Array, rival: Array, origin: float) -> FollowUp:
    """Keep what happens from the `origin` on. A row whose `event` is missing is missing."""
    entry, exit = np.where(np.isclose(times, origin, 1e-6, 0), origin, times)
    known = ~np.isnan(event + entry + exit)
    entry = np.where((entry < origin) | (entry == 0) | ~known, -1, entry)
    at_risk = known & (exit >= origin) & (exit > entry)
    exit = np.where(known, np.maximum(exit, origin), np.nan)
    entry = np.where(at_risk | ~known, entry, exit)
    return FollowUp(exit, np.where(at_risk, event, 0), entry, np.where(at_risk, rival, 0))


def _tied(time: Array) -> Array:
    """Join times that differ by rounding error, which must not order events and censoring."""
    distinct, position = np.unique(time, return_inverse=True)
    starts = ~(np.diff(distinct, prepend=-np.inf) <= 1e-10 * distinct)
    return distinct[starts][np.cumsum(starts) - 1][position]

"""From records with a row per reading to a history's columns."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing, require_choice, rows, warn
from ..crossfit.models import Model
from ..data.columns import column, labels, numbers, refuse_rounded_ids, refuse_rows
from ..data.tables import Table, as_table
from ..data.trajectory import Trajectory, as_times, index_times, one_time
from ..effects.options import as_names

# Binning is worth a warning only if it loses this share of the readings.
_MOST_MERGED = 0.1


class WideHistory(NamedTuple):
    """A table with a history's columns, and the covariate that reads them, or a list of several."""

    data: pd.DataFrame
    trajectory: Any


def add_history(
    data: Table,
    records: Table,
    id: str,
    time: str,
    value: str | Sequence[str],
    *,
    name: str | Sequence[str] | None = None,
    index_time: Any = None,
    late: str = "error",
    max_times: int = 96,
    like: Trajectory | Sequence[Trajectory] | Model | None = None,
) -> WideHistory:
    """Add records with a row per reading to a table with a row per person.

    People without records get missing readings. A warning says when records were averaged, or
    left out because their person is not in `data`.

    Parameters
    ----------
    data, records
        A row per person, and a row per reading.
    id
        The column that names the person in both.
    time, value
        The columns of `records` that say when (a number, duration or date) and what was read. A
        list of values gives a history for each.
    name
        Each history's name. By default, `value`.
    index_time
        When treatment began: one value, or a column of `data`. Times are then counted from it,
        in days if they are dates.
    late
        What to do with readings after `index_time`: "error" or "drop".
    max_times
        If there are more distinct times, they are binned to this many, evenly spaced.
    like
        For new people, a fit with these histories, or the trajectories themselves, whose times
        are used again. Give `index_time` as you did then.

    Returns
    -------
    data, trajectory
        A copy of `data` with a column for each time, and the covariate to give to a fit: a list of
        them, if `value` is a list.

    Examples
    --------
    >>> people = pd.DataFrame({"id": [1, 2], "start": [10, 20]})
    >>> visits = pd.DataFrame({"id": [1, 1, 2], "day": [3, 9, 19], "sbp": [120, 130, 140]})
    >>> people, sbp = add_history(people, visits, "id", "day", "sbp", index_time="start")
    >>> sbp.times
    (-7.0, -1.0)
    >>> people
       id  start  sbp[1]  sbp[2]
    0   1     10   120.0   130.0
    1   2     20     NaN   140.0
    """
    require_choice("late", late, ("error", "drop"))
    if not isinstance(max_times, Integral) or max_times < 2:
        raise InputError(f"`max_times` must be a whole number of at least 2, not {max_times!r}.")
    data, records = as_table(data), as_table(records)
    values = as_names("value", value)
    names, histories = as_names("name", name) or values, []
    if len(names) != len(values) or not values:
        raise InputError("`value` must name some columns, and `name` must have one for each.")
    for measure, own in zip(values, names, strict=True):
        earlier = None if like is None else _earlier(like, own, len(names))
        settings = own, index_time, late, max_times, earlier
        data, history = _added(data, records, id, time, measure, *settings)
        histories.append(history)
    return WideHistory(data, histories[0] if isinstance(value, str) else histories)


def _added(
    data: pd.DataFrame,
    records: pd.DataFrame,
    id: str,
    time: str,
    value: str,
    name: str,
    index_time: Any,
    late: str,
    max_times: int,
    like: Trajectory | None,
) -> WideHistory:
    values = numbers(column(records, value))
    records, values = records[~np.isnan(values)], values[~np.isnan(values)]
    at, dated = as_times(column(records, time))
    refuse_rows(np.isnan(at), time, "is missing", "Give those readings a time, or remove them.")
    person = _people(column(data, id), column(records, id), new=like is not None)
    person, at, values = (each[person >= 0] for each in (person, at, values))
    if index_time is not None and len(at):
        if isinstance(index_time, str):
            measured = np.bincount(person, minlength=len(data)) > 0
            at = at - index_times(data, index_time, dated, measured)[person]
        else:
            at = at - one_time(index_time, dated)
        if late == "error" and (at > 0).any():
            raise InputError(
                f"Column '{value}' was read after treatment began in {rows(int(np.sum(at > 0)))}. "
                "Those readings would bias the effect. Remove them, or set `late` to 'drop'."
            )
        person, at, values = (each[at <= 0] for each in (person, at, values))
    relative = index_time is not None
    dated = dated and not relative
    if like is None:
        grid = _grid(at, time, max_times)
        columns = [f"{name}[{j + 1}]" for j in range(len(grid))]
        like = Trajectory(name, columns, grid, index_time=0 if relative else None, dated=dated)
    else:
        if len(at) and (dated != like.dated or (like.index_time == 0 and not relative)):
            raise InputError(
                f"The times in '{time}' are not on the scale of the history '{like.name}'. Give "
                "the same kind of times, and `index_time`, as when it was made."
            )
        person, at, values = (each[_within(at, like)] for each in (person, at, values))
    if taken := [each for each in like.columns if each in data.columns]:
        raise InputError(f"The data already has {listing(taken)}. Drop them, or give a `name`.")
    wide = pd.DataFrame(_spread(len(data), person, at, values, like), data.index, like.columns)
    return WideHistory(pd.concat([data, wide], axis=1), like)


def _earlier(like: Any, name: str, count: int) -> Trajectory:
    if isinstance(like, Trajectory) and count == 1:
        return like
    if isinstance(like, Model):
        like = [item.trajectory for item in like.covariates.columns if item.trajectory]
    if not isinstance(like, list | tuple) or not all(isinstance(each, Trajectory) for each in like):
        raise InputError("`like` must be a fit, or the trajectories that an earlier call returned.")
    for each in like:
        if each.name == name:
            return each
    raise InputError(f"The fit has no history '{name}'. Give the history's `name`.")


def _people(wanted: pd.Series, owners: pd.Series, *, new: bool) -> Array:
    """Return the row of each record's person, or -1."""
    refuse_rounded_ids(wanted)
    refuse_rounded_ids(owners)
    (own, known), (codes, seen) = labels(wanted), labels(owners)
    refuse_rows(own < 0, wanted.name, "is missing", "Give each person an identifier.")
    refuse_rows(codes < 0, owners.name, "is missing", "Say whose records they are, or remove them.")
    refuse_rows(
        pd.Index(own).duplicated(), wanted.name, "is repeated", "`data` needs one row per person."
    )
    person = np.append(np.argsort(own), -1)[pd.Index(known).get_indexer(seen)][codes]
    if len(person) and (person < 0).all() and not new:
        raise InputError(
            f"No '{owners.name}' of the records, such as {listing(seen, 3)}, is in the data, which "
            f"has {listing(known, 3)}. Spell the identifiers alike."
        )
    if strangers := int(np.sum(person < 0)):
        warn(
            f"Left out {rows(strangers)} of the records, whose '{owners.name}' is not in the data."
        )
    return person


def _grid(at: Array, name: str, most: int) -> Array:
    distinct = np.unique(at)
    # Subtracting index times leaves rounding error, which must not split one time in two.
    if len(distinct):
        distinct = distinct[np.diff(distinct, prepend=-np.inf) > 1e-9 * np.ptp(distinct)]
    if len(distinct) < 2:
        raise InputError(
            f"Column '{name}' has readings at fewer than two distinct times before treatment. "
            "Check the times, or use the single reading as an ordinary covariate."
        )
    return distinct if len(distinct) <= most else np.linspace(distinct[0], distinct[-1], most)


def _within(at: Array, history: Trajectory) -> Array:
    """Flag the times that are within half a step of an earlier history's span."""
    times = np.array(history.times)
    margin = np.ptp(times) / (len(times) - 1) / 2
    inside = (at >= times[0] - margin) & (at <= times[-1] + margin)
    if outside := int(np.sum(~inside)):
        warn(f"Left out {rows(outside)} of the records, beyond the times of '{history.name}'.")
    return inside


def _spread(count: int, person: Array, at: Array, values: Array, history: Trajectory) -> Array:
    """Return each person's mean reading nearest to each of the history's times."""
    times = np.array(history.times)
    if repeats := int(pd.DataFrame({"person": person, "at": at}).duplicated().sum()):
        warn(f"'{history.name}' repeats a person and time in {rows(repeats)}. They were averaged.")
    cell = person * len(times) + np.searchsorted((times[1:] + times[:-1]) / 2, at)
    means = pd.Series(values).groupby(cell).mean()
    if (merged := len(values) - repeats - len(means)) > _MOST_MERGED * len(values):
        warn(
            f"The times of '{history.name}' were binned to {len(times)}, which averaged "
            f"{merged / len(values):.0%} of the readings with another of the same person. "
            "`max_times` sets the number of bins."
        )
    wide = np.full((count, len(times)), np.nan)
    wide.flat[means.index.to_numpy()] = means.to_numpy()
    return wide

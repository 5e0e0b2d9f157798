"""From the outcomes as they are given, to one for each cause and a table with a row per person."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, listing, warn
from ..data.columns import column, refuse_rows
from ..data.observed import Values
from ..data.trajectory import Trajectory
from ..study.sample import Readable
from ..treatments.arms import Arms
from ..treatments.dose import Dose
from .base import Outcome
from .causes import Cause, causes_of
from .recurrent import Recurrent
from .survival import Survival


@dataclass(frozen=True)
class Resolved:
    """The outcomes of a fit, its table, and what reads each outcome for that table's rows."""

    outcomes: tuple[Outcome, ...]
    data: pd.DataFrame
    readers: Sequence[Readable]


@dataclass(frozen=True)
class _Read:
    values: Values

    def read(self, data: pd.DataFrame) -> Values:
        return self.values


def resolved(
    outcomes: Sequence[Outcome],
    data: pd.DataFrame,
    treatment: str | Arms | Dose,
    covariates: Sequence[str | Trajectory],
    roles: Mapping[str, Any],
) -> Resolved:
    """Resolve them, given the other arguments of the fit."""
    recurrent = {each.name: each.settled(data) for each in outcomes if isinstance(each, Recurrent)}
    people = data
    if recurrent:
        _refuse_first_events(outcomes, recurrent)
        chances = roles.get("propensity")
        named = [*roles.values(), *(chances.values() if isinstance(chances, Mapping) else ())]
        named += [name for each in outcomes for name in each.columns + each.exposures]
        people = _people(
            list(recurrent.values()),
            data,
            treatment if isinstance(treatment, str) else treatment.name,
            [name for name in named if isinstance(name, str)],
            [name for c in covariates for name in ([c] if isinstance(c, str) else c.columns)],
        )
    groups = [_expanded(recurrent.get(each.name) or each, people) for each in outcomes]
    listed: dict[str, Outcome] = {}
    for each in [group[0] for group in groups] + [each for group in groups for each in group[1:]]:
        if not _same(listed.setdefault(each.name, each), each):
            raise InputError(
                f"Two outcomes would be called '{each.name}'. Rename a column or a cause; and give "
                "the causes of one time the same `entry`, `origin` and `censored`."
            )
    chosen = tuple(listed.values())
    readers = [_Read(each.read(data)) if isinstance(each, Recurrent) else each for each in chosen]
    return Resolved(chosen, people, readers)


def _refuse_first_events(outcomes: Sequence[Outcome], recurrent: Iterable[str]) -> None:
    """A person's one row has the end of their follow-up, and not the time of any event."""
    for each in outcomes:
        for name in {*each.columns} & {*recurrent} - {each.name}:
            raise InputError(
                f"Column '{name}' has recurrent events, so it cannot also end '{each.name}'. For "
                "the first event, add columns with each person's time and status."
            )


def _expanded(outcome: Outcome, data: pd.DataFrame) -> Sequence[Outcome]:
    if isinstance(outcome, Recurrent):
        return [outcome, *outcome.death]
    if isinstance(outcome, Survival) and outcome.competing:
        return causes_of(outcome, data)
    return [outcome]


def _same(one: Outcome, other: Outcome) -> bool:
    """A cause that is also another's rival keeps its own horizon and words."""
    own = dict.fromkeys(("horizon", "label", "unit"))
    both = isinstance(one, Cause) and isinstance(other, Cause)
    return one is other or (both and vars(one) | own == vars(other) | own)


def _people(
    outcomes: Sequence[Recurrent],
    data: pd.DataFrame,
    treatment: str,
    constant: Iterable[str],
    covariates: Iterable[str],
) -> pd.DataFrame:
    """Take each person's earliest row, with their last stop and their count of events."""
    first = outcomes[0]
    if len({(each.id, each.start, each.stop) for each in outcomes}) > 1:
        raise InputError("Recurrent events in one fit must share their `id`, `start` and `stop`.")
    rows = first.intervals(data)[0]
    refuse_rows(
        rows.changes(column(data, treatment)),
        treatment,
        f"(the treatment) changes within a '{first.id}'",
        "A treatment that changes can follow earlier events, which baseline covariates cannot "
        "adjust for. Use the treatment at the start, for the effect of starting it.",
    )
    own = {name for each in outcomes for name in each.columns}
    for name in dict.fromkeys(each for each in constant if each not in own):
        remedy = "Give it one value for each person, in all their rows."
        refuse_rows(
            rows.changes(column(data, name)), name, f"changes within a '{first.id}'", remedy
        )
    if varying := [name for name in covariates if rows.changes(column(data, name)).any()]:
        warn(
            f"The covariates {listing(varying)} change within a '{first.id}'. Each person's "
            "earliest value is used, since later ones may follow from the treatment."
        )
    people = data.iloc[rows.first].copy()
    people[first.stop] = data[first.stop].iloc[rows.last].array
    for outcome in outcomes:
        _, event, died = outcome.intervals(data)
        for name, values in zip((outcome.event, *outcome.rivals), (event, died), strict=False):
            people[name] = np.bincount(rows.person, values)
    return people

"""Competing risks: each cause is an outcome, whose link is its own log hazard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, listing, rows
from ..data.columns import column, label, labels, refuse_near_twins, value_label
from ..data.observed import Events, FollowUp
from ..data.times import follow_up, read_times
from ..data.vocabulary import reads_as_event
from ..learners.likelihoods import DelayedCox
from ..study.sample import Sample
from .estimands import Cumulative, Estimand
from .followed import Followed
from .survival import Survival

_MOST_CAUSES = 8


@dataclass(frozen=True, kw_only=True)
class Cause(Followed):
    """One of the events that can end follow-up. `Survival` and `Recurrent` make these.

    Attributes
    ----------
    codes
        In the column `event`: its own, and then those of the outcomes named in `others`.
    """

    time: str
    event: str
    codes: tuple[str, ...]
    others: tuple[str, ...] = ()
    entry: str | None = None
    horizon: float | None = None
    origin: float = 0.0

    likelihood = DelayedCox()
    prediction_types = ("mean", "risk", "cumulative")
    curve = "risk"

    @property
    def columns(self) -> tuple[str, ...]:
        return self.time, self.event, *([] if self.entry is None else [self.entry])

    @property
    def rivals(self) -> tuple[str, ...]:
        return self.others

    @property
    def delayed(self) -> bool:
        return self.entry is not None or self.origin > 0

    @property
    def assumptions(self) -> tuple[str, ...]:
        total = (
            "The effect on a cause is the total one: a treatment can lower its risk by raising "
            "that of a competing cause, so read them together."
        )
        return (*super().assumptions, total) if self.others else super().assumptions

    @property
    def estimands(self) -> Sequence[Estimand]:
        return self.timed(Cumulative, "risk"), self.timed(Cumulative, "time_lost", at_end=False)

    def read(self, data: pd.DataFrame) -> FollowUp:
        codes, levels = labels(column(data, self.event))
        ends = np.append(pd.Index(self.codes).get_indexer(levels), np.nan)[codes]
        event, rival = np.where(np.isnan(ends), np.nan, ends == 0), np.maximum(ends, 0)
        return follow_up(read_times(data, self.time, self.entry), event, rival, self.origin)

    def prepare(self, observed: Events, sample: Sample) -> Cause:
        prepared = super().prepare(observed, sample)
        if (count := int(prepared.events(observed) @ (sample.weights > 0))) < 2:
            raise InputError(
                f"Column '{self.event}' is '{self.codes[0]}' in {rows(count)} by the horizon "
                f"{prepared.horizon:g}, and a risk needs at least 2. Merge it with another cause, "
                "or choose a later horizon."
            )
        return prepared

    def quantity(self, observed: Events) -> str:
        events = self.events(observed).sum()
        return f"The risk of '{self.name}' {self.period('by time')} ({events:,} events)"

    def describe(self, calibration: Mapping[str, Any]) -> str:
        notes = [f"'{self.event}' is '{self.codes[0]}' at '{self.time}'"]
        notes += [f"entry at '{self.entry}'"] if self.entry else []
        notes += [f"competing with {listing(self.others, _MOST_CAUSES)}"] if self.others else []
        return f"event ({'; '.join(notes)}), difference in risk {self.period('up to the horizon')}"


def causes_of(outcome: Survival, data: pd.DataFrame) -> list[Cause]:
    """List an outcome's causes, with the one that it names first."""
    if outcome.event_value is not None:
        raise InputError(f"'{outcome.name}' has both `event_value` and competing risks. Keep one.")
    status = outcome.status(data)
    levels = labels(status)[1]
    refuse_near_twins(status.name, levels)
    censored = _censoring_code(status, levels, outcome.censored)
    codes = [each for each in levels if each != censored]
    if outcome.cause is not None:
        if (own := label(outcome.cause)) not in codes:
            raise InputError(
                f"Column '{status.name}' has the cause '{own}' in 0 rows. Its causes are "
                f"{listing(codes)}, and '{censored}' is censoring."
            )
        codes.insert(0, codes.pop(codes.index(own)))
    if not 1 <= len(codes) <= _MOST_CAUSES:
        raise InputError(
            f"Column '{status.name}' must have 1 to {_MOST_CAUSES} causes, but has {len(codes)}. "
            "Check the column, or merge rare causes."
        )
    names = {code: _name(status, code) for code in codes}
    words = {code: outcome.label and f"{outcome.label}: {names[code]}" for code in codes}
    words = words if outcome.cause is None else {codes[0]: outcome.label}
    return [
        Cause(
            names[code],
            time=outcome.name,
            event=outcome.event,
            codes=(code, *(others := sorted(set(codes) - {code}))),
            others=tuple(names[each] for each in others),
            entry=outcome.entry,
            horizon=outcome.horizon,
            origin=outcome.origin,
            label=words.get(code),
            unit=outcome.unit,
        )
        for code in codes
    ]


def _name(status: pd.Series, code: str) -> str:
    words = value_label(status, code)
    return words if np.isnan(pd.to_numeric(words, errors="coerce")) else f"{status.name}_{code}"


def _censoring_code(status: pd.Series, levels: tuple[str, ...], given: object) -> str:
    """Where nobody is censored, the code may be in no row."""
    code, says = label(0 if given is None else given), {}
    for each in levels:
        says[each] = reads_as_event(value_label(status, each))
    unused = ["0", *map(label, getattr(status.dtype, "categories", ()))] * (given is not None)
    rivals = [each for each in levels if each != code and says[each] is False]
    if code not in (*levels, *unused) or (rivals and says.get(code) is not False):
        counts = np.bincount(labels(status)[0] + 1)[1:].tolist()
        found = ", ".join(
            f"'{each}' ({rows(count)})" for each, count in zip(levels[:9], counts, strict=False)
        )
        raise InputError(
            f"Column '{status.name}' has the codes {found}, and it is not clear which is censoring"
            f"{'' if given is None else f': it was given as {code!r}'}. Name it as "
            "`censored`, or in R make it the factor's first level."
        )
    if rivals:
        raise InputError(
            f"Column '{status.name}' has both '{code}' and {listing(rivals)}, which all read as "
            "censoring. Recode them as one, or rename any that is a cause."
        )
    return code

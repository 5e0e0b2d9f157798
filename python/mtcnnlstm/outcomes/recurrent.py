"""Events that can come again, until death or censoring."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..data.columns import column, refuse_rows
from ..data.indicators import event_indicator
from ..data.intervals import Intervals
from ..data.observed import Events, Recurrences
from ..data.times import follow_up
from ..learners.likelihoods import AndersenGill
from ..study.sample import Sample
from .causes import Cause
from .estimands import Cumulative, Estimand, RateWhileAlive
from .followed import Followed


@dataclass(frozen=True)
class Recurrent(Followed):
    """Recurrent events, in start-stop rows. The effect is on the mean number by the horizon.

    The fit has one row for each person, whose covariates are those of their earliest row. The
    estimand "rate" is that number over the mean time alive.

    Parameters
    ----------
    start, stop
        The columns of each row's interval. A person's intervals must follow one another. If the
        first starts after zero, that is delayed entry.
    event
        The column that is 1, true or yes where an interval ends in an event. It names the outcome.
    id
        The column that says whose row it is.
    terminal
        The column that is 1, true or yes where a person's last interval ends in death. Its risk is
        a further outcome, since a treatment can prevent events by shortening life.
    horizon, origin, label, unit
        As in `Survival`.

    Examples
    --------
    >>> Recurrent("start", "stop", "admitted", id="patient", terminal="died", horizon=2).name
    'admitted'
    """

    name: str = field(default="", kw_only=True, repr=False)
    start: str
    stop: str
    event: str
    id: str = field(kw_only=True)
    terminal: str | None = field(default=None, kw_only=True)
    horizon: float | None = field(default=None, kw_only=True)
    origin: float = field(default=0.0, kw_only=True)
    late: bool = field(default=False, kw_only=True, repr=False, compare=False)

    likelihood = AndersenGill()
    link_name = "log rate"
    prediction_types = ("mean", "risk", "cumulative")
    curve, recurs = "mean", True

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.event)
        super().__post_init__()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.start, self.stop, self.event, *self.rivals

    @property
    def rivals(self) -> tuple[str, ...]:
        return () if self.terminal is None else (self.terminal,)

    @property
    def delayed(self) -> bool:
        return self.late or self.origin > 0

    @property
    def assumptions(self) -> tuple[str, ...]:
        total = (
            "The dead have no more events, so a treatment can lower their number by shortening "
            "life: read it beside the risk of death."
        )
        return (*super().assumptions, total) if self.rivals else super().assumptions

    @property
    def estimands(self) -> Sequence[Estimand]:
        return self.timed(Cumulative, "mean"), self.timed(RateWhileAlive, "rate")

    @property
    def death(self) -> list[Cause]:
        """Its terminal event as an outcome, if it has one."""
        if self.terminal is None:
            return []
        cause = Cause(
            self.terminal,
            time=self.stop,
            event=self.terminal,
            codes=("1",),
            entry=self.start if self.late else None,
            horizon=self.horizon,
            origin=self.origin,
            unit=self.unit,
        )
        return [cause]

    def intervals(self, data: pd.DataFrame) -> tuple[Intervals, Array, Array]:
        """Read and check the rows, and say of each whether it ends in an event, and in death."""
        event, died = (
            np.zeros(len(data)) if name is None else event_indicator(column(data, name))[0]
            for name in (self.event, self.terminal)
        )
        rows = Intervals.read(data, self.id, self.start, self.stop, died)
        several = np.bincount(rows.person)[rows.person] > 1
        for name, values in zip(self.columns, [*rows.times, event, died], strict=False):
            remedy = "Fill it in, or end that person's follow-up before it."
            refuse_rows(np.isnan(values) & several, name, "is missing", remedy)
        refuse_rows(
            (died == 1) & (rows.last[rows.person] != np.arange(len(died))),
            self.terminal,
            "marks a death that further rows follow",
            "Nothing comes after death: remove those, or mark only each person's last row.",
        )
        return rows, event, died

    def read(self, data: pd.DataFrame) -> Recurrences:
        rows, event, died = self.intervals(data)
        span = np.array([rows.times[0, rows.first], rows.times[1, rows.last]])
        own = follow_up(span, (event + died)[rows.last], died[rows.last], self.origin)
        times = rows.padded(event == 1)
        times[np.isclose(times, self.origin, 1e-6, 0)] = self.origin
        times[~((times > own.entry[:, None]) & (times >= self.origin) & own.present[:, None])] = (
            np.nan
        )
        counts = np.sum(~np.isnan(times), axis=1) * 1.0
        return Recurrences(own.value, counts, own.entry, own.rival, times)

    def settled(self, data: pd.DataFrame) -> Recurrent:
        """Note whether anybody enters `late`."""
        rows = self.intervals(data)[0]
        return replace(self, late=bool(np.any(rows.times[0, rows.first] > 0)))

    def prepare(self, observed: Events, sample: Sample) -> Recurrent:
        prepared = super().prepare(observed, sample)
        self._require(prepared.events(observed) > 0, sample, "has an event by the horizon", 2)
        return prepared

    def quantity(self, observed: Events) -> str:
        events = self.events(observed).sum()
        return f"The mean number of '{self.name}' {self.period('by time')} ({events:,} events)"

    def describe(self, calibration: Mapping[str, Any]) -> str:
        until = f", until '{self.terminal}'" if self.terminal else ""
        return (
            f"recurrent events (a row for each '{self.id}'{until}), difference in the mean number "
            f"{self.period('up to the horizon')}"
        )

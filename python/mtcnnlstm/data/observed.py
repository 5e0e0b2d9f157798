"""What was recorded of an outcome, as arrays with an entry for each row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.arrays import Array


@dataclass(frozen=True)
class Values:
    """One number for each row, NaN where it is missing."""

    value: Array

    @property
    def present(self) -> Array:
        """Whether each row's outcome is known."""
        return ~np.isnan(self.value)

    def only(self, kept: Array) -> Self:
        """Make the outcome missing outside a mask."""
        return replace(self, value=np.where(kept, self.value, np.nan))

    def counted(self, weights: Array) -> Self:
        """Hide the values of rows with no weight, which must not even set a scale."""
        return self.only(weights > 0)

    def take(self, rows: Array) -> Self:
        """Keep some rows."""
        return type(self)(*(column[rows] for column in vars(self).values()))

    def where(self, chosen: Array, other: Self) -> Self:
        """Keep the chosen rows, and take the rest from `other`."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(np.where(chosen, *pair) for pair in pairs))


@dataclass(frozen=True)
class Counts(Values):
    """Counts, and the time at risk in which each arose."""

    exposure: Array


@dataclass(frozen=True)
class Events(Values):
    """Follow-up times, and 1 where follow-up ended in the event."""

    event: Array

    @property
    def ends(self) -> Array:
        """1 where follow-up ended in the event, 2 and up in each rival, and 0 in censoring."""
        return self.event

    def occurrences(self) -> tuple[Array, Array]:
        """Return the row and the time of each event."""
        rows = np.flatnonzero(self.present & (self.event == 1))
        return rows, self.value[rows]


@dataclass(frozen=True)
class FollowUp(Events):
    """Follow-up that may begin late, or end in a rival event.

    Attributes
    ----------
    entry
        A row is at risk after this time. It is negative if the row is at risk from the start.
    rival
        The number of the rival that ended follow-up, from 1, or else 0.
    """

    entry: Array
    rival: Array

    @property
    def ends(self) -> Array:
        return np.where(self.rival > 0, self.rival + 1, self.event)


@dataclass(frozen=True)
class Recurrences(FollowUp):
    """Events that do not end follow-up. `event` counts them, and NaN pads each row of `times`."""

    times: Array

    @property
    def ends(self) -> Array:
        return 2 * self.rival

    def occurrences(self) -> tuple[Array, Array]:
        rows, columns = np.nonzero(self.present[:, None] & ~np.isnan(self.times))
        return rows, self.times[rows, columns]

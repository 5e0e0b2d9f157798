"""Follow-up on a grid of times: who is at risk in each bin, and the baselines of what ends it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Array, own_arm
from ..data.observed import Events, FollowUp, Recurrences
from ..learners.tasks import Prediction
from ..numerics.hazards import Grid, baseline_hazards, in_bins, snapped
from ..study.sample import Sample


@dataclass(frozen=True)
class Binned:
    """Each row is at risk from its `first` bin to its `last`, and so never if that comes before.

    Attributes
    ----------
    ends
        As in `Events`, and 0 if follow-up outlasts the grid.
    owners, times
        The row and the time of each event on the grid, in the order of the rows.
    """

    grid: Grid
    exit: Array
    first: Array
    last: Array
    ends: Array
    owners: Array
    times: Array
    recurs: bool

    @classmethod
    def of(
        cls, observed: Events, horizon: float, also: Sequence[float] = (), **options: Any
    ) -> Binned:
        """Lay a grid over the follow-up, with the options of `Grid.over`."""
        known, marks, recurs = observed.present, [horizon, *also], isinstance(observed, Recurrences)
        exit, ends = snapped(np.nan_to_num(observed.value), marks), observed.ends * known
        entry = observed.entry if isinstance(observed, FollowUp) else np.full(len(exit), -1.0)
        owners, times = observed.occurrences()
        times, late = snapped(times, marks), entry[known & (entry >= 0)]
        cuts = np.concatenate([exit[known], times[: len(times) * recurs], late])
        events = np.concatenate([ends[known] > 0, np.ones(len(times) * recurs), 0 * late])
        grid = Grid.over(cuts, events, horizon, also, **options)
        ends, inside = (ends * (exit <= grid.edges[-1])).astype(int), times <= grid.edges[-1]
        last = np.where(ends > 0, np.searchsorted(grid.edges, exit), grid.nearest(exit))
        first = np.where(entry < 0, 0, grid.nearest(entry) + 1)
        first = np.where(ends > 0, np.minimum(first, last), first)
        return cls(grid, exit, first, last, ends, owners[inside], times[inside], recurs)

    @property
    def bins(self) -> Array:
        """The bin of each event."""
        return np.searchsorted(self.grid.edges, self.times)

    @property
    def counts(self) -> Array:
        """The events of each row."""
        return np.bincount(self.owners, minlength=len(self.exit)) * 1.0

    def events_of(self, rows: Array) -> Array:
        """Number the events of some rows, which are in order. Only their stretch is searched."""
        start, stop = np.searchsorted(self.owners, [rows[0], rows[-1] + 1])
        return start + np.flatnonzero(np.isin(self.owners[start:stop], rows))

    def strata(self, sample: Sample) -> tuple[Array, tuple[int, int]]:
        """Number each row's baseline, and give the shape of a table of those."""
        by_arm = sample.coding.strata
        return by_arm[sample.assigned.astype(int)], (by_arm.max() + 1, len(self.grid.edges))

    def hazards(self, prediction: Prediction, sample: Sample, weights: Array) -> Array:
        """Return the baselines of the event and of each rival, of shape (causes, arms, bins)."""
        (strata, shape), links = self.strata(sample), own_arm(prediction.links, sample.assigned).T
        each = [
            self._rates(link, strata, weights, shape)
            if self.recurs and cause == 1
            else baseline_hazards(
                self.first, self.last, self.ends == cause, link, strata, weights, shape
            )
            for cause, link in enumerate(links, 1)
        ]
        return np.array(each)[:, sample.coding.strata]

    def _rates(self, link: Array, strata: Array, weights: Array, shape: tuple[int, int]) -> Array:
        """Breslow's estimator, which is exact for events that do not end follow-up."""
        at_risk = in_bins(self.first, self.last, strata, weights * np.exp(link), shape)
        cells = strata[self.owners] * shape[1] + self.bins
        events = np.bincount(cells, weights[self.owners], at_risk.size).reshape(shape)
        return np.divide(events, at_risk, np.zeros(shape), where=at_risk > 0)

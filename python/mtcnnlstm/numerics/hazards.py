"""Baseline hazards and survival curves on a grid of times."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from .risk_sets import remaining

CHUNK = 2048
# A time may have been kept in single precision, or copied from a message.
ROUNDING = 1 + 1e-6
BINS = 100
_LINK_STEP = 0.05


@dataclass(frozen=True)
class Grid:
    """Bins of time: bin k is (edges[k - 1], edges[k]], and bin 0 is the origin alone.

    `centres` are the mean event times within the bins. With few distinct times each has its own
    bin, and nothing is approximated.
    """

    edges: Array
    centres: Array

    @classmethod
    def over(
        cls,
        time: Array,
        event: Array,
        horizon: float,
        also: Sequence[float] = (),
        to_end: bool = False,
        origin: float = 0.0,
        count: int = BINS,
    ) -> Grid:
        """Cut follow-up at its quantiles, up to the horizon or to its end, and `also` there."""
        parts = [time[time <= horizon], *([time[time > horizon]] if to_end else [])]
        cuts = (_cuts(each, count) for each in parts)
        edges = np.unique(np.concatenate([[origin, horizon], also, *cuts]))
        ended = time[(event == 1) & (time <= edges[-1])]
        bins = np.searchsorted(edges, ended)
        counts = np.bincount(bins, minlength=len(edges))
        lower = np.append(origin, edges[:-1])
        before_edge = np.bincount(bins, edges[bins] - ended, len(edges)) / np.maximum(counts, 1)
        return cls(edges, np.maximum(edges - before_edge, lower))

    def nearest(self, time: Array) -> Array:
        """Number the edge that is nearest to each time. The errors of such rounding cancel."""
        return np.searchsorted((self.edges[1:] + self.edges[:-1]) / 2, time)

    def areas(self, horizon: float) -> tuple[float, Array]:
        """Return `a` and `w` such that the RMST is a + w @ (survival at the edges up to it)."""
        centres = self.centres[self.edges <= horizon]
        return float(centres[0] - self.edges[0]), np.diff(np.append(centres, horizon))


def _cuts(time: Array, count: int) -> Array:
    distinct = np.unique(time)
    if len(distinct) <= count:
        return distinct
    return np.quantile(time, np.linspace(0, 1, count + 1)[1:], method="inverted_cdf")


def in_bins(
    first: Array, last: Array, cells: Array, values: Array, shape: tuple[int, int]
) -> Array:
    """Sum values over the rows at risk from bin `first` to `last`, in a table of (cells, bins)."""
    (count, bins), values = shape, values * (last >= first)

    def from_then(until: Array) -> Array:
        leaving = np.bincount(
            cells * bins + np.maximum(until, 0), values * (until >= 0), count * bins
        )
        return remaining(leaving.reshape(shape), axis=1)

    if not first.any():
        return from_then(last)
    at_risk = from_then(last) - from_then(np.minimum(first - 1, last))
    return np.where(at_risk > 1e-10 * from_then(last), at_risk, 0)


def baseline_hazards(
    first: Array,
    last: Array,
    ended: Array,
    link: Array,
    strata: Array,
    weights: Array,
    shape: tuple[int, int],
) -> Array:
    """Return the baseline cumulative hazard within each bin, of `shape` (strata, bins).

    Each solves: expected events among the rows at risk = observed events. With no covariates that
    is Kaplan-Meier, however heavy the ties, where Breslow's estimator is too low. Rows are grouped
    by rounded risk and take their group's mean, so the work is linear in rows.
    """
    link, (count, bins) = np.clip(link, -15, 15), shape
    step = np.round(link / _LINK_STEP).astype(int)
    lowest, groups = step.min(), np.ptp(step) + 1
    cell = strata * bins + np.maximum(last, 0)
    weights = weights * (last >= first)
    group = strata * groups + step - lowest
    total, size = (np.bincount(group, weights * each, count * groups) for each in (np.exp(link), 1))
    relative_hazard = (total / np.maximum(size, 1e-300)).reshape(count, 1, -1).repeat(bins, axis=1)
    at_risk = in_bins(first, last, group, weights, (count * groups, bins))
    at_risk = at_risk.reshape(count, groups, bins).swapaxes(1, 2)
    events = np.bincount(cell, weights * ended, count * bins).reshape(count, bins)
    events = np.minimum(events, at_risk.sum(axis=2) * (1 - 1e-6))
    hazards = np.zeros(shape)
    unsolved = events > 0
    # The left side is concave, so Newton's method climbs to the root from below.
    for _ in range(100):
        surviving = at_risk[unsolved] * np.exp(-hazards[unsolved, None] * relative_hazard[unsolved])
        gap = events[unsolved] - (at_risk[unsolved] - surviving).sum(axis=1)
        hazards[unsolved] += gap / np.sum(surviving * relative_hazard[unsolved], axis=1)
        unsolved[unsolved] = gap > 1e-7 * events[unsolved]
        if not unsolved.any():
            break
    return hazards


def survival_curves(link: Array, hazards: Array) -> Array:
    """Return survival at every edge under each arm, of shape (rows, arms, bins)."""
    return np.exp(-np.exp(link)[:, :, None] * hazards.cumsum(axis=1))


def accrual(relative: Array, hazards: Array, recurs: bool) -> tuple[Array, Array]:
    """Return the events expected in each bin of one who is alive then, and the chance of leaving.

    `relative` is of shape (causes, rows), and `hazards` (causes, bins, rows or 1). The first cause
    is the event, which ends follow-up unless it `recurs`.
    """
    expected = relative[:, None] * hazards
    chances = -np.expm1(-expected[int(recurs) :])
    leaving = chances.sum(axis=0)
    own = expected[0] if recurs else chances[0] / np.maximum(leaving, 1)
    return own, np.minimum(leaving, 1)


def increments(relative: Array, hazards: Array, recurs: bool) -> Array:
    """Return the events expected in each bin of one who starts, of shape (bins, rows)."""
    own, leaving = accrual(relative, hazards, recurs)
    own[1:] *= np.cumprod(1 - leaving[:-1], axis=0)
    return own


def snapped(time: Array, marks: Sequence[float] | Array) -> Array:
    """Move the times that differ from one of `marks` only by rounding error onto it."""
    marks = np.append(np.sort(marks), np.inf)
    nearest = marks[np.searchsorted(marks[:-1] * ROUNDING, np.nan_to_num(time))]
    return np.where(time * ROUNDING >= nearest, nearest, time)

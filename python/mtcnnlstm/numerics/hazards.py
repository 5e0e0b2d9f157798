"""Baseline hazards and survival curves on a grid of times."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from .risk_sets import remaining

CHUNK = 2048
# A time may have been kept in single precision, or copied from a message.
ROUNDING = 1 + 1e-6
_BINS = 100
_LINK_STEP = 0.05


@dataclass(frozen=True)
class Grid:
    """Bins of time: bin k is (edges[k - 1], edges[k]], and bin 0 is time zero alone.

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
    ) -> Grid:
        """Cut follow-up at its quantiles, up to the horizon or to its end, and `also` there."""
        parts = [time[time <= horizon], *([time[time > horizon]] if to_end else [])]
        edges = np.unique(np.concatenate([[0, horizon], also, *map(_cuts, parts)]))
        ended = time[(event == 1) & (time <= edges[-1])]
        bins = np.searchsorted(edges, ended)
        counts = np.bincount(bins, minlength=len(edges))
        lower = np.append(0, edges[:-1])
        before_edge = np.bincount(bins, edges[bins] - ended, len(edges)) / np.maximum(counts, 1)
        return cls(edges, np.maximum(edges - before_edge, lower))

    def place(self, time: Array, event: Array) -> tuple[Array, Array]:
        """Return the last bin in which each row is at risk, and whether its event is in it.

        A censored row moves to the nearest edge, so the errors of rounding cancel.
        """
        ended = (event == 1) & (time <= self.edges[-1])
        nearest = np.searchsorted((self.edges[1:] + self.edges[:-1]) / 2, time)
        return np.where(ended, np.searchsorted(self.edges, time), nearest), ended

    def areas(self, horizon: float) -> tuple[float, Array]:
        """Return `a` and `w` such that the RMST is a + w @ (survival at the edges up to it)."""
        centres = self.centres[self.edges <= horizon]
        return float(centres[0]), np.diff(np.append(centres, horizon))


def _cuts(time: Array) -> Array:
    distinct = np.unique(time)
    if len(distinct) <= _BINS:
        return distinct
    return np.quantile(time, np.linspace(0, 1, _BINS + 1)[1:], method="inverted_cdf")


def baseline_hazards(
    last: Array, ended: Array, link: Array, strata: Array, weights: Array, shape: tuple[int, int]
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
    weights = weights * (last >= 0)
    group = strata * groups + step - lowest
    total, size = (np.bincount(group, weights * each, count * groups) for each in (np.exp(link), 1))
    relative_hazard = (total / np.maximum(size, 1e-300)).reshape(count, 1, -1).repeat(bins, axis=1)
    leaving = np.bincount(cell * groups + step - lowest, weights, count * bins * groups)
    at_risk = remaining(leaving.reshape(count, bins, groups), axis=1)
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


def snapped(time: Array, marks: Sequence[float] | Array) -> Array:
    """Move the times that differ from one of `marks` only by rounding error onto it."""
    marks = np.append(np.sort(marks), np.inf)
    nearest = marks[np.searchsorted(marks[:-1] * ROUNDING, np.nan_to_num(time))]
    return np.where(time * ROUNDING >= nearest, nearest, time)

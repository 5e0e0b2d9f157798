"""The doubly robust residuals of censored times.

With Y marking the bins at risk, and K the weight of `followed`, that of survival to edge j is

    r[j] = (1 - h[j]) * r[j - 1] - (ended in bin j - Y[j] * h[j]) / K[j],

where h is the modelled chance that follow-up ends in an event in a bin. This equals AIPW with the
censoring martingale term, but never divides by a survival probability. If one who is alive expects
c[j] events of some kind in a bin, the residual of the events there is

    r[j - 1] * c[j] + (events in bin j - Y[j] * c[j]) / K[j].

Every estimand is a weighted sum of one of these over the bins, and so is its residual.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.arrays import Array, of_arm, own_arm
from ..data.observed import Events, FollowUp
from ..inference.estimates import PROBABILITY, Support
from ..numerics.hazards import BINS, accrual, increments
from ..study.sample import Sample
from .binned import Binned
from .followed import Part, by_part
from .residuals import Nuisance, Residuals

# A small study affords a bin for each time, so that nothing is rounded.
_MOST_CELLS = 2_000_000
_STEP, _LEAST_DERIVATIVE = 1e-4, 0.02


def censored_residuals(
    observed: Events,
    sample: Sample,
    nuisance: Nuisance,
    span: tuple[float, float],
    times: Sequence[float] | None = None,
) -> Residuals:
    """Return the residuals of survival at each of `times`, or else of the RMST over the `span`."""
    binned = _binned(observed, sample, span, times)
    grid, ended, last = binned.grid, binned.ends > 0, binned.last
    if times is None:
        start, widths = grid.areas(span[1])
        combine, support = widths[:, None], _of_time(span)
    else:
        start, support = 0.0, PROBABILITY
        combine = (grid.edges[:, None] == np.asarray(times)).astype(float)
    fitted, derivative = np.empty((2, len(last), sample.coding.arms, combine.shape[1]))
    residual = np.empty((len(last), combine.shape[1]))

    def fill(part: Part) -> None:
        rows = part.rows
        residual[rows] = _paths(binned, part, sample, nuisance)[1].T @ combine
        relative = np.exp(nuisance.prediction.link[rows])
        for arm, cumulative in enumerate(part.hazards[0].cumsum(axis=1)):
            survival = np.exp(np.outer(-relative[:, arm], cumulative))
            fitted[rows, arm] = start + survival @ combine
            derivative[rows, arm] = -relative[:, [arm]] * (
                survival @ (cumulative[:, None] * combine)
            )
        if times is None:  # An event counts at its own time, not at the centre of its bin.
            exact = np.where(ended[rows], binned.exit[rows] - grid.centres[last[rows]], 0)
            residual[rows, 0] += exact / part.followed[last[rows], np.arange(len(rows))]

    floored = by_part(fill, binned, observed.present, sample, nuisance)
    residual[~observed.present] = np.nan
    return Residuals(fitted, residual, derivative, support, ended * 1.0, floored=floored)


def cumulative_residuals(
    observed: Events,
    sample: Sample,
    nuisance: Nuisance,
    span: tuple[float, float],
    times: Sequence[float] | None = None,
) -> Residuals:
    """Return the residuals of the events by each of `times`, or else of the time lost to them."""
    binned = _binned(observed, sample, span, times)
    grid, bins, count = binned.grid, binned.bins, len(binned.exit)
    if times is None:
        combine, support = span[1] - grid.centres[:, None], _of_time(span)
    else:
        combine = (grid.edges[:, None] <= np.asarray(times)).astype(float)
        support = Support(0, np.inf, 1) if binned.recurs else PROBABILITY
    fitted, moved = np.empty((2, count, sample.coding.arms, combine.shape[1]))
    residual = np.empty((count, combine.shape[1]))

    def fill(part: Part) -> None:
        rows = part.rows
        expected, survival, exposure = _paths(binned, part, sample, nuisance)
        residual[rows] = (
            expected * (np.pad(survival[:-1], [(1, 0), (0, 0)]) - exposure)
        ).T @ combine
        mine = binned.events_of(rows)
        worth = span[1] - binned.times[mine, None] if times is None else combine[bins[mine]]
        followed = part.followed[bins[mine], np.searchsorted(rows, binned.owners[mine])]
        np.add.at(residual, binned.owners[mine], worth / followed[:, None])
        for arm, relative in enumerate(np.exp(nuisance.prediction.take(rows).links).swapaxes(0, 1)):
            for result, step in ((fitted, 0), (moved, _STEP)):
                factor = np.exp(step * np.eye(relative.shape[1])[0])
                each = increments(
                    (relative * factor).T, part.hazards[:, arm, :, None], binned.recurs
                )
                result[rows, arm] = each.T @ combine

    floored = by_part(fill, binned, observed.present, sample, nuisance)
    residual[~observed.present], derivative = np.nan, (moved - fitted) / _STEP
    # An arm without events must still have weights.
    derivative = np.maximum(derivative, _LEAST_DERIVATIVE * derivative.mean(axis=(0, 1)) + 1e-12)
    return Residuals(fitted, residual, derivative, support, binned.counts, floored=floored)


def followed_at(
    observed: Any, sample: Sample, nuisance: Nuisance, span: tuple[float, float]
) -> Array:
    """Return each row's chance of being followed at the end of the `span`, if alive."""
    chance = np.empty(len(sample))

    def fill(part: Part) -> None:
        chance[part.rows] = np.minimum(part.modelled[-1], 1)

    by_part(fill, _binned(observed, sample, span), observed.present, sample, nuisance)
    return chance


def _binned(
    observed: Events,
    sample: Sample,
    span: tuple[float, float],
    times: Sequence[float] | None = None,
) -> Binned:
    most = _MOST_CELLS // (len(sample) * sample.coding.arms) * isinstance(observed, FollowUp)
    return Binned.of(observed, span[1], times or (), origin=span[0], count=max(most, BINS))


def _of_time(span: tuple[float, float]) -> Support:
    """An event costs a share of the span, whose root mean square is this if it is uniform."""
    return Support(0, span[1] - span[0], (span[1] - span[0]) / 3**0.5)


def _paths(
    binned: Binned, part: Part, sample: Sample, nuisance: Nuisance
) -> tuple[Array, Array, Array]:
    """Return c, r and Y / K, each of shape (bins, rows)."""
    rows, assigned = part.rows, sample.assigned[part.rows]
    relative = own_arm(np.exp(nuisance.prediction.take(rows).links), assigned).T
    hazards = np.array([of_arm(each, assigned).T for each in part.hazards])
    expected, leaving = accrual(relative, hazards, binned.recurs)
    bins, last = np.arange(len(leaving))[:, None], binned.last[rows]
    exposure = ((bins >= binned.first[rows]) & (bins <= last)) / part.followed
    path = exposure * (leaving - ((bins == last) & (binned.ends[rows] > 0)))
    for j in range(1, len(path)):
        path[j] += (1 - leaving[j]) * path[j - 1]
    return expected, path, exposure

"""The doubly robust residual of a censored time.

The residual of survival to edge j follows the recursion

    r[j] = (1 - h[j]) * r[j - 1] - (event in bin j - at risk in bin j * h[j]) / G[j - 1],

where h is the modelled chance of the event in a bin and G that of being uncensored. This equals
AIPW with the censoring martingale term, but never divides by a survival probability. The RMST is
an area under survival, so its residual is the same area under r.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..core.arrays import Array, chunks, of_arm, own_arm
from ..data.observed import Events
from ..inference.estimates import PROBABILITY, Support
from ..numerics.hazards import CHUNK, Grid, baseline_hazards, snapped
from ..study.sample import Sample
from .residuals import Nuisance, Residuals

UNCENSORED_FLOOR = 0.02
_LEAST_WEIGHT_CAP = 4


def censored_residuals(
    observed: Events,
    sample: Sample,
    nuisance: Nuisance,
    horizon: float,
    times: Sequence[float] | None = None,
) -> Residuals:
    """Return the residuals of survival at each of `times`, or else those of the RMST."""
    time, grid, last, ended = _placed(observed, horizon, () if times is None else times)
    if times is None:
        start, widths = grid.areas(horizon)
        # An event costs a share of the horizon, whose root mean square is this if it is uniform.
        combine, support = widths[:, None], Support(0, horizon, horizon / 3**0.5)
    else:
        start, support = 0.0, PROBABILITY
        combine = (grid.edges[:, None] == np.asarray(times)).astype(float)
    fitted, derivative = np.empty((2, len(last), sample.coding.arms, combine.shape[1]))
    residual, floored = np.empty((len(last), combine.shape[1])), 0
    assigned, link = sample.assigned, nuisance.prediction.link
    # No row outweighs its arm's usual weight by more than a factor that grows with the rows.
    cap = max(_LEAST_WEIGHT_CAP, len(last) ** 0.2)
    for rows, hazards, uncensored, usual in _parts(grid, last, ended, observed, sample, nuisance):
        uncensored, relative_hazard = np.maximum(uncensored, usual / cap), np.exp(link[rows])
        at_last = uncensored[last[rows], np.arange(len(rows))]
        floored += int(np.sum((at_last < UNCENSORED_FLOOR) & observed.present[rows]))
        chance = -np.expm1(
            -own_arm(relative_hazard, assigned[rows]) * of_arm(hazards, assigned[rows]).T
        )
        inverse = 1 / np.maximum(uncensored, UNCENSORED_FLOOR)
        residual[rows] = _residual_paths(chance, inverse, last[rows], ended[rows]).T @ combine
        for arm, cumulative in enumerate(hazards.cumsum(axis=1)):
            survival = np.exp(np.outer(-relative_hazard[:, arm], cumulative))
            fitted[rows, arm] = start + survival @ combine
            derivative[rows, arm] = -relative_hazard[:, [arm]] * (
                survival @ (cumulative[:, None] * combine)
            )
        if times is None:  # An event counts at its own time, not at the centre of its bin.
            exact = np.where(ended[rows], time[rows] - grid.centres[last[rows]], 0)
            residual[rows, 0] += exact / np.maximum(at_last, UNCENSORED_FLOOR)
    residual[~observed.present] = np.nan
    return Residuals(fitted, residual, derivative, support, ended * 1.0, floored=floored)


def uncensored_at(observed: Any, sample: Sample, nuisance: Nuisance, horizon: float) -> Array:
    """Return each row's chance of staying uncensored until the horizon."""
    _, grid, last, ended = _placed(observed, horizon, ())
    chance = np.empty(len(last))
    for rows, _, uncensored, _ in _parts(grid, last, ended, observed, sample, nuisance):
        chance[rows] = uncensored[-1]
    return chance


def _placed(
    observed: Events, horizon: float, also: Sequence[float]
) -> tuple[Array, Grid, Array, Array]:
    known, time = observed.present, snapped(np.nan_to_num(observed.value), [horizon, *also])
    grid = Grid.over(time[known], observed.event[known], horizon, also)
    return time, grid, *grid.place(time, observed.event * known)


def _parts(
    grid: Grid, last: Array, ended: Array, observed: Events, sample: Sample, nuisance: Nuisance
) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Yield some rows, the event's baseline hazards, and two versions of G, of shape (bins, rows).

    The first is given the covariates, and the second is Kaplan-Meier's in the row's arm.
    """
    by_arm, flat = sample.coding.strata, np.zeros(len(last))
    strata, shape = by_arm[sample.assigned.astype(int)], (by_arm.max() + 1, len(grid.edges))
    link = own_arm(nuisance.prediction.link, sample.assigned)
    censoring = flat if nuisance.censoring is None else nuisance.censoring
    for own, others in nuisance.parts():
        weights = sample.weights * (observed.present & others)
        hazards = baseline_hazards(last, ended, link, strata, weights, shape)[by_arm]
        # Censoring at an edge comes after the events of its bin.
        lost, lost_by_all = (
            baseline_hazards(last - ended, ~ended, each, strata, weights, shape)[:, :-1]
            for each in (censoring, flat)
        )
        before, usual = np.pad(np.cumsum([lost, lost_by_all], axis=2), [(0, 0), (0, 0), (1, 0)])
        usual, members = np.exp(-usual), np.flatnonzero(own)
        for part in chunks(len(members), CHUNK):
            rows = members[part]
            uncensored = np.exp(-np.exp(censoring[rows]) * before[strata[rows]].T)
            yield rows, hazards, uncensored, usual[strata[rows]].T


def _residual_paths(chance: Array, inverse: Array, last: Array, ended: Array) -> Array:
    bins = np.arange(len(chance))[:, None]
    path = ((bins <= last) * chance - ((bins == last) & ended)) * inverse
    for j in range(1, len(path)):
        path[j] += (1 - chance[j]) * path[j - 1]
    return path

"""The doubly robust score of a censored time.

The residual of survival to edge j follows the recursion

    r[j] = (1 - h[j]) * r[j - 1] - (event in bin j - at risk in bin j * h[j]) / G[j - 1],

where h is the modelled chance of the event in a bin and G that of being uncensored. This equals
AIPW with the censoring martingale term, but never divides by a survival probability. The RMST is
an area under survival, so its residual is the same area under r.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array, chunks, own_arm
from .aipw import Nuisance, Scores
from .hazards import CHUNK, Grid, baseline_hazards, survival_curves

if TYPE_CHECKING:
    from ..inputs.sample import Sample
    from ..outcomes import Observed

UNCENSORED_FLOOR = 0.02


def censored_scores(
    observed: Observed,
    sample: Sample,
    nuisance: Nuisance,
    horizon: float,
    times: Sequence[float] | None = None,
) -> list[Scores]:
    """Return the scores of survival at each of `times`, or else those of the RMST."""
    grid, last, ended = _placed(observed, horizon, () if times is None else times)
    if times is None:
        start, widths = grid.areas(horizon)
        combine = widths[:, None]
    else:
        start, combine = 0.0, (grid.edges[:, None] == np.asarray(times)).astype(float)
    fitted = np.empty((combine.shape[1], len(last), 2))
    residual = np.empty((combine.shape[1], len(last)))
    floored = 0
    treated, link = sample.treated, nuisance.prediction.link
    for rows, hazards, uncensored in _folds(grid, last, ended, observed, sample, nuisance):
        chance = -np.expm1(-np.exp(own_arm(link[rows], treated[rows])) * hazards[treated[rows]].T)
        at_last = uncensored[last[rows], np.arange(len(rows))]
        floored += int(np.sum((at_last < UNCENSORED_FLOOR) & observed.present[rows]))
        inverse = 1 / np.maximum(uncensored, UNCENSORED_FLOOR)
        path = _residual_paths(chance, inverse, last[rows], ended[rows])
        fitted[:, rows] = start + np.moveaxis(survival_curves(link[rows], hazards) @ combine, 2, 0)
        residual[:, rows] = combine.T @ path
        if times is None:  # An event counts at its own time, not at the centre of its bin.
            exact = np.where(ended[rows], observed.value[rows] - grid.centres[last[rows]], 0)
            residual[:, rows] += exact / np.maximum(at_last, UNCENSORED_FLOOR)
    residual[:, ~observed.present] = np.nan
    return [
        nuisance.scores(*parts, treated, floored) for parts in zip(fitted, residual, strict=True)
    ]


def uncensored_at(observed: Observed, sample: Sample, nuisance: Nuisance, horizon: float) -> Array:
    """Return each row's held-out chance of staying uncensored until the horizon."""
    grid, last, ended = _placed(observed, horizon, ())
    chance = np.empty(len(last))
    for rows, _, uncensored in _folds(grid, last, ended, observed, sample, nuisance):
        chance[rows] = uncensored[-1]
    return chance


def _placed(observed: Observed, horizon: float, also: Sequence[float]) -> tuple[Grid, Array, Array]:
    known = observed.present
    grid = Grid.over(observed.value[known], observed.extra[known], horizon, also)
    return grid, *grid.place(np.nan_to_num(observed.value), observed.extra * known)


def _folds(
    grid: Grid, last: Array, ended: Array, observed: Observed, sample: Sample, nuisance: Nuisance
) -> Iterator[tuple[Array, Array, Array]]:
    """Yield some rows of a fold, the event's baseline hazards, and G of shape (bins, rows).

    Both baselines come from the other folds alone.
    """
    treated, bins = sample.treated, len(grid.edges)
    link = own_arm(nuisance.prediction.link, treated)
    censoring = np.zeros(len(last)) if nuisance.censoring is None else nuisance.censoring
    for fold in np.unique(nuisance.folds):
        weights = sample.weights * (observed.present & (nuisance.folds != fold))
        hazards = baseline_hazards(last, ended, link, treated, weights, bins)
        # Censoring at an edge comes after the events of its bin.
        lost = baseline_hazards(last - ended, ~ended, censoring, treated, weights, bins)
        before = np.pad(lost.cumsum(axis=1)[:, :-1], [(0, 0), (1, 0)])
        held_out = np.flatnonzero(nuisance.folds == fold)
        for part in chunks(len(held_out), CHUNK):
            rows = held_out[part]
            yield rows, hazards, np.exp(-np.exp(censoring[rows]) * before[treated[rows]].T)


def _residual_paths(chance: Array, inverse: Array, last: Array, ended: Array) -> Array:
    bins = np.arange(len(chance))[:, None]
    path = ((bins <= last) * chance - ((bins == last) & ended)) * inverse
    for j in range(1, len(path)):
        path[j] += (1 - chance[j]) * path[j - 1]
    return path

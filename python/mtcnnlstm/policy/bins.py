"""The covariates in ordered bins, with the condition that each cut between bins stands for."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..data.conditions import Condition
from ..data.covariates import Covariate, Covariates
from ..inference.estimates import totals

_MOST_COLUMNS = 30
# Every column gets the fewest bins, and the further ones go to those that the reward follows.
_FEWEST_BINS, _FURTHER_BINS, _MOST_BINS = 12, 300, 150


@dataclass(frozen=True)
class Binned:
    """A covariate's rows in ordered bins. Condition k holds in the bins up to k."""

    codes: Array
    conditions: list[Condition]


def binned(covariates: Covariates, rewards: Array, shares: Array) -> list[Binned]:
    """Bin the covariates, for rewards of shape (rows, arms other than the reference).

    One with gaps comes twice, with those first and with them last. With several such arms, a
    category comes once for each arm and for the reference, in the order of its lead over the rest.
    """
    columns = [(item, covariates.values[:, span.start]) for item, span in covariates.spans()]
    if not columns:
        return []
    if rewards.shape[1] > 1:
        rewards = np.pad(rewards, [(0, 0), (1, 0)])
        rewards -= rewards.mean(axis=1, keepdims=True)
    centred = rewards - np.outer(shares, rewards.sum(axis=0))
    coarse = [
        _orderings(item, own, rewards, shares, _FEWEST_BINS)[0].codes for item, own in columns
    ]
    squares = [totals(centred, c).T ** 2 / (np.bincount(c, shares) + 1e-300) for c in coarse]
    strength = np.sqrt([each.sum() for each in squares]) + 1e-300
    kept = np.sort(np.argsort(-strength, kind="stable")[:_MOST_COLUMNS])
    bins = np.minimum(_FEWEST_BINS + _FURTHER_BINS * strength / strength[kept].sum(), _MOST_BINS)
    return [
        each
        for j in kept
        for each in _orderings(columns[j][0], columns[j][1], rewards, shares, int(bins[j]))
    ]


def _orderings(
    item: Covariate, values: Array, rewards: Array, shares: Array, bins: int
) -> list[Binned]:
    gaps = np.isnan(values)
    if item.kind == "category":
        return [_by_reward(item, values, each, shares) for each in rewards.T]
    cuts = _round_cuts(values[~gaps], bins, whole=item.kind == "date")
    codes = np.searchsorted(cuts, values)
    sole = (0, 1) if np.isin(values[~gaps], (0, 1)).all() else (None, None)
    if not gaps.any():
        return [Binned(codes, [Condition(item, cut, sole=sole) for cut in cuts])]
    first = [Condition(item, cut, missing=True, sole=sole) for cut in [-np.inf, *cuts]]
    last = [Condition(item, cut, missing=False, sole=sole) for cut in cuts]
    return [Binned(np.where(gaps, 0, codes + 1), first), Binned(codes, last)]


def _by_reward(item: Covariate, values: Array, rewards: Array, shares: Array) -> Binned:
    """Order the levels, and being missing, by their mean reward."""
    gap = len(item.levels)
    level = np.nan_to_num(values, nan=gap).astype(int)
    means = np.bincount(level, rewards, gap) / (np.bincount(level, shares, gap) + 1e-300)
    order = np.argsort(means, kind="stable").tolist()
    conditions = [
        Condition(
            item,
            levels=tuple(each for each in order[:end] if each != gap),
            missing=gap in order[:end] if gap in order else None,
        )
        for end in range(1, len(order))
    ]
    return Binned(np.argsort(order)[level], conditions)


def _round_cuts(values: Array, bins: int, whole: bool) -> Array:
    """Cut at quantiles, with as few digits as keep them apart, so the printed rule is the rule."""
    points = np.unique(values)
    if len(points) > bins:
        points = np.unique(np.quantile(values, np.arange(1, bins + 1) / bins, method="lower"))
    steps = np.maximum(10.0 ** np.floor(np.log10(np.diff(points))), whole)
    cuts = np.ceil(np.round(points[:-1] / steps, 6)) * steps
    return np.unique([float(f"{cut + 0.0:.12g}") for cut in cuts])

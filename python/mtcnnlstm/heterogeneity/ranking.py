"""Rank-weighted average treatment effects (RATE), and the curve that they summarise.

The targeting operator characteristic (TOC) at a share q is the average effect among the q ranked
first, less the average effect in all. AUTOC is the area under it, and Qini the area under q TOC(q).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.errors import InputError
from ..crossfit.state import CrossFit
from ..data.columns import numbers, refuse_rows
from ..effects.groups import baseline_column
from ..effects.options import Names, PairedMeasure, as_numbers, paired_measures, tabulated
from ..inference.estimates import Estimates, degrees_of_freedom
from ..inference.intervals import interval_table
from ..inference.pooling import combined, pooled
from ..inference.rubin import rubin
from ..scores.aipw import RowScores
from .folds import DEPENDENCE, fold_rows, one_sided, varying_effect

AREAS = ("autoc", "qini")
_HALF_SAMPLES = 200


def rate(
    fit: CrossFit,
    priority: str | None = None,
    *,
    descending: bool = True,
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    level: float = 0.95,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Measure how well a ranking finds the people with the largest effects.

    There are two terms: "autoc" stresses the top of the ranking, and "qini" all of it. The
    p-values test that the ranking is no better than chance, as it is without heterogeneity.

    Parameters
    ----------
    priority
        A numeric column to rank by, made without these outcomes. By default, the held-out
        predicted effect, ranked within each fold.
    descending
        Whether the largest values come first. If false the smallest do, and the test is whether
        those rows have the most negative effects.
    estimand, horizon, outcomes, level, data
        As in `ate`.

    Examples
    --------
    >>> list(fit.rate(outcomes="y2")["term"])
    ['autoc', 'qini']
    """
    rankings = _rankings(fit, priority, descending, data)
    return tabulated(
        paired_measures(fit, outcomes, estimand, horizon),
        lambda one: areas(_scored(fit, rankings, one), level),
    )


def toc(
    fit: CrossFit,
    priority: str | None = None,
    *,
    shares: ArrayLike | None = None,
    descending: bool = True,
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    level: float = 0.95,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Estimate the average effect among those ranked first, less the average effect in all.

    `shares` are the proportions taken, by default 0.1, 0.15, ..., 1. The intervals hold one at a
    time. The other options are those of `rate`.

    Examples
    --------
    >>> list(fit.toc(shares=[0.25, 0.5], outcomes="y2")["share"])
    [0.25, 0.5]
    """
    at = np.arange(2, 21) / 20 if shares is None else as_numbers("shares", shares)
    if not np.all((at > 0) & (at <= 1)):
        raise InputError("`shares` must be above 0 and at most 1.")
    rankings = _rankings(fit, priority, descending, data)

    def table(measure: PairedMeasure) -> pd.DataFrame:
        parts = [each.estimates(splits, at)[0] for each, splits in _scored(fit, rankings, measure)]
        curve = rubin(parts).take(len(AREAS) + np.arange(len(at)))
        return pd.DataFrame({"share": at}).join(
            interval_table(curve, level).drop(columns="p_value")
        )

    return tabulated(paired_measures(fit, outcomes, estimand, horizon), table)


@dataclass(frozen=True)
class Ranking:
    """How to rank: by `priority`, or by predicted effect within each split's folds."""

    folds: Sequence[Array]
    weights: Array
    clusters: Array | None = None
    priority: Array | None = None
    sign: int = 1

    def estimates(
        self, splits: Sequence[RowScores], shares: Array
    ) -> tuple[Estimates, list[list[Estimates]]]:
        """Estimate the two areas and the curve at `shares`: overall, and in each fold."""
        overall, by_fold = [], []
        for scores, folds in zip(splits, self.folds, strict=True):
            members = fold_rows(folds, self.weights, self.clusters)
            parts = [self._fold(scores, rows, shares) for rows in members]
            sizes = np.array([self.weights[rows].sum() for rows in members]) / self.weights.sum()
            covariance = np.tensordot(sizes**2, [part.covariance for part in parts], 1)
            overall.append(
                Estimates(
                    sizes @ [part.value for part in parts],
                    covariance * (DEPENDENCE if len(parts) > 1 else 1),
                    np.sum([part.df for part in parts], axis=0),
                )
            )
            by_fold.append(parts)
        return pooled(overall), by_fold

    def _fold(self, scores: RowScores, rows: Array, shares: Array) -> Estimates:
        """Ranks are estimated too, so the covariance comes from half-samples."""
        priority = varying_effect(scores, rows) if self.priority is None else self.priority[rows]
        ties = np.unique(-self.sign * priority, return_inverse=True)[1]
        rows, ties = rows[np.argsort(ties, kind="stable")], np.sort(ties)
        effect, weights = scores.effect[rows], self.weights[rows]
        units = np.unique(rows if self.clusters is None else self.clusters[rows], False, True)[1]
        count, rng = units.max() + 1, np.random.default_rng(0)
        halves = []
        for _ in range(_HALF_SAMPLES):
            kept = np.flatnonzero(rng.permutation(count)[units] < count // 2)
            halves.append(_summaries(effect[kept], weights[kept], ties[kept], shares))
        covariance = np.cov(halves, rowvar=False) * (count // 2) / (count - count // 2)
        value = _summaries(effect, weights, ties, shares)
        return Estimates(value, covariance, _degrees(scores, rows, weights, units, shares))


def areas(
    imputations: Sequence[tuple[Ranking, Sequence[RowScores]]], level: float = 0.95
) -> pd.DataFrame:
    """Tabulate AUTOC and Qini, from each imputation's ranking and its splits' scores."""
    results = [ranking.estimates(splits, np.empty(0)) for ranking, splits in imputations]
    overall, first = rubin([each for each, _ in results]), imputations[0][0]
    table = pd.DataFrame({"term": AREAS}).join(interval_table(overall, level))
    # A fixed ranking has one test, whatever the splits.
    tested = [split for _, by_fold in results for split in by_fold]
    tested = tested if first.priority is None else [[overall]]
    signed = [[replace(each, value=first.sign * each.value) for each in split] for split in tested]
    table["p_value"] = [
        combined([[one_sided(each, j) for each in split] for split in signed])
        for j in range(len(AREAS))
    ]
    return table


def _scored(
    fit: CrossFit, rankings: Sequence[Ranking], measure: PairedMeasure
) -> list[tuple[Ranking, Sequence[RowScores]]]:
    scores = (list(map(measure.scores, each.replicates)) for each in fit.imputations)
    return list(zip(rankings, scores, strict=True))


def _degrees(scores: RowScores, rows: Array, weights: Array, units: Array, shares: Array) -> Array:
    """Return the effective degrees of freedom of the two areas and of the curve at `shares`.

    They can be small, since a few rows at the top of a ranking carry much of the variance.
    """
    rank = (np.cumsum(weights) - weights / 2) / weights.sum()
    chances = np.abs(1 - scores.treated - scores.propensity) * scores.pair_chance
    inverse = weights * (scores.in_pair / chances)[rows]
    stress = [-np.log(rank) - 1, 0.5 - rank, *((rank <= q) / q - 1 for q in shares)]
    df = [
        degrees_of_freedom(inverse * each, units) if (inverse * each).any() else np.inf
        for each in stress
    ]
    return 1 / (1 / np.array(df) + 1 / _HALF_SAMPLES)


def _summaries(effect: Array, weights: Array, ties: Array, shares: Array) -> Array:
    """Return AUTOC, Qini and the TOC of rows in ranked order. Tied rows share their mean score."""
    if ties[0] == ties[-1]:
        return np.zeros(len(AREAS) + len(shares))
    weights = weights / weights.sum()
    excess = weights * (effect - weights @ effect)
    gain = np.cumsum(weights * np.bincount(ties, excess)[ties] / np.bincount(ties, weights)[ties])
    taken = np.cumsum(weights)
    curve = np.interp(shares, np.append(0, taken), np.append(0, gain)) / shares * (shares < 1)
    return np.concatenate([[weights @ (gain / taken), weights @ gain], curve])


def _rankings(
    fit: CrossFit, priority: str | None, descending: bool, data: pd.DataFrame | None
) -> list[Ranking]:
    """Return one for each imputation."""
    rows, sign = (fit.sample.weights, fit.sample.clusters), 1 if descending else -1
    folds = [[split.folds for split in each.splits] for each in fit.imputations]
    if priority is None:
        return [Ranking(own, *rows, None, sign) for own in folds]
    values = numbers(baseline_column(fit, priority, data)).reshape(len(folds), -1)
    refuse_rows(np.isnan(values[0]), priority, "is missing", "Give every row a priority.")
    return [
        Ranking([0 * each for each in own], *rows, values[j], sign) for j, own in enumerate(folds)
    ]

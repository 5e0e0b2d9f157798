"""Sorted group average treatment effects: groups of equal size, by held-out predicted effect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, checked_count, require_level
from ..crossfit.replicate import Replicate
from ..crossfit.state import CrossFit
from ..effects.folds import fold_effects
from ..effects.history_summaries import summarised
from ..effects.imputations import mean_over_imputations
from ..effects.options import Names, PairedMeasure, labelled_arms, paired_measures, tabulated
from ..features.columns import Columns
from ..inference.estimates import Estimates, count_units
from ..inference.intervals import interval_table
from ..inference.least_squares import regress
from ..inference.rubin import rubin
from .folds import fold_rows, varying_effect

_FEWEST_IN_ARM = 5


def cate_groups(
    fit: CrossFit,
    groups: int = 5,
    *,
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Estimate the average effect in groups of rising predicted effect.

    Rows are ranked within their fold, by models that never saw it, so the groups differ only if
    the predictions carry information. Group 1 has the lowest effects: for an outcome that is a
    harm, those are the greatest benefits.

    Parameters
    ----------
    groups
        How many, of equal size.
    estimand, horizon, outcomes, level
        As in `ate`. The intervals hold one at a time.

    Returns
    -------
    A row per outcome and `group`, with the estimate, its interval, the mean `predicted` effect and
    the number of `rows`.

    Examples
    --------
    >>> list(fit.cate_groups(3, outcomes="y2")["group"])
    [1, 2, 3]
    >>> list(fit.cate_groups_test(3)["term"].unique())
    ['3 - 1']
    >>> fit.cate_groups_profile(3, outcomes="y2").shape
    (18, 6)
    """
    require_level(level)

    def table(measure: PairedMeasure) -> pd.DataFrame:
        weights, predicted, sizes = fit.sample.weights, [], []
        for each in fit.imputations:
            ranking = _Sorted.of(each, measure, groups)
            for replicate in each.replicates:
                member, effect = ranking.members(replicate), measure.scores(replicate).predicted
                predicted.append((weights * effect) @ member / (weights @ member))
                sizes.append(member.sum(axis=0))
        return (
            pd.DataFrame({"group": np.arange(groups) + 1})
            .join(interval_table(_effects(fit, measure, groups), level))
            .assign(predicted=np.mean(predicted, 0), rows=sizes[0])
        )

    return tabulated(paired_measures(fit, outcomes, estimand, horizon), table, "all")


def _effects(fit: CrossFit, measure: PairedMeasure, groups: int) -> Estimates:
    return rubin(
        [each.estimate(_Sorted.of(each, measure, groups).effects) for each in fit.imputations]
    )


def cate_groups_test(
    fit: CrossFit,
    groups: int = 5,
    *,
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Compare the top group of `cate_groups`, which has an example, with the bottom one."""
    require_level(level)

    def table(measure: PairedMeasure) -> pd.DataFrame:
        each = _effects(fit, measure, groups)
        contrast = np.diff(np.eye(groups)[[0, -1]], axis=0)
        difference = each.mapped(contrast @ each.value, contrast, fit.sample.clusters is None)
        return pd.DataFrame({"term": [f"{groups} - 1"]}).join(interval_table(difference, level))

    return tabulated(paired_measures(fit, outcomes, estimand, horizon), table, "all")


@mean_over_imputations
def cate_groups_profile(
    fit: CrossFit,
    groups: int = 5,
    *,
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
) -> pd.DataFrame:
    """Describe the covariates of each group of `cate_groups`, which has an example.

    `mean` is a number's mean where it is known, or the share with a level, and `standardised` is
    its distance from the whole study's, in standard deviations. The groups describe
    the model, and differ in their covariates even where the true effects do not.
    """
    sample = fit.sample
    covariates = summarised(fit)
    columns = Columns.learn(covariates).as_shown(covariates)

    def table(measure: PairedMeasure) -> pd.DataFrame:
        ranking = _Sorted.of(fit, measure, groups)
        member = np.mean([ranking.members(each) for each in fit.replicates], axis=0).T
        means, sds = columns.moments(
            covariates, np.vstack([member, member.sum(0)]) * sample.weights
        )
        return pd.DataFrame(
            {
                "group": np.tile(np.arange(groups) + 1, len(columns)),
                "covariate": np.repeat(columns.names(covariates), groups),
                "mean": means[:-1].T.ravel(),
                "standardised": ((means[:-1] - means[-1]) / np.maximum(sds[-1], 1e-9)).T.ravel(),
            }
        )

    return tabulated(paired_measures(fit, outcomes, estimand, horizon), table)


@dataclass(frozen=True)
class _Sorted:
    """One outcome's ranking into `count` groups. `noise` is the chance share of its variance."""

    measure: PairedMeasure
    count: int
    noise: float

    @classmethod
    def of(cls, fit: CrossFit, measure: PairedMeasure, count: int) -> _Sorted:
        count = checked_count("groups", count, 2)
        contrast = labelled_arms(fit).pairs().index(measure.pair)
        predicted = fold_effects(fit).by_fold[:, :, measure.k, :, contrast]
        centred = predicted - predicted.mean(axis=2, keepdims=True)
        # The jackknife's variance of one fold's predictions.
        chance = (centred.shape[1] - 1) * centred.var(axis=1, ddof=1).mean()
        noise = min(chance / (np.mean(centred**2) + 1e-300), 1)
        return cls(measure, count, noise)

    def members(self, replicate: Replicate) -> Array:
        """Mark each row's group. Ties are broken at random, since tables are often sorted."""
        sample, scores = replicate.sample, self.measure.scores(replicate)
        group, rng = np.full(len(sample), -1), np.random.default_rng(0)
        for rows in fold_rows(replicate.split.folds, sample.weights, sample.clusters):
            rows = rows[np.lexsort((rng.random(len(rows)), varying_effect(scores, rows)))]
            weights = sample.weights[rows]
            group[rows] = self.count * (weights.cumsum() - weights / 2) // weights.sum()
        known = sample.observed[self.measure.k].present
        for number in range(self.count):
            arms = [
                known & (group == number) & (sample.assigned == arm) for arm in self.measure.pair
            ]
            if (
                fewest := min(count_units(each, sample.clusters) for each in arms)
            ) < _FEWEST_IN_ARM:
                raise InputError(
                    f"With {self.count} `groups`, one has only {fewest} rows or clusters in an arm "
                    f"where '{self.measure.name}' is known, and needs {_FEWEST_IN_ARM}. Use fewer."
                )
        return group[:, None] == np.arange(self.count)

    def effects(self, replicate: Replicate) -> Estimates:
        """Average the scores in each group.

        One fold's noise shapes another's ranking, and the reverse. That doubles the variance of the
        scores' trend along the ranking, as far as the ranking is noise.
        """
        sample, scores = replicate.sample, self.measure.scores(replicate)
        member, rows = self.members(replicate) * 1.0, (sample.weights, sample.clusters)
        means, trend = regress(member, scores.effect, *rows), np.zeros(len(sample))
        for own in fold_rows(replicate.split.folds, *rows):
            effect = varying_effect(scores, own)
            trend[own] = (effect - effect.mean()) / effect.std() if np.ptp(effect) else 0
        if not trend.any():
            return means
        slope = regress(np.column_stack([member.sum(axis=1), trend]), scores.effect, *rows)
        along = (sample.weights * trend) @ member / (sample.weights @ member)
        extra = self.noise * slope.covariance[1, 1] * np.outer(along, along)
        return Estimates(means.value, means.covariance + extra, means.df)

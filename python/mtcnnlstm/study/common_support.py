"""Where a study has evidence: the covariates' ranges, and the regions that lack an arm."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from ..core.arrays import Array, chunks, some_rows
from ..data.conditions import Condition
from ..data.covariates import Covariate, Covariates
from ..features.columns import Columns
from ..learners.trees import Boosting, Leaves
from ..treatments.base import Treatment
from .sample import Sample

# A row has almost no chance of an arm if its preference score is below this.
MARGIN = 0.05
# An arm is absent from a region that would have held this many of its rows by chance.
_EXPECTED = 10
# New rows often pass the extremes of a sample by a little: this share of its range.
_TOLERANCE = 0.1
_FEWEST_NEIGHBOURS, _MOST_ROWS, _TREES, _CHUNK = 5, 20_000, 60, 8192


def preference_log_odds(sample: Sample, propensities: Array) -> Array:
    """Return the log odds of each arm for each row, had that arm held half of the study."""
    overall = np.bincount(sample.assigned, sample.weights) / sample.weights.sum()
    return logit(np.clip(propensities, 1e-6, 1 - 1e-6)) - logit(overall)


@dataclass(frozen=True)
class Region:
    """The rows for which a `condition` `holds`, or fails: so many, with none in this `arm`."""

    condition: Condition
    holds: bool
    arm: int
    rows: int

    def holds_for(self, covariates: Covariates) -> Array:
        """Mark the rows that are in it."""
        return self.condition.met(covariates) == self.holds

    @property
    def text(self) -> str:
        """Describe it, to follow "where"."""
        return f"'{self.condition.covariate.name}' {self.condition.predicate(self.holds)}"


@dataclass(frozen=True)
class Preference:
    """A small copy of one arm's preference score, and the `limit` below which it is absent."""

    columns: Columns
    coefficients: Array
    trees: Leaves
    limit: float

    @classmethod
    def learn(cls, sample: Sample, log_odds: Array, in_arm: Array) -> Preference:
        """Fit a line and trees to the `log_odds`."""
        columns, rows = Columns.learn(sample.covariates), some_rows(len(sample), _MOST_ROWS)
        values = columns.transform(sample.covariates.take(rows))
        centre, scale = values.mean(axis=0), values.std(axis=0) + 1e-300
        standard, log_odds = (values - centre) / scale, log_odds[rows]
        gram = standard.T @ standard + np.eye(len(columns))
        slopes = np.linalg.solve(gram, log_odds @ standard) / scale
        line = np.append(log_odds.mean() - centre @ slopes, slopes)
        left = log_odds - line[0] - values @ slopes
        trees = Boosting(values, _TREES).grow(left, np.ones(len(rows)), 0.5, 0.001 * len(rows))
        copy = cls(columns, line, trees, -np.inf)
        return replace(copy, limit=_limit(copy.log_odds(sample.covariates), in_arm))

    def log_odds(self, covariates: Covariates) -> Array:
        """Predict each row's."""
        parts = (
            self.columns.transform(covariates.take(c)) for c in chunks(len(covariates), _CHUNK)
        )
        slopes = self.coefficients[1:]
        both = [values @ slopes + self.trees.predict(values) for values in parts]
        return self.coefficients[0] + np.concatenate(both)


def _limit(log_odds: Array, in_arm: Array) -> float:
    """Return how low an arm's rows reach, if many others lie lower, or else minus infinity."""
    limit = min(np.sort(log_odds[in_arm])[_FEWEST_NEIGHBOURS - 1], logit(MARGIN))
    return limit if np.sum(log_odds < limit) * in_arm.mean() >= 2 * _EXPECTED else -np.inf


@dataclass(frozen=True)
class CommonSupport:
    """What says whether a study speaks for a row.

    Attributes
    ----------
    ranges : (covariates, 2)
        The least and the greatest value of each.
    complete : (covariates,)
        Whether it was never missing.
    preferences
        For each arm, if any is absent somewhere.
    """

    ranges: Array
    complete: Array
    regions: tuple[Region, ...]
    preferences: tuple[Preference, ...]

    @classmethod
    def learn(cls, sample: Sample, propensities: Array | None) -> CommonSupport:
        """Learn it from the rows that have weight. A dose has no `propensities`."""
        counted = np.flatnonzero(sample.weights)
        log_odds: Iterable[Array] = (
            [] if propensities is None else preference_log_odds(sample, propensities)[counted].T
        )
        sample = sample if sample.weights.all() else sample.take(counted)
        arms = [(each, sample.assigned == arm) for arm, each in enumerate(log_odds)]
        absent = any(np.isfinite(_limit(*arm)) for arm in arms)
        covariates = sample.covariates
        values = [covariates.values[:, span] for _, span in covariates.spans()]
        ranges = [[np.fmin.reduce(each, None), np.fmax.reduce(each, None)] for each in values]
        regions = (
            Region(condition, holds, arm, count)
            for item, own in zip(covariates.columns, values, strict=True)
            for arm, (_, in_arm) in enumerate(arms)
            if not item.trajectory
            for condition, holds, count in _without(item, own[:, 0], in_arm)
            if count * in_arm.mean() >= _EXPECTED
        )
        return cls(
            np.reshape(ranges, (-1, 2)),
            np.array([not np.isnan(each).all(axis=1).any() for each in values], bool),
            tuple(sorted(regions, key=lambda region: -region.rows)),
            tuple(Preference.learn(sample, *arm) for arm in arms if absent),
        )

    def log_odds(self, covariates: Covariates, arms: int) -> Array:
        """Return the rows' preference scores for each arm as log odds: 0 if none is ever scarce."""
        log_odds = np.zeros((len(covariates), arms))
        for arm, model in enumerate(self.preferences):
            log_odds[:, arm] = model.log_odds(covariates)
        for region in self.regions:
            log_odds[region.holds_for(covariates), region.arm] = -np.inf
        return log_odds

    def faults(
        self, covariates: Covariates, treatment: Treatment
    ) -> Iterator[tuple[Array, str, int | None, str]]:
        """Yield masks of unsupported rows, each with its covariate, its absent arm and a reason."""
        for j, (item, span) in enumerate(covariates.spans()):
            values, (low, high) = covariates.values[:, span], self.ranges[j]
            if item.kind != "category" and not np.isnan(low):
                slack = _TOLERANCE * (high - low)
                outside = ((values < low - slack) | (values > high + slack)).any(axis=1)
                limits = f"{item.shown(low, 6)} to {item.shown(high, 6)}"
                yield outside, item.name, None, f"'{item.name}' is outside its range, {limits}"
            if self.complete[j]:
                reason = f"'{item.name}' is missing, as it never was in the study"
                yield np.isnan(values).all(axis=1), item.name, None, reason
        for region in self.regions:
            reason = f"the {treatment.phrase(region.arm)} has nobody where {region.text}"
            yield region.holds_for(covariates), region.condition.covariate.name, region.arm, reason
        for arm, model in enumerate(self.preferences):
            if np.isfinite(model.limit):
                reason = f"the {treatment.phrase(arm)} has almost nobody with such covariates"
                yield model.log_odds(covariates) < model.limit, "", arm, reason


def _without(
    item: Covariate, values: Array, in_arm: Array
) -> Iterator[tuple[Condition, bool, int]]:
    """Yield conditions, whether they hold where an arm has no row, and the number of rows there."""
    gaps = np.isnan(values)
    seen = values[in_arm & ~gaps]
    if not gaps[in_arm].any():
        yield Condition(item, missing=True), True, int(gaps.sum())
    if item.kind == "category":
        # Each level by itself, or chance would find a set of small ones.
        counts = np.bincount(values[~gaps].astype(int))
        for level in np.setdiff1d(np.flatnonzero(counts), seen):
            yield Condition(item, levels=(int(level),)), True, int(counts[level])
        return
    if len(below := values[values < seen.min(initial=np.inf)]):
        sole = None if np.ptp(below) else below[0]
        yield Condition(item, below.max(), sole=(sole, None)), True, len(below)
    if len(seen) and len(above := values[values > seen.max()]):
        sole = None if np.ptp(above) else above[0]
        yield Condition(item, seen.max(), sole=(None, sole)), False, len(above)

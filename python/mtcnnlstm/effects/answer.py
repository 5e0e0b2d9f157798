"""The arm means that answer a question, with their covariance and limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..inference.anderson_rubin import mean_limits
from ..inference.estimates import UNBOUNDED, Estimates, Support
from ..inference.intervals import score_limits
from ..inference.pooling import pooled
from ..inference.rubin import rubin
from ..scores.compliers import complier_means
from ..scores.table import ScoreTable, side_by_side
from ..study.sample import Sample


@dataclass(frozen=True)
class Answer:
    """A question's score tables: for each replicate, one for each measure.

    With multiple imputation it is pooled from the answers of the `imputations`.
    """

    tables: Sequence[Sequence[ScoreTable]]
    clusters: Array | None
    imputations: Sequence[Any] = field(default=(), kw_only=True)

    @staticmethod
    def pooled(answers: Sequence[Answer]) -> Answer:
        """Join the answers of the imputations."""
        tables = [replicate for each in answers for replicate in each.tables]
        return (
            replace(answers[0], tables=tables, imputations=answers) if answers[1:] else answers[0]
        )

    @cached_property
    def estimates(self) -> Estimates:
        """The arm means, cell after cell."""
        if self.imputations:
            return rubin([each.estimates for each in self.imputations])
        return pooled([side_by_side(each).estimates(self.clusters) for each in self.tables])

    @property
    def for_contrasts(self) -> Estimates:
        """The same, with a variance that is not zero merely because no event was seen."""
        if self.imputations:
            return rubin([each.for_contrasts for each in self.imputations])
        means = self.estimates
        return replace(means, covariance=means.covariance + np.diag(self.of_means("shortfall")))

    @property
    def supports(self) -> list[Support]:
        """Each cell's."""
        arms = self.rows.shape[1]
        return [table.support for table in self.tables[0] for _ in table.value[::arms]]

    @property
    def rows(self) -> Array:
        """The rows with a known outcome, of shape (cells, arms)."""
        return self._count("known")

    @property
    def events(self) -> Array:
        """Their events, or NaN."""
        return self._count("events")

    def _count(self, name: str) -> Array:
        if not self.imputations:
            return np.vstack([getattr(table, name) for table in self.tables[0]])
        counts = np.array([each._count(name) for each in self.imputations])
        return counts[0] if np.all(counts == counts[0]) else counts.mean(axis=0)

    def of_means(self, name: str) -> Array:
        """Average an attribute of each arm mean over the replicates."""
        return np.mean([np.hstack([getattr(t, name) for t in each]) for each in self.tables], 0)

    def limits(self, critical: Array) -> Array:
        """Return the arm means' lower and upper limits."""
        means, size = self.estimates, self.of_means("size")
        cells = zip(
            np.arange(len(size)).reshape(len(self.supports), -1), self.supports, strict=True
        )
        return np.hstack(
            [score_limits(means.take(at), critical[at], size[at], each) for at, each in cells]
        )

    def slopes(self, sample: Sample, fixed: bool) -> Answer:
        """Put each cell's slope along a dose in place of its means, as if of a single arm."""

        def slope(table: ScoreTable) -> ScoreTable:
            squares = sample.treatment.contrasts().weights[0] ** 2
            return replace(
                table,
                **vars(table.effects(sample, fixed=fixed)),
                shortfall=table.shortfall.reshape(len(table.known), -1) @ squares,
                support=UNBOUNDED,
                known=table.known.sum(axis=1, keepdims=True),
                events=table.events.sum(axis=1, keepdims=True),
            )

        return Answer([list(map(slope, each)) for each in self.tables], self.clusters)


@dataclass(frozen=True)
class ComplierAnswer(Answer):
    """The means of compliers. Its `tables` are those of the offer, beside their `moments`."""

    moments: Sequence[Sequence[ScoreTable]]

    @cached_property
    def _with_denominators(self) -> Estimates:
        if self.imputations:
            return rubin([each._with_denominators for each in self.imputations])
        df = np.min([side_by_side(each).df for each in self.tables], axis=0)
        return complier_means(self.moments, df, self.clusters)

    @cached_property
    def estimates(self) -> Estimates:
        both = self._with_denominators
        return both.take(np.flatnonzero(np.arange(len(both.value)) % 4 < 2))

    @property
    def for_contrasts(self) -> Estimates:
        return self.estimates

    def cell(self, number: int) -> Estimates:
        """Return one cell's means with their denominators."""
        return self._with_denominators.take(4 * number + np.arange(4))

    def limits(self, critical: Array) -> Array:
        return np.transpose(
            [
                np.clip(
                    mean_limits(self.cell(number), arm, critical[2 * number + arm]),
                    each.low,
                    each.high,
                )
                for number, each in enumerate(self.supports)
                for arm in (0, 1)
            ]
        )

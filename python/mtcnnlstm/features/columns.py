"""Covariates as plain numeric columns, with no gaps."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array, chunks
from ..data.covariates import Covariates

_CHUNK = 8192


@dataclass(frozen=True)
class Columns:
    """One-hot categories, and numbers with gaps filled by the median and flagged.

    Column j comes from column `source[j]` of the covariates' values. It is that number where
    `level[j]` is NaN, flags a gap where it is -1, and otherwise flags that level.
    """

    source: Array
    level: Array
    fill: Array

    @classmethod
    def learn(cls, covariates: Covariates, *, canonical: bool = False) -> Columns:
        """List the columns, in the order given.

        If `canonical`, covariates are sorted by name, and histories, constants and the second
        level of two are left out.
        """
        spans = list(covariates.spans())
        if canonical:
            spans = sorted((pair for pair in spans if not pair[0].trajectory), key=_name)
        entries: list[tuple[int, float, float]] = []
        for item, span in spans:
            for source in range(span.start, span.stop):
                values = covariates.values[:, source]
                known = values[~np.isnan(values)]
                varies = len(known) > 0 and known.min() < known.max()
                if item.kind == "category":
                    kept = len(item.levels) - (canonical and len(item.levels) <= 2)
                    entries += [(source, level, 0.0) for level in range(kept)]
                elif varies or (len(known) > 0 and not canonical):
                    entries.append((source, np.nan, float(np.median(known))))
                if 0 < len(known) < len(values):
                    entries.append((source, -1, 0.0))
        table = np.array(entries, dtype=float).reshape(-1, 3)
        return cls(table[:, 0].astype(int), table[:, 1], table[:, 2])

    def __len__(self) -> int:
        return len(self.source)

    def transform(self, covariates: Covariates) -> Array:
        """Return the columns, of shape (rows, columns)."""
        values = covariates.values[:, self.source]
        gaps = np.isnan(values)
        flags = np.where(self.level == -1, gaps, values == self.level)
        return np.where(np.isnan(self.level), np.where(gaps, self.fill, values), flags)

    def known(self, covariates: Covariates) -> Array:
        """Mark where the columns are known, as those that flag a gap always are."""
        return ~np.isnan(covariates.values[:, self.source]) | (self.level == -1)

    def moments(self, covariates: Covariates, weights: Array) -> tuple[Array, Array]:
        """Return each column's mean and SD where it is known, under each row of `weights`."""
        sums = np.zeros((3, len(weights), len(self)))
        for rows in chunks(len(covariates), _CHUNK):
            part = covariates.take(rows)
            known = self.known(part)
            values = (self.transform(part) - self.fill) * known
            sums += weights[:, rows] @ np.array([known, values, values**2])
        means, squares = sums[1:] / np.where(sums[0] > 0, sums[0], np.nan)
        return means + self.fill, np.sqrt(np.maximum(squares - means**2, 0))

    def as_shown(self, covariates: Covariates) -> Columns:
        """Put each category's levels in the user's order, for a table."""
        level = self.level.copy()
        for item, span in covariates.spans():
            flags = (self.source == span.start) & (self.level >= 0)
            level[flags] = [item.levels.index(name) for name in item.shown_levels]
        return replace(self, level=level)

    def names(self, covariates: Covariates) -> list[str]:
        """Name each column for a table."""
        sources = [(item, name) for item in covariates.columns for name in item.sources]
        named = []
        for source, level in zip(self.source, self.level, strict=True):
            item, name = sources[source]
            if np.isnan(level):
                named.append(name)
            else:
                named.append(f"{name}: {'missing' if level < 0 else item.levels[int(level)]}")
        return named


def _name(pair: tuple) -> str:
    return pair[0].name

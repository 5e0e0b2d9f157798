"""The default model's inputs: each covariate standardised, and splines of its empirical copula."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..core.arrays import Array, chunks
from ..core.errors import InputError
from ..core.rowwise import Rowwise, rowwise
from ..data.covariates import Covariates
from .columns import Columns
from .history import HistoryFeatures

MOST_COLUMNS = 5000
MOST_VALUES = 200_000_000
_QUANTILES = np.linspace(0, 1, 51)
# A column that sets only a few rows apart would move those rows at random, so such columns are left
# out, unless together they describe a real share of the table. A rare flag is not scaled in full.
_FEWEST_UNUSUAL, _NEGLIGIBLE_SHARE, _LEAST_FLAG_SPREAD = 5, 0.02, 0.2
_CHUNK_VALUES = 500_000
# Blocks of inputs are padded to a multiple of this, so similar tables share a compiled program.
_PADDING = 4
# Neighbouring ramps move together, so on a full scale their steps in training would add up.
RAMP_SCALE = 0.28
# Ramps are most of the network's work, so in a wide table only so many columns have them.
MOST_RAMPED = 64


@dataclass(frozen=True)
class DefaultFeatures:
    """Encodes covariates as a linear block, a block of ramps and a sequence for each history.

    Attributes
    ----------
    kept
        The columns in use: those that vary and are not copies of another. The curved ones,
        which take more than two values, come first.
    centre, spread
        Of the kept columns.
    knots : (curved, quantiles)
        Quantiles of the curved columns.
    ranks : (ramped, quantiles)
        The mid-ranks of those quantiles on (0, 1), for the first columns, which have ramps.
    """

    columns: Columns
    histories: HistoryFeatures
    kept: Array
    centre: Array
    spread: Array
    knots: Array
    ranks: Array
    ramps: int

    @classmethod
    def learn(cls, covariates: Covariates, ramps: int) -> DefaultFeatures:
        """Learn the encoding from the training rows."""
        columns = Columns.learn(covariates, canonical=True)
        _refuse_size(len(covariates), len(columns))
        histories = HistoryFeatures.learn(covariates)
        some = chunks(len(covariates), _CHUNK_VALUES // _padded(len(columns)))
        values = np.vstack([_values(columns, histories, covariates.take(rows)) for rows in some])
        centre, spread, span = values.mean(axis=0), values.std(axis=0), np.ptp(values, axis=0)
        # Copies of a column, in any units, share this fingerprint.
        marks = np.cos(np.arange(len(values))) @ (values - centre) / np.maximum(spread, 1e-300)
        first = np.unique(np.round(marks, 8), return_index=True)[1]
        values.sort(axis=0)
        unusual = np.sum(values != values[len(values) // 2], axis=0)
        negligible = unusual[unusual < _FEWEST_UNUSUAL].sum() <= _NEGLIGIBLE_SHARE * len(values)
        kept = np.sort(first[unusual[first] >= (_FEWEST_UNUSUAL if negligible else 1)])
        has_inside = np.any((values > values[0]) & (values < values[-1]), axis=0)
        spread = np.where(has_inside, spread, np.maximum(spread, _LEAST_FLAG_SPREAD * span))
        curved = kept[has_inside[kept]]
        kept = np.append(curved, np.setdiff1d(kept, curved))
        ordered = values[:, curved].T
        knots = ordered[:, np.round(_QUANTILES * (len(values) - 1)).astype(int)]
        ranks = np.array(
            [
                np.searchsorted(column, at) + np.searchsorted(column, at, side="right")
                for column, at in zip(ordered, knots, strict=True)
            ]
        ).reshape(knots.shape) / (2 * len(values))
        return cls(
            columns,
            histories,
            kept,
            centre[kept],
            spread[kept],
            knots,
            ranks,
            ramps,
        )

    def with_ramps_of(self, columns: Array) -> DefaultFeatures:
        """Put some curved columns first, and take the ramps of the others away."""
        order = np.append(columns, np.setdiff1d(np.arange(len(self.kept)), columns))
        moved = {name: getattr(self, name)[order] for name in ("kept", "centre", "spread")}
        knots = self.knots[order[: len(self.knots)]]
        return replace(self, knots=knots, ranks=self.ranks[columns], **moved)

    def transform(self, covariates: Covariates) -> dict[str, Rowwise]:
        """Return `linear` (rows, columns), `ramps` (rows, ramps, ramped) and any histories."""
        linear = np.zeros((len(covariates), _padded(len(self.kept))), np.float32)
        ranks = np.empty((len(covariates), len(self.ranks)), np.float32)
        for rows, standard, rank in self.standardised(covariates):
            linear[rows, : len(self.kept)], ranks[rows] = compressed(standard), rank
        ramps = rowwise(partial(_ramps, self.ramps), ranks)
        sequences = enumerate(self.histories.transform(covariates))
        return {"linear": linear, "ramps": ramps} | {
            f"history{number}": compressed(sequence) for number, sequence in sequences
        }

    def standardised(self, covariates: Covariates) -> Iterator[tuple[slice, Array, Array]]:
        """Yield chunks of rows, their standardised columns, and the ranks of the ramped ones."""
        for rows in chunks(len(covariates), max(_CHUNK_VALUES // _padded(len(self.kept)), 1)):
            values = _values(self.columns, self.histories, covariates.take(rows))[:, self.kept]
            ranks = np.empty((len(values), len(self.ranks)), np.float32)
            for j, known in enumerate(zip(self.knots, self.ranks, strict=False)):
                ranks[:, j] = np.interp(values[:, j], *known)
            yield rows, (values - self.centre) / self.spread, ranks


def _values(columns: Columns, histories: HistoryFeatures, covariates: Covariates) -> Array:
    return np.hstack([columns.transform(covariates), histories.summaries(covariates)])


def _ramps(count: int, ranks: Array) -> Array:
    """Each is centred, and rises over its own part of the ranks. Padding stays zero."""
    width, ramped = _padded(ranks.shape[1]), ranks.shape[1]
    # NumPy is quickest in place, with constants that span a whole row.
    steps, scales = np.zeros((2, max(count, 1), width), np.float32)
    steps[:count], scales[:count, :ramped] = np.arange(count)[:, None], RAMP_SCALE
    ramps = np.pad(count * ranks, [(0, 0), (0, width - ramped)])[:, None].repeat(len(steps), axis=1)
    ramps -= steps
    np.clip(ramps, 0, 1, out=ramps)
    ramps += (steps + 0.5) / len(steps) - 1
    ramps *= scales
    return ramps


def compressed(standard: Array) -> Array:
    """Keep values within 3 standard deviations as they are, and let the rest grow as a log."""
    return _with_tails(standard, np.arcsinh)


def expanded(values: Array) -> Array:
    """Undo `compressed`."""
    return _with_tails(values, np.sinh)


def _with_tails(values: Array, function: np.ufunc) -> Array:
    inner = np.clip(values, -3, 3)
    far = inner != values
    inner[far] += function(values[far] - inner[far])
    return inner


def _padded(width: int) -> int:
    return max(-(-width // _PADDING), 1) * _PADDING


def _refuse_size(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"The covariates make {columns:,} columns, counting each level of a category, and the "
            f"limit is {MOST_COLUMNS:,}. Leave some out, or group their levels."
        )
    if rows * columns > MOST_VALUES:
        raise InputError(
            f"{rows:,} rows by {columns:,} covariate columns is beyond the limit of "
            f"{MOST_VALUES:,} values. Use fewer covariates, or a sample of the rows."
        )

"""Measured histories as the network's sequences: a smooth curve, its residuals and its gaps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array, chunks
from ..core.errors import InputError
from ..data.covariates import Covariates
from ..data.trajectory import Trajectory
from .curves import choose_smoothing, mean_curve, smooth, splines

MOST_STEPS = 48
COMPONENTS = 3
SUMMARIES = (
    *("level", "trend", "log spread", "maximum", "minimum", "first", "last", "share present"),
    *(f"component {k + 1}" for k in range(COMPONENTS)),
)
_PADDING = 8
_GCV_ROWS, _LEARNING_ROWS = 300, 1000
_CHUNK_VALUES = 1_000_000


@dataclass(frozen=True, eq=False)
class HistorySmoother:
    """Smooths each person's departure from the population's curve, with one penalty for all.

    Attributes
    ----------
    basis, penalty, smoothing
        The basis at `times`, its roughness penalty, and the multiple of it that GCV chose.
    centre, spread
        Of all readings. The attributes below are in those standard units.
    population
        The mean curve at `times`.
    shrinkage
        The variance within people over that between them: how many readings' worth of weight
        the population has in a person's level.
    noise
        The root mean square of the residuals.
    components : (times, COMPONENTS)
        Turns a departure from the population into functional principal component scores.
    """

    name: str
    times: Array
    basis: Array
    penalty: Array
    smoothing: float
    centre: float
    spread: float
    population: Array
    shrinkage: float
    noise: float
    components: Array

    @classmethod
    def learn(cls, trajectory: Trajectory, readings: Array) -> HistorySmoother:
        """Learn from the training rows' readings, of shape (rows, times)."""
        times = np.array(trajectory.times)
        basis, penalty = trajectory.basis, trajectory.penalty
        if basis is None or penalty is None:
            basis, penalty = splines(times)
        counts = np.sum(~np.isnan(readings), axis=1)
        if not counts.any():
            raise InputError(
                f"The history '{trajectory.name}' has no readings. Check its columns, or drop it."
            )
        many = readings[_thinned(counts > 0, max(_CHUNK_VALUES // len(times), _LEARNING_ROWS))]
        centre, spread = float(np.nanmean(many)), float(np.nanstd(many))
        spread = spread if spread > 1e-12 * abs(centre) else max(abs(centre), 1.0)
        population, shrinkage = mean_curve(times, basis, penalty, (many - centre) / spread)
        # Any penalty leaves a line through two readings, so those say nothing about it.
        informative = readings[_thinned(counts > 2, _GCV_ROWS)]
        values, weights = _anchored((informative - centre) / spread - population, shrinkage)
        smoothing = choose_smoothing(basis, penalty, values, weights, 1.0 * ~np.isnan(informative))
        scales = (smoothing, centre, spread, population, shrinkage)
        draft = cls(trajectory.name, times, basis, penalty, *scales, 1.0, np.empty(0))
        some = readings[_thinned(counts >= min(counts.max(), 2), _LEARNING_ROWS)]
        curves, residuals = draft._split(some)
        # The floor keeps the rounding error of curves that came smooth from passing for a signal.
        noise = max(float(np.sqrt(np.nanmean(residuals**2))), 0.01)
        return replace(draft, noise=noise, components=_components(curves - population, times))

    @property
    def grid(self) -> Array:
        """The times of the network's steps."""
        steps = min(-(-len(self.times) // _PADDING) * _PADDING, MOST_STEPS)
        return np.linspace(self.times[0], self.times[-1], steps)

    def curves(self, readings: Array) -> Array:
        """Return the smoothed curves at `times`, in the readings' own units."""
        parts = [self._split(readings[rows])[0] for rows in self._chunks(len(readings))]
        return self.centre + self.spread * np.concatenate(parts)

    def transform(self, readings: Array) -> Array:
        """Return the curve, the residuals' size and the share of readings present at each step."""
        grid, count = self.grid, len(self.times)
        # Straight lines between the times: a cubic can swing far where nobody was measured.
        position = np.interp(grid, self.times, np.arange(count))
        onto_grid = np.maximum(1 - np.abs(np.arange(count)[:, None] - position), 0)
        in_step = np.eye(len(grid))[np.abs(self.times[:, None] - grid).argmin(axis=1)]
        steps = np.empty((len(readings), len(grid), 3), np.float32)
        for rows in self._chunks(len(readings)):
            curves, residuals = self._split(readings[rows])
            gaps = np.isnan(residuals)
            present = ~gaps @ in_step
            squares = np.where(gaps, 0, residuals / self.noise) ** 2 @ in_step
            steps[rows, :, 0] = curves @ onto_grid
            steps[rows, :, 1] = np.sqrt(squares / np.maximum(present, 1))
            steps[rows, :, 2] = present / np.maximum(in_step.sum(axis=0), 1)
        return steps

    def summaries(self, readings: Array) -> Array:
        """Return a column for each of `SUMMARIES`. The trend is the change over the whole span."""
        share = _time_shares(self.times)
        clock = (self.times - share @ self.times) / np.ptp(self.times)
        table = np.empty((len(readings), len(SUMMARIES)))
        for rows in self._chunks(len(readings)):
            curves, residuals = self._split(readings[rows])
            present = np.sum(~np.isnan(residuals), axis=1)
            # One typical residual is added, so that people with few readings are typical.
            variance = (np.nansum((residuals / self.noise) ** 2, axis=1) + 1) / (present + 1)
            table[rows] = np.column_stack(
                [
                    curves @ share,
                    curves @ (share * clock) / (share @ clock**2),
                    np.log(variance) / 2,
                    curves.max(axis=1),
                    curves.min(axis=1),
                    curves[:, [0, -1]],
                    present / len(self.times),
                    (curves - self.population) @ self.components,
                ]
            )
        return table

    def last_readings(self, readings: Array) -> Array:
        """Return each person's last reading, or without any the end of the population's curve."""
        latest = readings.shape[1] - 1 - np.isnan(readings)[:, ::-1].argmin(axis=1)
        last = readings[np.arange(len(readings)), latest]
        return np.where(np.isnan(last), self.centre + self.spread * self.population[-1], last)

    def _split(self, readings: Array) -> tuple[Array, Array]:
        """Return standardised curves at `times`, and residuals, NaN where there is no reading."""
        departures = (readings - self.centre) / self.spread - self.population
        values, weights = _anchored(departures, self.shrinkage)
        fitted = smooth(self.basis, self.smoothing * self.penalty, values, weights)
        # A slope is not carried through a gap beyond anything that the person has shown.
        bounded = fitted.clip(values.min(axis=1)[:, None], values.max(axis=1)[:, None])
        fitted = np.where(np.isnan(departures), bounded, fitted)
        return self.population + fitted, departures - fitted

    def _chunks(self, count: int) -> Iterator[slice]:
        return chunks(count, max(_CHUNK_VALUES // max(self.penalty.size, len(self.times)), 1))


@dataclass(frozen=True, eq=False)
class HistoryFeatures:
    """A smoother for each history among the covariates, sorted by name."""

    smoothers: tuple[HistorySmoother, ...]

    @classmethod
    def learn(cls, covariates: Covariates) -> HistoryFeatures:
        """Learn from the training rows. Neither treatment nor outcomes play a part."""
        smoothers = (
            HistorySmoother.learn(item.trajectory, covariates.values[:, span])
            for item, span in covariates.spans()
            if item.trajectory
        )
        return cls(tuple(sorted(smoothers, key=lambda smoother: smoother.name)))

    def transform(self, covariates: Covariates) -> list[Array]:
        """Return, for each history, a float32 array of shape (rows, steps, 3)."""
        return [each.transform(readings) for each, readings in self._pairs(covariates)]

    def summaries(self, covariates: Covariates) -> Array:
        """Return the `SUMMARIES` of each history, and then their last readings, with no gaps."""
        pairs = self._pairs(covariates)
        tables = [each.summaries(readings) for each, readings in pairs]
        tables += [each.last_readings(readings)[:, None] for each, readings in pairs]
        return np.hstack([np.empty((len(covariates), 0)), *tables])

    def _pairs(self, covariates: Covariates) -> list[tuple[HistorySmoother, Array]]:
        spans = {item.name: span for item, span in covariates.spans()}
        return [(each, covariates.values[:, spans[each.name]]) for each in self.smoothers]


def _anchored(departures: Array, shrinkage: float) -> tuple[Array, Array]:
    """Fill gaps with the person's shrunken level, at weights that sum to one reading at most."""
    present = ~np.isnan(departures)
    intercept = np.nansum(departures, axis=1) / (present.sum(axis=1) + shrinkage)
    values = np.where(present, departures, intercept[:, None])
    return values, np.where(present, 1.0, 1 / departures.shape[1])


def _components(departures: Array, times: Array) -> Array:
    root = np.sqrt(_time_shares(times))
    _, sizes, axes = np.linalg.svd(departures * root / np.sqrt(len(departures)), False)
    axes = axes[sizes > 1e-3][:COMPONENTS]
    # The sign of an axis is arbitrary. An asymmetric reference fixes it for odd and even shapes.
    axes *= np.where(axes @ np.exp(np.linspace(0, 3, len(times))) < 0, -1, 1)[:, None]
    return np.pad((axes * root).T, [(0, 0), (0, COMPONENTS - len(axes))])


def _time_shares(times: Array) -> Array:
    """Return the trapezoid rule's weights for a mean over time."""
    edges = np.concatenate([times[:1], (times[1:] + times[:-1]) / 2, times[-1:]])
    return np.diff(edges) / np.ptp(times)


def _thinned(eligible: Array, most: int) -> Array:
    """Return the numbers of at most `most` eligible rows, evenly spread."""
    rows = np.flatnonzero(eligible)
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]

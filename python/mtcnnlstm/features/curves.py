"""Penalised least squares for many short series at once, and its penalty by GCV."""

import numpy as np

from ..core.arrays import Array
from . import smoother

MOST_FUNCTIONS = 24
# Multiples of the penalty at which roughness and fit weigh alike: from interpolation to a line.
_PENALTY_GRID = 10 ** np.arange(-4, 7.01, 0.25)
# The population's curve bends only over stretches with a reading for this share of the people.
_VISIT_SHARE = 0.2


def spline_count(times: int) -> int:
    """Return how many cubic B-splines a history with this many times gets."""
    # At least one interior knot: without any, fda returns the penalty of another basis.
    return min(max(times + 2, 5), MOST_FUNCTIONS)


def splines(times: Array) -> tuple[Array, Array]:
    """Return cubic B-splines at `times`, and the integrals of their curvatures' products."""
    ends, size = times[[0, -1]], spline_count(len(times))
    breaks, step = np.linspace(times[0], times[-1], size - 2, retstep=True)
    # Curvature is linear between knots, so its values there determine the integrals.
    curvature = smoother.basis(breaks, ends, size, 2)
    means, changes = (curvature[1:] + curvature[:-1]) / 2, np.diff(curvature, axis=0)
    return smoother.basis(times, ends, size), step * (means.T @ means + changes.T @ changes / 12)


def smooth(basis: Array, penalty: Array, values: Array, weights: Array) -> Array:
    """Return each row's weighted penalised fit. `penalty` is already scaled."""
    right = (weights * values) @ basis
    complete = (weights == 1).all(axis=1)
    coefficients = np.empty_like(right)
    coefficients[complete] = np.linalg.solve(basis.T @ basis + penalty, right[complete].T).T
    systems = _grams(basis, weights[~complete])
    systems += penalty
    coefficients[~complete] = np.linalg.solve(systems, right[~complete, :, None])[..., 0]
    return coefficients @ basis.T


def choose_smoothing(
    basis: Array, penalty: Array, values: Array, weights: Array, counts: Array, within: float = 0.0
) -> float:
    """Return the one multiple of `penalty` that minimises GCV, pooled over the rows.

    `counts` says how many real readings each value is the mean of, and `within` is their sum of
    squares around those means.
    """
    if len(values) == 0:
        return float(_PENALTY_GRID[-1] * np.sum(basis**2) / np.trace(penalty))
    unit = weights.mean() * np.sum(basis**2) / np.trace(penalty)
    # Diagonalising each row's fit and roughness together makes every further level a product.
    root = np.linalg.inv(np.linalg.cholesky(_grams(basis, weights) + unit * penalty))
    rough, rotation = np.linalg.eigh(root @ (unit * penalty) @ root.swapaxes(1, 2))
    modes = basis @ (root.swapaxes(1, 2) @ rotation)
    gain = 1 / (1 + np.clip(rough, 0, 1)[..., None] * (_PENALTY_GRID - 1))
    loadings = np.einsum("it,itk->ik", weights * values, modes)
    errors = values[..., None] - modes @ (gain * loadings[..., None])
    squares = within + np.einsum("it,itl->l", counts, errors**2)
    used = np.einsum("ik,ikl->l", np.einsum("it,itk->ik", counts, modes**2), gain)
    gcv = squares / np.maximum(counts.sum() - used, 1e-6) ** 2
    # Among ties, as when the readings lie on lines, take the smoothest.
    ties = gcv <= gcv.min() * (1 + 1e-6) + 1e-18
    return float(unit * _PENALTY_GRID[ties][-1])


def mean_curve(times: Array, basis: Array, penalty: Array, readings: Array) -> tuple[Array, float]:
    """Return the population's curve, and the variance within people over that between them.

    Each person has a random intercept. Plain means would jump wherever people of an unusual level
    are measured more often, or drop out. Every row must have a reading.
    """
    seen = ~np.isnan(readings).all(axis=0)
    known = readings[:, seen]
    ratio = _variance_ratio(known - np.nanmean(known, axis=0))
    present = 1.0 * ~np.isnan(known)
    totals, shares = np.nansum(known, axis=1), present / (present.sum(axis=1)[:, None] + ratio)
    means = np.linalg.solve(
        np.diag(present.sum(axis=0)) - shares.T @ present,
        np.nansum(known, axis=0) - totals @ shares,
    )
    intercepts = np.nansum(shares * (known - means), axis=1)
    within = np.nansum((known - means - intercepts[:, None]) ** 2)
    counts = np.sum(~np.isnan(readings), axis=0)[None]
    visits = _visits(counts[0, seen], _VISIT_SHARE * len(readings))
    values = np.interp(times, visits @ times[seen], visits @ means)[None]
    weights = np.maximum(counts, 1 / len(times))
    smoothing = choose_smoothing(basis, penalty, values, weights, counts, within)
    fitted = smooth(basis, smoothing * penalty, values, weights)[0]
    return np.interp(times, times[seen], fitted[seen]), ratio


def _visits(counts: Array, least: float) -> Array:
    """Return weights that average neighbouring times, until each group has so many readings.

    The few people who are measured off schedule are often the ill, and do not speak for the cohort.
    """
    groups, group, total = np.empty(len(counts), int), 0, 0
    for number, count in enumerate(counts):
        groups[number], total = group, total + count
        if total >= least and counts[number + 1 :].sum() >= least:
            group, total = group + 1, 0
    weights = (groups == np.arange(group + 1)[:, None]) * counts
    return weights / weights.sum(axis=1, keepdims=True)


def _variance_ratio(departures: Array) -> float:
    """Estimate it by one-way ANOVA, between 1e-6 and 100."""
    counts, means = np.sum(~np.isnan(departures), axis=1), np.nanmean(departures, axis=1)
    if counts.max() < 2:
        return 1.0
    within = np.nansum((departures - means[:, None]) ** 2) / np.sum(counts - 1) + 1e-12
    between = np.mean(means**2 - within / counts)
    return float(max(within / max(between, within / 100), 1e-6))


def _grams(basis: Array, weights: Array) -> Array:
    times, size = basis.shape
    products = (basis[:, :, None] * basis[:, None, :]).reshape(times, -1)
    return (weights @ products).reshape(-1, size, size)

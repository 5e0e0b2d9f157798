"""Intervals for ratios whose denominators may be near zero, as under a weak instrument.

A value m of the mean N / T is kept if N - m T is not clearly away from zero (Fieller's method). A
contrast of two means is kept if some pair with that contrast passes the joint test, at the critical
value of one test. For a difference of means with one denominator that is the Anderson-Rubin
interval exactly. A set that is not an interval is reported as the whole line.

Each function takes one cell's `means`: the two means, and their denominators over their estimates.
"""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Array
from .estimates import Estimates

_POINTS = 2001


def mean_limits(means: Estimates, arm: int, critical: float) -> Array:
    """Return the limits for one of the means."""
    v, square = means.covariance, critical**2
    leading = 1 - square * v[arm + 2, arm + 2]
    if leading <= 0:
        return np.array([-np.inf, np.inf])
    return means.value[arm] + _roots(leading, -square * v[arm, arm + 2], -square * v[arm, arm])


def contrast_limits(
    means: Estimates, critical: float, scale: Callable[[Array], Array] = np.asarray
) -> Array:
    """Return the limits for the second mean less the first, on a monotone `scale`."""
    (low, high), other = (mean_limits(means, arm, critical) for arm in (0, 1))
    if np.isinf([low, *other]).any():
        return np.array([-np.inf, np.inf])
    first = low + (high - low) * (1 - np.cos(np.linspace(0, np.pi, _POINTS))) / 2
    v, moved = means.covariance, first - means.value[0]
    variance, a, b = _moments(v, moved)
    left, k = np.maximum(critical**2 - moved**2 / variance, 0), moved / variance
    second = means.value[1] + _roots(
        (1 + k * b) ** 2 - left * (v[3, 3] - b**2 / variance),
        (1 + k * b) * k * a - left * (v[1, 3] - a * b / variance),
        (k * a) ** 2 - left * (v[1, 1] - a**2 / variance),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        contrasts = scale(second) - scale(first)
    return np.array([np.nanmin(contrasts), np.nanmax(contrasts)])


def statistic(means: Estimates) -> float:
    """Return the size of the t statistic for the two means being equal."""
    v, (first, second) = means.covariance, means.value[:2]
    width = np.abs(second - first) + means.error[:2].sum() + 1e-300
    angles, squares = np.linspace(-1, 1, _POINTS) * np.pi / 2.001, np.zeros(1)
    for _ in range(2):  # The common mean is sought on the whole line, and then near the best.
        common = (first + second) / 2 + width * np.tan(angles)
        (variance, a, b), moved, other = (
            _moments(v, common - first),
            common - first,
            common - second,
        )
        shared, own = a - other * b, v[1, 1] - 2 * other * v[1, 3] + other**2 * v[3, 3]
        left = np.maximum(own - shared**2 / variance, 1e-300)
        squares = moved**2 / variance + (other - moved * shared / variance) ** 2 / left
        angles = angles[squares.argmin()] + np.linspace(-1, 1, _POINTS) * np.diff(angles[:2])
    return float(np.sqrt(squares.min()))


def _moments(v: Array, moved: Array) -> tuple[Array, Array, Array]:
    """Return the first test's variance, and its covariances with the other mean and denominator."""
    variance = np.maximum(v[0, 0] - 2 * moved * v[0, 2] + moved**2 * v[2, 2], 1e-150)
    return variance, v[0, 1] - moved * v[2, 1], v[0, 3] - moved * v[2, 3]


def _roots(a: Array, b: Array, c: Array) -> Array:
    """Solve a x^2 - 2 b x + c = 0."""
    half = np.sqrt(np.maximum(b**2 - a * c, 0))
    return np.array([b - half, b + half]) / np.maximum(a, 1e-300)

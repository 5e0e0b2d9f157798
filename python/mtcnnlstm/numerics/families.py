"""The four count families as distributions, and the choice between them."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, gammaln

from ..core.arrays import Array, softplus

FAMILIES = ("poisson", "nb", "zip", "zinb")
INFLATED, DISPERSED = ("zip", "zinb"), ("nb", "zinb")
# Log-likelihood that a family must gain for each extra part: a one-sided test at about 1%.
_EVIDENCE = 2.7
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Family:
    """A count distribution with a given overall mean, (1 - pi) * mu.

    The log odds of an extra zero are `zero_shift + zero_slope * zero`, where `zero` is the
    network's output.
    """

    family: str
    log_dispersion: float = 0.0
    zero_shift: float = 0.0
    zero_slope: float = 1.0

    def log_probability(self, count: Array | float, log_mean: Array, zero: Array | None) -> Array:
        """Return log P(Y = count)."""
        return self.log_kernel(count, log_mean, zero) + self.log_ways(count)

    def log_kernel(self, count: Array | float, log_mean: Array, zero: Array | None) -> Array:
        """Return the part of it that depends on the mean."""
        if self.family not in INFLATED:
            return self._uninflated(count, log_mean)
        assert zero is not None
        odds = self.zero_shift + self.zero_slope * zero
        loss = softplus(odds)
        counted = self._uninflated(count, log_mean + loss)
        return np.where(count == 0, odds + softplus(counted - odds), counted) - loss

    def log_ways(self, count: Array | float) -> Array:
        """Return the rest, which is 0 for a count of 0."""
        if self.family not in DISPERSED:
            return -gammaln(count + 1)
        size = np.exp(self.log_dispersion)
        return gammaln(count + size) - gammaln(size) - gammaln(count + 1)

    def draw(self, mean: Array, zero: Array | None, rng: np.random.Generator) -> Array:
        """Draw counts with these overall means."""
        if self.family in INFLATED and zero is not None:
            counted = expit(-self.zero_shift - self.zero_slope * zero)
            mean = mean * ((rng.random(len(mean)) < counted) / counted)
        if self.family in DISPERSED:
            size = np.exp(self.log_dispersion)
            mean = mean * rng.gamma(size, 1 / size, len(mean))
        return rng.poisson(mean) * 1.0

    def _uninflated(self, count: Array | float, log_mean: Array) -> Array:
        if self.family not in DISPERSED:
            return count * log_mean - np.exp(log_mean)
        size, ratio = np.exp(self.log_dispersion), log_mean - self.log_dispersion
        return count * ratio - (size + count) * softplus(ratio)


def choose_family(
    names: tuple[str, ...], count: Array, log_mean: Array, zero: Array | None, weights: Array
) -> Family:
    """Fit each family around held-out means, and keep the simplest that the likelihood supports."""
    # At random, since every second row of matched pairs would be one arm.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(weights))[:_MOST_ROWS]
    count, log_mean, weights = count[rows], log_mean[rows], weights[rows] / weights[rows].mean()
    zero = None if zero is None else zero[rows]
    distinct, position = np.unique(count, return_inverse=True)
    frequencies = np.bincount(position, weights)

    def fitted(name: str) -> tuple[float, Family]:
        parts = {"log_dispersion": (1.0, (-8, 12))} if name in DISPERSED else {}
        if name in INFLATED:
            parts |= {"zero_shift": (0.0, (-12, 12)), "zero_slope": (1.0, (0, 3))}

        def family(values: Array) -> Family:
            return Family(name, **dict(zip(parts, map(float, values), strict=True)))

        def loss(values: Array) -> float:
            own = family(values)
            kernel = weights @ own.log_kernel(count, log_mean, zero)
            return -(kernel + frequencies @ own.log_ways(distinct)) / len(count)

        values = np.array([start for start, _ in parts.values()])
        if parts:
            bounds = [bound for _, bound in parts.values()]
            values = minimize(loss, values, bounds=bounds, options={"ftol": 1e-7}).x
        return loss(values) * len(count) + _EVIDENCE * len(parts), family(values)

    return min(map(fitted, names), key=lambda pair: pair[0])[1]

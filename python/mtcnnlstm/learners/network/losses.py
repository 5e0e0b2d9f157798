"""Negative log-likelihoods of single rows, which run along the last axis."""

import math

from ...numerics.risk_sets import at_risk
from . import ops
from .ops import Tensor

# Beyond this the negative binomial is a Poisson, to the precision of its log-gamma terms.
_LARGEST_LOG_DISPERSION = 18.0


def gaussian(value: Tensor, mean: Tensor) -> Tensor:
    """The squared error."""
    return ops.square(value - mean)


def bernoulli(value: Tensor, log_odds: Tensor) -> Tensor:
    """The cross-entropy of a 0 or 1."""
    return ops.softplus(log_odds * (1 - 2 * value))


def count(
    value: Tensor,
    log_mean: Tensor,
    zero: Tensor | None = None,
    log_dispersion: Tensor | None = None,
) -> Tensor:
    """A Poisson, or with `log_dispersion` a negative binomial, less the term log(value!).

    `zero` is the log odds of an extra zero, and `log_mean` is then that of the count part.
    """
    if log_dispersion is None:
        loss = ops.exp(log_mean) - value * log_mean
    else:
        log_size = ops.minimum(log_dispersion, _LARGEST_LOG_DISPERSION)
        size, ratio = ops.exp(log_size), log_mean - log_size
        loss = (size + value) * ops.softplus(ratio) - value * ratio
        loss += log_gamma(size) - log_gamma(value + size)
    if zero is None:
        return loss
    is_zero = ops.cast(ops.equal(value, 0), loss.dtype)
    # For a zero, -log(pi + (1 - pi) * exp(-loss)), in a form that keeps its precision.
    return ops.softplus(zero) + (1 - is_zero) * loss - is_zero * (zero + ops.softplus(-zero - loss))


def log_gamma(value: Tensor) -> Tensor:
    """Stirling's series, four steps up. TensorFlow's own is much slower to compile."""
    shifted = value + 4
    inverse = 1 / shifted
    square = inverse * inverse
    tail = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680)))
    steps = ops.log(value * (value + 1)) + ops.log((value + 2) * (value + 3))
    return (shifted - 0.5) * ops.log(shifted) - shifted + math.log(2 * math.pi) / 2 + tail - steps


def cox(
    time: Tensor, event: Tensor, log_hazard: Tensor, weight: Tensor, entry: Tensor = None
) -> Tensor:
    """Cox's partial likelihood, with Breslow's rule for ties.

    `log_hazard` and `weight` have shape (members, rows). A row of weight zero is in no risk set.
    Risk sets are a product with the at-risk matrix, so the rows need no sorting.
    """
    members = at_risk(time) if entry is None else at_risk(time) & (entry[:, None] < time[None, :])
    members = ops.cast(members, log_hazard.dtype)
    centred = log_hazard - ops.stop_gradient(ops.reduce_max(log_hazard, axis=-1, keepdims=True))
    total = (weight * ops.exp(centred)) @ members
    return event * (ops.log(ops.maximum(total, 1e-30)) - centred)

"""Negative log-likelihoods of single rows, which run along the last axis."""

from __future__ import annotations

import math

from .runtime import tf

# Beyond this the negative binomial is a Poisson, to the precision of its log-gamma terms.
_LARGEST_LOG_DISPERSION = 18.0


def softplus(value: tf.Tensor) -> tf.Tensor:
    """Return log(1 + exp(value))."""
    return tf.math.softplus(value)


def gaussian(value: tf.Tensor, mean: tf.Tensor) -> tf.Tensor:
    """The squared error."""
    return tf.square(value - mean)


def bernoulli(value: tf.Tensor, log_odds: tf.Tensor) -> tf.Tensor:
    """The cross-entropy of a 0 or 1."""
    return softplus(log_odds * (1 - 2 * value))


def count(
    value: tf.Tensor,
    log_mean: tf.Tensor,
    zero: tf.Tensor | None = None,
    log_dispersion: tf.Tensor | None = None,
) -> tf.Tensor:
    """A Poisson, or with `log_dispersion` a negative binomial, less the term log(value!).

    `zero` is the log odds of an extra zero, and `log_mean` is then that of the count part.
    """
    if log_dispersion is None:
        loss = tf.exp(log_mean) - value * log_mean
    else:
        log_size = tf.minimum(log_dispersion, _LARGEST_LOG_DISPERSION)
        size, ratio = tf.exp(log_size), log_mean - log_size
        loss = (size + value) * softplus(ratio) - value * ratio
        loss += log_gamma(size) - log_gamma(value + size)
    if zero is None:
        return loss
    is_zero = tf.cast(tf.equal(value, 0), loss.dtype)
    # For a zero, -log(pi + (1 - pi) * exp(-loss)), in a form that keeps its precision.
    return softplus(zero) + (1 - is_zero) * loss - is_zero * (zero + softplus(-zero - loss))


def log_gamma(value: tf.Tensor) -> tf.Tensor:
    """Stirling's series, four steps up. TensorFlow's own is much slower to compile."""
    shifted = value + 4
    inverse = 1 / shifted
    square = inverse * inverse
    tail = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680)))
    steps = tf.math.log(value * (value + 1)) + tf.math.log((value + 2) * (value + 3))
    return (
        (shifted - 0.5) * tf.math.log(shifted) - shifted + math.log(2 * math.pi) / 2 + tail - steps
    )


def cox(time: tf.Tensor, event: tf.Tensor, risk: tf.Tensor, weight: tf.Tensor) -> tf.Tensor:
    """Cox's partial likelihood, with Breslow's rule for ties.

    `risk` and `weight` have shape (members, rows), and a row of weight zero is in no risk set.
    Risk sets are a product with the at-risk matrix, so the rows need no sorting.
    """
    at_risk = tf.cast(time[:, None] >= time[None, :], risk.dtype)
    centred = risk - tf.stop_gradient(tf.reduce_max(risk, axis=-1, keepdims=True))
    total = (weight * tf.exp(centred)) @ at_risk
    return event * (tf.math.log(tf.maximum(total, 1e-30)) - centred)

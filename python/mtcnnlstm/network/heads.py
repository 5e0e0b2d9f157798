"""From a network's outputs to losses and predictions.

Output k belongs to task k. Zero-inflated tasks have a second output each, after all of those.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..outcomes.families import DISPERSED, INFLATED
from . import likelihoods
from .runtime import tf

# Single precision loses the likelihood's slope beyond this.
_LOG_DISPERSION_RANGE = 8.0


def output_tasks(losses: Sequence[str]) -> list[int]:
    """Return the task that each output belongs to."""
    return [*range(len(losses)), *(k for k, loss in enumerate(losses) if loss in INFLATED)]


def split_outputs(
    losses: Sequence[str], outputs: tf.Tensor, softplus: bool
) -> list[tuple[tf.Tensor, tf.Tensor | None]]:
    """Return each task's main output and its log odds of an extra zero, if it has one.

    With `softplus`, that function gives a count's mean in place of exp.
    """
    columns = tf.unstack(outputs, axis=1)
    zeros = iter(columns[len(losses) :])
    parts = []
    for loss, main in zip(losses, columns, strict=False):
        if softplus and loss in ("poisson", *DISPERSED, *INFLATED):
            main = tf.math.log(likelihoods.softplus(main) + 1e-12)
        parts.append((main, next(zeros) if loss in INFLATED else None))
    return parts


def link(main: tf.Tensor, zero: tf.Tensor | None) -> tf.Tensor:
    """Return the link of the overall mean, which for a zero-inflated count is (1 - pi) * mu."""
    return main if zero is None else main - likelihoods.softplus(zero)


def row_losses(
    loss: str,
    main: tf.Tensor,
    zero: tf.Tensor | None,
    log_dispersion: tf.Tensor,
    value: tf.Tensor,
    extra: tf.Tensor,
    weight: tf.Tensor,
) -> tf.Tensor:
    """Return one task's loss for each member and row."""
    if loss == "squared":
        return likelihoods.gaussian(value, main)
    if loss == "binary":
        return likelihoods.bernoulli(value, main)
    if loss == "cox":
        return likelihoods.cox(value, extra, main, weight)
    bounded = _LOG_DISPERSION_RANGE * tf.tanh(log_dispersion / _LOG_DISPERSION_RANGE)
    return likelihoods.count(
        value, tf.minimum(main + extra, 30.0), zero, bounded if loss in DISPERSED else None
    )

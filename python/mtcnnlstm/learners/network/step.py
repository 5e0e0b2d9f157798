"""One step of training, for a whole stack of networks.

The weights travel as one vector, so that Adam is a single kernel to compile.
"""

import math

from ..likelihoods import Likelihood, Outputs
from . import heads, ops
from .architecture import Architecture
from .ops import Tensor, Tensors
from .runtime import tf

Layout = tuple[tuple[str, tuple[int, ...]], ...]
MOMENTUM = 0.9
# A held-out row counts this much in the loss, so that its gradient can be read. That is too little
# to change a risk set's sum, and the gradient is set to zero before it reaches the network.
_TRACE = 1e-12


def unpack(flat: Tensor, layout: Layout) -> Tensors:
    """Cut a vector into named weights."""
    pieces = ops.split(flat, [math.prod(shape) for _, shape in layout], 0)
    return {
        name: ops.reshape(piece, shape) for (name, shape), piece in zip(layout, pieces, strict=True)
    }


def step(
    network: Architecture,
    likelihoods: tuple[Likelihood, ...],
    layout: Layout,
    state: tuple,
    batch: dict,
    settings: Tensors,
) -> tuple:
    """Return the state after one minibatch: weights, Adam's moments and the losses' scales."""
    flat, first, second, squares = state
    weights, own_heads = unpack(flat, layout), [each.head for each in likelihoods]
    learning_rate, phase, share = tf.unstack(batch["clock"])
    codes = batch["table"].shape[0] - 1 - 3 * len(likelihoods)
    arm, (fold, *columns) = batch["table"][:codes], tf.unstack(batch["table"][codes:])
    trains = tf.cast(tf.not_equal(fold, settings["excluded_folds"][:, None, None]), tf.float32)
    sampling = tf.stack(columns[2::3])
    with tf.GradientTape() as tape:
        tape.watch(weights)
        if network.penalty:
            arm = arm[:, None] * settings["given_treatment"]
        (outputs,) = network.forward(weights, batch["inputs"], [arm], batch.get("noise"))
        penalty = tf.constant(0.0)
        if network.penalty:
            penalty = network.penalty(weights, settings["strength"], settings)
    row_weights = sampling * (trains + _TRACE)
    by_output, by_dispersion = _output_gradients(
        likelihoods, outputs, weights["log_dispersion"], columns, row_weights, network.softplus
    )
    # A penalised loss is divided by the expected weight of a batch, which keeps it unbiased.
    total = tf.reduce_sum(trains if network.penalty else row_weights, axis=2)
    factor = settings["loss_weights"] / tf.maximum(total, 1e-6)
    if network.penalty:
        # An average over recent batches: one batch's own scale would bias rare outcomes.
        squares += share * (
            _mean_squares(by_output[:, : len(likelihoods)], sampling, trains) - squares
        )
        factor *= tf.math.rsqrt(squares + 1e-5)
    by_output *= tf.gather(factor, heads.output_tasks(own_heads), axis=1)[..., None] * trains
    gradients = tape.gradient(
        [outputs, penalty], weights, [by_output, phase], unconnected_gradients="zero"
    )
    gradients["log_dispersion"] = by_dispersion * factor[..., None]
    gradient = tf.concat([tf.reshape(gradients[name], [-1]) for name, _ in layout], axis=0)
    first = MOMENTUM * first + (1 - MOMENTUM) * gradient
    second = settings["decay"] * second + (1 - settings["decay"]) * tf.square(gradient)
    return (
        flat - learning_rate * first / (tf.sqrt(second) + settings["epsilon"]),
        first,
        second,
        squares,
    )


def _mean_squares(by_output: tf.Tensor, sampling: tf.Tensor, trains: tf.Tensor) -> tf.Tensor:
    """Return each member's mean square gradient over its rows, as the other members see them.

    Its own gradients shrink as it memorises, which would weaken its penalty and feed on itself.
    """
    held_out = tf.square(by_output * (1 - trains) / _TRACE) / tf.maximum(sampling, 1e-6)
    by_member = tf.reduce_sum(held_out, axis=2)
    rows = tf.maximum(tf.reduce_sum(trains, axis=2), 1)
    return tf.maximum(tf.reduce_sum(by_member, axis=0) - by_member, 0) / rows


def _output_gradients(
    likelihoods: tuple[Likelihood, ...],
    outputs: tf.Tensor,
    log_dispersion: tf.Tensor,
    columns: list[tf.Tensor],
    row_weights: tf.Tensor,
    softplus: bool,
) -> list[tf.Tensor]:
    """Differentiate the weighted sum of all losses by the outputs and the dispersions."""
    with tf.GradientTape() as tape:
        tape.watch([outputs, log_dispersion])
        parts = zip(
            likelihoods,
            heads.split_outputs([each.head for each in likelihoods], outputs, softplus),
            tf.unstack(log_dispersion, axis=1),
            columns[0::3],
            columns[1::3],
            tf.unstack(row_weights, axis=1),
            strict=True,
        )
        terms = [
            weight * each.loss(Outputs(main, zero, dispersion), value, auxiliary, weight)
            for each, (main, zero), dispersion, value, auxiliary, weight in parts
        ]
    return tape.gradient(terms, [outputs, log_dispersion], unconnected_gradients="zero")

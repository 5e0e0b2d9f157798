"""The forward pass of a trained stack."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from . import heads
from .architecture import architecture
from .runtime import tf


def predict(
    name: str,
    losses: tuple[str, ...],
    weights: dict[str, Array],
    inputs: dict[str, Array],
    arms: Array,
) -> list[tuple[Array, Array | None]]:
    """Return each task's link and log odds of an extra zero, of shape (members, rows, 2).

    It runs eagerly: one pass over the rows would not repay a compilation.
    """
    network = architecture(name)
    count = len(next(iter(inputs.values())))
    with tf.device("CPU"):
        # Only a penalised network gives each output a treatment of its own.
        each = (
            arms[:, heads.output_tasks(losses), None] if network.penalty else arms[:, [0] * count]
        )
        given = tf.unstack(each.astype(np.float32))
        members, rows = tf.nest.map_structure(tf.constant, (weights, inputs))
        outputs = tf.stack(network.forward(members, rows, given, None), axis=-1)
        return [
            (heads.link(main, zero).numpy(), None if zero is None else zero.numpy())
            for main, zero in heads.split_outputs(losses, outputs, network.softplus)
        ]

"""The functional paper's network.

Conv1D (16 filters, kernel 5, ReLU), max pooling by 2, an LSTM (32 units), dropout of 0.3 and a
dense layer (32 units, ReLU). Each step has two channels: a spline coefficient and the treatment.
"""

from collections.abc import Sequence

import numpy as np

from ....core.arrays import Array
from ....core.control import Control
from .. import layers, ops
from ..architecture import Architecture
from ..ops import Tensor, Tensors

FILTERS, KERNEL, POOL, UNITS, DROPOUT, DENSE = 16, 5, 2, 32, 0.3, 32


def initial(
    rng: np.random.Generator,
    members: int,
    shapes: dict[str, tuple[int, ...]],
    starts: Array,
    effects: tuple[int, int],
    control: Control,
) -> dict[str, Array]:
    """Draw the weights as Keras does by default."""
    return {
        **layers.conv_weights(rng, "conv", members, FILTERS, KERNEL, 2),
        **layers.lstm_weights(rng, "lstm", members, UNITS, FILTERS, recurrent=True),
        **layers.dense_weights(rng, "dense", members, DENSE, UNITS),
        **layers.head_weights(rng, members, DENSE, len(starts)),
    }


def forward(
    weights: Tensors, inputs: Tensors, arms: Sequence[Tensor], noise: Tensor | None
) -> list[Tensor]:
    """Return the outputs under each treatment of `arms`."""
    values, outputs = inputs["values"], []
    for arm in arms:
        sequence = ops.stack([values, arm[0][:, None] * ops.ones_like(values)], axis=2)
        windows = layers.windows(layers.conv1d(weights, "conv", sequence), POOL)
        # ReLU and the maximum commute, and this order halves the work.
        pooled = ops.relu(ops.maximum(*ops.unstack(windows, axis=3)))
        state = layers.lstm(weights, "lstm", pooled)
        if noise is not None:
            state *= ops.cast(noise >= DROPOUT, state.dtype) / (1 - DROPOUT)
        shared = ops.relu(layers.dense(weights, "dense", state))
        outputs.append(layers.dense(weights, "heads", shared))
    return outputs


ARCHITECTURE = Architecture(initial, forward, noise=UNITS)

"""The copula paper's network: Conv1D (32 filters, kernel 1, ReLU), then an LSTM (64 units).

Its input is one step, whose channels are the covariates and the treatment.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...arrays import Array
from ...control import Control
from .. import layers
from ..architecture import Architecture, Tensors
from ..runtime import tf

FILTERS, UNITS = 32, 64


def initial(
    rng: np.random.Generator,
    members: int,
    shapes: dict[str, tuple[int, ...]],
    starts: Array,
    control: Control,
) -> dict[str, Array]:
    """Draw the weights as Keras does by default."""
    return {
        **layers.conv_weights(rng, "conv", members, FILTERS, 1, shapes["values"][0] + 1),
        **layers.lstm_weights(rng, "lstm", members, UNITS, FILTERS, recurrent=False),
        **layers.head_weights(rng, members, UNITS, len(starts)),
    }


def forward(
    weights: Tensors, inputs: Tensors, arms: Sequence[tf.Tensor], noise: tf.Tensor | None
) -> list[tf.Tensor]:
    """Return the outputs under each treatment of `arms`."""
    outputs = []
    for arm in arms:
        step = tf.concat([inputs["values"], arm[:, None]], axis=1)[:, None]
        convolved = tf.nn.relu(layers.conv1d(weights, "conv", step))[:, :, 0]
        outputs.append(layers.dense(weights, "heads", layers.lstm_step(weights, "lstm", convolved)))
    return outputs


ARCHITECTURE = Architecture(initial, forward, softplus=True)

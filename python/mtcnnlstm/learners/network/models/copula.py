"""The copula paper's network: Conv1D (32 filters, kernel 1, ReLU), then an LSTM (64 units).

Its input is one step, whose channels are the covariates and the treatment.
"""

from collections.abc import Sequence

import numpy as np

from ....core.arrays import Array
from ....core.control import Control
from .. import layers, ops
from ..architecture import Architecture
from ..ops import Tensor, Tensors

FILTERS, UNITS = 32, 64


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
        **layers.conv_weights(rng, "conv", members, FILTERS, 1, shapes["values"][0] + 1),
        **layers.lstm_weights(rng, "lstm", members, UNITS, FILTERS, recurrent=False),
        **layers.head_weights(rng, members, UNITS, len(starts)),
    }


def forward(
    weights: Tensors, inputs: Tensors, arms: Sequence[Tensor], noise: Tensor | None
) -> list[Tensor]:
    """Return the outputs under each treatment of `arms`."""
    outputs = []
    for arm in arms:
        step = ops.concat([inputs["values"], arm[0][:, None]], axis=1)[:, None]
        convolved = ops.relu(layers.conv1d(weights, "conv", step))[:, :, 0]
        outputs.append(layers.dense(weights, "heads", layers.lstm_step(weights, "lstm", convolved)))
    return outputs


ARCHITECTURE = Architecture(initial, forward, softplus=True)

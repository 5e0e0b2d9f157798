"""TARNet (Shalit, Johansson and Sontag, 2017): a shared representation, then a head for each arm.

Two ELU layers make the representation, and each head has one more. All have weight decay.
"""

from collections.abc import Sequence

import numpy as np

from ....core.arrays import Array
from ....core.control import Control
from .. import layers, ops
from ..architecture import Architecture
from ..ops import Tensor, Tensors

SHARED, HEAD = 48, 24
_ARMS = ("control", "treated")


def initial(
    rng: np.random.Generator,
    members: int,
    shapes: dict[str, tuple[int, ...]],
    starts: Array,
    effects: tuple[int, int],
    control: Control,
) -> dict[str, Array]:
    """Draw the weights. Both heads begin at the outcomes' overall levels."""
    weights = layers.dense_weights(rng, "first", members, SHARED, shapes["values"][0])
    weights |= layers.dense_weights(rng, "second", members, SHARED, SHARED)
    for arm in _ARMS:
        weights |= layers.dense_weights(rng, arm, members, HEAD, SHARED)
        weights |= layers.dense_weights(rng, f"{arm}_output", members, len(starts), HEAD)
        weights[f"{arm}_output_bias"] += starts[:, None]
    return weights


def forward(
    weights: Tensors, inputs: Tensors, arms: Sequence[Tensor], noise: Tensor | None
) -> list[Tensor]:
    """Return the outputs of the head that each treatment of `arms`, 0 or 1, selects."""
    first = layers.shared_dense(weights["first"], inputs["values"]) + weights["first_bias"]
    shared = ops.elu(layers.dense(weights, "second", ops.elu(first)))
    control, treated = (
        layers.dense(weights, f"{arm}_output", ops.elu(layers.dense(weights, arm, shared)))
        for arm in _ARMS
    )
    return [control + arm[0] * (treated - control) for arm in arms]


def penalty(weights: Tensors, strength: Tensor, shape: Tensors) -> Tensor:
    """Return the weight decay."""
    kernels = [values for name, values in weights.items() if f"{name}_bias" in weights]
    return ops.reduce_mean(strength) * sum(ops.reduce_sum(each * each) for each in kernels)


ARCHITECTURE = Architecture(initial, forward, penalty)

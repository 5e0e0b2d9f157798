"""The default network.

A shared trunk, Conv1D then LSTM, reads the covariates as the channels of one step. Each output is
base(x) + (centred treatment) * effect(x), and each of those two parts adds a reading of the trunk,
a linear skip and a small layer of its own. Treatment never enters the trunk.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...arrays import Array
from ...control import Control
from ...tune import T
from .. import layers
from ..architecture import Architecture, Tensors
from ..runtime import tf


def initial(
    rng: np.random.Generator,
    members: int,
    shapes: dict[str, tuple[int, ...]],
    starts: Array,
    control: Control,
) -> dict[str, Array]:
    """Draw the weights. The first layer's units are the trunk's, the skips, then the parts' own."""
    parts, own = 2 * len(starts), T["own"]
    first = control.filters + parts * (1 + own)
    scale = np.full((first, 1), T["init"] / np.sqrt(shapes["linear"][0]))
    scale[control.filters : control.filters + parts] *= 0.1
    weights = {
        "linear": rng.normal(size=(members, first, *shapes["linear"])) * scale,
        "ramps": rng.normal(size=(members, first, *shapes["ramps"]))
        * scale[..., None]
        * T["rinit"],
        "first_bias": rng.normal(size=(members, first, 1)) * T["binit"],
        "own": rng.normal(size=(members, parts, own, 1)) * T["oinit"],
        "parts": rng.normal(size=(members, parts, control.units or control.filters)) * T["oinit"],
        "parts_bias": np.tile(np.append(starts, 0 * starts)[:, None], (members, 1, 1)),
    }
    weights["first_bias"][:, control.filters : control.filters + parts] = 0
    if control.units:
        weights |= layers.lstm_weights(
            rng, "lstm", members, control.units, control.filters, recurrent=False
        )
    return weights


def _sizes(weights: Tensors) -> list[int]:
    _, parts, own, _ = weights["own"].shape
    return [weights["linear"].shape[1] - parts * (1 + own), parts, parts * own]


def forward(
    weights: Tensors, inputs: Tensors, arms: Sequence[tf.Tensor], noise: tf.Tensor | None
) -> list[tf.Tensor]:
    """Return the outputs under each centred treatment of `arms`."""
    members, first, ramps, curved = weights["ramps"].shape
    kernel = tf.concat([weights["linear"], tf.reshape(weights["ramps"], [members, first, -1])], 2)
    rows = tf.concat([inputs["linear"], tf.reshape(inputs["ramps"], [-1, ramps * curved])], 1)
    hidden = layers.shared_dense(kernel, rows) + weights["first_bias"]
    convolved, skip, own = tf.split(hidden, _sizes(weights), axis=1)
    trunk = layers.silu(convolved)
    if "lstm" in weights:
        trunk = layers.lstm_step(weights, "lstm", trunk)
    own = tf.reshape(layers.silu(own), [*weights["own"].shape[:3], -1])
    parts = layers.dense(weights, "parts", trunk) + skip + tf.reduce_sum(weights["own"] * own, 2)
    base, effect = tf.split(parts, 2, axis=1)
    return [base + arm * effect for arm in arms]


def penalty(weights: Tensors, strength: tf.Tensor, exponent: tf.Tensor) -> tf.Tensor:
    """Penalise each covariate's weights as groups: by path, and its linear term apart."""
    members, parts, own, _ = weights["own"].shape
    squares = tf.concat(
        [tf.square(weights["linear"]), tf.reduce_sum(tf.square(weights["ramps"]), axis=2)], axis=2
    )
    trunk, skip, hidden = tf.split(squares, _sizes(weights), axis=1)
    by_part = skip + tf.reduce_sum(tf.reshape(hidden, [members, parts, own, -1]), axis=2)
    each = tf.concat([strength, strength * T["effect"]], 0)[:, None]
    shared = tf.reduce_mean(strength) * T["trunk"] * (parts / 2) ** T["tpow"]

    def size(group: tf.Tensor) -> tf.Tensor:
        return tf.exp(exponent * tf.math.log(group + 1e-6))

    total = tf.reduce_sum(each * size(by_part)) + shared * tf.reduce_sum(
        size(tf.reduce_sum(trunk, 1))
    )
    later = tf.reduce_sum(each * tf.square(weights["parts"])) + tf.reduce_sum(
        each[..., None] * tf.square(weights["own"])
    )
    if "lstm" in weights:
        later += shared * tf.reduce_sum(tf.square(weights["lstm"]))
    return total + T["l2"] * later


ARCHITECTURE = Architecture(initial, forward, penalty)

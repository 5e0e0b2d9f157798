"""The default network.

A shared trunk, Conv1D then LSTM, reads the static covariates as the channels of one step. Each
history goes through a Conv1D, pooling and an LSTM along real time, and joins them. An output is
base(x) + code * effect(x), with an effect for each centred code of the treatment. Each of those
parts adds a reading of the trunk, a linear skip and a small layer of its own. Treatment never
enters the trunk.
"""

from collections.abc import Sequence
from operator import mul

import numpy as np

from ....core.arrays import Array
from ....core.control import Control
from .. import layers, ops
from ..architecture import Architecture
from ..ops import Tensor, Tensors

OWN_UNITS = 4
HISTORY_UNITS, HISTORY_KERNEL, HISTORY_STRIDE, HISTORY_STEPS = 8, 5, 2, 4

# The costs of the penalty's terms that all recipes share.
_EFFECT, _ALL_PATHS, _ALL_EFFECTS, _RAMPS = 0.52, 0.3, 0.8, 0.5
_OWN_RIDGE, _TRUNK_RIDGE, _LATER_RIDGE = 0.4, 0.06, 0.03


def initial(
    rng: np.random.Generator,
    members: int,
    shapes: dict[str, tuple[int, ...]],
    starts: Array,
    effects: tuple[int, int],
    control: Control,
) -> dict[str, Array]:
    """Draw the weights. The first layer's units are the trunk's, the skips, then the parts' own."""
    modified, constant = effects
    parts = (1 + modified) * len(starts)
    first = control.filters + parts * (1 + OWN_UNITS)
    histories = [name for name in shapes if name.startswith("history")]
    linear = shapes["linear"][0] + HISTORY_UNITS * len(histories)
    # Hidden units start wide enough to be nonlinear, or the skips would take all the signal.
    hidden = np.ones((first, 1))
    hidden[control.filters : control.filters + parts] = 0
    scale = 1.3 * (0.1 + 0.9 * hidden) / np.sqrt(linear)
    weights = {
        "linear": rng.normal(size=(members, first, linear)) * scale,
        "ramps": rng.normal(size=(members, first, *shapes["ramps"])) * 0.3 * scale[..., None],
        "first_bias": rng.normal(size=(members, first, 1)) * 0.3 * hidden,
        "own": rng.normal(size=(members, parts, OWN_UNITS, 1)) * 0.3,
        "parts": rng.normal(size=(members, parts, control.filters + control.units)) * 0.3,
        "parts_bias": np.tile(np.pad(starts, (0, parts - len(starts)))[:, None], (members, 1, 1)),
    }
    if constant:
        weights["curve"] = np.zeros((members, constant, len(starts), 1))
    if control.units:
        weights |= layers.lstm_weights(
            rng, "lstm", members, control.units, control.filters, recurrent=False
        )
    for name in histories:
        units, channels = HISTORY_UNITS, shapes[name][1]
        weights |= layers.conv_weights(
            rng, f"{name}_conv", members, units, HISTORY_KERNEL, channels
        )
        weights |= layers.lstm_weights(rng, f"{name}_lstm", members, units, units, recurrent=True)
    return weights


def _sizes(weights: Tensors) -> list[int]:
    _, parts, own, _ = weights["own"].shape
    return [weights["linear"].shape[1] - parts * (1 + own), parts, parts * own]


def _history(weights: Tensors, name: str, sequence: Tensor) -> Tensor:
    convolved = layers.conv1d(weights, f"{name}_conv", sequence, HISTORY_STRIDE)
    windows = layers.windows(ops.relu(convolved), convolved.shape[2] // HISTORY_STEPS)
    return layers.lstm(weights, f"{name}_lstm", ops.reduce_mean(windows, axis=3))


def forward(
    weights: Tensors, inputs: Tensors, arms: Sequence[Tensor], noise: Tensor | None
) -> list[Tensor]:
    """Return the outputs under each entry of `arms`."""
    members, first, ramps, curved = weights["ramps"].shape
    static, hidden = weights["linear"], weights["first_bias"]
    if histories := sorted(name for name in inputs if name.startswith("history")):
        static, joining = ops.split(static, [inputs["linear"].shape[1], -1], axis=2)
        hidden = hidden + joining @ ops.concat(
            [_history(weights, name, inputs[name]) for name in histories], 1
        )
    kernel = ops.concat([static, ops.reshape(weights["ramps"], [members, first, -1])], axis=2)
    rows = ops.concat(
        [inputs["linear"], ops.reshape(inputs["ramps"], [-1, ramps * curved])], axis=1
    )
    hidden = hidden + layers.shared_dense(kernel, rows)
    convolved, skip, own = ops.split(hidden, _sizes(weights), axis=1)
    trunk = layers.silu(convolved)
    if "lstm" in weights:
        # The LSTM's output is bounded, so the outputs read the convolution too.
        trunk = ops.concat([layers.lstm_step(weights, "lstm", trunk), trunk], axis=1)
    own = ops.reshape(layers.silu(own), [*weights["own"].shape[:3], -1])
    parts = layers.dense(weights, "parts", trunk) + skip + ops.reduce_sum(weights["own"] * own, 2)
    outputs = arms[0].shape[1]
    base, *effects = ops.split(parts, parts.shape[1] // outputs, axis=1)
    results = []
    for arm in arms:
        codes = ops.unstack(arm[: len(effects)], axis=0)
        results.append(sum(map(mul, codes, effects, strict=True), base))
        if "curve" in weights:
            results[-1] += ops.reduce_sum(weights["curve"] * arm[len(effects) :], axis=1)
    return results


def penalty(weights: Tensors, strength: Tensor, shape: Tensors) -> Tensor:
    """Penalise the first layer in groups, so that whole covariates and units drop out.

    A covariate's linear term and its ramps are two inputs. Each input has a group for the trunk,
    for each part's own paths, for all effects together and for all paths together.
    """
    members, parts, own, _ = weights["own"].shape
    ramps = _RAMPS * ops.reduce_sum(ops.square(weights["ramps"]), axis=2)
    squares = ops.concat([ops.square(weights["linear"]), ramps], axis=2)
    outputs = strength.shape[0]
    each = ops.concat([strength, *[_EFFECT * strength] * (parts // outputs - 1)], axis=0)[:, None]
    mean = ops.reduce_mean(strength)
    shared = mean * outputs**0.7

    # Groups are unions of units, so one product with a table of membership sums them all.
    filters = _sizes(weights)[0]
    part = np.hstack([np.zeros((parts, filters)), np.eye(parts), np.eye(parts).repeat(own, axis=1)])
    trunk = 1 - part.sum(axis=0)
    membership = np.vstack([part, trunk, part[outputs:].sum(axis=0), np.ones_like(trunk)])
    groups = np.tile(membership.astype(np.float32), (members, 1, 1)) @ squares
    others = ops.stack([shared, _ALL_EFFECTS * mean, _ALL_PATHS * shared])[:, None]
    sparse = ops.concat([shape["own"] * each, others], axis=0)
    ridge = ops.concat([_OWN_RIDGE * each, [[_TRUNK_RIDGE], [0], [0]] * shared], axis=0)
    is_hidden = np.ones(len(trunk), np.float32)
    is_hidden[filters : filters + parts] = 0

    def size(group: Tensor) -> Tensor:
        return ops.exp(shape["exponent"] * ops.log(group + 1e-6))

    total = ops.reduce_sum(sparse * size(groups) + ridge * groups)
    total += shape["unit"] * shared * ops.reduce_sum(is_hidden * size(ops.reduce_sum(squares, 2)))
    later = ops.reduce_sum(each * ops.square(weights["parts"]))
    later += ops.reduce_sum(each[..., None] * ops.square(weights["own"]))
    if "curve" in weights:
        later += ops.reduce_sum(strength[:, None] * ops.square(weights["curve"]))
    for name, values in weights.items():
        if name.endswith(("lstm", "conv", "recurrent")):
            later += shared * ops.reduce_sum(ops.square(values))
    return total + _LATER_RIDGE * later


ARCHITECTURE = Architecture(initial, forward, penalty)

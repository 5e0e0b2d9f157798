"""Layers of a stack of networks.

Every weight has a leading axis of members, and rows come last: activations have shape
(members, units, rows), and sequences (members, units, steps, rows). Rows are the longest axis, so
this keeps the element-wise work in whole vector registers.
"""

import numpy as np

from ...core.arrays import Array
from . import ops
from .ops import Tensor, Tensors


def glorot(rng: np.random.Generator, shape: tuple[int, ...], fans: int | None = None) -> Array:
    """Draw weights of shape (members, outputs, inputs) as Keras does by default."""
    limit = np.sqrt(6 / (fans or shape[-1] + shape[-2]))
    return rng.uniform(-limit, limit, shape)


def dense_weights(
    rng: np.random.Generator, name: str, members: int, outputs: int, inputs: int
) -> dict[str, Array]:
    """Draw a dense layer's kernel and bias."""
    return {
        name: glorot(rng, (members, outputs, inputs)),
        f"{name}_bias": np.zeros((members, outputs, 1)),
    }


def head_weights(
    rng: np.random.Generator, members: int, inputs: int, outputs: int
) -> dict[str, Array]:
    """Draw the layer "heads" as separate dense layers of one unit each."""
    kernel = glorot(rng, (members, outputs, inputs), inputs + 1)
    return {"heads": kernel, "heads_bias": np.zeros((members, outputs, 1))}


def conv_weights(
    rng: np.random.Generator, name: str, members: int, filters: int, width: int, channels: int
) -> dict[str, Array]:
    """Draw a convolution's kernel, of shape (members, filters, width * channels), and bias."""
    kernel = glorot(rng, (members, filters, width * channels), width * (channels + filters))
    return {name: kernel, f"{name}_bias": np.zeros((members, filters, 1))}


def lstm_weights(
    rng: np.random.Generator, name: str, members: int, units: int, inputs: int, *, recurrent: bool
) -> dict[str, Array]:
    """Draw an LSTM's weights as Keras does. The gates are input, forget, cell and output.

    One step has no earlier state, so without `recurrent` the forget gate is left out too.
    """
    gates = 4 if recurrent else 3
    bias = np.zeros((members, gates * units, 1))
    drawn = {name: glorot(rng, (members, gates * units, inputs), 4 * units + inputs)}
    if recurrent:
        bias[:, units : 2 * units] = 1
        drawn[f"{name}_recurrent"] = np.linalg.qr(rng.normal(size=(members, 4 * units, units)))[0]
    return drawn | {f"{name}_bias": bias}


def shared_dense(kernel: Tensor, rows: Tensor) -> Tensor:
    """Apply every member's kernel to the same (rows, inputs), as one matrix product."""
    members, outputs, inputs = kernel.shape
    product = ops.matmul(ops.reshape(kernel, [-1, inputs]), rows, transpose_b=True)
    return ops.reshape(product, [members, outputs, -1])


def dense(weights: Tensors, name: str, activations: Tensor) -> Tensor:
    """Apply each member's dense layer to its own activations."""
    return weights[name] @ activations + weights[f"{name}_bias"]


def silu(activations: Tensor) -> Tensor:
    """The sigmoid linear unit, without the custom gradient that slows tracing."""
    return activations * ops.sigmoid(activations)


def conv1d(weights: Tensors, name: str, sequence: Tensor, stride: int = 1) -> Tensor:
    """Convolve (rows, steps, channels) with "same" padding, and keep every `stride`-th step."""
    _, steps, channels = sequence.shape
    kernel = weights[name]
    width = kernel.shape[-1] // channels
    padded = ops.pad(
        ops.transpose(sequence, [1, 0, 2]), [[(width - 1) // 2, width // 2], *[[0, 0]] * 2]
    )
    patches = ops.concat([padded[shift : shift + steps : stride] for shift in range(width)], axis=2)
    flat = shared_dense(kernel, ops.reshape(patches, [-1, width * channels]))
    return ops.reshape(flat + weights[f"{name}_bias"], [*kernel.shape[:2], patches.shape[0], -1])


def windows(sequence: Tensor, size: int) -> Tensor:
    """Group steps for pooling over axis 3. A last, short window is dropped, as in Keras."""
    members, units, steps, _ = sequence.shape
    whole = sequence[:, :, : steps - steps % size] if steps % size else sequence
    return ops.reshape(whole, [members, units, steps // size, size, -1])


def lstm_step(weights: Tensors, name: str, activations: Tensor) -> Tensor:
    """Run an LSTM over a sequence of one step."""
    enter, candidate, leave = ops.split(dense(weights, name, activations), 3, axis=1)
    return ops.sigmoid(leave) * ops.tanh(ops.sigmoid(enter) * ops.tanh(candidate))


def lstm(weights: Tensors, name: str, sequence: Tensor) -> Tensor:
    """Run an unrolled LSTM over a sequence, and return its last output."""
    kernel = ops.concat([weights[name + part] for part in ("", "_recurrent", "_bias")], axis=2)
    members, gates, _ = kernel.shape
    output = np.zeros((members, gates // 4, sequence.shape[3]), np.float32)
    ones = np.ones((members, 1, sequence.shape[3]), np.float32)
    cell = 0.0
    for step in ops.unstack(sequence, axis=2):
        # One product a step is quicker to compile and to run than three terms.
        enter, forget, candidate, leave = ops.split(
            kernel @ ops.concat([step, output, ones], 1), 4, 1
        )
        cell = ops.sigmoid(forget) * cell + ops.sigmoid(enter) * ops.tanh(candidate)
        output = ops.sigmoid(leave) * ops.tanh(cell)
    return output

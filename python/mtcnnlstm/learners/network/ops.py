"""Array operations under TensorFlow's names, which run in NumPy when they are given arrays.

So each network is written once. It trains in TensorFlow, and predicts without it.
"""

import sys
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from ...core import arrays
from ...core.arrays import Array

# A NumPy array or a TensorFlow tensor.
type Tensor = Any
Tensors = dict[str, Tensor]


def _either(name: str, in_numpy: Callable[..., Array]) -> Callable[..., Tensor]:
    def operation(first: Tensor, *others: Any, **options: Any) -> Tensor:
        given = first if isinstance(first, list) else [first]
        if all(isinstance(each, np.ndarray) for each in given):
            return in_numpy(first, *others, **options)
        return attrgetter(name)(sys.modules["tensorflow"])(first, *others, **options)

    return operation


def _split(values: Array, sizes: int | list[int], axis: int) -> Any:
    return np.split(values, sizes if isinstance(sizes, int) else np.cumsum(sizes[:-1]), axis)


def _sigmoid(values: Array) -> Array:
    """In place and by NumPy's vectorised exp, this is several times as fast as SciPy's."""
    result = np.negative(values)
    with np.errstate(over="ignore", under="ignore"):
        np.exp(result, out=result)
        result += 1
        return np.reciprocal(result, out=result)


concat = _either("concat", np.concatenate)
stack = _either("stack", np.stack)
unstack = _either("unstack", lambda values, axis: np.moveaxis(values, axis, 0))
split = _either("split", _split)
reshape = _either("reshape", np.reshape)
transpose = _either("transpose", np.transpose)
pad = _either("pad", np.pad)
cast = _either("cast", np.asarray)
ones_like = _either("ones_like", np.ones_like)
stop_gradient = _either("stop_gradient", np.asarray)
matmul = _either("matmul", lambda one, other, transpose_b: one @ other.T)
reduce_sum = _either("reduce_sum", np.sum)
reduce_mean = _either("reduce_mean", np.mean)
reduce_max = _either("reduce_max", np.max)
maximum = _either("maximum", np.maximum)
minimum = _either("minimum", np.minimum)
equal = _either("equal", np.equal)
square = _either("square", np.square)
exp = _either("exp", np.exp)
log = _either("math.log", np.log)
tanh = _either("tanh", np.tanh)
sigmoid = _either("sigmoid", _sigmoid)
softplus = _either("math.softplus", arrays.softplus)
relu = _either("nn.relu", lambda values: np.maximum(values, 0))
elu = _either("nn.elu", lambda values: np.maximum(values, np.expm1(np.minimum(values, 0))))

"""What the engine needs to know about a network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

from ...core.arrays import Array
from .ops import Tensor, Tensors


@dataclass(frozen=True)
class Architecture:
    """A network as pure functions of its weights.

    Attributes
    ----------
    initial
        (rng, members, input shapes without rows, output starts, `Plan.effects`, control) ->
        weights.
    forward
        (weights, inputs, arms, noise) -> for each entry of `arms`, outputs of shape (members,
        outputs, rows). An entry has the treatment's codes along its first axis. `noise` is None
        except in training.
    penalty
        (weights, strength of each output, shape of the run) -> the penalty. A penalised
        network's losses are divided by the root mean square of their gradients, so one strength
        serves every type.
    noise
        The width of the uniform noise that dropout needs for each row.
    softplus
        Whether a count's mean is the softplus of its output, and not the exponential.
    """

    initial: Callable[..., dict[str, Array]]
    forward: Callable[[Tensors, Tensors, Sequence[Tensor], Tensor | None], list[Tensor]]
    penalty: Callable[[Tensors, Tensor, Tensors], Tensor] | None = None
    noise: int = 0
    softplus: bool = False


def architecture(name: str) -> Architecture:
    """Return the network that the module of this name defines."""
    return import_module(f"{__package__}.models.{name}").ARCHITECTURE

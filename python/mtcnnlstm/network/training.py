"""The one training path: many Adam steps of a whole stack of networks, compiled by XLA.

A program is a pure function of weights and minibatches. The minibatches are gathered outside it,
so fits with any number of rows share it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from ..errors import FitError
from . import heads
from .architecture import Architecture, Tensors, architecture
from .runtime import tf
from .step import MOMENTUM, Layout, step, unpack

if TYPE_CHECKING:
    from ..control import Control
    from ..crossfit.plans import Level, Plan

_CHUNK_STEPS, _CHUNK_VALUES = 50, 4_000_000
_SCALE_MEMORY = 0.95


def train(
    plan: Plan,
    level: Level,
    control: Control,
    rng: np.random.Generator,
    tick: Callable[[int], None],
) -> dict[str, Array]:
    """Train one member per fold at one penalty level, and return their weights."""
    network, schedule = architecture(plan.architecture), level.schedule
    losses = tuple(target.loss for target in plan.targets)
    tasks, members = heads.output_tasks(losses), len(plan.held_out)
    starts = np.array([target.start for target in plan.targets] + [-1.0] * len(tasks))[: len(tasks)]
    shapes = {name: values.shape[1:] for name, values in plan.inputs.items()}
    weights = network.initial(rng, members, shapes, starts, control)
    weights["log_dispersion"] = np.zeros((members, len(losses), 1))
    layout = tuple((name, values.shape) for name, values in weights.items())
    flat = np.concatenate([values.ravel() for values in weights.values()], dtype=np.float32)
    state = (flat, 0 * flat, 0 * flat, np.zeros((members, len(losses)), np.float32))
    settings = {
        "held_out": plan.held_out,
        "loss_weights": plan.loss_weights,
        "strength": np.broadcast_to(level.strength, len(losses))[tasks],
        "sees_treatment": [[plan.targets[task].sees_treatment] for task in tasks],
        **level.shape,
        "decay": schedule.decay,
        "epsilon": schedule.epsilon,
    }
    settings = {name: np.asarray(value, np.float32) for name, value in settings.items()}
    program = _program(network, losses, layout)
    with tf.device("CPU"):
        for count, batches in _minibatches(plan, level, network.noise, rng):
            state = program(state, batches, settings, np.array(count, np.int32))
            tick(count)
        trained = {name: values.numpy() for name, values in unpack(state[0], layout).items()}
    if not all(np.isfinite(values).all() for values in trained.values()):
        raise FitError(
            "The loss stopped being finite in training. Look for extreme values in the outcomes, "
            "and in the covariates of a model that does not rescale them."
        )
    return trained


def _minibatches(
    plan: Plan, level: Level, noise: int, rng: np.random.Generator
) -> Iterator[tuple[int, dict]]:
    """Yield chunks of one fixed shape, each with the number of its steps that count."""
    rates, size = level.schedule.rates, level.schedule.batch
    per_row = sum(values[0].size for values in plan.inputs.values())
    length = int(np.clip(_CHUNK_VALUES // (size * per_row), 1, _CHUNK_STEPS))
    number, decay = np.arange(1, len(rates) + 1), level.schedule.decay
    clock = np.column_stack(
        [
            rates * np.sqrt(1 - decay**number) / (1 - MOMENTUM**number),
            np.broadcast_to(level.phases, len(rates)),
            np.maximum(1 - _SCALE_MEMORY, 1 / number),
        ]
    ).astype(np.float32)
    waiting = np.empty((0, size), int)
    for start in range(0, len(rates), length):
        while len(waiting) < length:
            waiting = np.vstack([waiting, _epoch(len(plan.table), size, level.schedule.whole, rng)])
        rows, waiting = waiting[:length], waiting[length:]
        batches = {
            "inputs": {name: values.take(rows, axis=0) for name, values in plan.inputs.items()},
            "table": (plan.table.take(rows, axis=0) * (rows >= 0)[..., None]).swapaxes(1, 2),
            "clock": clock.take(range(start, start + length), axis=0, mode="clip"),
        }
        if noise:
            batches["noise"] = rng.random((length, noise, size), np.float32)
        yield min(length, len(rates) - start), batches


def _epoch(count: int, size: int, whole: bool, rng: np.random.Generator) -> Array:
    """Shuffle the rows into batches. The last is filled with other rows if `whole`, else -1."""
    order = rng.permutation(count)
    filler = np.resize(order if whole and count >= size else [-1], -count % size)
    return np.append(order, filler).astype(int).reshape(-1, size)


@lru_cache(maxsize=64)
def _program(network: Architecture, losses: tuple[str, ...], layout: Layout) -> Callable:
    def run(state: tuple, batches: dict, settings: Tensors, count: tf.Tensor) -> tuple:
        def advance(number: tf.Tensor, state: tuple) -> tuple:
            batch = tf.nest.map_structure(lambda values: tf.gather(values, number), batches)
            return number + 1, step(network, losses, layout, state, batch, settings)

        return tf.while_loop(lambda number, _: number < count, advance, (0, state))[1]

    return tf.function(run, jit_compile=True, autograph=False)

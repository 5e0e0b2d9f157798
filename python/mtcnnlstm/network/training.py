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

if TYPE_CHECKING:
    from ..control import Control
    from ..crossfit.plans import Plan

_CHUNK_STEPS, _CHUNK_VALUES = 50, 4_000_000
_SCALE_MEMORY = 0.95


def train(
    plan: Plan, level: int, control: Control, rng: np.random.Generator, tick: Callable[[int], None]
) -> dict[str, Array]:
    """Train one member per fold at one penalty level, and return their weights."""
    network, schedule = architecture(plan.architecture), plan.schedule
    losses = tuple(target.loss for target in plan.targets)
    tasks, members = heads.output_tasks(losses), len(plan.held_out)
    starts = np.array([target.start for target in plan.targets] + [-1.0] * len(tasks))[: len(tasks)]
    shapes = {name: values.shape[1:] for name, values in plan.inputs.items()}
    weights = network.initial(rng, members, shapes, starts, control)
    weights["log_dispersion"] = np.zeros((members, len(losses), 1))
    weights = {name: values.astype(np.float32) for name, values in weights.items()}
    zeros = {name: np.zeros_like(values) for name, values in weights.items()}
    state = (weights, zeros, zeros, np.zeros((members, len(losses)), np.float32))
    settings = {
        "held_out": plan.held_out,
        "loss_weights": plan.loss_weights,
        "strength": plan.penalties[level][tasks],
        "sees_treatment": [[plan.targets[task].sees_treatment] for task in tasks],
        "exponent": 0.25 if control.sparse else 1.0,
        "decay": schedule.decay,
        "epsilon": schedule.epsilon,
    }
    settings = {name: np.asarray(value, np.float32) for name, value in settings.items()}
    with tf.device("CPU"):
        for count, batches in _minibatches(plan, network.noise, rng):
            state = _program(network, losses)(state, batches, settings, np.array(count, np.int32))
            tick(count)
    trained = {name: values.numpy() for name, values in state[0].items()}
    if not all(np.isfinite(values).all() for values in trained.values()):
        raise FitError(
            "The loss stopped being finite in training. Look for extreme values in the outcomes, "
            "and in the covariates of a model that does not rescale them."
        )
    return trained


def _minibatches(plan: Plan, noise: int, rng: np.random.Generator) -> Iterator[tuple[int, dict]]:
    """Yield chunks of one fixed shape, each with the number of its steps that count."""
    rates, size = plan.schedule.rates, plan.schedule.batch
    per_row = sum(values[0].size for values in plan.inputs.values())
    length = int(np.clip(_CHUNK_VALUES // (size * per_row), 1, _CHUNK_STEPS))
    waiting = np.empty((0, size), int)
    for start in range(0, len(rates), length):
        while len(waiting) < length:
            waiting = np.vstack([waiting, _epoch(len(plan.table), size, plan.schedule.whole, rng)])
        rows, waiting = waiting[:length], waiting[length:]
        step = np.arange(start, start + length)
        batches = {
            "inputs": {name: values.take(rows, axis=0) for name, values in plan.inputs.items()},
            "table": (plan.table.take(rows, axis=0) * (rows >= 0)[..., None]).swapaxes(1, 2),
            "rate": rates.take(step, mode="clip").astype(np.float32),
            "step": (step + 1).astype(np.float32),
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
def _program(network: Architecture, losses: tuple[str, ...]) -> Callable:
    def run(state: tuple, batches: dict, settings: Tensors, count: tf.Tensor) -> tuple:
        def advance(step: tf.Tensor, state: tuple) -> tuple:
            batch = tf.nest.map_structure(lambda values: tf.gather(values, step), batches)
            return step + 1, _step(network, losses, state, batch, settings)

        return tf.while_loop(lambda step, _: step < count, advance, (0, state))[1]

    return tf.function(run, jit_compile=True, autograph=False)


def _step(
    network: Architecture, losses: tuple[str, ...], state: tuple, batch: dict, settings: Tensors
) -> tuple:
    weights, first, second, squares = state
    arm, fold, *columns = tf.unstack(batch["table"])
    trains = tf.cast(tf.not_equal(fold, settings["held_out"][:, None]), tf.float32)
    row_weights = trains[:, None] * tf.stack(columns[2::3])
    # A penalised loss is divided by the expected weight of a batch, which keeps it unbiased.
    total = tf.reduce_sum(row_weights if network.penalty is None else trains[:, None], 2)
    total = tf.maximum(total, 1e-6)
    with tf.GradientTape() as tape:
        tape.watch(weights)
        if network.penalty:
            arm *= settings["sees_treatment"]
        (outputs,) = network.forward(weights, batch["inputs"], [arm], batch.get("noise"))
        penalty = tf.constant(0.0)
        if network.penalty:
            penalty = network.penalty(weights, settings["strength"], settings["exponent"])
    slope, dispersion_slope = _slopes(
        losses, outputs, weights["log_dispersion"], columns, row_weights, network.softplus
    )
    factor = settings["loss_weights"] / total
    if network.penalty:
        mean_square = tf.reduce_sum(
            tf.square(slope[:, : len(losses)]) / tf.maximum(row_weights, 1e-12), axis=2
        )
        # An average over recent batches: one batch's own scale would bias rare outcomes.
        share = tf.maximum(1 - _SCALE_MEMORY, 1 / batch["step"])
        squares += share * (mean_square / total - squares)
        factor *= tf.math.rsqrt(squares + 1e-5)
    slope *= tf.gather(factor, heads.output_tasks(losses), axis=1)[..., None]
    gradients = tape.gradient(
        [outputs, penalty], weights, [slope, tf.constant(1.0)], unconnected_gradients="zero"
    )
    gradients["log_dispersion"] = dispersion_slope * factor[..., None]
    return (*_adam(weights, gradients, first, second, batch, settings), squares)


def _slopes(
    losses: tuple[str, ...],
    outputs: tf.Tensor,
    log_dispersion: tf.Tensor,
    columns: list[tf.Tensor],
    row_weights: tf.Tensor,
    softplus: bool,
) -> list[tf.Tensor]:
    """Differentiate the weighted sum of all losses by the outputs and the dispersions."""
    with tf.GradientTape() as tape:
        tape.watch([outputs, log_dispersion])
        parts = zip(
            losses,
            heads.split_outputs(losses, outputs, softplus),
            tf.unstack(log_dispersion, axis=1),
            columns[0::3],
            columns[1::3],
            tf.unstack(row_weights, axis=1),
            strict=True,
        )
        terms = [
            weight * heads.row_losses(loss, *output, dispersion, value, extra, weight)
            for loss, output, dispersion, value, extra, weight in parts
        ]
    return tape.gradient(terms, [outputs, log_dispersion], unconnected_gradients="zero")


def _adam(
    weights: Tensors,
    gradients: Tensors,
    first: Tensors,
    second: Tensors,
    batch: dict,
    settings: Tensors,
) -> tuple[Tensors, Tensors, Tensors]:
    """Take one step, as Keras's Adam does."""
    decay, step = settings["decay"], batch["step"]
    rate = batch["rate"] * tf.sqrt(1 - decay**step) / (1 - 0.9**step)
    first = {name: 0.9 * first[name] + 0.1 * gradients[name] for name in weights}
    second = {
        name: decay * second[name] + (1 - decay) * tf.square(gradients[name]) for name in weights
    }
    weights = {
        name: values - rate * first[name] / (tf.sqrt(second[name]) + settings["epsilon"])
        for name, values in weights.items()
    }
    return weights, first, second

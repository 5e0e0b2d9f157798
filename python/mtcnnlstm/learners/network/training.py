"""The one training path: many Adam steps of a full stack of networks, compiled by XLA.

A program is a pure function of weights and minibatches. The minibatches are gathered outside it,
so fits with any number of rows share it.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from ...core.arrays import Array
from ...core.control import Control
from ...core.errors import FitError
from ..likelihoods import Likelihood
from . import heads
from .architecture import architecture
from .ops import Tensors
from .plans import Plan, Run
from .programs import Program
from .runtime import tf
from .step import MOMENTUM, Layout, step, unpack

_CHUNK_STEPS, _CHUNK_VALUES = 50, 2_000_000
_SCALE_MEMORY = 0.95


def train(
    plan: Plan,
    run: Run,
    control: Control,
    rng: np.random.Generator,
    tick: Callable[[int], None],
) -> dict[str, Array]:
    """Train one member per fold in one run, and return their weights."""
    network, schedule = architecture(plan.architecture), run.schedule
    likelihoods = tuple(task.likelihood for task in plan.tasks)
    tasks = heads.output_tasks([each.head for each in likelihoods])
    members = len(plan.excluded_folds)
    starts = np.array([task.labels.start for task in plan.tasks] + [-1.0] * len(tasks))[
        : len(tasks)
    ]
    shapes = {name: values.shape[1:] for name, values in plan.inputs.items()}
    weights = network.initial(rng, members, shapes, starts, plan.effects, control)
    weights["log_dispersion"] = np.zeros((members, len(likelihoods), 1))
    layout = tuple((name, values.shape) for name, values in weights.items())
    flat = np.concatenate([values.ravel() for values in weights.values()], dtype=np.float32)
    state = (flat, 0 * flat, 0 * flat, np.zeros((members, len(likelihoods)), np.float32))
    settings = {
        "excluded_folds": plan.excluded_folds,
        "loss_weights": plan.loss_weights,
        "strength": np.broadcast_to(run.strength, len(likelihoods))[tasks],
        "given_treatment": [[plan.tasks[task].given_treatment] for task in tasks],
        **run.shape,
        "decay": schedule.decay,
        "epsilon": schedule.epsilon,
    }
    settings = {name: np.asarray(value, np.float32) for name, value in settings.items()}
    for count, batches in _minibatches(plan, run, network.noise, rng):
        form = tuple(each.shape for each in tf.nest.flatten([batches, settings]))
        program = _program(plan.architecture, likelihoods, layout, form)
        state = program(state, batches, settings, np.array(count, np.int32))
        tick(count)
    trained = unpack(state[0], layout)
    if not all(np.isfinite(values).all() for values in trained.values()):
        raise FitError(
            "The loss stopped being finite in training. Look for extreme values in the outcomes, "
            "and in the covariates of a model that does not rescale them."
        )
    return trained


def _minibatches(
    plan: Plan, run: Run, noise: int, rng: np.random.Generator
) -> Iterator[tuple[int, dict]]:
    """Yield chunks of one fixed shape, each with the number of its steps that count."""
    learning_rates, size = run.schedule.learning_rates, run.schedule.batch
    per_row = sum(math.prod(values.shape[1:]) for values in plan.inputs.values())
    length = int(np.clip(_CHUNK_VALUES // (size * per_row), 1, _CHUNK_STEPS))
    number, decay = np.arange(1, len(learning_rates) + 1), run.schedule.decay
    clock = np.column_stack(
        [
            learning_rates * np.sqrt(1 - decay**number) / (1 - MOMENTUM**number),
            np.broadcast_to(run.phases, len(learning_rates)),
            np.maximum(1 - _SCALE_MEMORY, 1 / number),
        ]
    ).astype(np.float32)
    waiting = np.empty((0, size), int)
    for start in range(0, len(learning_rates), length):
        while len(waiting) < length:
            waiting = np.vstack(
                [waiting, _epoch(len(plan.table), size, run.schedule.full_batches, rng)]
            )
        rows, waiting = waiting[:length], waiting[length:]
        batches = {
            "inputs": {
                name: values[rows.ravel()].reshape(*rows.shape, *values.shape[1:])
                for name, values in plan.inputs.items()
            },
            "table": (plan.table.take(rows, axis=0) * (rows >= 0)[..., None]).swapaxes(1, 2),
            "clock": clock.take(range(start, start + length), axis=0, mode="clip"),
        }
        if noise:
            batches["noise"] = rng.random((length, noise, size), np.float32)
        yield min(length, len(learning_rates) - start), batches


def _epoch(count: int, size: int, full: bool, rng: np.random.Generator) -> Array:
    """Shuffle the rows into batches. The last is filled with other rows if `full`, else -1."""
    order = rng.permutation(count)
    filler = np.resize(order if full and count >= size else [-1], -count % size)
    return np.append(order, filler).astype(int).reshape(-1, size)


@lru_cache(maxsize=64)
def _program(
    name: str, likelihoods: tuple[Likelihood, ...], layout: Layout, shapes: tuple
) -> Program:
    """Each set of `shapes` of the arguments has its own."""
    network = architecture(name)

    def steps(state: tuple, batches: dict, settings: Tensors, count: tf.Tensor) -> tuple:
        def batch_of(number: tf.Tensor) -> dict:
            return tf.nest.map_structure(lambda each: tf.gather(each, number % count), batches)

        # A step hands on the next batch: XLA does not vectorise a loop that it fuses with a gather.
        def advance(number: tf.Tensor, state: tuple, batch: dict) -> tuple:
            state = step(network, likelihoods, layout, state, batch, settings)
            return number + 1, state, batch_of(number + 1)

        return tf.while_loop(lambda number, *_: number < count, advance, (0, state, batch_of(0)))[1]

    # A user's own likelihood may be edited between processes.
    ours = all(type(each).__module__ == Likelihood.__module__ for each in likelihoods)
    return Program(steps, (name, likelihoods, layout) if ours else None)

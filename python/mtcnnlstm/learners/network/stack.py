"""Trained stacks of networks, and the threads that train them."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from threading import Event

import numpy as np

from ...core.arrays import Array, chunks
from ...core.control import Control, thread_count
from ...core.threads import in_threads
from .architecture import architecture
from .heads import Head, link, output_tasks, split_outputs
from .plans import Plan

CHUNK = 2048
# The activations of so many rows stay in the processor's cache.
_CACHED_ROWS = 512
Inputs = dict[str, Array]
# Each task's link and any extra zero, of shape (runs, folds, rows, arms).
Outputs = list[tuple[Array, Array | None]]


def take(inputs: Inputs, rows: Array | slice) -> Inputs:
    """Keep some rows."""
    return {name: values[rows] for name, values in inputs.items()}


@dataclass(frozen=True)
class Stack:
    """A trained network for each run and fold, in that order along the members.

    `codes`, of shape (arms, codes, tasks), is what each task reads of each arm.
    """

    architecture: str
    heads: tuple[Head, ...]
    shifts: Array
    scales: Array
    codes: Array
    runs: int
    weights: dict[str, Array]

    def extended(self, other: Stack) -> Stack:
        """Add the runs of another stack of the same network."""
        weights = {
            name: np.concatenate([values, other.weights[name]])
            for name, values in self.weights.items()
        }
        return replace(self, runs=self.runs + other.runs, weights=weights)

    def of_fold(self, fold: int) -> Stack:
        """Keep one fold's members."""
        weights = {
            name: values[fold :: len(values) // self.runs] for name, values in self.weights.items()
        }
        return replace(self, weights=weights)

    def predict(self, inputs: Inputs, threads: int = 1) -> Outputs:
        """Run every member, on a chunk of rows at a time."""
        count = len(next(iter(inputs.values())))
        some = (take(inputs, rows) for rows in chunks(count, _CACHED_ROWS))
        outputs = np.concatenate(in_threads(self._forward, some, threads), axis=2)
        softplus = architecture(self.architecture).softplus

        def by_run(values: Array) -> Array:
            return values.reshape(self.runs, len(values) // self.runs, -1, len(self.codes)).astype(
                float
            )

        parts = zip(
            split_outputs(self.heads, outputs, softplus), self.shifts, self.scales, strict=True
        )
        return [
            (shift + scale * by_run(link(main, zero)), None if zero is None else by_run(zero))
            for (main, zero), shift, scale in parts
        ]

    def _forward(self, inputs: Inputs) -> Array:
        network, count = architecture(self.architecture), len(next(iter(inputs.values())))
        # Only a penalised network gives each output a treatment of its own.
        tasks = output_tasks(self.heads)
        arms = self.codes[..., tasks, None] if network.penalty else self.codes[..., [0] * count]
        outputs = network.forward(self.weights, inputs, list(arms.astype(np.float32)), None)
        return np.stack(outputs, axis=-1)


def train_stacks(
    plans: Sequence[Plan],
    control: Control,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> list[Stack]:
    """Train every plan, one run to a thread, and report the share done.

    The split into jobs does not depend on the threads, so neither does the result.
    """
    from .runtime import start
    from .training import train

    start(control.threads)
    plans = list(map(replace, plans))  # The tables of these copies are freed after the training.
    # The plans alternate, so that their programs compile side by side.
    jobs = sorted((run, k) for k, plan in enumerate(plans) for run in range(len(plan.runs)))
    total = sum(len(run.schedule.learning_rates) for plan in plans for run in plan.runs)
    done: list[int] = []
    stopped = Event()

    def tick(steps: int) -> None:
        if stopped.is_set():
            raise CancelledError
        done.append(steps)

    with ThreadPoolExecutor(thread_count(control)) as pool:
        try:
            futures = {
                (run, k): pool.submit(train, plans[k], plans[k].runs[run], control, stream, tick)
                for (run, k), stream in zip(jobs, rng.spawn(len(jobs)), strict=True)
            }
            pending = set(futures.values())
            while pending:
                finished, pending = wait(pending, 0.1, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                report(sum(done) / total)
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
    return [
        _joined(plan, [futures[run, k].result() for run in range(len(plan.runs))])
        for k, plan in enumerate(plans)
    ]


def _joined(plan: Plan, runs: list[dict[str, Array]]) -> Stack:
    return Stack(
        plan.architecture,
        tuple(task.likelihood.head for task in plan.tasks),
        np.array([task.labels.shift for task in plan.tasks]),
        np.array([task.labels.scale for task in plan.tasks]),
        plan.codes[..., None] * [task.given_treatment for task in plan.tasks],
        len(runs),
        {name: np.concatenate([run[name] for run in runs]) for name in runs[0]},
    )

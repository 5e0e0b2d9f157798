"""Trained stacks of networks, and the threads that train them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from threading import Event

import numpy as np

from ..arrays import Array
from ..control import Control
from .plans import Plan


@dataclass(frozen=True)
class Stack:
    """A trained network for each penalty level and fold, in that order along the members.

    `arms`, of shape (2, tasks), is what each task reads for control and for treatment.
    """

    architecture: str
    losses: tuple[str, ...]
    shifts: Array
    scales: Array
    arms: Array
    levels: int
    weights: dict[str, Array]

    def extended(self, other: Stack) -> Stack:
        """Add the levels of another stack of the same network."""
        weights = {
            name: np.concatenate([values, other.weights[name]])
            for name, values in self.weights.items()
        }
        return replace(self, levels=self.levels + other.levels, weights=weights)

    def of_fold(self, fold: int) -> Stack:
        """Keep one fold's members."""
        weights = {
            name: values[fold :: len(values) // self.levels]
            for name, values in self.weights.items()
        }
        return replace(self, weights=weights)

    def predict(self, inputs: dict[str, Array]) -> list[tuple[Array, Array | None]]:
        """Return each task's link and extra zero, of shape (levels, folds, rows, 2)."""
        from ..network.prediction import predict

        outputs = predict(self.architecture, self.losses, self.weights, inputs, self.arms)

        def by_level(values: Array) -> Array:
            return values.reshape(self.levels, len(values) // self.levels, -1, 2).astype(float)

        return [
            (shift + scale * by_level(link), None if zero is None else by_level(zero))
            for (link, zero), shift, scale in zip(outputs, self.shifts, self.scales, strict=True)
        ]


def thread_count(control: Control) -> int:
    """Return the threads that a fit may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return control.threads or (len(affinity(0)) if affinity else os.cpu_count() or 1)


def train_stacks(
    plans: Sequence[Plan],
    control: Control,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> list[Stack]:
    """Train every plan, one penalty level to a thread, and report the share done.

    The split into jobs does not depend on the threads, so neither does the result.
    """
    from ..network.runtime import limit_threads
    from ..network.training import train

    limit_threads(control.threads)
    # The plans alternate, so that their programs compile side by side.
    jobs = sorted((level, k) for k, plan in enumerate(plans) for level in range(len(plan.levels)))
    total = sum(len(level.schedule.rates) for plan in plans for level in plan.levels)
    done: list[int] = []
    stopped = Event()

    def tick(steps: int) -> None:
        if stopped.is_set():
            raise CancelledError
        done.append(steps)

    with ThreadPoolExecutor(thread_count(control)) as pool:
        try:
            futures = {
                (level, k): pool.submit(
                    train, plans[k], plans[k].levels[level], control, stream, tick
                )
                for (level, k), stream in zip(jobs, rng.spawn(len(jobs)), strict=True)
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
        _joined(plan, [futures[level, k].result() for level in range(len(plan.levels))])
        for k, plan in enumerate(plans)
    ]


def _joined(plan: Plan, levels: list[dict[str, Array]]) -> Stack:
    return Stack(
        plan.architecture,
        tuple(target.loss for target in plan.targets),
        np.array([target.shift for target in plan.targets]),
        np.array([target.scale for target in plan.targets]),
        np.outer([-plan.centre, 1 - plan.centre], [item.sees_treatment for item in plan.targets]),
        len(levels),
        {name: np.concatenate([level[name] for level in levels]) for name in levels[0]},
    )

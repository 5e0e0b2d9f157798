"""Run numbered tasks here, on a Dask cluster, or on R's future."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .errors import FitError, InputError


@dataclass(frozen=True)
class Futures:
    """R's workers. R/workers.R is the other side.

    `run(task, numbers, done)` has a worker call `run_pickled(task, number)` for each number, and
    hands each result to `done(number, result)`.
    """

    run: Callable[[bytearray, list[int], Callable[[int, bytearray], None]], None]


def run_pickled(task: bytearray, number: int) -> bytearray:
    """Run a task that the user's own R session sent to its worker."""
    try:
        result = pickle.loads(task)(number)
    except (InputError, FitError) as error:
        result = error  # Raised again at home, where it keeps its class.
    return bytearray(pickle.dumps(result))


def _unpickled(content: bytearray) -> Any:
    if isinstance(result := pickle.loads(content), Exception):
        raise result
    return result


def run_tasks(
    task: Callable[[int], Any],
    numbers: Sequence[int],
    client: Any,
    done: Callable[[int, Any], None],
) -> None:
    """Call `done(number, task(number))` in this process for each number, in any order.

    A task's result must depend on its number alone, since a dead worker's tasks run again.
    """
    if client is None:
        for number in numbers:
            done(number, task(number))
    elif isinstance(client, Futures):
        client.run(
            bytearray(pickle.dumps(task)),
            list(numbers),
            lambda number, result: done(number, _unpickled(result)),
        )
    elif hasattr(client, "scheduler_info"):
        _run_on_dask(task, numbers, client, done)
    else:
        raise InputError(f"`client` must be a dask.distributed.Client, not {client!r}.")


def _run_on_dask(
    task: Callable[[int], Any],
    numbers: Sequence[int],
    client: Any,
    done: Callable[[int, Any], None],
) -> None:
    from distributed import as_completed

    futures = client.map(task, list(numbers), key="mtcnnlstm", pure=False)
    number_of = dict(zip(futures, numbers, strict=True))
    try:
        for future in as_completed(futures, loop=client.loop):
            done(number_of[future], future.result())
    finally:
        client.cancel(futures)

"""Threads take whole jobs or fixed parts, and BLAS gets one, so no result depends on how many."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from itertools import batched
from threading import Lock

import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which must be loaded to be found.
from threadpoolctl import ThreadpoolController

from .progress import loop_progress

_PARTS_AT_ONCE = 32
_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
_libraries = cache(ThreadpoolController)
_lock, _limit = Lock(), ExitStack()
_users = 0


def in_threads[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> list[Result]:
    """Do the jobs side by side. An error or an interrupt cancels those that have not begun."""
    if len(jobs := list(jobs)) == 1 or threads == 1:
        return in_turn(work, jobs, threads)
    with one_blas_thread(), _pool_of(threads) as pool:
        return _listed(pool.map(work, jobs), len(jobs))


def in_turn[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int = 1
) -> list[Result]:
    """Do the jobs one after another, as one loop with one progress. Their parts share `threads`."""
    jobs = list(jobs)
    with one_blas_thread(), _pool_of(threads - 1) if threads > 1 else nullcontext():
        return _listed(map(work, jobs), len(jobs))


def in_parts[Part, Result](
    work: Callable[[Part], Result], parts: Iterable[Part]
) -> Iterator[Result]:
    """Yield the results of a job's parts in order. Threads that have no job of their own help."""
    if (pool := _pool.get()) is None:
        yield from map(work, parts)
        return
    for first, *others in batched(parts, _PARTS_AT_ONCE, strict=False):
        # Helpers start from the last part, and this thread does those that none has begun.
        offers = [pool.submit(work, part) for part in reversed(others)]
        yield work(first)
        for part in others:
            offer = offers.pop()
            yield work(part) if offer.cancel() else offer.result()


def _listed[Result](results: Iterable[Result], count: int) -> list[Result]:
    if count == 1:  # Any loop within it shows the progress.
        return list(results)
    done: list[Result] = []
    with loop_progress() as report:
        for result in results:
            done.append(result)
            report(len(done) / count)
    return done


@contextmanager
def _pool_of(threads: int) -> Iterator[ThreadPoolExecutor]:
    pool: ThreadPoolExecutor = ThreadPoolExecutor(threads, initializer=lambda: _pool.set(pool))
    try:
        with _pool.set(pool):
            yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit the process's BLAS until the last of any overlapping calls has ended."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()

"""Threads take whole jobs, and BLAS gets one, so that no result depends on their number."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which must be loaded to be found.
from threadpoolctl import ThreadpoolController

from .progress import loop_progress

_libraries = cache(ThreadpoolController)
_lock, _limit = Lock(), ExitStack()
_users = 0


def in_threads[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> list[Result]:
    """Do the jobs side by side. An error or an interrupt cancels those that have not begun."""
    if len(jobs := list(jobs)) == 1:
        return list(map(work, jobs))
    results: list[Result] = []
    with one_blas_thread(), loop_progress() as report:
        pool = ThreadPoolExecutor(threads)
        try:
            for result in (map if threads == 1 else pool.map)(work, jobs):
                results.append(result)
                report(len(results) / len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)
    return results


def in_turn[Job, Result](work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """Do jobs that have threads of their own one after another, as one loop with one progress."""
    return in_threads(work, jobs, 1)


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

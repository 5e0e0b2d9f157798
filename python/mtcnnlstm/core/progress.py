"""Progress of long computations."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Report = Callable[[float], None]
Progress = bool | Report
_LAYOUT = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
_DELAY = 5
_watched: ContextVar[str] = ContextVar("watched", default="")


@contextmanager
def reporting(progress: Progress, description: str) -> Iterator[Report]:
    """Give a function that takes the share done. A bar appears only if the work lasts."""
    with watching(""):
        if callable(progress) or not progress:
            yield progress or (lambda share: None)
            return
        from tqdm import tqdm

        look = {"desc": description, "bar_format": _LAYOUT, "leave": False}
        with tqdm(total=1.0, delay=_DELAY, mininterval=0.5, **look) as bar:
            yield lambda share: bar.update(min(share, 1.0) - bar.n)


@contextmanager
def watching(description: str) -> Iterator[None]:
    """Have the outermost loops of this thread show their progress under a description, if any."""
    token = _watched.set(description)
    try:
        yield
    finally:
        _watched.reset(token)


def loop_progress() -> AbstractContextManager[Report]:
    """Do as `reporting` for a loop, if it is being watched."""
    return reporting(bool(_watched.get()), _watched.get())


def between(report: Report, start: float, end: float) -> Report:
    """Report the progress of a part that runs from one share of the whole to another."""
    return lambda share: report(start + share * (end - start))


def part_of(report: Report, number: int, parts: int) -> Report:
    """Report the progress of one of several equal parts as progress of the whole."""
    return lambda share: report((number + share) / parts)

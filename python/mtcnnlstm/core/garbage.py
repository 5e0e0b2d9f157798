"""When garbage is collected, and when its memory goes back to the system."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

# Up to here, getting the memory again would cost more than it saves.
_FEW_ROWS = 50_000


@contextmanager
def uncollected() -> Iterator[None]:
    """Collect no garbage meanwhile, which saves a quarter of the time of a large import."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # This makes what was imported old, without scanning it.
            gc.freeze()
            gc.unfreeze()
        if enabled:
            gc.enable()


def release_memory(rows: int) -> None:
    """After work on many `rows`, hand back what glibc keeps for just the thread that freed it."""
    if rows > _FEW_ROWS:
        _collect_after_imports()
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)


@cache
def _collect_after_imports() -> None:
    """Their garbage holds the frames of the first fit, and through those its arrays."""
    gc.collect()

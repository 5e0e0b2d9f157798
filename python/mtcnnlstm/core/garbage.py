"""When garbage is collected, and when its memory goes back to the system."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager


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


def release_memory() -> None:
    """Hand back what glibc keeps for the thread that freed it, and that no other thread can use."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)

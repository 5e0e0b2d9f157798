"""Import TensorFlow quietly and quickly, and set up its threads and its compiler."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from ...core.errors import warn
from ...core.garbage import uncollected

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# XLA does not use these kernels, and their banner ignores the log level.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

# XLA trusts the machine code that it finds here, so no other process shares the folder.
_staging = TemporaryDirectory(prefix="mtcnnlstm-", ignore_cleanup_errors=True)
STAGING = Path(_staging.name)
_FLAGS = {
    "TF_XLA_FLAGS": f'--tf_xla_persistent_cache_directory="{STAGING.as_posix()}"',
    # A loop that is split among threads rounds differently for each number of them.
    "XLA_FLAGS": "--xla_disable_hlo_passes=cpu-parallel-task-assigner",
}


@contextmanager
def _flags() -> Iterator[None]:
    """XLA reads them once. The user's own come last and win, and child processes see only those."""
    own = {name: os.environ[name] for name in _FLAGS if name in os.environ}
    os.environ.update({name: f"{flag} {own.get(name, '')}" for name, flag in _FLAGS.items()})
    try:
        yield
    finally:
        for name in _FLAGS:
            del os.environ[name]
        os.environ.update(own)


# TensorFlow loads Keras if it can, which doubles the import time and writes to the home folder.
# The package needs none of it, and `import keras` and `tf.keras` still work afterwards.
_defer_keras = "keras" not in sys.modules
if _defer_keras:
    sys.modules["keras"] = None  # type: ignore[assignment]
try:
    with _flags(), uncollected():
        import tensorflow as tf

        tf.config.threading.get_intra_op_parallelism_threads()  # This reads TF_XLA_FLAGS.
finally:
    if _defer_keras:
        del sys.modules["keras"]

__all__ = ["STAGING", "session_of", "start", "tf"]
_lock = Lock()


def start(threads: int | None) -> None:
    """Get ready to train. TensorFlow sizes its pool of threads once in a process."""
    pool = tf.config.threading
    if threads and not _started.cache_info().currsize:
        with suppress(RuntimeError):
            pool.set_intra_op_parallelism_threads(threads)
    if threads and threads < (pool.get_intra_op_parallelism_threads() or os.cpu_count() or 1):
        warn(
            f"TensorFlow is already running with more than {threads} thread(s), so this fit "
            "may briefly exceed `threads`. Set the limit on the first fit of a process."
        )
    with _lock:
        _started()


@cache
def _started() -> None:
    """The first compilation reads XLA_FLAGS."""
    with _flags(), tf.Graph().as_default() as graph:
        value = tf.compat.v1.placeholder(tf.float32, ())
        result = tf.function(tf.square, jit_compile=True, autograph=False)(value)
        session_of(graph).run(result, {value: 0})


def session_of(graph: tf.Graph) -> tf.compat.v1.Session:
    """Run a graph as it stands, on the processor and from the caller's thread."""
    config = tf.compat.v1.ConfigProto(
        device_count={"GPU": 0},
        inter_op_parallelism_threads=-1,
        intra_op_parallelism_threads=tf.config.threading.get_intra_op_parallelism_threads(),
    )
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return tf.compat.v1.Session(graph=graph, config=config)

"""Functions of arrays as XLA programs, which are traced and compiled once on a computer.

XLA finds its machine code by the names in a graph, and tracing numbers those afresh. So the graph
is stored beside the code, and each runs in a TensorFlow session of its own, which keeps its names.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Any
from uuid import uuid4

from ...core.errors import InputError
from ...core.files import write_atomically
from . import disk_cache
from .runtime import STAGING, session_of, tf

_GRAPH = "graph"


class Program:
    """A function from nested arrays to a tuple of arrays, whose shapes the first call fixes.

    The `repr` of `description`, with the package's source, must settle what it computes. Without
    one it is not stored.
    """

    def __init__(self, function: Callable[..., tuple], description: object) -> None:
        self._function, self._description = function, description
        self._lock = Lock()
        self._run: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> tuple:
        if self._run is None:
            with self._lock:
                if self._run is None:
                    return self._first_run(arguments)
        return tuple(self._run(*tf.nest.flatten(arguments)))

    def _first_run(self, arguments: tuple) -> tuple:
        specs = tf.nest.map_structure(lambda each: tf.TensorSpec(each.shape, each.dtype), arguments)
        flags = os.environ.get("XLA_FLAGS"), os.environ.get("TF_XLA_FLAGS")
        entry = None
        if self._description is not None:
            entry = disk_cache.name_of((self._description, specs, tf.__version__, flags))
        name, stored = (entry, disk_cache.read(entry)) if entry else (uuid4().hex, {})
        graph = stored.get(_GRAPH) or self._traced(specs, name)
        for file in stored.keys() - {_GRAPH}:
            with suppress(OSError, InputError):
                write_atomically(STAGING / file, stored[file])
        run = _loaded(graph)
        results = tuple(run(*tf.nest.flatten(arguments)))
        if (files := _collected(name) | {_GRAPH: graph}).keys() != stored.keys() and entry:
            disk_cache.write(name, files)
        self._run = run
        return results

    def _traced(self, specs: tuple, name: str) -> bytes:
        def function(*arguments: Any) -> tuple:
            return self._function(*arguments)

        function.__name__ = name
        with tf.Graph().as_default() as graph:
            inputs = tf.nest.map_structure(
                lambda spec: tf.compat.v1.placeholder(spec.dtype, spec.shape), specs
            )
            outputs = tf.function(function, jit_compile=True, autograph=False)(*inputs)
            tf.identity_n(list(outputs), name="outputs")
        return graph.as_graph_def().SerializeToString()


def _loaded(serialised: bytes) -> Callable[..., Any]:
    definition = tf.compat.v1.GraphDef.FromString(serialised)
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(definition, name="")
    inputs = [f"{node.name}:0" for node in definition.node if node.op == "Placeholder"]
    outputs = graph.get_operation_by_name("outputs").outputs
    return session_of(graph).make_callable(outputs, inputs)


def _collected(name: str) -> dict[str, bytes]:
    """Take a program's machine code from where XLA left it."""
    files = {}
    for path in STAGING.glob("*.pb"):
        with suppress(OSError):
            if name.encode() in (code := path.read_bytes()):
                files[path.name] = code
                path.unlink()
    return files

"""From a network's outputs to each task's link.

Output k belongs to task k. Zero-inflated tasks have a second output each, after all of those.
"""

from collections.abc import Sequence
from typing import NamedTuple

from . import ops
from .ops import Tensor


class Head(NamedTuple):
    """Whether a task is a count, and whether it has an output for the log odds of an extra zero."""

    is_count: bool = False
    extra_zero: bool = False


def output_tasks(heads: Sequence[Head]) -> list[int]:
    """Return the task that each output belongs to."""
    return [*range(len(heads)), *(k for k, head in enumerate(heads) if head.extra_zero)]


def split_outputs(
    heads: Sequence[Head], outputs: Tensor, softplus: bool
) -> list[tuple[Tensor, Tensor | None]]:
    """Return each task's main output and its log odds of an extra zero, if it has one.

    With `softplus`, that function gives a count's mean in place of exp.
    """
    columns = ops.unstack(outputs, axis=1)
    zeros = iter(columns[len(heads) :])
    parts = []
    for head, main in zip(heads, columns, strict=False):
        if softplus and head.is_count:
            main = ops.log(ops.softplus(main) + 1e-12)
        parts.append((main, next(zeros) if head.extra_zero else None))
    return parts


def link(main: Tensor, zero: Tensor | None) -> Tensor:
    """Return the link of the overall mean, which for a zero-inflated count is (1 - pi) * mu."""
    return main if zero is None else main - ops.softplus(zero)

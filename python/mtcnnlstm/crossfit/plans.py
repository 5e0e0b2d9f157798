"""What to train: a network, its targets and its schedule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..control import Control
from ..outcomes import Target
from ..tune import T


@dataclass(frozen=True)
class Schedule:
    """Adam's settings: a learning rate for each step, the batch size and the second decay.

    Unless `whole`, each epoch ends on a short batch, as in Keras.
    """

    rates: Array
    batch: int
    decay: float
    epsilon: float
    whole: bool

    @classmethod
    def cosine(cls, steps: int, batch: int) -> Schedule:
        """The default model's: a short warm-up, then cosine decay."""
        done = (np.arange(steps) + 0.5) / steps
        rates = T["rate"] * np.minimum(done / 0.05, 1) * (1 + np.cos(np.pi * done)) / 2
        return cls(rates, batch, 0.95, 1e-8, whole=True)

    @classmethod
    def constant(cls, epochs: int, rows: int, batch: int) -> Schedule:
        """The published models': Keras's defaults."""
        return cls(np.full(epochs * -(-rows // batch), 1e-3), batch, 0.999, 1e-7, whole=False)


def default_schedule(rows: float, control: Control, share: float = 1.0) -> Schedule:
    """Let the effort follow the data: `share` of the steps that these rows deserve."""
    steps = control.steps or T["steps"] * np.clip(rows / 2000, 1, None) ** 0.5
    return Schedule.cosine(max(round(steps * share), 1), T["batch"])


@dataclass(frozen=True)
class Plan:
    """One stack to train: a member for each fold, at each level of penalty.

    Attributes
    ----------
    inputs
        The network's inputs, rows first.
    centre
        Is taken from the treatment before the network sees it.
    held_out
        The fold that each member never trains on.
    penalties : (levels, tasks)
    """

    architecture: str
    inputs: dict[str, Array]
    targets: Sequence[Target]
    treated: Array
    centre: float
    weights: Array
    folds: Array
    held_out: Array
    loss_weights: Array
    penalties: Array
    schedule: Schedule

    @cached_property
    def table(self) -> Array:
        """Each row's treatment and fold, then the value, extra and weight of each task."""
        columns = [self.treated - self.centre, self.folds]
        for target in self.targets:
            known = ~np.isnan(target.value)
            columns += [np.nan_to_num(target.value), target.extra, self.weights * known]
        return np.stack(columns, axis=1, dtype=np.float32)

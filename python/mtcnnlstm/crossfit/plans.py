"""What to train: a network, its targets, and a schedule for each level of penalty."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..outcomes import Target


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
    def constant(cls, epochs: int, rows: int, batch: int) -> Schedule:
        """The published models': Keras's defaults."""
        return cls(np.full(epochs * -(-rows // batch), 1e-3), batch, 0.999, 1e-7, whole=False)


@dataclass(frozen=True)
class Level:
    """One run of training, for all folds at once.

    Attributes
    ----------
    strength
        Of the penalty, for each task or for all.
    phases
        Multiplies the strength: at each step, or throughout.
    shape
        The settings that the network's penalty reads.
    """

    schedule: Schedule
    strength: Array | float = 0.0
    phases: Array | float = 1.0
    shape: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """One stack to train: a member for each fold, at each level.

    Attributes
    ----------
    inputs
        The network's inputs, rows first.
    centre
        Is taken from the treatment before the network sees it.
    held_out
        The fold that each member never trains on.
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
    levels: Sequence[Level]

    @cached_property
    def table(self) -> Array:
        """Each row's treatment and fold, then the value, extra and weight of each task."""
        columns = [self.treated - self.centre, self.folds]
        for target in self.targets:
            known = ~np.isnan(target.value)
            columns += [np.nan_to_num(target.value), target.extra, self.weights * known]
        return np.stack(columns, axis=1, dtype=np.float32)

"""What to train: a network, its tasks, and a run of training for each penalty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...core.arrays import Array, of_arm
from ...core.rowwise import Rowwise
from ..tasks import Task


@dataclass(frozen=True)
class Schedule:
    """Adam's settings: a learning rate for each step, the batch size and the second decay.

    With `full_batches`, other rows fill an epoch's last batch. Otherwise it is short, as in Keras.
    """

    learning_rates: Array
    batch: int
    decay: float
    epsilon: float
    full_batches: bool

    @classmethod
    def constant(cls, epochs: int, rows: int, batch: int) -> Schedule:
        """The published models': Keras's defaults."""
        return cls(
            np.full(epochs * -(-rows // batch), 1e-3), batch, 0.999, 1e-7, full_batches=False
        )


@dataclass(frozen=True)
class Run:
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
    """One stack to train: a member for each fold, in each run.

    Attributes
    ----------
    inputs
        The network's inputs, rows first.
    codes : (arms, codes)
        What the network reads of the treatment.
    excluded_folds
        The fold that each member never trains on.
    """

    architecture: str
    inputs: dict[str, Rowwise]
    tasks: Sequence[Task]
    codes: Array
    excluded_folds: Array
    loss_weights: Array
    runs: Sequence[Run]

    @property
    def effects(self) -> tuple[int, int]:
        """The numbers of the codes whose effects vary with the covariates, and of the others."""
        modified = min(self.tasks[0].coding.modified, self.codes.shape[1])
        return modified, self.codes.shape[1] - modified

    @cached_property
    def table(self) -> Array:
        """Each row's codes and fold, then the two labels and the weight of each task."""
        columns = [*of_arm(self.codes, self.tasks[0].assigned).T, self.tasks[0].folds]
        for task in self.tasks:
            value, auxiliary = np.broadcast_arrays(task.labels.value, task.labels.auxiliary)
            columns += [np.nan_to_num(value), auxiliary, task.weights * ~np.isnan(value)]
        return np.stack(columns, axis=1, dtype=np.float32)

"""A stack of networks, combined into one prediction for each outcome."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, chunks
from ..inputs.sample import Sample
from ..outcomes import Observed, Outcome, Prediction
from .blending import blend_weights
from .stack import Stack

CHUNK = 2048
Task = tuple[Outcome, Observed]


@dataclass(frozen=True)
class Ensemble:
    """The models of all folds. For each task, `blends` weighs the levels within each fold.

    `offsets`, of shape (tasks, levels, folds), put the members' Cox predictors on one origin.
    """

    stack: Stack
    offsets: Array
    blends: tuple[Array, ...]

    @classmethod
    def combine(
        cls,
        stack: Stack,
        inputs: dict[str, Array],
        tasks: Sequence[Task],
        sample: Sample,
        folds: Array,
    ) -> tuple[Ensemble, list[Prediction]]:
        """Choose the blends, and return each row's prediction by the models that never saw it."""
        offsets = _offsets(stack, inputs)
        parts = [
            [
                [
                    None if item is None else item[:, folds[rows], np.arange(item.shape[2])]
                    for item in pair
                ]
                for pair in outputs
            ]
            for rows, outputs in _outputs(stack, offsets, inputs)
        ]
        blends, held_out = [], []
        for k, task in enumerate(tasks):
            link, zero = (
                None if parts[0][k][i] is None else np.hstack([part[k][i] for part in parts])
                for i in (0, 1)
            )
            blends.append(blend_weights(*task, link, sample.treated, sample.weights, folds))
            mix = blends[-1][folds].T[..., None]
            held_out.append(
                Prediction((mix * link).sum(0), None if zero is None else (mix * zero).sum(0))
            )
        return cls(stack, offsets, tuple(blends)), held_out

    def predict(self, inputs: dict[str, Array]) -> list[Prediction]:
        """Return the mean of the folds' predictions for a chunk of new rows."""
        found = []
        for (link, zero), offset, blend in zip(
            self.stack.predict(inputs), self.offsets, self.blends, strict=True
        ):
            mix = blend.T / len(blend)
            found.append(
                Prediction(
                    np.tensordot(mix, link, 2) - np.sum(mix * offset),
                    None if zero is None else np.tensordot(mix, zero, 2),
                )
            )
        return found


def _offsets(stack: Stack, inputs: dict[str, Array]) -> Array:
    every = -(-len(next(iter(inputs.values()))) // 512)
    outputs = stack.predict({name: values[::every] for name, values in inputs.items()})
    pairs = zip(stack.losses, outputs, strict=True)
    return np.array([link.mean(axis=(2, 3)) * (loss == "cox") for loss, (link, _) in pairs])


def _outputs(
    stack: Stack, offsets: Array, inputs: dict[str, Array]
) -> Iterator[tuple[slice, list]]:
    for rows in chunks(len(next(iter(inputs.values()))), CHUNK):
        outputs = stack.predict({name: values[rows] for name, values in inputs.items()})
        pairs = zip(outputs, offsets[..., None, None], strict=True)
        yield rows, [(link - offset, zero) for (link, zero), offset in pairs]

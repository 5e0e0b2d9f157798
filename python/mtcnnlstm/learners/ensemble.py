"""A stack of networks, with its blends and effect models: all that predicts the outcomes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array, chunks
from ..core.threads import in_threads
from ..features.coding import Coding
from ..features.modifiers import ModifierTerms
from .blend import Blend
from .effect_model import EffectModel
from .network.stack import CHUNK, Inputs, Outputs, Stack, take
from .tasks import Prediction


@dataclass(frozen=True)
class Effects:
    """Each outcome's effect model, the `terms` that they read, and the treatment's model on those.

    An effect replaces the blend's around the propensity, which leaves the usual arm's fit as it is.
    """

    terms: ModifierTerms
    coding: Coding
    propensity: Array
    models: tuple[EffectModel, ...]


@dataclass(frozen=True)
class Ensemble:
    """The models of all folds, with a blend for each outcome."""

    stack: Stack
    blends: tuple[Blend, ...]
    effects: Effects | None = None

    @classmethod
    def alone(cls, stack: Stack, offsets: Sequence[float] | Array) -> Ensemble:
        """Wrap a single network. `offsets` are subtracted from the tasks' links."""
        one, codes = np.ones((1, 1)), Coding.of_arms(2).values
        return cls(stack, tuple(Blend(offset * one, one, codes) for offset in offsets))

    def blended(
        self, outputs: Outputs, inputs: Inputs, folds: Sequence[int] | None = None
    ) -> Iterator[tuple[Prediction, Array]]:
        """Yield each task's `Blend.predict`, with a first axis for the folds of the `outputs`."""
        for blend, (link, zero) in zip(self.blends, outputs, strict=True):
            parts = [
                blend.predict(fold, link[:, at], None if zero is None else zero[:, at], inputs)
                for at, fold in enumerate(folds or range(link.shape[1]))
            ]
            predictions, effects = zip(*parts, strict=True)
            yield Prediction.merged(np.stack, predictions), np.array(effects)

    def predict(self, inputs: Inputs, fold: int | None = None) -> list[Prediction]:
        """Predict a chunk of rows by each fold's models, or by one's.

        The links are of shape (2, folds, rows, arms). In the first half no model has seen the
        fold. In the second, the effect model is that of all rows.
        """
        stack, folds = (self.stack, None) if fold is None else (self.stack.of_fold(fold), [fold])
        blended = list(self.blended(stack.predict(inputs), inputs, folds))
        results = [Prediction.merged(np.stack, [each, each]) for each, _ in blended]
        if self.effects is None:
            return results
        design, coding = self.effects.terms.matrix(inputs), self.effects.coding
        expected = coding.expected(design @ self.effects.propensity)
        modified = slice(coding.modified)
        for k, (model, result) in enumerate(zip(self.effects.models, results, strict=True)):
            for at, own in enumerate(folds or range(result.link.shape[1])):
                before = self.blends[k].effects_in(result.link[0, at])[:, modified]
                for link, number in zip(result.link[:, at], (own, -1), strict=True):
                    effect = model.effect(number, own, blended[k][1][at, ..., modified], design)
                    link += coding.link_of(effect - before, expected)
        return results

    def held_out(self, inputs: Inputs, folds: Array, threads: int = 1) -> list[Prediction]:
        """Do as `predict`, for the rows of the fit, each by the models of its own fold."""
        jobs = [
            (rows[part], int(fold))
            for fold in np.unique(folds)
            for rows in [np.flatnonzero(folds == fold)]
            for part in chunks(len(rows), 4 * CHUNK)
        ]

        def unfilled(parts: list[Array]) -> Array:
            return np.empty((2, len(folds), *parts[0].shape[3:]), parts[0].dtype)

        one_row = self.predict(take(inputs, slice(1)), 0)
        results = [Prediction.merged(unfilled, [each]) for each in one_row]

        def fill(job: tuple[Array, int]) -> None:
            rows, fold = job
            for whole, part in zip(results, self.predict(take(inputs, rows), fold), strict=True):
                whole.link[:, rows] = part.link[:, 0]
                if whole.zero is not None and part.zero is not None:
                    whole.zero[:, rows] = part.zero[:, 0]

        in_threads(fill, jobs, threads)
        return results

    def aligned(self) -> Ensemble:
        """Give every fold's effect model the average of all rows."""
        if self.effects is None:
            return self
        models = (replace(m, averages=0 * m.averages + m.averages[-1]) for m in self.effects.models)
        return replace(self, effects=replace(self.effects, models=tuple(models)))

    def tree_weight(self, k: int) -> float:
        """Return the weight in an outcome's effect of what trees corrected or replaced."""
        blend = self.blends[k]
        if blend.tree_weights is None:
            return 0.0
        weights = self.effects.models[k].weights[-1] if self.effects else blend.tree_weights
        split = [each.has_splits for each in blend.trees]
        return float(np.sum(weights[..., -2:] * split, axis=1).mean())

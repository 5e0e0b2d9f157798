"""What ties an outcome's predicted effects to its doubly robust average and its error."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ..core.arrays import Array
from ..inference.pooling import pooled
from ..learners.tasks import Prediction
from ..outcomes import Outcome
from .replicate import Replicate

# On the link's scale.
_STEP, _LONGEST_SHIFT = 0.01, 2.0
# Evidence counts as scarce from the first preference score, and as absent from the second.
_SCARCE, _ABSENT = 0.1, 0.01


@dataclass(frozen=True)
class Anchor:
    """The effect on the overlap population, which is the best known average, and its bearing.

    Attributes
    ----------
    average, average_variance, df
        That effect, its variance and its degrees of freedom.
    shift : (arms,)
        Is added to the link, so that predicted effects have that average.
    step : (arms,)
        A small change in the link's effect.
    variance
        Of the error in the link's effect that the folds share, in steps.
    spread
        The variance of the predicted effects. If None, predictions are left as they are.
    largest
        The greatest size that an effect can have.
    """

    average: float
    average_variance: float
    df: float
    shift: Array
    step: Array
    variance: float
    spread: float | None
    largest: float

    @classmethod
    def learn(
        cls, replicates: Sequence[Replicate], k: int, own: Prediction, missed: Sequence[float]
    ) -> Anchor:
        """Learn it from the rows' `own` predictions, and what each effect model has `missed`.

        Without effect models, as for a published network, it will move no prediction.
        """
        first, sample = replicates[0], replicates[0].sample
        tables = [each.table(k, target="overlap", sample=True) for each in replicates]
        pool = pooled([each.differences(sample).estimates(sample.clusters) for each in tables])
        average, variance = float(pool.value[0]), float(pool.covariance[0, 0])
        outcome, time = first.outcomes[k], first.nuisance(k).person_time
        weights = np.mean([each.target("overlap").weights for each in replicates], axis=0)
        by_arm = weights * (1 if time is None else time / (weights.T @ time))
        unit = _STEP * outcome.likelihood.labels(sample.observed[k].counted(sample.weights)).scale
        step, means = unit * sample.treatment.centred(sample.treated, sample.weights), []

        def gap(steps: float) -> float:
            means.append(outcome.mean(replace(own, link=own.link + steps * step)))
            return average - float(sample.treatment.effect(np.sum(by_arm * means[-1], axis=0)))

        def spread(by_row: Array) -> float:
            return float(np.cov(sample.treatment.effect(by_row), aweights=weights[:, 0]))

        start = gap(0)
        slope, steps = start - gap(1) or np.inf, 0.0
        if missed:  # Two of Newton's steps.
            longest = np.inf if outcome.likelihood.identity_link else _LONGEST_SHIFT / _STEP
            steps = np.clip(start / slope, -longest, longest)
            steps = np.clip(steps + gap(steps) / slope, -longest, longest)
        shared = _shared(variance / slope**2, spread(own.link / unit), len(first.basis().modifiers))
        shared += 0.5 * sum(missed) / len(replicates) / unit**2
        span = tables[0].support.high - tables[0].support.low
        moves = steps * step, step, shared, spread(means[-1]) if missed else None
        return cls(average, variance, float(pool.df[0]), *moves, span)

    def applied(self, outcome: Outcome, prediction: Prediction, log_odds: Array) -> Prediction:
        """Shift a prediction, and shrink its effect to the average where an arm is scarce.

        `log_odds` are the rows' preference scores. Only the scarce arm's link is moved.
        """
        link, extra = prediction.link + self.shift, self._scarcity(log_odds)
        if self.spread is not None and extra.any():
            rows, kept = extra > 0, self.spread / (self.spread + extra[extra > 0])
            own = replace(prediction, link=link[rows], zero=None)
            step = np.ptp(self.step) * (np.arange(2) - expit(log_odds[rows, None]))
            wanted = self.average + kept * (_effects(outcome, own) - self.average)
            longest = np.inf if outcome.likelihood.identity_link else 0.5 / _STEP
            for _ in range(3):
                now = _effects(outcome, own)
                slopes = _effects(outcome, own, step) - now
                steps = np.clip(
                    (wanted - now) / np.where(slopes, slopes, np.inf), -longest, longest
                )
                own = replace(own, link=own.link + steps[:, None] * step)
            link[rows] = own.link
        return replace(prediction, link=link)

    def shared_variance(self, outcome: Outcome, prediction: Prediction, log_odds: Array) -> Array:
        """Return the part of each effect's squared error that the folds' spread does not show."""
        slopes = _effects(outcome, prediction, self.step) - _effects(outcome, prediction)
        return self.variance * slopes**2 + self._scarcity(log_odds)

    def _scarcity(self, log_odds: Array) -> Array:
        """Return how much greater the average's variance would be at each preference score."""
        preference, least, most = expit(log_odds), _inflation(_SCARCE), _inflation(_ABSENT)
        return self.average_variance * (np.clip(_inflation(preference), least, most) - least)


def _inflation(preference: Array | float) -> Array:
    return 1 / np.maximum(4 * preference * (1 - preference), 1e-12)


def _effects(outcome: Outcome, prediction: Prediction, change: Array | float = 0.0) -> Array:
    return np.diff(outcome.mean(replace(prediction, link=prediction.link + change)))[:, 0]


def _shared(average: float, spread: float, modifiers: int) -> float:
    """Add to the `average`'s variance what a model can miss among so many `modifiers`.

    A modifier must stand out from the others before it is found. And where predicted effects have
    a `spread`, shrinkage leaves out some more, up to a share of what least squares would get wrong.
    """
    unshrunk = modifiers * average
    left_out = 0.9 * spread * unshrunk / (4 * spread + unshrunk + 1e-300)
    return float(average * (1.15 + 0.35 * modifiers**0.5) + left_out)

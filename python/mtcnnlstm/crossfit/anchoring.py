"""What ties an outcome's predicted effects to its doubly robust average and its error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from ..core.arrays import Array, of_arm
from ..inference.pooling import pooled
from ..learners.tasks import Prediction
from ..outcomes import Outcome
from .replicate import Replicate

# On the link's scale.
_STEP, _LONGEST_SHIFT = 0.01, 2.0
# Evidence counts as scarce from the first preference score, and as absent from the second.
_SCARCE, _ABSENT = 0.1, 0.01
# The part of the jackknife's variance that counts, since the folds' mean lacks some of their noise.
JACKKNIFE = 0.9


@dataclass(frozen=True)
class Anchor:
    """The arm means of the overlap population, which are the best known, and their bearing.

    A dose has no such population, and takes all rows. Only contrasts of the matrices have meaning.

    Attributes
    ----------
    means, covariance, df : (arms,), (arms, arms)
        Those means, their covariance, and the degrees of freedom of their contrasts.
    shift : (arms,)
        Is added to the link, so that predicted effects have those averages.
    step
        A small change in the link.
    shared : (arms, arms)
        The covariance of the error in the link that the folds share.
    spread : (arms, arms)
        The covariance of the predictions. If None, they are left as they are.
    largest
        The greatest size that a difference can have.
    """

    means: Array
    covariance: Array
    df: float
    shift: Array
    step: float
    shared: Array
    spread: Array | None
    largest: float

    @classmethod
    def learn(
        cls, replicates: Sequence[Replicate], k: int, own: Prediction, missed: Sequence[float]
    ) -> Anchor:
        """Learn it from the rows' `own` predictions, and what each effect model has `missed`.

        Without effect models, as for a published network, it will move no prediction.
        """
        first, sample, coding = replicates[0], replicates[0].sample, replicates[0].sample.coding
        target = "overlap" if "overlap" in sample.treatment.targets else "all"
        tables = [each.table(k, target=target, sample=True) for each in replicates]
        pool = pooled([each.estimates(sample.clusters) for each in tables])
        df = min(each.effects(sample).df.min() for each in tables)
        outcome, residuals = first.outcomes[k], first.residuals(k)
        weights = np.mean([each.target(target).weights for each in replicates], axis=0)
        time = residuals.fitted[..., 1] if residuals.ratio else np.ones((1, 1))
        by_arm = weights * time / np.sum(weights * time, axis=0)
        step = _STEP * outcome.likelihood.labels(sample.observed[k].counted(sample.weights)).scale
        # The link's effects are counted against the first arm, and leave its mean as it is.
        each_arm = np.eye(coding.arms)
        against = each_arm[1:] - each_arm[0]
        moves = (each_arm - np.average(of_arm(each_arm, sample.assigned), 0, sample.weights))[:, 1:]

        def predicted(change: Array | float) -> tuple[Array, Array]:
            means = outcome.mean(replace(own, link=own.link + change))
            return means, np.sum(by_arm * means, axis=0)

        def spread(by_row: Array) -> Array:
            return np.atleast_2d(np.cov(by_row.T, aweights=weights[:, 0]))

        (means, averages), effects = predicted(0), np.zeros(len(against))
        inverse = np.linalg.pinv(against * (predicted(step)[1] - averages) / step @ moves, 1e-10)
        longest = np.inf if outcome.likelihood.identity_link else _LONGEST_SHIFT
        for number in range(2 * bool(missed)):  # Two of Newton's steps.
            means, averages = predicted(moves @ effects) if number else (means, averages)
            effects = np.clip(
                effects + inverse @ against @ (pool.value - averages), -longest, longest
            )
        average = inverse @ against @ pool.covariance @ against.T @ inverse.T
        shared = shared_error(average, spread(own.link @ against.T), len(first.basis().modifiers))
        codes = against @ coding.values[:, : coding.modified]
        shared = moves @ (shared + sum(missed) / len(replicates) * codes @ codes.T) @ moves.T
        span = tables[0].support.high - tables[0].support.low
        changes = moves @ effects, step, shared, spread(means) if missed else None
        return cls(pool.value, pool.covariance, float(df), *changes, span)

    def applied(self, outcome: Outcome, prediction: Prediction, log_odds: Array) -> Prediction:
        """Shift a prediction, and shrink its effects to the averages where an arm is scarce.

        `log_odds` are the rows' preference scores. A scarce arm is moved against the best seen.
        """
        link, best = prediction.link + self.shift, log_odds.argmax(axis=1)
        scarcity, each_arm = _scarcity(log_odds), np.eye(log_odds.shape[1])
        for arm in np.flatnonzero(scarcity.any(axis=0)) if self.spread is not None else ():
            rows = (scarcity[:, arm] > 0) & (best != arm)
            if not rows.any():
                continue
            contrasts = each_arm[arm] - each_arm[best[rows]]
            spread, extra = (_variances(contrasts, each) for each in (self.spread, self.covariance))
            kept = spread / (spread + extra * scarcity[rows, arm] + 1e-300)
            own, average = replace(prediction.take(rows), link=link[rows]), contrasts @ self.means
            forwards = self.step * np.sign(arm - best[rows, None])
            step = forwards * (each_arm[arm] - expit(log_odds[rows, arm, None]))
            wanted = average + kept * (_effects(outcome, own, contrasts) - average)
            longest = np.inf if outcome.likelihood.identity_link else 0.5 / _STEP
            for _ in range(3):
                now = _effects(outcome, own, contrasts)
                slopes = _effects(outcome, own, contrasts, step) - now
                steps = np.clip(
                    (wanted - now) / np.where(slopes, slopes, np.inf), -longest, longest
                )
                own = replace(own, link=own.link + steps[:, None] * step)
            link[rows] = own.link
        return replace(prediction, link=link)

    def shared_variance(
        self, outcome: Outcome, prediction: Prediction, log_odds: Array, contrasts: Array
    ) -> Array:
        """Return what the folds' spread does not show of each contrast's squared errors."""
        moved = outcome.mean(replace(prediction, link=prediction.link + self.step))
        slopes, scarcity = (moved - outcome.mean(prediction)) / self.step, _scarcity(log_odds)
        return np.array(
            [
                _variances(slopes * each, self.shared)
                + each @ self.covariance @ each * np.max(scarcity * (each != 0), axis=1)
                for each in contrasts
            ]
        )


def _variances(contrasts: Array, covariance: Any) -> Array:
    return np.maximum(np.sum(contrasts @ covariance * contrasts, axis=1), 0)


def _scarcity(log_odds: Array) -> Array:
    """Return how many times an average's variance is added at each preference score."""
    preference = np.clip(expit(log_odds), _ABSENT, _SCARCE)
    return 1 / (4 * preference * (1 - preference)) - 1 / (4 * _SCARCE * (1 - _SCARCE))


def _effects(
    outcome: Outcome, prediction: Prediction, contrasts: Array, change: Array | float = 0.0
) -> Array:
    return np.sum(outcome.mean(replace(prediction, link=prediction.link + change)) * contrasts, 1)


def shared_error(average: Array, spread: Array, modifiers: int) -> Array:
    """Add to the `average` effects' covariance what a model can miss among so many `modifiers`.

    A modifier must stand out from the others before it is found. And where predicted effects have
    a `spread`, shrinkage leaves out some more, up to a share of what least squares would get wrong.
    """
    unshrunk = modifiers * average
    left_out = 0.9 * spread @ np.linalg.pinv(4 * spread + unshrunk, 1e-10) @ unshrunk
    return average * (1.15 + 0.35 * modifiers**0.5) + left_out

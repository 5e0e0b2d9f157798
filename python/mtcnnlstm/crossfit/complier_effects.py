"""The effect on compliers with given covariates.

With an offer z of propensity e, and c(x) the share of compliers, the residual of outcome less
average effect times uptake has the mean (z - e) c(x) (effect(x) - average). That is the loss of
`EffectModel`, on the outcome's own scale, and nothing is divided by c(x).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..core.arrays import Array, chunks, own_arm, some_rows
from ..data.covariates import Covariates
from ..data.observed import Values
from ..features.default import DefaultFeatures
from ..features.modifiers import ModifierTerms
from ..inference.anderson_rubin import contrast_limits
from ..inference.estimates import Estimates
from ..learners.effect_model import EffectModel, Loss
from ..learners.likelihoods import Gaussian
from ..learners.network.stack import CHUNK
from ..learners.presets import Features
from ..learners.regression import MOST_ROWS
from ..scores.compliers import complier_means
from ..scores.table import ScoreTable
from .anchoring import JACKKNIFE, shared_error
from .replicate import Replicate

_DIFFERENCE = np.array([[-1.0, 1, 0, 0]])


@dataclass(frozen=True)
class ComplierEffects:
    """One outcome's.

    Attributes
    ----------
    means
        The compliers', as `complier_means` gives them.
    coefficients : (models, terms)
        Of the departure from the average effect: without each fold, and last on all rows.
    shared
        The variance of what the folds' models all miss of that departure.
    largest
        The greatest size that an effect can have.
    """

    means: Estimates
    terms: ModifierTerms
    coefficients: Array
    shared: float
    largest: float

    @classmethod
    def learn(
        cls,
        replicates: Sequence[Replicate],
        k: int,
        moments: list[ScoreTable],
        features: DefaultFeatures,
    ) -> ComplierEffects:
        """Learn them, around the average that each replicate's `moments` give."""
        first, sample = replicates[0], replicates[0].sample
        means = complier_means([[each] for each in moments], first.table(k).df, sample.clusters)
        rows, terms = (
            some_rows(len(sample), MOST_ROWS),
            ModifierTerms.of(first.basis(), features.ramps),
        )
        design = terms.matrix(features.transform(sample.covariates.take(rows)))
        baseline, outcome, uptake, offer, share = np.mean(
            [_residualised(each, k) for each in replicates], axis=0
        )
        code = sample.weights * offer * share
        value = baseline + outcome - uptake * (code @ outcome) / (code @ uptake or np.inf)
        task = sample.task(Gaussian(), Values(value), first.split.folds).take(rows)
        codes = (offer * share)[rows, None]
        loss, folds = Loss.around(task, baseline[rows], 0 * codes, codes), task.folds.max() + 1
        model, _ = EffectModel.learn(loss, np.empty((folds, 0, len(rows), 1)), terms, design)
        coefficients, weights = model.coefficients[..., 0], task.weights * np.abs(share[rows])
        coefficients[:, 0] -= coefficients @ np.average(design, 0, weights)
        average = means.mapped(np.zeros(1), _DIFFERENCE).covariance
        spread = np.cov(design @ coefficients[-1], aweights=weights).reshape(1, 1)
        shared = shared_error(average, spread, len(terms.linear)) - average
        support = first.table(k).support
        missed = float(shared[0, 0] + model.unexplained)
        return cls(means, terms, coefficients, missed, support.high - support.low)

    def predict(self, features: Features, covariates: Covariates) -> Array:
        """Return each model's effects, of shape (rows, models)."""
        parts = (features.transform(covariates.take(c)) for c in chunks(len(covariates), CHUNK))
        departures = np.vstack([self.terms.matrix(each) @ self.coefficients.T for each in parts])
        return np.clip(self._average.value + departures, -self.largest, self.largest)

    def errors(self, effects: Array, level: float) -> tuple[Array, Array]:
        """Return standard errors for `predict`'s effects, and the distances to both limits.

        Those hold the average's Anderson-Rubin interval, so a weak instrument leaves them wide.
        """
        average, folds = self._average, effects.shape[1] - 1
        critical = stdtrit(average.df[0], (1 + level) / 2)
        variance = self.shared + JACKKNIFE * (folds - 1) * effects[:, :-1].var(axis=1)
        reach = contrast_limits(self.means, critical) - average.value
        return np.sqrt(variance + average.error**2), np.hypot(
            reach[:, None], critical * variance**0.5
        )

    @property
    def _average(self) -> Estimates:
        return self.means.mapped(_DIFFERENCE @ self.means.value, _DIFFERENCE)


def _residualised(replicate: Replicate, k: int) -> list[Array]:
    """Return the outcome's mean given x; the outcome, uptake and offer less theirs; and c(x)."""
    sample, propensities, chance = replicate.sample, replicate.propensities, replicate.uptake.chance
    fitted, residual = replicate.residuals(k).conditional(sample.assigned)
    baseline = np.sum(fitted * propensities, axis=1)
    return [
        baseline,
        own_arm(fitted, sample.assigned) + residual - baseline,
        sample.uptake - np.sum(chance * propensities, axis=1),
        sample.assigned - propensities[:, 1],
        chance[:, 1] - chance[:, 0],
    ]

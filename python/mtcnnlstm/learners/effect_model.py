"""The last stage of individual effects, which is fitted apart from the baseline.

It minimises the orthogonalised loss of the R-learner (Nie and Wager, 2021), so that errors in
the baseline and the propensity harm it only through their product. docs/method.md has the formulas.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy.special import softmax

from ..core.arrays import Array, own_arm
from ..data.observed import Counts
from ..features.basis import mid_ranks
from ..features.modifiers import ModifierTerms
from ..inference.estimates import totals
from ..numerics.single_effects import single_effects
from .glm import glm
from .likelihoods import CountLikelihood
from .tasks import Task

# The prior odds of using each candidate: a constant, the sparse regression, the network, the
# network with trees, and trees alone. So a step needs more evidence than a smooth effect.
_ODDS = (0.5, 1.0, 1.0, 0.12, 0.12)
_WEIGHT_STEPS = 8
_VARIANCE_PRIOR_ROWS = 5


@dataclass(frozen=True)
class EffectModel:
    """One outcome's effect on the link: an average, and weighted departures from it.

    There is a model for each fold, which never saw that fold, and a last one on all rows.

    Attributes
    ----------
    averages : (models,)
    coefficients : (models, terms)
        Of the sparse regression's departure, times its weight.
    weights : (models, candidates)
        Of the departures that the folds' networks and trees predict.
    centres : (folds, candidates)
        The mean of those predictions.
    unexplained
        The variance of the effect that held-out predictions miss along the covariates' lines.
    """

    averages: Array
    coefficients: Array
    weights: Array
    centres: Array
    unexplained: float

    @classmethod
    def learn(
        cls,
        task: Task,
        link: Array,
        candidates: Array,
        terms: ModifierTerms,
        design: Array,
        propensity: Array,
    ) -> tuple[EffectModel, Array]:
        """Fit it around a held-out `link`, from `candidates` of shape (folds, candidates, rows).

        Also return the part of each row's effect that its own outcome, or its cluster's, put into
        the last regression.
        """
        precision, weighted = _pseudo_outcomes(task, link, propensity)
        share, count = precision / precision.sum(), len(candidates)
        trains = task.folds != np.arange(count + 1)[:, None]
        averages = trains @ weighted / (trains @ precision + 1e-300)
        coefficients, covariance = _regressions(design, precision, weighted, trains, terms)
        regressions, centres = coefficients @ design.T, candidates @ share
        departures = task.held_out(np.moveaxis(candidates - centres[..., None], 1, 0))
        held_out = np.vstack([0 * share, task.held_out(regressions), departures])
        weights = _weights(held_out, precision, weighted, trains)
        centred = design - share @ design
        scores = (weighted - precision * (averages[-1] + regressions[-1]))[:, None] * centred
        units = slice(None) if task.clusters is None else task.clusters
        own = np.einsum(
            "ij,ij->i", centred[:, 1:] @ covariance, totals(scores, task.clusters)[units, 1:]
        )
        left = weighted - precision * (averages[-1] + weights[-1] @ held_out)
        missed = _excess(centred[:, 1 : 1 + len(terms.linear)], precision, left)
        model = cls(averages, coefficients * weights[:, [1]], weights[:, 2:], centres, missed)
        return model, weights[-1, 1] * own

    def effect(self, model: int, fold: int, candidates: Array, design: Array) -> Array:
        """Predict by one model, from one fold's `candidates`."""
        departures = self.weights[model] @ (candidates - self.centres[fold, :, None])
        return self.averages[model] + design @ self.coefficients[model] + departures


def _pseudo_outcomes(task: Task, link: Array, propensity: Array) -> tuple[Array, Array]:
    """Return each row's precision about its effect, and its pseudo-outcome times that."""
    known, centred = task.observed.present, task.treated - propensity
    seen, own = task.take(known), own_arm(link, task.treated)[known]
    parts = np.zeros((2, len(known)))
    parts[:, known] = seen.newton(own)
    if task.likelihood.dispersed:
        expected = link[:, 0] + propensity * np.diff(link)[:, 0]
        parts[:, known] /= _relative_variances(seen, expected[known], *parts[:, known])
    score, precision = parts[0] * centred, parts[1] * centred**2
    # Weights and clusters make the scores vary more than the likelihood says.
    inflation = max(np.sum(totals(score, task.clusters) ** 2) / precision.sum(), 1)
    return precision / inflation, (score + precision * np.diff(link)[:, 0]) / inflation


def _relative_variances(task: Task, link: Array, gradient: Array, hessian: Array) -> Array:
    """Let the noise vary with the link, as that of costs does.

    It must not vary with the arm, or the weighted loss would no longer be orthogonal.
    """
    squares = gradient**2 / (hessian * task.weights + 1e-300) + 1e-12
    squares /= np.average(squares, weights=task.weights)
    rank, ones = 2 * mid_ranks(link) - 1, np.ones(len(link))
    design = np.column_stack([ones, rank, rank**2 - 1 / 3])
    ridge = _VARIANCE_PRIOR_ROWS * max(squares.var(), 2)
    return np.exp(
        design @ glm(CountLikelihood(), Counts(squares, ones), design, task.weights, ridge)
    )


def _regressions(
    design: Array, precision: Array, weighted: Array, trains: Array, terms: ModifierTerms
) -> tuple[Array, Array]:
    """Return each model's coefficients, whose predictions average zero, and the last covariance."""
    rooted = (design[own] * np.sqrt(precision[own, None]) for own in ~trains[:-1])
    grams = [each.T @ each for each in rooted]
    whole, groups, slopes = np.sum(grams, axis=0), terms.groups(), []
    for left_out, moment in zip([*grams, 0], (trains * weighted) @ design, strict=True):
        gram = whole - left_out
        means = gram[0, 1:] / (total := max(gram[0, 0], 1e-9 * whole[0, 0]))
        centred = gram[1:, 1:] - total * np.outer(means, means), moment[1:] - moment[0] * means
        mean, covariance = single_effects(*centred, total, *groups)
        slopes.append(mean)
    return np.column_stack([-(slopes @ whole[0, 1:]) / whole[0, 0], slopes]), covariance


def _excess(columns: Array, precision: Array, scores: Array) -> float:
    """Return a score test's chi-square less its degrees of freedom, over the total precision."""
    sizes, axes = np.linalg.eigh((columns.T * precision) @ columns)
    kept = sizes > 1e-3 * precision.sum()
    squares = (scores @ columns @ axes[:, kept]) ** 2 / sizes[kept]
    return max(float(np.sum(squares - 1) / precision.sum()), 0)


def _weights(held_out: Array, precision: Array, weighted: Array, trains: Array) -> Array:
    """Return each model's posterior mean weights for the candidates, judged within folds."""
    grid, log_prior = _simplex(len(held_out))
    gains = []
    for own in ~trains[:-1]:
        values, weights = held_out[:, own], precision[own]
        values = values - (values @ weights / (weights.sum() + 1e-300))[:, None]
        squares = np.einsum("gi,gi->g", grid @ ((values * weights) @ values.T), grid)
        gains.append(grid @ (values @ weighted[own]) - squares / 2)
    without = np.sum(gains, axis=0) - np.pad(gains, [(0, 1), (0, 0)])
    return softmax(without + log_prior, axis=1) @ grid


@cache
def _simplex(count: int) -> tuple[Array, Array]:
    """List weights that sum to 1. Those that use the same candidates share their prior."""
    points = np.array(list(product(range(_WEIGHT_STEPS + 1), repeat=count)))
    grid = points[points.sum(axis=1) == _WEIGHT_STEPS] / _WEIGHT_STEPS
    face = (grid > 0) @ 2 ** np.arange(count)
    return grid, (grid > 0) @ np.log(_ODDS[:count]) - np.log(np.bincount(face)[face])
